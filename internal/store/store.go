// Package store keeps tierfeed's facts in SQLite, MySQL, MariaDB or PostgreSQL. Queries are written
// once, with ? for arguments; what differs between databases is in a [dialect].
//
// Reads are methods of both [Store] and [Tx]. Those that take keys leave out the missing ones.
package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"time"

	"github.com/tierfeed/tierfeed/tier/sqllog"
)

const (
	connectTimeout = 4 * time.Second
	// idleLimit is how long a server lets a writer sit idle in a transaction before dropping it,
	// which frees the log's lock from a frozen node.
	idleLimit = 2 * time.Second
	// spareReads are the connections of the read pool that cache loads leave to background jobs.
	spareReads = 1
)

// Options says which database to open.
type Options struct {
	// URL is mysql://… or postgres://…, or empty for SQLite in Dir.
	URL string
	Dir string
	// Logger defaults to [slog.Default].
	Logger *slog.Logger
}

// Store is an open, migrated database.
type Store struct {
	reader
	pools
	// file is the path of the SQLite file, and empty for a server.
	file       string
	log        *sqllog.Log
	signingKey []byte
}

// pools keeps each kind of work from waiting for another's connections.
type pools struct {
	writes, reads, polls *sql.DB
	// setup has no time limits, and is closed once the schema is ready.
	setup *sql.DB
}

// Open connects, and creates or migrates the schema. Its errors never hold the password.
func Open(ctx context.Context, opts Options) (*Store, error) {
	s := &Store{}
	if err := s.connect(ctx, opts); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.pool = s.reads
	if err := s.prepare(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("preparing the database: %w", err), s.Close())
	}
	if err := s.setup.Close(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Store) connect(ctx context.Context, opts Options) error {
	if opts.URL == "" {
		return s.openSQLite(ctx, opts.Dir)
	}
	const form = "use mysql://user:password@host:port/name or postgres://user:password@host:port/name"
	address, err := url.Parse(opts.URL)
	if err != nil {
		// The parser's message quotes the URL.
		return errors.New("--db is not a valid URL: " + form + ", and percent-encode the password")
	}
	switch address.Scheme {
	case "mysql":
		err = s.openMySQL(ctx, address)
	case "postgres", "postgresql":
		err = s.openPostgres(ctx, address)
	default:
		return errors.New("--db names no supported database: " + form + ", or leave it out for SQLite")
	}
	if err != nil {
		return err
	}
	var synced bool
	if err := s.setup.QueryRowContext(ctx, s.dialect.syncsCommits).Scan(&synced); err != nil {
		return fmt.Errorf("reading the database's settings: %w", err)
	}
	if !synced {
		cmp.Or(opts.Logger, slog.Default()).Warn("the database does not sync its commits, so a power cut can lose writes",
			"check", s.dialect.syncsCommits)
	}
	return nil
}

// misplacedPassword spots a password with a bare /, ? or #, the rest of which would be taken for a
// part of the URL that messages quote.
func misplacedPassword(address *url.URL) bool {
	if strings.Contains(address.EscapedPath()+address.EscapedFragment(), "@") {
		return true
	}
	// After a user and a database's name, an @ belongs to an option.
	return strings.Contains(address.RawQuery, "@") && (address.User == nil || address.Path == "")
}

// reach makes the first connection to a server.
func (s *Store) reach(ctx context.Context, address *url.URL) error {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	if err := s.setup.PingContext(ctx); err != nil {
		return fmt.Errorf("cannot connect to the database at %s://%s%s: %w; check --db, and that the server is running",
			address.Scheme, address.Host, address.Path, err)
	}
	return nil
}

// sized makes a pool keep its connections, which are dear to make again.
func sized(db *sql.DB, connections int) *sql.DB {
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return db
}

// Close ends the connections.
func (s *Store) Close() (err error) {
	if s.log != nil {
		s.log.Close()
	}
	for _, db := range []*sql.DB{s.setup, s.polls, s.reads, s.writes} {
		if db != nil {
			err = errors.Join(err, db.Close())
		}
	}
	return err
}

// Log is the database's change log.
func (s *Store) Log() *sqllog.Log { return s.log }

// SigningKey is a random key that all nodes on this database share.
func (s *Store) SigningKey() []byte { return s.signingKey }

// MaxLoads is the number of loads that can run at once without waiting for a connection.
func (s *Store) MaxLoads() int { return s.reads.Stats().MaxOpenConnections - spareReads }

// View runs read in one snapshot, which its context carries.
func (s *Store) View(ctx context.Context, read func(context.Context) error) error {
	_, err := s.log.Snapshot(ctx, read)
	return err
}
