package tier

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/puzpuzpuz/xsync/v4"
)

var (
	// ErrUnavailable means that the node could not confirm with the [Log] that it is up to date,
	// or take a snapshot from it.
	ErrUnavailable = errors.New("tier: the change log cannot be reached")
	// ErrBusy means that a load was given up because [Options.MaxLoads] others were running:
	// after a short wait, or at once behind a long queue.
	ErrBusy = errors.New("tier: too many loads at once")
	// ErrClosed means that the cache was closed.
	ErrClosed = errors.New("tier: the cache is closed")
)

// Cache holds collections under one memory budget and keeps them up to date. It is safe for
// concurrent use. Hits take no lock.
type Cache struct {
	options   Options
	started   time.Time
	startedAt int64

	ctx        context.Context
	stop       context.CancelFunc
	workers    sync.WaitGroup
	goroutines goroutinePool

	follower     *follower     // nil without a Log
	sharedWriter *sharedWriter // nil without a Shared
	limiter      loadLimiter
	counters     counters
	// builds are the views being built, by their goroutine's labels.
	builds *xsync.Map[unsafe.Pointer, *build]

	// head is the journal's.
	head atomic.Pointer[Position]
	// pendingMu guards the loads and builds that are under way. It is taken before mu.
	pendingMu sync.Mutex

	// mu orders changes against fills: a value is checked against the journal and stored in one step.
	mu          sync.Mutex
	journal     *journal
	unconfirmed unconfirmedLoads
	memory      memory
	reserved    int64
	collections map[string]iter.Seq[*cell]
	// moved is nil unless someone waits for head to change.
	moved chan struct{}
}

// New makes a cache. With a Log it first reads the log's position, for which it uses ctx.
func New(ctx context.Context, options Options) (*Cache, error) {
	options, err := options.complete()
	if err != nil {
		return nil, err
	}
	c := &Cache{
		options:     options,
		started:     time.Now(),
		limiter:     loadLimiter{permits: make(chan struct{}, options.MaxLoads)},
		builds:      xsync.NewMap[unsafe.Pointer, *build](),
		memory:      memory{topics: map[string]*cell{}, finders: map[string]func(string) *cell{}},
		collections: map[string]iter.Seq[*cell]{},
	}
	c.startedAt = c.started.UnixNano()
	c.journal = c.newJournal(Position{})
	c.publishHead()
	c.ctx, c.stop = context.WithCancel(context.Background())
	c.goroutines = goroutinePool{make(chan func()), c.ctx.Done()}
	if options.Log == nil {
		return c, nil
	}
	c.follower = newFollower(c)
	if err := c.follower.startAfresh(ctx); err != nil {
		c.stop()
		return nil, fmt.Errorf("tier: reading the log: %w", err)
	}
	if options.Shared != nil {
		c.sharedWriter = startSharedWriter(c)
	}
	c.workers.Go(c.follower.run)
	return c, nil
}

// Close stops the cache's goroutines and frees its memory. It closes neither the Log nor Shared.
func (c *Cache) Close() {
	c.pendingMu.Lock()
	c.stop()
	c.pendingMu.Unlock()
	c.workers.Wait()
	c.reset(c.newJournal(Position{}))
}

// reset replaces the journal, and drops the values that the old one vouched for.
func (c *Cache) reset(fresh *journal) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.journal = fresh
	c.dropUnconfirmed()
	c.memory.clear()
	c.publishHead()
}

// publishHead comes after the cells have changed, so that what is read after position is as new as that.
func (c *Cache) publishHead() {
	head := c.journal.head()
	c.head.Store(&head)
	if c.moved != nil {
		close(c.moved)
		c.moved = nil
	}
}

func (c *Cache) position() Position { return *c.head.Load() }

// Apply reports changes to a cache that has no Log. Call it after the database has committed them.
// Reads that start afterwards show them. Patches to one key must be applied in the order that they
// were committed; invalidations may come in any order.
func (c *Cache) Apply(changes ...Change) error {
	if c.follower != nil {
		return errors.New("tier: with a Log, changes go into the log and then to Publish")
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.apply(Commit{Position: Position{Seq: c.journal.head().Seq + 1}, Changes: changes})
	return nil
}

// Publish tells the cache of a commit that this node added to the Log. Call it after the database
// has committed and before acknowledging the write: once it returns, this node's reads show it.
func (c *Cache) Publish(ctx context.Context, commit Commit) error {
	if c.follower == nil {
		return errors.New("tier: without a Log, changes go to Apply")
	}
	if c.sharedWriter != nil {
		c.sharedWriter.announce(commit.Changes)
	}
	// Usually nobody else has committed since, and then Await needs no query.
	c.advance([]Commit{commit})
	return c.Await(ctx, commit.Position)
}

// advance applies the commits that are new, and reports false at one that contradicts the journal.
// Those that it has already let go of don't: Publish may overtake a poll by more than it holds.
func (c *Cache) advance(commits []Commit) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, commit := range commits {
		if commit.follows(c.journal.head()) {
			c.apply(commit)
		} else if commit.Seq >= c.journal.base.Seq && !c.journal.holds(commit.Position) {
			return false
		}
	}
	return true
}

func (c *Cache) apply(commit Commit) {
	for _, change := range commit.Changes {
		c.memory.apply(change)
	}
	now := c.now()
	c.journal.add(commit, now)
	c.publishHead()
	c.makeRoom(now)
}

func (c *Cache) makeRoom(now int64) { c.makeRoomFor(1, now) }

// makeRoomFor evicts once for a number of values that have just been stored.
func (c *Cache) makeRoomFor(added int, now int64) {
	c.counters.evictions.Add(c.memory.shrink(c.options.MaxBytes-c.reserved-c.journal.bytes, added+1, instantAt(now)))
}

// now is in Unix nanoseconds.
func (c *Cache) now() int64 {
	if c.options.Now != nil {
		return c.options.Now().UnixNano()
	}
	return c.startedAt + int64(time.Since(c.started))
}

// register claims a collection's name. A bad one is a mistake in the program, so it panics.
func (c *Cache) register(name string, cells iter.Seq[*cell]) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if name == "" || strings.ContainsAny(name, ":/") || c.collections[name] != nil {
		panic(fmt.Sprintf("tier: the collection name %q must be unique, not empty, and without ':' or '/'", name))
	}
	c.collections[name] = cells
}
