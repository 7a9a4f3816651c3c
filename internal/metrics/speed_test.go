package metrics_test

import (
	"testing"
	"time"

	"github.com/tierfeed/tierfeed/internal/metrics"
	"github.com/tierfeed/tierfeed/tier"
)

// BenchmarkCounting is all that the metrics add to a read, the look at the clock included.
func BenchmarkCounting(b *testing.B) {
	var requests metrics.Requests
	route, arrived := requests.Route("feed"), time.Now()
	for b.Loop() {
		requests.Hit(tier.FromMemory)
		route.Observe(200, time.Since(arrived))
	}
}
