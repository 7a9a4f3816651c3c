package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/dustin/go-humanize/english"

	"github.com/tierfeed/tierfeed/internal/app"
	"github.com/tierfeed/tierfeed/internal/transfer"
)

type backupCommand struct {
	Dir string `arg:"" help:"A new or empty folder, which 'serve --data' can open afterwards."`
	storeFlags
	blobFlags
}

func (c *backupCommand) Run(ctx context.Context, term terminal) error {
	switch {
	case c.DB != "":
		return errors.New("backup copies only a --data folder. Back up --db with the database's own tool " +
			"(pg_dump, or mysqldump --single-transaction) or with `tierfeed export FILE`, and then copy the folder or bucket at --blobs")
	case c.Blobs != "" && !samePath(c.Blobs, app.ImageDir(c.Data)):
		return errors.New("backup copies only the images in --data. With --blobs elsewhere, run `tierfeed export FILE`, " +
			"and then copy that folder or bucket with its own tool (rsync, or rclone sync)")
	}
	db, err := c.openExisting(ctx, term)
	if err != nil {
		return err
	}
	defer db.Close()

	summary, err := transfer.Backup(ctx, db, transfer.BackupOptions{Data: c.Data, Target: c.Dir, Progress: term.err})
	if err != nil {
		return err
	}
	fmt.Fprintf(term.out, "Copied the database and %s to %s. To use it: tierfeed serve --data %[2]s\n",
		english.Plural(summary.Images, "image", ""), c.Dir)
	if summary.Lost > 0 {
		return fmt.Errorf("the backup lacks %s that %s does not hold; if the site runs with --blobs, copy that folder or bucket too",
			english.Plural(summary.Lost, "image", ""), app.ImageDir(c.Data))
	}
	return nil
}

func samePath(a, b string) bool {
	first, errFirst := filepath.Abs(a)
	second, errSecond := filepath.Abs(b)
	return errFirst == nil && errSecond == nil && first == second
}
