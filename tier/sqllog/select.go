package sqllog

import (
	"context"
	"database/sql"
)

// QueryContext runs a query in the snapshot that a loader's context carries, or else on the pool
// for reads.
func (l *Log) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	if current, _ := ctx.Value(snapshotKey{}).(snapshot); current.log == l {
		return current.tx.QueryContext(ctx, query, args...)
	}
	return l.reads.QueryContext(ctx, query, args...)
}

// Select is [Log.QueryContext] with the rows scanned. columns says where in a T each column goes:
//
//	func(e *tier.Entry[int64]) []any { return []any{&e.Rank, &e.ID} }
func Select[T any](ctx context.Context, log *Log, columns func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := log.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		all = append(all, *new(T))
		if err := rows.Scan(columns(&all[len(all)-1])...); err != nil {
			return nil, err
		}
	}
	return all, rows.Err()
}
