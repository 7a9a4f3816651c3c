package tier

import (
	"context"
	"unsafe"
)

// Views are values made from a cache's other collections, such as rendered pages. Whatever a build
// looks up is a part of its view, and a change to any part empties the view. The next build finds
// the other parts still cached, and the view keeps its expiry. A view may be a part of another, and
// a hot one keeps its parts alive. Views stay in this process.
type Views[K comparable, V any] struct {
	shelf *shelf[K, V]
	size  func(V) int
}

// NewViews adds a collection of views to the cache. Size may be nil, as for [ItemOptions.Size].
// It panics if the name is taken.
func NewViews[K comparable, V any](cache *Cache, name string, size func(V) int) *Views[K, V] {
	return &Views[K, V]{shelf: newShelf[K, V](cache, name), size: sizeOr(size)}
}

// Cached returns the key's view if it is built and current. It does not keep the key.
func (v *Views[K, V]) Cached(ctx context.Context, key K) (view V, ok bool) {
	s, err := v.shelf.cache.enter(ctx)
	if err != nil {
		return view, false
	}
	got := v.shelf.look(key, s.now)
	if got == nil {
		return view, false
	}
	s.use(got.origin)
	return got.value, true
}

// Build makes the key's view and caches it, unless a part changed meanwhile. The build must use
// the context that it is given, and nothing changeable but this cache's collections. Callers who
// build at once share their parts' loads.
func (v *Views[K, V]) Build(ctx context.Context, key K, build func(context.Context) (V, error)) (view V, err error) {
	c := v.shelf.cache
	s, err := c.enter(ctx)
	if err != nil {
		return view, err
	}
	view, parts, err := gather(ctx, c, s, build)
	if err != nil {
		return view, err
	}
	built := &held[V]{value: view, found: true}
	v.install(key, built, parts)
	s.use(built.origin)
	return view, nil
}

func (v *Views[K, V]) install(key K, built *held[V], parts []origin) {
	c := v.shelf.cache
	size := int64(v.size(built.value)+int(unsafe.Sizeof(key))) + linksSize(parts)
	now := instantAt(c.now())
	c.mu.Lock()
	defer c.mu.Unlock()
	deadline, current := deadlineOf(parts)
	if !current {
		return
	}
	stored := v.shelf.store(key, "", built, size)
	if stored == nil {
		return
	}
	if _, current := deadlineOf(parts); !current {
		// It was made from its own last value, whose parts it would no longer follow.
		c.memory.empty(&stored.cell)
		return
	}
	stored.linkParts(parts)
	stored.deadline = deadline
	expires := stored.expires.Load()
	if expires <= now.nanos {
		expires = now.nanos + jitter(c.options.ViewTTL)
	}
	stored.expires.Store(min(expires, deadline))
	if level, _ := c.options.level(stored.heat.hits(now)); level > 0 {
		c.share(c.warmParts(&stored.cell, now.nanos, nil))
	}
	c.makeRoom(now.nanos)
}
