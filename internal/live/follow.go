package live

import (
	"maps"
	"slices"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/tier"
)

// postsAtOnce bounds one load of watched posts.
const postsAtOnce = 1024

// follow tells the streams of the commits since the last pass. It first brings each viewer and each
// watched post up to date, so that nothing is told by an access that one of those commits has ended.
func (h *Hub) follow() error {
	h.history.compact(h.told.Seq)
	if err := h.history.advance(h.ctx); err != nil {
		return err
	}
	commits, held := h.history.after(h.told.Position)
	if !held || !h.history.hasTouched(h.told.Seq) || len(h.index.streams) == 0 {
		_, h.told.Position = h.history.ends()
		h.told.skip = 0
		h.endAll(true)
		return nil
	}
	if len(commits) == 0 {
		return nil
	}
	posts := h.invalidate(commits)
	if err := h.checkVisibility(&h.index, posts); err != nil {
		return err
	}
	// Even if the news fail part way, as the next pass won't see the commits that they got past.
	defer h.sendVisibility(posts)
	return h.sendNews(&h.index, commits, &h.told)
}

// invalidate notes what the commits have made stale, loads the viewers among that again, and returns the
// watched posts whose visibility must be checked again.
func (h *Hub) invalidate(commits []commit) []int64 {
	posts, viewers := map[int64]struct{}{}, map[*stream]struct{}{}
	allPosts := false
	for i := range commits {
		for _, k := range commits[i].touched {
			switch k.kind {
			case countsKey:
				h.countsChanged(k.number)
			case unreadKey:
				for _, sub := range h.index.subscriptions(k) {
					h.unread.add(sub.stream)
				}
			case commentKey:
				h.unread.allStale = true
			case postKey:
				h.unread.allStale = true
				if h.index.topics[k] != nil {
					posts[k.number] = struct{}{}
				}
			case partKey:
				h.unread.allStale = true
				for _, sub := range h.index.subscriptions(k) {
					viewers[sub.stream] = struct{}{}
				}
				collection := tier.Change{Topic: k.name}.Collection()
				allPosts = allPosts || collection == model.TopicStandings || collection == model.TopicSpaces
			}
		}
	}
	for s := range viewers {
		h.reload(s)
		for _, id := range s.watches.Posts {
			posts[id] = struct{}{}
		}
	}
	if allPosts {
		return h.index.posts()
	}
	return slices.Collect(maps.Keys(posts))
}

// reload ends a stream whose viewer can't be looked up, as after an erasure. A reconnection learns why.
func (h *Hub) reload(s *stream) {
	next := stream{caller: s.caller, watches: s.watches, subscriptions: s.subscriptions}
	if s.ended.Load() || next.load(h.ctx, h.Reader) != nil {
		h.registry.end(s)
		return
	}
	h.index.replace(s, next.subscriptions)
	s.watcher = next.watcher
	h.registry.resize(s, h.index.bytes)
	h.unread.add(s)
}

// checkVisibility decides again who may see some watched posts.
func (h *Hub) checkVisibility(x *index, ids []int64) error {
	for ids := range slices.Chunk(ids, postsAtOnce) {
		posts, err := h.Reader.WatchedPosts(h.ctx, ids)
		if err != nil {
			return err
		}
		for i, id := range ids {
			for _, sub := range x.subscriptions(key{kind: postKey, number: id}) {
				sub.visible = sub.stream.watcher.Sees(&posts[i])
			}
		}
	}
	return nil
}

// sendVisibility tells of the posts that have gone, and of those that have come back without an edit.
func (h *Hub) sendVisibility(ids []int64) {
	for _, id := range ids {
		for name, visible := range map[string]bool{"removed": false, "changed": true} {
			h.outbox.begin(postEvent(name, id, h.told))
			for _, sub := range h.index.subscriptions(key{kind: postKey, number: id}) {
				if sub.visible == visible && sub.sentVisible != visible {
					sub.sentVisible = visible
					h.outbox.addRecipient(sub.stream)
				}
			}
		}
	}
}

// endAll ends every stream with a wait that spreads their reconnections. With reset, the node has
// lost track, as after a restore: each viewer must be looked up again, which is best not done at once.
func (h *Hub) endAll(reset bool) {
	h.outbox.flush()
	last := event{told: h.told}
	if reset {
		last = resetEvent(h.told)
	}
	count, text := len(h.index.streams), []byte(nil)
	for s := range h.index.streams {
		text = last.append(appendRetry(text[:0], count), h.told.Position)
		h.registry.send(s, text)
		h.registry.end(s)
		h.index.remove(s)
	}
}
