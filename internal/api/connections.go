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
	// idleGrace is how long a drain waits for one more request on a kept-alive connection.
	idleGrace = time.Second
)

// NewHTTPServer returns a server with tierfeed's settings. The benchmark's floor uses it too.
// Timeouts are the gate's: fasthttp's own would cost a cached page a twentieth of its time.
func NewHTTPServer(handler fasthttp.RequestHandler, logger *slog.Logger) *fasthttp.Server {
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

// Serve answers connections until the listener is closed. Those still open carry on until Drain.
func (s *Server) Serve(listener net.Listener) error {
	var tending sync.WaitGroup
	defer tending.Wait()
	ctx, stop := context.WithCancel(s.ctx)
	defer stop()
	tending.Go(func() { s.tendConnections(ctx) })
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
	s.gate.hurry()
	if err := s.http.ShutdownWithContext(ctx); err != nil && !errors.Is(err, net.ErrClosed) {
		defer s.gate.closeAll() // Nothing else would time them out.
		return fmt.Errorf("gave up on %d connections: %w", s.connections(), err)
	}
	return nil
}

func (s *Server) connections() int { return int(s.http.GetCurrentConcurrency()) }
