package main

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize/english"

	"github.com/tierfeed/tierfeed/internal/transfer"
)

type exportCommand struct {
	File string `arg:"" optional:"" help:"Where to write. None, or -, is standard output."`
	storeFlags
}

func (c *exportCommand) Run(ctx context.Context, term terminal) error {
	db, err := c.openExisting(ctx, term)
	if err != nil {
		return err
	}
	defer db.Close()

	if c.File == "" || c.File == "-" {
		_, err := transfer.Export(ctx, db, term.out, term.err)
		return err
	}
	lines, err := transfer.ExportFile(ctx, db, c.File, term.err)
	if err != nil {
		return fmt.Errorf("exporting to %s: %w", c.File, err)
	}
	fmt.Fprintf(term.err, "Exported %s to %s.\n", english.Plural(lines, "record", ""), c.File)
	return nil
}
