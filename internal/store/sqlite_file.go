package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// ErrReplaced is the cause of every failure once the open SQLite file is no longer the one in the
// data folder. Only a new [Open] ends it.
var ErrReplaced = errors.New("the database in the data folder was moved, deleted or replaced")

const (
	walSuffix, shmSuffix = "-wal", "-shm"
	// settleTime is how long a data folder must stay unchanged to count as wholly copied.
	settleTime = time.Second
)

// sqliteFile notices when the database's path stops leading to what is open. SQLite itself would go
// on writing to a file that nobody will open again.
type sqliteFile struct {
	path, walPath string
	// keeper stays connected until the end. So the write-ahead log keeps its identity, and no other
	// connection is the last, which would copy that log into the file as it closed.
	keeper *sql.DB
	// replaced is closed when a check first fails.
	replaced chan struct{}

	mu      sync.Mutex
	db, wal fs.FileInfo
	// cookie is the highest count of changes to the schema that the file's header has shown.
	cookie            int64
	lost, overwritten bool
}

func openSQLiteFile(ctx context.Context, path string) (f *sqliteFile, err error) {
	// SQLite keeps its other files beside the target of a link.
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	f = &sqliteFile{path: path, walPath: target + walSuffix, replaced: make(chan struct{})}
	f.keeper = sized(sql.OpenDB(sqliteConnector{name: sqliteName(path, "deferred", "cache_size(-256)"), driver: searchingDriver()}), 1)
	if err = f.keeper.QueryRowContext(ctx, "PRAGMA schema_version").Scan(new(int64)); err == nil {
		f.db, err = os.Stat(path)
	}
	if err == nil {
		f.wal, err = os.Stat(f.walPath)
	}
	if err != nil {
		return nil, errors.Join(err, f.keeper.Close())
	}
	f.cookie, _ = headerCookie(path) // Another process may be writing the header. A later check reads it.
	return f, nil
}

// check fails from the moment that the file or its write-ahead log is not the one that is open.
func (f *sqliteFile) check() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.lost {
		return ErrReplaced
	}
	db, dbErr := os.Stat(f.path)
	wal, walErr := os.Stat(f.walPath)
	for _, err := range []error{dbErr, walErr} {
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if dbErr == nil && os.SameFile(db, f.db) && (db.Size() != f.db.Size() || !db.ModTime().Equal(f.db.ModTime())) {
		// Through SQLite the cookie only rises, and a backup's starts afresh. So one that has fallen
		// shows that a backup was copied over the file.
		if cookie, err := headerCookie(f.path); err == nil {
			f.overwritten, f.cookie, f.db = cookie < f.cookie, max(cookie, f.cookie), db
		}
	}
	if f.overwritten || !os.SameFile(db, f.db) || !os.SameFile(wal, f.wal) {
		f.lost = true
		close(f.replaced)
		return ErrReplaced
	}
	return nil
}

// headerCookie reads the file without its write-ahead log, and fails if it is cut short. It goes
// through SQLite, since closing the file in any other way would drop this process's locks on it.
func headerCookie(path string) (cookie int64, err error) {
	db := sql.OpenDB(sqliteConnector{name: fileURL(path, "mode=ro&immutable=1")})
	defer db.Close()
	err = db.QueryRow("PRAGMA schema_version").Scan(&cookie)
	return cookie, err
}

// close comes after that of every other connection. It keeps the write-ahead log of a file that was
// replaced from being applied to the new one.
func (f *sqliteFile) close() error {
	if f.check() == nil {
		return f.keeper.Close()
	}
	db, _ := os.Stat(f.path)
	wal, _ := os.Stat(f.walPath)
	stale := db != nil && os.SameFile(wal, f.wal) && (f.overwritten || !os.SameFile(db, f.db))
	var err error
	if !f.overwritten {
		// Wherever the old file has gone, it gets all that was written to it.
		_, err = f.keeper.Exec("PRAGMA wal_checkpoint(TRUNCATE)")
	} else if stale {
		err = os.Truncate(f.walPath, 0)
	}
	if err = errors.Join(err, f.keeper.Close()); stale {
		err = errors.Join(err, removeIfThere(f.walPath), removeIfThere(strings.TrimSuffix(f.walPath, walSuffix)+shmSuffix))
	}
	return err
}

func removeIfThere(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Replaced is closed when the store starts to fail with [ErrReplaced]. On a server it never is.
func (s *Store) Replaced() <-chan struct{} {
	if s.sqlite == nil {
		return nil
	}
	return s.sqlite.replaced
}

// AwaitReplacement waits until the data folder holds a whole database again, and nothing more is
// being copied into it.
func (s *Store) AwaitReplacement(ctx context.Context) error {
	for before := ""; ; {
		now := describeFolder(filepath.Dir(s.file))
		if now == before {
			if cookie, err := headerCookie(s.file); err == nil && cookie > 0 {
				return nil
			}
		}
		before = now
		if err := sleep(ctx, settleTime); err != nil {
			return err
		}
	}
}

// describeFolder gives text that changes while files are added, or the database's are written.
func describeFolder(dir string) string {
	var text strings.Builder
	files := 0
	_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if files++; err == nil && strings.HasPrefix(path, FileName) {
			if info, err := entry.Info(); err == nil {
				fmt.Fprintln(&text, path, info.Size(), info.ModTime())
			}
		}
		return nil //nolint:nilerr // What is missing is part of the description.
	})
	return fmt.Sprint(text.String(), files)
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
