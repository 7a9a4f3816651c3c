// Package httpd serves HTTP within limits: on connections, on how long a client may take, and on the
// memory of bodies in transit. It also routes. It knows nothing of what it serves.
package httpd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"
	"golang.org/x/time/rate"

	"github.com/tierfeed/tierfeed/internal/model"
)

const (
	// DefaultIdleTimeout is longer than load balancers keep an idle connection, so that they close
	// it first. Otherwise a request of theirs could meet the close on its way.
	DefaultIdleTimeout    = 620 * time.Second
	defaultRequestTimeout = 10 * time.Second
	// TransferTimeout is for the largest body, in either direction: 10 MiB at 90 kB/s.
	TransferTimeout = 2 * time.Minute

	maxHeaderBytes = 16 << 10
	// idleGrace is how long a drain waits for one more request on a kept-alive connection.
	idleGrace = time.Second
)

// Limits bound a server's connections. Zero stands for the default.
type Limits struct {
	// MaxConnections defaults to what [Options.Memory] and the limit on open files allow.
	MaxConnections int
	// RequestTimeout is for a connection's first headers, and for a small body.
	RequestTimeout time.Duration
	// IdleTimeout is for the headers of each later request.
	IdleTimeout time.Duration
	// Streams tells how many connections have become a [Stream], and their memory, which connections
	// can't also have. Their owner keeps them within [MaxStreams] and half of [Options.Memory].
	Streams func() (count int, bytes int64)
}

// Options configure a Server.
type Options struct {
	Limits
	// Handle answers a request, between [Server.Begin] and [Request.End].
	Handle fasthttp.RequestHandler
	// Expect sees the headers of a request whose client waits to be asked for the body, and reports
	// whether to ask. If not, it has answered, between [Server.BeginEarly] and [Request.End].
	Expect func(*fasthttp.RequestCtx) bool
	// Refuse writes the answer to a request that can't be read, or has no room.
	Refuse func(*fasthttp.RequestCtx, error)

	// Memory is the budget that the server shares with a cache, and sizes its limits by. Borrow is
	// told how much of it the connections take now.
	Memory int64
	Borrow func(bytes int64)
	Logger *slog.Logger
}

// Server accepts connections and passes their requests on.
type Server struct {
	options Options
	fast    *fasthttp.Server
	conns   *connLimiter
	started time.Time

	ctx      context.Context
	cancel   context.CancelFunc
	draining atomic.Bool

	// incoming and outgoing bound the memory of large bodies in transit.
	incoming, outgoing budget
	// lingering has a slot for each connection that is being read to its end. See [Request.endBody].
	lingering     chan struct{}
	requestIDSeed uint64
	acceptLog     rate.Sometimes
}

// New makes a Server. Stop it with Drain.
func New(options Options) *Server {
	s := &Server{
		options: options,
		fast:    NewFastHTTP(options.Handle, options.Logger),
		conns: newConnLimiter(Limits{
			MaxConnections: cmp.Or(options.MaxConnections, maxConnections(options.Memory)),
			RequestTimeout: cmp.Or(options.RequestTimeout, defaultRequestTimeout),
			IdleTimeout:    cmp.Or(options.IdleTimeout, DefaultIdleTimeout),
			Streams:        options.Streams,
		}),
		started:       time.Now(),
		incoming:      newBudget(options.Memory / 8),
		outgoing:      newBudget(options.Memory / 4),
		lingering:     make(chan struct{}, maxLingering),
		requestIDSeed: rand.Uint64(),
		acceptLog:     rate.Sometimes{Interval: time.Second},
	}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	// fasthttp's cap is higher than ours, since a closed connection keeps its worker for a moment.
	s.fast.Concurrency = 2 * s.conns.MaxConnections
	s.fast.ConnState = s.conns.observe
	s.fast.ErrorHandler = s.refuseMalformed
	s.fast.ExpectHandler = func(c *fasthttp.RequestCtx) int {
		if options.Expect(c) {
			return fasthttp.StatusContinue
		}
		return c.Response.StatusCode()
	}
	return s
}

// NewFastHTTP returns a bare server with this package's settings, which is the benchmark's floor.
// It has no timeouts: fasthttp's own would cost a cached page a twentieth of its time.
func NewFastHTTP(handler fasthttp.RequestHandler, logger *slog.Logger) *fasthttp.Server {
	return &fasthttp.Server{
		Handler:        handler,
		ReadBufferSize: maxHeaderBytes,
		// A larger answer skips this buffer, and leaves with its headers in one writev.
		WriteBufferSize: 4 << 10,

		// When streaming, the size is only how much is read before the handler runs. Each
		// handler sets its own limit.
		StreamRequestBody:            true,
		MaxRequestBodySize:           1,
		DisablePreParseMultipartForm: true,

		NoDefaultServerHeader: true,
		NoDefaultContentType:  true,
		SecureErrorLogMessage: true,
		Logger:                serverLog{logger},
	}
}

type serverLog struct{ *slog.Logger }

// Printf leaves out the errors of single connections, which any client can cause and which may
// quote its request.
func (l serverLog) Printf(format string, args ...any) {
	if !strings.HasPrefix(format, "error when serving connection") {
		l.Warn("http server", "detail", fmt.Sprintf(format, args...))
	}
}

// Context is what handlers pass on. It outlasts the drain.
func (s *Server) Context() context.Context { return s.ctx }

// Serve answers connections until the listener is closed. Those still open carry on until Drain.
func (s *Server) Serve(listener net.Listener) error {
	var watching sync.WaitGroup
	defer watching.Wait()
	ctx, stop := context.WithCancel(s.ctx)
	defer stop()
	watching.Go(func() { s.watchConnections(ctx) })
	return s.fast.Serve(limitedListener{listener, s})
}

// StartDraining makes every answer from now on end its connection.
func (s *Server) StartDraining() { s.draining.Store(true) }

// Draining reports whether the server is about to stop.
func (s *Server) Draining() bool { return s.draining.Load() }

// Drain waits, once Serve has returned, until every request is answered or ctx ends.
//
// Closing an idle connection races with a request on its way there. So connections are first
// closed by the answer to their next request, and only those that stay idle are cut.
func (s *Server) Drain(ctx context.Context) error {
	defer s.cancel()
	s.StartDraining()
	for start := time.Now(); s.Connections() > 0 && time.Since(start) < idleGrace; {
		time.Sleep(5 * time.Millisecond)
	}
	s.conns.shortenDeadlines()
	if err := s.fast.ShutdownWithContext(ctx); err != nil && !errors.Is(err, net.ErrClosed) {
		defer s.conns.closeAll() // Nothing else would time them out.
		return fmt.Errorf("gave up on %d connections: %w", s.Connections(), err)
	}
	return nil
}

// Connections is how many are open.
func (s *Server) Connections() int { return int(s.fast.GetCurrentConcurrency()) }

// Uptime is the time from the server's making to now, which no change of the clock disturbs.
func (s *Server) Uptime(now time.Time) time.Duration { return now.Sub(s.started) }

// refuseMalformed answers what fasthttp could not read as a request.
func (s *Server) refuseMalformed(c *fasthttp.RequestCtx, cause error) {
	if failure, ok := errors.AsType[net.Error](cause); ok && failure.Timeout() {
		// Clients open spare connections, and would take an answer here for that of their next request.
		_ = c.Conn().Close()
		return
	}
	err := model.Refuse(model.ReasonBadRequest, "the request is not valid HTTP")
	if _, ok := errors.AsType[*fasthttp.ErrSmallBuffer](cause); ok {
		err = model.PastLimit(model.ReasonHeadersTooLarge, "", maxHeaderBytes, "the request's headers are larger than %d KiB", maxHeaderBytes>>10)
	}
	s.options.Refuse(c, err)
}
