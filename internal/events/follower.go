package events

import (
	"context"

	"github.com/tierfeed/tierfeed/tier"
)

// Follower reads events as they come, for one goroutine.
type Follower struct {
	reader *Reader
	cursor Cursor
	// checked is the node's position before the last read that reached the end, if caughtUp is set.
	checked  tier.Position
	caughtUp bool
}

// Follow returns a Follower that starts at a cursor.
func (r *Reader) Follow(after Cursor) *Follower { return &Follower{reader: r, cursor: after} }

// Cursor is the place after the last event that was returned.
func (f *Follower) Cursor() Cursor { return f.cursor }

// Poll returns up to limit events as [Reader.Read] does, and may return none. Once it has reached the
// end, it queries only after the node's cache has heard of a commit.
func (f *Follower) Poll(ctx context.Context, limit int) ([]Event, error) {
	head, _ := tier.AdvancedOf(f.reader.cache).Head()
	if f.caughtUp && (head == f.checked || head == f.cursor.Position) {
		return nil, nil
	}
	events, err := f.reader.Read(ctx, f.cursor, limit)
	if err != nil {
		return nil, err
	}
	f.checked, f.caughtUp = head, len(events) < limit
	if len(events) > 0 {
		f.cursor = events[len(events)-1].Cursor
	}
	return events, nil
}

// Next is Poll, but waits for at least one event. After any error but [ErrGone] it may be called again.
func (f *Follower) Next(ctx context.Context, limit int) ([]Event, error) {
	for {
		_, moved := tier.AdvancedOf(f.reader.cache).Head()
		if events, err := f.Poll(ctx, limit); err != nil || len(events) > 0 {
			return events, err
		}
		select {
		case <-moved:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
