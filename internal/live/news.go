package live

import (
	"fmt"
	"slices"

	"github.com/tierfeed/tierfeed/internal/feed"
	"github.com/tierfeed/tierfeed/internal/model"
)

// newsAtOnce is how many news have what they name loaded together.
const newsAtOnce = 128

// placedNews is news with the place after it.
type placedNews struct {
	*news
	told cursor
}

// sendNews sends an index's streams the news after the cursor told, and advances it. The commits begin
// with the one after the cursor's.
func (h *Hub) sendNews(x *index, commits []commit, told *cursor) error {
	var watched []placedNews
	for i := range commits {
		c := &commits[i]
		for n := range c.news {
			if after := c.after(n); after.compare(*told) > 0 && x.watches(&c.news[n]) {
				watched = append(watched, placedNews{&c.news[n], after})
			}
		}
	}
	for some := range slices.Chunk(watched, newsAtOnce) {
		if !x.listening() {
			break
		}
		if err := h.preload(some); err != nil {
			return err
		}
		for _, n := range some {
			if err := h.sendOne(x, n); err != nil {
				return err
			}
			*told = n.told
		}
	}
	if len(commits) > 0 {
		*told = cursor{Position: commits[len(commits)-1].Position}
	}
	return nil
}

// watches reports whether any stream may care about some news.
func (x *index) watches(n *news) bool {
	switch n.kind {
	case postEntered:
		return slices.ContainsFunc(n.moves, func(m move) bool { return x.topics[key{kind: listKey, name: string(m.list)}] != nil })
	case postEdited, commentAdded:
		return x.topics[key{kind: postKey, number: n.post}] != nil
	default:
		return true
	}
}

// listening is false once every stream of a replay has missed too much.
func (x *index) listening() bool {
	for s := range x.streams {
		if s.joining == nil || s.joining.resumes && s.joining.replayed <= maxReplayed {
			return true
		}
	}
	return false
}

// preload fetches together what would otherwise take a query each.
func (h *Hub) preload(some []placedNews) error {
	var posts, comments []int64
	for _, n := range some {
		switch n.kind {
		case postEntered:
			posts = append(posts, n.post)
		case commentAdded:
			comments = append(comments, n.comment)
		}
	}
	return h.Reader.Preload(h.ctx, posts, comments)
}

// queue adds a stream to the current event's recipients, unless it is resuming and has had the event.
func (h *Hub) queue(s *stream) {
	if s.joining == nil || s.joining.missed(h.outbox.current.told) {
		h.outbox.addRecipient(s)
	}
}

// sendOne sends one news to every stream that may see it, or fails and sends it to none.
func (h *Hub) sendOne(x *index, n placedNews) error {
	switch n.kind {
	case postEntered:
		return h.sendEntered(x, n)
	case postEdited:
		h.outbox.begin(postEvent("changed", n.post, n.told))
		for _, sub := range x.subscriptions(key{kind: postKey, number: n.post}) {
			if sub.visible {
				sub.sentVisible = true
				h.queue(sub.stream)
			}
		}
	case commentAdded:
		return h.sendComment(x, n)
	case listsOpened:
		return h.sendOpened(x, n)
	case siteImported:
		h.outbox.begin(resetEvent(n.told))
		for s := range x.streams {
			h.queue(s)
		}
	}
	return nil
}

func (h *Hub) sendEntered(x *index, n placedNews) error {
	arrivals := make([]*feed.Arrival, len(n.moves))
	for i, m := range n.moves {
		var err error
		if arrivals[i], err = h.Reader.Arrival(h.ctx, m.before, m.after); err != nil {
			return err
		}
	}
	h.outbox.begin(postEvent("post", n.post, n.told))
	for i, m := range n.moves {
		for _, sub := range x.subscriptions(key{kind: listKey, name: string(m.list)}) {
			if sub.stream.watcher.Gains(int(sub.watch), arrivals[i]) {
				h.queue(sub.stream)
			}
		}
	}
	return nil
}

func (h *Hub) sendComment(x *index, n placedNews) error {
	comment, err := h.Reader.WatchedComment(h.ctx, n.comment)
	if err != nil {
		return err
	}
	h.outbox.begin(event{"comment", fmt.Sprintf(`{"id":"%d","postId":"%d"}`, n.comment, n.post), n.told})
	for _, sub := range x.subscriptions(key{kind: postKey, number: n.post}) {
		if sub.visible && sub.stream.watcher.SeesComment(comment) {
			h.queue(sub.stream)
		}
	}
	return nil
}

// sendOpened sends a reset, since there may be any number of posts, and none of them is new.
func (h *Hub) sendOpened(x *index, n placedNews) error {
	o := n.opening
	if o.space != "" {
		if open, err := h.Reader.SpaceOpen(h.ctx, o.space); !open {
			return err
		}
	}
	h.outbox.begin(resetEvent(n.told))
	reset := func(s *stream) {
		// A watched post may have come back too, and a replay can't tell which had gone.
		if slices.ContainsFunc(s.watches.Lists, o.affects) || s.joining != nil && len(s.watches.Posts) > 0 {
			h.queue(s)
		}
	}
	if o.user == "" {
		for s := range x.streams {
			reset(s)
		}
		return nil
	}
	for _, sub := range x.subscriptions(key{kind: partKey, name: model.AccountChanged(o.user).Topic}) {
		if s := sub.stream; s.caller != nil && s.caller.ID == o.user {
			reset(s)
		}
	}
	return nil
}
