// Package api answers HTTP: the routes, their handlers, and the conventions that they share.
package api

import (
	"context"
	"log/slog"
	"sync"

	"github.com/valyala/fasthttp"
	"golang.org/x/time/rate"

	"github.com/tierfeed/tierfeed/internal/auth"
	"github.com/tierfeed/tierfeed/internal/blob"
	"github.com/tierfeed/tierfeed/internal/events"
	"github.com/tierfeed/tierfeed/internal/feed"
	"github.com/tierfeed/tierfeed/internal/httpd"
	"github.com/tierfeed/tierfeed/internal/live"
	"github.com/tierfeed/tierfeed/internal/metrics"
	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/internal/webhook"
	"github.com/tierfeed/tierfeed/internal/write"
	"github.com/tierfeed/tierfeed/tier"
	"github.com/tierfeed/tierfeed/tier/redistier"
)

// Options are the parts that a Server joins. Blobs and Redis may be nil.
type Options struct {
	Reader   *feed.Reader
	Writer   *write.Writer
	Live     *live.Hub
	Cache    *tier.Cache
	Redis    *redistier.Tier
	Blobs    blob.Store
	Store    *store.Store
	Verifier *auth.Verifier
	Events   *events.Reader
	Webhooks *webhook.Senders
	// Writable fails while writes can't reach the database.
	Writable func() error
	// Pages are the web page's files, by path.
	Pages map[string]fasthttp.RequestHandler

	Limits      httpd.Limits
	Links       model.Links
	Kinds       model.Kinds
	CORSOrigins []string
	// WriteLimit is in writes per user per minute. Zero is no limit.
	WriteLimit int
	// MembersOnly makes every read need a token or a signed address.
	MembersOnly bool
	Demo        bool
	Version     string
	Logger      *slog.Logger
}

// Server answers one node's requests.
type Server struct {
	Options
	*httpd.Server
	// ctx is what handlers pass on. It outlasts the drain.
	ctx context.Context

	router *httpd.Router[endpoint]
	// basePath is that of the public URL, or empty.
	basePath string
	// unknown takes the requests that match no route.
	unknown    *endpoint
	exchanges  sync.Pool
	pageCopies sync.Pool
	limiter    *limiter
	exports    userExports
	hotKeys    hotKeys
	// vary is the Vary header of reads.
	vary string

	requests *metrics.Requests
	// faultLog keeps an outage from flooding the log.
	faultLog *rate.Limiter
}

// New makes a Server. Stop it with Drain.
func New(options Options) *Server {
	s := &Server{
		Options:   options,
		router:    httpd.NewRouter[endpoint](options.Links.Path()),
		basePath:  options.Links.Path(),
		exchanges: sync.Pool{New: func() any { return new(exchange) }},
		limiter:   newLimiter(options.WriteLimit),
		vary:      "Authorization, Accept-Encoding",
		requests:  new(metrics.Requests),
		faultLog:  rate.NewLimiter(5, 50),
	}
	s.Server = httpd.New(httpd.Options{
		Limits: s.Limits, Handle: s.handle, Expect: s.expect, Refuse: s.refuseUnread,
		Memory: s.Cache.Stats().MaxBytes, Borrow: tier.AdvancedOf(s.Cache).Reserve, Logger: s.Logger,
	})
	s.ctx = s.Context()
	s.pageCopies.New = func() any { return &pageCopy{pool: &s.pageCopies} }
	if len(s.CORSOrigins) > 0 {
		s.vary += ", Origin"
	}

	for _, rt := range s.routes() {
		s.add(rt, s.requests.Route(rt.pattern))
	}
	pages := s.requests.Route("web")
	for path, page := range s.Pages {
		s.add(route{"GET " + path, open, func(x *exchange) error { page(x.http); return nil }}, pages)
	}
	s.unknown = &endpoint{route: route{"other", open, s.unrouted}, meter: s.requests.Route("other")}
	return s
}

func (s *Server) add(rt route, meter *metrics.Route) {
	s.router.Add(rt.pattern, &endpoint{rt, maxBody(rt.pattern), cookieAttributes(s.Links), meter})
}
