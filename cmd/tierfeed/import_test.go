package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestImportExportAndBackup(t *testing.T) {
	dir := t.TempDir()
	data, table, dump, copied := filepath.Join(dir, "data"), filepath.Join(dir, "a, b.csv"), filepath.Join(dir, "dump.jsonl"), filepath.Join(dir, "copy")
	if err := os.WriteFile(table, []byte("id,Writer,Subject,views,publishTime\n1,ann,Hi,3,2025-01-01\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := execute(t, "import", "--data", data, table); err == nil {
		t.Error("unknown columns were imported")
	}
	out := mustExecute(t, "import", "--data", data, "--map", "title=Subject", "--map", "author=Writer", "--ignore", "views", table)
	if out != "Imported 1 user, 1 post.\n" {
		t.Errorf("import printed %q", out)
	}
	mustExecute(t, "export", "--data", data, dump)
	mustExecute(t, "backup", "--data", data, copied)
	written, err := os.ReadFile(dump)
	if printed := mustExecute(t, "export", "--data", copied); err != nil || printed != string(written) || !strings.Contains(printed, `"title":"Hi"`) {
		t.Errorf("the site was exported as %q, and its backup as %q: %v", written, printed, err)
	}
}

func TestBackupRefusesWhatItCannotCopy(t *testing.T) {
	dir := t.TempDir()
	for want, flags := range map[string][]string{
		"pg_dump":          {"--db", "postgres://127.0.0.1:0/site"},
		"rclone":           {"--blobs", filepath.Join(dir, "images")},
		"there is no site": {},
	} {
		_, err := execute(t, append([]string{"backup", "--data", filepath.Join(dir, "data"), filepath.Join(dir, "copy")}, flags...)...)
		if left, _ := os.ReadDir(dir); err == nil || !strings.Contains(err.Error(), want) || len(left) > 0 {
			t.Errorf("got %v and left %v, want %q", err, left, want)
		}
	}
}

func TestAFolderWithoutADatabaseIsNoSite(t *testing.T) {
	dir := t.TempDir()
	for _, command := range []string{"export", "check"} {
		_, err := execute(t, command, "--data", dir)
		if left, _ := os.ReadDir(dir); err == nil || !strings.Contains(err.Error(), "there is no site") || len(left) > 0 {
			t.Errorf("%s gave %v and left %v", command, err, left)
		}
	}
}
