package api

import "github.com/tierfeed/tierfeed/internal/live"

// live opens a stream of server-sent events.
func (s *Server) live(x *exchange) error {
	watches, err := live.ParseWatches(x.http.QueryArgs().PeekMulti("watch"))
	if err != nil {
		return err
	}
	if x.caller == nil && watches.Personal() {
		return errNoToken
	}
	x.http.SetContentType("text/event-stream")
	// These keep proxies from holding events back to compress or buffer them.
	x.setHeader("Cache-Control", "no-store, no-transform")
	x.setHeader("X-Accel-Buffering", "no")
	if x.http.IsHead() {
		return nil
	}
	opened, err := s.Live.Open(s.ctx, x.caller, watches, x.header("Last-Event-Id"))
	if err == nil {
		x.Stream(opened)
	}
	return err
}
