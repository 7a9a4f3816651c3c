package api

import (
	"net/http"
	"net/http/pprof"
	profiles "runtime/pprof"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/valyala/fasthttp/fasthttpadaptor"

	"github.com/tierfeed/tierfeed/internal/metrics"
	"github.com/tierfeed/tierfeed/internal/model"
)

func (s *Server) health(x *exchange) error {
	x.setHeader("Cache-Control", "no-store")
	x.http.SuccessString(textType, "ok\n")
	return nil
}

func (s *Server) readiness(x *exchange) error {
	if s.Draining() {
		return model.Refuse(model.ReasonShuttingDown, "the node is shutting down")
	}
	if err := s.Cache.Ready(s.ctx); err != nil {
		return model.Outage(model.ReasonDatabaseUnavailable, err)
	}
	if err := s.Writable(); err != nil {
		return model.Outage(model.ReasonDatabaseUnavailable, err)
	}
	return s.health(x)
}

func (s *Server) prometheus() handler {
	registry := metrics.NewRegistry(metrics.Node{
		Version: s.Version, Requests: s.requests, Cache: s.Cache, Redis: s.Redis, Connections: s.Connections, Live: s.Live, Webhooks: s.Webhooks,
	})
	scrape := promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
	return func(x *exchange) error { return s.delegate(x, scrape) }
}

// pprof leaves out the command line, which may hold the secret and the database's password.
func (s *Server) pprof(x *exchange) error {
	switch {
	case x.param == "profile":
		return s.delegate(x, http.HandlerFunc(pprof.Profile))
	case x.param == "trace":
		return s.delegate(x, http.HandlerFunc(pprof.Trace))
	case x.param == "" || profiles.Lookup(x.param) != nil:
		return s.delegate(x, http.HandlerFunc(pprof.Index))
	}
	return model.Refuse(model.ReasonNoRoute, "no such profile: see /debug/pprof/")
}

// delegate has a handler from net/http answer.
func (s *Server) delegate(x *exchange, to http.Handler) error {
	if err := s.refuseErased(x); err != nil {
		return err
	}
	// The adaptor would read a body of any size into memory.
	x.http.Request.ResetBody()
	x.setHeader("Cache-Control", "no-store")
	fasthttpadaptor.NewFastHTTPHandler(to)(x.http)
	return nil
}
