package tier_test

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tierfeed/tierfeed/tier"
)

var errDown = errors.New("connection refused")

// gate is a step that a test can hold, slow down or fail.
type gate struct {
	arrivals atomic.Int64
	delay    atomic.Int64
	down     atomic.Bool
	held     atomic.Pointer[chan struct{}]
}

// hold stops all who arrive until release is called.
func (g *gate) hold() (release func()) {
	open := make(chan struct{})
	g.held.Store(&open)
	return func() {
		g.held.CompareAndSwap(&open, nil)
		close(open)
	}
}

// admit lets later arrivals through, while those already held stay.
func (g *gate) admit()                { g.held.Store(nil) }
func (g *gate) slow(by time.Duration) { g.delay.Store(int64(by)) }
func (g *gate) count() int            { return int(g.arrivals.Load()) }

func (g *gate) pass(ctx context.Context) error {
	g.arrivals.Add(1)
	if g.down.Load() {
		return errDown
	}
	if open := g.held.Load(); open != nil {
		select {
		case <-*open:
		case <-ctx.Done():
		}
	}
	if delay := g.delay.Load(); delay > 0 {
		select {
		case <-time.After(time.Duration(delay)):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// tables is one state of the database. A commit replaces the slices that it changes.
type tables struct {
	items map[int]string
	lists map[string][]tier.Entry[int]
	likes map[int][]uint64
}

type logRow struct {
	tier.Commit
	at time.Time
	tables
}

// database keeps every state that it has had, with the commit that made it.
type database struct {
	id   string
	mu   sync.Mutex
	rows []logRow
}

func newDatabase(id string) *database {
	return &database{id: id, rows: []logRow{{
		Commit: tier.Commit{Position: tier.Position{Seq: 1, Token: rand.Uint64()}},
		at:     time.Now(),
		tables: tables{map[int]string{}, map[string][]tier.Entry[int]{}, map[int][]uint64{}},
	}}}
}

func (d *database) backup() []logRow {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clip(d.rows)
}

func (d *database) restore(rows []logRow) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.rows = rows
}

func (d *database) head() logRow {
	rows := d.backup()
	return rows[len(rows)-1]
}

// edit changes the tables and says what it changed.
type edit func(tables) tier.Change

func (d *database) commit(edits ...edit) tier.Commit {
	d.mu.Lock()
	defer d.mu.Unlock()
	last := d.rows[len(d.rows)-1]
	next := logRow{
		Commit: tier.Commit{Position: tier.Position{Seq: last.Seq + 1, Token: rand.Uint64()}, Prev: last.Token},
		at:     time.Now(),
		tables: tables{maps.Clone(last.items), maps.Clone(last.lists), maps.Clone(last.likes)},
	}
	for _, apply := range edits {
		next.Changes = append(next.Changes, apply(next.tables))
	}
	d.rows = append(d.rows, next)
	return next.Commit
}

func setItem(key int, value string) edit {
	return func(t tables) tier.Change {
		t.items[key] = value
		return tier.Invalidate("item", key)
	}
}

func patchItem(key int, value string) edit {
	return func(t tables) tier.Change {
		t.items[key] = value
		return tier.Patch("item", key, []byte(value))
	}
}

func deleteItem(key int) edit {
	return func(t tables) tier.Change {
		delete(t.items, key)
		return tier.Invalidate("item", key)
	}
}

// listItem puts an id into a list, ranked by itself, or takes it out.
func listItem(list string, id int, in bool) edit {
	return func(t tables) tier.Change {
		entry := tier.Entry[int]{Rank: int64(id), ID: id}
		t.lists[list] = withEntry(slices.Clone(t.lists[list]), entry, in)
		if in {
			return tier.Insert("list", list, entry)
		}
		return tier.Remove("list", list, entry)
	}
}

func setLike(viewer int, id uint64, on bool) edit {
	return func(t tables) tier.Change {
		t.likes[viewer] = slices.DeleteFunc(slices.Clone(t.likes[viewer]), func(held uint64) bool { return held == id })
		if on {
			t.likes[viewer] = append(t.likes[viewer], id)
		}
		return tier.Toggle("like", viewer, id, on)
	}
}

func withEntry[ID tier.Key](sorted []tier.Entry[ID], entry tier.Entry[ID], in bool) []tier.Entry[ID] {
	at, present := slices.BinarySearchFunc(sorted, entry, tier.Entry[ID].Compare)
	if present {
		sorted = slices.Delete(sorted, at, at+1)
	}
	if in {
		sorted = slices.Insert(sorted, at, entry)
	}
	return sorted
}

// beyond is a keyset query on a sorted slice.
func beyond[ID tier.Key](sorted []tier.Entry[ID], place *tier.Entry[ID], upward bool, limit int) []tier.Entry[ID] {
	var found []tier.Entry[ID]
	for _, entry := range sorted {
		if place == nil || upward && entry.Compare(*place) < 0 || !upward && entry.Compare(*place) > 0 {
			found = append(found, entry)
		}
	}
	if upward {
		slices.Reverse(found)
	}
	return found[:min(limit, len(found))]
}

func within(ids []uint64, first, last uint64, limit int) (found []uint64) {
	for _, id := range ids {
		if first <= id && id <= last && len(found) < limit {
			found = append(found, id)
		}
	}
	return found
}

// fakeLog is one node's connection to the database. Its gates hold a reply that is already made.
type fakeLog struct {
	*database
	starts, polls gate
	// damaged makes the next poll report that its position is gone.
	damaged atomic.Bool
}

type snapshotKey struct{}

func (l *fakeLog) ID() string { return l.id }

func (l *fakeLog) Start(ctx context.Context, age time.Duration, _ int) (tier.Position, error) {
	rows := l.backup()
	at := len(rows) - 1
	for at > 0 && time.Since(rows[at].at) < age {
		at--
	}
	return rows[at].Position, l.starts.pass(ctx)
}

func (l *fakeLog) After(ctx context.Context, position tier.Position) (commits []tier.Commit, more bool, err error) {
	const rowsPerPoll = 8
	rows, damaged := l.backup(), l.damaged.Swap(false)
	if err := l.polls.pass(ctx); err != nil {
		return nil, false, err
	}
	if damaged || position.Seq-1 >= uint64(len(rows)) || rows[position.Seq-1].Position != position {
		return nil, false, tier.ErrDiverged
	}
	rows = rows[position.Seq:]
	for _, row := range rows[:min(len(rows), rowsPerPoll)] {
		commits = append(commits, row.Commit)
	}
	return commits, len(rows) > rowsPerPoll, nil
}

func (l *fakeLog) Snapshot(ctx context.Context, load func(context.Context) error) (tier.Position, error) {
	head := l.head()
	return head.Position, load(context.WithValue(ctx, snapshotKey{}, head.tables))
}

// fakeShared is a shared tier. Every call passes its gate first.
type fakeShared struct {
	gate
	// deaf loses notices, and deletes too.
	deaf   atomic.Bool
	leased atomic.Int64

	mu        sync.Mutex
	values    map[string]sharedValue
	leases    map[string]time.Time
	listeners []func()
	lookups   [][]string
}

type sharedValue struct {
	bytes   []byte
	expires time.Time
}

func newFakeShared() *fakeShared {
	return &fakeShared{values: map[string]sharedValue{}, leases: map[string]time.Time{}}
}

func (s *fakeShared) call(ctx context.Context, do func()) error {
	if err := s.pass(ctx); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
	return nil
}

func (s *fakeShared) read(keys []string) [][]byte {
	s.lookups = append(s.lookups, keys)
	values := make([][]byte, len(keys))
	for i, key := range keys {
		if value := s.values[key]; time.Now().Before(value.expires) {
			values[i] = value.bytes
		}
	}
	return values
}

func (s *fakeShared) Get(ctx context.Context, keys []string) (values [][]byte, err error) {
	err = s.call(ctx, func() { values = s.read(keys) })
	return values, err
}

func (s *fakeShared) Lease(ctx context.Context, keys []string, ttl time.Duration) (won []bool, values [][]byte, err error) {
	err = s.call(ctx, func() {
		won, values = make([]bool, len(keys)), s.read(keys)
		for i, key := range keys {
			if won[i] = !time.Now().Before(s.leases[key]); won[i] {
				s.leased.Add(1)
				s.leases[key] = time.Now().Add(ttl)
			}
		}
	})
	return won, values, err
}

func (s *fakeShared) Put(ctx context.Context, records []tier.Record) error {
	return s.call(ctx, func() {
		for _, record := range records {
			if record.Value != nil {
				s.values[record.Key] = sharedValue{record.Value, time.Now().Add(record.TTL)}
			}
			delete(s.leases, record.Key)
		}
	})
}

func (s *fakeShared) Delete(ctx context.Context, keys []string) error {
	return s.call(ctx, func() {
		for _, key := range keys {
			if !s.deaf.Load() {
				delete(s.values, key)
			}
		}
	})
}

func (s *fakeShared) Notify(ctx context.Context, _ string) error {
	return s.call(ctx, func() {
		for _, wake := range s.listeners {
			if !s.deaf.Load() {
				wake()
			}
		}
	})
}

func (s *fakeShared) Listen(ctx context.Context, _ string, wake func()) {
	s.mu.Lock()
	s.listeners = append(s.listeners, wake)
	s.mu.Unlock()
	<-ctx.Done()
}

// dump returns the values that are alive.
func (s *fakeShared) dump() map[string]sharedValue {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.values, func(_ string, value sharedValue) bool { return !time.Now().Before(value.expires) })
	return maps.Clone(s.values)
}

func (s *fakeShared) restore(dump map[string]sharedValue) {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.values)
	maps.Copy(s.values, dump)
}

// takeLookups returns the keys of each Get or Lease since the last call.
func (s *fakeShared) takeLookups() (lookups [][]string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	lookups, s.lookups = s.lookups, nil
	return lookups
}
