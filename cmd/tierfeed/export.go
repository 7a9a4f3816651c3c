package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/tierfeed/tierfeed/internal/disk"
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

	var lines int64
	export := func(w io.Writer) (err error) {
		lines, err = transfer.Export(ctx, db, w, term.err)
		return err
	}
	if c.File == "" || c.File == "-" {
		return export(term.out)
	}
	if err := writeFile(c.File, export); err != nil {
		return fmt.Errorf("exporting to %s: %w", c.File, err)
	}
	fmt.Fprintf(term.err, "Exported %s to %s.\n", transfer.Count(lines, "record"), c.File)
	return nil
}

// writeFile keeps an older file until the new one is whole. A pipe, a device or a link is written through.
func writeFile(path string, write func(io.Writer) error) error {
	if info, err := os.Lstat(path); err != nil || info.Mode().IsRegular() {
		return disk.Replace(path, write)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}
