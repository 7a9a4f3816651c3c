package tier

import (
	"context"
	"fmt"
	"slices"
)

// table is a shelf whose misses are loaded.
type table[K comparable, V any] struct {
	*shelf[K, V]
	// errands are the keys being fetched. Cache.mu guards it.
	errands map[K]*errand[K, V]
}

func newTable[K comparable, V any](cache *Cache, name string, kind kind[K, V]) *table[K, V] {
	t := &table[K, V]{shelf: newShelf[K, V](cache, name), errands: map[K]*errand[K, V]{}}
	t.kind = &kind
	return t
}

// get returns one key's value, without noting it as a view's part.
func (t *table[K, V]) get(ctx context.Context, s scope, key K) (*held[V], error) {
	if value := t.look(key, s.now); value != nil {
		return value, nil
	}
	values, err := t.getMany(ctx, s, []K{key})
	if err != nil {
		return nil, err
	}
	return values[0], nil
}

func (t *table[K, V]) getMany(ctx context.Context, s scope, keys []K) ([]*held[V], error) {
	batch := t.want(keys)
	return batch.values, t.cache.fetch(ctx, s, batch)
}

// enlist returns the key's value on a second look, or else the errand that will bring it: one
// under way if the key has not changed since it set out, or a new one in the given flight.
func (t *table[K, V]) enlist(key K, own *flight, mayJoin bool) (*held[V], *errand[K, V]) {
	if value := t.alive(key, own.began); value != nil {
		return value, nil
	}
	current := t.errands[key]
	if current != nil && (mayJoin || current.flight == own) && t.cache.journal.unchanged(current.flight.start, current.topic) {
		return nil, current
	}
	added := &errand[K, V]{table: t, key: key, topic: t.kind.topic(key), flight: own}
	t.errands[key] = added
	own.tasks = append(own.tasks, added)
	return nil, added
}

// replaySince is the rule that keeps the cache right. It brings a value and its size from a
// position to the node's own, or returns nil if the journal can't. The caller holds Cache.mu.
func (t *table[K, V]) replaySince(stamp Position, key K, topic string, value *held[V], size int64) (*held[V], int64) {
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
		keys[i] = task.(*errand[K, V]).key
	}
	var values map[K]V
	loaded := make([]*held[V], len(keys))
	sizes := make([]int64, len(keys))
	err := guard(func() (err error) {
		if values, err = t.kind.load(ctx, slices.Clone(keys)); err != nil {
			return err
		}
		asked := 0
		for i, key := range keys {
			value, found := values[key]
			if found {
				asked++
			}
			loaded[i] = &held[V]{value: value, found: found}
			sizes[i] = t.kind.weigh(loaded[i])
		}
		if asked != len(values) {
			return fmt.Errorf("returned %d keys that were not asked for", len(values)-asked)
		}
		return nil
	})
	return func() {
		for i, task := range tasks {
			if e := task.(*errand[K, V]); err != nil {
				e.fail(err)
			} else {
				e.value, e.size = loaded[i], sizes[i]
			}
		}
	}
}
