// Package events reads the events that each commit stores, by cursor and in commit order, and waits
// for new ones without a query.
package events

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/tier"
)

const (
	// maxReads leaves most of the database's connections to the cache's loads.
	maxReads    = 2
	readTimeout = 3 * time.Second
	// A commit holds from one event to a thousand, so a read begins with few commits and goes by those.
	firstCommits = 16
)

// ErrGone means that events after a cursor have expired, or that a restore undid the cursor's commit.
var ErrGone = errors.New("the cursor is older than the events that are kept, or a restore undid it")

// Event is a stored event.
type Event struct {
	model.Event
	// Cursor is the place just after the event, and so also names it.
	Cursor Cursor
	// Time is its commit's, in Unix microseconds.
	Time int64
}

// Reader reads a site's events. It has no goroutine, and is safe for concurrent use.
type Reader struct {
	db      *store.Store
	cache   *tier.Cache
	permits chan struct{}
}

// NewReader returns a reader that learns of new commits from the cache.
func NewReader(db *store.Store, cache *tier.Cache) *Reader {
	return &Reader{db: db, cache: cache, permits: make(chan struct{}, maxReads)}
}

// Oldest returns the cursor before the oldest event that is kept.
func (r *Reader) Oldest(ctx context.Context) (Cursor, error) { return r.end(ctx, r.db.ExpiredEvents) }

// Latest returns the cursor after the newest event.
func (r *Reader) Latest(ctx context.Context) (Cursor, error) {
	return r.end(ctx, func(ctx context.Context) (tier.Position, error) { return r.db.LatestEvents(ctx, math.MaxInt64) })
}

func (r *Reader) end(ctx context.Context, load func(context.Context) (tier.Position, error)) (c Cursor, err error) {
	err = r.query(ctx, func(ctx context.Context) (err error) {
		c.Position, err = load(ctx)
		return err
	})
	return c, err
}

// Read returns the limit events that follow a cursor, or as many as there are. When it returns, this
// node's reads show them.
func (r *Reader) Read(ctx context.Context, after Cursor, limit int) (events []Event, err error) {
	read := func(ctx context.Context) (err error) {
		events, err = r.load(ctx, after, limit)
		return err
	}
	err = r.query(ctx, func(ctx context.Context) error {
		if err := read(ctx); !errors.Is(err, ErrGone) {
			return err
		}
		// A snapshot fails on a standby, which may only be behind.
		return r.db.View(ctx, read)
	})
	if err != nil || len(events) == 0 {
		return nil, err
	}
	last := events[len(events)-1].Cursor.Position
	if head, _ := tier.AdvancedOf(r.cache).Head(); last.Seq > head.Seq {
		if err := r.cache.Await(ctx, last); err != nil {
			return nil, outage(err)
		}
	}
	return events, nil
}

// query runs load when it has a permit.
func (r *Reader) query(ctx context.Context, load func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	select {
	case r.permits <- struct{}{}:
		defer func() { <-r.permits }()
		return outage(load(ctx))
	case <-ctx.Done():
		return model.Outage(model.ReasonOverloaded, ctx.Err())
	}
}

func outage(err error) error {
	if errors.Is(err, ErrGone) {
		return err
	}
	return model.Outage(model.ReasonDatabaseUnavailable, err)
}

// load begins each query at the cursor's own commit, which proves that nothing after it is missing.
func (r *Reader) load(ctx context.Context, after Cursor, limit int) (events []Event, err error) {
	for count := min(firstCommits, limit); ; {
		commits, err := r.db.EventsAfter(ctx, max(after.Seq, 1)-1, count+1)
		if err != nil {
			return nil, err
		}
		if !holds(commits, after) {
			return nil, ErrGone
		}
		before := len(events)
		if events = appendEvents(events, commits, after, limit); len(events) == limit || len(commits) <= count {
			return events, nil
		}
		after = events[len(events)-1].Cursor
		count = min((limit-len(events))*count/(len(events)-before)+1, firstCommits*count)
	}
}

// holds reports whether commits begin at the cursor.
func holds(commits []store.CommitEvents, c Cursor) bool {
	if c == (Cursor{}) {
		return len(commits) == 0 || !commits[0].Expired()
	}
	return len(commits) > 0 && commits[0].Position == c.Position && (c.Index == 0 || c.Index < len(commits[0].Events))
}

func appendEvents(events []Event, commits []store.CommitEvents, after Cursor, limit int) []Event {
	for _, commit := range commits {
		first := 0
		if commit.Seq == after.Seq {
			if first = after.Index; first == 0 {
				continue
			}
		}
		for i := first; i < len(commit.Events) && len(events) < limit; i++ {
			events = append(events, Event{commit.Events[i], Cursor{commit.Position, (i + 1) % len(commit.Events)}, commit.Time})
		}
	}
	return events
}
