package feed

import (
	"context"
	"strconv"
	"unsafe"

	"github.com/tierfeed/tierfeed/internal/post"
)

// layout is a page less its counts, which change most. A like then costs a splice, and no walk of the list.
type layout struct {
	items []item
	// paging is the page's members that follow its items.
	paging []byte
	// authors are those of the items and of the one after them. A viewer who blocks none of them
	// would get the same page.
	authors []int64
}

func newLayout(key pageKey, found selection) *layout {
	var next, head string
	if found.next != nil {
		next = found.next.encode(key)
	}
	if found.head != nil {
		head = (&cursor{kind: atHead, head: *found.head}).encode(key)
	}
	b := make([]byte, 0, 80+len(next)+len(head))
	b = strconv.AppendInt(append(b, `,"page":`...), int64(key.page), 10)
	b = strconv.AppendInt(append(b, `,"size":`...), int64(key.size), 10)
	b = strconv.AppendBool(append(b, `,"hasMore":`...), found.next != nil)
	b = appendTextOrNull(append(b, `,"nextCursor":`...), next)
	b = appendTextOrNull(append(b, `,"headCursor":`...), head)
	return &layout{items: found.items, paging: b, authors: found.authors}
}

// size leaves out the fragments, which are counted where they are cached.
func (l *layout) size() int {
	return int(unsafe.Sizeof(*l)) + cap(l.items)*int(unsafe.Sizeof(item{})) + cap(l.paging) + 8*cap(l.authors)
}

// render writes a page with the counts as they are now.
func (r *Reader) render(ctx context.Context, laid *layout) (*page, error) {
	ids := make([]int64, len(laid.items))
	for i, it := range laid.items {
		ids[i] = it.card.ID
	}
	counts := r.counts.Want(ids)
	if err := r.cache.Fetch(ctx, counts); err != nil {
		return nil, err
	}
	w := newPageWriter(laid.items, len(laid.paging))
	w.items(laid.items, func(index int) post.Counts {
		held, _ := counts.Value(index)
		return held
	})
	w.json = append(w.json, laid.paging...)
	rendered := w.finish()
	rendered.authors = laid.authors
	return rendered, nil
}
