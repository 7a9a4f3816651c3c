package httpd

import (
	"cmp"
	"errors"
	"io"
	"math"
	"net"
	"slices"
	"sync/atomic"
	"time"

	"github.com/puzpuzpuz/xsync/v4"
	"github.com/valyala/fasthttp"
	"golang.org/x/time/rate"

	"github.com/tierfeed/tierfeed/internal/model"
)

const (
	// minWait spares connections that are in steady use, however full the node is.
	minWait = time.Second
	// One search closes up to 1/closedShare of the cap, so that most new connections need no search.
	closedShare = 32
	acceptPause = 50 * time.Millisecond
	// At the cap, accepting pauses up to maxRoomPauses times in a row, and for a tenth of the time in the long run.
	roomPause     = 5 * time.Millisecond
	maxRoomPauses = 200
)

var errTooManyConnections = model.Refuse(model.ReasonOverloaded, "the server has too many connections: try again")

// connLimiter caps the open connections, and how long each may be idle. At the cap it closes those
// that have kept the node waiting the longest, so that idle or slow clients can't lock the others out.
type connLimiter struct {
	Limits
	maxSockets int
	pauses     *rate.Limiter
	// The state can't travel in a wrapper around its connection: fasthttp would no longer use writev.
	states *xsync.Map[net.Conn, *connState]
	// recent spares most requests that lookup. Its index is fasthttp's number for the connection.
	recent [1024]atomic.Pointer[connState]
}

type connState struct {
	conn net.Conn
	// since is the [Server.Uptime] at which the node began to wait for the client: for a request or its
	// body, or to take an answer. While the node is at work on a request, that lies in the far future.
	since atomic.Int64
	// transferring is set while a body is on its way. It has its own deadline, and is not idleness.
	transferring atomic.Bool
}

func (c *connState) waitFrom(uptime time.Duration) { c.since.Store(int64(uptime)) }
func (c *connState) markBusy()                     { c.since.Store(math.MaxInt64) }

func newConnLimiter(limits Limits) *connLimiter {
	return &connLimiter{
		Limits: limits, maxSockets: maxSockets(), states: xsync.NewMap[net.Conn, *connState](),
		pauses: rate.NewLimiter(rate.Every(10*roomPause), maxRoomPauses),
	}
}

// stateOf finds a request's connection. The first request ends the short wait that it began with.
func (l *connLimiter) stateOf(request *fasthttp.RequestCtx) *connState {
	conn, recent := request.Conn(), &l.recent[request.ConnID()%uint64(len(l.recent))]
	found := recent.Load()
	if found != nil && found.conn == conn {
		return found
	}
	if found, _ = l.states.Load(conn); found == nil {
		// The limiter has just closed the connection.
		found = &connState{conn: conn}
	} else if request.ConnRequestNum() == 1 {
		_ = conn.SetReadDeadline(time.Time{})
	}
	recent.Store(found)
	return found
}

func (l *connLimiter) observe(conn net.Conn, state fasthttp.ConnState) {
	if state == fasthttp.StateClosed || state == fasthttp.StateHijacked {
		l.states.Delete(conn)
	}
}

// admit reports whether there is room for a new connection.
func (l *connLimiter) admit(conn net.Conn, now time.Duration) bool {
	if l.states.Size() >= l.room() && !l.closeLongestWaiting(now) {
		return false
	}
	_ = conn.SetReadDeadline(time.Now().Add(l.RequestTimeout)) // It fails only where the read will.
	added := &connState{conn: conn}
	added.waitFrom(now)
	l.states.Store(conn, added)
	return true
}

// admitSoon waits a little for room. A burst is accepted faster than it is answered, and so reaches
// the cap with connections that are about to end.
func (l *connLimiter) admitSoon(conn net.Conn, started time.Time) bool {
	for !l.admit(conn, time.Since(started)) {
		if !l.pauses.Allow() {
			return false
		}
		time.Sleep(roomPause)
	}
	return true
}

// closeLongestWaiting reports whether it closed any.
func (l *connLimiter) closeLongestWaiting(now time.Duration) bool {
	found := l.waitingSince(now - minWait)
	slices.SortFunc(found, func(a, b waitingConn) int { return cmp.Compare(a.since, b.since) })
	l.close(found[:min(len(found), 1+l.MaxConnections/closedShare)])
	return len(found) > 0
}

func (l *connLimiter) closeOverdue(now time.Duration) {
	l.close(slices.DeleteFunc(l.waitingSince(now-l.IdleTimeout), func(w waitingConn) bool { return w.transferring }))
}

// shortenDeadlines gives every client that the node is waiting to hear from the short wait, which a drain outlasts.
func (l *connLimiter) shortenDeadlines() {
	deadline := time.Now().Add(l.RequestTimeout)
	for conn := range l.states.Range {
		_ = conn.SetReadDeadline(deadline) // It fails only where the read will.
	}
}

func (l *connLimiter) closeAll() { l.close(l.waitingSince(math.MaxInt64)) }

// waitingConn is a connState as it was at one moment.
type waitingConn struct {
	conn         net.Conn
	since        time.Duration
	transferring bool
}

func (l *connLimiter) waitingSince(latest time.Duration) (found []waitingConn) {
	for conn, state := range l.states.Range {
		// The flag is read on both sides, in case a transfer begins or ends just now.
		transferring := state.transferring.Load()
		if since := time.Duration(state.since.Load()); since <= latest {
			found = append(found, waitingConn{conn, since, transferring || state.transferring.Load()})
		}
	}
	return found
}

func (l *connLimiter) close(connections []waitingConn) {
	for _, waiting := range connections {
		l.states.Delete(waiting.conn)
		_ = waiting.conn.Close()
	}
}

// limitedListener hands fasthttp the connections that the limiter admits.
type limitedListener struct {
	net.Listener
	server *Server
}

// Accept outlasts a lack of file descriptors or memory, on which fasthttp would stop serving.
func (l limitedListener) Accept() (net.Conn, error) {
	s := l.server
	for {
		conn, err := l.Listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return nil, err
		case err != nil:
			s.acceptLog.Do(func() { s.options.Logger.Error("cannot accept a connection", "error", err) })
			s.conns.closeLongestWaiting(s.Uptime(time.Now()))
			time.Sleep(acceptPause)
		case s.conns.admitSoon(conn, s.started):
			return conn, nil
		default:
			var refusal fasthttp.RequestCtx
			s.options.Refuse(&refusal, errTooManyConnections)
			refusal.SetConnectionClose()
			// A new connection's buffer has room for this, so it can't block.
			_, _ = io.WriteString(conn, refusal.Response.String())
			_ = conn.Close()
		}
	}
}
