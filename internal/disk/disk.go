// Package disk writes files that only their owner can read: ones that must survive a power cut,
// and ones that must not outlive the process.
package disk

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// WriteTemp copies r into a new synced file in dir and returns its path, for the caller to
// rename. It leaves nothing on error.
func WriteTemp(dir string, r io.Reader) (string, error) {
	return fillTemp(dir, func(w io.Writer) error {
		_, err := io.Copy(w, r)
		return err
	})
}

// Replace makes the file hold what write gives, or on error leaves it as it was.
func Replace(path string, write func(io.Writer) error) error {
	whole, err := fillTemp(filepath.Dir(path), write)
	if err != nil {
		return err
	}
	if err := os.Rename(whole, path); err != nil {
		return errors.Join(err, os.Remove(whole))
	}
	return SyncDir(filepath.Dir(path))
}

func fillTemp(dir string, write func(io.Writer) error) (string, error) {
	file, err := os.CreateTemp(dir, ".tierfeed-*")
	if err != nil {
		return "", err
	}
	if err = write(file); err == nil {
		err = file.Sync()
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	if err != nil {
		_ = os.Remove(file.Name())
		return "", err
	}
	return file.Name(), nil
}

// MakeDir makes a folder and its missing parents, and syncs their names.
func MakeDir(dir string) error {
	parent := filepath.Dir(filepath.Clean(dir))
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || parent == dir {
		return os.MkdirAll(dir, 0o700)
	}
	if err := MakeDir(parent); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return SyncDir(parent)
}

// SyncDir makes the names in a folder durable.
func SyncDir(dir string) error {
	if runtime.GOOS == "windows" {
		return nil // It can't sync a folder, and journals names by itself.
	}
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Sync()
}
