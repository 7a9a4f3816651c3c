package transfer

// lineSet holds places as bits, 64 neighbours to a word. Its zero value is empty.
type lineSet map[place]uint64

func (s *lineSet) add(at place) {
	if *s == nil {
		*s = lineSet{}
	}
	(*s)[at/64] |= 1 << (at % 64)
}

func (s *lineSet) has(at place) bool { return (*s)[at/64]&(1<<(at%64)) != 0 }
