package tier

import (
	"context"
	"sync/atomic"
	"time"
)

// Source is a tier, from the nearest to the deepest.
type Source uint32

const (
	// FromMemory is this process.
	FromMemory Source = iota
	// FromShared is the [Shared] tier.
	FromShared
	// FromLoader is the database.
	FromLoader
)

func (s Source) String() string { return [...]string{"memory", "redis", "sql"}[s] }

// Read is the context of one request's lookups. Passing it to collections checks once for all of
// them that the node is fresh, and limits their total wait for the shared tier.
type Read struct {
	context.Context
	cache  *Cache
	now    instant
	source atomic.Uint32
	// sharedWait is the time spent on the shared tier so far.
	sharedWait atomic.Int64
	// building is set in a view's build, whose lookups are its parts.
	building *building
}

// Begin starts a read that shows at least the given position, which may be zero. It is optional:
// a lookup with any other context is a read by itself.
func (c *Cache) Begin(ctx context.Context, atLeast Position) (*Read, error) {
	read := new(Read)
	if err := c.BeginIn(ctx, read, time.Now(), atLeast); err != nil {
		return nil, err
	}
	return read, nil
}

// BeginIn is Begin for a server that counts nanoseconds. It takes the time at which the request
// arrived, and memory that the caller may use again once its lookups have returned.
func (c *Cache) BeginIn(ctx context.Context, read *Read, arrived time.Time, atLeast Position) error {
	now := c.bornAt + int64(arrived.Sub(c.born))
	if c.options.Now != nil {
		now = c.now()
	}
	*read = Read{Context: ctx, cache: c, now: instantAt(now)}
	return c.ensureFresh(ctx, now, atLeast)
}

// Source is the deepest tier that the read has needed.
func (r *Read) Source() Source { return Source(r.source.Load()) }

// Value lets a collection find the read beneath contexts derived from it.
func (r *Read) Value(key any) any {
	if cache, ok := key.(*Cache); ok && cache == r.cache {
		return r
	}
	return r.Context.Value(key)
}

func (r *Read) reached(source Source) {
	for seen := r.source.Load(); seen < uint32(source) && !r.source.CompareAndSwap(seen, uint32(source)); {
		seen = r.source.Load()
	}
}

// scope is what a lookup needs from its context. Outside a Read it allocates nothing.
type scope struct {
	now  instant
	read *Read
}

func (c *Cache) enter(ctx context.Context) (scope, error) {
	if read, ok := ctx.Value(c).(*Read); ok {
		return scope{read.now, read}, nil
	}
	now := c.now()
	return scope{now: instantAt(now)}, c.ensureFresh(ctx, now, Position{})
}

// use notes that the view being built, if any, is made from this value.
func (s scope) use(value origin) {
	if s.read != nil && s.read.building != nil {
		s.read.building.add(value)
	}
}
