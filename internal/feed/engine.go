package feed

import (
	"iter"
	"slices"

	"github.com/tierfeed/tierfeed/internal/model"
)

// The list engine pages every list, whatever its entries name. It walks until it has one item more
// than the page needs, counting only those that the viewer gets, so a page is short only at the end
// and hasMore is exact.

const (
	// maxUnscreened is the most entries whose items are loaded without screening them first.
	maxUnscreened = 128
	// maxPending bounds the entries that are screened at once. It has room for the deepest page.
	maxPending = 1 << 14
)

// An entrySource says what a list's entries name, and which of them one viewer gets as a T.
type entrySource[T any] interface {
	// excludes reports whether what is known so far rules an entry out. It must be cheap.
	excludes(model.Entry) (bool, error)
	// screen loads the least that makes excludes exact for these entries.
	screen([]model.Entry) error
	// load passes the items of the entries that belong to take, in order, until that returns false.
	load(entries []model.Entry, take func(model.Entry, T) bool) error
}

// selection is what the list engine found for a page.
type selection[T any] struct {
	items []T
	// following is the item after the page, if there is one.
	following []T
	// next is nil at the end of the list, and head on a list that is not newest first.
	next *cursor
	head *model.Entry
}

// selectPage finds size items of a list, from a cursor on and after passing over skip of them.
func selectPage[T any](v *viewpoint, source entrySource[T], def definition, from cursor, skip, size int) (selection[T], error) {
	c := &collector[T]{source: source, skip: skip, want: size + 1}
	if from.kind == atHead || from.kind == upward {
		return c.selectUpward(v, def, from, size)
	}
	return c.selectDownward(v, def, from, size)
}

func (c *collector[T]) page(size int) selection[T] {
	shown := min(size, len(c.items))
	return selection[T]{items: c.items[:shown], following: c.items[shown:]}
}

// selectUpward takes the items just above a head cursor, and shows them newest first.
func (c *collector[T]) selectUpward(v *viewpoint, def definition, from cursor, size int) (selection[T], error) {
	if err := c.collect(v.reader.lists.WalkUp(v.ctx, from.head, def.lists...)); err != nil {
		return selection[T]{}, err
	}
	found := c.page(size)
	slices.Reverse(found.items)
	if found.head = &from.head; len(found.items) > 0 {
		found.head = &c.entries[len(found.items)-1]
	}
	if len(found.following) > 0 {
		found.next = &cursor{kind: upward, head: *found.head}
	}
	return found, nil
}

// selectDownward takes the next items of a walk, and moves its cursor past them.
func (c *collector[T]) selectDownward(v *viewpoint, def definition, walk cursor, size int) (found selection[T], err error) {
	starting := walk.kind == atStart
	if starting && def.pinned != "" {
		if walk.pinned, err = c.pinnedIDs(v, def); err != nil {
			return found, err
		}
	}
	if err := c.collect(v.downFrom(def, walk)); err != nil {
		return found, err
	}
	if starting {
		if walk.head, err = c.newest(v, def, len(walk.pinned) > 0); err != nil {
			return found, err
		}
	}
	found = c.page(size)
	if found.head = &walk.head; len(found.following) == 0 {
		return found, nil
	}
	walk.ranked, walk.after = def.ranked, c.entries[size-1]
	walk.kind, walk.passed = downward, int64(len(walk.pinned))
	if index := slices.Index(walk.pinned, walk.after.ID); index >= 0 {
		walk.kind, walk.passed, walk.after = amongPinned, int64(index+1), model.Entry{}
	}
	found.next = &walk
	return found, nil
}

// pinnedIDs fixes the pinned items of a walk. They go into its cursors, so it leaves out those that are hidden.
func (c *collector[T]) pinnedIDs(v *viewpoint, def definition) ([]int64, error) {
	if err := v.loadTops(append(slices.Clip(def.lists), def.pinned)); err != nil {
		return nil, err
	}
	entries, err := firstOf(v.reader.lists.Walk(v.ctx, nil, def.pinned), model.MaxPinned)
	if err != nil || len(entries) == 0 {
		return nil, err
	}
	entries, err = (&collector[T]{source: c.source}).screen(entries)
	return idsOf(entries), err
}

func firstOf(walk iter.Seq2[model.Entry, error], count int) (entries []model.Entry, err error) {
	for entry, err := range walk {
		if entries = append(entries, entry); err != nil || len(entries) == count {
			return entries, err
		}
	}
	return entries, nil
}

// loadTops brings the tops of some lists into memory in one trip.
func (v *viewpoint) loadTops(lists []model.List) error {
	_, err := firstOf(v.reader.lists.Walk(v.ctx, nil, lists...), 1)
	return err
}

// heads returns the first entries of each of some lists, which are loaded together.
func (v *viewpoint) heads(lists []model.List, count int) (entries []model.Entry, err error) {
	if err := v.loadTops(lists); err != nil {
		return nil, err
	}
	for _, list := range lists {
		some, err := firstOf(v.reader.lists.Walk(v.ctx, nil, list), count)
		if err != nil {
			return nil, err
		}
		entries = append(entries, some...)
	}
	return entries, nil
}

// newest is the head of a walk that has just been collected from the top. It may be a pinned item.
func (c *collector[T]) newest(v *viewpoint, def definition, pinned bool) (model.Entry, error) {
	switch {
	case c.first == nil:
		return belowEverything(), nil
	case !pinned:
		return *c.first, nil
	}
	for entry, err := range c.candidates(v.reader.lists.Walk(v.ctx, nil, def.lists...)) {
		if err != nil {
			return entry, err
		}
		// The head goes into cursors, so it too must be something that the viewer may see.
		if shown, err := (&collector[T]{source: c.source}).screen([]model.Entry{entry}); err != nil || len(shown) > 0 {
			return entry, err
		}
	}
	return belowEverything(), nil
}

// downFrom yields the walk's remaining pinned items, then the lists without any of its pinned items.
// So pinning and unpinning during a walk neither repeats an item nor skips one.
func (v *viewpoint) downFrom(def definition, walk cursor) iter.Seq2[model.Entry, error] {
	var after *model.Entry
	if walk.kind == downward {
		after = &walk.after
	}
	var rest iter.Seq2[model.Entry, error]
	if def.walk != nil {
		rest = def.walk(after)
	} else {
		rest = v.reader.lists.Walk(v.ctx, after, def.lists...)
	}
	if len(walk.pinned) == 0 {
		return rest
	}
	return func(yield func(model.Entry, error) bool) {
		for _, id := range walk.pinned[walk.passed:] {
			if !yield(model.Entry{ID: id}, nil) {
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
