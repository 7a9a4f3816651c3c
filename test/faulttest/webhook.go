package faulttest

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

const (
	webhookSecret = "whsec_dGhlIGZhdWx0IHRlc3QncyB3ZWJob29rIHNlY3JldA==" //nolint:gosec // it guards nothing
	// maxFailures in a row keep a node's wait between attempts short.
	maxFailures = 3
)

// An endpoint takes the nodes' webhooks. While there is traffic it fails some in every way it can.
type endpoint struct {
	*run
	rng      *rand.Rand
	failures int
}

func (e *endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // The node has died.
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	events, err := verifyDelivery(r.Header, body)
	if err != nil {
		e.record(fmt.Sprintf("wrong delivery: %v: %.200s", err, body))
	}
	fate, traffic := e.someFate(), e.trafficCtx
	e.report.Deliveries[fate]++
	e.events.deliveries = append(e.events.deliveries, delivery{events, fate == "accepted" || fate == "accepted late"})
	hang := func(most time.Duration) {
		e.unlocked(func() {
			select {
			case <-time.After(most):
			case <-r.Context().Done():
			case <-traffic.Done():
			}
		})
	}
	switch fate {
	case "accepted late":
		hang(time.Duration(e.rng.Int64N(int64(2 * time.Second))))
	case "refused":
		w.WriteHeader(http.StatusInternalServerError)
	case "left hanging":
		hang(forever)
		fallthrough
	case "cut off":
		panic(http.ErrAbortHandler)
	}
}

func (e *endpoint) someFate() string {
	roll := e.rng.IntN(100)
	if e.trafficCtx == nil || e.trafficCtx.Err() != nil || e.failures == maxFailures || roll < 75 {
		e.failures = 0
		return "accepted"
	}
	e.failures++
	switch {
	case roll < 80:
		return "accepted late"
	case roll < 91:
		return "refused"
	case roll < 99:
		return "cut off"
	default:
		return "left hanging"
	}
}

func verifyDelivery(header http.Header, body []byte) ([]shownEvent, error) {
	verifier, err := standardwebhooks.NewWebhook(webhookSecret)
	if err != nil {
		return nil, err
	}
	if err := verifier.Verify(body, header); err != nil {
		return nil, err
	}
	var sent struct {
		Type      string       `json:"type"`
		Timestamp string       `json:"timestamp"`
		Data      []shownEvent `json:"data"`
	}
	err = json.Unmarshal(body, &sent, json.RejectUnknownMembers(true))
	return sent.Data, err
}
