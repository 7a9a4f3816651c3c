package write

import (
	"context"
	"errors"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/tier"
)

const (
	// maxQueued bounds the commands that wait for a batch. More are turned away.
	maxQueued = 4096
	// writeTimeout is how long a command may take, queueing included. It is longer than a frozen node
	// can hold the lock, and short enough to report an outage within five seconds.
	writeTimeout = 4500 * time.Millisecond
)

var (
	errOverloaded = model.Refuse(model.ReasonOverloaded, "too many writes are waiting; try again")
	errTimeout    = outage(errors.New("the database did not complete the write in time"))
	errClosed     = outage(errors.New("the writer is closed"))
	errSuspended  = model.Refuse(model.ReasonSuspended, "this user is suspended")
)

func outage(err error) error { return model.Outage(model.ReasonDatabaseUnavailable, err) }

// A rule is one kind of write, with a result of type T. Neither of its functions does I/O, and both
// may run again.
type rule[T any] struct {
	// load names, by calling Want, the rows that decide and its events will read. It is called again
	// after each round trip, until it wants nothing new. So it can use a row that has arrived to name
	// the next, such as a post's author. me.Num is zero until the caller's own row has arrived.
	load func(s *state, me store.User)
	// decide gives events or a refusal. It changes no row, and sees the commands before it in its batch.
	decide func(s *state, me actor) (T, []event, error)
	// size is the bytes of text that the write adds. They count against the caller's share of a batch,
	// or against owner's if there is no caller.
	size  int
	owner int64
	// forSuspended lets a suspended caller through.
	forSuspended bool
	// removal marks a write that frees more space than it takes, and so may run on a full disk.
	removal bool
}

// none is the result of a rule that has only success to report.
type none = struct{}

// An actor is a command's caller. One who is new has the next free number, and becomes a user only
// if the command is not refused.
type actor struct {
	store.User
	caller *model.Caller
	isNew  bool
}

// viewer leaves Service unset: a service can read every post, but writes only where a moderator could.
func (a actor) viewer() model.Viewer { return model.Viewer{Num: a.Num, Moderator: a.caller.Moderator} }

// A command is one write on its way through a batch.
type command struct {
	// caller is nil for a job, and for an upload, which its ticket vouches for.
	caller *model.Caller
	// user names whose share of a batch size counts against.
	user    string
	size    int
	removal bool
	// query, if set, runs once before the batch is decided. It costs round trips of its own.
	query  func(context.Context, store.Reader) error
	load   func(*state)
	decide func(*state) ([]event, error)

	// abandoned is set once nobody waits for the answer.
	abandoned atomic.Bool
	// position and err are the answer, and belong to the batch until done is closed.
	position tier.Position
	err      error
	done     chan struct{}
}

// command binds the rule to a caller, who may be nil, and to a place for its result.
func (r rule[T]) command(c *model.Caller, result *T) *command {
	cmd := &command{caller: c, size: r.size, removal: r.removal}
	if c != nil {
		cmd.user = c.ID
	} else {
		cmd.user = "\x00" + strconv.FormatInt(r.owner, 10) // No id holds a NUL.
	}
	cmd.load = func(s *state) {
		var me store.User
		if c != nil {
			me = s.wantUser(c.ID)
		}
		r.load(s, me)
	}
	cmd.decide = func(s *state) (events []event, err error) {
		var me actor
		if c != nil {
			if me, err = s.admit(c, r.forSuspended); err != nil {
				return nil, err
			}
		}
		if *result, events, err = r.decide(s, me); err == nil && me.isNew {
			events = append([]event{userEvent{after: s.rowOf(me)}}, events...)
		}
		return events, err
	}
	return cmd
}

// admit finds a caller, or refuses one who may not write.
func (s *state) admit(c *model.Caller, evenIfSuspended bool) (actor, error) {
	me := actor{User: s.user(c.ID), caller: c}
	if err := (model.Account{Num: me.Num, ErasedAt: me.ErasedAt}).Admits(c); err != nil {
		return me, err
	}
	if me.State == store.Suspended && !evenIfSuspended && !c.Admin {
		return me, errSuspended
	}
	if me.isNew = me.Num == 0; me.isNew {
		me.Num = s.Site.LastUser + 1
	}
	return me, nil
}

// run has a rule applied for a caller, and waits for its result.
func run[T any](ctx context.Context, w *Writer, c *model.Caller, r rule[T]) (T, tier.Position, error) {
	var result T
	position, err := w.submit(ctx, r.command(c, &result))
	if err != nil {
		// An abandoned command may still be setting result.
		return *new(T), position, err
	}
	return result, position, nil
}

// do is run without a result.
func (w *Writer) do(ctx context.Context, c *model.Caller, r rule[none]) (tier.Position, error) {
	return w.submit(ctx, r.command(c, new(none)))
}

// submit queues a command and waits for its answer.
func (w *Writer) submit(ctx context.Context, cmd *command) (tier.Position, error) {
	cmd.done = make(chan struct{})
	select {
	case w.queue <- cmd:
	default:
		return tier.Position{}, errOverloaded
	}
	defer cmd.abandoned.Store(true)
	timeout := time.NewTimer(writeTimeout)
	defer timeout.Stop()
	select {
	case <-cmd.done:
		return cmd.position, cmd.err
	case <-timeout.C:
		return tier.Position{}, errTimeout
	case <-ctx.Done():
		return tier.Position{}, outage(ctx.Err())
	case <-w.ctx.Done():
		return tier.Position{}, errClosed
	}
}

// runReadOnly is run for a rule that gives no events. It reads a snapshot, and leaves the lock to writers.
func runReadOnly[T any](ctx context.Context, w *Writer, c *model.Caller, r rule[T]) (result T, position tier.Position, err error) {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	cmd := r.command(c, &result)
	position, err = w.store.Inspect(ctx, func(ctx context.Context, tx *store.Tx) error {
		s := &state{Rows: tx.Rows, now: w.now()}
		if err := loadAll(ctx, tx, func() { cmd.load(s) }); err != nil {
			return err
		}
		_, err := cmd.decide(s)
		return err
	})
	if err == nil {
		// The position may be another node's commit, which reads here must show from now on.
		err = outage(w.cache.Await(ctx, position))
	}
	return result, position, err
}
