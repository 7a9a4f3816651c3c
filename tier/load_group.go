package tier

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

const (
	// A group is bounded so that its first flight waits little for the keys of the others.
	maxGroupFlights = 16
	maxGroupTasks   = 512
)

// loadGroup is the flights that wait for one permit together. They then share a snapshot, and one
// call of each loader, so that a busy database does less for each.
type loadGroup struct {
	// byLoader has the tasks of one collection in each element.
	byLoader       [][]task
	flights, tasks int

	done chan struct{}
	// These may be read once done is closed.
	stamp Position
	err   error
}

func (g *loadGroup) hasRoom(tasks []task) bool {
	return g.flights < maxGroupFlights && g.tasks+len(tasks) <= maxGroupTasks
}

func (g *loadGroup) add(tasks []task) {
	g.flights, g.tasks = g.flights+1, g.tasks+len(tasks)
	for _, added := range tasks {
		i := slices.IndexFunc(g.byLoader, func(others []task) bool { return others[0].loader() == added.loader() })
		if i < 0 {
			i, g.byLoader = len(g.byLoader), append(g.byLoader, make([]task, 0, len(tasks)))
		}
		g.byLoader[i] = append(g.byLoader[i], added)
	}
}

// callLoaders waits for a permit, and returns the position that the loaders saw, or at least saw.
func (f *flight) callLoaders(tasks []task) (Position, error) {
	c := f.cache
	group, leads, permitted := c.limiter.enter(f, tasks)
	switch {
	case group == nil:
		c.counters.loadsShed.Add(1)
		return Position{}, ErrBusy
	case leads:
		group.stamp, group.err = c.runGroup(group, permitted)
		close(group.done)
	default:
		<-group.done
	}
	// A loader may hang on one flight's key. If the log is failing too, it is the database that hangs.
	hung := errors.Is(group.err, context.DeadlineExceeded) && (c.follower == nil || !c.follower.failing.Load())
	f.grouped = group.flights > 1 && (group.err == nil || hung)
	return group.stamp, group.err
}

func (c *Cache) runGroup(group *loadGroup, permitted bool) (Position, error) {
	if !permitted {
		if err := c.waitForPermit(group); err != nil {
			return Position{}, err
		}
	}
	began := c.giveWay()
	defer c.limiter.release(began, group.flights)
	c.counters.loads.Add(1)

	ctx, cancel := context.WithTimeout(c.ctx, c.options.LoadTimeout)
	defer cancel()
	var (
		stamp      = c.position()
		deliveries []func()
	)
	loadAll := func(snapshot context.Context) error { //nolint:unparam // Log.Snapshot sets the signature.
		deliveries = nil
		for _, tasks := range group.byLoader {
			deliveries = append(deliveries, tasks[0].loader().loadAll(watchSnapshot(snapshot, ctx), tasks))
		}
		return nil
	}
	// A loader that ignores its context is left behind, and what it returns is thrown away.
	finished := make(chan error, 1)
	c.goroutines.run(func() {
		err := errors.New("the loader ended its goroutine without returning")
		defer func() { finished <- err }()
		err = recovering(func() (err error) {
			if !c.options.Snapshots {
				return loadAll(ctx)
			}
			if stamp, err = c.options.Log.Snapshot(ctx, loadAll); err != nil {
				return fmt.Errorf("%w: %w", ErrUnavailable, err)
			}
			return nil
		})
	})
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
