// Package floor is the least that a server can do: it sends fixed bytes.
package floor

import (
	"bytes"
	"os"
	"unsafe"

	"github.com/go-json-experiment/json"
	"github.com/valyala/fasthttp"
	"github.com/valyala/fasthttp/pprofhandler"
)

// An Answer is one that tierfeed gave, for floor to repeat.
type Answer struct {
	// Method and Match, a part of the address, choose the requests that get it. Any left over get the last answer.
	Method, Match string

	Status      int
	ContentType string
	Headers     [][2]string
	Body        []byte
}

// New reads a JSON array of answers.
func New(file string) (fasthttp.RequestHandler, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var answers []Answer
	if err := json.Unmarshal(text, &answers); err != nil {
		return nil, err
	}
	last := len(answers) - 1
	return func(c *fasthttp.RequestCtx) {
		if bytes.HasPrefix(c.RequestURI(), []byte("/debug/")) {
			pprofhandler.PprofHandler(c)
			return
		}
		answer := &answers[last]
		for i := range answers[:last] {
			if string(c.Method()) == answers[i].Method && bytes.Contains(c.RequestURI(), bytesOf(answers[i].Match)) {
				answer = &answers[i]
				break
			}
		}
		if c.Request.IsBodyStream() {
			c.Request.Body() // What is left unread would be taken for the next request.
		}
		c.SetStatusCode(answer.Status)
		c.SetContentType(answer.ContentType)
		for _, header := range answer.Headers {
			c.Response.Header.SetCanonical(bytesOf(header[0]), bytesOf(header[1]))
		}
		c.Response.SetBodyRaw(answer.Body)
	}, nil
}

// bytesOf spares floor a copy that tierfeed doesn't make either.
func bytesOf(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }
