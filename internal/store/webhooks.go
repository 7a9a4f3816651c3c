package store

import (
	"context"
	"time"

	"github.com/tierfeed/tierfeed/tier"
)

// WebhookProgress is how far an endpoint has got.
type WebhookProgress struct {
	// Position and Index are the cursor after the last event that it accepted.
	Position tier.Position
	Index    int
	// Backlog counts the events that wait, and Oldest is the first one's time in Unix microseconds.
	Backlog int
	Oldest  int64
	// Failure is why the last delivery failed, or empty.
	Failure string
}

// Webhook is an endpoint's row.
type Webhook struct {
	WebhookProgress
	// Holder has the lease on sending for LeaseLeft more, if that is positive.
	Holder    string
	LeaseLeft time.Duration
}

// AddWebhook makes an endpoint's row, unless it has one.
func (s *Store) AddWebhook(ctx context.Context, name string, after tier.Position) error {
	const insert = "INSERT INTO tf_webhooks (name, holder, expires, seq, token, sent, backlog, oldest, failure) VALUES (?, ?, 0, ?, ?, 0, 0, 0, ?)"
	return s.execAside(ctx, insert+s.dialect.onConflict("name")+"name = "+s.dialect.proposed("name"), name, "", int64(after.Seq), int64(after.Token), "")
}

// Webhook loads an endpoint's row.
func (r reader) Webhook(ctx context.Context, name string) (w Webhook, found bool, err error) {
	var left, token int64
	query := "SELECT holder, expires - " + r.dialect.now + ", seq, token, sent, backlog, oldest, failure FROM tf_webhooks WHERE name = ?"
	found, err = r.queryRow(ctx, query, []any{name}, &w.Holder, &left, &w.Position.Seq, &token, &w.Index, &w.Backlog, &w.Oldest, &w.Failure)
	w.Position.Token, w.LeaseLeft = uint64(token), time.Duration(left)*time.Microsecond
	return w, found, err
}

// LeaseWebhook is [Store.Lease] for sending to an endpoint.
func (s *Store) LeaseWebhook(ctx context.Context, name, holder string, length time.Duration) (bool, error) {
	return s.lease(ctx, "tf_webhooks", name, holder, length)
}

// SaveWebhook stores a holder's progress, and has its lease last for length more. It reports false if
// another has the lease, or if the position has no events, as after a restore.
func (s *Store) SaveWebhook(ctx context.Context, name, holder string, length time.Duration, p WebhookProgress) (bool, error) {
	seq, token := int64(p.Position.Seq), int64(p.Position.Token)
	return s.updateLease(ctx, "UPDATE tf_webhooks SET expires = "+s.dialect.now+" + ?, seq = ?, token = ?, sent = ?, backlog = ?, oldest = ?, failure = ?"+
		" WHERE name = ? AND holder = ? AND (? = 0 OR EXISTS (SELECT 1 FROM tf_events e WHERE e.seq = ? AND e.token = ?))",
		length.Microseconds(), seq, token, p.Index, p.Backlog, p.Oldest, p.Failure, name, holder, seq, seq, token)
}
