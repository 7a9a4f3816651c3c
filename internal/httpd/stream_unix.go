//go:build unix

package httpd

import (
	"errors"
	"net"
	"runtime"
	"sync"

	"golang.org/x/sys/unix"
)

// StreamBytes is the memory that a [Stream] takes.
const StreamBytes = 16

// socketStream is a bare non-blocking socket, with no goroutine and no buffer but the kernel's.
type socketStream struct {
	// mu keeps a write from reaching a later owner of the same descriptor.
	mu sync.Mutex
	// fd is negative once closed.
	fd int
}

// takeOver gives opened a stream that outlives conn, or nil. fasthttp then closes conn and reuses its buffers.
func takeOver(conn net.Conn, opened func(Stream)) {
	tcp, ok := conn.(*net.TCPConn)
	if !ok {
		runBufferedStream(conn, opened)
		return
	}
	fd := -1
	if raw, err := tcp.SyscallConn(); err == nil && tcp.SetWriteBuffer(MaxStreamBacklog) == nil {
		_ = raw.Control(func(original uintptr) { fd, _ = unix.FcntlInt(original, unix.F_DUPFD_CLOEXEC, 0) }) // A failure leaves -1.
	}
	if fd < 0 {
		opened(nil)
		return
	}
	if runtime.GOOS == "linux" {
		// Linux doubles the buffer for its own records. This keeps unsent bytes from filling that half.
		const tcpNotSentLowat = 25
		_ = unix.SetsockoptInt(fd, unix.IPPROTO_TCP, tcpNotSentLowat, MaxStreamBacklog)
	}
	opened(&socketStream{fd: fd})
}

func (s *socketStream) Send(text []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.fd < 0 {
		return net.ErrClosed
	}
	// It never sleeps, so no signal interrupts it.
	n, err := unix.Write(s.fd, text)
	if n == len(text) {
		return nil
	}
	if err == nil || errors.Is(err, unix.EAGAIN) {
		// A plain close would leave the backlog in the kernel for minutes.
		_ = unix.SetsockoptLinger(s.fd, unix.SOL_SOCKET, unix.SO_LINGER, &unix.Linger{Onoff: 1})
		err = ErrBehind
	}
	s.close()
	return err
}

func (s *socketStream) Gone() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.fd < 0 {
		return true
	}
	var discarded [64]byte
	n, err := unix.Read(s.fd, discarded[:])
	return n <= 0 && !errors.Is(err, unix.EAGAIN)
}

func (s *socketStream) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.close()
}

func (s *socketStream) close() {
	if s.fd >= 0 {
		_ = unix.Close(s.fd)
		s.fd = -1
	}
}
