package tier

import (
	"context"
	"math"
	"sync"
	"unsafe"
)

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

// gather runs a build in a read of its own, and returns what it looked up.
func gather[V any](ctx context.Context, c *Cache, s scope, build func(context.Context) (V, error)) (V, []origin, error) {
	inner := &Read{Context: ctx, cache: c, now: s.now, building: &building{parts: make([]origin, 0, 8)}}
	if s.read != nil {
		inner.reached(s.read.Source())
		inner.sharedWait.Store(s.read.sharedWait.Load())
	}
	value, err := build(inner)
	if s.read != nil {
		s.read.reached(inner.Source())
		s.read.sharedWait.Store(inner.sharedWait.Load())
	}
	return value, inner.building.parts, err
}

// deadlineOf returns the soonest of the parts' deadlines, or false if one has changed since it was
// read. The caller holds Cache.mu.
func deadlineOf(parts []origin) (deadline int64, current bool) {
	deadline = math.MaxInt64
	for _, part := range parts {
		if !part.current() {
			return 0, false
		}
		deadline = min(deadline, part.cell.deadline)
	}
	return deadline, true
}

func linksSize(parts []origin) int64 { return int64(len(parts)) * int64(unsafe.Sizeof(link{})) }
