package store

import (
	"database/sql"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// churn adds rows of many sizes in no order, deletes half, and returns the text of those.
func churn(t *testing.T, db *sql.DB, seed uint64) (deleted map[string]bool) {
	random, deleted := rand.New(rand.NewPCG(seed, 0)), map[string]bool{}
	var ids []int64
	write := func(rows int, each func(*sql.Tx) (sql.Result, error)) {
		tx, err := db.Begin()
		for ; err == nil && rows > 0; rows-- {
			_, err = each(tx)
		}
		if err != nil || tx.Commit() != nil {
			t.Fatal(err)
		}
	}
	for range 10 {
		write(600, func(tx *sql.Tx) (sql.Result, error) {
			id := random.Int64N(1 << 40)
			ids = append(ids, id)
			return tx.Exec("INSERT INTO tf_bodies (post, content) VALUES (?, ?)", id, strings.Repeat(fmt.Sprintf("<%d>", id), 2+random.IntN(60)))
		})
		write(300, func(tx *sql.Tx) (sql.Result, error) {
			id := ids[0]
			ids, deleted[fmt.Sprintf("<%d>", id)] = ids[1:], true
			return tx.Exec("DELETE FROM tf_bodies WHERE post = ?", id)
		})
	}
	return deleted
}

func traces(t *testing.T, path string, deleted map[string]bool) (count int) {
	// Closing the file here would drop this process's locks on it.
	stored, err := exec.Command("sh", "-c", `cat "$0"; test ! -e "$0-wal" || cat "$0-wal"`, path).Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range regexp.MustCompile(`<\d+>`).FindAll(stored, -1) {
		if deleted[string(text)] {
			count++
		}
	}
	return count
}

func TestANodeLeavesNoTraceOfDeletedRowsAfterAMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		opts := testOptions(t, "")
		node, other := mustOpen(t, opts), mustOpen(t, opts)
		earlier := churn(t, other.writes, 1)

		backup, err := os.Create(t.TempDir() + "/backup")
		if err != nil {
			t.Fatal(err)
		}
		defer backup.Close()
		if err := other.Freeze(t.Context(), func(f Frozen) error { return f.CopyTo(t.Context(), backup, func(int, int) {}) }); err != nil {
			t.Fatal(err)
		}
		if count := traces(t, backup.Name(), earlier); count > 0 {
			t.Errorf("%d traces in a backup", count)
		}

		if err := node.Maintain(slog.New(slog.DiscardHandler)); err != nil {
			t.Fatal(err)
		}
		for _, writer := range []struct {
			name  string
			write func() map[string]bool
		}{
			{"before it started", func() map[string]bool { return earlier }},
			{"by itself", func() map[string]bool { return churn(t, node.writes, 2) }},
			{"by another process", func() map[string]bool { return churn(t, other.writes, 3) }},
		} {
			deleted := writer.write()
			time.Sleep(time.Minute - time.Second)
			if count := traces(t, node.file, deleted); count > 0 {
				t.Errorf("%d traces of what was deleted %s", count, writer.name)
			}
		}
		var verdict string
		var free int
		err = node.reads.QueryRow("SELECT * FROM pragma_integrity_check, pragma_freelist_count").Scan(&verdict, &free)
		if err != nil || verdict != "ok" || free > 0 {
			t.Errorf("integrity %q, %d free pages, %v", verdict, free, err)
		}
	})
}

func TestAStartSearchesTheFileUnlessItIsAsLastScrubbed(t *testing.T) {
	opts := testOptions(t, "")
	start := func(wantSearch bool) *Store {
		node := mustOpen(t, opts)
		if err := node.Maintain(slog.New(slog.DiscardHandler)); err != nil {
			t.Fatal(err)
		}
		if search := !node.scrubber.Load().searched; search != wantSearch {
			t.Errorf("search is %t", search)
		}
		return node
	}
	stop := func(node *Store, deleted map[string]bool) {
		if err := node.Close(); err != nil {
			t.Fatal(err)
		}
		if count := traces(t, node.file, deleted); count > 0 {
			t.Errorf("%d traces", count)
		}
	}
	node := start(true)
	stop(node, churn(t, node.writes, 1))
	stop(start(false), nil)

	other := mustOpen(t, opts)
	if _, err := other.writes.Exec("PRAGMA wal_autocheckpoint = 0"); err != nil {
		t.Fatal(err)
	}
	onlyInWAL := churn(t, other.writes, 2)
	stop(start(false), onlyInWAL)

	inFile := churn(t, other.writes, 3)
	if err := other.Close(); err != nil {
		t.Fatal(err)
	}
	stop(start(true), inFile)
}
