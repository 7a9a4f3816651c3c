package tier

import (
	"context"
	"slices"
)

// maxCutAttempts bounds the fetches for lists that are invalidated as fast as they are loaded.
const maxCutAttempts = 4

// tops returns the lists' top spans as they were at one position, so that with a log a merged
// walk never shows an addition to one list without an earlier addition to another. Only while one is
// invalidated over and over, as by a bulk load, does it settle for spans that are each fresh.
func (l *Lists[K, ID]) tops(ctx context.Context, s scope, lists []K) (*Batch[spanKey[K, ID], span[ID]], error) {
	keys := make([]spanKey[K, ID], len(lists))
	for i, list := range lists {
		keys[i] = topSpan[K, ID](list)
	}
	c, batch := l.table.cache, l.table.want(keys)
	if len(lists) < 2 {
		return batch, c.fetch(ctx, s, batch)
	}
	for attempt, since := 1, c.position(); ; attempt++ {
		if err := c.fetch(ctx, s, batch); err != nil || attempt == maxCutAttempts {
			return batch, err
		}
		if since = batch.cut(since, s.now); !slices.Contains(batch.values, nil) {
			return batch, nil
		}
	}
}

// cut brings values that were read since a position to the node's own, which it returns. It drops
// those that must be fetched again.
func (b *Batch[K, V]) cut(since Position, now instant) Position {
	t := b.table
	t.cache.mu.Lock()
	defer t.cache.mu.Unlock()
	for i, key := range b.keys {
		if b.values[i].current() {
			continue
		}
		if cached := t.alive(key, now.nanos); cached != nil {
			b.values[i] = cached
		} else {
			b.values[i], _ = t.replaySince(since, key, t.kind.topic(key), b.values[i], 0)
		}
	}
	return t.cache.journal.head()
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
