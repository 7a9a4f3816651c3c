package sqllog

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/tierfeed/tierfeed/tier"
)

// Update runs write in a transaction, records the changes that it returns, commits, and tells the
// cache. When it returns nil, this node's reads show the write, and so do any node's that carry the
// position. A writer that has no cache passes nil.
//
// The log is locked before write runs, so updates on all nodes run one at a time and each sees those
// before it. On PostgreSQL the transaction is READ COMMITTED. An error from write rolls it back and
// is returned as it is. After any other error the transaction may have been committed.
func (l *Log) Update(ctx context.Context, cache *tier.Cache, write func(tx *sql.Tx) ([]tier.Change, error)) (tier.Position, error) {
	var commit tier.Commit
	err := l.transact(ctx, l.db, sql.TxOptions{Isolation: l.dialect.writing}, func(tx *sql.Tx) (err error) {
		if commit.Position, err = l.Lock(ctx, tx); err != nil {
			return err
		}
		changes, err := write(tx)
		if err != nil {
			return err
		}
		// On SQLite, a statement that the context interrupted has already undone the transaction.
		if err := ctx.Err(); err != nil {
			return err
		}
		if len(changes) > 0 {
			if commit, err = l.AppendAfter(ctx, tx, commit.Position, changes); err != nil {
				return err
			}
		}
		if err := tx.Commit(); err != nil {
			return fmt.Errorf("sqllog: committing: %w", err)
		}
		return nil
	})
	switch {
	case err != nil:
		return tier.Position{}, err
	case cache == nil:
		return commit.Position, nil
	case len(commit.Changes) == 0:
		// What write found already done may be another node's commit, which this node must show too.
		return commit.Position, cache.Await(ctx, commit.Position)
	default:
		return commit.Position, cache.Publish(ctx, commit)
	}
}
