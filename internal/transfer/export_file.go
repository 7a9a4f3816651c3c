package transfer

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/tierfeed/tierfeed/internal/disk"
	"github.com/tierfeed/tierfeed/internal/store"
)

// ExportFile is [Export] to a file. It keeps an older one, or the one that a link names, until the
// new one is whole. A pipe or a device is written through.
func ExportFile(ctx context.Context, db *store.Store, path string, progress io.Writer) (lines int64, err error) {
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
