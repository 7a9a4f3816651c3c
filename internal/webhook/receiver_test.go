package webhook_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/tierfeed/tierfeed/internal/app"
	"github.com/tierfeed/tierfeed/internal/events"
	"github.com/tierfeed/tierfeed/test/apptest"
	"github.com/tierfeed/tierfeed/test/testenv"
)

const (
	secret = "whsec_c2VjcmV0LWZvci10ZXN0cy1vZi0zMi1ieXRlcy0tLS0="
	// hidden is the part of an endpoint's address that must never be shown.
	hidden = "s3cr3t"
)

var servers testenv.Servers

func TestMain(m *testing.M) {
	defer servers.Close()
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// eachDatabase runs all three at once, however few the cores, since these tests mostly wait.
func eachDatabase(t *testing.T, test func(t *testing.T, url string)) {
	t.Parallel()
	var running sync.WaitGroup
	for _, kind := range []string{testenv.SQLite, testenv.MySQL, testenv.Postgres} {
		running.Go(func() { t.Run(kind, func(t *testing.T) { test(t, servers.NewDatabase(t, kind)) }) })
	}
	running.Wait()
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("in 30 s it never held that %s", what)
		}
	}
}

// receiver is an endpoint that verifies each delivery with the Standard Webhooks library.
type receiver struct {
	url string

	mu sync.Mutex
	// fault, if set, answers in place of a 204.
	fault    http.HandlerFunc
	attempts []string
	accepted []events.Output
}

func newReceiver(t *testing.T) *receiver {
	r, verifier := new(receiver), must(standardwebhooks.NewWebhook(secret))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, err := io.ReadAll(request.Body)
		if err != nil {
			return
		}
		var delivery struct {
			Type      string
			Timestamp time.Time
			Data      []events.Output
		}
		if err := verifier.Verify(body, request.Header); err != nil {
			t.Errorf("verifying a delivery: %v", err)
		}
		if err := json.Unmarshal(body, &delivery); err != nil || delivery.Type != "events" || delivery.Timestamp.IsZero() || len(delivery.Data) == 0 || len(delivery.Data) > 100 {
			t.Errorf("a delivery is %.300s: %v", body, err)
		}
		r.mu.Lock()
		fault := r.fault
		if r.attempts = append(r.attempts, request.Header.Get("Webhook-Id")); fault == nil {
			r.accepted = append(r.accepted, delivery.Data...)
		}
		r.mu.Unlock()
		if fault != nil {
			fault(w, request)
		}
	}))
	t.Cleanup(server.Close)
	r.url = server.URL + "/" + hidden + "?key=" + hidden
	return r
}

func (r *receiver) answer(fault http.HandlerFunc) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.fault = fault
}

func fail(w http.ResponseWriter, request *http.Request) {
	http.Error(w, request.URL.String(), http.StatusInternalServerError)
}

func hang(_ http.ResponseWriter, request *http.Request) { <-request.Context().Done() }

// tried returns the id of each delivery so far.
func (r *receiver) tried() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.attempts)
}

// got returns the ids of the events that were accepted, repeats included.
func (r *receiver) got() (ids []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, event := range r.accepted {
		ids = append(ids, event.ID)
	}
	return ids
}

// wantAll waits for the site's last event, and checks that, repeats aside, exactly those after a
// cursor came, in order.
func (r *receiver) wantAll(t *testing.T, node *apptest.Node, after events.Cursor) {
	t.Helper()
	var want, got []string
	for _, event := range must(node.Events.Read(t.Context(), after, 10_000)) {
		want = append(want, event.Cursor.String())
	}
	eventually(t, "the last event is delivered", func() bool { return slices.Contains(r.got(), want[len(want)-1]) })
	for _, id := range r.got() {
		if !slices.Contains(got, id) {
			got = append(got, id)
		}
	}
	if !slices.Equal(got, want) {
		t.Fatalf("the endpoint got\n%v, want\n%v", got, want)
	}
}

func sendingTo(receivers ...*receiver) func(*app.Config) {
	return func(c *app.Config) {
		c.Webhooks, c.WebhookSecret = nil, secret
		for _, r := range receivers {
			c.Webhooks = append(c.Webhooks, r.url)
		}
	}
}
