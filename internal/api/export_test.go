package api

import (
	"time"

	"github.com/valyala/fasthttp"
)

// HTTP lets a benchmark call the handler without a connection.
func (s *Server) HTTP() *fasthttp.Server { return s.http }

// SetMaxConnections lowers the cap before the server serves.
func (s *Server) SetMaxConnections(most int) { s.gate.most = most }

// SetWaits shortens the gate's timeouts before the server serves.
func (s *Server) SetWaits(request, longest time.Duration) {
	s.gate.requestWait, s.gate.longestWait = request, longest
}

// Routes returns the pattern of every route but the web page's files.
func (s *Server) Routes() []string {
	var patterns []string
	for _, rt := range s.routes() {
		patterns = append(patterns, rt.pattern)
	}
	return patterns
}
