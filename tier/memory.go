package tier

// cellOverhead is what a cell costs beside its value: itself, and its places in two maps.
const cellOverhead = 320

const sparedShare = 3

// memory holds the cells of all collections: by topic for changes, and in a ring for eviction.
// Cache.mu guards it.
type memory struct {
	topics map[string]*cell
	// hand is the next cell that eviction looks at. New cells go just behind it.
	hand  *cell
	cells int
	bytes int64
	// spared is the size of what [Memo.Build] made. Up to a share of the budget, it is not evicted.
	spared int64
}

func (m *memory) insert(c *cell) {
	if m.hand == nil {
		m.hand, c.older = c, c
	}
	c.newer, c.older = m.hand, m.hand.older
	c.older.newer, c.newer.older = c, c
	m.cells++
	if c.topic != "" {
		if c.nextOfKin = m.topics[c.topic]; c.nextOfKin != nil {
			c.nextOfKin.prevOfKin = c
		}
		m.topics[c.topic] = c
	}
}

func (m *memory) remove(c *cell) {
	c.resident.forget()
	m.empty(c)
	m.bytes -= c.size
	m.spared -= c.spared
	if m.cells--; m.cells == 0 {
		m.hand = nil
	} else if m.hand == c {
		m.hand = c.newer
	}
	c.older.newer, c.newer.older = c.newer, c.older
	switch {
	case c.prevOfKin != nil:
		c.prevOfKin.nextOfKin = c.nextOfKin
	case c.nextOfKin != nil:
		m.topics[c.topic] = c.nextOfKin
	default:
		delete(m.topics, c.topic)
	}
	if c.nextOfKin != nil {
		c.nextOfKin.prevOfKin = c.prevOfKin
	}
	c.older, c.newer, c.prevOfKin, c.nextOfKin = nil, nil, nil, nil
}

// empty drops a cell's value but keeps its heat and expiry, for a view that will be built again.
func (m *memory) empty(c *cell) {
	c.resident.empty()
	c.unlinkParts()
	m.changed(c, 0)
}

// changed accounts for a cell's new value, and empties the views that were made from the old one.
func (m *memory) changed(c *cell, valueSize int64) {
	c.version++
	size := cellOverhead + int64(len(c.topic)) + valueSize
	m.bytes += size - c.size
	c.size = size
	for c.readers != nil {
		if view := c.readers.view; view.disposable {
			m.remove(view)
		} else {
			m.empty(view)
		}
	}
}

func (m *memory) apply(change Change) {
	for c := m.topics[change.Topic]; c != nil; {
		next := c.nextOfKin
		switch size, result := c.resident.replay(change.Patch); result {
		case unusable:
			m.remove(c)
		case patched:
			m.changed(c, size)
		case untouched:
		}
		c = next
	}
}

// shrink evicts down to the budget, by the clock algorithm, and returns how many live cells went.
// It also looks at a few more for expired ones, so a cache that isn't full gives memory back.
func (m *memory) shrink(budget int64, now instant) (evicted uint64) {
	const sweep = 2
	patience := 2 * m.cells
	for looked := 0; m.hand != nil && (m.bytes > budget || looked < sweep); looked++ {
		c := m.hand
		m.hand = c.newer
		switch {
		case looked > patience+sweep:
			// Readers keep marking every cell as visited.
			m.remove(c)
			evicted++
		case c.readers != nil:
			// A part stays as long as its view.
		case c.expired(now.nanos) && c.heat.hits(now) == 0:
			// One with hits may be hot, which only its next lookup finds out.
			m.remove(c)
		case c.spared > 0 && m.spared <= budget/sparedShare:
		case m.bytes > budget && !c.visited.Swap(false):
			m.remove(c)
			evicted++
		}
	}
	return evicted
}

func (m *memory) clear() {
	for m.hand != nil {
		m.remove(m.hand)
	}
}
