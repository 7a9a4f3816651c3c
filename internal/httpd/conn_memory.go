package httpd

import (
	"context"
	"time"
)

// Connections are paid for out of the cache's budget, so that many of them shrink the cache
// instead of pushing the process past its memory bound.
const (
	// connectionBytes is a connection's buffers and its goroutine's stack.
	connectionBytes = 40 << 10
	// freeConnections fit in the memory that a node has beside its cache.
	freeConnections = 256
	minConnections  = 1280
	watchInterval   = 100 * time.Millisecond
)

// borrowable leaves the cache a quarter of its budget, however many connections there are.
func borrowable(memory int64) int64 { return memory * 3 / 4 }

// maxSockets leaves a quarter of the file descriptors to the rest of the process.
func maxSockets() int { return maxDescriptors() / 4 * 3 }

func maxConnections(memory int64) int {
	return min(minConnections+int(borrowable(memory)/connectionBytes), maxSockets())
}

// streams is how many are open, and the memory that they take.
func (l Limits) streams() (count int, bytes int64) {
	if l.Streams == nil {
		return 0, 0
	}
	return l.Streams()
}

// room is the cap on connections, less the memory and the files that streams have taken.
func (l *connLimiter) room() int {
	count, bytes := l.streams()
	return min(l.MaxConnections-int(bytes/connectionBytes), l.maxSockets-count)
}

// watchConnections closes those that are overdue, and pays for the rest.
func (s *Server) watchConnections(ctx context.Context) {
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case now := <-ticker.C:
			s.conns.closeOverdue(s.Uptime(now))
			_, streams := s.conns.streams()
			s.options.Borrow(min(int64(max(s.Connections()-freeConnections, 0))*connectionBytes+streams, borrowable(s.options.Memory)))
		}
	}
}
