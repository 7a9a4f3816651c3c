package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"github.com/tierfeed/tierfeed/tier/sqllog"
)

// FileName is the SQLite file's name in the data folder.
const FileName = "tierfeed.db"

// sqliteReads is the size of the read pool.
const sqliteReads = 5

func sqliteDialect() *dialect {
	return &dialect{
		kind: sqllog.SQLite,
		now:  "CAST(unixepoch('subsec') * 1000 + 0.5 AS INTEGER) * 1000",
		// Otherwise each statement journals the pages that it changes, so as to be undone alone.
		insert: "INSERT OR FAIL",
		// 64, 16, 4 or 1 rows: there are no round trips to save, and few sizes mean few statements to keep prepared.
		chunk: func(rows int) int {
			size := 64
			for size > rows {
				size /= 4
			}
			return size
		},
		openTuples: "(SELECT * FROM (VALUES ", closeTuples: "))",
		onConflict: standardOnConflict,
		proposed:   standardProposed,
		keyset: func(compare, order string) repeated {
			return repeated{most: 1, row: "SELECT ?, place, id, mark FROM tf_entries WHERE list = ? AND (place, id) " +
				compare + " (?, ?) ORDER BY " + order + " LIMIT ?"}
		},
		keysetArgs: standardKeysetArgs,
	}
}

func (s *Store) openSQLite(ctx context.Context, dir string) (err error) {
	if s.file, err = createPrivate(dir); err != nil {
		return fmt.Errorf("cannot use the data folder: %w; check --data", err)
	}
	if err := makeRoomToOpen(s.file); err != nil {
		return err
	}
	if s.sqlite, err = openSQLiteFile(ctx, s.file); err != nil {
		return fmt.Errorf("cannot open %s: %w", s.file, err)
	}
	pool := func(connections int, hooks sqliteHooks, lock string, pragmas ...string) *sql.DB {
		return sized(sql.OpenDB(sqliteConnector{name: sqliteName(s.file, lock, pragmas...), hooks: hooks}), connections)
	}
	check := s.sqlite.check
	s.dialect = sqliteDialect()
	s.setup = pool(1, sqliteHooks{}, "immediate")
	s.writes = pool(1, sqliteHooks{connect: s.beforeWrite, reuse: s.beforeWrite, commit: s.afterCommit}, "immediate",
		"cache_size(-8192)", "temp_store(MEMORY)", "wal_autocheckpoint(4000)", "journal_size_limit(67108864)")
	s.reads = pool(sqliteReads, sqliteHooks{connect: check}, "deferred", "busy_timeout(2000)")
	s.polls = pool(1, sqliteHooks{connect: check, reuse: check}, "deferred", "busy_timeout(2000)", "cache_size(-256)")
	return nil
}

func sqliteName(path, lock string, pragmas ...string) string {
	pragmas = append(pragmas, "journal_mode(WAL)", "synchronous(FULL)", "fullfsync(ON)", "secure_delete(ON)")
	return fileURL(path, url.Values{"mode": {"rw"}, "_txlock": {lock}, "_pragma": pragmas}.Encode())
}

func fileURL(path, query string) string {
	return (&url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path), RawQuery: query}).String()
}

func (s *Store) beforeWrite() error {
	if c := s.scrubber.Load(); c != nil {
		c.noteWrites()
	}
	return s.sqlite.check()
}

// afterCommit keeps a write from being acknowledged unless it went to the file that a restart would open.
func (s *Store) afterCommit(err error) error {
	if err == nil {
		return s.sqlite.check()
	}
	if c := s.scrubber.Load(); c != nil {
		c.forgetWAL()
	}
	return err
}

// tuneSQLite makes the settings that are kept in the file.
func (s *Store) tuneSQLite(ctx context.Context, opts Options) error {
	const (
		incremental = 2
		// A backup's cookie is 1. See [sqliteFile.check].
		minCookie = 2
	)
	var vacuum, cookie int
	if err := s.setup.QueryRowContext(ctx, "SELECT * FROM pragma_auto_vacuum, pragma_schema_version").Scan(&vacuum, &cookie); err != nil {
		return err
	}
	var change string
	switch {
	case vacuum != incremental && opts.NeverMigrate:
		return errors.New("its migration was interrupted: run `tierfeed migrate`")
	case vacuum != incremental:
		// Rewriting the file also drops all that was deleted before secure_delete was in use.
		change = "PRAGMA auto_vacuum = INCREMENTAL; VACUUM"
	case cookie < minCookie && !opts.NeverMigrate:
		change = "BEGIN IMMEDIATE; CREATE TABLE tf_trial (id); DROP TABLE tf_trial; COMMIT"
	default:
		return nil
	}
	if _, err := s.setup.ExecContext(ctx, change); err != nil {
		return fmt.Errorf("rewriting %s, which needs room for a copy in its folder and one in the temporary folder: %w", s.file, err)
	}
	if _, err := s.setup.ExecContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)"); err != nil {
		return err
	}
	return s.sqlite.check()
}

// createPrivate makes the folder and the file for their owner alone. SQLite gives the files that
// it adds the same mode.
func createPrivate(dir string) (path string, err error) {
	if path, err = filepath.Abs(filepath.Join(dir, FileName)); err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	// Closing a file that exists would drop the locks that this process has on it.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, os.ErrExist) {
		return path, nil
	} else if err != nil {
		return "", err
	}
	return path, file.Close()
}
