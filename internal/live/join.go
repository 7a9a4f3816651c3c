package live

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/tierfeed/tierfeed/internal/httpd"
	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/tier"
)

// maxReplayed is how many missed events a stream is sent before it gets a reset instead of the rest.
// With the state of 100 posts after them, they are well within [httpd.MaxStreamBacklog].
const maxReplayed = 250

// Open admits a stream, and returns the function that takes its connection: see [httpd.Request.Stream].
// The caller is nil for an anonymous reader, and lastEventID empty unless the stream resumes.
func (h *Hub) Open(ctx context.Context, caller *model.Caller, watches Watches, lastEventID string) (func(httpd.Stream, []byte), error) {
	s := &stream{caller: caller, watches: watches, joining: &joining{resumes: lastEventID != ""}}
	if from, ok := parseEventID(lastEventID); ok {
		s.joining.from = from
		if err := h.history.extendTo(ctx, from); err != nil {
			return nil, err
		}
	}
	// The loop looks all this up again when the stream joins, and then need not wait for the database.
	if err := s.load(ctx, h.Reader); err != nil {
		return nil, err
	}
	if _, err := h.Reader.WatchedPosts(ctx, watches.Posts); err != nil {
		return nil, err
	}
	if s.joining.resumes {
		if _, err := h.Reader.WatchedCounts(ctx, watches.Posts); err != nil {
			return nil, err
		}
	}
	if _, err := s.countUnread(ctx); err != nil {
		return nil, err
	}
	// Until it has joined, it may share no topic with others.
	bytes := s.size()
	for _, sub := range s.subscriptions {
		bytes += sub.topic.size()
	}
	if err := h.registry.admit(s, bytes); err != nil {
		return nil, err
	}
	return func(conn httpd.Stream, headers []byte) {
		s.joining.headers = headers
		h.registry.attach(s, conn)
	}, nil
}

// join adds new streams. It first replays what they missed, using an index that holds only them, and
// then moves them into the main index. The loop handles no commit meanwhile, so none is lost in between.
func (h *Hub) join(streams []*stream) error {
	if len(streams) == 0 {
		return nil
	}
	joiners := newIndex()
	counts, err := h.resumedCounts(streams)
	for _, s := range streams {
		if err != nil || h.prepare(s) != nil {
			h.registry.reject(s)
		} else {
			joiners.add(s)
		}
	}
	if err != nil {
		return err
	}
	err = h.catchUp(&joiners, counts)
	h.outbox.flush()
	for s := range joiners.streams {
		if err != nil {
			h.registry.reject(s)
		}
		// One that ends from here on is in the index by the time that the loop hears of it.
		s.joining = nil
		if !s.ended.Load() {
			h.index.add(s)
			h.registry.resize(s, h.index.bytes)
		}
	}
	return err
}

// resumedCounts reads the counts of the posts that resuming streams watch. As in [Hub.readCounts],
// that comes before anyone's access is checked.
func (h *Hub) resumedCounts(streams []*stream) (map[int64]model.Counts, error) {
	var posts []int64
	for _, s := range streams {
		if s.joining.resumes {
			posts = append(posts, s.watches.Posts...)
		}
	}
	slices.Sort(posts)
	return h.loadCounts(slices.Compact(posts))
}

func (h *Hub) prepare(s *stream) (err error) {
	if err = s.load(h.ctx, h.Reader); err == nil {
		s.unread, err = s.countUnread(h.ctx)
	}
	return err
}

func (h *Hub) catchUp(x *index, counts map[int64]model.Counts) error {
	posts := x.posts()
	if err := h.checkVisibility(x, posts); err != nil {
		return err
	}
	oldest := h.told
	for s := range x.streams {
		h.sendHeaders(s)
		if s.joining.resumes && s.joining.from.told.compare(oldest) < 0 {
			oldest = s.joining.from.told
		}
	}
	missed, held := h.history.after(oldest.Position)
	if !held {
		return tier.ErrUnavailable // It has only just let go of them. The next attempt gets a reset.
	}
	if err := h.sendNews(x, missed[:h.told.Seq-oldest.Seq], &oldest); err != nil {
		return err
	}
	h.sendState(x, posts, counts)
	return nil
}

// sendHeaders sends the headers and the first id. A stream that can't resume gets a reset, and begins as a new one.
func (h *Hub) sendHeaders(s *stream) {
	j, first := s.joining, event{told: h.told}
	shown := h.told.Position
	if j.resumes && h.history.holds(j.from) && j.from.told.compare(h.told) <= 0 {
		first.told, shown = j.from.told, j.from.shown
	} else if j.resumes {
		first, j.resumes = resetEvent(h.told), false
	}
	if !j.resumes {
		j.from.told = h.told
	}
	for i := range s.posts() {
		sub := &s.subscriptions[i]
		sub.sentVisible = sub.visible
	}
	h.registry.send(s, first.append(appendRetry(j.headers, 0), shown))
	j.headers, s.heartbeat = nil, time.Now()
}

// missed reports whether a joining stream is to get an event of the replay.
func (j *joining) missed(told cursor) bool {
	if j.from.told.compare(told) >= 0 {
		return false
	}
	j.from.told = told
	j.replayed++
	return j.replayed <= maxReplayed
}

// sendState gives resuming streams the present state of what they watch, as no replay holds it.
// It is the same for a hidden post as for a missing one.
func (h *Hub) sendState(x *index, posts []int64, counts map[int64]model.Counts) {
	resuming := slices.DeleteFunc(slices.Collect(maps.Keys(x.streams)), func(s *stream) bool { return !s.joining.resumes })
	if len(resuming) == 0 {
		return
	}
	h.outbox.begin(resetEvent(h.told))
	for _, s := range resuming {
		if s.joining.replayed > maxReplayed {
			h.outbox.addRecipient(s)
		}
	}
	for _, id := range posts {
		for visible, e := range map[bool]event{false: postEvent("removed", id, h.told), true: countsEvent(id, counts[id], h.told)} {
			h.outbox.begin(e)
			for _, sub := range x.subscriptions(key{kind: postKey, number: id}) {
				if sub.visible == visible && sub.stream.joining.resumes {
					h.outbox.addRecipient(sub.stream)
				}
			}
		}
	}
	for _, s := range resuming {
		s.noCountsUntil = time.Now().Add(countsInterval)
		if s.watches.Notifications {
			h.outbox.begin(unreadEvent(s.unread, h.told))
			h.outbox.addRecipient(s)
		}
	}
}
