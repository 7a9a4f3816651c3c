package live

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/tier"
)

const (
	// maxCommits is how far back a stream may resume, and how far behind the loop may fall.
	maxCommits = 10_000
	// commitsAtOnce bounds one query for events.
	commitsAtOnce   = 256
	minHistoryBytes = 1 << 20
	queryTimeout    = 3 * time.Second
)

// history holds the latest commits, so that the loop and all who resume share one read of each.
type history struct {
	cache    *tier.Cache
	db       *store.Store
	maxBytes int64
	// advancing is held while newer commits are added, and extending while older ones are.
	advancing, extending sync.Mutex

	mu sync.Mutex
	// base is the position before the first commit.
	base    tier.Position
	commits []commit
	bytes   int64
	// floor, once the history is full, is the Seq below which it is no use reading.
	floor uint64
	// compacted is the Seq up to which commits have only their news left.
	compacted uint64
}

func newHistory(cache *tier.Cache, db *store.Store, maxBytes int64) *history {
	return &history{cache: cache, db: db, maxBytes: max(maxBytes, minHistoryBytes)}
}

// ends returns the oldest and the newest position that it holds.
func (h *history) ends() (base, head tier.Position) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.commits) == 0 {
		return h.base, h.base
	}
	return h.base, h.commits[len(h.commits)-1].Position
}

// after returns the commits that follow a position, if it holds that. Only the loop may look into them.
func (h *history) after(position tier.Position) (commits []commit, held bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if position.Seq <= h.base.Seq {
		return h.commits, position == h.base
	}
	if next := position.Seq - h.base.Seq; next <= uint64(len(h.commits)) && h.commits[next-1].Position == position {
		return h.commits[next:], true
	}
	return nil, false
}

// hasTouched reports whether the commits after a Seq still say what they touched. Those that were read back don't.
func (h *history) hasTouched(seq uint64) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return seq >= h.compacted
}

// holds reports whether a stream can resume from an id.
func (h *history) holds(id eventID) bool {
	_, told := h.after(id.told.Position)
	_, shown := h.after(id.shown)
	return told && shown
}

// advance adds what the node's cache has applied. If it can't follow on, it starts afresh from there.
func (h *history) advance(ctx context.Context) error {
	h.advancing.Lock()
	defer h.advancing.Unlock()
	if err := h.cache.Ready(ctx); err != nil {
		return err
	}
	cache := tier.AdvancedOf(h.cache)
	goal, _ := cache.Head()
	if goal.Seq == 0 {
		return tier.ErrUnavailable // The cache is starting afresh.
	}
	for {
		_, head := h.ends()
		if head == goal {
			return nil
		}
		next, held := cache.CommitsAfter(head, commitsAtOnce)
		if !held || head.Seq+maxCommits < goal.Seq {
			h.mu.Lock()
			h.base, h.commits, h.bytes, h.floor, h.compacted = goal, nil, 0, 0, goal.Seq
			h.mu.Unlock()
			return nil
		}
		if head.Seq >= goal.Seq || len(next) == 0 {
			return nil
		}
		commits, bytes, err := h.withEvents(ctx, next)
		if err != nil {
			return err
		}
		h.mu.Lock()
		h.commits, h.bytes = append(h.commits, commits...), h.bytes+bytes
		h.trim()
		h.mu.Unlock()
	}
}

// compact keeps only what a replay needs of the commits up to a Seq, so that a flood of likes doesn't shorten the history.
func (h *history) compact(seq uint64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	end := min(seq, h.base.Seq+uint64(len(h.commits)))
	for h.compacted = max(h.compacted, h.base.Seq); h.compacted < end; h.compacted++ {
		h.bytes -= h.commits[h.compacted-h.base.Seq].dropTouched()
	}
}

func (h *history) trim() {
	for len(h.commits) > maxCommits || h.bytes > h.maxBytes {
		oldest := &h.commits[0]
		h.base, h.floor, h.bytes, h.commits = oldest.Position, oldest.Seq, h.bytes-oldest.size(), h.commits[1:]
	}
}

// extendTo tries to make the history hold an id, by reading the log back to it.
func (h *history) extendTo(ctx context.Context, id eventID) error {
	if err := h.cache.Await(ctx, id.shown); err != nil {
		return err
	}
	if err := h.advance(ctx); err != nil || !h.canExtendTo(id.told.Position) {
		return err
	}
	h.extending.Lock()
	defer h.extending.Unlock()
	if !h.canExtendTo(id.told.Position) {
		return nil
	}
	err := h.readBack(ctx, id.told.Position)
	if errors.Is(err, tier.ErrDiverged) {
		return nil
	}
	return err
}

// canExtendTo reports whether a position is before the history, and near enough to read back to.
func (h *history) canExtendTo(from tier.Position) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return from.Seq < h.base.Seq && from.Seq >= h.floor && from.Seq+maxCommits >= h.base.Seq+uint64(len(h.commits))
}

func (h *history) readBack(ctx context.Context, from tier.Position) error {
	base, _ := h.ends()
	var older []commit
	var bytes int64
	for at := from; at.Seq < base.Seq && bytes <= h.maxBytes; at = older[len(older)-1].Position {
		query, cancel := context.WithTimeout(ctx, queryTimeout)
		logged, _, err := h.db.Log().After(query, at)
		cancel()
		if err != nil || len(logged) == 0 {
			return model.Outage(model.ReasonDatabaseUnavailable, err)
		}
		for some := range slices.Chunk(logged[:min(uint64(len(logged)), base.Seq-at.Seq)], commitsAtOnce) {
			commits, size, err := h.withEvents(ctx, some)
			if err != nil {
				return err
			}
			for i := range commits {
				size -= commits[i].dropTouched()
			}
			older, bytes = append(older, commits...), bytes+size
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case len(older) > 0 && older[len(older)-1].Position == h.base:
		h.base, h.commits, h.bytes = from, append(older, h.commits...), h.bytes+bytes
		h.trim()
	case bytes > h.maxBytes:
		h.floor = max(h.floor, older[len(older)-1].Seq)
	}
	return nil
}

// withEvents joins consecutive commits with their stored events.
func (h *history) withEvents(ctx context.Context, logged []tier.Commit) (commits []commit, bytes int64, err error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	var rows []store.CommitEvents
	read := func(ctx context.Context) (err error) {
		rows, err = h.db.EventsAfter(ctx, logged[0].Seq-1, len(logged))
		return err
	}
	if err = read(ctx); err == nil && (len(rows) == 0 || rows[len(rows)-1].Seq < logged[len(logged)-1].Seq) {
		// The last commits have no events, or a standby has yet to get them. A snapshot fails on a standby.
		err = h.db.View(ctx, read)
	}
	if err != nil {
		return nil, 0, model.Outage(model.ReasonDatabaseUnavailable, err)
	}
	events := make(map[tier.Position][]model.Event, len(rows))
	for _, row := range rows {
		events[row.Position] = row.Events
	}
	commits = make([]commit, len(logged))
	for i, from := range logged {
		commits[i] = newCommit(from, events[from.Position])
		bytes += commits[i].size()
	}
	return commits, bytes, nil
}
