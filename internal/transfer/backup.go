package transfer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tierfeed/tierfeed/internal/auth"
	"github.com/tierfeed/tierfeed/internal/blob"
	"github.com/tierfeed/tierfeed/internal/disk"
	"github.com/tierfeed/tierfeed/internal/store"
)

// imageBatch images are listed at a time.
const imageBatch = 1000

// BackupOptions says what to copy, and where to.
type BackupOptions struct {
	// Data is the folder of the open SQLite store. Target is a folder that is new or empty.
	Data, Target string
	// Progress, if it is a terminal, gets progress bars.
	Progress io.Writer

	// frozen lets tests act between a snapshot and the copying of its images.
	frozen func()
}

// BackupSummary counts the images that were copied, and those that the site itself has lost.
type BackupSummary struct{ Images, Lost int }

// Backup copies a live data folder as of one moment. If it fails, the target is left empty.
func Backup(ctx context.Context, db *store.Store, opts BackupOptions) (summary BackupSummary, err error) {
	if err := prepareTarget(opts.Target); err != nil {
		return summary, err
	}
	defer func() {
		if err != nil {
			for _, name := range []string{blob.DefaultFolder, auth.SecretFile, partialName, store.FileName} {
				err = errors.Join(err, os.RemoveAll(filepath.Join(opts.Target, name)))
			}
		}
	}()
	b := backup{BackupOptions: opts, missing: map[string]bool{}}
	if b.from, err = blob.Open(ctx, filepath.Join(opts.Data, blob.DefaultFolder), blob.Options{HasImages: true}); err != nil {
		return summary, err
	}
	if b.to, err = blob.Open(ctx, filepath.Join(opts.Target, blob.DefaultFolder), blob.Options{}); err != nil {
		return summary, err
	}
	if err := b.copySecret(); err != nil {
		return summary, err
	}
	// Files have no snapshots: an image may be deleted after the database's was taken. Then a newer
	// one is needed, for which only the images that have come since are left to copy.
	for round, stale := 0, true; stale && err == nil; round++ {
		err = db.Freeze(ctx, func(frozen store.Frozen) (err error) {
			if opts.frozen != nil {
				opts.frozen()
			}
			if summary, stale, err = b.copyImages(ctx, frozen); err != nil || stale {
				return err
			}
			if round > 0 {
				if err := b.dropUnnamed(ctx, frozen); err != nil {
					return err
				}
			}
			return b.copyDatabase(ctx, frozen)
		})
	}
	return summary, err
}

func prepareTarget(dir string) error {
	if err := disk.MakeDir(dir); err != nil {
		return err
	}
	files, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	if len(files) > 0 {
		return fmt.Errorf("%s is not empty: name a new folder for each backup", dir)
	}
	return os.Chmod(dir, 0o700)
}

// partialName is the database's name until the backup is whole.
const partialName = store.FileName + ".partial"

type backup struct {
	BackupOptions
	from, to blob.Store
	// missing holds the keys of the images that were looked for in vain.
	missing map[string]bool
}

func (b *backup) copySecret() error {
	secret, err := os.Open(filepath.Join(b.Data, auth.SecretFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer secret.Close()
	return disk.Replace(filepath.Join(b.Target, auth.SecretFile), func(w io.Writer) error {
		_, err := io.Copy(w, secret)
		return err
	})
}

// copyImages reports whether an image has gone since the snapshot. One that was already missing
// before it is lost, and no newer snapshot would help.
func (b *backup) copyImages(ctx context.Context, frozen store.Frozen) (summary BackupSummary, stale bool, err error) {
	bar := newBar(b.Progress, "Copying images", -1, countBytes)
	defer bar.close()
	for after := ""; ; {
		images, err := frozen.Images(ctx, after, imageBatch)
		if err != nil || len(images) == 0 {
			return summary, stale, err
		}
		for _, image := range images {
			after = image.Key
			if b.missing[image.Key] {
				summary.Lost++
				continue
			}
			switch found, err := b.copyImage(ctx, image.Key, image.ContentType); {
			case err != nil:
				return summary, false, err
			case found:
				summary.Images++
				bar.add(int(image.Size))
			default:
				b.missing[image.Key], stale = true, true
			}
		}
	}
}

// copyImage copies an image unless an earlier round has.
func (b *backup) copyImage(ctx context.Context, key, contentType string) (found bool, err error) {
	if copied, err := b.to.Open(ctx, key); err == nil {
		return true, copied.Close()
	}
	image, err := b.from.Open(ctx, key)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer image.Close()
	return true, b.to.Put(ctx, key, image, contentType)
}

// dropUnnamed removes the images that only earlier snapshots had, which nothing else ever would.
func (b *backup) dropUnnamed(ctx context.Context, frozen store.Frozen) error {
	return filepath.WalkDir(filepath.Join(b.Target, blob.DefaultFolder), func(_ string, file fs.DirEntry, err error) error {
		if err != nil || file.IsDir() {
			return err
		}
		named, err := frozen.Uploads(ctx, []string{file.Name()})
		if err != nil || len(named) > 0 {
			return err
		}
		return b.to.Delete(ctx, file.Name())
	})
}

func (b *backup) copyDatabase(ctx context.Context, frozen store.Frozen) error {
	file, err := os.OpenFile(filepath.Join(b.Target, partialName), os.O_CREATE|os.O_EXCL|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	var bar *bar
	shown := 0
	err = frozen.CopyTo(ctx, file, func(done, total int) {
		if shown == 0 {
			bar = newBar(b.Progress, "Copying the database's pages", int64(total), countItems)
		}
		bar.add(done - shown)
		shown = done
	})
	bar.close()
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), filepath.Join(b.Target, store.FileName)); err != nil {
		return err
	}
	return disk.SyncDir(b.Target)
}
