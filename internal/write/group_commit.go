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
	// efficientSize is the size at which a batch's commit no longer costs more than its commands.
	efficientSize = 64
	// eagerBatchCount is how many batches skip the wait after one wait was in vain.
	eagerBatchCount = 64
)

// groupCommit holds a batch back so that more commands can share its commit, which costs as much as
// dozens of likes. It tells three kinds of traffic apart:
//   - A lone client's writes never overlap, and never wait.
//   - A stream of writes waits until the batch has efficientSize commands, or is due.
//   - A few clients who each await their answer send nothing more however long the wait. Once a wait
//     has shown that, batches are eager: they go as soon as all those clients are back.
type groupCommit struct {
	// previous is how many writers there were at the last commit.
	previous int
	// next is when another batch is due.
	next time.Time
	// eager is the number of eager batches left.
	eager int
}

// gather adds commands to the first as they come, until there are enough or the time is up.
func (g *groupCommit) gather(queue <-chan *command, first *command) []*command {
	batch := []*command{first}
	enough := g.previous
	if enough <= 1 {
		// Go runs the writer ahead of the requests that were ready before it. On a busy core each write
		// would so be committed before the next is even read, and a stream would pass for a lone client.
		runtime.Gosched()
	}
	if g.eager > 0 {
		g.eager--
	} else if enough > 1 {
		enough = max(enough, efficientSize)
	}
	timeUp := time.NewTimer(time.Until(g.next))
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
	g.previous, g.next = writers, began.Add(min(max(intervalFactor*time.Since(began), minInterval), maxInterval))
}
