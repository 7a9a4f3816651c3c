// Package webhook posts a site's events to its endpoints, each at least once and in order.
package webhook

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"math"
	"sync"
	"time"

	"github.com/tierfeed/tierfeed/internal/events"
	"github.com/tierfeed/tierfeed/internal/store"
)

// Options are what [Start] needs.
type Options struct {
	Endpoints []*Endpoint
	Store     *store.Store
	Events    *events.Reader
	Logger    *slog.Logger
}

// Senders are a node's part in sending to each endpoint.
type Senders struct {
	senders []*sender
	stop    context.CancelFunc
	running sync.WaitGroup
}

// Start begins to send. An endpoint that the site has never had gets the events that come after this
// call. ctx bounds only the start.
func Start(ctx context.Context, options Options) (*Senders, error) {
	all := new(Senders)
	for _, endpoint := range options.Endpoints {
		s := &sender{
			endpoint: endpoint, db: options.Store, events: options.Events, logger: options.Logger.With("endpoint", endpoint.label),
			holder: rand.Text(), started: options.Store.Now(),
		}
		if _, err := s.load(ctx, math.MaxInt64); err != nil {
			return nil, fmt.Errorf("adding the webhook at %s: %w", endpoint.label, err)
		}
		all.senders = append(all.senders, s)
	}
	ctx, all.stop = context.WithCancel(context.WithoutCancel(ctx))
	for _, s := range all.senders {
		all.running.Go(func() { s.run(ctx) })
	}
	return all, nil
}

// Close stops sending, and leaves the rest to other nodes.
func (all *Senders) Close() {
	all.stop()
	all.running.Wait()
}

// Status describes an endpoint. On a node that is not sending it is some seconds old.
type Status struct {
	// Endpoint is only the scheme and host, since the rest of an address may be a secret.
	Endpoint string `json:"endpoint"`
	// Backlog counts the events that wait, up to 10,000, and BacklogSeconds is the first one's age.
	Backlog        int     `json:"backlog"`
	BacklogSeconds float64 `json:"backlogSeconds"`
	// LastError is empty if the last delivery succeeded.
	LastError string `json:"lastError"`
}

// Status describes each endpoint, without a query.
func (all *Senders) Status() []Status {
	statuses := make([]Status, len(all.senders))
	for i, s := range all.senders {
		p := s.snapshot()
		statuses[i] = Status{Endpoint: s.endpoint.label, Backlog: p.Backlog, LastError: p.Failure}
		if p.Backlog > 0 {
			statuses[i].BacklogSeconds = max(0, s.db.Now().Sub(time.UnixMicro(p.Oldest)).Seconds())
		}
	}
	return statuses
}
