package httpd

import (
	"bytes"
	"errors"
	"io"
	"net"
	"testing"
	"time"
)

// eachStream runs a test on this system's kind of stream, and on the one for Windows.
func eachStream(t *testing.T, test func(t *testing.T, stream Stream, client *net.TCPConn)) {
	for name, take := range map[string]func(net.Conn, func(Stream)){"native": takeOver, "buffered": runBufferedStream} {
		t.Run(name, func(t *testing.T) {
			listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
			if err != nil {
				t.Fatal(err)
			}
			defer listener.Close()
			client, err := net.DialTCP("tcp", nil, listener.Addr().(*net.TCPAddr))
			if err != nil {
				t.Fatal(err)
			}
			defer client.Close()
			conn, err := listener.Accept()
			if err = errors.Join(err, client.SetDeadline(time.Now().Add(time.Minute))); err != nil {
				t.Fatal(err)
			}
			opened := make(chan Stream)
			go func() {
				defer conn.Close()
				take(conn, func(s Stream) { opened <- s })
			}()
			stream := <-opened
			defer stream.Close()
			test(t, stream, client)
		})
	}
}

func TestAStreamSendsInOrderAndAllBeforeItCloses(t *testing.T) {
	eachStream(t, func(t *testing.T, stream Stream, client *net.TCPConn) {
		var want []byte
		for i := range 200 {
			text := bytes.Repeat([]byte{byte(i)}, 100)
			if err := stream.Send(text); err != nil || stream.Gone() {
				t.Fatalf("send %d: %v, gone %v", i, err, stream.Gone())
			}
			want = append(want, text...)
		}
		stream.Close()
		if got, err := io.ReadAll(client); err != nil || !bytes.Equal(got, want) {
			t.Errorf("the client got %d of %d bytes, and %v", len(got), len(want), err)
		}
		if stream.Send([]byte("late")) == nil || !stream.Gone() {
			t.Error("a closed stream is still usable")
		}
	})
}

func TestAStreamSeesItsClientLeave(t *testing.T) {
	eachStream(t, func(t *testing.T, stream Stream, client *net.TCPConn) {
		client.Close()
		for deadline := time.Now().Add(time.Minute); !stream.Gone(); time.Sleep(time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatal("the stream is not gone")
			}
		}
	})
}

func TestAStreamEndsWhenItsClientFallsBehind(t *testing.T) {
	eachStream(t, func(t *testing.T, stream Stream, client *net.TCPConn) {
		const piece, mostInKernels = 1000, 32 << 20
		sent, err := 0, error(nil)
		for ; err == nil && sent < mostInKernels; sent += piece {
			err = stream.Send(make([]byte, piece))
		}
		if !errors.Is(err, ErrBehind) || !stream.Gone() || sent < MaxStreamBacklog {
			t.Fatalf("after %d bytes: %v", sent, err)
		}
		received, _ := io.Copy(io.Discard, client)
		if lost := sent - int(received); lost > 2*MaxStreamBacklog {
			t.Errorf("%d bytes were waiting", lost)
		}
	})
}
