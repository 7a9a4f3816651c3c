package write

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/tier"
)

const (
	maxBatch = 512
	// A batch takes no more commands once their text passes batchBytes, and no more of one caller's
	// once theirs passes callerBytes. So nobody's long posts hold up the others' for long.
	batchBytes  = 2 << 20
	callerBytes = 256 << 10
	// longWait for the lock means that other nodes are queueing for it.
	longWait = 10 * time.Millisecond
)

// writeBatches is the writer's goroutine. What one batch postpones begins the next.
func (w *Writer) writeBatches(queue <-chan *command) {
	var (
		waiting []*command
		group   groupCommit
	)
	for {
		if len(waiting) == 0 {
			select {
			case cmd := <-queue:
				waiting = group.gather(queue, cmd, group.yield())
			case <-w.ctx.Done():
				return
			}
		}
		locked := w.lockEarly()
		// Looking past one batch's worth finds the commands that wait behind one caller's flood.
		for len(waiting) < 2*maxBatch && len(queue) > 0 {
			waiting = append(waiting, <-queue)
		}
		size, began := requests(waiting), time.Now()
		batch, later := nextBatch(waiting)
		waiting = append(w.commit(batch, locked), later...)
		// Those who queued meanwhile and those just answered can share the next commit.
		group.committed(min(size+len(queue), maxBatch), began)
	}
}

// lockEarly takes the lock before the batch is chosen, if the last wait for it was long. That costs a
// round trip, but the commands that arrive during the wait are spared a second one.
func (w *Writer) lockEarly() *store.Tx {
	if w.store.Embedded() || w.store.LockWait() < longWait {
		return nil
	}
	ctx, cancel := context.WithTimeout(w.ctx, writeTimeout)
	defer cancel()
	tx, _ := w.store.Begin(ctx, func(*store.Tx) {}) // The batch tries again, and reports a failure.
	return tx
}

// requests counts the commands that have a caller. Counting a job's too would make one client look like two.
func requests(batch []*command) (count int) {
	for _, cmd := range batch {
		if cmd.caller != nil {
			count++
		}
	}
	return count
}

// textBudget shares out the text of one batch among users, whom K names.
type textBudget[K comparable] struct {
	total  int
	byUser map[K]int
}

// take reports whether a user has room for more text, and if so counts it. A user's first always fits
// in a batch that is not full.
func (b *textBudget[K]) take(user K, size int) bool {
	if size == 0 {
		return true
	} else if b.total > batchBytes || b.byUser[user] > callerBytes {
		return false
	}
	if b.byUser == nil {
		b.byUser = map[K]int{}
	}
	b.total += size
	b.byUser[user] += size
	return true
}

// nextBatch picks, in order, the commands that fit in one batch. It drops those that nobody waits for.
// A command with a query of its own goes alone, so that it neither slows nor fails any other.
func nextBatch(waiting []*command) (batch, later []*command) {
	var budget textBudget[string]
	for _, cmd := range waiting {
		switch {
		case cmd.abandoned.Load():
		case len(batch) == maxBatch, len(batch) > 0 && (cmd.query != nil || batch[0].query != nil), !budget.take(cmd.user, cmd.size):
			later = append(later, cmd)
		default:
			batch = append(batch, cmd)
		}
	}
	return batch, later
}

// commit runs a batch and answers its commands, except for those that it postpones. If the database
// rejects the batch or a rule panics, it is halved until the command at fault is alone. locked may be nil.
func (w *Writer) commit(batch []*command, locked *store.Tx) (postponed []*command) {
	if locked != nil {
		defer locked.Close()
	}
	if len(batch) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(w.ctx, writeTimeout)
	defer cancel()
	var (
		decided []*command
		commit  tier.Commit
	)
	err := catchPanic(func() error {
		attempt := func() (err error) {
			for range 2 {
				decided, postponed, commit, err = transact(ctx, w.store, locked, batch)
				locked = nil
				// Any other error is a connection that was lost before the commit was sent.
				if err == nil || ctx.Err() != nil || errors.Is(err, store.ErrUncertain) || errors.Is(err, store.ErrRejected) {
					break
				}
			}
			return err
		}
		if slices.ContainsFunc(batch, func(cmd *command) bool { return !cmd.removal }) {
			return w.store.Adding(attempt)
		}
		// On a full disk, halving leaves the removals by themselves.
		return w.store.Removing(ctx, attempt)
	})
	switch {
	case err == nil:
		// The next batch need not wait for the cache.
		w.running.Go(func() { w.acknowledge(decided, commit) })
		return postponed
	case len(batch) > 1 && (errors.Is(err, store.ErrRejected) || errors.Is(err, errPanic)):
		half := len(batch) / 2
		return slices.Concat(w.commit(batch[:half], nil), w.commit(batch[half:], nil))
	default:
		for _, cmd := range batch {
			cmd.err = err
			close(cmd.done)
		}
		return nil
	}
}

// transact takes a batch through the write path: load, decide, derive, save. That is three round
// trips: the lock and what the commands name, what those rows reveal, and the changes with the commit.
// tx, if it is set, has the lock already.
func transact(ctx context.Context, db *store.Store, tx *store.Tx, batch []*command) (decided, postponed []*command, commit tier.Commit, err error) {
	var s *state
	load := func() {
		for _, cmd := range batch {
			cmd.load(s)
		}
	}
	start := func(tx *store.Tx) {
		s = &state{Rows: tx.Rows}
		load()
	}
	if tx != nil {
		start(tx)
	} else if tx, err = db.Begin(ctx, start); err != nil {
		return nil, nil, commit, err
	}
	defer tx.Close()
	s.begin(tx.Now)
	if err := loadAll(ctx, tx, load); err != nil {
		return nil, nil, commit, err
	}
	for _, cmd := range batch {
		if cmd.query != nil {
			if err := cmd.query(ctx, tx.Reader()); err != nil {
				return nil, nil, commit, outage(err)
			}
		}
	}
	decided, postponed = s.decideAll(batch)
	s.finish()
	commit, err = tx.Commit(ctx)
	return decided, postponed, commit, err
}

// loadAll fetches what want asks for, until it asks for nothing new.
func loadAll(ctx context.Context, tx *store.Tx, want func()) error {
	for {
		want()
		if more, err := tx.Load(ctx); err != nil || !more {
			return err
		}
	}
}

// decideAll decides each command, and derives from its events before the next. One that needs a
// row which was not loaded, as when a command before it changed what it needs, is postponed.
func (s *state) decideAll(batch []*command) (decided, postponed []*command) {
	for i, cmd := range batch {
		// Its caller has been told of a failure, and may have gone on to write something else.
		if cmd.abandoned.Load() {
			continue
		}
		events, refusal := cmd.decide(s)
		if s.Missed && i > 0 {
			s.Missed, postponed = false, append(postponed, cmd)
			continue
		}
		cmd.err, s.actor, decided = refusal, cmd.caller, append(decided, cmd)
		if refusal != nil {
			events = nil
		}
		s.derive(events...)
	}
	return decided, postponed
}

// acknowledge answers the commands once this node's reads show their commit.
func (w *Writer) acknowledge(decided []*command, commit tier.Commit) {
	ctx, cancel := context.WithTimeout(w.ctx, writeTimeout)
	defer cancel()
	err := catchPanic(func() error {
		if len(commit.Changes) == 0 {
			// A command that found its work done may have seen another node's commit, which reads here must show too.
			return outage(w.cache.Await(ctx, commit.Position))
		}
		return outage(w.cache.Publish(ctx, commit))
	})
	for _, cmd := range decided {
		if cmd.err == nil {
			cmd.position, cmd.err = commit.Position, err
		}
		close(cmd.done)
	}
}
