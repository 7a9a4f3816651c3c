package tier

import (
	"context"
	"math/rand/v2"
	"time"
	"unsafe"

	"github.com/puzpuzpuz/xsync/v4"
)

// Memo keeps values in this process under the cache's budget, for a TTL that heat never extends.
// Each value lies beside its key, so it suits many keys that are each read seldom, such as one for
// each viewer.
type Memo[K comparable, V any] struct {
	cache   *Cache
	entries *xsync.Map[K, memoEntry[V]]
}

type memoEntry[V any] struct {
	expires int64
	value   V
	cell    *cell
}

// visitSample is how seldom a hit is noted for eviction, which means a trip to the cell's memory.
const visitSample = 16

// NewMemo adds a memo to the cache. It panics if the name is taken.
func NewMemo[K comparable, V any](cache *Cache, name string) *Memo[K, V] {
	// Its keys may be secrets, so it shows none among the hot keys.
	cache.register(name, func(func(*cell) bool) {})
	return &Memo[K, V]{cache: cache, entries: xsync.NewMap[K, memoEntry[V]]()}
}

// Get returns the value that [Memo.Put] stored, if it is still held. It does not keep the key.
func (m *Memo[K, V]) Get(key K) (V, bool) { return m.get(key, m.cache.now()) }

// Put keeps a value that no change can outdate. Size is the bytes that it and its key refer to.
func (m *Memo[K, V]) Put(key K, value V, size int, ttl time.Duration) {
	m.store(key, value, size, ttl, nil)
}

// Cached is Get at a read's time, which spares a look at the clock. A value that [Memo.Build] made
// needs it, being only as fresh as the read. It can't be a part of a view.
func (m *Memo[K, V]) Cached(read *Read, key K) (V, bool) {
	scope{read: read}.use(origin{})
	return m.get(key, read.now.nanos)
}

// Build is Put for a value made from the cache's collections, as [Views.Build] does it.
// A change to any of its parts drops it. Such values are spared eviction while they take under a
// third of the cache, so that a scan doesn't push out viewers who come back only now and then.
func (m *Memo[K, V]) Build(read *Read, key K, size int, ttl time.Duration, build func(context.Context) (V, error)) (V, error) {
	s := scope{read.now, read}
	s.use(origin{})
	value, parts, err := gather(read, m.cache, s, build)
	if err == nil {
		m.store(key, value, size, ttl, parts)
	}
	return value, err
}

func (m *Memo[K, V]) get(key K, now int64) (value V, ok bool) {
	entry, ok := m.entries.Load(key)
	if !ok || now >= entry.expires {
		return value, false
	}
	if rand.Uint32()%visitSample == 0 {
		entry.cell.visit()
	}
	return entry.value, true
}

func (m *Memo[K, V]) store(key K, value V, referred int, ttl time.Duration, parts []origin) {
	c := m.cache
	size := int64(referred+2*int(unsafe.Sizeof(key))+int(unsafe.Sizeof(value))) + linksSize(parts)
	now := c.now()
	c.mu.Lock()
	defer c.mu.Unlock()
	deadline, current := deadlineOf(parts)
	if !current || !c.keeps(size) {
		return
	}
	if old, ok := m.entries.Load(key); ok {
		c.memory.remove(old.cell)
	}
	added := &memoCell[K, V]{key: key, memo: m}
	added.resident, added.disposable = added, true
	added.expires.Store(now + min(int64(ttl), deadline-now))
	c.memory.insert(&added.cell)
	c.memory.changed(&added.cell, size)
	added.linkParts(parts)
	if len(parts) > 0 {
		added.spared = added.size
		for _, part := range parts {
			added.spared += part.cell.size
		}
		c.memory.spared += added.spared
	}
	m.entries.Store(key, memoEntry[V]{added.expires.Load(), value, &added.cell})
	c.makeRoom(now)
}

// memoCell is an entry's place in the budget. It has no topic, so it is never patched or shared.
type memoCell[K comparable, V any] struct {
	cell
	key  K
	memo *Memo[K, V]
}

func (c *memoCell[K, V]) forget()                      { c.memo.entries.Delete(c.key) }
func (*memoCell[K, V]) empty()                         {}
func (*memoCell[K, V]) replay([]byte) (int64, outcome) { return 0, unusable }
func (*memoCell[K, V]) outgoing() (outgoing, bool)     { return outgoing{}, false }
func (*memoCell[K, V]) label() string                  { return "" }
