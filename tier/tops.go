package tier

import (
	"context"
	"slices"
)

// maxCutAttempts bounds the fetches for spans that are dropped as fast as they are loaded.
const maxCutAttempts = 3

// tops returns the lists' top spans as they were at one position, so that a merged walk never shows
// an addition to one list without an earlier addition to another. If they don't all stay cached
// long enough, it settles for spans that are each fresh.
func (l *Lists[K, ID]) tops(ctx context.Context, s scope, lists []K) (*Batch[spanKey[K, ID], span[ID]], error) {
	keys := make([]spanKey[K, ID], len(lists))
	for i, list := range lists {
		keys[i] = topSpan[K, ID](list)
	}
	batch := l.table.want(keys)
	for attempt := 1; ; attempt++ {
		err := l.table.cache.fetch(ctx, s, batch)
		if err != nil || len(lists) < 2 || attempt > maxCutAttempts || batch.cut(s.now) {
			return batch, err
		}
	}
}

// cut brings all values to the node's position, and reports false if some must be fetched again.
func (b *Batch[K, V]) cut(now instant) bool {
	b.table.cache.mu.Lock()
	defer b.table.cache.mu.Unlock()
	for i, value := range b.values {
		if !value.current() {
			b.values[i] = b.table.alive(b.keys[i], now.nanos)
		}
	}
	return !slices.Contains(b.values, nil)
}

// newestOf is the first place in any of the top spans, or floor if that comes sooner.
func newestOf[ID Key](tops []*held[span[ID]], floor Entry[ID]) Entry[ID] {
	for _, top := range tops {
		first := floor
		if len(top.value.entries) > 0 {
			first = top.value.entries[0]
		} else if !top.value.last {
			first = top.value.edge
		}
		if first.Compare(floor) < 0 {
			floor = first
		}
	}
	return floor
}
