package tier

import "github.com/puzpuzpuz/xsync/v4"

// oversizeShare keeps one value from pushing out more than this fraction of the cache.
const oversizeShare = 4

// shelf is the typed index of one collection's cells.
type shelf[K comparable, V any] struct {
	cache *Cache
	name  string
	slots *xsync.Map[K, *slot[K, V]]
	// kind is nil for views, which are neither loaded, patched nor shared.
	kind *kind[K, V]
}

// held is one version of a key's value. It never changes.
type held[V any] struct {
	value V
	// found is false for a key that the loader doesn't have.
	found bool
	origin
}

func newShelf[K comparable, V any](cache *Cache, name string) *shelf[K, V] {
	slots := xsync.NewMap[K, *slot[K, V]]()
	cache.register(name, func(yield func(*cell) bool) {
		slots.Range(func(_ K, found *slot[K, V]) bool { return yield(&found.cell) })
	})
	return &shelf[K, V]{cache: cache, name: name, slots: slots}
}

// look returns the key's value if it is cached and alive, and counts the hit.
func (s *shelf[K, V]) look(key K, now instant) *held[V] {
	found, ok := s.slots.Load(key)
	if !ok || found.expired(now.nanos) && !s.cache.extend(&found.cell, now) {
		return nil
	}
	found.touch(now)
	return found.held.Load()
}

// alive is look for those who hold Cache.mu.
func (s *shelf[K, V]) alive(key K, now int64) *held[V] {
	if found, ok := s.slots.Load(key); ok && !found.expired(now) {
		return found.held.Load()
	}
	return nil
}

// store sets the key's value and returns its slot, or nil if it is not worth keeping. The caller
// holds Cache.mu, sets the slot's expiry and then makes room.
func (s *shelf[K, V]) store(key K, topic string, value *held[V], size int64) *slot[K, V] {
	if !s.cache.keeps(size) {
		return nil
	}
	target, ok := s.slots.Load(key)
	if !ok {
		target = &slot[K, V]{key: key, shelf: s}
		target.topic, target.resident = topic, target
		s.cache.memory.insert(&target.cell)
		s.slots.Store(key, target)
	}
	target.unlinkParts()
	s.cache.memory.changed(&target.cell, size)
	value.origin = origin{&target.cell, target.version}
	target.held.Store(value)
	return target
}

// keeps reports whether a value of this size may be stored.
func (c *Cache) keeps(size int64) bool {
	return size <= c.options.MaxBytes/oversizeShare && c.ctx.Err() == nil
}
