package api

import "github.com/valyala/fasthttp"

// HTTP lets a test shorten a timeout, and a benchmark call the handler without a connection.
func (s *Server) HTTP() *fasthttp.Server { return s.http }

// SetMaxConnections lowers the cap before the server serves.
func (s *Server) SetMaxConnections(most int) { s.gate.most = most }

// Routes returns the pattern of every route but the web page's files.
func (s *Server) Routes() []string {
	var patterns []string
	for _, rt := range s.routes() {
		patterns = append(patterns, rt.pattern)
	}
	return patterns
}
