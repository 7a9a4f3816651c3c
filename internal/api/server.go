// Package api answers HTTP: the routes, their handlers, and the conventions that they share.
package api

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/valyala/fasthttp"
	"golang.org/x/time/rate"

	"github.com/tierfeed/tierfeed/internal/auth"
	"github.com/tierfeed/tierfeed/internal/blob"
	"github.com/tierfeed/tierfeed/internal/feed"
	"github.com/tierfeed/tierfeed/internal/metrics"
	"github.com/tierfeed/tierfeed/internal/post"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/internal/write"
	"github.com/tierfeed/tierfeed/tier"
	"github.com/tierfeed/tierfeed/tier/redistier"
)

// Options are the parts that a Server joins. Blobs and Redis may be nil.
type Options struct {
	Reader   *feed.Reader
	Writer   *write.Writer
	Store    *store.Store
	Cache    *tier.Cache
	Redis    *redistier.Tier
	Blobs    blob.Store
	Verifier *auth.Verifier
	// Pages are the web page's files, by path.
	Pages map[string]fasthttp.RequestHandler

	Links       post.Links
	CORSOrigins []string
	// WriteLimit is in writes per user per minute. Zero is no limit.
	WriteLimit int
	Demo       bool
	Version    string
	Logger     *slog.Logger
}

// Server answers one node's requests.
type Server struct {
	Options
	http *fasthttp.Server
	gate *gate
	// ctx is what handlers pass on. It outlasts the drain.
	ctx      context.Context
	cancel   context.CancelFunc
	draining atomic.Bool
	started  time.Time

	router    router
	unknown   *endpoint
	exchanges sync.Pool
	copies    sync.Pool
	limiter   *limiter
	// incoming and outgoing bound the memory of large bodies in transit.
	incoming, outgoing budget
	lingering          chan struct{}
	vary               string
	idSeed             uint64

	requests *metrics.Requests
	registry *prometheus.Registry
	// faultLog keeps an outage from flooding the log.
	faultLog *rate.Limiter
}

// New makes a Server. Stop it with Drain.
func New(options Options) *Server {
	cacheSize := options.Cache.Stats().MaxBytes
	s := &Server{
		Options:   options,
		gate:      newGate(maxConnections(cacheSize)),
		started:   time.Now(),
		router:    router{exact: map[string][]*endpoint{}},
		exchanges: sync.Pool{New: func() any { return new(exchange) }},
		limiter:   newLimiter(options.WriteLimit),
		incoming:  newBudget(cacheSize / 8),
		outgoing:  newBudget(cacheSize / 4),
		lingering: make(chan struct{}, maxLingering),
		vary:      "Authorization, Accept-Encoding",
		idSeed:    rand.Uint64(),
		requests:  new(metrics.Requests),
		faultLog:  rate.NewLimiter(5, 50),
	}
	s.copies.New = func() any { return &pageCopy{pool: &s.copies} }
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.http = NewHTTPServer(s.handle, s.Logger)
	// The gate is the cap. Connections that it has closed take a moment to free their workers.
	s.http.Concurrency = 2 * s.gate.most
	s.http.ConnState = s.gate.observe
	s.http.ErrorHandler = s.refuseMalformed
	s.registry = metrics.NewRegistry(metrics.Node{
		Version: s.Version, Requests: s.requests, Cache: s.Cache, Redis: s.Redis, Connections: s.connections,
	})
	if len(s.CORSOrigins) > 0 {
		s.vary += ", Origin"
	}

	for _, rt := range s.routes() {
		s.router.add(rt, s.requests.Route(rt.pattern))
	}
	pages := s.requests.Route("web")
	for path, page := range s.Pages {
		s.router.add(route{"GET " + path, open, func(x *exchange) error { page(x.http); return nil }}, pages)
	}
	s.unknown = &endpoint{route: route{"other", open, s.unrouted}, meter: s.requests.Route("other")}
	return s
}

// Routes returns the pattern of every route but the web page's files.
func (s *Server) Routes() []string {
	var patterns []string
	for _, rt := range s.routes() {
		patterns = append(patterns, rt.pattern)
	}
	return patterns
}

func (s *Server) handle(c *fasthttp.RequestCtx) {
	x := s.exchanges.Get().(*exchange)
	x.http, x.seat = c, s.gate.seatOf(c.Conn())
	x.seat.work()
	e, param := s.router.find(textOf(c.Method()), textOf(c.URI().PathOriginal()))
	if x.param = param; e == nil {
		e = s.unknown
	}
	if err := s.run(x, e); err != nil {
		s.fail(x, e, err)
	}
	s.finish(x)
	took := time.Since(c.Time())
	e.meter.Observe(c.Response.StatusCode(), took)
	x.seat.waitFrom(s.age(c.Time()) + took)
	*x = exchange{}
	s.exchanges.Put(x)
}

func (s *Server) run(x *exchange, e *endpoint) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	if err := s.admit(x, e.access); err != nil {
		return err
	}
	if err = e.handle(x); x.wanted > 0 {
		return s.rereadWithRoom(x, e.handle)
	}
	return err
}

// finish adds what every answer has.
func (s *Server) finish(x *exchange) {
	x.setHeader(requestIDHeader, x.requestID(s.idSeed))
	if len(s.CORSOrigins) > 0 {
		s.allowOrigin(x)
	}
	if s.draining.Load() {
		x.http.SetConnectionClose()
	}
	if x.http.Request.IsBodyStream() {
		s.endBody(x)
	}
	if x.read {
		s.requests.Hit(x.source)
	}
}

func (s *Server) unrouted(x *exchange) error {
	if x.http.IsOptions() && x.header("Access-Control-Request-Method") != "" {
		return s.preflight(x)
	}
	return post.Refuse(post.CodeNotFound, "no route has this method and path: see /openapi.json")
}
