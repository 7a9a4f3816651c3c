package api

import (
	"cmp"

	"github.com/tierfeed/tierfeed/internal/live"
)

// live opens a stream of server-sent events. It admits its caller itself, so that signing in waits its turn too.
func (s *Server) live(x *exchange) error {
	lastEventID := x.header("Last-Event-Id")
	if !s.Live.BeginOpen() {
		x.setStreamHeaders()
		x.http.SetConnectionClose()
		x.http.SetBody(live.RetryLater(lastEventID != ""))
		return nil
	}
	defer s.Live.EndOpen()
	if err := s.admitWatcher(x); err != nil {
		return err
	}
	watches, err := live.ParseWatches(x.http.QueryArgs().PeekMulti("watch"))
	if err != nil {
		return err
	}
	if x.caller == nil && watches.Personal() {
		return errNoToken
	}
	if x.setStreamHeaders(); x.http.IsHead() {
		return nil
	}
	opened, err := s.Live.Open(s.ctx, x.caller, watches, lastEventID)
	if err == nil {
		x.Stream(opened)
	}
	return err
}

// admitWatcher makes no session, since a stream has no use for its viewer's reactions.
func (s *Server) admitWatcher(x *exchange) error {
	token, err := bearerToken(x)
	if err != nil || token == nil {
		return s.admit(x, anyone)
	}
	return cmp.Or(s.verify(x, token, anyone), s.beginRead(s.ctx, x))
}

func (x *exchange) setStreamHeaders() {
	x.http.SetContentType("text/event-stream")
	// These keep proxies from holding events back to compress or buffer them.
	x.setHeader("Cache-Control", "no-store, no-transform")
	x.setHeader("X-Accel-Buffering", "no")
}
