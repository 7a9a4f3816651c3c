package write

import (
	"runtime"
	"time"
)

const (
	// Paced batches start paceFactor times as far apart as one takes, within minPace and maxPace.
	paceFactor = 20
	minPace    = 5 * time.Millisecond
	maxPace    = 20 * time.Millisecond
	// worthwhile is the size at which a batch's commit no longer costs more than its commands.
	worthwhile = 64
	// eagerBatches is how many batches skip the wait after one wait was in vain.
	eagerBatches = 64
)

// groupCommit holds a batch back so that more commands can share its commit, which costs as much as
// dozens of likes. It tells three kinds of traffic apart:
//   - A lone client's writes never overlap, and never wait.
//   - A stream of writes waits until the batch is worthwhile, or the pace allows the next.
//   - A few clients who each await their answer send nothing more however long the wait. Once a wait
//     has shown that, batches are eager: they go as soon as all those clients are back.
type groupCommit struct {
	// previous is how many writers there were at the last commit.
	previous int
	// next is when the pace allows another batch.
	next time.Time
	// eager is the number of eager batches left.
	eager int
}

// gather adds commands to the first as they come, until there are enough or the time is up.
func (p *groupCommit) gather(queue <-chan *command, first *command) []*command {
	batch := []*command{first}
	enough := p.previous
	if enough <= 1 {
		// Go runs the writer ahead of the requests that were ready before it. On a busy core each write
		// would so be committed before the next is even read, and a stream would pass for a lone client.
		runtime.Gosched()
	}
	if p.eager > 0 {
		p.eager--
	} else if enough > 1 {
		enough = max(enough, worthwhile)
	}
	timeUp := time.NewTimer(time.Until(p.next))
	defer timeUp.Stop()
	began := time.Now()
	for latest := began; len(batch) < enough; latest = time.Now() {
		select {
		case cmd := <-queue:
			batch = append(batch, cmd)
		case <-timeUp.C:
			// If all came back in the first quarter of the wait, and then nobody, they are waiting for us.
			if len(batch) >= p.previous && 4*latest.Sub(began) < time.Since(began) {
				p.eager = eagerBatches
			} else {
				p.eager = 0
			}
			return batch
		}
	}
	return batch
}

// committed notes a commit that has just ended.
func (p *groupCommit) committed(writers int, began time.Time) {
	p.previous, p.next = writers, began.Add(min(max(paceFactor*time.Since(began), minPace), maxPace))
}
