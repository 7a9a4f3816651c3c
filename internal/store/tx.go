package store

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"time"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/tier"
	"github.com/tierfeed/tierfeed/tier/sqllog"
)

var (
	// ErrRejected marks a write that the database turned down for what it holds. Nothing was written.
	ErrRejected = errors.New("the database rejected the write")
	// ErrUncertain marks a commit that failed in such a way that it may have taken effect.
	ErrUncertain = errors.New("the commit may or may not have happened")
)

// Tx is a transaction that holds the log's lock, so nobody else writes while it lasts. Begin, each
// Load and Commit take one round trip, whatever they carry. A server drops a transaction that pauses
// for two seconds, so do slow work beforehand.
type Tx struct {
	*Rows
	// Head is the log's head when the lock was taken, and Now the database's time then.
	Head tier.Position
	Now  time.Time

	store  *Store
	reader reader
	pooled *sql.Conn
	// embedded is set on SQLite.
	embedded  *sql.Tx
	committed bool
}

// Begin takes the lock, and with it loads the site's row and what want asks for. It calls want
// again if the pool's connection has died unnoticed. The caller closes the transaction.
func (s *Store) Begin(ctx context.Context, want func(*Tx)) (*Tx, error) {
	for attempt := 1; ; attempt++ {
		tx := &Tx{Rows: NewRows(), reader: reader{dialect: s.dialect}, store: s}
		want(tx)
		began := time.Now()
		err := tx.begin(ctx)
		if s.lockWait.Store(0); err == nil {
			s.lockWait.Store(int64(time.Since(began)))
			return tx, nil
		}
		if tx.Close(); attempt == 2 || ctx.Err() != nil {
			return nil, outage(fmt.Errorf("starting a write: %w", err))
		}
	}
}

// LockWait is how long the last Begin took, or zero if it failed.
func (s *Store) LockWait() time.Duration { return time.Duration(s.lockWait.Load()) }

func (tx *Tx) begin(ctx context.Context) (err error) {
	if tx.pooled, err = tx.store.writes.Conn(ctx); err != nil {
		return err
	}
	switch tx.reader.dialect.kind {
	case sqllog.PostgreSQL:
		tx.reader.conn = &postgresPipeline{tx.pooled}
	case sqllog.MySQL:
		tx.reader.conn = mysqlPipeline{tx.pooled}
	default:
		// ctx ends only the wait for the lock. Later it would roll back behind the pipeline's back.
		waiting, giveUp := context.WithCancel(context.WithoutCancel(ctx))
		stop := context.AfterFunc(ctx, giveUp)
		if tx.embedded, err = tx.pooled.BeginTx(waiting, nil); !stop() || err != nil {
			return cmp.Or(err, ctx.Err())
		}
		tx.reader.conn = &sqlitePipeline{conn: tx.pooled}
	}
	var first []statement
	for _, query := range tx.reader.dialect.begin {
		first = append(first, statement{sql: query})
	}
	var seq, token int64
	first = append(first, statement{sql: tx.store.log.LockStatement().SQL, scan: func(row row) error { return row.Scan(&seq, &token) }})
	err = tx.reader.send(ctx, tx.loads(append(first, tx.loadSite()))...)
	tx.Head = tier.Position{Seq: uint64(seq), Token: uint64(token)}
	return err
}

// Inspect is Begin for a caller who will change nothing. It takes no lock: use runs in a snapshot.
func (s *Store) Inspect(ctx context.Context, use func(context.Context, *Tx) error) (tier.Position, error) {
	position, err := s.log.Snapshot(ctx, func(ctx context.Context) error {
		tx := &Tx{Rows: NewRows(), reader: s.reader, store: s}
		if err := tx.reader.send(ctx, tx.loadSite()); err != nil {
			return err
		}
		return use(ctx, tx)
	})
	return position, outage(err)
}

// Reader has the store's queries.
type Reader struct{ reader }

// Reader queries inside the transaction, at a round trip each. It sees none of the unsaved changes.
func (tx *Tx) Reader() Reader { return Reader{tx.reader} }

// Load fetches the rows that are wanted, and reports whether there were any.
func (tx *Tx) Load(ctx context.Context) (more bool, err error) {
	statements := tx.loads(nil)
	return len(statements) > 0, failure(tx.reader.send(ctx, statements...))
}

func (tx *Tx) loads(to []statement) []statement {
	for _, t := range tx.tables {
		to = t.loads(tx.reader, to)
	}
	return to
}

// Save writes the tables' changes early, so that a long transaction can forget them.
func (tx *Tx) Save(ctx context.Context) error { return failure(tx.reader.send(ctx, tx.saves(nil)...)) }

func (tx *Tx) saves(to []statement) []statement {
	to, tx.direct = append(to, tx.direct...), nil
	for _, t := range tx.tables {
		to = t.saves(tx.reader, to)
	}
	return tx.saveUnusedCopies(tx.saveRenewed(to))
}

// Commit saves all changes and appends to the log. If there was nothing to append, the commit that
// it returns has no changes, and its position is the log's head.
func (tx *Tx) Commit(ctx context.Context) (tier.Commit, error) {
	statements, err := tx.saveEntries(ctx, tx.saveSite(tx.saves(tx.saveGrowth(tx.saveGains(nil)))))
	if err != nil {
		return tier.Commit{}, failure(err)
	}
	commit := tier.Commit{Position: tx.Head}
	if len(tx.Changes)+len(tx.Events) > 0 {
		var appends []sqllog.Statement
		commit, appends = tx.store.log.AppendStatements(tx.Head, tx.Changes)
		for _, next := range appends {
			statements = append(statements, statement{sql: next.SQL, args: next.Args})
		}
		statements = tx.saveEvents(statements, commit.Position)
	}
	if tx.embedded == nil {
		if err = tx.reader.send(ctx, append(statements, statement{sql: "COMMIT"})...); err != nil && !rejected(err) {
			err = fmt.Errorf("%w: %w", ErrUncertain, err)
		}
	} else if err = tx.reader.send(ctx, statements...); err == nil {
		err = tx.embedded.Commit()
	}
	if err != nil {
		return tier.Commit{}, failure(err)
	}
	tx.committed = true
	tx.Close()
	return commit, nil
}

// Close undoes the transaction unless it was committed. It hangs up on a server to do so, which
// waits for no reply, and leaves one that has stopped being the primary.
func (tx *Tx) Close() {
	switch {
	case tx.pooled == nil:
		return
	case tx.embedded != nil:
		_ = tx.embedded.Rollback() // It fails after every commit.
	case !tx.committed && tx.reader.dialect.kind != sqllog.SQLite:
		_ = tx.pooled.Raw(func(any) error { return driver.ErrBadConn })
	}
	_ = tx.pooled.Close()
	tx.pooled = nil
}

// Update runs change in a transaction of its own, and commits it.
func (s *Store) Update(ctx context.Context, change func(*Tx) error) (tier.Commit, error) {
	tx, err := s.Begin(ctx, func(*Tx) {})
	if err != nil {
		return tier.Commit{}, err
	}
	defer tx.Close()
	if err := change(tx); err != nil {
		return tier.Commit{}, err
	}
	return tx.Commit(ctx)
}

func failure(err error) error {
	if rejected(err) {
		err = fmt.Errorf("%w: %w", ErrRejected, err)
	}
	return outage(err)
}

func outage(err error) error { return model.Outage(model.ReasonDatabaseUnavailable, err) }
