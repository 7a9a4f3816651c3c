package metrics

import (
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"

	"github.com/tierfeed/tierfeed/internal/live"
	"github.com/tierfeed/tierfeed/internal/webhook"
	"github.com/tierfeed/tierfeed/tier"
	"github.com/tierfeed/tierfeed/tier/redistier"
)

// Node is where a node's figures come from. Reading them touches neither the database nor
// Redis, which may be nil.
type Node struct {
	Version     string
	Requests    *Requests
	Cache       *tier.Cache
	Redis       *redistier.Tier
	Connections func() int
	Live        *live.Hub
	Webhooks    *webhook.Senders
}

// NewRegistry returns the node's metrics, with those of the Go runtime and the process.
func NewRegistry(node Node) *prometheus.Registry {
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		collector{node},
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
	)
	return registry
}

type collector struct{ Node }

// Describe sends nothing, which lets the set of series vary: a route shows once it is used.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(metrics chan<- prometheus.Metric) {
	out := sink(metrics)
	out.gauge("build_info", "Always 1. The label holds the version.", 1, prometheus.Labels{"version": c.Version})
	out.gauge("http_connections", "Open client connections.", float64(c.Connections()), nil)
	for _, route := range c.Requests.routes {
		out.route(route)
	}
	for source := range c.Requests.hits {
		out.counter("reads_total", "Reads by the deepest tier that they needed.",
			c.Requests.hits[source].Load(), prometheus.Labels{"source": tier.Source(source).String()})
	}

	cache := c.Cache.Stats()
	out.counter("cache_loads_total", "Trips to the database to fill the cache.", cache.Loads, nil)
	out.counter("cache_loads_saved_total", "Misses served by another request's load.", cache.LoadsSaved, nil)
	out.counter("cache_loads_shed_total", "Loads refused because too many were running.", cache.LoadsShed, nil)
	out.counter("cache_evictions_total", "Live entries dropped for room.", cache.Evictions, nil)
	out.counter("cache_resets_total", "Times that the change log had lost this node's position.", cache.Resets, nil)
	out.gauge("cache_bytes", "Memory that the caches use.", float64(cache.Bytes), nil)
	out.gauge("cache_budget_bytes", "Memory that the caches may use.", float64(cache.MaxBytes), nil)
	out.gauge("cache_entries", "Entries in the caches.", float64(cache.Entries), nil)
	out.gauge("log_position", "The last commit that this node has applied.", float64(cache.Position.Seq), nil)
	out.gauge("log_lag_seconds", "Time since this node confirmed its position with the database.", cache.Lag.Seconds(), nil)
	out.gauge("database_up", "Whether the last poll of the database succeeded.", oneIf(!cache.LogDown), nil)

	streams := c.Live.Stats()
	out.gauge("live_streams", "Open live streams.", float64(streams.Streams), nil)
	out.gauge("live_bytes", "Memory that live streams use.", float64(streams.Bytes), nil)
	out.counter("live_events_total", "Events written to live streams.", streams.Sent, nil)
	out.counter("live_refused_total", "Live streams refused because the node was full.", streams.Refused, nil)
	out.counter("live_behind_total", "Live streams ended because their reader fell behind.", streams.Behind, nil)

	if c.Redis != nil {
		redis := c.Redis.Stats()
		out.gauge("redis_up", "Whether Redis is in use.", oneIf(c.Redis.Healthy()), nil)
		out.counter("redis_round_trips_total", "Calls sent to Redis.", redis.RoundTrips, nil)
		out.counter("redis_errors_total", "Calls that Redis refused or did not answer.", redis.Errors, nil)
	}
	for _, status := range c.Webhooks.Status() {
		out.webhook(status)
	}
}

type sink chan<- prometheus.Metric

func (s sink) route(route *Route) {
	within, count := route.histogram()
	if count == 0 {
		return
	}
	for i, status := range statuses {
		// A rate misses what a series held when it first appeared, so failures start at zero.
		if answers := route.answers[i].Load(); answers > 0 || i >= firstError {
			s.counter("http_requests_total", "Requests by route and status.",
				answers, prometheus.Labels{"route": route.name, "code": strconv.Itoa(status)})
		}
	}
	buckets := make(map[float64]uint64, len(within))
	for i, bound := range latencyBounds {
		buckets[bound.Seconds()] = within[i]
	}
	s <- prometheus.MustNewConstHistogram(
		describe("http_request_duration_seconds", "Time from a request's headers to its answer, before sending.", prometheus.Labels{"route": route.name}),
		count, float64(route.nanos.Load())/float64(time.Second), buckets)
}

func (s sink) webhook(status webhook.Status) {
	endpoint := prometheus.Labels{"endpoint": status.Endpoint}
	s.gauge("webhook_backlog_events", "Events that wait for an endpoint, up to 10,000.", float64(status.Backlog), endpoint)
	s.gauge("webhook_backlog_seconds", "Age of the oldest event that waits for an endpoint.", status.BacklogSeconds, endpoint)
	s.gauge("webhook_failing", "Whether the last delivery failed. The label says why.", oneIf(status.LastError != ""),
		prometheus.Labels{"endpoint": status.Endpoint, "error": status.LastError})
}

func (s sink) counter(name, help string, value uint64, labels prometheus.Labels) {
	s <- prometheus.MustNewConstMetric(describe(name, help, labels), prometheus.CounterValue, float64(value))
}

func (s sink) gauge(name, help string, value float64, labels prometheus.Labels) {
	s <- prometheus.MustNewConstMetric(describe(name, help, labels), prometheus.GaugeValue, value)
}

func describe(name, help string, labels prometheus.Labels) *prometheus.Desc {
	return prometheus.NewDesc("tierfeed_"+name, help, nil, labels)
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
