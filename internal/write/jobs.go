package write

import (
	"context"
	"crypto/rand"
	"sync"
	"time"

	"github.com/tierfeed/tierfeed/internal/store"
)

// The node that holds a lease in SQL runs the jobs. A job finds its work outside the log's lock and
// checks it again inside, so nothing is done twice even by a node that has lost the lease unawares.
const (
	// The holder renews its lease at each look at the status. The others look again when it would end,
	// and so take over within ten seconds.
	statusInterval = 4 * time.Second
	leaseLength    = 2 * statusInterval
)

// A trigger wakes a job. Calls while it runs make it run once more.
type trigger chan struct{}

func (t trigger) fire() {
	select {
	case t <- struct{}{}:
	default:
	}
}

// A job runs after first and then at each interval, if those are set, and when it is triggered.
type job struct {
	name            string
	first, interval time.Duration
	trigger         trigger
	// due, if set, triggers the job by the site's status.
	due func(store.Status) bool
	run func(context.Context) error
}

func (w *Writer) jobs() []job {
	return []job{
		{name: "ranking the hot feed", trigger: make(trigger, 1), due: w.rankingDue, run: func(ctx context.Context) error { return w.rank(ctx, false) }},
		{name: "finishing erasures, deletions, dismissals, moves and changes to spaces", trigger: w.cleanUpSoon, due: func(s store.Status) bool { return s.Leftovers }, run: w.CleanUpNow},
		{name: "bringing back rows that are dated ahead", trigger: make(trigger, 1), due: w.redatingDue, run: w.redate},
		{name: "watching the clock", first: time.Millisecond, interval: steadyTime, run: w.watchClock()},
		{name: "sweeping uploads, idempotency keys, closed reports and events", first: time.Minute, interval: time.Minute, trigger: w.sweepSoon, run: w.SweepNow},
		{name: "taking the metadata out of stored images", first: 2 * time.Second, interval: time.Hour, run: w.StripImagesNow},
		{name: "removing old notifications", first: 20 * time.Minute, interval: 24 * time.Hour, run: w.ExpireNotificationsNow},
		{name: "recounting", first: 10 * time.Minute, interval: time.Hour, run: func(ctx context.Context) error { return w.recount(ctx, recountPause) }},
	}
}

// superviseJobs runs the jobs whenever this node has the lease, until the writer is closed.
func (w *Writer) superviseJobs() {
	name, jobs := rand.Text(), w.jobs()
	for w.ctx.Err() == nil {
		if status, held := w.holdLease(name); held {
			w.runJobs(name, jobs, status)
		} else {
			_ = sleep(w.ctx, min(max(status.LeaseLeft, time.Second), leaseLength)) // The loop's condition sees the end.
		}
	}
}

// runJobs returns when the lease is lost, or gives it up when the writer is closed.
func (w *Writer) runJobs(name string, jobs []job, status store.Status) {
	var running sync.WaitGroup
	ctx, stop := context.WithCancel(w.ctx)
	for _, j := range jobs {
		running.Go(func() { w.repeat(ctx, j) })
	}
	for held := true; held; {
		for _, j := range jobs {
			if j.due != nil && j.due(status) {
				j.trigger.fire()
			}
		}
		if held = sleep(ctx, statusInterval) == nil; held {
			status, held = w.holdLease(name)
		}
	}
	stop()
	running.Wait()
	if w.ctx.Err() != nil {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_ = w.store.Release(ctx, name) // Else it expires.
	}
}

// holdLease takes the lease if it is free, and renews it if it is this node's. An outage, which the
// cache logs, counts as not having it.
func (w *Writer) holdLease(name string) (status store.Status, held bool) {
	ctx, cancel := context.WithTimeout(w.ctx, writeTimeout)
	defer cancel()
	status, err := w.store.Status(ctx)
	if running := status.LeaseLeft > 0 && status.LeaseLeft <= 2*leaseLength; err != nil || running && status.Holder != name {
		return status, false
	}
	// The jobs finish erasures, which a full disk must not stop.
	_ = w.store.Removing(ctx, func() (err error) {
		held, err = w.store.Lease(ctx, name, leaseLength)
		return err
	})
	return status, held
}

// repeat runs a job until ctx ends. Of a run of failures it logs the first.
func (w *Writer) repeat(ctx context.Context, j job) {
	for wait, failing := j.first, false; ; wait = j.interval {
		var due <-chan time.Time
		if wait > 0 {
			due = time.After(wait)
		}
		select {
		case <-due:
		case <-j.trigger:
		case <-ctx.Done():
			return
		}
		err := catchPanic(func() error { return j.run(ctx) })
		if err != nil && !failing && ctx.Err() == nil {
			w.logger.Warn("a background job failed and will be tried again", "job", j.name, "error", err)
		}
		failing = err != nil
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
