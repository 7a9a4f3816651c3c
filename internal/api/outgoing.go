package api

import (
	"bytes"
	"io"
	"time"
)

// largeAnswer is the most that a connection may hold on to without room in the budget.
const largeAnswer = 64 << 10

// largeAnswerWait is how long a client that is slow to take an answer may keep that room.
const largeAnswerWait = 30 * time.Second

// sendBytes sends bytes that nobody will change. A slow client keeps them alive, so large ones
// take room in the budget until they are written.
func (s *Server) sendBytes(x *exchange, body []byte) error {
	if len(body) <= largeAnswer {
		x.http.Response.SetBodyRaw(body)
		return nil
	}
	release := x.releaseRoom
	if x.releaseRoom = nil; release == nil {
		release = s.outgoing.takeNow(int64(len(body)))
	}
	if release == nil {
		x.roomWanted = int64(len(body))
		return errNoRoom
	}
	x.http.SetBodyStream(&responseBody{bytes.NewReader(body), release}, len(body))
	_ = x.http.SetWriteDeadline(time.Now().Add(largeAnswerWait)) // It fails only where the write will.
	return nil
}

// rereadWithRoom waits for the room that a read's answer wanted, and makes the answer again.
// Waiting with it in hand would keep alive the very bytes that the budget has no room for.
func (s *Server) rereadWithRoom(x *exchange, read handler) (err error) {
	x.http.Response.Reset()
	if x.releaseRoom, err = s.outgoing.take(s.ctx, x.roomWanted); err != nil {
		return err
	}
	defer func() {
		if x.releaseRoom != nil {
			x.releaseRoom()
		}
	}()
	return read(x)
}

// responseBody calls done once fasthttp has finished with it, sent or not.
type responseBody struct {
	io.Reader
	done func()
}

func (b *responseBody) Close() error {
	b.done()
	return nil
}
