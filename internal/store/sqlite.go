package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/tierfeed/tierfeed/tier/sqllog"
)

// FileName is the SQLite file's name in the data folder.
const FileName = "tierfeed.db"

const (
	sqliteReads = 5
	// maxStatements bounds the prepared statements that one connection keeps.
	maxStatements = 200
	// busyPoll is how often to try for a lock that another process holds. SQLite's own handler
	// backs off to 100 ms, and so would miss the gaps between an import's transactions.
	busyPoll  = time.Millisecond
	busyLimit = time.Minute
)

func sqliteDialect() *dialect {
	return &dialect{
		kind: sqllog.SQLite,
		types: strings.NewReplacer("{int}", "INTEGER", "{small}", "INTEGER", "{name}", "TEXT", "{text}", "TEXT",
			"{wide}", "", "{narrow}", "WITHOUT ROWID"),
		// There are no round trips to save, and few sizes mean few statements to keep prepared.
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
	pool := func(connections int, lock string, pragmas ...string) *sql.DB {
		settings := url.Values{"_txlock": {lock}, "_pragma": append(pragmas, "journal_mode(WAL)", "synchronous(FULL)", "fullfsync(ON)")}
		name := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(s.file), RawQuery: settings.Encode()}
		return sized(sql.OpenDB(sqliteConnector(name.String())), connections)
	}
	s.dialect = sqliteDialect()
	s.setup = pool(1, "immediate")
	s.writes = pool(1, "immediate", "cache_size(-8192)", "temp_store(MEMORY)", "wal_autocheckpoint(4000)", "journal_size_limit(67108864)")
	s.reads = pool(sqliteReads, "deferred", "busy_timeout(2000)")
	s.polls = pool(1, "deferred", "busy_timeout(2000)", "cache_size(-256)")
	if err := s.setup.PingContext(ctx); err != nil {
		return fmt.Errorf("cannot open %s: %w", s.file, err)
	}
	return nil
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

type sqliteConnector string

func (sqliteConnector) Driver() driver.Driver { return &sqlite.Driver{} }

func (name sqliteConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := whileBusy(ctx, func() (driver.Conn, error) { return name.Driver().Open(string(name)) })
	if err != nil {
		return nil, err
	}
	return &sqliteConn{sqliteDriverConn: conn.(sqliteDriverConn), statements: map[string]sqliteStatement{}}, nil
}

type sqliteDriverConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.SessionResetter
	driver.Validator
}

type sqliteStatement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

// sqliteConn keeps its statements prepared and waits for locks. It hides contexts from the
// driver, which would start a goroutine for each statement, to interrupt the connection.
type sqliteConn struct {
	sqliteDriverConn
	statements map[string]sqliteStatement
}

func (c *sqliteConn) BeginTx(ctx context.Context, opts driver.TxOptions) (driver.Tx, error) {
	return whileBusy(ctx, func() (driver.Tx, error) { return c.sqliteDriverConn.BeginTx(context.Background(), opts) })
}

func (c *sqliteConn) PrepareContext(ctx context.Context, query string) (driver.Stmt, error) {
	return whileBusy(ctx, func() (driver.Stmt, error) { return c.Prepare(query) })
}

func (c *sqliteConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	return whileBusy(ctx, func() (driver.Result, error) {
		statement, err := c.take(query)
		if err != nil {
			return nil, err
		}
		defer c.keep(query, statement)
		return statement.ExecContext(context.Background(), args)
	})
}

func (c *sqliteConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	return whileBusy(ctx, func() (driver.Rows, error) {
		statement, err := c.take(query)
		if err != nil {
			return nil, err
		}
		rows, err := statement.QueryContext(context.Background(), args)
		if err != nil {
			c.keep(query, statement)
			return nil, err
		}
		return &sqliteRows{rows, c, query, statement}, nil
	})
}

// take gives the caller a statement of its own, until it calls keep.
func (c *sqliteConn) take(query string) (sqliteStatement, error) {
	if statement, ok := c.statements[query]; ok {
		delete(c.statements, query)
		return statement, nil
	}
	// SQLite plans a statement anew whenever a bare LIMIT ? is bound.
	statement, err := c.Prepare(strings.ReplaceAll(query, "LIMIT ?", "LIMIT +?"))
	if err != nil {
		return nil, err
	}
	return statement.(sqliteStatement), nil
}

func (c *sqliteConn) keep(query string, statement sqliteStatement) {
	if _, twin := c.statements[query]; twin || len(c.statements) >= maxStatements {
		c.forget()
	}
	c.statements[query] = statement
}

func (c *sqliteConn) forget() {
	for _, statement := range c.statements {
		_ = statement.Close() // It can only repeat the error of the statement's last run.
	}
	clear(c.statements)
}

func (c *sqliteConn) Close() error {
	c.forget()
	return c.sqliteDriverConn.Close()
}

type sqliteRows struct {
	driver.Rows
	conn      *sqliteConn
	query     string
	statement sqliteStatement
}

func (r *sqliteRows) Close() error {
	defer r.conn.keep(r.query, r.statement)
	return r.Rows.Close()
}

// whileBusy repeats try for as long as another connection holds the lock that it needs.
func whileBusy[T any](ctx context.Context, try func() (T, error)) (T, error) {
	for waited := time.Duration(0); ; waited += busyPoll {
		result, err := try()
		if failure, ok := errors.AsType[*sqlite.Error](err); !ok || failure.Code()&0xff != sqlite3.SQLITE_BUSY || waited > busyLimit {
			return result, err
		}
		if ctx.Err() != nil {
			return result, fmt.Errorf("waiting for another process's write: %w", ctx.Err())
		}
		time.Sleep(busyPoll)
	}
}
