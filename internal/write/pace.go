package write

import "time"

const (
	paceFactor = 20
	minPace    = 5 * time.Millisecond
	maxPace    = 20 * time.Millisecond
	// worthwhile is the size at which a batch's commit no longer costs more than its commands.
	worthwhile = 64
	// eagerBatches is how long the pacer goes by one wait that brought nothing.
	eagerBatches = 64
)

// A pacer spaces commits, because one costs as much as dozens of likes. While writes overlap,
// batches start paceFactor times as far apart as one takes, within bounds. A lone client's writes
// never overlap and never wait, and a few clients who each await their answer wait only for each other.
type pacer struct {
	// previous is how many writers there were at the last commit.
	previous int
	next     time.Time
	// eager counts down the batches that go as soon as that many are back.
	eager int
}

// gather adds commands to the first as they come, until there are enough or the time is up.
func (p *pacer) gather(queue <-chan *command, first *command) []*command {
	batch := []*command{first}
	enough := p.previous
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
			// All came back at once and nobody else did: these clients are waiting for us.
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

func (p *pacer) committed(writers int, began time.Time) {
	p.previous, p.next = writers, began.Add(min(max(paceFactor*time.Since(began), minPace), maxPace))
}
