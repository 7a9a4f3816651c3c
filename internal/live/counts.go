package live

import (
	"fmt"
	"slices"
	"time"

	"github.com/tierfeed/tierfeed/internal/model"
)

// countsInterval is the least time between two counts of one post.
const countsInterval = time.Second

// countsState holds back a post's counts.
type countsState struct {
	changed bool
	told    time.Time
}

func countsEvent(id int64, c model.Counts, told cursor) event {
	return event{"counts", fmt.Sprintf(`{"id":"%d","likeCount":%d,"favoriteCount":%d,"commentCount":%d}`, id, c.Likes, c.Favs, c.Comments), told}
}

func (h *Hub) countsChanged(post int64) {
	t := h.index.topics[key{kind: postKey, number: post}]
	if t == nil {
		return
	}
	if t.counts == nil {
		t.counts = new(countsState)
	}
	t.counts.changed, h.pendingCounts[post] = true, struct{}{}
}

// readCounts reads the counts that have changed, and were last sent long enough ago. That comes before
// the loop catches up, so that no stream gets a count from after the commit that hid its post.
func (h *Hub) readCounts(now time.Time) (map[int64]model.Counts, error) {
	var posts []int64
	for id := range h.pendingCounts {
		t := h.index.topics[key{kind: postKey, number: id}]
		if t == nil || t.counts == nil {
			delete(h.pendingCounts, id)
			continue
		}
		if now.Sub(t.counts.told) < countsInterval {
			continue
		}
		for _, sub := range t.subscriptions {
			sub.countsDue = sub.countsDue || t.counts.changed && sub.visible
		}
		posts, t.counts.changed = append(posts, id), false
	}
	return h.loadCounts(posts)
}

func (h *Hub) loadCounts(posts []int64) (map[int64]model.Counts, error) {
	counts := make(map[int64]model.Counts, len(posts))
	for ids := range slices.Chunk(posts, postsAtOnce) {
		loaded, err := h.Reader.WatchedCounts(h.ctx, ids)
		if err != nil {
			return nil, err
		}
		for i, id := range ids {
			counts[id] = loaded[i]
		}
	}
	return counts, nil
}

// sendCounts sends counts to the streams that are due them and may still see their posts.
func (h *Hub) sendCounts(due map[int64]model.Counts, now time.Time) {
	for post, counts := range due {
		t := h.index.topics[key{kind: postKey, number: post}]
		if t == nil {
			continue
		}
		h.outbox.begin(countsEvent(post, counts, h.told))
		again := t.counts.changed
		for _, sub := range t.subscriptions {
			sub.countsDue = sub.countsDue && sub.visible
			switch {
			case !sub.countsDue:
			case now.Before(sub.stream.noCountsUntil):
				again = true
			default:
				sub.countsDue = false
				h.outbox.addRecipient(sub.stream)
			}
		}
		t.counts.told = time.Now()
		if !again {
			delete(h.pendingCounts, post)
		}
	}
}
