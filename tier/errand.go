package tier

import (
	"context"
	"fmt"
	"time"
)

// task is an errand as its flight sees it, whatever its type.
type task interface {
	sharedName() string
	loader() loader
	// decode takes the value from the shared tier.
	decode(envelope) bool
	// install brings the value from its stamp up to date and caches it, or reports false.
	// The caller holds Cache.mu.
	install(stamp Position, life lifetime) bool
	patchable() bool
	// keepLoaded installs what the loader gave, if asked to, and returns it for the shared tier.
	// What is not installed only ends its lease. The caller holds Cache.mu.
	keepLoaded(keep bool, stamp Position, now, ttl int64) outgoing
	fail(error)
	// retire ends the errand. The caller holds Cache.mu.
	retire()
}

// loader is a table as a flight sees it. It runs on a goroutine that may be abandoned, so it
// changes no task until deliver is called.
type loader interface {
	loadAll(ctx context.Context, tasks []task) (deliver func())
}

type lifetime struct {
	now, expires, deadline int64
}

// errand is one key on its way. Its value or error may be read once its flight is done.
type errand[K comparable, V any] struct {
	table  *table[K, V]
	key    K
	topic  string
	flight *flight
	// asker is the last to need the key, so that one who names it twice counts once.
	asker *flight

	value *held[V]
	size  int64
	err   error
}

func (e *errand[K, V]) sharedName() string { return e.table.kind.sharedName(e.key, e.topic) }
func (e *errand[K, V]) loader() loader     { return e.table }
func (e *errand[K, V]) patchable() bool    { return e.table.kind.replay != nil }

func (e *errand[K, V]) fail(err error) {
	e.value, e.err = nil, fmt.Errorf("tier: loading %s: %w", e.table.name, err)
}

func (e *errand[K, V]) decode(from envelope) bool {
	return guard(func() (err error) {
		e.value = &held[V]{found: from.found}
		if from.found {
			if e.value.value, err = e.table.kind.codec.Decode(from.payload); err != nil {
				return err
			}
		}
		e.size = e.table.kind.weigh(e.value)
		return nil
	}) == nil
}

func (e *errand[K, V]) keepLoaded(keep bool, stamp Position, now, ttl int64) outgoing {
	c := e.table.cache
	life := lifetime{now: now, expires: now + ttl, deadline: c.slotEnd(e.topic, now+ttl)}
	if !keep || e.err != nil || !e.install(stamp, life) {
		return outgoing{name: e.sharedName()}
	}
	copied := e.table.kind.outgoing(e.key, e.topic, e.value)
	copied.stamp, copied.deadline, copied.ttl = c.journal.head(), life.deadline, time.Duration(ttl)
	copied.newlyLoaded = true
	return copied
}

func (e *errand[K, V]) install(stamp Position, life lifetime) bool {
	t := e.table
	if stampsEnabled {
		value, size := t.replaySince(stamp, e.key, e.topic, e.value, e.size)
		if value == nil {
			return false
		}
		e.value, e.size = value, size
	}
	if stored := t.store(e.key, e.topic, e.value, e.size); stored != nil {
		stored.deadline = life.deadline
		stored.expires.Store(min(life.expires, life.deadline))
		t.cache.makeRoom(life.now)
	}
	return true
}

func (e *errand[K, V]) retire() {
	// A later errand may have taken the key over.
	if e.table.errands[e.key] == e {
		delete(e.table.errands, e.key)
	}
}
