// Package transfer moves a site's data in and out: import, export and backup.
package transfer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/tierfeed/tierfeed/internal/post"
	"github.com/tierfeed/tierfeed/internal/store"
)

const (
	// A chunk holds up every other write, so beside a running node it is brief. Alone, a longer
	// one is much quicker, since each page of a list is then written for many records at once.
	sharedChunkTime = 50 * time.Millisecond
	aloneChunkTime  = 1500 * time.Millisecond

	// A chunk's weight is about the bytes of memory that it takes.
	recordWeight = 200
	// Below minChunkWeight the time is mostly the commit's, which no smaller chunk would save.
	minChunkWeight = 64 << 10
	maxGrowth      = 4
)

// ImportOptions says what to import.
type ImportOptions struct {
	// Files are JSON Lines or CSV. None, or "-", stands for Stdin.
	Files []string
	Stdin io.Reader
	// Map gives the input's name for a field, and Ignore the names to drop.
	Map    map[string]string
	Ignore []string
	Links  post.Links
	// Progress, if it is a terminal, gets progress bars.
	Progress io.Writer

	// runBytes and maxChunk are lowered by tests, and committed lets them act between chunks.
	runBytes, maxChunk int
	committed          func()
}

// Import checks the whole input, and then adds to the site what it doesn't hold yet.
// If it stops half-way, the summary says how far it got.
func Import(ctx context.Context, db *store.Store, opts ImportOptions) (Summary, error) {
	in, err := readInput(ctx, opts)
	if in != nil {
		defer in.close()
	}
	if err == nil {
		err = in.check(ctx, db, opts.Progress)
	}
	if err != nil {
		return Summary{}, fmt.Errorf("%w\nNothing was imported", err)
	}
	bulk, err := db.NewBulk(ctx)
	if err != nil {
		return Summary{}, err
	}
	err = errors.Join(load(ctx, in, bulk, opts), bulk.Close())
	summary := Summary{bulk.Tally}
	if err != nil {
		return summary, fmt.Errorf("the import stopped: %w\nRun it again to finish it", err)
	}
	// These never reached the store.
	summary.Tally[store.KindPost][store.SkippedPresent] += int64(in.repeated.GetCardinality())
	summary.Tally[store.KindTakedown][store.SkippedPresent] = max(in.takedowns-summary.Tally[store.KindTakedown][store.Added], 0)
	return summary, nil
}

// load commits the records in chunks that it sizes by how long the last one took.
func load(ctx context.Context, in *input, bulk *store.Bulk, opts ImportOptions) error {
	bar := newBar(opts.Progress, "Importing", in.recordCount, false)
	defer bar.close()
	var (
		chunk         []store.Record
		group         uint8
		weight, limit = 0, minChunkWeight
	)
	commit := func() error {
		if len(chunk) == 0 {
			return nil
		}
		began := time.Now()
		if err := bulk.Add(ctx, chunk); err != nil {
			return err
		}
		wanted := sharedChunkTime
		if bulk.Alone() {
			wanted = aloneChunkTime
		}
		scaled := int(float64(weight) * min(float64(wanted)/float64(time.Since(began)+1), maxGrowth))
		limit = min(max(scaled, minChunkWeight), bulk.MaxBytes())
		bar.add(len(chunk))
		clear(chunk)
		chunk, weight = chunk[:0], 0
		if opts.committed != nil {
			opts.committed()
		}
		return nil
	}
	err := in.records.each(func(key sortKey, data []byte) error {
		if key.group != group || weight >= limit || len(chunk) == opts.maxChunk {
			if err := commit(); err != nil {
				return err
			}
		}
		if key.group != group {
			group, limit = key.group, minChunkWeight
		}
		record := unpackRecord(data)
		if record.Kind == store.KindPost {
			if in.repeated.Contains(uint64(key.place)) {
				bar.add(1)
				return nil
			}
			record.Post.TakenDown = record.Post.TakenDown || in.takenDown.Contains(uint64(key.place))
			weight += recordWeight
		}
		chunk, weight = append(chunk, record), weight+recordWeight+len(data)
		return nil
	})
	if err != nil {
		return err
	}
	return commit()
}
