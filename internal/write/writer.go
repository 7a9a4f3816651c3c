// Package write makes every change to a running site. Requests become commands, which one
// goroutine applies in batches of one transaction each; background jobs send theirs the same way.
//
// Each method checks its input, returns once the change is durable and this node's cache shows it,
// and gives the log's position. After an error that is no refusal it is safe to call again.
package write

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tierfeed/tierfeed/internal/blob"
	"github.com/tierfeed/tierfeed/internal/post"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/tier"
)

const (
	// maxQueued bounds the commands that wait for a batch. More are turned away.
	maxQueued = 4096
	// patience is how long a command may take, queueing included. It outlasts a frozen node's hold
	// on the lock, and still reports an outage within five seconds.
	patience = 4500 * time.Millisecond
)

var (
	errOverloaded = post.Refuse(post.CodeUnavailable, "too many writes are waiting; try again")
	errTimeout    = errors.New("the database did not complete the write in time")
	errClosed     = errors.New("the writer is closed")
)

// Options are a Writer's parts.
type Options struct {
	Store *store.Store
	Cache *tier.Cache
	// Blobs holds images. Without it they are refused.
	Blobs blob.Store
	Links post.Links
	// Logger defaults to [slog.Default].
	Logger *slog.Logger
	// Now defaults to [time.Now]. It dates what is written and decides what is due; timeouts don't use it.
	Now func() time.Time
}

// Writer is a node's one writer.
type Writer struct {
	store  *store.Store
	cache  *tier.Cache
	blobs  blob.Store
	links  post.Links
	logger *slog.Logger
	now    func() time.Time

	queue chan *command
	// These wake a job before its time.
	cleanUpSoon, sweepSoon alarm

	// life ends at Close.
	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup
}

// New starts a writer and its background jobs.
func New(opts Options) *Writer {
	w := start(opts)
	w.startJobs()
	return w
}

// start starts a writer alone.
func start(opts Options) *Writer {
	w := &Writer{
		store: opts.Store, cache: opts.Cache, blobs: opts.Blobs, links: opts.Links,
		logger: cmp.Or(opts.Logger, slog.Default()), now: opts.Now,
		queue: make(chan *command, maxQueued), cleanUpSoon: make(alarm, 1), sweepSoon: make(alarm, 1),
	}
	if w.now == nil {
		w.now = time.Now
	}
	w.life, w.end = context.WithCancel(context.Background())
	queue := w.queue
	w.running.Go(func() { w.writeBatches(queue) })
	return w
}

// Close stops the writer and its jobs. Writes that are still waiting fail.
func (w *Writer) Close() {
	w.end()
	w.running.Wait()
}

// A command is one write on its way through a batch.
type command struct {
	// caller is nil for a job. A batch loads all its callers with one query.
	caller *post.Caller
	// apply makes the change, or refuses before making any. It runs again if its batch is rolled back.
	apply func(*unit) error
	// reaction stands for apply in a like or a fav, since those are applied in bulk.
	reaction *reaction

	// abandoned is set once nobody waits for the answer.
	abandoned atomic.Bool
	// position and err are the answer, and belong to the batch until done is closed.
	position tier.Position
	err      error
	done     chan struct{}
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
	timeout := time.NewTimer(patience)
	defer timeout.Stop()
	select {
	case <-cmd.done:
		return cmd.position, cmd.err
	case <-timeout.C:
		return tier.Position{}, errTimeout
	case <-ctx.Done():
		return tier.Position{}, ctx.Err()
	case <-w.life.Done():
		return tier.Position{}, errClosed
	}
}

// do runs a command that has no caller.
func (w *Writer) do(ctx context.Context, apply func(*unit) error) error {
	_, err := w.submit(ctx, &command{apply: apply})
	return err
}

// ask runs a command that has a result.
func ask[T any](ctx context.Context, w *Writer, c *post.Caller, apply func(*unit) (T, error)) (T, tier.Position, error) {
	var result T
	position, err := w.submit(ctx, &command{caller: c, apply: func(u *unit) (err error) {
		result, err = apply(u)
		return err
	}})
	if err != nil {
		// An abandoned command may still be setting result.
		var none T
		return none, position, err
	}
	return result, position, nil
}

// askAs runs a command for a caller who may write. Unless it is refused, the caller is a user afterwards.
func askAs[T any](ctx context.Context, w *Writer, c *post.Caller, apply func(*unit, actor) (T, error)) (T, tier.Position, error) {
	return ask(ctx, w, c, func(u *unit) (result T, err error) {
		me, err := u.admit(c)
		if err != nil {
			return result, err
		}
		if result, err = apply(u, me); err != nil {
			return result, err
		}
		return result, u.enrol(me)
	})
}

// doAs is askAs without a result.
func (w *Writer) doAs(ctx context.Context, c *post.Caller, apply func(*unit, actor) error) (tier.Position, error) {
	_, position, err := askAs(ctx, w, c, func(u *unit, me actor) (struct{}, error) { return struct{}{}, apply(u, me) })
	return position, err
}

// guard turns a panic into an error.
func guard(run func() error) (err error) {
	defer func() {
		if reason := recover(); reason != nil {
			err = fmt.Errorf("panic: %v\n%s", reason, debug.Stack())
		}
	}()
	return run()
}

func isRefusal(err error) bool {
	_, refusal := errors.AsType[*post.Error](err)
	return refusal
}
