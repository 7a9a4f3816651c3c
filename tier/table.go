package tier

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
)

// kind is what items, spans of lists and overlays each do in their own way.
type kind[K comparable, V any] struct {
	topic func(K) string
	// parse finds the key from its part of a topic, for a kind that has one key to a topic.
	parse func(string) K
	// variant tells apart the keys of one topic. It is nil, or empty, for a topic's main key.
	variant func(K) string
	load    func(context.Context, []K) (map[K]V, error)
	replay  func(K, V, []byte) (V, outcome)
	size    func(V) int
	codec   *Codec[V]
}

// patch replays one change, and returns the new value and its size if there is one. A panic in it
// makes the value unusable, which is always safe.
func (k *kind[K, V]) patch(key K, old *version[V], patch []byte) (next *version[V], size int64, result outcome) {
	if len(patch) == 0 || !old.found || k.replay == nil {
		return nil, 0, unusable
	}
	err := recovering(func() error {
		var value V
		if value, result = k.replay(key, old.value, patch); result == patched {
			next = &version[V]{value: value, found: true}
			size = k.sizeOf(next)
		}
		return nil
	})
	if err != nil {
		return nil, 0, unusable
	}
	return next, size, result
}

func (k *kind[K, V]) sizeOf(value *version[V]) int64 {
	if !value.found {
		return 0
	}
	return int64(k.size(value.value))
}

// sharedName is the key's name in the shared tier, less the cache's prefix. A variant goes in
// front, where no topic can imitate it.
func (k *kind[K, V]) sharedName(key K, topic string) string {
	if k.variant != nil {
		if variant := k.variant(key); variant != "" {
			return variant + "/" + topic
		}
	}
	return topic
}

func (k *kind[K, V]) outgoing(key K, topic string, value *version[V]) outgoing {
	return outgoing{name: k.sharedName(key, topic), topic: topic, encode: func() ([]byte, bool, error) {
		if !value.found {
			return nil, false, nil
		}
		payload, err := k.codec.Encode(value.value)
		return payload, true, err
	}}
}

// recovering turns a panic in the user's code into an error that keeps its stack.
func recovering(run func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panicked: %v\n%s", cause, debug.Stack())
		}
	}()
	return run()
}

// table is an index whose misses are loaded.
type table[K comparable, V any] struct {
	*index[K, V]
	// pending are the keys being fetched. Cache.pendingMu guards it.
	pending map[K]*pendingLoad[K, V]
}

func newTable[K comparable, V any](cache *Cache, name string, kind kind[K, V]) *table[K, V] {
	t := &table[K, V]{index: newIndex[K, V](cache, name), pending: map[K]*pendingLoad[K, V]{}}
	t.kind = &kind
	if kind.parse != nil {
		cache.mu.Lock()
		defer cache.mu.Unlock()
		cache.memory.finders[name] = t.find
	}
	return t
}

// get returns one key's value, without noting it as a view's part.
func (t *table[K, V]) get(ctx context.Context, s scope, key K) (*version[V], error) {
	if value := t.look(key, s.now); value != nil {
		return value, nil
	}
	values, err := t.getMany(ctx, s, []K{key})
	if err != nil {
		return nil, err
	}
	return values[0], nil
}

func (t *table[K, V]) getMany(ctx context.Context, s scope, keys []K) ([]*version[V], error) {
	batch := t.want(keys)
	return batch.values, t.cache.fetch(ctx, s, batch)
}

// find returns the cell of a topic, or nil. The caller holds Cache.mu.
func (t *table[K, V]) find(topic string) *cell {
	found, ok := t.cells.Load(t.kind.parse(topic[len(t.name)+1:]))
	if !ok || !found.stored() || found.topic != topic {
		return nil
	}
	return &found.cell
}

// join returns a key's value on a second look, or else the pending load that will bring it: one under
// way if the key has not changed since it began, or the caller's own. The caller holds Cache.pendingMu.
func (t *table[K, V]) join(own *pendingLoad[K, V], mayJoin bool) (*version[V], *pendingLoad[K, V]) {
	if value := t.alive(own.key, own.flight.began); value != nil {
		return value, nil
	}
	current := t.pending[own.key]
	if current != nil && (current.flight == own.flight || mayJoin && t.cache.unchanged(current.flight.start, current.topic)) {
		return nil, current
	}
	t.pending[own.key] = own
	own.flight.tasks = append(own.flight.tasks, own)
	return nil, own
}

func (c *Cache) unchanged(since Position, topic string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.journal.unchanged(since, topic)
}

// replaySince is the rule that keeps the cache right. It brings a value and its size from a
// position to the node's own, or returns nil if the journal can't. The caller holds Cache.mu.
func (t *table[K, V]) replaySince(stamp Position, key K, topic string, value *version[V], size int64) (*version[V], int64) {
	changes, known := t.cache.journal.since(stamp, topic)
	if !known {
		return nil, 0
	}
	for _, change := range changes {
		switch next, nextSize, result := t.kind.patch(key, value, change.patch); result {
		case unusable:
			return nil, 0
		case patched:
			value, size = next, nextSize
		case untouched:
		}
	}
	return value, size
}

// loadAll calls the loader once for the tasks, which are all this table's.
func (t *table[K, V]) loadAll(ctx context.Context, tasks []task) (deliver func()) {
	keys := make([]K, len(tasks))
	for i, task := range tasks {
		keys[i] = task.(*pendingLoad[K, V]).key
	}
	// Two flights of a group may want one key, if it changed between their starts.
	distinct := keys
	if tasks[0].(*pendingLoad[K, V]).flight != tasks[len(tasks)-1].(*pendingLoad[K, V]).flight {
		distinct = withoutRepeats(keys)
	}
	var values map[K]V
	loaded := make([]*version[V], len(keys))
	sizes := make([]int64, len(keys))
	err := recovering(func() (err error) {
		if values, err = t.kind.load(ctx, slices.Clone(distinct)); err != nil {
			return err
		}
		// A loader may know without a query that its keys can't exist.
		if len(values) > 0 && ignoredSnapshot(ctx) {
			return errSnapshotIgnored
		}
		asked := 0
		for _, key := range distinct {
			if _, found := values[key]; found {
				asked++
			}
		}
		for i, key := range keys {
			value, found := values[key]
			loaded[i] = &version[V]{value: value, found: found}
			sizes[i] = t.kind.sizeOf(loaded[i])
		}
		if asked != len(values) {
			return fmt.Errorf("returned %d keys that were not asked for, as a case-insensitive collation would", len(values)-asked)
		}
		return nil
	})
	return func() {
		for i, task := range tasks {
			if e := task.(*pendingLoad[K, V]); err != nil {
				e.fail(err)
			} else {
				e.value, e.size, e.cell = loaded[i], sizes[i], t.newCell(e.key, e.topic)
			}
		}
	}
}

func withoutRepeats[K comparable](keys []K) []K {
	seen := make(map[K]bool, len(keys))
	return slices.DeleteFunc(slices.Clone(keys), func(key K) (repeated bool) {
		repeated, seen[key] = seen[key], true
		return repeated
	})
}
