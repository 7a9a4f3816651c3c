package tier

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
)

// ErrBadCursor means that a cursor did not come from [Lists.Page].
var ErrBadCursor = errors.New("tier: not a cursor")

// ListOptions describe a collection of [Lists].
type ListOptions[K, ID Key] struct {
	// Name is unique in the cache and the same on every node.
	Name string
	// Load returns a range's entries in order, usually by one keyset query. Its context is as for
	// [ItemOptions.Load].
	Load func(ctx context.Context, wanted Range[K, ID]) ([]Entry[ID], error)
	// LoadMany may be given instead, to load for a walk over many lists in few queries.
	// It returns one result for each range.
	LoadMany func(ctx context.Context, wanted []Range[K, ID]) ([][]Entry[ID], error)
}

// Lists are ordered ids by key. Each keeps a window on its top that grows on demand and is patched
// by changes, not reloaded. A cursor beyond the window costs one load at any depth.
type Lists[K, ID Key] struct {
	table *table[spanKey[K, ID], span[ID]]
}

// NewLists adds a collection of lists to the cache. It panics if the name is taken, or unless
// exactly one of Load and LoadMany is set.
func NewLists[K, ID Key](cache *Cache, options ListOptions[K, ID]) *Lists[K, ID] {
	if (options.Load == nil) == (options.LoadMany == nil) {
		panic("tier: ListOptions needs one of Load and LoadMany")
	}
	return &Lists[K, ID]{newTable(cache, options.Name, kind[spanKey[K, ID], span[ID]]{
		topic:   func(key spanKey[K, ID]) string { return topicOf(options.Name, key.list) },
		variant: spanKey[K, ID].variant,
		load:    options.loadSpans,
		replay:  spanKey[K, ID].replay,
		size:    span[ID].size,
		codec:   &Codec[span[ID]]{Encode: span[ID].encode, Decode: decodeSpan[ID]},
	})}
}

func (o ListOptions[K, ID]) loadSpans(ctx context.Context, keys []spanKey[K, ID]) (map[spanKey[K, ID]]span[ID], error) {
	ranges := make([]Range[K, ID], len(keys))
	for i, key := range keys {
		ranges[i] = key.asRange()
	}
	results, err := o.loadRanges(ctx, ranges)
	if err != nil {
		return nil, err
	}
	if len(results) != len(keys) {
		return nil, fmt.Errorf("returned %d results for %d ranges", len(results), len(keys))
	}
	spans := make(map[spanKey[K, ID]]span[ID], len(keys))
	for i, key := range keys {
		if spans[key], err = key.newSpan(results[i]); err != nil {
			return nil, err
		}
	}
	return spans, nil
}

func (o ListOptions[K, ID]) loadRanges(ctx context.Context, ranges []Range[K, ID]) (results [][]Entry[ID], err error) {
	if o.LoadMany != nil {
		return o.LoadMany(ctx, ranges)
	}
	results = make([][]Entry[ID], len(ranges))
	for i, wanted := range ranges {
		if results[i], err = o.Load(ctx, wanted); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// Page is part of a list.
type Page[ID Key] struct {
	IDs []ID
	// Next is the cursor of the following page. It is empty exactly at the end of the list.
	Next string
}

// Page returns up to size ids that follow the cursor, or the first ones if it is empty. Walking by
// cursor gives each entry that stays in place exactly once, whatever else is added or removed.
func (l *Lists[K, ID]) Page(ctx context.Context, list K, cursor string, size int) (Page[ID], error) {
	if size < 1 {
		return Page[ID]{}, errors.New("tier: a page's size must be at least 1")
	}
	var after *Entry[ID]
	if cursor != "" {
		after = new(Entry[ID])
		raw, err := base64.RawURLEncoding.DecodeString(cursor)
		if rest, ok := after.read(raw); err != nil || !ok || len(rest) > 0 {
			return Page[ID]{}, ErrBadCursor
		}
	}
	page := Page[ID]{IDs: make([]ID, 0, min(size, longestSpan))}
	var last Entry[ID]
	for entry, err := range l.Walk(ctx, after, list) {
		if err != nil {
			return Page[ID]{}, err
		}
		if len(page.IDs) == size {
			page.Next = last.cursor()
			break
		}
		page.IDs, last = append(page.IDs, entry.ID), entry
	}
	return page, nil
}

// Inserted says that a list gained an entry, or that the entry's mark changed.
func (l *Lists[K, ID]) Inserted(list K, entry Entry[ID]) Change {
	return Insert(l.table.name, list, entry)
}

// Removed says that a list lost the entry with this rank and id. To move an entry, remove it at
// its old rank and insert it at the new.
func (l *Lists[K, ID]) Removed(list K, entry Entry[ID]) Change {
	return Remove(l.table.name, list, entry)
}

// Changed says that anything in a list may have changed.
func (l *Lists[K, ID]) Changed(list K) Change { return Invalidate(l.table.name, list) }
