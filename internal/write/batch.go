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
	// batchTime is how long a batch goes on starting commands, since it holds up every other node.
	batchTime = 25 * time.Millisecond
)

// writeBatches is the writer's goroutine. What one batch postpones begins the next.
func (w *Writer) writeBatches(queue <-chan *command) {
	var (
		batch []*command
		pace  pacer
	)
	for {
		if len(batch) == 0 {
			select {
			case cmd := <-queue:
				batch = pace.gather(queue, cmd)
			case <-w.life.Done():
				return
			}
		}
		for len(batch) < maxBatch && len(queue) > 0 {
			batch = append(batch, <-queue)
		}
		size, began := requests(batch), time.Now()
		batch = w.commit(batch)
		// Those who queued meanwhile and those just answered can share the next commit.
		pace.committed(min(size+len(queue), maxBatch), began)
	}
}

// requests counts the commands that are not a job's, which would make a lone client look like two.
func requests(batch []*command) (count int) {
	for _, cmd := range batch {
		if cmd.caller != nil {
			count++
		}
	}
	return count
}

// commit answers the commands, but for those that it returns for lack of time. A batch that fails is
// halved until the fault is down to one command.
func (w *Writer) commit(batch []*command) (postponed []*command) {
	postponed, err := w.attempt(batch)
	if err != nil && len(batch) == 1 {
		// The fault may have been its connection's.
		postponed, err = w.attempt(batch)
	}
	switch {
	case err == nil:
		return postponed
	case len(batch) == 1:
		fail(batch, err)
		return nil
	default:
		half := len(batch) / 2
		return slices.Concat(w.commit(batch[:half]), w.commit(batch[half:]))
	}
}

// attempt runs one transaction. An error means that it was rolled back, that nobody has an answer yet,
// and that a command may be to blame.
func (w *Writer) attempt(batch []*command) (postponed []*command, err error) {
	ctx, cancel := context.WithTimeout(w.life, patience)
	defer cancel()
	var (
		applied []*command
		locked  bool
	)
	commit, err := w.store.Update(ctx, func(tx *store.Tx) error {
		locked = true
		return guard(func() (err error) {
			applied, postponed, err = newUnit(ctx, tx, w.now()).applyAll(batch)
			return err
		})
	})
	switch {
	case err == nil:
		// The next batch need not wait for the cache.
		w.running.Go(func() { w.acknowledge(applied, commit) })
		return postponed, nil
	case !locked || ctx.Err() != nil || errors.Is(err, store.ErrUncertain):
		// No command is to blame, or the batch may have been committed: trying again would not help.
		fail(batch, err)
		return nil, nil
	default:
		return nil, err
	}
}

// applyAll applies the commands that someone still waits for. None has been answered, so any order
// is as good as another, and reactions go last, together.
func (u *unit) applyAll(batch []*command) (applied, postponed []*command, err error) {
	if err := u.loadCallers(batch); err != nil {
		return nil, nil, err
	}
	var reactions []*command
	for _, cmd := range batch {
		switch {
		case cmd.abandoned.Load():
		case cmd.wish != nil:
			reactions = append(reactions, cmd)
		case len(applied) > 0 && u.outOfTime():
			postponed = append(postponed, cmd)
		default:
			// A refusal that changed nothing is that command's answer. Any other error spoils the transaction.
			emitted := u.tx.Emitted()
			if cmd.err = cmd.apply(u); cmd.err != nil && (!isRefusal(cmd.err) || u.tx.Emitted() != emitted) {
				return nil, nil, cmd.err
			}
			applied = append(applied, cmd)
		}
	}
	if err := u.react(reactions); err != nil {
		return nil, nil, err
	}
	return append(applied, reactions...), postponed, u.saveGains()
}

// acknowledge answers the commands once this node's reads show their commit.
func (w *Writer) acknowledge(applied []*command, commit tier.Commit) {
	ctx, cancel := context.WithTimeout(w.life, patience)
	defer cancel()
	err := guard(func() error {
		if len(commit.Changes) == 0 {
			// A command that found its work done may have seen another node's commit, which reads here must show too.
			return w.cache.Await(ctx, commit.Position)
		}
		return w.cache.Publish(ctx, commit)
	})
	for _, cmd := range applied {
		if cmd.err == nil {
			cmd.position, cmd.err = commit.Position, err
		}
		close(cmd.done)
	}
}

func fail(batch []*command, err error) {
	for _, cmd := range batch {
		cmd.err = err
		close(cmd.done)
	}
}
