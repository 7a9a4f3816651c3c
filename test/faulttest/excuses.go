package faulttest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"time"
)

const (
	// recovery is how long requests may still fail after a node or the database is mended.
	recovery = 5 * time.Second
	forever  = 24 * time.Hour
	// starved is an answer so slow that the machine is setting off the servers' own time limits.
	starved = 2 * time.Second
	// shedLoad is what a node says when it gives up a read for lack of a turn at the database.
	shedLoad = "the server is busy: try again"
)

// excuses hold the times until which a request may be sent and fail. Redis is never an excuse.
type excuses struct {
	// unavailable excuses a 503, and silent no answer at all from one node.
	unavailable time.Time
	silent      [maxNodes]time.Time
}

func (e *excuses) extend(now time.Time) {
	if until := now.Add(recovery); until.After(e.unavailable) {
		e.unavailable = until
	}
}

func (e *excuses) check(got answer, failure error) error {
	switch {
	case errors.Is(failure, context.DeadlineExceeded), failure != nil && got.sent.After(e.silent[got.node]):
		return fmt.Errorf("no answer from a running node: %w", failure)
	case got.status == 0:
		return nil
	case got.header.Get("Retry-After") == "":
		return errors.New("wrong status: 503 without Retry-After")
	case bytes.Contains(got.body, []byte(shedLoad)) && crowded():
		return nil
	case got.sent.After(e.unavailable):
		return fmt.Errorf("wrong status: 503 while the database and all nodes are well: %s", got.body)
	default:
		return nil
	}
}

// crowded reports whether far more threads want to run than there are cores, so that a node must shed
// load. Only Linux tells.
func crowded() bool {
	text, _ := os.ReadFile("/proc/loadavg")
	var lastMinute, longer, now float64
	_, _ = fmt.Sscanf(string(text), "%f %f %f %f/", &lastMinute, &longer, &longer, &now)
	return max(lastMinute, now) > float64(4*runtime.NumCPU())
}

// watchForStalls excuses a 503 when the machine is so busy that it pauses the servers by itself.
func (r *run) watchForStalls() {
	const tick, stall = 50 * time.Millisecond, 500 * time.Millisecond
	for before := time.Now(); sleep(r.ctx, tick); before = time.Now() {
		if now := time.Now(); now.Sub(before) > stall {
			r.locked(func() {
				r.history.add(event{at: now, text: fmt.Sprint("the machine stalled for ", now.Sub(before)), fault: true})
				r.excuses.extend(now)
			})
		}
	}
}
