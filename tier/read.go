package tier

import (
	"context"
	"sync"
	"sync/atomic"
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
	now := c.now()
	if err := c.ensureFresh(ctx, now, atLeast); err != nil {
		return nil, err
	}
	return &Read{Context: ctx, cache: c, now: instantAt(now)}, nil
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

// building collects the parts of one view.
type building struct {
	mu    sync.Mutex
	parts []origin
}

func (b *building) add(part origin) {
	b.mu.Lock()
	b.parts = append(b.parts, part)
	b.mu.Unlock()
}
