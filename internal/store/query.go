package store

import (
	"context"
	"database/sql"
	"strings"

	"github.com/tierfeed/tierfeed/tier/sqllog"
)

// maxChunkText keeps a statement of many rows within a server's packet limit.
const maxChunkText = 1 << 20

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

// repeated is a statement with a part that stands once for each row of arguments.
type repeated struct {
	head, row, separator, tail string
	// alone, if set, is the whole statement for a single row.
	alone string
	// most, if set, bounds the rows in one statement.
	most int
}

// in ends a query with "IN" and a list of values.
func in(query string) repeated {
	return repeated{head: query + " IN (", row: "?", separator: ", ", tail: ")"}
}

// selectKeys selects columns from the rows with the given primary keys, of several columns each.
func (d *dialect) selectKeys(columns, table, key string) repeated {
	return d.inTuples("SELECT "+columns+" FROM "+table+d.byKey+" WHERE", key)
}

// deleteKeys deletes the rows with the given primary keys, of several columns each.
func (d *dialect) deleteKeys(table, key string) repeated {
	if d.byKey != "" {
		// Only the form for several tables takes a hint.
		return d.inTuples("DELETE "+table+" FROM "+table+d.byKey+" WHERE", key)
	}
	return d.inTuples("DELETE FROM "+table+" WHERE", key)
}

// inTuples ends a query with a test that the columns, such as "a, b", match one of the rows.
func (d *dialect) inTuples(query, columns string) repeated {
	return repeated{
		head: query + " (" + columns + ") IN " + d.openTuples, row: placeholders(columns), separator: ", ", tail: d.closeTuples,
		// MariaDB scans the table to DELETE by a list of one row.
		alone: query + " " + strings.ReplaceAll(columns, ",", " = ? AND") + " = ?",
	}
}

func placeholders(columns string) string {
	return "(?" + strings.Repeat(", ?", strings.Count(columns, ",")) + ")"
}

// queryEach runs a statement for any number of rows, given one after another in args.
func (r reader) queryEach(ctx context.Context, statement repeated, args []any, scan func(*sql.Rows) error) error {
	return r.dialect.inChunks(statement, args, func(query string, args []any) error { return r.query(ctx, query, args, scan) })
}

func (d *dialect) inChunks(statement repeated, args []any, run func(query string, args []any) error) error {
	width := strings.Count(statement.row, "?")
	var query string
	for previous := 0; len(args) > 0; {
		rows := d.chunk(len(args) / width)
		if statement.most > 0 {
			rows = min(rows, statement.most)
		}
		rows = d.chunk(rowsWithinText(args[:rows*width], width))
		if rows == 1 && statement.alone != "" {
			query = statement.alone
		} else if rows != previous {
			query = statement.head + strings.Repeat(statement.row+statement.separator, rows-1) + statement.row + statement.tail
		}
		if err := run(query, args[:rows*width]); err != nil {
			return err
		}
		args, previous = args[rows*width:], rows
	}
	return nil
}

// rowsWithinText counts the rows up to and including the one that passes maxChunkText.
func rowsWithinText(args []any, width int) int {
	size := 0
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			if size += len(text); size > maxChunkText {
				return i/width + 1
			}
		}
	}
	return len(args) / width
}

func anys[T any](values []T) []any {
	return flatten(values, func(args []any, value T) []any { return append(args, value) })
}

// flatten lays the arguments of many rows end to end.
func flatten[T any](rows []T, add func([]any, T) []any) []any {
	if len(rows) == 0 {
		return nil
	}
	first := add(nil, rows[0])
	args := append(make([]any, 0, len(first)*len(rows)), first...)
	for _, row := range rows[1:] {
		args = add(args, row)
	}
	return args
}
