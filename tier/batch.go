package tier

import (
	"context"
	"errors"
	"slices"
	"time"
)

// maxSharedWait is the longest that one read waits for the shared tier, leases included.
const maxSharedWait = 230 * time.Millisecond

// Wanted is a [Batch] of any type.
type Wanted interface {
	// look takes what is cached and reports whether that is everything.
	look(instant) bool
	// prepare makes a load for each miss, so that join has less to do under its lock.
	prepare(own *flight)
	// join finds a flight for each miss, and counts the misses of each. The caller holds Cache.pendingMu.
	join(own *flight, mayJoin bool, flights map[*flight]int)
	// collect takes what the flights brought. It returns a flight that failed, and how.
	collect() (*flight, error)
	useAll(scope)
}

// Batch is some keys of one collection and, after [Cache.Fetch], their values.
type Batch[K comparable, V any] struct {
	table   *table[K, V]
	keys    []K
	values  []*version[V]
	pending []*pendingLoad[K, V]
}

// Value returns the value of the key at this index, and whether it exists.
func (b *Batch[K, V]) Value(index int) (V, bool) {
	return b.values[index].value, b.values[index].found
}

// Fetch fills batches from several collections together: their misses cost one round trip to the
// shared tier, and what is missing there is one load, and with [Options.Snapshots] one snapshot.
func (c *Cache) Fetch(ctx context.Context, batches ...Wanted) error {
	s, err := c.enter(ctx)
	if err != nil {
		return err
	}
	if err := c.fetch(ctx, s, batches...); err != nil {
		return err
	}
	for _, batch := range batches {
		batch.useAll(s)
	}
	return nil
}

func (c *Cache) fetch(ctx context.Context, s scope, batches ...Wanted) error {
	complete := true
	for _, batch := range batches {
		complete = batch.look(s.now) && complete
	}
	if complete {
		return nil
	}
	read := s.read
	if read == nil {
		read = &Read{}
	}
	othersAtFault, err := c.fetchMisses(ctx, read, batches, true)
	if othersAtFault {
		_, err = c.fetchMisses(ctx, read, batches, false)
	}
	return err
}

// fetchMisses also reports whether its error may be due to keys that only other callers asked for.
func (c *Cache) fetchMisses(ctx context.Context, read *Read, batches []Wanted, mayJoin bool) (othersAtFault bool, err error) {
	own, flights := c.newFlight(read), map[*flight]int{}
	own.alone = !mayJoin
	for _, batch := range batches {
		batch.prepare(own)
	}
	c.pendingMu.Lock()
	if c.ctx.Err() != nil {
		c.pendingMu.Unlock()
		return false, ErrClosed
	}
	own.start, own.interruptions = c.position(), c.unconfirmed.interruptions.Load()
	for _, batch := range batches {
		batch.join(own, mayJoin, flights)
	}
	if len(own.tasks) > 0 {
		own.open()
	}
	c.pendingMu.Unlock()
	if len(own.tasks) > 0 {
		// Waking a goroutine may take a system call, so it comes after the lock.
		c.goroutines.run(own.run)
	} else {
		c.counters.loadsSaved.Add(1)
	}

	if err := c.wait(ctx, read, flights); err != nil {
		return false, err
	}
	for _, batch := range batches {
		if failed, failure := batch.collect(); failure != nil {
			err = failure
			othersAtFault = (failed.grouped || failed != own && flights[failed] < len(failed.tasks)) && !errors.Is(err, ErrBusy)
		}
	}
	return othersAtFault, err
}

// wait returns when the flights are done. Once the read has waited its share for the shared tier,
// it sends them to the database instead.
func (c *Cache) wait(ctx context.Context, read *Read, flights map[*flight]int) error {
	began := time.Now()
	var timedOut <-chan time.Time
	if c.sharedWriter != nil {
		timer := time.NewTimer(maxSharedWait - time.Duration(read.sharedWait.Load()))
		defer timer.Stop()
		timedOut = timer.C
	}
	var sharedWait time.Duration
	for f := range flights {
		for done := false; !done; {
			select {
			case <-f.done:
				done = true
			case <-timedOut:
				for other := range flights {
					other.stopSharing()
				}
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		read.reached(f.source)
		sharedWait = max(sharedWait, f.sharedWait)
	}
	read.sharedWait.Add(int64(min(sharedWait, time.Since(began))))
	return nil
}

func (t *table[K, V]) want(keys []K) *Batch[K, V] {
	return &Batch[K, V]{table: t, keys: keys, values: make([]*version[V], len(keys))}
}

func (b *Batch[K, V]) look(now instant) bool {
	for i, key := range b.keys {
		if b.values[i] == nil {
			b.values[i] = b.table.look(key, now)
		}
	}
	return !slices.Contains(b.values, nil)
}

func (b *Batch[K, V]) prepare(own *flight) {
	b.pending = make([]*pendingLoad[K, V], len(b.keys))
	misses := 0
	for _, value := range b.values {
		if value == nil {
			misses++
		}
	}
	loads := make([]pendingLoad[K, V], 0, misses)
	for i, key := range b.keys {
		if b.values[i] == nil {
			loads = append(loads, pendingLoad[K, V]{table: b.table, key: key, topic: b.table.kind.topic(key), flight: own})
			b.pending[i] = &loads[len(loads)-1]
		}
	}
	own.tasks = slices.Grow(own.tasks, misses)
}

func (b *Batch[K, V]) join(own *flight, mayJoin bool, flights map[*flight]int) {
	for i, prepared := range b.pending {
		if prepared == nil {
			continue
		}
		b.values[i], b.pending[i] = b.table.join(prepared, mayJoin)
		if e := b.pending[i]; e != nil && e.lastCaller != own {
			e.lastCaller = own
			flights[e.flight]++
		}
	}
}

func (b *Batch[K, V]) collect() (failed *flight, err error) {
	for i, e := range b.pending {
		if e == nil {
			continue
		}
		if b.values[i] = e.value; e.err != nil {
			failed, err = e.flight, e.err
		}
	}
	return failed, err
}

func (b *Batch[K, V]) useAll(s scope) {
	for _, value := range b.values {
		s.use(value.origin)
	}
}
