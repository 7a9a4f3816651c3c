// Package metrics counts requests with plain atomics, and shows a node's figures to Prometheus.
package metrics

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/tierfeed/tierfeed/tier"
)

// latencyBounds start low because a cached page takes microseconds.
var latencyBounds = [...]time.Duration{
	2500 * time.Nanosecond, 10 * time.Microsecond, 25 * time.Microsecond, 100 * time.Microsecond, 250 * time.Microsecond,
	time.Millisecond, 2500 * time.Microsecond, 10 * time.Millisecond, 25 * time.Millisecond,
	100 * time.Millisecond, 250 * time.Millisecond, time.Second, 2500 * time.Millisecond, 10 * time.Second,
}

// statuses are all that the API answers. The last also stands for any other.
var statuses = [...]int{200, 304, 204, 201, 308, 400, 401, 403, 404, 409, 410, 413, 429, 500, 503}

// firstError is where in statuses the server's own failures begin.
const firstError = len(statuses) - 2

// Requests holds a node's request counters. Its zero value is ready to use.
type Requests struct {
	routes []*Route
	hits   [tier.FromLoader + 1]atomic.Uint64
}

// Route counts the requests of one route.
type Route struct {
	name    string
	answers [len(statuses)]atomic.Uint64
	nanos   atomic.Uint64
	latency [len(latencyBounds) + 1]atomic.Uint64
}

// Route adds a route. Call it only before requests are served.
func (r *Requests) Route(name string) *Route {
	route := &Route{name: name}
	r.routes = append(r.routes, route)
	return route
}

// Hit counts a read by the deepest tier that it needed.
func (r *Requests) Hit(source tier.Source) { r.hits[source].Add(1) }

// Observe counts an answer.
func (r *Route) Observe(status int, took time.Duration) {
	kind := slices.Index(statuses[:], status)
	if kind < 0 {
		kind = len(statuses) - 1
	}
	bucket := 0
	for bucket < len(latencyBounds) && took > latencyBounds[bucket] {
		bucket++
	}
	r.answers[kind].Add(1)
	r.latency[bucket].Add(1)
	r.nanos.Add(uint64(took))
}

// histogram returns how many requests took at most each bound, and how many there were.
func (r *Route) histogram() (within [len(latencyBounds)]uint64, count uint64) {
	for i := range within {
		count += r.latency[i].Load()
		within[i] = count
	}
	return within, count + r.latency[len(within)].Load()
}

// Totals are the counts over all routes since the node started.
type Totals struct {
	Requests uint64 `json:"requests"`
	// Errors are the answers of 500 and 503.
	Errors  uint64   `json:"errors"`
	Latency []Bucket `json:"latency"`
	Hits    struct {
		Memory uint64 `json:"memory"`
		Redis  uint64 `json:"redis"`
		SQL    uint64 `json:"sql"`
	} `json:"hits"`
}

// Bucket is how many requests took at most so many seconds.
type Bucket struct {
	Seconds float64 `json:"le"`
	Count   uint64  `json:"count"`
}

// Totals adds up all the routes but the one with the given name.
func (r *Requests) Totals(except string) Totals {
	totals := Totals{Latency: make([]Bucket, len(latencyBounds))}
	for _, route := range r.routes {
		if route.name == except {
			continue
		}
		within, count := route.histogram()
		totals.Requests += count
		for i := firstError; i < len(statuses); i++ {
			totals.Errors += route.answers[i].Load()
		}
		for i, bound := range latencyBounds {
			totals.Latency[i] = Bucket{bound.Seconds(), totals.Latency[i].Count + within[i]}
		}
	}
	totals.Hits.Memory = r.hits[tier.FromMemory].Load()
	totals.Hits.Redis = r.hits[tier.FromShared].Load()
	totals.Hits.SQL = r.hits[tier.FromLoader].Load()
	return totals
}
