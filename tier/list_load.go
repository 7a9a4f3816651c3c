package tier

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"sync/atomic"
)

// Range asks a list's loader for consecutive entries.
type Range[K, ID Key] struct {
	List K
	// After is the place to start beyond. Nil is the top of the list.
	After *Entry[ID]
	// Upward asks for the entries that come before After, nearest first. Only [Lists.WalkUp] sets it.
	Upward bool
	// Limit is the number of entries wanted.
	Limit int

	// usedStart is set when the loader has been given Start's stand-in for the top.
	usedStart *atomic.Bool
}

// Start is After, or at the top of the list the greatest rank and id, so that one query serves both:
//
//	WHERE (rank, id) < (?, ?) ORDER BY rank DESC, id DESC LIMIT ?
//
// A query that turns that rank into a time overflows. The cache notices, and asks again from a rank
// that doesn't. Testing After for nil spares that second query.
func (r Range[K, ID]) Start() Entry[ID] {
	if r.After != nil {
		return *r.After
	}
	if r.usedStart != nil {
		r.usedStart.Store(true)
	}
	return Entry[ID]{Rank: math.MaxInt64, ID: greatestKey[ID]()}
}

// lastTimeRank is the year 2255 in milliseconds, and as seconds still fits a timestamp.
const lastTimeRank = 9e12

// listLoader turns a user's loader into one of spans, and makes up for two mistakes that would
// silently cut a list short. Each check costs a query, until a result has ruled the mistake out.
type listLoader[K, ID Key] struct {
	ListOptions[K, ID]
	// longest is the most entries that one query has returned.
	longest atomic.Int64
	// startWorks is set once the rank from Range.Start is known not to overflow.
	startWorks atomic.Bool
}

func (l *listLoader[K, ID]) loadSpans(ctx context.Context, keys []spanKey[K, ID]) (map[spanKey[K, ID]]span[ID], error) {
	var usedStart atomic.Bool
	ranges := make([]Range[K, ID], len(keys))
	for i, key := range keys {
		ranges[i] = key.asRange()
		ranges[i].usedStart = &usedStart
	}
	results, err := l.query(ctx, ranges)
	if err == nil && usedStart.Load() && !l.Unchecked {
		err = l.retryOverflowed(ctx, ranges, results)
	}
	if err == nil && !l.Unchecked {
		err = l.continueCapped(ctx, ranges, results)
	}
	if err != nil {
		return nil, err
	}
	spans := make(map[spanKey[K, ID]]span[ID], len(keys))
	for i, key := range keys {
		spans[key] = key.newSpan(results[i])
	}
	return spans, nil
}

// retryOverflowed loads tops again from lastTimeRank. An overflowed time is one before 1970, so a
// result that begins with a later rank rules it out.
func (l *listLoader[K, ID]) retryOverflowed(ctx context.Context, ranges []Range[K, ID], results [][]Entry[ID]) error {
	var again []Range[K, ID]
	var indexes []int
	for i, wanted := range ranges {
		switch {
		case wanted.After != nil:
		case len(results[i]) > 0 && results[i][0].Rank > 0:
			l.startWorks.Store(true)
		default:
			wanted.After = &Entry[ID]{Rank: lastTimeRank, ID: greatestKey[ID]()}
			again, indexes = append(again, wanted), append(indexes, i)
		}
	}
	if len(again) == 0 || l.startWorks.Load() {
		return nil
	}
	retried, err := l.query(ctx, again)
	if err != nil {
		return err
	}
	for n, i := range indexes {
		if len(retried[n]) > 0 && slices.Equal(retried[n], results[i]) {
			l.startWorks.Store(true) // the ranks are negative, as in a list that is sorted upwards
		}
		results[i] = retried[n]
	}
	return nil
}

// continueCapped asks for what follows each result that may have been cut short by a limit of the
// loader's own: one that is short of Limit, and as long as any that the loader has given.
func (l *listLoader[K, ID]) continueCapped(ctx context.Context, ranges []Range[K, ID], results [][]Entry[ID]) error {
	latest := slices.Clone(results)
	for {
		var rest []Range[K, ID]
		var indexes []int
		for i, wanted := range ranges {
			if n := len(latest[i]); n > 0 && int64(n) >= l.longest.Load() && len(results[i]) < wanted.Limit {
				last := latest[i][n-1]
				last.Mark = 0
				// Limit stays as it was, since a loader that ignores it may return that many again.
				wanted.After = &last
				rest, indexes = append(rest, wanted), append(indexes, i)
			}
		}
		if len(rest) == 0 {
			return nil
		}
		more, err := l.query(ctx, rest)
		if err != nil {
			return err
		}
		clear(latest)
		for n, i := range indexes {
			latest[i], results[i] = more[n], slices.Concat(results[i], more[n])
		}
	}
}

// loadRanges calls many if it is set, and otherwise one for each range.
func loadRanges[R, T any](ctx context.Context, ranges []R, many func(context.Context, []R) ([]T, error), one func(context.Context, R) (T, error)) (results []T, err error) {
	if many != nil {
		results, err = many(ctx, ranges)
	} else {
		results = make([]T, len(ranges))
		for i := 0; i < len(ranges) && err == nil; i++ {
			results[i], err = one(ctx, ranges[i])
		}
	}
	if err == nil && len(results) != len(ranges) {
		err = fmt.Errorf("returned %d results for %d ranges", len(results), len(ranges))
	}
	return results, err
}

// query calls the loader and checks its results.
func (l *listLoader[K, ID]) query(ctx context.Context, ranges []Range[K, ID]) ([][]Entry[ID], error) {
	results, err := loadRanges(ctx, ranges, l.LoadMany, l.Load)
	if err != nil {
		return nil, err
	}
	for i, entries := range results {
		if err := ranges[i].check(entries); err != nil {
			return nil, err
		}
		// Losing a race here only costs a query.
		if int64(len(entries)) > l.longest.Load() {
			l.longest.Store(int64(len(entries)))
		}
	}
	return slices.Clone(results), nil
}

// check refuses entries that are out of order, which would make a walk skip and repeat.
func (r Range[K, ID]) check(entries []Entry[ID]) error {
	if len(entries) > r.Limit {
		return errors.New("returned more entries than Limit")
	}
	previous := r.After
	for i, entry := range entries {
		switch {
		case previous == nil, !r.Upward && previous.Compare(entry) < 0, r.Upward && previous.Compare(entry) > 0:
			previous = &entries[i]
		case previous.Rank == entry.Rank && previous.ID != entry.ID && kindOf[ID]() == reflect.String:
			return fmt.Errorf(`returned the id %q after %q at one rank, but ids must be in order of their bytes: `+
				`give the column or the query a binary collation, such as COLLATE "C"`, appendKeyText(nil, entry.ID), appendKeyText(nil, previous.ID))
		default:
			return errors.New("returned entries that are not beyond After, in order of rank and then id")
		}
	}
	return nil
}
