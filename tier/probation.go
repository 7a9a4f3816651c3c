package tier

import (
	"slices"
	"time"
)

// probation holds the items that were loaded outside a snapshot, and handed out without waiting for
// a poll. Such a value is stamped with the node's position, but may show later commits. If the
// database then lost those, as in a failover, nothing would ever correct it. So it is shared only
// once a poll has seen every commit that it may show, and is dropped if the log went out of sight
// before that. Cache.mu guards it.
type probation struct {
	values []outgoing
	// breaks counts the times that the log went out of sight.
	breaks uint64
}

// loadsMayBeAhead reports whether a loaded value may show logged commits beyond its stamp.
func (c *Cache) loadsMayBeAhead() bool { return c.follower != nil && !c.options.Snapshots }

// share passes values on to the shared tier, after a probation if they may be ahead of the node.
// The caller holds Cache.mu.
func (c *Cache) share(values []outgoing) {
	if !c.loadsMayBeAhead() || !slices.ContainsFunc(values, func(value outgoing) bool { return value.encode != nil }) {
		c.sharer.put(values)
		return
	}
	c.probation.values = append(c.probation.values, values...)
	signal(c.follower.notice)
}

// watch is called before a poll, and what it returns is called after it.
func (f *follower) watch() (judge func(failed bool)) {
	c := f.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	// This is real time: an injected clock jumps without anything happening to the database.
	count, breaks, previous := len(c.probation.values), c.probation.breaks, f.lastSent
	f.lastSent = time.Now()
	return func(failed bool) {
		c.mu.Lock()
		defer c.mu.Unlock()
		if failed || time.Since(previous) > pollTimeout {
			c.failProbation()
		} else if breaks == c.probation.breaks {
			c.passProbation(count)
		}
	}
}

// passProbation shares the oldest values, at the node's position, unless they have changed.
func (c *Cache) passProbation(count int) {
	passed := c.probation.values[:count]
	c.probation.values = slices.Clone(c.probation.values[count:])
	for i := range passed {
		value := &passed[i]
		if !c.journal.unchanged(value.stamp, value.topic) {
			value.encode = nil
		}
		value.stamp = c.journal.head()
	}
	c.sharer.put(passed)
}

// failProbation drops the values that were newly loaded, and ends their leases.
func (c *Cache) failProbation() {
	failed := c.probation.values
	c.probation = probation{breaks: c.probation.breaks + 1}
	for i := range failed {
		if failed[i].newlyLoaded {
			c.memory.apply(Change{Topic: failed[i].topic})
		}
		failed[i].encode = nil
	}
	c.sharer.put(failed)
}
