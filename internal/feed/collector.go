package feed

import (
	"iter"
	"slices"

	"github.com/tierfeed/tierfeed/internal/model"
)

// collector is the part of the list engine that turns entries into items, in few loads.
type collector[T any] struct {
	source entrySource[T]
	// skip is how many items of earlier pages are still to be passed over, and want how many to take.
	skip, want int

	items []T
	// entries are those of the items.
	entries []model.Entry
	// first is the first entry that belongs, whether skipped or not.
	first *model.Entry
	// refused counts the entries that were loaded in vain. Batches grow with it.
	refused int
}

func (c *collector[T]) needed() int { return c.skip + c.want - len(c.items) }

// candidates leaves out the entries that are ruled out already, and the repeat of one that is in two merged lists.
func (c *collector[T]) candidates(entries iter.Seq2[model.Entry, error]) iter.Seq2[model.Entry, error] {
	return func(yield func(model.Entry, error) bool) {
		var last model.Entry
		for entry, err := range entries {
			excluded := entry.Compare(last) == 0
			if last = entry; err == nil && !excluded {
				excluded, err = c.source.excludes(entry)
			}
			if (!excluded || err != nil) && !yield(entry, err) {
				return
			}
		}
	}
}

// collect takes entries until it has enough items or they end.
func (c *collector[T]) collect(entries iter.Seq2[model.Entry, error]) error {
	c.items, c.entries = make([]T, 0, c.want), make([]model.Entry, 0, c.want)
	pending := make([]model.Entry, 0, c.want)
	for entry, err := range c.candidates(entries) {
		if err != nil {
			return err
		}
		// A long skip is likely to meet a few entries that don't belong. Spares save it a second load.
		if pending = append(pending, entry); len(pending) < min(c.needed()+c.refused+c.skip/32, maxPending) {
			continue
		}
		if pending, err = c.resolve(pending, false); err != nil || c.needed() == 0 {
			return err
		}
	}
	_, err := c.resolve(pending, true)
	return err
}

// resolve makes items of the pending entries. Unless they are the last, it may return some of them,
// to be loaded together with the next.
func (c *collector[T]) resolve(pending []model.Entry, last bool) (kept []model.Entry, err error) {
	if c.skip == 0 && len(pending) <= maxUnscreened {
		return pending[:0], c.load(pending)
	}
	if pending, err = c.screen(pending); err != nil || !last && len(pending) < c.needed() {
		return pending, err
	}
	// This goes round again only if something has changed since the screening.
	for len(pending) > 0 && c.needed() > 0 {
		some := pending[:min(len(pending), c.needed())]
		if err := c.load(some); err != nil {
			return nil, err
		}
		pending = pending[len(some):]
	}
	return nil, nil
}

// screen returns the entries that belong and are not to be skipped, without loading their items.
func (c *collector[T]) screen(entries []model.Entry) ([]model.Entry, error) {
	if err := c.source.screen(entries); err != nil {
		return nil, err
	}
	kept := entries[:0]
	for _, entry := range entries {
		switch excluded, err := c.source.excludes(entry); {
		case err != nil:
			return nil, err
		case excluded:
			c.refused++
		case c.skip > 0:
			c.noteFirst(entry)
			c.skip--
		default:
			kept = append(kept, entry)
		}
	}
	return kept, nil
}

func (c *collector[T]) load(entries []model.Entry) error {
	if len(entries) == 0 {
		return nil
	}
	c.refused += len(entries)
	return c.source.load(entries, func(entry model.Entry, item T) bool {
		c.refused--
		c.noteFirst(entry)
		// An item that moves in its list during the build is met twice.
		if !slices.ContainsFunc(c.entries, func(had model.Entry) bool { return had.ID == entry.ID }) {
			c.items, c.entries = append(c.items, item), append(c.entries, entry)
		}
		return c.needed() > 0
	})
}

func (c *collector[T]) noteFirst(entry model.Entry) {
	if c.first == nil {
		c.first = new(entry)
	}
}

func idsOf(entries []model.Entry) []int64 {
	return keysOf(entries, func(entry model.Entry) int64 { return entry.ID })
}
