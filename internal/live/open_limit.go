package live

import (
	"sync/atomic"

	"github.com/tierfeed/tierfeed/tier"
)

// Opening a stream may take a token's verification and several loads, and its connection holds 40 KiB
// meanwhile. These keep thousands that come at once from taking every load and connection from requests.
const (
	maxOpening = 16
	maxWaiting = 512
	// retrySpread is how many milliseconds more the retries of rejected streams are spread over.
	retrySpread = 4000
)

// openLimiter lets a few streams open at a time, and a bounded number wait for that.
type openLimiter struct {
	permits chan struct{}
	// inFlight counts those that open and those that wait.
	inFlight atomic.Int64
}

// BeginOpen waits for a request's turn to sign in and open a stream. If too many wait already it
// returns false at once, and the request is to be answered with [RetryLater]. Otherwise call EndOpen.
func (h *Hub) BeginOpen() bool {
	if h.limiter.inFlight.Add(1) > maxOpening+maxWaiting {
		h.limiter.inFlight.Add(-1)
		return false
	}
	h.limiter.permits <- struct{}{}
	return true
}

// EndOpen gives the turn to the next request.
func (h *Hub) EndOpen() {
	<-h.limiter.permits
	h.limiter.inFlight.Add(-1)
}

// RetryLater is the whole of a stream that can't begin now. It goes with status 200, since an
// EventSource gives up on any other.
func RetryLater(resumes bool) []byte {
	text := appendRetry(nil, retrySpread)
	if resumes {
		return append(text, '\n')
	}
	// The client takes its stream to have begun. An id that no node knows gets it a reset when it does.
	unknown := tier.Position{Seq: 1}
	return event{told: cursor{Position: unknown}}.append(text, unknown)
}
