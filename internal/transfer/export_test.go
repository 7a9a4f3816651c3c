package transfer

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/tierfeed/tierfeed/internal/store"
)

func TestExportReplacesAFileOnlyWhenItIsWhole(t *testing.T) {
	db, dir := newStore(t), t.TempDir()
	mustImport(t, db, fromText(everything))
	file, link := filepath.Join(dir, "monday.jsonl"), filepath.Join(dir, "latest.jsonl")
	if err := os.Symlink("monday.jsonl", link); err != nil {
		t.Fatal(err)
	}
	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	for _, path := range []string{file, link} {
		if err := os.WriteFile(file, []byte("older"), 0o644); err != nil {
			t.Fatal(err)
		}
		_, err := ExportFile(interrupted, db, path, nil)
		wantError(t, err, "canceled")
		kept, _ := os.ReadFile(file)
		wantText(t, "after a failure, "+path, string(kept), "older")

		if _, err := ExportFile(t.Context(), db, path, io.Discard); err != nil {
			t.Fatal(err)
		}
		written, _ := os.ReadFile(file)
		wantText(t, path, string(written), everything)
		if info, err := os.Stat(file); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
			t.Errorf("%s is not its owner's alone: %v, %v", path, info, err)
		}
	}
	if left, _ := os.ReadDir(dir); len(left) != 2 || left[0].Type() != os.ModeSymlink {
		t.Errorf("the folder holds %v", left)
	}
}

func TestExportNeverReplacesADatabase(t *testing.T) {
	dir := t.TempDir()
	db := openStore(t, "", dir)
	mustImport(t, db, fromText(everything))
	_, err := ExportFile(t.Context(), db, filepath.Join(dir, store.FileName), nil)
	wantError(t, err, "a site's database", "--data")
	wantText(t, "export", export(t, openStore(t, "", dir)), everything)
}
