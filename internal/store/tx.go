package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/binary"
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

// site holds the last of each series of numbers that the database hands out.
type site struct{ user, post, time, id int64 }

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
		if s.file == "" {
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

func insertion(table, columns string) repeated {
	return repeated{head: "INSERT INTO " + table + " (" + columns + ") VALUES ", row: placeholders(columns), separator: ", "}
}

// NextUser returns a user number that was never used.
func (tx *Tx) NextUser(ctx context.Context) (int64, error) {
	return tx.advance(ctx, func(s *site) *int64 { return &s.user }, 0)
}

// NextPost returns a post number that was never used.
func (tx *Tx) NextPost(ctx context.Context) (int64, error) {
	return tx.advance(ctx, func(s *site) *int64 { return &s.post }, 0)
}

// NextTime returns now in Unix microseconds, or the site's previous time plus one if that is later.
// So times are unique and in the order of commits, whatever the nodes' clocks say.
func (tx *Tx) NextTime(ctx context.Context, now time.Time) (int64, error) {
	return tx.advance(ctx, func(s *site) *int64 { return &s.time }, now.UnixMicro())
}

// NextPostID returns an id that no post has or had: a millisecond later than the last id's,
// followed by random bits.
func (tx *Tx) NextPostID(ctx context.Context, now time.Time) (int64, error) {
	const randomBits = 20
	for {
		millisecond, err := tx.advance(ctx, func(s *site) *int64 { return &s.id }, now.UnixMilli())
		if err != nil {
			return 0, err
		}
		var random [4]byte
		_, _ = rand.Read(random[:]) // It never fails.
		id := millisecond<<randomBits | int64(binary.BigEndian.Uint32(random[:])>>(32-randomBits))
		// An import may have brought any id.
		taken, err := tx.number(ctx, "SELECT id FROM tf_posts WHERE id = ? UNION ALL SELECT id FROM tf_deleted WHERE id = ?", id, id)
		if err != nil || taken == 0 {
			return id, err
		}
	}
}

func (tx *Tx) advance(ctx context.Context, series func(*site) *int64, atLeast int64) (int64, error) {
	if tx.site == nil {
		var s site
		const query = "SELECT last_user, last_post, last_time, last_id FROM tf_site"
		if _, err := tx.queryRow(ctx, query, nil, &s.user, &s.post, &s.time, &s.id); err != nil {
			return 0, err
		}
		tx.site, tx.loaded = &s, s
	}
	last := series(tx.site)
	*last = max(*last+1, atLeast)
	return *last, nil
}

func (tx *Tx) saveSite(ctx context.Context) error {
	s := tx.site
	if s == nil || *s == tx.loaded {
		return nil
	}
	return tx.Exec(ctx, "UPDATE tf_site SET last_user = ?, last_post = ?, last_time = ?, last_id = ?", s.user, s.post, s.time, s.id)
}
