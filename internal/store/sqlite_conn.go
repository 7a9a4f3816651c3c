package store

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

const (
	// maxStatements bounds the prepared statements that one connection keeps.
	maxStatements = 200
	// busyPoll is how often to try for a lock that another process holds. SQLite's own handler
	// backs off to 100 ms, and so would miss the gaps between an import's transactions.
	busyPoll  = time.Millisecond
	busyLimit = time.Minute
)

// sqliteConnector opens a data source name as a [sqliteConn].
type sqliteConnector struct {
	name  string
	hooks sqliteHooks
	// driver, if set, has functions for SQL to call.
	driver *sqlite.Driver
}

// sqliteHooks may each be nil. An error from one fails what it comes before or after.
type sqliteHooks struct {
	// connect comes before a connection is made, and reuse before it is taken from its pool.
	connect, reuse func() error
	// commit comes after one, and gets its error.
	commit func(error) error
}

func (c sqliteConnector) Driver() driver.Driver { return cmp.Or(c.driver, &sqlite.Driver{}) }

func (c sqliteConnector) Connect(ctx context.Context) (driver.Conn, error) {
	if c.hooks.connect != nil {
		if err := c.hooks.connect(); err != nil {
			return nil, err
		}
	}
	conn, err := whileBusy(ctx, func() (driver.Conn, error) { return c.Driver().Open(c.name) })
	if err != nil {
		return nil, err
	}
	return &sqliteConn{sqliteDriverConn: conn.(sqliteDriverConn), hooks: c.hooks, statements: map[string]sqliteStatement{}}, nil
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
	hooks      sqliteHooks
	statements map[string]sqliteStatement
}

func (c *sqliteConn) ResetSession(ctx context.Context) error {
	if c.hooks.reuse != nil && c.hooks.reuse() != nil {
		return driver.ErrBadConn // The attempt to replace it gives the cause.
	}
	return c.sqliteDriverConn.ResetSession(ctx)
}

func (c *sqliteConn) BeginTx(ctx context.Context, opts driver.TxOptions) (driver.Tx, error) {
	tx, err := whileBusy(ctx, func() (driver.Tx, error) { return c.sqliteDriverConn.BeginTx(context.Background(), opts) })
	if err != nil || c.hooks.commit == nil {
		return tx, err
	}
	return hookedTx{tx, c.hooks.commit}, nil
}

type hookedTx struct {
	driver.Tx
	after func(error) error
}

func (tx hookedTx) Commit() error { return tx.after(tx.Tx.Commit()) }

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
	// SQLite plans a statement anew whenever a bare LIMIT ? is bound, but not for an expression.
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

// sqliteRows gives its statement back when it is closed.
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
