package api

import (
	"strconv"
	"sync"

	"github.com/cespare/xxhash/v2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/valyala/fasthttp"

	"github.com/tierfeed/tierfeed/internal/feed"
	"github.com/tierfeed/tierfeed/internal/httpd"
	"github.com/tierfeed/tierfeed/tier"
)

const (
	jsonType = "application/json"
	textType = "text/plain; charset=utf-8"
	// minGzipBytes is the size below which gzip's framing costs more than it saves.
	minGzipBytes = 256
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
	x.setPosition(position)
	x.sendJSON(fasthttp.StatusOK, value)
}

// done makes the handler of a write that has nothing to tell.
func done(write func(*exchange) (tier.Position, error)) handler {
	return func(x *exchange) error {
		position, err := write(x)
		if err == nil {
			x.setPosition(position)
			x.http.SetStatusCode(fasthttp.StatusNoContent)
		}
		return err
	}
}

// revalidate sets the headers of a read, and reports whether the client's copy is still good.
func (s *Server) revalidate(x *exchange, source tier.Source, etag string, private bool) (fresh bool) {
	x.source, x.counted = source, true
	x.setHeader(sourceHeader, source.String())
	x.setHeader("ETag", etag)
	x.setHeader("Vary", s.vary)
	if private || x.caller != nil {
		x.setHeader("Cache-Control", "private, no-cache")
	} else {
		x.setHeader("Cache-Control", "no-cache")
	}
	if fresh = httpd.MatchesETag(x.header("If-None-Match"), etag); fresh {
		x.http.SetStatusCode(fasthttp.StatusNotModified)
	}
	return fresh
}

// sendAnswer sends a rendered page or post. It copies the bytes only if the viewer's differ.
func (s *Server) sendAnswer(x *exchange, answer *feed.Answer) error {
	gzip := httpd.AcceptsGzip(x.header("Accept-Encoding"))
	if s.revalidate(x, x.read.Source(), httpd.Text(answer.AppendETag(x.scratch[:0], gzip)), false) {
		return nil
	}
	response := &x.http.Response
	response.Header.SetContentType(jsonType)
	if gzip {
		response.Header.SetContentEncoding("gzip")
	}
	if cached := answer.Cached(gzip); cached != nil {
		return x.Send(cached)
	}
	own := s.pageCopies.Get().(*pageCopy)
	if gzip {
		own.body = answer.AppendGzip(own.body[:0])
	} else {
		own.body = answer.Append(own.body[:0])
	}
	if cap(own.body) <= httpd.LargeAnswer {
		// This returns it to the pool: fasthttp closes a request's values once it has written the answer.
		x.http.SetUserValue(own, own)
	}
	return x.Send(own.body)
}

// pageCopy holds a page with one viewer's flags. A few pooled buffers stay in the processor's
// cache, which one for each connection would not.
type pageCopy struct {
	body []byte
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

// sendRead answers a read with any bytes. Private keeps them out of shared caches, even for an anonymous caller.
func (s *Server) sendRead(x *exchange, source tier.Source, contentType string, body []byte, private bool) error {
	gzip := len(body) >= minGzipBytes && httpd.AcceptsGzip(x.header("Accept-Encoding"))
	hash := xxhash.Sum64(body)
	etag := strconv.AppendUint(append(x.scratch[:0], '"'), hash, 36)
	if gzip {
		etag = append(etag, "-gz"...)
	}
	if s.revalidate(x, source, httpd.Text(append(etag, '"')), private) {
		return nil
	}
	x.http.SetContentType(contentType)
	if gzip {
		x.http.Response.Header.SetContentEncoding("gzip")
		var post string
		if contentType == textType { // A post's body, which is long and seldom changes.
			post = x.param
		}
		body = s.Reader.Gzip(body, post, hash)
	}
	return x.Send(body)
}
