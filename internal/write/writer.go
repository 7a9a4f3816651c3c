// Package write makes every change to a running site. Requests become commands, which one
// goroutine takes in batches through four steps: load, decide, derive, save. Background jobs send
// theirs the same way, and an import takes the same steps.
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
	"time"

	"github.com/tierfeed/tierfeed/internal/blob"
	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/tier"
)

// Options are a Writer's parts.
type Options struct {
	Store *store.Store
	Cache *tier.Cache
	// Blobs holds images. Without it they are refused.
	Blobs blob.Store
	Links model.Links
	// Kinds are the reactions that users may give.
	Kinds model.Kinds
	// HotFormula is from [ParseHotFormula].
	HotFormula *HotFormula
	// Logger defaults to [slog.Default].
	Logger *slog.Logger
}

// Writer is a node's one writer.
type Writer struct {
	store      *store.Store
	cache      *tier.Cache
	blobs      blob.Store
	links      model.Links
	kinds      model.Kinds
	logger     *slog.Logger
	hotFormula *HotFormula

	queue chan *command
	// These wake a job before its time.
	cleanUpSoon, sweepSoon trigger
	// rewriting keeps the sweep from deleting a blob that is about to be written again.
	rewriting sync.Mutex
	// ranking keeps the job from storing an older ranking over that of RankNow.
	ranking sync.Mutex

	// ctx ends at Close.
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
}

// New starts a writer and its background jobs.
func New(opts Options) *Writer {
	w := start(opts)
	w.running.Go(w.superviseJobs)
	return w
}

// start starts a writer without its jobs.
func start(opts Options) *Writer {
	w := &Writer{
		store: opts.Store, cache: opts.Cache, blobs: opts.Blobs, links: opts.Links, kinds: opts.Kinds,
		logger: cmp.Or(opts.Logger, slog.Default()), hotFormula: opts.HotFormula,
		queue: make(chan *command, maxQueued), cleanUpSoon: make(trigger, 1), sweepSoon: make(trigger, 1),
	}
	w.ctx, w.cancel = context.WithCancel(context.Background())
	queue := w.queue // A test may replace the field.
	w.running.Go(func() { w.writeBatches(queue) })
	return w
}

// Close stops the writer and its jobs. Writes that are still waiting fail.
func (w *Writer) Close() {
	w.cancel()
	w.running.Wait()
}

func (w *Writer) now() time.Time { return w.store.Now() }

var errPanic = errors.New("panic")

// catchPanic turns a panic into an error. The writer's own goroutines have no request's handler above
// them to recover, so a bug in one command would otherwise end the node.
func catchPanic(run func() error) (err error) {
	defer func() {
		if reason := recover(); reason != nil {
			err = fmt.Errorf("%w: %v\n%s", errPanic, reason, debug.Stack())
		}
	}()
	return run()
}
