package tier

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// flight fetches one caller's misses, for all who need them. It has a goroutine of its own, so
// that no caller's cancellation fails the others.
type flight struct {
	cache *Cache
	// start is the node's position when the flight set out.
	start Position
	// breaks is probation.breaks at that time.
	breaks uint64
	began  int64
	tasks  []task
	// firstLoad is set if the read that launched it has not yet been to the database.
	firstLoad bool

	sharing     context.Context
	stopSharing context.CancelFunc

	done chan struct{}
	// These may be read once done is closed.
	source     Source
	sharedWait time.Duration
}

func (c *Cache) newFlight(of *Read) *flight {
	return &flight{cache: c, began: c.now(), firstLoad: of.Source() != FromLoader}
}

func (f *flight) launch() {
	f.done = make(chan struct{})
	if f.cache.sharer != nil {
		f.sharing, f.stopSharing = context.WithCancel(f.cache.ctx)
	}
	f.cache.workers.Go(f.run)
}

func (f *flight) run() {
	missing := f.tasks
	if f.cache.sharer != nil {
		missing = f.fromShared(missing)
		f.stopSharing()
	}
	f.load(missing)
	f.cache.mu.Lock()
	for _, task := range f.tasks {
		task.retire()
	}
	f.cache.mu.Unlock()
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
	copies := make([]outgoing, len(tasks))
	c.mu.Lock()
	defer c.mu.Unlock()
	keep = keep && (!c.loadsMayBeAhead() || f.breaks == c.probation.breaks)
	for i, task := range tasks {
		copies[i] = task.keepLoaded(keep, stamp, now, ttl)
	}
	if waits {
		c.sharer.put(copies)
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

// callLoaders takes a turn, and returns the position that the loaders saw, or at least saw.
func (f *flight) callLoaders(tasks []task) (Position, error) {
	c := f.cache
	began, err := c.takeTurn(f.firstLoad)
	if err != nil {
		return Position{}, err
	}
	defer c.turns.end(began)
	c.counters.loads.Add(1)

	ctx, cancel := context.WithTimeout(c.ctx, c.options.LoadTimeout)
	defer cancel()
	var (
		stamp      = c.position()
		deliveries []func()
	)
	loadAll := func(ctx context.Context) error { //nolint:unparam // Log.Snapshot sets the signature.
		deliveries = nil
		for _, group := range byLoader(tasks) {
			deliveries = append(deliveries, group[0].loader().loadAll(ctx, group))
		}
		return nil
	}
	// A loader that ignores its context is left behind, and what it returns is thrown away.
	finished := make(chan error, 1)
	go func() {
		err := errors.New("the loader ended its goroutine without returning")
		defer func() { finished <- err }()
		err = guard(func() (err error) {
			if !c.options.Snapshots {
				return loadAll(ctx)
			}
			stamp, err = c.options.Log.Snapshot(ctx, loadAll)
			return err
		})
	}()
	select {
	case err := <-finished:
		if err != nil {
			return Position{}, err
		}
		for _, deliver := range deliveries {
			deliver()
		}
		return stamp, nil
	case <-ctx.Done():
		if c.ctx.Err() != nil {
			return Position{}, ErrClosed
		}
		return Position{}, fmt.Errorf("the loader did not return in %v: %w", c.options.LoadTimeout, ctx.Err())
	}
}

// byLoader splits tasks into runs of one collection.
func byLoader(tasks []task) (groups [][]task) {
	start := 0
	for i := 1; i <= len(tasks); i++ {
		if i == len(tasks) || tasks[i].loader() != tasks[start].loader() {
			groups, start = append(groups, tasks[start:i]), i
		}
	}
	return groups
}
