package store

import (
	"context"
	"database/sql"

	"github.com/tierfeed/tierfeed/tier/sqllog"
)

// row is one row of a query's result.
type row interface{ Scan(into ...any) error }

// statement is SQL with a ? for each argument. Arguments are integers, booleans, strings, bytes and
// nil. scan is called for each row, and is nil if the statement gives none.
type statement struct {
	sql  string
	args []any
	scan func(row) error
}

// reader runs queries: on its own connection if it has one, else in the context's snapshot, else
// on the pool.
type reader struct {
	dialect *dialect
	pool    *sql.DB
	conn    pipeline
}

// query calls scan for each row.
func (r reader) query(ctx context.Context, query string, args []any, scan func(row) error) error {
	return r.send(ctx, statement{query, args, scan})
}

func (r reader) send(ctx context.Context, statements ...statement) error {
	if r.conn != nil {
		return r.conn.send(ctx, statements)
	}
	var db querier = r.pool
	if snapshot := sqllog.Tx(ctx); snapshot != nil {
		db = snapshot
	}
	if len(statements) > 1 && r.dialect.kind == sqllog.MySQL {
		return mysqlPipeline{db}.send(ctx, statements)
	}
	return sequence{r.dialect, db}.send(ctx, statements)
}

// queryRow reads a query that gives at most one row.
func (r reader) queryRow(ctx context.Context, query string, args []any, into ...any) (found bool, err error) {
	err = r.query(ctx, query, args, func(row row) error {
		found = true
		return row.Scan(into...)
	})
	return found, err
}

// number reads a query that gives at most one integer. No row is zero.
func (r reader) number(ctx context.Context, query string, args ...any) (number int64, err error) {
	_, err = r.queryRow(ctx, query, args, &number)
	return number, err
}

// collect returns the rows of a query. fields says where in a T each column goes.
func collect[T any](ctx context.Context, r reader, query string, args []any, fields func(*T) []any) (all []T, err error) {
	err = r.query(ctx, query, args, appendTo(&all, fields))
	return all, err
}

func appendTo[T any](all *[]T, fields func(*T) []any) func(row) error {
	return scanEach(fields, func(value T) { *all = append(*all, value) })
}

// scanEach makes a scan function that hands each row to use.
func scanEach[T any](fields func(*T) []any, use func(T)) func(row) error {
	var value T
	into := fields(&value)
	return func(row row) error {
		err := row.Scan(into...)
		if err == nil {
			use(value)
		}
		return err
	}
}

func single[T any](value *T) []any { return []any{value} }

// queryEach runs a statement for any number of rows, given one after another in args.
func (r reader) queryEach(ctx context.Context, template repeated, args []any, scan func(row) error) error {
	return r.send(ctx, r.expand(nil, template, args, scan)...)
}

// fetch loads the rows with some keys. It leaves out those that are missing.
func fetch[K comparable, V any](ctx context.Context, r reader, from schema[K, V], keys []K) (map[K]V, error) {
	found := make(map[K]V, len(keys))
	return found, r.send(ctx, from.load(r, nil, keys, func(key K, value V) { found[key] = value })...)
}
