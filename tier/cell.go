package tier

import "sync/atomic"

// cell is what every cached value has, whatever its type. Hits use only its atomic fields;
// Cache.mu guards the rest.
type cell struct {
	expires atomic.Int64
	heat    heat
	visited atomic.Bool

	// disposable cells go when a part changes. Views stay, to keep their heat and expiry.
	disposable bool
	// version rises whenever the value changes or goes.
	version uint32
	// deadline is the end of the slot, past which heat can't extend the value.
	deadline int64
	size     int64
	resident resident
	// spared is what the cell and its parts count towards memory.spared.
	spared int64

	// The ring of all cells, for eviction.
	older, newer *cell
	// The cells of one topic: a list has one for each span.
	topic                string
	prevOfKin, nextOfKin *cell
	// The reverse index: a view has a link to each of its parts, and each part lists those links.
	parts   []link
	readers *link
}

// resident is the typed side of a cell.
type resident interface {
	// replay patches the value and returns its new size.
	replay(patch []byte) (size int64, result outcome)
	// empty drops the value and keeps the key.
	empty()
	// forget drops the key.
	forget()
	// outgoing returns the value for the shared tier, if it is of a kind that is shared.
	outgoing() (outgoing, bool)
	label() string
}

// outcome is what a patch did to a value.
type outcome uint8

const (
	unusable outcome = iota
	untouched
	patched
)

// origin is the cell that a value was read from, and its version then. The cell is nil for a value
// that was not cached.
type origin struct {
	cell    *cell
	version uint32
}

func (o origin) current() bool { return o.cell != nil && o.cell.version == o.version }

type link struct {
	view, part *cell
	prev, next *link
}

func (c *cell) stored() bool           { return c.newer != nil }
func (c *cell) expired(now int64) bool { return now >= c.expires.Load() }

func (c *cell) touch(now instant) {
	c.heat.hit(now)
	c.visit()
}

func (c *cell) visit() {
	if !c.visited.Load() {
		c.visited.Store(true)
	}
}

func (c *cell) linkParts(parts []origin) {
	c.parts = make([]link, 0, len(parts))
	for _, from := range parts {
		part := from.cell
		if part.readers != nil && part.readers.view == c {
			continue
		}
		c.parts = append(c.parts, link{view: c, part: part, next: part.readers})
		added := &c.parts[len(c.parts)-1]
		if added.next != nil {
			added.next.prev = added
		}
		part.readers = added
	}
}

func (c *cell) unlinkParts() {
	for i := range c.parts {
		removed := &c.parts[i]
		if removed.prev != nil {
			removed.prev.next = removed.next
		} else {
			removed.part.readers = removed.next
		}
		if removed.next != nil {
			removed.next.prev = removed.prev
		}
	}
	c.parts = nil
}
