package httpd

import (
	"io"
	"net"
	"sync"
	"time"
)

// closeTimeout is how long a closed stream's client has to take the rest.
const closeTimeout = time.Second

// bufferedStream is a [Stream] for where a write can't be told not to block, as on Windows.
type bufferedStream struct {
	conn net.Conn

	mu      sync.Mutex
	waiting []byte
	// unsent counts those bytes and the ones being written. A goroutine runs while there are any.
	unsent int
	closed bool
}

// runBufferedStream gives opened a stream, and returns when that has ended.
func runBufferedStream(conn net.Conn, opened func(Stream)) {
	s := &bufferedStream{conn: conn}
	opened(s)
	_, _ = io.Copy(io.Discard, conn)
	s.Close()
}

func (s *bufferedStream) Send(text []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.closed:
		return net.ErrClosed
	case s.unsent+len(text) > MaxStreamBacklog:
		s.closed = true
		s.interrupt()
		return ErrBehind
	case s.unsent == 0 && len(text) > 0:
		go s.write()
	}
	s.waiting, s.unsent = append(s.waiting, text...), s.unsent+len(text)
	return nil
}

func (s *bufferedStream) write() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.unsent > 0 {
		text := s.waiting
		s.waiting = nil
		s.mu.Unlock()
		_, err := s.conn.Write(text)
		s.mu.Lock()
		if s.unsent -= len(text); err != nil {
			s.closed, s.waiting, s.unsent = true, nil, 0
		}
	}
	if s.closed {
		s.interrupt()
	}
}

// interrupt ends the read and any write. The connection is then closed by its owner.
func (s *bufferedStream) interrupt() { _ = s.conn.SetDeadline(time.Unix(1, 0)) }

func (s *bufferedStream) Gone() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.closed
}

func (s *bufferedStream) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed && s.unsent > 0 {
		_ = s.conn.SetWriteDeadline(time.Now().Add(closeTimeout))
	} else if !s.closed {
		s.interrupt()
	}
	s.closed = true
}
