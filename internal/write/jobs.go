package write

import (
	"context"
	"time"
)

// Every node runs every job. What a job changes it checks again under the log's lock, so two nodes
// never do the same work twice, and any node takes up what a crashed one left.

// An alarm wakes a job. Rings while it runs make it run once more.
type alarm chan struct{}

func (a alarm) ring() {
	select {
	case a <- struct{}{}:
	default:
	}
}

func (w *Writer) startJobs() {
	var rankingDue int64
	w.repeat("ranking the hot feed", 0, time.Second, nil, func(ctx context.Context) (err error) {
		if w.now().Unix() >= rankingDue {
			rankingDue, err = w.rank(ctx, false)
		}
		return err
	})
	w.repeat("removing erased users and deleted posts", 0, 2*time.Second, w.cleanUpSoon, w.CleanUpNow)
	w.repeat("sweeping uploads and idempotency keys", time.Minute, time.Minute, w.sweepSoon, w.SweepNow)
	w.repeat("recounting", 10*time.Minute, time.Hour, nil, func(ctx context.Context) error { return w.recount(ctx, recountPause) })
}

// repeat runs a job until the writer is closed. Of a run of failures it logs the first.
func (w *Writer) repeat(name string, first, interval time.Duration, early alarm, job func(context.Context) error) {
	w.running.Go(func() {
		due := time.NewTimer(first)
		defer due.Stop()
		for failing := false; ; due.Reset(interval) {
			select {
			case <-due.C:
			case <-early:
			case <-w.life.Done():
				return
			}
			err := guard(func() error { return job(w.life) })
			if err != nil && !failing && w.life.Err() == nil {
				w.logger.Warn("a background job failed and will be tried again", "job", name, "error", err)
			}
			failing = err != nil
		}
	})
}

// chunkPause lets a writer in another process take the lock between two chunks of a job.
const chunkPause = 2 * time.Millisecond

// doChunk runs one of a long series of commands, and then pauses.
func (w *Writer) doChunk(ctx context.Context, apply func(*unit) error) error {
	if err := w.do(ctx, apply); err != nil {
		return err
	}
	return sleep(ctx, chunkPause)
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
