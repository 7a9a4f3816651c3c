package write

import (
	"runtime"
	"time"
)

const (
	// The next batch is due after intervalFactor times the duration of the last, within minInterval and maxInterval.
	intervalFactor = 20
	minInterval    = 5 * time.Millisecond
	maxInterval    = 20 * time.Millisecond
	// busyInterval is the time between small batches while other work waits for every core.
	busyInterval = 40 * time.Millisecond
	// The node is that busy if the writer waits longer than busyDelay for a core, on average.
	busyDelay      = 80 * time.Microsecond
	delaySmoothing = 8
	// efficientSize is the size at which a batch's commit no longer costs more than its commands.
	efficientSize = 64
	// eagerBatchCount is how many batches skip the wait after one wait was in vain.
	eagerBatchCount = 64
)

// groupCommit holds a batch back so that more commands can share its commit, which costs as much as
// dozens of likes. It tells three kinds of traffic apart:
//   - A lone client's writes never overlap, and never wait on a node that has time to spare.
//   - A stream of writes waits until the batch has efficientSize commands, or is due. On a busy node
//     that includes a stream too thin to overlap, since each commit takes its time from the readers.
//   - A few clients who each await their answer send nothing more however long the wait. Once a wait
//     has shown that, batches are eager: they go as soon as all those clients are back.
type groupCommit struct {
	// previous is how many writers there were at the last commit.
	previous int
	// last is when that began, and next is when another batch is due.
	last, next time.Time
	// eager is the number of eager batches left.
	eager int
	// delay is a moving average of the writer's wait for a core.
	delay time.Duration
}

// yield lets the requests that are ready run first, and reports whether the node is busy with them.
// Otherwise Go runs the writer ahead of them, and each write is committed before the next is even read.
func (g *groupCommit) yield() (busy bool) {
	began := time.Now()
	runtime.Gosched()
	// One long wait, as for the garbage collector, is not enough.
	g.delay += (min(time.Since(began), 4*busyDelay) - g.delay) / delaySmoothing
	return g.delay > busyDelay
}

// gather adds commands to the first as they come, until there are enough or the time is up.
func (g *groupCommit) gather(queue <-chan *command, first *command, busy bool) []*command {
	batch := []*command{first}
	// A wait shorter than telling shows nothing about who is writing.
	enough, due, telling := g.previous, g.next, time.Duration(0)
	switch {
	case g.eager > 0:
		g.eager--
	case busy && enough < efficientSize:
		enough, due, telling = efficientSize, g.last.Add(busyInterval), busyInterval/2
	case enough > 1:
		enough = max(enough, efficientSize)
	}
	timeUp := time.NewTimer(time.Until(due))
	defer timeUp.Stop()
	began := time.Now()
	for latest := began; len(batch) < enough; latest = time.Now() {
		select {
		case cmd := <-queue:
			batch = append(batch, cmd)
		case <-timeUp.C:
			// If all came back in the first quarter of the wait, and then nobody, they are waiting for us.
			if waited := time.Since(began); len(batch) >= g.previous && waited >= telling && 4*latest.Sub(began) < waited {
				g.eager = eagerBatchCount
			} else {
				g.eager = 0
			}
			return batch
		}
	}
	return batch
}

// committed notes a commit that has just ended.
func (g *groupCommit) committed(writers int, began time.Time) {
	g.previous, g.last = writers, began
	g.next = began.Add(min(max(intervalFactor*time.Since(began), minInterval), maxInterval))
}
