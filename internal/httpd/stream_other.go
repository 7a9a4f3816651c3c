//go:build !unix

package httpd

import "net"

// StreamBytes is the memory that a [Stream] takes.
const StreamBytes = connectionBytes + MaxStreamBacklog

func takeOver(conn net.Conn, opened func(Stream)) { runBufferedStream(conn, opened) }
