package tier

import (
	"context"
	"iter"
	"slices"
)

// Walk yields the entries beyond a place, or from the top if it is nil. Several lists are merged
// in order, and loaded in batches. Entries are loaded as they are needed. An error ends the walk.
func (l *Lists[K, ID]) Walk(ctx context.Context, after *Entry[ID], lists ...K) iter.Seq2[Entry[ID], error] {
	return func(yield func(Entry[ID], error) bool) {
		if err := l.walk(ctx, lists, after, false, yield); err != nil {
			yield(Entry[ID]{}, err)
		}
	}
}

// WalkUp is Walk towards the top: it yields the entries before a place, nearest first.
// Over several lists, it ends at what was their first entry when it began. The loader must honour [Range.Upward].
func (l *Lists[K, ID]) WalkUp(ctx context.Context, before Entry[ID], lists ...K) iter.Seq2[Entry[ID], error] {
	return func(yield func(Entry[ID], error) bool) {
		if err := l.walk(ctx, lists, &before, true, yield); err != nil {
			yield(Entry[ID]{}, err)
		}
	}
}

// walker is a place in one list: a span, less the entries already passed.
type walker[K, ID Key] struct {
	key spanKey[K, ID]
	span[ID]
}

func (l *Lists[K, ID]) walk(ctx context.Context, lists []K, from *Entry[ID], upward bool, yield func(Entry[ID], error) bool) error {
	s, err := l.table.cache.enter(ctx)
	if err != nil {
		return err
	}
	if s.read == nil {
		// The walk's loads share one allowance for the shared tier.
		s.read = &Read{}
	}
	tops, err := l.tops(ctx, s, lists)
	if err != nil {
		return err
	}
	if upward && len(lists) > 1 {
		// Spans read from here on may hold entries that the other lists' spans are too old to match.
		tops.useAll(s)
		newest, unbounded := newestOf(tops.values, *from), yield
		yield = func(entry Entry[ID], _ error) bool { return entry.Compare(newest) >= 0 && unbounded(entry, nil) }
	}
	walkers, err := l.seek(ctx, s, tops, from, upward)
	if err != nil {
		return err
	}
	heap := make(walkerHeap[K, ID], 0, len(walkers))
	for i := range walkers {
		if err := l.refill(ctx, s, &walkers[i]); err != nil {
			return err
		}
		if len(walkers[i].entries) > 0 {
			heap = append(heap, &walkers[i])
		}
	}
	for i := len(heap)/2 - 1; i >= 0; i-- {
		heap.sink(i)
	}
	for ahead := 1; len(heap) > 0 && yield(heap[0].entries[0], nil); {
		first := heap[0]
		if first.entries = first.entries[1:]; len(first.entries) == 0 && len(heap) > 1 && l.lacksNext(s, first) {
			ahead = min(ahead*spanGrowth, len(heap))
			if err := l.loadAhead(ctx, s, heap, ahead); err != nil {
				return err
			}
		}
		if err := l.refill(ctx, s, first); err != nil {
			return err
		}
		if len(first.entries) == 0 {
			heap[0] = heap[len(heap)-1]
			heap = heap[:len(heap)-1]
		}
		heap.sink(0)
	}
	return nil
}

// walkFromOneSpan walks one list from a span of its own, with room for count entries and for some to be removed.
func (l *Lists[K, ID]) walkFromOneSpan(ctx context.Context, list K, after *Entry[ID], count int, yield func(Entry[ID], error) bool) error {
	s, err := l.table.cache.enter(ctx)
	if err != nil {
		return err
	}
	w := walker[K, ID]{key: spanKey[K, ID]{list: list, limit: int32(min(count, longestSpan) + firstSpan)}}
	if after != nil {
		w.key = w.key.from(*after, w.key.limit)
	}
	first, err := l.table.get(ctx, s, w.key)
	if err != nil {
		return err
	}
	s.use(first.origin)
	for w.span = first.value; ; w.entries = w.entries[1:] {
		if err := l.refill(ctx, s, &w); err != nil || len(w.entries) == 0 || !yield(w.entries[0], nil) {
			return err
		}
	}
}

// seek places a walker in each list: in its window where that reaches, else in a span that starts
// at the place. Only the span that is walked becomes a view's part, so that a change at the top of
// a list leaves its deeper pages alone.
func (l *Lists[K, ID]) seek(ctx context.Context, s scope, batch *Batch[spanKey[K, ID], span[ID]], from *Entry[ID], upward bool) ([]walker[K, ID], error) {
	keys := batch.keys
	if from != nil {
		for i := range keys {
			keys[i], batch.values[i] = l.spanAt(s, keys[i], batch.values[i], *from, upward)
		}
		if err := l.table.cache.fetch(ctx, s, batch); err != nil {
			return nil, err
		}
	}
	batch.useAll(s)
	walkers := make([]walker[K, ID], len(keys))
	for i, key := range keys {
		w := &walkers[i]
		w.key, w.span = key, batch.values[i].value
		if from == nil {
			continue
		}
		at, present := slices.BinarySearchFunc(w.entries, *from, key.compare)
		switch {
		case upward && !key.upward:
			w.entries, w.last, w.key.upward = slices.Clone(w.entries[:at]), true, true
			slices.Reverse(w.entries)
		case present:
			w.entries = w.entries[at+1:]
		default:
			w.entries = w.entries[at:]
		}
	}
	return walkers, nil
}

// spanAt follows the cached window from its top to the span that covers a place. Past the window,
// it names one that starts at the place, with no value.
func (l *Lists[K, ID]) spanAt(s scope, key spanKey[K, ID], value *version[span[ID]], place Entry[ID], upward bool) (spanKey[K, ID], *version[span[ID]]) {
	for !value.value.last && place.Compare(value.value.edge) > 0 {
		if key = key.next(value.value); !upward {
			if value = l.table.look(key, s.now); value != nil {
				continue
			}
		}
		key.upward = upward
		return key.from(place, firstSpan), nil
	}
	return key, value
}

// refill moves a walker whose span is used up to the next one that has entries.
func (l *Lists[K, ID]) refill(ctx context.Context, s scope, w *walker[K, ID]) error {
	for len(w.entries) == 0 && !w.last {
		w.key = w.key.next(w.span)
		next, err := l.table.get(ctx, s, w.key)
		if err != nil {
			return err
		}
		s.use(next.origin)
		w.span = next.value
	}
	return nil
}

func (l *Lists[K, ID]) lacksNext(s scope, w *walker[K, ID]) bool {
	return !w.last && l.table.alive(w.key.next(w.span), s.now.nanos) == nil
}

// loadAhead loads together the next spans of the count walkers that will need theirs soonest.
// Without it, a deep walk would wait for a load of each list in turn.
func (l *Lists[K, ID]) loadAhead(ctx context.Context, s scope, heap walkerHeap[K, ID], count int) error {
	due := slices.DeleteFunc(slices.Clone(heap), func(w *walker[K, ID]) bool { return !l.lacksNext(s, w) })
	slices.SortFunc(due, func(a, b *walker[K, ID]) int { return a.key.compare(a.edge, b.edge) })
	keys := make([]spanKey[K, ID], min(count, len(due)))
	for i := range keys {
		keys[i] = due[i].key.next(due[i].span)
	}
	_, err := l.table.getMany(ctx, s, keys)
	return err
}

// walkerHeap keeps first the walker whose next entry comes soonest.
type walkerHeap[K, ID Key] []*walker[K, ID]

func (h walkerHeap[K, ID]) sink(i int) {
	for child := 2*i + 1; child < len(h); i, child = child, 2*child+1 {
		if child+1 < len(h) && h.before(child+1, child) {
			child++
		}
		if !h.before(child, i) {
			return
		}
		h[i], h[child] = h[child], h[i]
	}
}

func (h walkerHeap[K, ID]) before(i, j int) bool {
	return h[i].key.compare(h[i].entries[0], h[j].entries[0]) < 0
}

// maxAlignAttempts bounds the fetches for lists that are invalidated as fast as they are loaded.
const maxAlignAttempts = 4

// tops returns the lists' top spans as they were at one position, so that with a log a merged
// walk never shows an addition to one list without an earlier addition to another. Only while one is
// invalidated over and over, as by a bulk load, does it settle for spans that are each fresh.
func (l *Lists[K, ID]) tops(ctx context.Context, s scope, lists []K) (*Batch[spanKey[K, ID], span[ID]], error) {
	keys := make([]spanKey[K, ID], len(lists))
	for i, list := range lists {
		keys[i] = topSpan[K, ID](list, len(lists))
	}
	c, batch := l.table.cache, l.table.want(keys)
	if len(lists) < 2 {
		return batch, c.fetch(ctx, s, batch)
	}
	for attempt, since := 1, c.position(); ; attempt++ {
		if err := c.fetch(ctx, s, batch); err != nil || attempt == maxAlignAttempts {
			return batch, err
		}
		if since = batch.align(since, s.now); !slices.Contains(batch.values, nil) {
			return batch, nil
		}
	}
}

// align brings values that were read since a position to the node's own, which it returns. It drops
// those that must be fetched again.
func (b *Batch[K, V]) align(since Position, now instant) Position {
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
func newestOf[ID Key](tops []*version[span[ID]], floor Entry[ID]) Entry[ID] {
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
