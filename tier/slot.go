package tier

import (
	"fmt"
	"sync/atomic"
)

// slot is a cell with its key and value.
type slot[K comparable, V any] struct {
	held atomic.Pointer[held[V]]
	cell
	key   K
	shelf *shelf[K, V]
}

func (s *slot[K, V]) replay(patch []byte) (int64, outcome) {
	next, size, result := s.shelf.kind.patch(s.key, s.held.Load(), patch)
	if result != patched {
		return 0, result
	}
	// The caller raises the version to this.
	next.origin = origin{&s.cell, s.version + 1}
	s.held.Store(next)
	return size, patched
}

func (s *slot[K, V]) empty()  { s.held.Store(nil) }
func (s *slot[K, V]) forget() { s.shelf.slots.Delete(s.key) }

func (s *slot[K, V]) outgoing() (outgoing, bool) {
	if s.shelf.kind == nil {
		return outgoing{}, false
	}
	return s.shelf.kind.outgoing(s.key, s.topic, s.held.Load()), true
}

func (s *slot[K, V]) label() string {
	if s.shelf.kind == nil {
		return fmt.Sprintf("%s:%v", s.shelf.name, s.key)
	}
	return s.shelf.kind.sharedName(s.key, s.topic)
}
