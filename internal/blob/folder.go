package blob

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/tierfeed/tierfeed/internal/disk"
)

const (
	// partialFolder holds uploads until they are whole.
	partialFolder = ".partial"
	// abandonedAfter is far longer than a live upload stays unwritten. Nodes may share the
	// folder, so a younger file can't be taken for what a crash left.
	abandonedAfter = time.Hour
)

// folder keeps each object in a file, in a subfolder named after the start of its key.
type folder struct {
	root string

	mu    sync.Mutex
	swept time.Time
}

func openFolder(root string) (Store, error) {
	f := &folder{root: root}
	if err := disk.MakeDir(filepath.Join(root, partialFolder)); err != nil {
		return nil, fmt.Errorf("making the folder for images: %w", err)
	}
	f.removeAbandoned()
	return f, nil
}

func (f *folder) path(key string) string { return filepath.Join(f.root, key[:2], key) }

func (f *folder) Put(ctx context.Context, key string, r io.Reader, _ string) error {
	if err := checkKey(key); err != nil {
		return err
	}
	f.removeAbandoned()
	partial, err := disk.WriteTemp(filepath.Join(f.root, partialFolder), r)
	if err != nil {
		return err
	}
	defer os.Remove(partial)
	if err := ctx.Err(); err != nil {
		return err
	}
	path := f.path(key)
	if err := disk.MakeDir(filepath.Dir(path)); err != nil {
		return err
	}
	if err := os.Rename(partial, path); err != nil {
		return err
	}
	if err := disk.SyncDir(filepath.Dir(path)); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

func (f *folder) Open(_ context.Context, key string) (io.ReadCloser, error) {
	if err := checkKey(key); err != nil {
		return nil, errors.Join(err, fs.ErrNotExist)
	}
	file, err := os.Open(f.path(key))
	if err != nil {
		return nil, err
	}
	return file, nil
}

func (f *folder) Delete(_ context.Context, key string) error {
	if err := checkKey(key); err != nil {
		return err
	}
	err := os.Remove(f.path(key))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	// The caller forgets the key next, so the file must not come back after a power cut.
	return disk.SyncDir(filepath.Dir(f.path(key)))
}

// removeAbandoned removes what crashes left behind, at most once an hour. What it fails to
// remove, it meets again next time.
func (f *folder) removeAbandoned() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if time.Since(f.swept) < abandonedAfter {
		return
	}
	f.swept = time.Now()
	dir := filepath.Join(f.root, partialFolder)
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		if info, err := file.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.Remove(filepath.Join(dir, file.Name()))
		}
	}
}
