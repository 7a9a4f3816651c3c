package tier

import (
	"context"
	"errors"
	"time"
)

// maxSettled bounds the positions that a journal remembers having polled for.
const maxSettled = 1024

// Await brings the node up to a position that some node handed out. A position that the log
// doesn't hold costs one poll, shared with others, and is then ignored.
func (c *Cache) Await(ctx context.Context, position Position) error {
	if c.follower == nil || position == (Position{}) {
		return nil
	}
	c.mu.Lock()
	reached := c.journal.holds(position) || c.journal.settled[position]
	c.mu.Unlock()
	if reached {
		return nil
	}
	// Even a position below the journal needs a poll: it may come from a restored database.
	if err := c.follower.sync(ctx); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.journal.holds(position) {
		if len(c.journal.settled) >= maxSettled {
			clear(c.journal.settled)
		}
		c.journal.settled[position] = true
	}
	return nil
}

// Sync brings the node up to everything that was committed before the call.
func (c *Cache) Sync(ctx context.Context) error {
	if c.follower == nil {
		return nil
	}
	return c.unlessStaleAllowed(c.follower.sync(ctx))
}

// Ready returns nil if the node may answer reads.
func (c *Cache) Ready(ctx context.Context) error {
	return c.ensureFresh(ctx, c.now(), Position{})
}

func (c *Cache) ensureFresh(ctx context.Context, now int64, atLeast Position) error {
	f := c.follower
	switch {
	case f == nil:
		return nil
	case now-f.confirmed.Load() <= int64(freshFor):
		return c.unlessStaleAllowed(c.Await(ctx, atLeast))
	case f.failing.Load():
		// Polls go on in the background. Waiting for each would only pile up requests.
		return c.unlessStaleAllowed(ErrUnavailable)
	default:
		return c.Sync(ctx)
	}
}

// unlessStaleAllowed drops an outage's error for as long as [Options.ServeStale] allows.
func (c *Cache) unlessStaleAllowed(err error) error {
	if err != nil && c.options.ServeStale > 0 && errors.Is(err, ErrUnavailable) && c.lag() <= freshFor+c.options.ServeStale {
		return nil
	}
	return err
}

// lag is the age of the last poll that reached the head.
func (c *Cache) lag() time.Duration {
	return time.Duration(c.now() - c.follower.confirmed.Load())
}

func (c *Cache) position() Position {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.journal.head()
}
