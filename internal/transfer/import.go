// Package transfer moves a site's data in and out: import, export and backup.
package transfer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/internal/write"
)

// ImportOptions says what to import.
type ImportOptions struct {
	// Files are JSON Lines or CSV. None, or "-", stands for Stdin.
	Files []string
	Stdin io.Reader
	// Map gives the input's name for a field, and Ignore the names to drop.
	Map    map[string]string
	Ignore []string
	// Type is that of a table's rows, which are otherwise posts, and of JSON lines that give none.
	Type string
	// Dialect is csv, postgres or mysql. Without one, what they would read differently is refused.
	Dialect string
	// Null is a cell that stands for no value, as an empty one does.
	Null string
	// Reactions, if not empty, are the only kinds that may be new to the site, as in "like|down,🎉".
	Reactions string
	// PublicEmails allows a site its first id that is shaped like an e-mail address.
	PublicEmails bool
	Links        model.Links
	// Progress, if it is a terminal, gets progress bars.
	Progress io.Writer

	// runBytes and maxChunk are lowered by tests, and committed lets them act between chunks.
	runBytes, maxChunk int
	committed          func()
}

// Import checks the whole input, and then adds to the site what it doesn't hold yet.
// If it stops half-way, the summary says how far it got.
func Import(ctx context.Context, db *store.Store, opts ImportOptions) (Summary, error) {
	in, err := readInput(ctx, opts, db.Now)
	if in != nil {
		defer in.close()
	}
	if err == nil && !opts.PublicEmails {
		err = in.checkEmailID(ctx, db)
	}
	if err == nil {
		err = in.check(ctx, db, opts.Progress)
	}
	if err == nil {
		err = in.records.finish()
	}
	if err != nil {
		return Summary{}, fmt.Errorf("%w\nNothing was imported", err)
	}
	importer, err := write.NewImporter(ctx, db)
	if err != nil {
		return Summary{}, err
	}
	err = errors.Join(load(ctx, in, db, importer, opts), importer.Close(ctx))
	summary := Summary{Tally: importer.Tally}
	if err != nil {
		return summary, fmt.Errorf("the import stopped: %w\nRun it again to finish it", err)
	}
	summary.NewKinds = strings.Join(in.newKinds, ", ")
	// These never reached the store.
	for kind, count := range in.repeats {
		summary.Tally[kind][write.SkippedPresent] += count
	}
	summary.Tally[store.KindTakedown][write.SkippedPresent] = max(in.takedowns-summary.Tally[store.KindTakedown][write.Added], 0)
	return summary, nil
}
