package httpd

import (
	"bytes"
	"errors"
	"net"
	"sync/atomic"
	"time"
)

// MaxStreamBacklog is how far a stream's client may fall behind.
const MaxStreamBacklog = 64 << 10

// ErrBehind means that a stream's client is more than [MaxStreamBacklog] behind.
var ErrBehind = errors.New("the client is not reading")

// hijackTimeout is how long after its handler a connection may take to become a stream.
const hijackTimeout = 10 * time.Second

// A Stream is an answer that lasts until its connection is closed. No method blocks, and all are
// safe for concurrent use.
type Stream interface {
	// Send does not keep the bytes. After an error, some may have been sent, and the stream is closed.
	Send([]byte) error
	// Gone reports whether the stream is closed, by either end.
	Gone() bool
	// Close lets what was sent reach the client.
	Close()
}

// MaxStreams is what the limit on open files allows. It leaves a fifth of the connections to requests.
func MaxStreams() int { return maxSockets() / 5 * 4 }

// Stream takes the connection from the server once the handler has returned, and calls opened with
// it and the answer's headers, which are yet to be sent. If the connection has failed, it passes nil.
func (r *Request) Stream(opened func(stream Stream, headers []byte)) {
	c, conn := r.http, r.http.Conn()
	// fasthttp never calls the handler of a hijack that fails.
	var settled atomic.Bool
	timeout := time.AfterFunc(hijackTimeout, func() {
		if !settled.Swap(true) {
			opened(nil, nil)
		}
	})
	c.SetConnectionClose()
	c.HijackSetNoResponse(true)
	c.Hijack(func(net.Conn) {
		if timeout.Stop(); !settled.Swap(true) {
			headers := bytes.Clone(c.Response.Header.Header())
			takeOver(conn, func(stream Stream) { opened(stream, headers) })
		}
	})
}
