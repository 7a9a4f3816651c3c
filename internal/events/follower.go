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

// Cursor is the place after the last event that Next returned.
func (f *Follower) Cursor() Cursor { return f.cursor }

// Next waits for events, and returns from one to limit of them as [Reader.Read] does. It queries only
// when the node's cache has heard of a commit. After any error but [ErrGone] it may be called again.
func (f *Follower) Next(ctx context.Context, limit int) ([]Event, error) {
	for {
		head, moved := f.reader.head()
		if !f.caughtUp || head != f.checked && head != f.cursor.Position {
			events, err := f.reader.Read(ctx, f.cursor, limit)
			if err != nil {
				return nil, err
			}
			if f.checked, f.caughtUp = head, len(events) < limit; len(events) > 0 {
				f.cursor = events[len(events)-1].Cursor
				return events, nil
			}
		}
		select {
		case <-moved:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
