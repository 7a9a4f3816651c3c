//go:build linux

// Package load sends HTTP requests from one thread, at less cost than a server needs to answer them.
package load

import (
	"slices"
	"time"
)

// A Request is ready to send.
type Request struct {
	Wire []byte
	// Status is what every answer must have.
	Status int
	// Check judges sampled answers. It is called after the run, so it takes no time from it.
	Check func(body []byte) error
	// Then, if set, sees every answer at once, and says whether it counts.
	Then func(body []byte) bool
}

// A Script gives the next request, or nil if there are no more.
type Script func() *Request

// Cycle repeats the requests in order.
func Cycle(requests []*Request) Script {
	next := -1
	return func() *Request {
		if next++; next == len(requests) {
			next = 0
		}
		return requests[next]
	}
}

// Once gives each request once.
func Once(requests []*Request) Script {
	return func() (request *Request) {
		if len(requests) > 0 {
			request, requests = requests[0], requests[1:]
		}
		return request
	}
}

// A Stream is one kind of traffic on keep-alive connections of its own.
type Stream struct {
	// Addrs share the connections evenly.
	Addrs       []string
	Connections int
	Script      Script
	// Rate is in requests a second, sent whenever a connection is free. Zero keeps all of them busy.
	Rate float64
	// MayShed accepts a 503 with Retry-After in place of any answer.
	MayShed bool
	// Check, if set, replaces that of each request.
	Check func(body []byte) error
}

// A Result is what one stream got.
type Result struct {
	// Counted leaves out the answers that were shed, and those that Request.Then turned down.
	Sent, Counted, Shed int
	// Bytes are those of the counted bodies.
	Bytes   int
	Elapsed time.Duration
	// Latencies run from sending to the last byte, and leave out what was shed.
	Latencies Latencies
}

// Rate is the counted answers a second.
func (r Result) Rate() float64 { return float64(r.Counted) / r.Elapsed.Seconds() }

// Latencies are in any order.
type Latencies []time.Duration

// Quantile returns the least latency that this share of them does not pass, or zero if there are none.
func (l Latencies) Quantile(share float64) time.Duration {
	if len(l) == 0 {
		return 0
	}
	slices.Sort(l)
	return l[len(l)-1-int(float64(len(l))*(1-share))]
}
