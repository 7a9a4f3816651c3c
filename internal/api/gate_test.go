package api

import (
	"net"
	"slices"
	"testing"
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

func TestTheGateClosesOnlyTheLongestQuiet(t *testing.T) {
	g := newGate(3)
	busy, oldest, younger := new(fakeConn), new(fakeConn), new(fakeConn)
	for i, conn := range []*fakeConn{busy, oldest, younger} {
		g.admit(conn, time.Duration(i))
	}
	var request fasthttp.RequestCtx
	request.Init2(busy, nil, false)
	g.seatOf(&request).work()

	for _, step := range []struct {
		now      time.Duration
		admitted bool
		closed   []bool
	}{
		{minQuiet / 2, false, []bool{false, false, false}},
		{time.Hour, true, []bool{false, true, false}},
		{time.Hour, true, []bool{false, true, true}},
		{time.Hour, false, []bool{false, true, true}},
	} {
		admitted := g.admit(new(fakeConn), step.now)
		if closed := []bool{busy.closed, oldest.closed, younger.closed}; admitted != step.admitted || !slices.Equal(closed, step.closed) {
			t.Fatalf("admitted is %v and closed is %v, want %+v", admitted, closed, step)
		}
	}
	if g.observe(busy, fasthttp.StateClosed); !g.admit(new(fakeConn), time.Hour) {
		t.Fatal("a connection that ended kept its place")
	}
}
