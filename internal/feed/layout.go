package feed

import (
	"context"
	"slices"
	"strconv"
	"unsafe"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/tier"
)

// layout is a page less its counts, which change most. A like then costs a splice, and no walk of the list.
type layout struct {
	// A page has items or comments, or else its text is whole and has no counts.
	whole    []byte
	items    []item
	comments []commentItem
	// paging is the page's members that follow its items.
	paging []byte
	sharing
}

// sharing is what a page takes over from its layout: who else gets the same, and for how long.
type sharing struct {
	guard *guard
	// layoutSerial names a cached layout in the key of its gzip template.
	layoutSerial uint64
	// followersOf is the author, if the list has posts for their followers, whose pages may differ.
	followersOf int64
	// authors are those of the items and of the one after them. A viewer who blocks none of them
	// would get the same page.
	authors []int64
	// keyText is the bytes of the subject and cursor that it is cached under.
	keyText int
	// period is that of its signed image addresses, or zero if it has none.
	period signingPeriod
	// unread is the count that a page of [Unread] shows.
	unread int32
}

func newLayout(key pageKey, found selection[item]) *layout {
	var next, head string
	if found.next != nil {
		next = found.next.encode(key.list())
	}
	if found.head != nil {
		head = (&cursor{kind: atHead, head: *found.head}).encode(key.list())
	}
	b := make([]byte, 0, 80+len(next)+len(head))
	b = strconv.AppendInt(append(b, `,"page":`...), int64(key.page), 10)
	b = strconv.AppendInt(append(b, `,"size":`...), int64(key.size), 10)
	b = strconv.AppendBool(append(b, `,"hasMore":`...), found.next != nil)
	b = appendTextOrNull(append(b, `,"nextCursor":`...), next)
	b = appendTextOrNull(append(b, `,"headCursor":`...), head)
	authors := make([]int64, 0, len(found.items)+1)
	for _, it := range slices.Concat(found.items, found.following) {
		authors = append(authors, it.card.Access.Author)
	}
	return &layout{items: found.items, paging: b, sharing: sharing{authors: authors}}
}

// size leaves out the fragments, which are counted where they are cached.
func (l *layout) size() int {
	queries := 0
	for _, it := range l.items {
		queries += len(it.coverQuery)
	}
	return int(unsafe.Sizeof(*l)) + l.keyText + queries + cap(l.items)*int(unsafe.Sizeof(item{})) +
		cap(l.comments)*int(unsafe.Sizeof(commentItem{})) + cap(l.whole) + cap(l.paging) + 8*cap(l.authors)
}

// render writes a page with the counts as they are now.
func (r *Reader) render(ctx context.Context, laid *layout) (*page, error) {
	if laid.whole != nil {
		return &page{json: laid.whole, probe: tier.NewProbe(nil), hash: hashOf(laid.whole), sharing: laid.sharing}, nil
	}
	things := make([]int64, 0, len(laid.items)+len(laid.comments))
	for _, it := range laid.items {
		things = append(things, it.card.ID)
	}
	for _, it := range laid.comments {
		things = append(things, model.CommentThing(it.card.ID))
	}
	counts := r.counts.Want(things)
	if err := r.cache.Fetch(ctx, counts); err != nil {
		return nil, err
	}
	return laid.splice(r.kinds, func(index int) model.Counts {
		held, _ := counts.Value(index)
		return held
	}), nil
}

// splice joins the items' fragments and their counts into a page.
func (l *layout) splice(kinds []model.Kind, counts func(index int) model.Counts) *page {
	w := newPageWriter(kinds, l.items, len(l.paging)+commentsSize(l.comments))
	w.write(`{"items":[`)
	for i, it := range l.items {
		if i > 0 {
			w.write(",")
		}
		w.post(it, counts(i))
		w.write(`,"coverImage":`)
		w.signed(it.card.Cover, it.coverQuery, len(it.card.Cover)-len(`"`))
		w.write(`,"tagJson":`, it.author.Tags, "}")
	}
	w.comments(l.comments, counts)
	w.write("]")
	w.json = append(w.json, l.paging...)
	spliced := w.finish()
	spliced.sharing = l.sharing
	return spliced
}
