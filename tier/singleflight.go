package tier

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// flight fetches one caller's misses, for all who need them. It has a goroutine of its own, so
// that no caller's cancellation fails the others.
type flight struct {
	cache *Cache
	// start is the node's position when the flight began.
	start Position
	// interruptions is unconfirmedLoads.interruptions at that time.
	interruptions uint64
	began         int64
	tasks         []task
	// firstLoad is set if the read that launched it has not yet been to the database.
	firstLoad bool
	// alone keeps it out of groups.
	alone bool

	sharing     context.Context
	stopSharing context.CancelFunc

	done chan struct{}
	// These may be read once done is closed.
	source     Source
	sharedWait time.Duration
	// grouped is set if the keys of other flights may be why its loaders failed.
	grouped bool
}

func (c *Cache) newFlight(of *Read) *flight {
	return &flight{cache: c, began: c.now(), firstLoad: of.Source() != FromLoader}
}

// open readies the flight for those who join it. The caller holds Cache.pendingMu, and then runs it.
func (f *flight) open() {
	f.done = make(chan struct{})
	if f.cache.sharedWriter != nil {
		f.sharing, f.stopSharing = context.WithCancel(f.cache.ctx)
	}
	f.cache.workers.Add(1)
}

func (f *flight) run() {
	defer f.cache.workers.Done()
	missing := f.tasks
	if f.cache.sharedWriter != nil {
		missing = f.fromShared(missing)
		f.stopSharing()
	}
	f.load(missing)
	f.cache.pendingMu.Lock()
	for _, task := range f.tasks {
		task.finish()
	}
	f.cache.pendingMu.Unlock()
	close(f.done)
}

// load runs the tasks' loaders, and fills the tiers from the bottom up.
func (f *flight) load(tasks []task) {
	if len(tasks) == 0 {
		return
	}
	c := f.cache
	f.source = FromLoader
	stamp, err := f.callLoaders(tasks)
	// Patches replayed on a value that is ahead would take it through states that never were.
	waits := !c.loadsMayBeAhead() || slices.ContainsFunc(tasks, task.patchable)
	keep := err == nil && (!waits || f.catchUp(stamp))
	if err != nil {
		for _, task := range tasks {
			task.fail(err)
		}
	}

	// What was loaded together expires together, and so is loaded together again.
	now, ttl := c.now(), jitter(c.options.TTL)
	var copies []outgoing
	if c.follower != nil {
		copies = make([]outgoing, 0, len(tasks))
	}
	for _, task := range tasks {
		task.index(now + ttl)
	}
	removed := make([]typedCell, 0, len(tasks))
	c.mu.Lock()
	// Taking evicted cells out of their indexes needs no lock, and is slow.
	c.memory.unindexLater = removed
	defer func() {
		removed, c.memory.unindexLater = c.memory.unindexLater, nil
		c.mu.Unlock()
		for _, evicted := range removed {
			evicted.forget()
		}
	}()
	keep = keep && (!c.loadsMayBeAhead() || f.interruptions == c.unconfirmed.interruptions.Load())
	for _, task := range tasks {
		copied := task.keepLoaded(keep, stamp, now, ttl)
		if copies != nil {
			copies = append(copies, copied)
		}
	}
	c.makeRoomFor(len(tasks), now)
	if waits {
		c.sharedWriter.put(copies)
	} else {
		c.share(copies)
	}
}

// catchUp brings the node up to whatever the loaders saw. If it can't, their values serve this flight alone.
func (f *flight) catchUp(stamp Position) bool {
	c := f.cache
	if c.loadsMayBeAhead() {
		return !c.follower.failing.Load() && c.follower.sync(c.ctx) == nil
	}
	return c.Await(c.ctx, stamp) == nil
}

// task is a pendingLoad as its flight sees it, whatever its type.
type task interface {
	sharedName() string
	loader() loader
	// decode takes the value from the shared tier.
	decode(envelope) bool
	// install brings the value from its stamp up to date and caches it, or reports false.
	// The caller holds Cache.mu, and makes room afterwards.
	install(stamp Position, life lifetime) bool
	patchable() bool
	// index gives the loaded value's cell its deadline and enters it, still empty, so that keepLoaded
	// has less to do under its lock.
	index(expires int64)
	// keepLoaded installs what the loader gave, if asked to, and returns it for the shared tier.
	// What is not installed only ends its lease. The caller holds Cache.mu.
	keepLoaded(keep bool, stamp Position, now, ttl int64) outgoing
	fail(error)
	// finish ends the load. The caller holds Cache.pendingMu.
	finish()
}

// loader is a table as a flight sees it. It runs on a goroutine that may be abandoned, so it
// changes no task until deliver is called.
type loader interface {
	loadAll(ctx context.Context, tasks []task) (deliver func())
}

type lifetime struct {
	expires, deadline int64
}

// pendingLoad is one key on its way. Its value or error may be read once its flight is done.
type pendingLoad[K comparable, V any] struct {
	table  *table[K, V]
	key    K
	topic  string
	flight *flight
	// lastCaller is the last to need the key, so that one who names it twice counts once.
	lastCaller *flight

	value *version[V]
	size  int64
	// cell is made for the value before the lock is taken.
	cell *keyedCell[K, V]
	err  error
}

func (e *pendingLoad[K, V]) sharedName() string { return e.table.kind.sharedName(e.key, e.topic) }
func (e *pendingLoad[K, V]) loader() loader     { return e.table }
func (e *pendingLoad[K, V]) patchable() bool    { return e.table.kind.replay != nil }

func (e *pendingLoad[K, V]) fail(err error) {
	e.value, e.err = nil, fmt.Errorf("tier: loading %s: %w", e.table.name, err)
}

func (e *pendingLoad[K, V]) decode(from envelope) bool {
	return recovering(func() (err error) {
		e.value = &version[V]{found: from.found}
		if from.found {
			if e.value.value, err = e.table.kind.codec.Decode(from.payload); err != nil {
				return err
			}
		}
		e.size, e.cell = e.table.kind.sizeOf(e.value), e.table.newCell(e.key, e.topic)
		return nil
	}) == nil
}

func (e *pendingLoad[K, V]) index(expires int64) {
	if e.err == nil {
		e.cell.deadline = e.table.cache.slotEnd(e.topic, expires)
		e.table.cells.LoadOrStore(e.key, e.cell)
	}
}

func (e *pendingLoad[K, V]) keepLoaded(keep bool, stamp Position, now, ttl int64) outgoing {
	c := e.table.cache
	installed := keep && e.err == nil && e.install(stamp, lifetime{expires: now + ttl, deadline: e.cell.deadline})
	if e.err == nil && !e.cell.stored() {
		c.memory.unindexLater = append(c.memory.unindexLater, e.cell)
	}
	if !installed {
		return outgoing{name: e.sharedName()}
	}
	copied := outgoing{topic: e.topic}
	if c.sharedWriter != nil {
		copied = e.table.kind.outgoing(e.key, e.topic, e.value)
	}
	copied.stamp, copied.deadline, copied.ttl = c.journal.head(), e.cell.deadline, time.Duration(ttl)
	copied.newlyLoaded = true
	return copied
}

func (e *pendingLoad[K, V]) install(stamp Position, life lifetime) bool {
	t := e.table
	value, size := t.replaySince(stamp, e.key, e.topic, e.value, e.size)
	if value == nil {
		return false
	}
	e.value, e.size = value, size
	if stored := t.store(e.cell, e.value, e.size); stored != nil {
		stored.deadline = life.deadline
		stored.expires.Store(min(life.expires, life.deadline))
	}
	return true
}

func (e *pendingLoad[K, V]) finish() {
	// A later load may have taken the key over.
	if e.table.pending[e.key] == e {
		delete(e.table.pending, e.key)
	}
}
