//go:build linux

package load

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// sampleEvery is the time between the answers of a stream that are kept for checking.
	sampleEvery = 4 * time.Millisecond
	// patience is how long answers may take once sending has ended.
	patience = 30 * time.Second
)

// A Generator holds the open connections of some streams.
type Generator struct {
	epoll       int
	streams     []*stream
	connections []*connection
	buffer      []byte
	started     time.Time
	inFlight    int
}

type stream struct {
	Stream
	idle       []*connection
	result     Result
	finished   bool
	samples    []sample
	nextSample time.Duration
}

type sample struct {
	request *Request
	body    []byte
}

type connection struct {
	socket  int
	stream  *stream
	request *Request
	sent    time.Duration
	// partial is an answer that has not arrived whole.
	partial []byte
}

// Connect opens every connection.
func Connect(streams ...Stream) (*Generator, error) {
	epoll, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil, err
	}
	g := &Generator{epoll: epoll, buffer: make([]byte, 256<<10)}
	for _, declared := range streams {
		s := &stream{Stream: declared}
		g.streams = append(g.streams, s)
		for i := range s.Connections {
			if err := g.connect(s, s.Addrs[i%len(s.Addrs)]); err != nil {
				g.Close()
				return nil, fmt.Errorf("open connection %d: %w", i+1, err)
			}
		}
	}
	return g, nil
}

// connect leaves the socket blocking: requests fit its buffer, and reads wait for epoll.
func (g *Generator) connect(s *stream, addr string) error {
	to, err := netip.ParseAddrPort(addr)
	if err != nil {
		return err
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	c := &connection{socket: socket, stream: s}
	event := unix.EpollEvent{Events: unix.EPOLLIN, Fd: int32(len(g.connections))}
	g.connections, s.idle = append(g.connections, c), append(s.idle, c)
	return errors.Join(
		unix.SetsockoptInt(socket, unix.IPPROTO_TCP, unix.TCP_NODELAY, 1),
		// Closing by reset leaves no port waiting, of which rounds would use up thousands.
		unix.SetsockoptLinger(socket, unix.SOL_SOCKET, unix.SO_LINGER, &unix.Linger{Onoff: 1}),
		unix.Connect(socket, &unix.SockaddrInet4{Addr: to.Addr().As4(), Port: int(to.Port())}),
		unix.EpollCtl(g.epoll, unix.EPOLL_CTL_ADD, socket, &event),
	)
}

// Close ends the connections.
func (g *Generator) Close() {
	for _, c := range g.connections {
		_ = unix.Close(c.socket)
	}
	_ = unix.Close(g.epoll)
}

// Run sends until the time is up, ctx ends or the scripts do, and then waits for the answers.
// It gives a result for each stream. A wrong status or a broken connection is an error.
func (g *Generator) Run(ctx context.Context, limit time.Duration) ([]Result, error) {
	for _, s := range g.streams {
		s.result, s.nextSample = Result{Latencies: make(Latencies, 0, 1<<18)}, 0
	}
	g.started = time.Now()
	events := make([]unix.EpollEvent, 64)
	for {
		now := time.Since(g.started)
		if ctx.Err() != nil {
			limit = min(limit, now)
		}
		more, err := g.dispatch(now, limit)
		if err != nil {
			return nil, err
		}
		if g.inFlight == 0 && !more {
			break
		}
		if now > limit+patience {
			return nil, fmt.Errorf("%d requests had no answer within %v", g.inFlight, patience)
		}
		ready, err := unix.EpollWait(g.epoll, events, 1)
		if err != nil && !errors.Is(err, unix.EINTR) {
			return nil, err
		}
		for _, event := range events[:max(ready, 0)] {
			if err := g.receive(g.connections[event.Fd], limit); err != nil {
				return nil, err
			}
		}
	}
	results := make([]Result, len(g.streams))
	for i, s := range g.streams {
		results[i] = s.result
		// A stream that waits only for its own answers is not charged for the last of another's.
		if s.Rate > 0 || s.result.Elapsed == 0 {
			results[i].Elapsed = time.Since(g.started)
		}
	}
	return results, nil
}

// Check judges the answers sampled since the last call.
func (g *Generator) Check() error {
	for _, s := range g.streams {
		for _, kept := range s.samples {
			check := kept.request.Check
			if s.Check != nil {
				check = s.Check
			}
			if err := check(kept.body); err != nil {
				return fmt.Errorf("%s: %w", firstLine(kept.request.Wire), err)
			}
		}
		s.samples = nil
	}
	return nil
}

// dispatch sends what is due, and reports whether more will be.
func (g *Generator) dispatch(now, limit time.Duration) (more bool, err error) {
	for _, s := range g.streams {
		for len(s.idle) > 0 && s.due(now, limit) {
			c := s.idle[0]
			s.idle = s.idle[1:]
			if err := g.send(c, time.Since(g.started)); err != nil {
				return false, err
			}
		}
		more = more || !s.finished && now < limit
	}
	return more, nil
}

func (s *stream) due(now, limit time.Duration) bool {
	return !s.finished && now < limit && (s.Rate == 0 || float64(s.result.Sent) <= s.Rate*now.Seconds())
}

func (g *Generator) send(c *connection, now time.Duration) error {
	s := c.stream
	if c.request, c.sent = s.Script(), now; c.request == nil {
		s.finished = true
		return nil
	}
	s.result.Sent++
	g.inFlight++
	_, err := unix.Write(c.socket, c.request.Wire)
	return err
}

func (g *Generator) receive(c *connection, limit time.Duration) error {
	size, err := unix.Read(c.socket, g.buffer)
	if size <= 0 || c.request == nil {
		return errors.Join(errors.New("the server ended a connection"), err)
	}
	received := g.buffer[:size]
	if len(c.partial) > 0 {
		c.partial = append(c.partial, received...)
		received = c.partial
	}
	got, whole := parse(received)
	if !whole {
		if len(c.partial) == 0 {
			c.partial = append(c.partial, received...)
		}
		return nil
	}
	s, now := c.stream, time.Since(g.started)
	if err := s.record(c.request, got, now, now-c.sent); err != nil {
		return err
	}
	s.result.Elapsed = now
	g.inFlight--
	c.request, c.partial = nil, c.partial[:0]
	if s.Rate == 0 && s.due(now, limit) {
		return g.send(c, now)
	}
	s.idle = append(s.idle, c)
	return nil
}

func (s *stream) record(request *Request, got answer, now, latency time.Duration) error {
	if s.MayShed && got.status == 503 && bytes.Contains(got.head, []byte("\r\nRetry-After: ")) {
		s.result.Shed++
		return nil
	}
	if got.status != request.Status {
		return fmt.Errorf("%s: status %d, not %d: %.200s", firstLine(request.Wire), got.status, request.Status, got.body)
	}
	s.result.Latencies = append(s.result.Latencies, latency)
	if request.Then == nil || request.Then(got.body) {
		s.result.Counted++
		s.result.Bytes += len(got.body)
	}
	if now >= s.nextSample && request.Check != nil {
		s.samples, s.nextSample = append(s.samples, sample{request, bytes.Clone(got.body)}), now+sampleEvery
	}
	return nil
}
