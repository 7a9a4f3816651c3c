package store

import (
	"context"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/tier"
)

// CommitEvents are the events of one commit. They share a row, so that a like costs no insert of its own.
type CommitEvents struct {
	tier.Position
	// Time is in Unix microseconds.
	Time   int64
	Events []model.Event
}

// Expired reports whether only the commit's position is left. See [Rows.DeleteEvents].
func (c CommitEvents) Expired() bool { return c.Time == 0 }

func (tx *Tx) saveEvents(to []statement, at tier.Position) []statement {
	if len(tx.Events) == 0 {
		return to
	}
	return append(to, statement{
		sql:  "INSERT INTO tf_events (seq, token, made, events) VALUES (?, ?, ?, ?)",
		args: []any{int64(at.Seq), int64(at.Token), tx.Now.UnixMicro(), model.PackEvents(tx.Events)},
	})
}

// EventsAfter loads the events of at most limit commits that follow a position's Seq, in order.
func (r reader) EventsAfter(ctx context.Context, seq uint64, limit int) (commits []CommitEvents, err error) {
	const query = "SELECT seq, token, made, events FROM tf_events WHERE seq > ? ORDER BY seq LIMIT ?"
	err = r.query(ctx, query, []any{int64(seq), limit}, func(row row) (err error) {
		var (
			c      CommitEvents
			token  int64
			packed string
		)
		if err = row.Scan(&c.Seq, &token, &c.Time, &packed); err == nil {
			c.Token = uint64(token)
			c.Events, err = model.UnpackEvents([]byte(packed))
		}
		commits = append(commits, c)
		return err
	})
	return commits, err
}

// LatestEvents returns the position of the last commit with events that was made before a time, or zero.
func (r reader) LatestEvents(ctx context.Context, before int64) (tier.Position, error) {
	return r.position(ctx, "SELECT seq, token FROM tf_events WHERE made < ? ORDER BY seq DESC LIMIT 1", before)
}

// ExpiredEvents returns the position of the last commit whose events have expired, or zero.
func (r reader) ExpiredEvents(ctx context.Context) (tier.Position, error) {
	return r.position(ctx, "SELECT seq, token FROM (SELECT seq, token, made FROM tf_events ORDER BY seq LIMIT 1) e WHERE made = 0")
}

func (r reader) position(ctx context.Context, query string, args ...any) (tier.Position, error) {
	var seq, token int64
	_, err := r.queryRow(ctx, query, args, &seq, &token)
	return tier.Position{Seq: uint64(seq), Token: uint64(token)}, err
}

// OldEvents looks at the limit oldest commits with events, and returns the Seq of the last that was
// made before a time, or zero. Going by the last, it passes a row that a fast clock dated ahead.
func (r reader) OldEvents(ctx context.Context, before int64, limit int) (seq int64, err error) {
	return r.number(ctx, "SELECT COALESCE(MAX(seq), 0) FROM (SELECT seq, made FROM tf_events ORDER BY seq LIMIT ?) e WHERE made > 0 AND made < ?", limit, before)
}

// DeleteEvents removes the events of the commits up to and including a Seq. The last keeps its row,
// emptied, so that a reader who has read them all is not told that it missed some.
func (r *Rows) DeleteEvents(seq int64) {
	r.Exec("DELETE FROM tf_events WHERE seq < ?", seq)
	r.Exec("UPDATE tf_events SET made = 0, events = ? WHERE seq = ?", model.PackEvents(nil), seq)
}
