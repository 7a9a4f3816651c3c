package tier

import (
	"runtime"
	"sync/atomic"
	"time"
)

const (
	// maxTurnWait is how long a load waits for one of [Options.MaxLoads] turns.
	maxTurnWait = 500 * time.Millisecond
	// A read's first load is refused at once behind a queue that would take longer than this, which
	// leaves room for reads that have already cost a load.
	maxBacklog = 250 * time.Millisecond
	// shortQueue is never a backlog: the garbage collector makes a few turns slow, not the next hundred.
	shortQueue = 128
	// longestSample keeps one hung load from passing for a slow database.
	longestSample = 50 * time.Millisecond

	// Behind a backlog of restBacklog, no load starts in the first restLength of each restPeriod.
	restBacklog = 50 * time.Millisecond
	restPeriod  = 5 * time.Millisecond
	restLength  = time.Millisecond
)

// turns cap the loads that run at once.
type turns struct {
	taken   chan struct{}
	waiting atomic.Int64
	// length is a moving average of a turn's.
	length atomic.Int64
}

// backlog is about how long the loads that wait will take.
func (t *turns) backlog() time.Duration {
	waiting := t.waiting.Load()
	if waiting <= shortQueue {
		return 0
	}
	return time.Duration(waiting * t.length.Load() / int64(cap(t.taken)))
}

// takeTurn returns when the turn began. The caller ends it.
func (c *Cache) takeTurn(firstLoad bool) (began time.Time, err error) {
	t := &c.turns
	select {
	case t.taken <- struct{}{}:
	default:
		if err := c.waitForTurn(firstLoad); err != nil {
			return began, err
		}
	}
	// A load from an embedded database never blocks. Unless it gives way, requests queue unseen in
	// the kernel, where hits wait behind misses and none can be refused. Go reads the network
	// promptly only when nothing else is runnable, hence the rest.
	began = time.Now()
	rest := restLength - began.Sub(c.born)%restPeriod
	if rest > 0 && t.backlog() > restBacklog {
		time.Sleep(rest)
	}
	// Giving way takes some microseconds, so a load that seems to be alone does it only now and then.
	if rest > 0 || len(t.taken) > 1 || t.waiting.Load() > 0 {
		runtime.Gosched()
	}
	return began, nil
}

func (c *Cache) waitForTurn(firstLoad bool) error {
	t := &c.turns
	if !firstLoad || t.backlog() <= maxBacklog {
		t.waiting.Add(1)
		defer t.waiting.Add(-1)
		timeout := time.NewTimer(maxTurnWait)
		defer timeout.Stop()
		select {
		case t.taken <- struct{}{}:
			return nil
		case <-c.ctx.Done():
			return ErrClosed
		case <-timeout.C:
		}
	}
	c.counters.loadsShed.Add(1)
	return ErrBusy
}

func (t *turns) end(began time.Time) {
	const smoothing = 64
	t.length.Add((int64(min(time.Since(began), longestSample)) - t.length.Load()) / smoothing)
	<-t.taken
}
