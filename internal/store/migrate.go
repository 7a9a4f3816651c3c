package store

import (
	"context"
	"crypto/rand"
	"embed"
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"github.com/tierfeed/tierfeed/tier/sqllog"
)

// The schema's version is the number of these files that were applied, in the order of their names.
//
//go:embed migrations/*.sql
var migrations embed.FS

// The site's one row holds the version, so it comes before any migration. See also [site].
const createSite = `CREATE TABLE IF NOT EXISTS tf_site (
	id {int} NOT NULL PRIMARY KEY, version {int} NOT NULL, signing_key {name} NOT NULL,
	last_user {int} NOT NULL, last_post {int} NOT NULL, last_time {int} NOT NULL, last_id {int} NOT NULL
) {wide}`

// prepare brings the schema up to date and opens the log, one node at a time.
func (s *Store) prepare(ctx context.Context) (err error) {
	if s.dialect.lockSchema != nil {
		unlock, err := s.dialect.lockSchema(ctx, s.setup)
		if err != nil {
			return err
		}
		defer unlock()
	}
	if err := s.migrate(ctx); err != nil {
		return err
	}
	s.log, err = sqllog.Open(ctx, s.writes, sqllog.Options{Dialect: s.dialect.kind, Reads: s.reads, Polls: s.polls, Table: "tf_log"})
	return err
}

func (s *Store) migrate(ctx context.Context) error {
	files, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	sqlTx, err := s.setup.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer sqlTx.Rollback()
	tx := s.newTx(sqlTx)

	if err := tx.Exec(ctx, s.dialect.types.Replace(createSite)); err != nil {
		return err
	}
	var version int
	found, err := tx.queryRow(ctx, "SELECT version, signing_key FROM tf_site", nil, &version, &s.signingKey)
	if err != nil {
		return err
	}
	if !found {
		s.signingKey = []byte(rand.Text() + rand.Text())
		if err := tx.Exec(ctx, "INSERT INTO tf_site VALUES (1, 0, ?, 0, 0, 0, 0)", string(s.signingKey)); err != nil {
			return err
		}
	}
	if version > len(files) {
		return fmt.Errorf("its schema has version %d, and this tierfeed knows only up to %d: run a newer tierfeed", version, len(files))
	}
	for ; version < len(files); version++ {
		if err := tx.applyMigration(ctx, files[version]); err != nil {
			return fmt.Errorf("%s: %w", files[version], err)
		}
		if err := tx.Exec(ctx, "UPDATE tf_site SET version = ?", version+1); err != nil {
			return err
		}
	}
	return sqlTx.Commit()
}

func (tx *Tx) applyMigration(ctx context.Context, file string) error {
	script, err := migrations.ReadFile(file)
	if err != nil {
		return err
	}
	script = regexp.MustCompile(`--.*`).ReplaceAll(script, nil)
	for statement := range strings.SplitSeq(tx.dialect.types.Replace(string(script)), ";") {
		if strings.TrimSpace(statement) == "" {
			continue
		}
		if err := tx.Exec(ctx, statement); err != nil && (tx.dialect.indexExists == nil || !tx.dialect.indexExists(err)) {
			return err
		}
	}
	return nil
}
