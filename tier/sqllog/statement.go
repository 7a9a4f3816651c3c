package sqllog

import (
	"context"
	"database/sql"
)

// statement is SQL that runs often, on the transactions of one pool.
type statement struct {
	text     string
	prepared *sql.Stmt // nil where the dialect prepares nothing
}

func (l *Log) prepare(ctx context.Context, db *sql.DB, template string) (statement, error) {
	s := statement{text: l.sql(template)}
	if !l.dialect.prepared {
		return s, nil
	}
	var err error
	if s.prepared, err = db.PrepareContext(ctx, s.text); err == nil {
		l.prepared = append(l.prepared, s.prepared)
	}
	return s, err
}

func (s statement) queryRow(ctx context.Context, tx *sql.Tx) *sql.Row {
	if s.prepared == nil {
		return tx.QueryRowContext(ctx, s.text)
	}
	return tx.StmtContext(ctx, s.prepared).QueryRowContext(ctx) //nolint:sqlclosecheck // the transaction closes it
}

// exec returns the number of rows changed.
func (s statement) exec(ctx context.Context, tx *sql.Tx, args ...any) (int64, error) {
	if s.prepared == nil {
		return rowsAffected(tx.ExecContext(ctx, s.text, args...))
	}
	return rowsAffected(tx.StmtContext(ctx, s.prepared).ExecContext(ctx, args...)) //nolint:sqlclosecheck // the transaction closes it
}

func rowsAffected(result sql.Result, err error) (int64, error) {
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// transact runs work in a transaction, which is rolled back unless work commits it. On SQLite the
// context ends only the wait for a connection, so that the transaction's locks are always released
// by the time transact returns.
func (l *Log) transact(ctx context.Context, db *sql.DB, options sql.TxOptions, work func(*sql.Tx) error) error {
	begin := db.BeginTx // it passes over pooled connections that have died
	if l.dialect.embedded {
		conn, err := db.Conn(ctx)
		if err != nil {
			return err
		}
		defer conn.Close()
		begin = conn.BeginTx
	}
	tx, err := begin(l.dialect.brief(ctx), &options)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	return work(tx)
}
