package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tierfeed/tierfeed/tier"
)

// ErrUncertain marks a commit that failed in such a way that it may have taken effect.
// After any other error of [Store.Update], nothing was written.
var ErrUncertain = errors.New("the commit may or may not have happened")

// Tx is a transaction that holds the log's lock, so nobody else writes while it lasts. Its methods
// change rows and nothing more: the caller names with Emit what it changed.
type Tx struct {
	reader
	changes []tier.Change
	// site is loaded when first needed. loaded is its state at that time.
	site   *site
	loaded site
}

func (s *Store) newTx(tx *sql.Tx) *Tx { return &Tx{reader: reader{dialect: s.dialect, tx: tx}} }

// Update runs change once, in a transaction, and appends what it emitted to the log. If that is
// nothing, the commit that it returns has no changes, and its position is the log's head.
// A server drops a transaction that pauses for two seconds, so do slow work beforehand.
func (s *Store) Update(ctx context.Context, change func(*Tx) error) (tier.Commit, error) {
	sqlTx, head, err := s.begin(ctx)
	if err != nil && ctx.Err() == nil {
		// The pool's connection may have died unnoticed.
		sqlTx, head, err = s.begin(ctx)
	}
	if err != nil {
		return tier.Commit{}, fmt.Errorf("starting a write: %w", err)
	}
	defer sqlTx.Rollback()

	tx := s.newTx(sqlTx)
	if err := change(tx); err != nil {
		return tier.Commit{}, err
	}
	if err := tx.saveSite(ctx); err != nil {
		return tier.Commit{}, err
	}
	commit := tier.Commit{Position: head}
	if len(tx.changes) > 0 {
		if commit, err = s.log.AppendAfter(ctx, sqlTx, head, tx.changes); err != nil {
			return tier.Commit{}, err
		}
	}
	if err := sqlTx.Commit(); err != nil {
		if s.file == "" { // Only a server's reply can be lost.
			err = fmt.Errorf("%w: %w", ErrUncertain, err)
		}
		return tier.Commit{}, err
	}
	return commit, nil
}

// UpdateAndYield is Update for one of a long run of transactions. Afterwards it leaves the lock
// free for long enough that a writer in another process gets its turn.
func (s *Store) UpdateAndYield(ctx context.Context, change func(*Tx) error) (tier.Commit, error) {
	defer time.Sleep(3 * busyPoll)
	return s.Update(ctx, change)
}

func (s *Store) begin(ctx context.Context) (*sql.Tx, tier.Position, error) {
	tx, err := s.writes.BeginTx(ctx, nil)
	if err != nil {
		return nil, tier.Position{}, err
	}
	head, err := s.log.Lock(ctx, tx)
	if err != nil {
		_ = tx.Rollback() // The first error says more.
	}
	return tx, head, err
}

// Emit adds changes to the transaction's row in the log.
func (tx *Tx) Emit(changes ...tier.Change) { tx.changes = append(tx.changes, changes...) }

// Emitted is the number of changes so far.
func (tx *Tx) Emitted() int { return len(tx.changes) }

// Exec runs one statement.
func (tx *Tx) Exec(ctx context.Context, query string, args ...any) error {
	query, args = tx.bind(query, args)
	_, err := tx.tx.ExecContext(ctx, query, args...)
	return err
}

// execEach runs a statement for any number of rows, given one after another in args.
func (tx *Tx) execEach(ctx context.Context, statement repeated, args []any) error {
	return tx.dialect.inChunks(statement, args, func(query string, args []any) error { return tx.Exec(ctx, query, args...) })
}

// insert adds any number of rows to the columns, such as "a, b".
func (tx *Tx) insert(ctx context.Context, table, columns string, args []any) error {
	return tx.execEach(ctx, insertion(table, columns), args)
}

// upsert adds rows of the key's columns and then the others, replacing those that exist.
// A key may stand only once in args.
func (tx *Tx) upsert(ctx context.Context, table, key, others string, args []any) error {
	return tx.merge(ctx, table, key, others, args, tx.dialect.proposed)
}

// merge is upsert with an expression for each existing row's new values.
func (tx *Tx) merge(ctx context.Context, table, key, others string, args []any, value func(column string) string) error {
	if len(args) == 0 {
		return nil
	}
	assignments := strings.Split(others, ", ")
	for i, column := range assignments {
		assignments[i] = column + " = " + value(column)
	}
	statement := insertion(table, key+", "+others)
	statement.tail = tx.dialect.onConflict(key) + strings.Join(assignments, ", ")
	return tx.execEach(ctx, statement, args)
}
