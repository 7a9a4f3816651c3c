package webhook

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/tierfeed/tierfeed/internal/events"
	"github.com/tierfeed/tierfeed/internal/store"
)

// A node holds an endpoint's lease only while there is something to send, so an idle site has none
// to renew. The holder saves its progress as it renews, and whoever takes over repeats the rest.
const (
	saveInterval = 2 * time.Second
	queryTimeout = 3 * time.Second
	leaseLength  = 6 * time.Second
	outagePause  = time.Second
	// maxBacklog bounds the events that are read only to be counted.
	maxBacklog = 10_000
)

// sender is one node's part in sending to one endpoint.
type sender struct {
	endpoint *Endpoint
	db       *store.Store
	events   *events.Reader
	logger   *slog.Logger
	holder   string
	started  time.Time
	// retryDelay outlives a lease, so that a failing database doesn't hurry the retries.
	retryDelay time.Duration

	mu       sync.Mutex
	progress store.WebhookProgress
}

func (s *sender) snapshot() store.WebhookProgress {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.progress
}

func (s *sender) update(change func(*store.WebhookProgress)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.progress)
}

func cursorOf(p store.WebhookProgress) events.Cursor {
	return events.Cursor{Position: p.Position, Index: p.Index}
}

func (s *sender) moveTo(c events.Cursor) {
	s.update(func(p *store.WebhookProgress) { p.Position, p.Index, p.Failure = c.Position, c.Index, "" })
}

// run takes turns with the other nodes until ctx ends. Of a run of failures it logs the first.
func (s *sender) run(ctx context.Context) {
	defer s.endpoint.client.CloseIdleConnections()
	for failing := false; ctx.Err() == nil; {
		err := s.sendOnce(ctx)
		if err != nil && ctx.Err() == nil {
			if !failing {
				s.logger.Warn("a webhook's sender was interrupted, and will go on from its saved progress", "error", err)
			}
			sleep(ctx, outagePause)
		}
		failing = err != nil
	}
}

// sendOnce waits for the end of another node's lease, or else for events, and sends them.
func (s *sender) sendOnce(ctx context.Context) error {
	row, err := s.load(ctx, s.started.UnixMicro())
	if err != nil {
		return err
	}
	if row.Holder != s.holder && row.LeaseLeft > 0 && row.LeaseLeft <= 2*leaseLength {
		sleep(ctx, row.LeaseLeft)
		return nil
	}
	if _, err := s.events.Follow(cursorOf(row.WebhookProgress)).Next(ctx, 1); err != nil && !errors.Is(err, events.ErrGone) {
		return err
	}
	leased := time.Now()
	held, err := s.write(ctx, func(ctx context.Context) (bool, error) {
		return s.db.LeaseWebhook(ctx, s.endpoint.name, s.holder, leaseLength)
	})
	if err != nil || !held {
		return err
	}
	if err := s.resume(ctx); err != nil {
		return err
	}
	return s.deliverUnderLease(ctx, leased)
}

// load reads the endpoint's row. If that is missing, as in an older backup, it makes one that
// leaves out the events from before a time.
func (s *sender) load(ctx context.Context, before int64) (store.Webhook, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	for {
		row, found, err := s.db.Webhook(ctx, s.endpoint.name)
		if err != nil {
			return row, err
		}
		if found {
			s.update(func(p *store.WebhookProgress) { *p = row.WebhookProgress })
			return row, nil
		}
		latest, err := s.db.LatestEvents(ctx, before)
		if err == nil {
			err = s.db.AddWebhook(ctx, s.endpoint.name, latest)
		}
		if err != nil {
			return row, err
		}
	}
}

// resume takes up the last holder's progress, and passes over any events that have expired since.
func (s *sender) resume(ctx context.Context) error {
	row, err := s.load(ctx, s.started.UnixMicro())
	if err != nil {
		return err
	}
	if _, err := s.events.Read(ctx, cursorOf(row.WebhookProgress), 1); !errors.Is(err, events.ErrGone) {
		return err
	}
	oldest, err := s.events.Oldest(ctx)
	if err == nil {
		s.logger.Error("events expired before a webhook accepted them; going on from the oldest kept")
		s.moveTo(oldest)
	}
	return err
}

// deliverUnderLease renews the lease while deliveries go on, however long one of them hangs, and then gives it up.
// Sending stops when the lease may have ended, even if a slow database has yet to say so.
func (s *sender) deliverUnderLease(ctx context.Context, leased time.Time) error {
	sending, stop := context.WithCancel(ctx)
	defer stop()
	expiry := time.AfterFunc(leaseLength-time.Since(leased), stop)
	defer expiry.Stop()
	done := make(chan error)
	go func() { done <- s.deliver(sending) }()
	for {
		select {
		case err := <-done:
			// Saving spares the endpoint repeats, and so is worth a moment of a node's drain.
			last, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
			defer cancel()
			_, saveErr := s.save(last, 0)
			return errors.Join(err, saveErr)
		case <-time.After(saveInterval):
			leased = time.Now()
			if held, err := s.save(ctx, leaseLength); !held && ctx.Err() == nil {
				stop()
				return errors.Join(err, <-done)
			}
			expiry.Reset(leaseLength - time.Since(leased))
		}
	}
}

func (s *sender) save(ctx context.Context, lease time.Duration) (held bool, err error) {
	s.countBacklog(ctx)
	return s.write(ctx, func(ctx context.Context) (bool, error) {
		return s.db.SaveWebhook(ctx, s.endpoint.name, s.holder, lease, s.snapshot())
	})
}

// countBacklog keeps the old figures if it can't get new ones quickly.
func (s *sender) countBacklog(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
	defer cancel()
	if waiting, err := s.events.Read(ctx, cursorOf(s.snapshot()), maxBacklog); err == nil {
		s.update(func(p *store.WebhookProgress) {
			if p.Backlog = len(waiting); p.Backlog > 0 {
				p.Oldest = waiting[0].Time
			}
		})
	}
}

// write may use SQLite's reserve, so that erasures on a full disk are told of too.
func (s *sender) write(ctx context.Context, update func(context.Context) (bool, error)) (held bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	err = s.db.Removing(ctx, func() (err error) {
		held, err = update(ctx)
		return err
	})
	return held, err
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
