package faulttest

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/tierfeed/tierfeed/tier"
)

const (
	apiRoot = "/api/v1/"
	// patience outlasts every fault. Giving up on a paused node would let its write land at any
	// later time, which no server could prevent.
	patience = 90 * time.Second
)

type request struct {
	method, path string
	as           *user
	// body is sent as it is if it is a string, and else as JSON.
	body   any
	header map[string]string
}

// An answer's status is zero if there was none.
type answer struct {
	status   int
	header   http.Header
	body     []byte
	node     int
	sent     time.Time
	position tier.Position
}

func (a answer) ok() bool          { return a.status/100 == 2 }
func (a answer) unavailable() bool { return a.status == 0 || a.status == http.StatusServiceUnavailable }

func (a answer) decode(into any) error {
	if err := json.Unmarshal(a.body, into); err != nil {
		return fmt.Errorf("unreadable answer: %w: %.200q", err, a.body)
	}
	return nil
}

func (r request) String() string { return fmt.Sprintf("%s %s as %v", r.method, r.path, r.as) }

func (r request) build(ctx context.Context, base string) (*http.Request, error) {
	var body string
	switch value := r.body.(type) {
	case nil:
	case string:
		body = value
	default:
		encoded, err := json.Marshal(value, json.Deterministic(true))
		if err != nil {
			return nil, err
		}
		body = string(encoded)
	}
	sent, err := http.NewRequestWithContext(ctx, r.method, base+apiRoot+strings.TrimPrefix(r.path, apiRoot), strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	sent.Header.Set("Content-Type", "application/json")
	if r.as != nil {
		sent.Header.Set("Authorization", "Bearer "+r.as.token)
	}
	for name, value := range r.header {
		sent.Header.Set(name, value)
	}
	return sent, nil
}

func (r request) do(client *http.Client, base string) (answer, error) {
	sent, err := r.build(context.Background(), base)
	if err != nil {
		return answer{}, err
	}
	response, err := client.Do(sent)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	received, err := io.ReadAll(response.Body)
	if err != nil {
		return answer{}, err
	}
	position := tier.ParsePosition(response.Header.Get("Tierfeed-Position"))
	return answer{status: response.StatusCode, header: response.Header, body: received, position: position}, nil
}

// send makes one request.
func (r *run) send(node int, req request) answer {
	base, sent := r.cluster.nodes[node].URL(), time.Now()
	r.requests++
	var got answer
	var err error
	r.unlocked(func() { got, err = req.do(r.client, base) })
	got.node, got.sent = node, sent
	r.checkAvailable(req, got, err)
	return got
}

// checkAvailable checks that a failure had a cause.
func (r *run) checkAvailable(req request, got answer, failure error) {
	if now := time.Now(); now.Sub(got.sent) > starved {
		r.excuses.extend(now)
	}
	if got.unavailable() {
		r.report.Unavailable++
		if err := r.excuses.check(got, failure); err != nil {
			r.violation(err, req, got)
		}
	}
}
