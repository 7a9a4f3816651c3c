package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/tierfeed/tierfeed/tier/sqllog"
)

// Nothing here outlives a transaction, neither a setting nor a lock nor a prepared statement, so
// it all works behind PgBouncer.

func postgresDialect() *dialect {
	return &dialect{
		kind:         sqllog.PostgreSQL,
		lockSchema:   lockPostgresSchema,
		syncsCommits: "SELECT current_setting('fsync') = 'on'",
		bind:         bindPostgres,
		now:          "CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000000 AS BIGINT)",
		insert:       "INSERT",
		chunk:        serverChunk,
		unionParts:   50,
		openTuples:   "(VALUES ", closeTuples: ")",
		// A few long lists make the planner take all for long. It would then read whole tables for
		// a few users, and spend more on compiling the query than on running it.
		keysOnly:   "SELECT set_config(name, 'off', true) FROM unnest('{enable_seqscan,enable_hashjoin,enable_mergejoin,jit}'::text[]) name",
		onConflict: standardOnConflict,
		proposed:   standardProposed,
		// One plan serves all the ranges, and can't be a scan and sort of a list thought to be short.
		keyset: func(compare, order string) repeated {
			return repeated{
				most: 200, // Many more look costly enough to compile, which takes longer than it saves.
				head: "SELECT r.n, e.* FROM (VALUES ", row: "(?, ?, ?, ?, ?)", separator: ", ",
				tail: ") r (n, list, place, id, size), LATERAL (SELECT place, id, mark FROM tf_entries WHERE list = r.list" +
					" AND (place, id) " + compare + " (r.place, r.id) ORDER BY " + order + " LIMIT r.size) e",
			}
		},
		keysetArgs: standardKeysetArgs,
	}
}

func (s *Store) openPostgres(ctx context.Context, address *url.URL) error {
	config, err := pgx.ParseConfig(address.String())
	if missing, ok := errors.AsType[*fs.PathError](err); ok && !misplacedPassword(address) {
		return fmt.Errorf("--db names a file that can't be read: %w", missing)
	}
	if err != nil || misplacedPassword(address) {
		return errors.New("--db is not a valid PostgreSQL URL: use postgres://user:password@host:port/name, " +
			"percent-encode the password, and check any options after the ?")
	}
	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	config.ValidateConnect = nil // Whatever target_session_attrs says, only the primary will do.
	hosts := &postgresHosts{config: config}
	pool := func(use purpose, begin string) *sql.DB {
		return sql.OpenDB(postgresConnector{connector{s.primary, use, hosts.dial, stdlib.GetDefaultDriver()}, begin})
	}
	s.dialect, s.primary.writable, s.primary.isFull = postgresDialect(), postgresWritable, isPostgresFull
	s.setup = sized(pool(forSetup, "BEGIN ISOLATION LEVEL READ COMMITTED"), 2)
	if err := s.reach(ctx, address); err != nil {
		return err
	}
	// A writer only looks rows up by key. Left to itself, the planner scans or hashes tables of middling size.
	settings := fmt.Sprintf(`SELECT set_config('idle_in_transaction_session_timeout', '%d', true), set_config('jit', 'off', true),
		set_config('enable_seqscan', 'off', true), set_config('enable_hashjoin', 'off', true), set_config('enable_mergejoin', 'off', true),
		CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END`, idleLimit.Milliseconds())
	// The default compression holds the log's lock several times as long for a large body.
	const askLZ4 = "SELECT EXISTS (SELECT FROM pg_settings WHERE name = 'default_toast_compression' AND 'lz4' = ANY (enumvals))"
	var hasLZ4 bool
	if err := s.setup.QueryRowContext(ctx, askLZ4).Scan(&hasLZ4); err != nil {
		return fmt.Errorf("reading the database's settings: %w", err)
	}
	if hasLZ4 {
		settings += ", set_config('default_toast_compression', 'lz4', true)"
	}
	// Those who wait for a row all wake at each commit and race for it. An advisory lock makes them queue.
	s.dialect.begin = []string{"BEGIN ISOLATION LEVEL READ COMMITTED", settings, "SELECT pg_advisory_xact_lock('tf_site'::regclass::oid::bigint)"}
	s.writes, s.reads, s.polls = pool(forWrites, ""), pool(forReads, ""), pool(forPolls, "")
	s.primary.start(hosts.dial)
	return nil
}

func lockPostgresSchema(ctx context.Context, db *sql.DB) (unlock func(), err error) {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return nil, err
	}
	// The number spells "tierfeed".
	if _, err := tx.ExecContext(ctx, "SELECT pg_advisory_xact_lock(x'7469657266656564'::bigint)"); err != nil {
		return nil, errors.Join(err, tx.Rollback())
	}
	return func() { _ = tx.Rollback() }, nil
}
