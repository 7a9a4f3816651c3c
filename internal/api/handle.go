package api

import (
	"fmt"
	"runtime/debug"

	"github.com/valyala/fasthttp"

	"github.com/tierfeed/tierfeed/internal/httpd"
	"github.com/tierfeed/tierfeed/internal/model"
)

// handle takes every request through its steps: route, admit, run the handler, finish and count.
func (s *Server) handle(c *fasthttp.RequestCtx) {
	x := s.exchanges.Get().(*exchange)
	s.Begin(&x.Request, c)
	s.route(x, c)
	s.finish(x, s.run(x))
	*x = exchange{}
	s.exchanges.Put(x)
}

// expect refuses a request before its body is sent, if its headers say that it would be refused.
func (s *Server) expect(c *fasthttp.RequestCtx) (wanted bool) {
	x := new(exchange)
	s.BeginEarly(&x.Request, c)
	s.route(x, c)
	err := s.checkHeaders(x)
	if err != nil {
		s.finish(x, err)
	}
	return err == nil
}

func (s *Server) route(x *exchange, c *fasthttp.RequestCtx) {
	x.http = c
	if x.endpoint, x.param, x.second = s.router.Find(httpd.Text(c.Method()), httpd.Text(c.URI().PathOriginal())); x.endpoint == nil {
		x.endpoint = s.unknown
	}
}

func (s *Server) run(x *exchange) (err error) {
	defer recoverTo(&err)
	if err := s.admit(x, x.endpoint.access); err != nil {
		return err
	}
	if x.limited() {
		if err := s.limiter.take(x.caller.ID, x.Arrived); err != nil {
			return err
		}
	}
	if err = x.endpoint.handle(x); x.WantsRoom() {
		return x.RetryWithRoom(func() error { return x.endpoint.handle(x) })
	}
	return err
}

// checkHeaders makes the refusals of run that need no body, and counts nothing.
func (s *Server) checkHeaders(x *exchange) (err error) {
	defer recoverTo(&err)
	if x.endpoint == s.unknown {
		return errNoRoute
	}
	if err := s.admit(x, x.endpoint.access); err != nil {
		return err
	}
	if x.limited() {
		if err := s.limiter.check(x.caller.ID, x.Arrived); err != nil {
			return err
		}
	}
	if x.endpoint.pattern == uploadRoute {
		_, _, err = s.uploadTicket(x)
		return err
	}
	return x.CheckBodySize(x.endpoint.maxBody)
}

func recoverTo(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
	}
}

// finish answers with the error, if there is one, and adds what every answer has.
func (s *Server) finish(x *exchange, err error) {
	if err != nil {
		s.fail(x, err)
	}
	if len(s.CORSOrigins) > 0 {
		s.allowOrigin(x)
	}
	if x.counted {
		s.requests.Hit(x.source)
	}
	took := x.End()
	x.endpoint.meter.Observe(x.http.Response.StatusCode(), took)
}

var errNoRoute = model.Refuse(model.ReasonNoRoute, "no route has this method and path: see /openapi.json")

func (s *Server) unrouted(x *exchange) error {
	switch {
	case x.http.IsOptions() && x.header("Access-Control-Request-Method") != "":
		return s.preflight(x)
	case s.basePath != "" && httpd.Text(x.http.URI().PathOriginal()) == s.basePath:
		// The web page's addresses are relative, and so need the slash.
		x.setHeader("Location", s.basePath+"/")
		x.http.SetStatusCode(fasthttp.StatusPermanentRedirect)
		return nil
	}
	return errNoRoute
}
