package httpd

import (
	"net"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/valyala/fasthttp"
)

type fakeConn struct {
	net.Conn
	closed bool
}

func (*fakeConn) SetReadDeadline(time.Time) error { return nil }

func (c *fakeConn) Close() error {
	c.closed = true
	return nil
}

func TestOnlyTheLongestWaitingConnectionsAreClosed(t *testing.T) {
	l := newConnLimiter(Limits{MaxConnections: 3})
	busy, oldest, younger := new(fakeConn), new(fakeConn), new(fakeConn)
	for i, conn := range []*fakeConn{busy, oldest, younger} {
		l.admit(conn, time.Duration(i))
	}
	var request fasthttp.RequestCtx
	request.Init2(busy, nil, false)
	l.stateOf(&request).markBusy()

	for _, step := range []struct {
		now      time.Duration
		admitted bool
		closed   []bool
	}{
		{minWait / 2, false, []bool{false, false, false}},
		{time.Hour, true, []bool{false, true, false}},
		{time.Hour, true, []bool{false, true, true}},
		{time.Hour, false, []bool{false, true, true}},
	} {
		admitted := l.admit(new(fakeConn), step.now)
		if closed := []bool{busy.closed, oldest.closed, younger.closed}; admitted != step.admitted || !slices.Equal(closed, step.closed) {
			t.Fatalf("admitted is %v and closed is %v, want %+v", admitted, closed, step)
		}
	}
	if l.observe(busy, fasthttp.StateClosed); !l.admit(new(fakeConn), time.Hour) {
		t.Fatal("a connection that ended kept its place")
	}
}

func TestABurstWaitsForRoomButALastingCrowdIsRefusedAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, started := newConnLimiter(Limits{MaxConnections: 1}), time.Now()
		first, second := new(fakeConn), new(fakeConn)
		l.admitSoon(first, started)
		time.AfterFunc(minWait/10, func() { l.observe(first, fasthttp.StateClosed) })
		if !l.admitSoon(second, started) || first.closed {
			t.Fatal("a newcomer did not wait for a connection to end")
		}
		state, _ := l.states.Load(second)
		state.markBusy()
		for range 1000 {
			if l.admitSoon(new(fakeConn), started) {
				t.Fatal("a newcomer was admitted past the cap")
			}
		}
		if took := time.Since(started); took > 2*time.Second {
			t.Errorf("refusing 1,000 took %v", took)
		}
	})
}
