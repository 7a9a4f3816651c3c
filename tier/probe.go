package tier

// Probe is a page's ids, prepared once to be matched against many viewers.
type Probe struct {
	ids []uint64
	set bitmap
}

// NewProbe prepares ids, and keeps the slice.
func NewProbe(ids []uint64) *Probe { return &Probe{ids: ids, set: bitmapOf(ids)} }

// Size is about the bytes that the probe holds.
func (p *Probe) Size() int { return 48 + 8*cap(p.ids) + p.set.size() }

// match calls held with the index of each id that is in a set, given as its top word and the rest.
func (p *Probe) match(top word, rest bitmap, held func(index int)) {
	for _, w := range p.set {
		var common uint64
		if w.index == top.index {
			common = w.bits & top.bits
		} else if w.index < top.index {
			rest = rest.from(w.index)
			common = rest.common(w)
		}
		for i := 0; common != 0 && i < len(p.ids); i++ {
			if id := wordOf(p.ids[i]); id.index == w.index && id.bits&common != 0 {
				held(i)
			}
		}
	}
}
