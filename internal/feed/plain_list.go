package feed

import (
	"slices"

	"github.com/tierfeed/tierfeed/internal/model"
)

// Page is part of a list whose answer is encoded for each request.
type Page[T any] struct {
	Items []T `json:"items"`
	// Next is nil at the end.
	Next *string `json:"nextCursor"`
}

// listPage pages a list by cursor. name ties the cursors to it.
func listPage[T any](v *viewpoint, source entrySource[T], def definition, name string, paging Paging) (Page[T], error) {
	from, err := parseCursorOf(paging.Cursor, name)
	if err != nil {
		return Page[T]{}, err
	}
	found, err := selectPage(v, source, def, from, 0, clampSize(paging.Size))
	page := Page[T]{Items: found.items}
	if found.next != nil {
		page.Next = new(found.next.encode(name))
	}
	return page, err
}

// parseCursorOf reads the cursor, if there is one, of a list that has no pins.
func parseCursorOf(text, name string) (cursor, error) {
	if text == "" {
		return cursor{}, nil
	}
	given, ok := decodeCursor(text, name)
	if !ok || given.kind != downward {
		return cursor{}, ErrBadCursor
	}
	return cursor{kind: downward, after: given.after}, nil
}

// loadedSource is the [entrySource] of a list whose entries say nothing until their items are loaded.
type loadedSource[T any] struct {
	// items gives the item of each entry, or nil for one that is left out.
	items func([]model.Entry) ([]*T, error)
	// left says of some entries whether they are left out.
	left map[int64]bool
}

func sourceOf[T any](items func([]model.Entry) ([]*T, error)) *loadedSource[T] {
	return &loadedSource[T]{items, map[int64]bool{}}
}

func (s *loadedSource[T]) excludes(entry model.Entry) (bool, error) { return s.left[entry.ID], nil }

func (s *loadedSource[T]) screen(entries []model.Entry) error {
	for some := range slices.Chunk(entries, maxUnscreened) {
		items, err := s.items(some)
		if err != nil {
			return err
		}
		for i, entry := range some {
			s.left[entry.ID] = items[i] == nil
		}
	}
	return nil
}

func (s *loadedSource[T]) load(entries []model.Entry, take func(model.Entry, T) bool) error {
	items, err := s.items(entries)
	for i, item := range items {
		if item != nil && !take(entries[i], *item) {
			break
		}
	}
	return err
}

// keysOf gives a key for each item.
func keysOf[T, K any](items []T, key func(T) K) []K {
	keys := make([]K, len(items))
	for i, item := range items {
		keys[i] = key(item)
	}
	return keys
}

// ID is a number that answers give as a string, and as null if it is zero.
type ID int64

// MarshalJSON writes the id.
func (id ID) MarshalJSON() ([]byte, error) { return appendIDOrNull(nil, int64(id)), nil }

// Nullable is text that answers give as null if it is empty.
type Nullable string

// MarshalJSON writes the text.
func (n Nullable) MarshalJSON() ([]byte, error) { return appendTextOrNull(nil, string(n)), nil }
