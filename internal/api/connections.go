package api

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/valyala/fasthttp"
)

const (
	maxHeaderBytes = 16 << 10
	// transferTimeout replaces the usual timeouts for large bodies: 10 MiB at 90 kB/s.
	transferTimeout = 2 * time.Minute
	// idleGrace is how long a drain waits for one more request on a kept-alive connection.
	idleGrace = time.Second
)

// NewHTTPServer returns a server with tierfeed's limits. The benchmark's floor uses it too.
func NewHTTPServer(handler fasthttp.RequestHandler, logger *slog.Logger) *fasthttp.Server {
	return &fasthttp.Server{
		Handler:        handler,
		ReadBufferSize: maxHeaderBytes,
		// A larger answer skips this buffer, and leaves with its headers in one writev.
		WriteBufferSize: 4 << 10,
		ReadTimeout:     10 * time.Second,
		WriteTimeout:    30 * time.Second,
		// Longer than the 60 s after which most proxies drop a connection, so that they close first.
		IdleTimeout: 75 * time.Second,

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

// Serve answers connections until the listener is closed. Those still open carry on until Drain.
func (s *Server) Serve(listener net.Listener) error {
	var lending sync.WaitGroup
	defer lending.Wait()
	ctx, stop := context.WithCancel(s.ctx)
	defer stop()
	lending.Go(func() { s.lendToConnections(ctx) })
	return s.http.Serve(gatedListener{listener, s})
}

// Drain waits, once Serve has returned, until every request is answered or ctx ends.
//
// Closing an idle connection races with a request on its way there. So connections are first
// closed by the answer to their next request, and only those that stay idle are cut.
func (s *Server) Drain(ctx context.Context) error {
	defer s.cancel()
	s.draining.Store(true)
	for start := time.Now(); s.connections() > 0 && time.Since(start) < idleGrace; {
		time.Sleep(5 * time.Millisecond)
	}
	if err := s.http.ShutdownWithContext(ctx); err != nil && !errors.Is(err, net.ErrClosed) {
		return fmt.Errorf("gave up on %d connections: %w", s.connections(), err)
	}
	return nil
}

func (s *Server) connections() int { return int(s.http.GetCurrentConcurrency()) }
