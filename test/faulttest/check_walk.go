package faulttest

import (
	"fmt"
	"math"
	"slices"
)

const (
	top    = math.MaxInt64
	bottom = math.MinInt64
	// pinLift puts a pinned post's key above every time.
	pinLift = 1 << 60
)

type page struct {
	Items      []item `json:"items"`
	HasMore    bool   `json:"hasMore"`
	NextCursor string `json:"nextCursor"`
	HeadCursor string `json:"headCursor"`
}

// A list is a page of anything but posts.
type list[T any] struct {
	Items      []T    `json:"items"`
	NextCursor string `json:"nextCursor"`
}

// checkSpaceFound checks whether a list in a space was there. One in no space always is.
func (w window) checkSpaceFound(viewer *user, s *space, found bool) error {
	switch {
	case w.mayRead(s, viewer).allows(found):
		return nil
	case found:
		return fmt.Errorf("hidden space: %s is shown", s)
	default:
		return fmt.Errorf("lost list: that of the space %q is not found", s)
	}
}

// A walk checks the pages of one pass through a feed. Every post has a key, and keys must fall.
type walk struct {
	feed
	viewer *user
	size   int
	// offset is how many posts come before a page that was asked for by number.
	offset int
	// upward is set for polls with since, whose keys are negated so that they fall too.
	upward bool

	// origin is the key below which the walk began. The last post's key is from low to high.
	origin, low, high int64
	// floor is the lowest of all its pages.
	floor uint64
	// pins are as of the first page, which fixes them for the walk.
	pins map[*post]verdict
	seen map[*post]bool
}

func newWalk(f feed, viewer *user, size int) *walk {
	return &walk{feed: f, viewer: viewer, size: size, origin: top, low: top, high: top, floor: unconfirmed, seen: map[*post]bool{}}
}

// turnUpward goes on from the headCursor of the first page of a feed that is in order of time.
func (k *walk) turnUpward(first page) {
	k.upward, k.origin = true, top
	if len(first.Items) > 0 {
		k.origin = -first.Items[0].PublishTime.UnixMicro()
	}
	k.low, k.high = k.origin, k.origin
}

// A place is whether a post is in the feed, and the keys that it may have there, if they are known.
type place struct {
	verdict
	keys []int64
}

func (p place) surelyBetween(low, high int64) bool {
	return p.certain() && len(p.keys) > 0 && slices.Min(p.keys) > low && slices.Max(p.keys) < high
}

func (k *walk) place(w window, p *post, admits func(situation) bool) place {
	if !k.takes(p) {
		return place{verdict: verdict{no: true}}
	}
	at := place{verdict: w.judge(p, k.viewer, admits)}
	switch {
	case k.order == byCreation:
		at.keys = []int64{int64(p.serial)}
	case k.order == byFav:
		if at.verdict = at.and(w.holds(p, fav, k.viewer)); at.yes {
			for _, made := range p.reaction(fav, k.viewer).possible(w.floor) {
				if made != 0 {
					at.keys = append(at.keys, int64(made))
				}
			}
		}
	case k.order == byHeat || p.published == 0:
	case k.upward:
		at.keys = []int64{-p.published}
	case k.order == byTime:
		at.keys = []int64{p.published}
	default:
		pin, known := k.pins[p]
		if pin.yes || !known {
			at.keys = append(at.keys, p.published+pinLift)
		}
		if pin.no || !known {
			at.keys = append(at.keys, p.published)
		}
	}
	return at
}

func (k *walk) fixPins(w window) {
	k.pins = map[*post]verdict{}
	for _, p := range w.posts {
		// One that joins the feed later may come in either part.
		pin := w.judge(p, k.viewer, func(s situation) bool { return s.pinned })
		pin.no = pin.no || w.judge(p, k.viewer, k.admits).no
		k.pins[p] = pin
	}
}

// check takes the walk's next page.
func (k *walk) check(w window, got page) error {
	switch {
	case got.HasMore != (got.NextCursor != ""), got.HeadCursor == "" && k.order != byHeat:
		return fmt.Errorf("wrong cursors: hasMore is %t with the next %q and the head %q", got.HasMore, got.NextCursor, got.HeadCursor)
	case len(got.Items) > k.size, got.HasMore && len(got.Items) < k.size:
		return fmt.Errorf("short or long page: %d posts for a size of %d, and hasMore is %t", len(got.Items), k.size, got.HasMore)
	}
	if k.order == pinnedFirst && k.pins == nil {
		k.fixPins(w)
	}
	k.floor = min(k.floor, w.floor)
	items, from := slices.Clone(got.Items), k.low
	if k.upward {
		slices.Reverse(items)
	}
	for i, it := range items {
		if err := k.step(w, it); err != nil {
			return err
		}
		if i == 0 && k.offset > 0 {
			k.origin, from = k.low, k.low
			if err := k.checkOffset(w); err != nil {
				return err
			}
		}
	}
	if k.offset > 0 && len(items) == 0 {
		k.low, k.high = bottom, bottom
		return k.checkOffset(w)
	}
	return k.checkRest(w, from, got.HasMore)
}

func (k *walk) step(w window, it item) error {
	shown, err := w.checkItem(k.viewer, it)
	if err != nil {
		return err
	}
	p := shown.post
	at := k.place(w, p, k.admits)
	if !at.yes {
		return fmt.Errorf("stray post: %s does not belong in this feed", p.name)
	}
	// A post that was faved anew has two places. Without that, its one key shows a repeat.
	if k.seen[p] && k.order != byFav {
		return fmt.Errorf("repeat: %s came earlier in the walk", p.name)
	}
	if k.seen[p] = true; k.order == byHeat {
		return nil
	}
	keys := slices.DeleteFunc(at.keys, func(key int64) bool { return key >= k.high })
	if len(keys) == 0 {
		return fmt.Errorf("wrong order: %s comes too late in the walk, or again", p.name)
	}
	k.low, k.high = slices.Min(keys), slices.Max(keys)
	return nil
}

// checkOffset counts the posts above the page's first, or all of them if the page is empty.
func (k *walk) checkOffset(w window) error {
	var above tally
	for _, p := range w.posts {
		at := k.place(w, p, k.admits)
		if at.surelyBetween(k.high, top) {
			above.least++
		}
		if at.yes && len(at.keys) == 0 {
			above.most++
		}
		for _, key := range at.keys {
			if at.yes && key > k.low {
				above.most++
			}
		}
	}
	if above.least > k.offset || k.low != bottom && above.most < k.offset {
		return fmt.Errorf("wrong page: it starts after %d to %d posts, not %d", above.least, above.most, k.offset)
	}
	return nil
}

// checkRest looks at the posts that the walk has not shown. The page began below the key from.
func (k *walk) checkRest(w window, from int64, hasMore bool) error {
	whole := window{model: w.model, floor: k.floor}
	// Times follow the order of commits, so since can't pass a post while it is being published.
	stays := func(s situation) bool { return k.admits(s) || k.upward && (s.revision == 0 || s.draft) }
	more := false
	for _, p := range w.posts {
		at := k.place(w, p, k.admits)
		if at.yes && (!k.seen[p] || k.order == byFav) {
			more = more || len(at.keys) == 0 || slices.Min(at.keys) < k.high
		}
		if k.seen[p] {
			continue
		}
		if at.surelyBetween(k.high, from) || k.place(whole, p, stays).surelyBetween(k.high, k.origin) {
			return fmt.Errorf("skip: the walk has passed %s", p.name)
		}
		if !hasMore && (at.surelyBetween(bottom, from) || k.place(whole, p, k.admits).surelyBetween(bottom, k.origin)) {
			return fmt.Errorf("wrong hasMore: the walk ends without %s", p.name)
		}
	}
	if hasMore && !more {
		return fmt.Errorf("wrong hasMore: nothing is left after %d posts", len(k.seen))
	}
	return nil
}
