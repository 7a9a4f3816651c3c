package faulttest

import (
	"math"
	"slices"
)

// unconfirmed is above every floor: such a value may be shown, but hides no earlier one.
const unconfirmed = math.MaxUint64

// A fact is the values that one piece of state has been given, in order. It starts at zero.
type fact[V any] struct {
	base     V
	versions []version[V]
}

type version[V any] struct {
	value V
	// seq is a log position by which the write had happened.
	seq uint64
}

// A proposal is a fact whose last value is still being written.
type proposal interface {
	confirm(seq uint64)
	withdraw()
}

func (f *fact[V]) propose(value V) proposal {
	f.versions = append(f.versions, version[V]{value, unconfirmed})
	return f
}

func (f *fact[V]) confirm(seq uint64) { f.versions[len(f.versions)-1].seq = seq }
func (f *fact[V]) withdraw()          { f.versions = f.versions[:len(f.versions)-1] }

func (f *fact[V]) latest() V {
	if len(f.versions) == 0 {
		return f.base
	}
	return f.versions[len(f.versions)-1].value
}

// possible returns the values that a read with this floor may show, newest first.
func (f *fact[V]) possible(floor uint64) []V {
	var values []V
	for _, v := range slices.Backward(f.versions) {
		if values = append(values, v.value); v.seq <= floor {
			return values
		}
	}
	return append(values, f.base)
}

func (f *fact[V]) judge(floor uint64, holds func(V) bool) (v verdict) {
	for _, value := range f.possible(floor) {
		v.add(holds(value))
	}
	return v
}

// compact forgets all but the latest value.
func (f *fact[V]) compact() { f.base, f.versions = f.latest(), nil }

// A span bounds a write's commit: it came after one position, and by another.
type span struct{ after, by uint64 }

func (s span) holds(seq uint64) bool { return s.after < seq && seq <= s.by }

// before is whether one write was committed before another.
func (s span) before(other span) verdict {
	return verdict{yes: s.after < other.by, no: s.by > other.after}
}

// A verdict says which answers to a question the history allows.
type verdict struct{ yes, no bool }

func (v *verdict) add(answer bool)        { v.yes, v.no = v.yes || answer, v.no || !answer }
func (v verdict) allows(answer bool) bool { return answer && v.yes || !answer && v.no }
func (v verdict) certain() bool           { return v.yes && !v.no }

func (v verdict) not() verdict { return verdict{yes: v.no, no: v.yes} }

// answers returns those that it allows.
func (v verdict) answers() []bool {
	switch {
	case v.yes && v.no:
		return []bool{true, false}
	case v.yes:
		return []bool{true}
	default:
		return []bool{false}
	}
}

func surely(answer bool) verdict { return verdict{yes: answer, no: !answer} }

func (v verdict) or(other verdict) verdict { return v.not().and(other.not()).not() }

func (v verdict) and(other verdict) verdict {
	return verdict{yes: v.yes && other.yes, no: v.no || other.no}
}

// A tally is the range that a count must lie in.
type tally struct{ least, most int }

func (t *tally) add(counted verdict, amount tally) {
	if counted.certain() {
		t.least += amount.least
	}
	if counted.yes {
		t.most += amount.most
	}
}

func (t *tally) count(counted verdict) { t.add(counted, tally{1, 1}) }
func (t tally) meets(other tally) bool { return t.least <= other.most && other.least <= t.most }
func (t tally) allows(n int) bool      { return t.least <= n && n <= t.most }
