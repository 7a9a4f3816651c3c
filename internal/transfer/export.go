package transfer

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/tierfeed/tierfeed/internal/disk"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/internal/transfer/jsonl"
)

// Export writes one snapshot of the site as JSON Lines that [Import] reads, and counts the lines.
// Progress, if it is a terminal, gets a progress bar.
func Export(ctx context.Context, db *store.Store, w, progress io.Writer) (lines int, err error) {
	var total int64
	if isTerminal(progress) && !isTerminal(w) {
		if total, err = db.EstimateRecords(ctx); err != nil {
			return 0, err
		}
	}
	bar := newBar(progress, "Exporting", total, countItems)
	defer bar.close()

	out := bufio.NewWriterSize(w, bufferSize)
	var encoder jsonl.Encoder
	err = db.Dump(ctx, func(record *store.Record) error {
		line, err := encoder.Line(record)
		if err != nil {
			return err
		}
		lines++
		bar.add(1)
		_, err = out.Write(line)
		return err
	})
	if err != nil {
		return 0, err
	}
	return lines, out.Flush()
}

// ExportFile is [Export] to a file. It keeps an older one, or the one that a link names, until the
// new one is whole. A pipe or a device is written through.
func ExportFile(ctx context.Context, db *store.Store, path string, progress io.Writer) (lines int, err error) {
	export := func(w io.Writer) (err error) {
		lines, err = Export(ctx, db, w, progress)
		return err
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if filepath.Base(path) == store.FileName {
		return 0, errors.New("that is the name of a site's database; name the file to write, and the site with --data")
	}
	if info, err := os.Lstat(path); err != nil || info.Mode().IsRegular() {
		err = disk.Replace(path, export)
		return lines, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return 0, err
	}
	err = errors.Join(export(file), file.Close())
	return lines, err
}
