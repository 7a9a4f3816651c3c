package main

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize/english"

	"github.com/tierfeed/tierfeed/internal/write"
)

type checkCommand struct {
	Repair bool `help:"Mend the counts that have drifted."`
	storeFlags
}

func (c *checkCommand) Run(ctx context.Context, term terminal) error {
	db, err := c.openExisting(ctx, term)
	if err != nil {
		return err
	}
	defer db.Close()

	drifts := 0
	checked, err := write.Check(ctx, db, c.Repair, func(drift write.Drift) {
		drifts++
		fmt.Fprintln(term.out, drift)
	})
	posts, counts := english.Plural(checked, "post", ""), english.Plural(drifts, "count", "")
	switch {
	case err != nil:
		return err
	case drifts == 0:
		fmt.Fprintf(term.out, "Checked %s: every count is exact.\n", posts)
	case c.Repair:
		fmt.Fprintf(term.out, "Checked %s and mended %s.\n", posts, counts)
	default:
		return fmt.Errorf("%s drifted: run `tierfeed check --repair` to mend the drift", counts)
	}
	return nil
}
