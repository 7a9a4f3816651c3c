package tier

import (
	"context"
	"time"
)

// Advanced holds what only a server that counts nanoseconds and bytes needs. Most programs don't.
type Advanced struct{ cache *Cache }

// AdvancedOf returns a cache's advanced controls.
func AdvancedOf(cache *Cache) Advanced { return Advanced{cache} }

// BeginIn is [Cache.Begin] without an allocation or a look at the clock. It takes the time at which
// the request arrived, and memory that the caller may use again once its lookups have returned.
func (a Advanced) BeginIn(ctx context.Context, read *Read, arrived time.Time, atLeast Position) error {
	c := a.cache
	now := c.startedAt + int64(arrived.Sub(c.started))
	if c.options.Now != nil {
		now = c.now()
	}
	*read = Read{Context: ctx, cache: c, now: instantAt(now)}
	return c.ensureFresh(ctx, now, atLeast)
}

// Reserve sets how much of [Options.MaxBytes] the cache leaves to the rest of the process, such as
// to its connections, and evicts to fit.
func (a Advanced) Reserve(bytes int64) {
	c := a.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	c.reserved = max(bytes, 0)
	c.makeRoom(c.now())
}

// Head returns the node's position, and a channel that is closed when that changes. It sends no query.
func (a Advanced) Head() (Position, <-chan struct{}) {
	c := a.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.moved == nil {
		c.moved = make(chan struct{})
	}
	return c.position(), c.moved
}

// Prefetch has [Cache.Fetch] load a batch only for later, and not as a part of the view being built.
func (Advanced) Prefetch(batch Wanted) Wanted { return prefetch{batch} }

type prefetch struct{ Wanted }

func (prefetch) useAll(scope) {}
