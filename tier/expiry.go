package tier

import (
	"math/rand/v2"
	"time"

	"github.com/cespare/xxhash/v2"
)

// jitter adds up to half again, so that what was loaded at one time doesn't expire at one time.
func jitter(ttl time.Duration) int64 {
	return int64(ttl + rand.N(ttl/2+1))
}

// slotEnd is the first end of the topic's slot at or after a time. A hash of the topic staggers
// the slots, the same on every node.
func (c *Cache) slotEnd(topic string, after int64) int64 {
	slot := int64(c.options.Slot)
	offset := int64(xxhash.Sum64String(topic) % uint64(slot))
	return after + ((offset-after)%slot+slot)%slot
}

// extend gives an expired cell more time if it is hot, and reports whether it is alive.
func (c *Cache) extend(target *cell, now instant) bool {
	_, extra := c.options.level(target.heat.hits(now))
	if extra == 0 {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if target.expired(now.nanos) && target.stored() {
		c.share(c.warmParts(target, now.nanos, c.keepUntil(nil, target, now.nanos+int64(extra), now.nanos)))
	}
	return !target.expired(now.nanos)
}

// warmParts passes a hot view's heat to its parts, which its own hits never touch, and keeps them
// for its next build.
func (c *Cache) warmParts(view *cell, now int64, renewed []outgoing) []outgoing {
	expires := view.expires.Load()
	until := expires + jitter(c.options.TTL)
	for i := range view.parts {
		switch part := view.parts[i].part; {
		case len(part.parts) > 0:
			// A nested view keeps its expiry when it is rebuilt, so that says nothing of its parts'.
			part.heat.raise(&view.heat, instantAt(now))
			renewed = c.warmParts(part, now, c.keepUntil(renewed, part, expires, now))
		case part.expires.Load() <= expires+int64(c.options.ViewTTL):
			part.heat.raise(&view.heat, instantAt(now))
			renewed = c.keepUntil(renewed, part, until, now)
		}
	}
	return renewed
}

// keepUntil lengthens a cell's life as far as its slot allows. The shared copy is renewed with it,
// stamped with the present, so that a hot value is there for a node that starts later.
func (c *Cache) keepUntil(renewed []outgoing, target *cell, until, now int64) []outgoing {
	if until = min(until, target.deadline); until <= max(now, target.expires.Load()) {
		return renewed
	}
	target.expires.Store(until)
	if c.sharer == nil {
		return renewed
	}
	if copied, ok := target.resident.outgoing(); ok {
		copied.stamp, copied.deadline, copied.ttl = c.journal.head(), target.deadline, time.Duration(until-now)
		renewed = append(renewed, copied)
	}
	return renewed
}
