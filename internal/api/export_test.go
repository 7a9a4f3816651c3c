package api

import "github.com/valyala/fasthttp"

// HTTP lets a test shorten a timeout, and a benchmark call the handler without a connection.
func (s *Server) HTTP() *fasthttp.Server { return s.http }

// SetMaxConnections lowers the cap before the server serves.
func (s *Server) SetMaxConnections(most int) { s.gate.most = most }
