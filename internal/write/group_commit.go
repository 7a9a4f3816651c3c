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
	// busyDelay for a turn on a core means that.
	busyDelay = 100 * time.Microsecond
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
}

// yield lets the requests that are ready run first, and reports whether the node is busy with them.
// Go would run the writer ahead of them, so that each write were committed before the next is even read.
func yield() (busy bool) {
	began := time.Now()
	runtime.Gosched()
	return time.Since(began) > busyDelay
}

// gather adds commands to the first as they come, until there are enough or the time is up.
func (g *groupCommit) gather(queue <-chan *command, first *command, busy bool) []*command {
	batch := []*command{first}
	enough, due := g.previous, g.next
	switch {
	case g.eager > 0:
		g.eager--
	case busy && enough < efficientSize:
		enough, due = efficientSize, g.last.Add(busyInterval)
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
			if len(batch) >= g.previous && 4*latest.Sub(began) < time.Since(began) {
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
