//go:build linux

package main

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/tierfeed/tierfeed/bench/load"
)

// A call describes a request and its right answer. The zero values mean a GET that answers 200.
type call struct {
	method string
	// path is under /api/v1/ unless it starts with a slash.
	path              string
	token             string
	body, contentType string
	gzip              bool

	status int
	check  func(body []byte) error
}

func (c call) target() string {
	if strings.HasPrefix(c.path, "/") {
		return c.path
	}
	return "/api/v1/" + c.path
}

func (c call) wantStatus() int { return cmp.Or(c.status, 200) }

func (c call) headers(yield func(name, value string) bool) {
	_ = (c.token == "" || yield("Authorization", "Bearer "+c.token)) &&
		(!c.gzip || yield("Accept-Encoding", "gzip")) &&
		(c.body == "" || yield("Content-Type", cmp.Or(c.contentType, "application/json")))
}

// request renders the call for the load generator.
func (c call) request() *load.Request {
	wire := make([]byte, 0, 192+len(c.path)+len(c.token)+len(c.body))
	write := func(pieces ...string) {
		for _, piece := range pieces {
			wire = append(wire, piece...)
		}
	}
	write(cmp.Or(c.method, "GET"), " ", c.target(), " HTTP/1.1\r\nHost: localhost\r\n")
	for name, value := range c.headers {
		write(name, ": ", value, "\r\n")
	}
	if c.method != "" {
		write("Content-Length: ", strconv.Itoa(len(c.body)), "\r\n")
	}
	write("\r\n", c.body)
	return &load.Request{Wire: wire, Status: c.wantStatus(), Check: c.check}
}

// requests renders the calls numbered from 0 up to count.
func requests(count int, numbered func(int) call) []*load.Request {
	rendered := make([]*load.Request, count)
	for i := range rendered {
		rendered[i] = numbered(i).request()
	}
	return rendered
}
