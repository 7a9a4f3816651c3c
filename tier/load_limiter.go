package tier

import (
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// maxPermitWait is how long a load waits for one of [Options.MaxLoads] permits.
	maxPermitWait = 500 * time.Millisecond
	// A read's first load is refused at once behind a queue that would take longer than this, which
	// leaves room for reads that have already cost a load.
	maxBacklog = 250 * time.Millisecond
	// shortQueue is never a backlog: the garbage collector makes a few loads slow, not the next hundred.
	shortQueue = 128
	// longestSample keeps one hung load from passing for a slow database.
	longestSample = 50 * time.Millisecond

	// Behind a backlog of pauseBacklog, no load starts in the first pauseLength of each pausePeriod.
	pauseBacklog = 50 * time.Millisecond
	pausePeriod  = 5 * time.Millisecond
	pauseLength  = time.Millisecond
)

// loadLimiter caps the loads that run at once.
type loadLimiter struct {
	permits chan struct{}
	// waiting counts flights, and length is a moving average of each one's share of the time that a permit is held.
	waiting, length atomic.Int64

	mu sync.Mutex
	// open is the last group to begin waiting, while it waits.
	open *loadGroup
}

// backlog is about how long the loads that wait will take.
func (t *loadLimiter) backlog() time.Duration {
	waiting := t.waiting.Load()
	if waiting <= shortQueue {
		return 0
	}
	return time.Duration(waiting * t.length.Load() / int64(cap(t.permits)))
}

// enter gives a flight's tasks a group: one of its own if a permit is free, else one that waits. The
// flight that leads a group runs it. There is no group if the flight is refused.
func (t *loadLimiter) enter(f *flight, tasks []task) (group *loadGroup, leads, permitted bool) {
	select {
	case t.permits <- struct{}{}:
		permitted = true
	default:
		if f.firstLoad && t.backlog() > maxBacklog {
			return nil, false, false
		}
		t.waiting.Add(1)
		t.mu.Lock()
		defer t.mu.Unlock()
		if !f.alone && t.open != nil && t.open.hasRoom(tasks) {
			t.open.add(tasks)
			return t.open, false, false
		}
	}
	group = &loadGroup{done: make(chan struct{})}
	if group.add(tasks); !permitted && !f.alone {
		t.open = group
	}
	return group, true, permitted
}

// waitForPermit also closes the group to more flights. After a success the caller releases the permit.
func (c *Cache) waitForPermit(group *loadGroup) (err error) {
	t := &c.limiter
	timeout := time.NewTimer(maxPermitWait)
	defer timeout.Stop()
	select {
	case t.permits <- struct{}{}:
	case <-c.ctx.Done():
		err = ErrClosed
	case <-timeout.C:
		err = ErrBusy
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.open == group {
		t.open = nil
	}
	if t.waiting.Add(-int64(group.flights)); errors.Is(err, ErrBusy) {
		c.counters.loadsShed.Add(uint64(group.flights))
	}
	return err
}

// giveWay comes between taking a permit and loading. It returns when the permit was taken.
func (c *Cache) giveWay() (began time.Time) {
	t := &c.limiter
	// A load from an embedded database never blocks. Unless it gives way, requests queue unseen in
	// the kernel, where hits wait behind misses and none can be refused. Go reads the network
	// promptly only when nothing else is runnable, hence the pause.
	began = time.Now()
	pause := pauseLength - began.Sub(c.started)%pausePeriod
	if pause > 0 && t.backlog() > pauseBacklog {
		time.Sleep(pause)
	}
	// Giving way takes some microseconds, so a load that seems to be alone does it only now and then.
	if pause > 0 || len(t.permits) > 1 || t.waiting.Load() > 0 {
		runtime.Gosched()
	}
	return began
}

func (t *loadLimiter) release(began time.Time, flights int) {
	const smoothing = 64
	each := min(time.Since(began)/time.Duration(flights), longestSample)
	t.length.Add((int64(each) - t.length.Load()) / smoothing)
	<-t.permits
}
