package feed

import (
	"iter"
	"slices"

	"github.com/tierfeed/tierfeed/internal/change"
)

// filled is what the list engine found for a page.
type filled struct {
	items []item
	// next is nil at the end of the list, and head on a list that is not newest first.
	next *cursor
	head *change.Entry
	// authors include that of the post after the page.
	authors []int64
}

// fill is the list engine. It walks a feed until it has one post more than the page needs, counting
// only those that the viewer may see, so a page is short only at the end and hasMore is exact.
func (l *lens) fill(key pageKey) (filled, error) {
	var from cursor
	if key.cursor != "" {
		var err error
		if from, err = parseCursor(key); err != nil {
			return filled{}, err
		}
	}
	source, err := l.sourceOf(key.feed, key.subject, from.ranked)
	if err != nil {
		return filled{}, err
	}
	size := int(key.size)
	picker := picker{lens: l, admits: source.admits, want: size + 1, skip: max(int(key.page)-1, 0) * size}
	var page filled
	if from.kind == atHead || from.kind == upward {
		err = page.fillUpward(&picker, source, from, size)
	} else {
		err = page.fillDownward(&picker, source, from, size)
	}
	if key.feed == Hot {
		page.head = nil
	}
	page.authors = authorsOf(picker.items)
	return page, err
}

func (f *filled) fillUpward(p *picker, source source, from cursor, size int) error {
	if err := p.pick(p.reader.lists.WalkUp(p.ctx, from.head, source.lists...)); err != nil {
		return err
	}
	f.items, f.head = slices.Clone(p.items[:min(size, len(p.items))]), &from.head
	slices.Reverse(f.items)
	if len(f.items) > 0 {
		f.head = &f.items[0].entry
	}
	if len(p.items) > size {
		f.next = &cursor{kind: upward, head: *f.head}
	}
	return nil
}

func (f *filled) fillDownward(p *picker, source source, walk cursor, size int) (err error) {
	starting := walk.kind == 0
	if starting && source.pinned != "" {
		if walk.head, walk.pinned, err = p.pinnedStart(source); err != nil {
			return err
		}
	}
	if err := p.pick(p.downFrom(source, walk)); err != nil {
		return err
	}
	if starting && source.pinned == "" {
		walk.head = p.firstOr(belowEverything())
	}
	f.items, f.head = p.items[:min(size, len(p.items))], &walk.head
	if len(p.items) <= size {
		return nil
	}
	walk.ranked, walk.after = source.ranked, f.items[size-1].entry
	walk.kind, walk.passed = downward, int64(len(walk.pinned))
	if index := slices.Index(walk.pinned, walk.after.ID); index >= 0 {
		walk.kind, walk.passed, walk.after = amongPinned, int64(index+1), change.Entry{}
	}
	f.next = &walk
	return nil
}

// pinnedStart fixes the pinned posts of a walk, and finds the newest post, which may be among them.
// Both go into cursors, so both are of what the viewer may see.
func (p *picker) pinnedStart(source source) (head change.Entry, pinned []int64, err error) {
	head = belowEverything()
	for entry, err := range p.admitted(p.reader.lists.Walk(p.ctx, nil, source.pinned)) {
		if err != nil {
			return head, nil, err
		}
		pinned = append(pinned, entry.ID)
	}
	for entry, err := range p.admitted(p.reader.lists.Walk(p.ctx, nil, source.lists...)) {
		return entry, pinned, err
	}
	return head, pinned, nil
}

// downFrom yields the walk's remaining pinned posts, then the lists without any of its pinned posts.
// So pinning and unpinning during a walk neither repeats a post nor skips one.
func (l *lens) downFrom(source source, walk cursor) iter.Seq2[change.Entry, error] {
	var after *change.Entry
	if walk.kind == downward {
		after = &walk.after
	}
	rest := l.reader.lists.Walk(l.ctx, after, source.lists...)
	if len(walk.pinned) == 0 {
		return rest
	}
	return func(yield func(change.Entry, error) bool) {
		for _, id := range walk.pinned[walk.passed:] {
			if !yield(change.Entry{ID: id}, nil) {
				return
			}
		}
		for entry, err := range rest {
			if (err != nil || !slices.Contains(walk.pinned, entry.ID)) && !yield(entry, err) {
				return
			}
		}
	}
}
