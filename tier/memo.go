package tier

import "time"

// Memo keeps values that no change can outdate, such as the result of a costly computation, under
// the cache's memory budget. They stay in this process, and are never kept past their TTL.
type Memo[K comparable, V any] struct {
	shelf *shelf[K, V]
}

// NewMemo adds a memo to the cache.
func NewMemo[K comparable, V any](cache *Cache, name string) *Memo[K, V] {
	return &Memo[K, V]{newShelf[K, V](cache, name)}
}

// Get returns the key's value if it is still held. It does not keep the key.
func (m *Memo[K, V]) Get(key K) (value V, ok bool) {
	found, ok := m.shelf.slots.Load(key)
	if !ok || found.expired(m.shelf.cache.now()) {
		return value, false
	}
	found.visit()
	if got := found.held.Load(); got != nil {
		return got.value, true
	}
	return value, false
}

// Put keeps a value for at most ttl. Size is the bytes that it and its key hold.
func (m *Memo[K, V]) Put(key K, value V, size int, ttl time.Duration) {
	c := m.shelf.cache
	now := c.now()
	c.mu.Lock()
	defer c.mu.Unlock()
	if stored := m.shelf.store(key, "", &held[V]{value: value, found: true}, int64(size)); stored != nil {
		stored.expires.Store(now + int64(ttl))
		c.makeRoom(now)
	}
}
