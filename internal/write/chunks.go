package write

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

// A job does its work as a series of short commands, called chunks, which queue with the requests.
// A chunk takes about ten milliseconds, which is all that it holds up other writes for.
const (
	chunkRows = 256
	// chunkRecords is for posts and uploads, which may be large and have many rows.
	chunkRecords = 20
	chunkBytes   = 1 << 20
	// chunkPause lets a writer in another process take the lock between two chunks.
	chunkPause = 2 * time.Millisecond
)

// runChunk runs one of a job's commands, and then pauses.
func (w *Writer) runChunk(ctx context.Context, cmd *command) error {
	if _, err := w.submit(ctx, cmd); err != nil {
		return err
	}
	return sleep(ctx, chunkPause)
}

// forEach makes a job's command that loads and decides for each item.
func forEach[T any](items []T, load func(*state, T), decide func(*state, T) []event) *command {
	return &command{
		removal: true,
		load: func(s *state) {
			for _, item := range items {
				load(s, item)
			}
		},
		decide: func(s *state) (events []event, _ error) {
			for _, item := range items {
				events = append(events, decide(s, item)...)
			}
			return events, nil
		},
	}
}

// change makes a job's command of one event that needs nothing loaded.
func change(e rowEvent) *command {
	return &command{removal: true, load: func(*state) {}, decide: func(*state) ([]event, error) { return []event{e}, nil }}
}

// changeAfter is change for an event that depends on a query. The query runs under the lock, and the
// command has its batch to itself.
func changeAfter[T any](query func(context.Context, store.Reader) (T, error), derive func(*state, T)) *command {
	var found T
	cmd := change(func(s *state) { derive(s, found) })
	cmd.query = func(ctx context.Context, db store.Reader) (err error) {
		found, err = query(ctx, db)
		return err
	}
	return cmd
}

// eventIf gives the event if the condition holds.
func eventIf(condition bool, e event) []event { return ifElse(condition, []event{e}, nil) }

// pages yields a list's entries from its top, size at a time. Each page is a query of its own.
func (w *Writer) pages(ctx context.Context, list model.List, size int) iter.Seq2[[]model.Entry, error] {
	return func(yield func([]model.Entry, error) bool) {
		for next := (store.Range{List: list, Limit: size}); ; {
			found, err := w.store.Entries(ctx, []store.Range{next})
			if err != nil {
				yield(nil, err)
				return
			}
			page := found[0]
			if len(page) == 0 || !yield(page, nil) || len(page) < size {
				return
			}
			next.After = &page[size-1]
		}
	}
}

// scan hands visit a list's entries, until it returns false.
func (w *Writer) scan(ctx context.Context, list model.List, visit func(model.Entry) bool) error {
	const pageSize = 4000
	for page, err := range w.pages(ctx, list, pageSize) {
		if err != nil {
			return err
		}
		for _, entry := range page {
			if !visit(entry) {
				return nil
			}
		}
	}
	return nil
}

// inChunks appends the commands that forEach makes of the items, a chunk for each.
func inChunks[T any](commands []*command, items []T, load func(*state, T), decide func(*state, T) []event) []*command {
	for chunk := range slices.Chunk(items, chunkRows/2) {
		commands = append(commands, forEach(chunk, load, decide))
	}
	return commands
}

// upToChunkBytes returns the first items, up to the one that passes chunkBytes.
func upToChunkBytes[T any](items []T, size func(T) int64) []T {
	var bytes int64
	for i, item := range items {
		if bytes += size(item); bytes >= chunkBytes {
			return items[:i+1]
		}
	}
	return items
}

// each calls do for the items in order, and stops at its first error.
func each[T any](ctx context.Context, items []T, do func(context.Context, T) error) error {
	for _, item := range items {
		if err := do(ctx, item); err != nil {
			return err
		}
	}
	return nil
}

// A removal finds one chunk of one sort of record, and gives the command that removes it, or nil.
type removal func() (*command, error)

// removing makes a removal of a query, and the function that makes a command of its rows.
func removing[T any](find func() ([]T, error), remove func([]T) *command) removal {
	return func() (*command, error) {
		found, err := find()
		if err != nil || len(found) == 0 {
			return nil, err
		}
		return remove(found), nil
	}
}

// removeChunk runs the first of the removals that finds something, and reports if none did.
func (w *Writer) removeChunk(ctx context.Context, removals ...removal) (finished bool, err error) {
	for _, find := range removals {
		if cmd, err := find(); err != nil {
			return false, err
		} else if cmd != nil {
			return false, w.runChunk(ctx, cmd)
		}
	}
	return true, nil
}
