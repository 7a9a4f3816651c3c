package api

import "github.com/valyala/fasthttp"

// Handle lets a benchmark call the server without a connection.
func (s *Server) Handle(c *fasthttp.RequestCtx) { s.handle(c) }
