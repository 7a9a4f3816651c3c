package api

import (
	"bytes"
	"io"
	"strconv"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/valyala/fasthttp"

	"github.com/tierfeed/tierfeed/internal/feed"
	"github.com/tierfeed/tierfeed/tier"
)

const (
	jsonType = "application/json"
	textType = "text/plain; charset=utf-8"
	// minGzipBytes is the size below which gzip's framing costs more than it saves.
	minGzipBytes = 256
	// largeAnswer is the most that a connection may hold on to without room in the budget.
	largeAnswer = 64 << 10
)

// encode can't fail on this package's types: bad text is replaced.
func encode(value any) []byte {
	text, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		panic(err)
	}
	return text
}

func (x *exchange) sendJSON(status int, value any) { x.sendEncoded(status, encode(value)) }

func (x *exchange) sendEncoded(status int, text []byte) {
	x.http.SetStatusCode(status)
	x.http.SetContentType(jsonType)
	x.http.Response.SetBodyRaw(text)
}

// sendWritten answers a write with a value.
func (x *exchange) sendWritten(position tier.Position, value any) {
	x.wrote(position)
	x.sendJSON(fasthttp.StatusOK, value)
}

// sendDone answers a write that has nothing to tell.
func (x *exchange) sendDone(position tier.Position) {
	x.wrote(position)
	x.http.SetStatusCode(fasthttp.StatusNoContent)
}

// revalidate sets the headers of a read, and reports whether the client's copy is still good.
func (s *Server) revalidate(x *exchange, source tier.Source, etag string, private bool) (fresh bool) {
	x.source, x.read = source, true
	x.setHeader(sourceHeader, source.String())
	x.setHeader("ETag", etag)
	x.setHeader("Vary", s.vary)
	if private || x.caller != nil {
		x.setHeader("Cache-Control", "private, no-cache")
	} else {
		x.setHeader("Cache-Control", "no-cache")
	}
	if fresh = matchesETag(x.header("If-None-Match"), etag); fresh {
		x.http.SetStatusCode(fasthttp.StatusNotModified)
	}
	return fresh
}

// sendAnswer sends a rendered page or post. It copies the bytes only if the viewer's differ.
func (s *Server) sendAnswer(x *exchange, source tier.Source, answer *feed.Answer) error {
	gzip := acceptsGzip(x.header("Accept-Encoding"))
	if s.revalidate(x, source, textOf(answer.AppendETag(x.scratch[:0], gzip)), false) {
		return nil
	}
	response := &x.http.Response
	response.Header.SetContentType(jsonType)
	if gzip {
		response.Header.SetContentEncoding("gzip")
		return s.sendBytes(x, answer.Gzip())
	}
	if shared := answer.Shared(); shared != nil {
		return s.sendBytes(x, shared)
	}
	own := s.copies.Get().(*pageCopy)
	if own.json = answer.Append(own.json[:0]); cap(own.json) <= largeAnswer {
		// fasthttp closes a request's values once it has written the answer.
		x.http.SetUserValue(own, own)
	}
	return s.sendBytes(x, own.json)
}

// pageCopy holds a viewer's own bytes. Connections take turns with a few, which so stay in the
// processor's cache, instead of keeping one each.
type pageCopy struct {
	json []byte
	pool *sync.Pool
}

func (c *pageCopy) Close() error {
	c.pool.Put(c)
	return nil
}

// sendValue answers a read that is encoded on request.
func (s *Server) sendValue(x *exchange, source tier.Source, value any) error {
	return s.sendRead(x, source, jsonType, encode(value), false)
}

func (s *Server) sendRead(x *exchange, source tier.Source, contentType string, body []byte, private bool) error {
	gzip := len(body) >= minGzipBytes && acceptsGzip(x.header("Accept-Encoding"))
	hash := xxhash.Sum64(body)
	etag := strconv.AppendUint(append(x.scratch[:0], '"'), hash, 36)
	if gzip {
		etag = append(etag, "-gz"...)
	}
	if s.revalidate(x, source, textOf(append(etag, '"')), private) {
		return nil
	}
	x.http.SetContentType(contentType)
	if gzip {
		x.http.Response.Header.SetContentEncoding("gzip")
		body = s.Reader.Gzip(body, x.param, hash)
	}
	return s.sendBytes(x, body)
}

// sendBytes sends bytes that nobody will change. A slow client keeps them alive, so large ones
// take room in the budget until they are written.
func (s *Server) sendBytes(x *exchange, body []byte) error {
	if len(body) <= largeAnswer {
		x.http.Response.SetBodyRaw(body)
		return nil
	}
	release := x.room
	if x.room = nil; release == nil {
		release = s.outgoing.takeNow(int64(len(body)))
	}
	if release == nil {
		x.wanted = int64(len(body))
		return errNoRoom
	}
	x.http.SetBodyStream(&responseBody{bytes.NewReader(body), release}, len(body))
	return nil
}

// rereadWithRoom waits for the room that a read's answer wanted, and makes the answer again.
// Waiting with it in hand would keep alive the very bytes that the budget has no room for.
func (s *Server) rereadWithRoom(x *exchange, read handler) (err error) {
	x.http.Response.Reset()
	if x.room, err = s.outgoing.take(s.ctx, x.wanted); err != nil {
		return err
	}
	defer func() {
		if x.room != nil {
			x.room()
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

// matchesETag compares weakly, because a proxy that recompresses an answer marks its tag W/.
func matchesETag(ifNoneMatch, etag string) bool {
	if ifNoneMatch == "" {
		return false
	}
	for tag := range strings.SplitSeq(ifNoneMatch, ",") {
		if tag = strings.TrimSpace(tag); tag == "*" || strings.TrimPrefix(tag, "W/") == etag {
			return true
		}
	}
	return false
}

func acceptsGzip(acceptEncoding string) (accepted bool) {
	if acceptEncoding == "" {
		return false
	}
	for entry := range strings.SplitSeq(acceptEncoding, ",") {
		coding, weight, weighted := strings.Cut(entry, ";")
		wanted := !weighted || strings.ContainsAny(weight, "123456789")
		if coding = strings.TrimSpace(coding); strings.EqualFold(coding, "gzip") {
			return wanted
		} else if coding == "*" {
			accepted = wanted
		}
	}
	return accepted
}
