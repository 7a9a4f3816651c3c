package tier

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// layout is the version of envelopes and of the encodings of spans and overlays.
	layout = "1"
	// secondDeleteDelay outlasts the loads that were under way during a write.
	secondDeleteDelay = 500 * time.Millisecond
	shareQueue        = 256
	maxPutRecords     = 1024
	// maxPendingDeletes drops deletes that Shared is too slow for. Stamps make them dispensable.
	maxPendingDeletes = 1 << 14
)

// sharer does the shared tier's writing, off the path of requests. Its errors are dropped:
// nothing depends on a write to Shared, which counts and logs its own failures.
type sharer struct {
	cache  *Cache
	shared Shared
	// prefix keeps databases and layouts apart. channel does so for notices.
	prefix, channel string

	// cold is set while the last lookup had to load something.
	cold atomic.Bool

	puts      chan []outgoing
	announced chan struct{}

	mu      sync.Mutex
	deletes []string
}

// outgoing is a value to be shared. One with no encode only ends its lease.
type outgoing struct {
	name, topic string
	encode      func() (payload []byte, found bool, err error)
	stamp       Position
	deadline    int64
	ttl         time.Duration
	// newlyLoaded is false for the renewal of a hot value.
	newlyLoaded bool
}

func startSharer(c *Cache) *sharer {
	channel := "tier:" + c.options.Log.ID()
	s := &sharer{
		cache:     c,
		shared:    c.options.Shared,
		prefix:    channel + ":" + layout + "." + c.options.Version + ":",
		channel:   channel,
		puts:      make(chan []outgoing, shareQueue),
		announced: make(chan struct{}, 1),
	}
	c.workers.Go(s.runPuts)
	c.workers.Go(s.runAnnouncements)
	c.workers.Go(func() { s.shared.Listen(c.ctx, channel, func() { signal(c.follower.notice) }) })
	return s
}

func (s *sharer) keys(tasks []task) []string {
	keys := make([]string, len(tasks))
	for i, task := range tasks {
		keys[i] = s.prefix + task.sharedName()
	}
	return keys
}

// put queues values for the shared tier, if there is one and it is keeping up.
func (s *sharer) put(values []outgoing) {
	if s == nil {
		return
	}
	for chunk := range slices.Chunk(values, maxPutRecords) {
		select {
		case s.puts <- chunk:
		default:
		}
	}
}

func (s *sharer) runPuts() {
	for {
		select {
		case <-s.cache.ctx.Done():
			return
		case values := <-s.puts:
			records := s.appendRecords(nil, values)
			for len(s.puts) > 0 && len(records) < maxPutRecords {
				records = s.appendRecords(records, <-s.puts)
			}
			_ = s.shared.Put(s.cache.ctx, records)
		}
	}
}

func (s *sharer) appendRecords(records []Record, values []outgoing) []Record {
	for _, value := range values {
		record := Record{Key: s.prefix + value.name, TTL: value.ttl}
		if value.encode != nil {
			err := guard(func() error {
				payload, found, err := value.encode()
				if err == nil {
					record.Value = envelope{value.stamp, value.deadline, found, payload}.seal(record.Key)
				}
				return err
			})
			if err != nil {
				s.cache.options.Logger.Error("cannot encode a value for the shared tier", "key", value.name, "error", err)
			}
		}
		records = append(records, record)
	}
	return records
}

// announce wakes the other nodes, and clears out the values that a commit made useless.
func (s *sharer) announce(changes []Change) {
	s.mu.Lock()
	for _, change := range changes {
		if (len(change.Patch) == 0 || !stampsEnabled) && len(s.deletes) < maxPendingDeletes {
			s.deletes = append(s.deletes, s.prefix+change.Topic)
		}
	}
	s.mu.Unlock()
	signal(s.announced)
}

func (s *sharer) runAnnouncements() {
	ctx := s.cache.ctx
	second := time.NewTicker(secondDeleteDelay)
	defer second.Stop()
	// Keys wait in recent and then in due, so their second delete comes one to two delays later.
	var recent, due []string
	announced, resting := s.announced, (<-chan time.Time)(nil)
	for {
		var keys []string
		select {
		case <-ctx.Done():
			return
		case <-resting:
			announced, resting = s.announced, nil
		case <-announced:
			// Followers would not act on more notices than this.
			announced, resting = nil, time.After(wakeInterval/2)
			s.mu.Lock()
			keys, s.deletes = s.deletes, nil
			s.mu.Unlock()
			_ = s.shared.Notify(ctx, s.channel)
			if len(recent) < maxPendingDeletes {
				recent = append(recent, keys...)
			}
		case <-second.C:
			keys, due, recent = due, recent, nil
		}
		if len(keys) > 0 {
			_ = s.shared.Delete(ctx, keys)
		}
	}
}
