package main

import (
	"context"
	"fmt"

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
	switch {
	case err != nil:
		return err
	case drifts == 0:
		fmt.Fprintf(term.out, "Checked %d posts: every count is exact.\n", checked)
	case c.Repair:
		fmt.Fprintf(term.out, "Checked %d posts and mended %d counts.\n", checked, drifts)
	default:
		return fmt.Errorf("%d counts have drifted: run `tierfeed check --repair` to mend them", drifts)
	}
	return nil
}
