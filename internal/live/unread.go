package live

import (
	"context"
	"strconv"
	"time"
)

// A count may take queries, so each tick spends only so long on those of streams with news, and on the rest.
const (
	dueTime   = 50 * time.Millisecond
	staleTime = 2 * time.Millisecond
)

// unreadQueue holds the streams whose unread counts are to be made again.
type unreadQueue struct {
	// due have had a change to their own notifications or access.
	due []*stream
	// allStale is set by a change that may hide or show what anybody's notification is about. Every
	// stream that watches notifications then goes into stale, which gets less time than due.
	allStale bool
	stale    []*stream
}

func (q *unreadQueue) add(s *stream) {
	if s.watches.Notifications && !s.unreadDue {
		s.unreadDue, q.due = true, append(q.due, s)
	}
}

// queueStale fills the stale queue if allStale is set, once the last round has ended.
func (q *unreadQueue) queueStale(x *index) {
	if !q.allStale || len(q.stale) > 0 {
		return
	}
	q.allStale = false
	for s := range x.streams {
		if s.watches.Notifications {
			q.stale = append(q.stale, s)
		}
	}
}

func unreadEvent(count int16, told cursor) event {
	return event{"unread", `{"count":` + strconv.Itoa(int(count)) + `}`, told}
}

// countUnread is zero for a stream that doesn't watch notifications.
func (s *stream) countUnread(ctx context.Context) (int16, error) {
	if !s.watches.Notifications {
		return 0, nil
	}
	count, err := s.watcher.Unread(ctx)
	return int16(count), err
}

func (h *Hub) sendUnread() error {
	h.outbox.flush() // Events don't wait for these queries.
	if err := h.recount(&h.unread.due, dueTime, true); err != nil {
		return err
	}
	return h.recount(&h.unread.stale, staleTime, false)
}

// recount tells only of a count that has changed: any other event would betray a notification that its reader can't see.
func (h *Hub) recount(queue *[]*stream, limit time.Duration, due bool) error {
	for began := time.Now(); len(*queue) > 0 && time.Since(began) < limit; {
		s := (*queue)[0]
		if !s.ended.Load() {
			count, err := s.countUnread(h.ctx)
			if err != nil {
				return err
			}
			if count != s.unread {
				s.unread = count
				h.outbox.begin(unreadEvent(count, h.told))
				h.outbox.addRecipient(s)
			}
		}
		s.unreadDue = s.unreadDue && !due
		(*queue)[0], *queue = nil, (*queue)[1:]
	}
	return nil
}
