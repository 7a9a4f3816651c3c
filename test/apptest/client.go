package apptest

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"
)

// Client calls one node as one user. It keeps no cookies and asks for no gzip unless told to.
// Its With… methods return changed copies, and it is safe for concurrent use; but outside the
// test's goroutine call only [Client.Try], since the others end the test when they fail.
type Client struct {
	t         testing.TB
	base      func() string
	http      *http.Client
	header    http.Header
	unchecked bool
}

// NewClient returns an anonymous client of a node that runs elsewhere, as in another process.
func NewClient(t testing.TB, url string) *Client {
	c := &Client{t: t, base: func() string { return url }, http: newHTTPClient()}
	t.Cleanup(c.http.CloseIdleConnections)
	return c
}

func newHTTPClient() *http.Client {
	return &http.Client{Timeout: time.Minute, Transport: &http.Transport{DisableCompression: true, MaxIdleConnsPerHost: 256}}
}

// On sends the same user to another node.
func (c Client) On(node *Node) *Client {
	c.base, c.http = func() string { return node.URL() }, node.http
	return &c
}

// For reports failures to another test, such as a subtest.
func (c Client) For(t testing.TB) *Client {
	c.t = t
	return &c
}

// With adds a header.
func (c Client) With(name, value string) *Client {
	if c.header = c.header.Clone(); c.header == nil {
		c.header = http.Header{}
	}
	c.header.Set(name, value)
	return &c
}

// WithToken signs in.
func (c Client) WithToken(token string) *Client { return c.With("Authorization", "Bearer "+token) }

// ActingAs has a service act as a user.
func (c Client) ActingAs(userID string) *Client { return c.With("Tierfeed-User", userID) }

// WithTimeout gives up on a request sooner than the usual minute.
func (c Client) WithTimeout(timeout time.Duration) *Client {
	c.http = &http.Client{Timeout: timeout, Transport: c.http.Transport}
	return &c
}

// At asks for answers that show a write, given its [Response.Position].
func (c Client) At(position string) *Client { return c.With("Tierfeed-Position", position) }

// Unchecked skips the checks against /openapi.json, for speed or for odd input that is accepted.
// A request that is refused is never checked.
func (c Client) Unchecked() *Client {
	c.unchecked = true
	return &c
}

// Try sends a request, and fails only if no answer arrives.
//
// A path is under /api/v1/ unless it starts with a slash, or is a whole URL, whose host is then
// replaced by the node's. A body that is not nil, a string, bytes or a reader is sent as JSON.
func (c Client) Try(method, path string, body any) (*Response, error) {
	c.t.Helper()
	reader, sent, err := encodeBody(body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequest(method, c.resolve(path), reader)
	if err != nil {
		return nil, err
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	for name, values := range c.header {
		request.Header[name] = values
	}
	answer, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer answer.Body.Close()
	response := &Response{t: c.t, request: fmt.Sprintf("%s %.200s", method, path), Status: answer.StatusCode, Header: answer.Header}
	if response.Body, err = readBody(answer); err != nil {
		return nil, err
	}
	if !c.unchecked {
		if err := conform(request, sent, response); err != nil {
			c.t.Errorf("%s departs from /openapi.json: %.2000v", response.request, err)
		}
	}
	return response, nil
}

func (c Client) resolve(path string) string {
	switch {
	case strings.HasPrefix(path, "/"):
		return c.base() + path
	case strings.HasPrefix(path, "http://"), strings.HasPrefix(path, "https://"):
		_, path, _ = strings.Cut(path, "/api/v1/")
	}
	return c.base() + "/api/v1/" + path
}

// encodeBody also returns the bytes, unless they are a stream.
func encodeBody(body any) (reader io.Reader, sent []byte, err error) {
	switch body := body.(type) {
	case nil:
		return nil, nil, nil
	case io.Reader:
		return body, nil, nil
	case string:
		sent = []byte(body)
	case []byte:
		sent = body
	default:
		sent, err = json.Marshal(body)
	}
	return bytes.NewReader(sent), sent, err
}

func readBody(answer *http.Response) ([]byte, error) {
	if answer.Header.Get("Content-Encoding") != "gzip" || answer.Request.Method == http.MethodHead {
		return io.ReadAll(answer.Body)
	}
	plain, err := gzip.NewReader(answer.Body)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(plain)
}

// Do is [Client.Try], but ends the test if no answer arrives.
func (c Client) Do(method, path string, body any) *Response {
	c.t.Helper()
	response, err := c.Try(method, path, body)
	if err != nil {
		c.t.Fatalf("%s %.200s: %v", method, path, err)
	}
	return response
}

func (c Client) Get(path string) *Response {
	c.t.Helper()
	return c.Do(http.MethodGet, path, nil)
}

func (c Client) Post(path string, body any) *Response {
	c.t.Helper()
	return c.Do(http.MethodPost, path, body)
}

func (c Client) Patch(path string, body any) *Response {
	c.t.Helper()
	return c.Do(http.MethodPatch, path, body)
}

func (c Client) Put(path string, body any) *Response {
	c.t.Helper()
	return c.Do(http.MethodPut, path, body)
}

func (c Client) Delete(path string) *Response {
	c.t.Helper()
	return c.Do(http.MethodDelete, path, nil)
}
