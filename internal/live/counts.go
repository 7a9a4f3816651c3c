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
	t.counts.changed, h.counted[post] = true, struct{}{}
}

// tellCounts sends the counts that have changed, and were last sent long enough ago.
func (h *Hub) tellCounts(now time.Time) error {
	var due []int64
	for id := range h.counted {
		if t := h.index.topics[key{kind: postKey, number: id}]; t == nil || t.counts == nil {
			delete(h.counted, id)
		} else if now.Sub(t.counts.told) >= countsInterval {
			due = append(due, id)
		}
	}
	for ids := range slices.Chunk(due, postsAtOnce) {
		counts, err := h.Reader.WatchedCounts(h.ctx, ids)
		if err != nil {
			return err
		}
		for i, id := range ids {
			t := h.index.topics[key{kind: postKey, number: id}]
			h.outbox.begin(countsEvent(id, counts[i], h.told))
			delete(h.counted, id)
			for _, sub := range t.subscriptions {
				switch sub.countsDue = sub.visible && (sub.countsDue || t.counts.changed); {
				case !sub.countsDue:
				case now.Before(sub.stream.quietUntil):
					h.counted[id] = struct{}{}
				default:
					sub.countsDue = false
					h.outbox.to(sub.stream)
				}
			}
			*t.counts = countsState{told: time.Now()}
		}
	}
	return nil
}
