package live

import (
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tierfeed/tierfeed/internal/httpd"
	"github.com/tierfeed/tierfeed/internal/model"
)

const (
	// maxUserStreams is how many streams one user may have on a node.
	maxUserStreams = 20
	// A full node looks for streams whose clients have left at most this often.
	minProbeInterval = 100 * time.Millisecond
)

var (
	errUserLimit = model.PastLimit(model.ReasonStreamLimit, "", maxUserStreams, "a user may have %d streams on a node: close one, or watch more with each", maxUserStreams)
	errFull      = model.Refuse(model.ReasonOverloaded, "the server has too many streams: try again")
)

// registry keeps the streams within their caps, and passes them between requests and the loop.
type registry struct {
	maxStreams int
	maxBytes   int64
	// wake tells the loop that a stream waits to join, or has ended.
	wake            chan struct{}
	refused, behind atomic.Uint64

	mu      sync.Mutex
	streams map[*stream]struct{}
	users   map[string][]*stream
	// bytes is the memory of the streams, and shared that of the index.
	bytes, shared  int64
	joining, ended []*stream
	closed         bool

	// probing is held during a look at every stream, and guards the time of the last.
	probing sync.Mutex
	probed  time.Time
}

func newRegistry(maxBytes int64) *registry {
	return &registry{
		maxStreams: httpd.MaxStreams(), maxBytes: maxBytes, wake: make(chan struct{}, 1),
		streams: map[*stream]struct{}{}, users: map[string][]*stream{},
	}
}

func (r *registry) usage() (streams int, bytes int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.streams), r.bytes + r.shared
}

// admit finds room for a stream. Nothing waits to hear a client leave, so it looks for those who
// have before it refuses.
func (r *registry) admit(s *stream, bytes int64) error {
	switch err := r.add(s, bytes); {
	case errors.Is(err, errUserLimit):
		r.mu.Lock()
		own := slices.Clone(r.users[s.caller.ID])
		r.mu.Unlock()
		r.endGone(own)
	case errors.Is(err, errFull):
		r.probe(minProbeInterval)
	default:
		return err
	}
	err := r.add(s, bytes)
	if errors.Is(err, errFull) {
		r.refused.Add(1)
	}
	return err
}

func (r *registry) add(s *stream, bytes int64) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case s.caller != nil && len(r.users[s.caller.ID]) >= maxUserStreams:
		return errUserLimit
	case len(r.streams) >= r.maxStreams || r.bytes+r.shared+bytes > r.maxBytes:
		return errFull
	case s.caller != nil:
		r.users[s.caller.ID] = append(r.users[s.caller.ID], s)
	}
	r.streams[s], s.bytes, r.bytes = struct{}{}, bytes, r.bytes+bytes
	return nil
}

// attach gives an admitted stream its connection, which is nil if that has failed.
func (r *registry) attach(s *stream, conn httpd.Stream) {
	r.mu.Lock()
	s.conn = conn
	waits := conn != nil && !r.closed
	if waits {
		r.joining = append(r.joining, s)
	}
	r.mu.Unlock()
	if waits {
		r.wakeLoop()
	} else {
		r.reject(s)
	}
}

// resize notes the memory of a stream and of the index, and ends the stream if it has outgrown the cap.
func (r *registry) resize(s *stream, shared int64) {
	bytes := s.size()
	r.mu.Lock()
	outgrown := false
	if _, open := r.streams[s]; open {
		r.bytes += bytes - s.bytes
		outgrown, s.bytes = bytes > s.bytes && r.bytes+shared > r.maxBytes, bytes
	}
	r.shared = shared
	r.mu.Unlock()
	if outgrown {
		r.end(s)
	}
}

func (r *registry) setShared(bytes int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.shared = bytes
}

// send writes to a stream, and ends it if that fails.
func (r *registry) send(s *stream, text []byte) (sent bool) {
	err := s.conn.Send(text)
	if errors.Is(err, httpd.ErrBehind) {
		r.behind.Add(1)
	}
	if err != nil {
		r.end(s)
	}
	return err == nil
}

// reject ends a stream that has not joined.
func (r *registry) reject(s *stream) {
	if s.conn != nil && s.joining.headers != nil {
		r.send(s, append(s.joining.headers, RetryLater(s.joining.resumes)...))
	}
	r.end(s)
}

// end closes a stream and frees its room. It may be called again, and from any goroutine.
func (r *registry) end(s *stream) {
	r.mu.Lock()
	conn := s.conn
	if !s.ended.Swap(true) {
		delete(r.streams, s)
		r.bytes, r.ended = r.bytes-s.bytes, append(r.ended, s)
		if s.caller != nil {
			id := s.caller.ID
			if r.users[id] = slices.DeleteFunc(r.users[id], func(other *stream) bool { return other == s }); len(r.users[id]) == 0 {
				delete(r.users, id)
			}
		}
	}
	r.mu.Unlock()
	if conn != nil {
		conn.Close()
	}
	r.wakeLoop()
}

// probe ends the streams whose clients have left, unless that was done within the interval.
func (r *registry) probe(interval time.Duration) {
	r.probing.Lock()
	defer r.probing.Unlock()
	if time.Since(r.probed) < interval {
		return
	}
	r.mu.Lock()
	all := slices.AppendSeq(make([]*stream, 0, len(r.streams)), maps.Keys(r.streams))
	r.mu.Unlock()
	r.endGone(all)
	r.probed = time.Now()
}

func (r *registry) endGone(streams []*stream) {
	for _, s := range streams {
		r.mu.Lock()
		conn := s.conn
		r.mu.Unlock()
		if conn != nil && conn.Gone() {
			r.end(s)
		}
	}
}

func (r *registry) wakeLoop() {
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

// take returns the streams that wait to join, and those that have ended, since the last call.
func (r *registry) take() (joining, ended []*stream) {
	r.mu.Lock()
	defer r.mu.Unlock()
	joining, ended, r.joining, r.ended = r.joining, r.ended, nil, nil
	return slices.DeleteFunc(joining, func(s *stream) bool { return s.ended.Load() }), ended
}

// close turns away all that attach from now on, and returns those that wait to join.
func (r *registry) close() []*stream {
	r.mu.Lock()
	r.closed = true
	r.mu.Unlock()
	joining, _ := r.take()
	return joining
}
