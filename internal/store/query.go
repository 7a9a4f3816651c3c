package store

import (
	"context"
	"database/sql"

	"github.com/tierfeed/tierfeed/tier/sqllog"
)

// reader runs queries: in its own transaction if it has one, else in the context's snapshot, else
// on the pool. Arguments are integers, booleans and strings.
type reader struct {
	dialect *dialect
	pool    *sql.DB
	tx      *sql.Tx
}

func (r reader) bind(query string, args []any) (string, []any) {
	if r.dialect.bind == nil {
		return query, args
	}
	return r.dialect.bind(query, args)
}

// query calls scan for each row.
func (r reader) query(ctx context.Context, query string, args []any, scan func(*sql.Rows) error) error {
	run := r.pool.QueryContext
	if r.tx != nil {
		run = r.tx.QueryContext
	} else if snapshot := sqllog.Tx(ctx); snapshot != nil {
		run = snapshot.QueryContext
	}
	query, args = r.bind(query, args)
	rows, err := run(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// queryRow reads a query that gives at most one row.
func (r reader) queryRow(ctx context.Context, query string, args []any, into ...any) (found bool, err error) {
	err = r.query(ctx, query, args, func(rows *sql.Rows) error {
		found = true
		return rows.Scan(into...)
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
	err = r.query(ctx, query, args, scanEach(fields, func(row T) { all = append(all, row) }))
	return all, err
}

// scanEach makes a scan function that hands each row to use.
func scanEach[T any](fields func(*T) []any, use func(T)) func(*sql.Rows) error {
	var row T
	into := fields(&row)
	return func(rows *sql.Rows) error {
		err := rows.Scan(into...)
		if err == nil {
			use(row)
		}
		return err
	}
}

func single[T any](value *T) []any { return []any{value} }

// queryEach runs a statement for any number of rows, given one after another in args.
func (r reader) queryEach(ctx context.Context, statement repeated, args []any, scan func(*sql.Rows) error) error {
	return r.dialect.inChunks(statement, args, func(query string, args []any) error { return r.query(ctx, query, args, scan) })
}
