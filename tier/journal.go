package tier

import (
	"slices"
	"sort"
	"time"
)

const (
	journalShare = 8 // of the budget, at most
	// Without a shared tier, the journal only has to outlast loads and the positions that clients carry.
	localRetention = 15 * time.Second

	commitOverhead = 96
	changeOverhead = 72
	topicOverhead  = 88
)

// journal holds the latest commits, and their changes by topic.
type journal struct {
	// base is the oldest position that the journal reaches back to.
	base    Position
	commits []journalled
	topics  map[string][]pastChange
	// settled are positions outside the journal that a poll has shown to be past, or bogus.
	settled map[Position]bool

	bytes, maxBytes int64
	retention       time.Duration
}

type journalled struct {
	Commit
	seen int64
}

type pastChange struct {
	seq   uint64
	patch []byte
}

func (c *Cache) newJournal(base Position) *journal {
	retention := localRetention + c.options.LoadTimeout
	if c.options.Shared != nil {
		retention = max(retention, c.options.longestTTL())
	}
	return &journal{
		base:      base,
		topics:    map[string][]pastChange{},
		settled:   map[Position]bool{},
		maxBytes:  c.options.MaxBytes / journalShare,
		retention: retention,
	}
}

func (j *journal) head() Position {
	if len(j.commits) == 0 {
		return j.base
	}
	return j.commits[len(j.commits)-1].Position
}

// holds reports whether the journal knows every change since the position.
func (j *journal) holds(position Position) bool {
	if position.Seq <= j.base.Seq {
		return position == j.base
	}
	index := position.Seq - j.base.Seq - 1
	return index < uint64(len(j.commits)) && j.commits[index].Position == position
}

// since returns the topic's changes after the position, if the journal holds it.
func (j *journal) since(position Position, topic string) (changes []pastChange, known bool) {
	if !j.holds(position) {
		return nil, false
	}
	changes = j.topics[topic]
	return changes[sort.Search(len(changes), func(i int) bool { return changes[i].seq > position.Seq }):], true
}

// unchanged reports whether the topic is known to have had no change since the position.
func (j *journal) unchanged(position Position, topic string) bool {
	changes, known := j.since(position, topic)
	return known && len(changes) == 0
}

func (j *journal) add(commit Commit, now int64) {
	// The writer may use its slice again.
	commit.Changes = slices.Clone(commit.Changes)
	j.commits = append(j.commits, journalled{commit, now})
	j.bytes += commit.weight()
	for _, change := range commit.Changes {
		changes := j.topics[change.Topic]
		if changes == nil {
			j.bytes += topicOverhead
		}
		j.topics[change.Topic] = append(changes, pastChange{commit.Seq, change.Patch})
	}
	for len(j.commits) > 0 && (j.bytes > j.maxBytes || now-j.commits[0].seen > int64(j.retention)) {
		j.dropOldest()
	}
}

func (j *journal) dropOldest() {
	oldest := j.commits[0]
	j.commits[0] = journalled{}
	j.base, j.commits = oldest.Position, j.commits[1:]
	j.bytes -= oldest.weight()
	for _, change := range oldest.Changes {
		if changes := j.topics[change.Topic]; len(changes) == 1 {
			delete(j.topics, change.Topic)
			j.bytes -= topicOverhead
		} else {
			changes[0] = pastChange{}
			j.topics[change.Topic] = changes[1:]
		}
	}
}

func (c Commit) weight() int64 {
	weight := commitOverhead
	for _, change := range c.Changes {
		weight += changeOverhead + len(change.Topic) + len(change.Patch)
	}
	return int64(weight)
}
