package live

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/tierfeed/tierfeed/internal/feed"
	"github.com/tierfeed/tierfeed/internal/httpd"
	"github.com/tierfeed/tierfeed/internal/model"
)

const (
	// streamBytes is a stream with its places in the maps, and subscriptionBytes one with its place in a topic.
	streamBytes       = 400 + httpd.StreamBytes
	subscriptionBytes = 40
)

// stream is one open answer. Once it has joined, the loop alone uses it, but for the fields of the registry.
type stream struct {
	// pending has a bit for each of the outbox's events that it is to get.
	pending uint64
	ended   atomic.Bool
	// unreadDue is set while it waits in the [unreadQueue].
	unreadDue bool
	// unread is the count that the client knows.
	unread int16
	// joining is nil once it has joined.
	joining *joining
	watcher *feed.Watcher
	// caller is nil for an anonymous stream.
	caller  *model.Caller
	watches Watches
	// subscriptions begin with one for each watched post, in order.
	subscriptions []subscription
	// heartbeat is when it was opened or last got a comment.
	heartbeat time.Time
	// noCountsUntil is the end of the second in which it has had its counts for resuming.
	noCountsUntil time.Time

	// These are set under the registry's lock.
	conn  httpd.Stream
	bytes int64
}

// joining is what a stream needs until it has caught up.
type joining struct {
	// headers are nil once they are sent.
	headers []byte
	// resumes is set if the client sent an id, and from is that if it could be read. A replay moves it on.
	resumes bool
	from    eventID
	// replayed counts the events that it has missed.
	replayed int
}

// load looks up who the stream's viewer is and what its watches mean now, and replaces its
// subscriptions. The stream must be in no index.
func (s *stream) load(ctx context.Context, reader *feed.Reader) error {
	watcher, sources, err := reader.Watch(ctx, s.caller, s.watches.Lists, len(s.watches.Posts) > 0)
	if err != nil {
		return err
	}
	count := len(s.watches.Posts) + len(sources.Parts) + 1
	for _, lists := range sources.Lists {
		count += len(lists)
	}
	subscriptions := make([]subscription, 0, count)
	add := func(k key, watch int) {
		subscriptions = append(subscriptions, subscription{topic: &topic{key: k}, watch: uint8(watch)})
	}
	for i, id := range s.watches.Posts {
		add(key{kind: postKey, number: id}, 0)
		if s.subscriptions != nil {
			subscriptions[i] = s.subscriptions[i]
		}
	}
	for watch, lists := range sources.Lists {
		for _, list := range lists {
			add(key{kind: listKey, name: string(list)}, watch)
		}
	}
	for _, part := range sources.Parts {
		add(key{kind: partKey, name: part.Topic}, 0)
	}
	if s.watches.Notifications {
		add(key{kind: unreadKey, number: sources.User}, 0)
	}
	s.watcher, s.subscriptions = watcher, subscriptions
	return nil
}

// posts are its subscriptions to posts.
func (s *stream) posts() []subscription { return s.subscriptions[:len(s.watches.Posts)] }

// size is its memory, without the topics that it may share.
func (s *stream) size() int64 {
	return int64(streamBytes + subscriptionBytes*cap(s.subscriptions) + s.watches.size() + s.watcher.Size())
}

func (s *stream) expired(now time.Time) bool { return s.caller != nil && !now.Before(s.caller.Expires) }
