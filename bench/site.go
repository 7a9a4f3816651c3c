//go:build linux

package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tierfeed/tierfeed/bench/corpus"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/test/testenv"
)

// A site is a database that holds a corpus.
type site struct {
	*corpus.Corpus
	// label names the database and its size in the table.
	label string
	// flags point tierfeed at it.
	flags []string
	// server is nil for SQLite, and for a database that the benchmark did not start.
	server *testenv.DatabaseServer
	// folder keeps what is cached for a SQLite site.
	folder string

	tokens    []string
	reactions map[int][]corpus.Reaction
	// touched holds the likes that workloads have made or taken back.
	touched map[like]bool
}

// site loads a database, named by its kind or by a URL, when it is first needed.
func (l *lab) site(database string) (s *site, err error) {
	if s = l.sites[database]; s != nil {
		return s, nil
	}
	switch kind, _, isURL := strings.Cut(database, "://"); {
	case isURL:
		s, err = l.openURL(kind, database)
	case kind == testenv.SQLite:
		s, err = l.openSQLite(l.posts)
	default:
		s, err = l.openServer(kind)
	}
	if err == nil {
		l.sites[database] = s
	}
	return s, err
}

func (l *lab) newSite(database string, posts int) *site {
	return &site{
		Corpus: corpus.New(posts), label: label(database, posts),
		tokens: l.tokens, reactions: map[int][]corpus.Reaction{}, touched: map[like]bool{},
	}
}

func label(database string, posts int) string {
	name := map[string]string{testenv.SQLite: "SQLite", testenv.MySQL: "MySQL", testenv.Postgres: "PostgreSQL"}[database]
	return fmt.Sprintf("%s, %s posts", name, count(posts))
}

// openSQLite imports into a folder that is never served, and serves a copy. The copy is kept for
// the next run unless a row writes to it. A site above the full size is too large to keep twice.
func (l *lab) openSQLite(posts int) (*site, error) {
	s := l.newSite(testenv.SQLite, posts)
	schema, err := schemaHash()
	if err != nil {
		return nil, err
	}
	s.folder = filepath.Join(l.cache, fmt.Sprintf("sqlite-%d-v%d-%s", posts, corpus.Version, schema))
	original, served := filepath.Join(s.folder, "original"), filepath.Join(s.folder, "served")
	if s.flags = []string{"--data", served}; posts > corpus.FullPosts {
		original = served
	}

	if !exists(original) {
		outdated, _ := filepath.Glob(filepath.Join(l.cache, fmt.Sprintf("sqlite-%d-*", posts)))
		for _, folder := range outdated {
			err = errors.Join(err, os.RemoveAll(folder))
		}
		staged := filepath.Join(l.scratch, "site")
		if err := errors.Join(err, os.Mkdir(s.folder, 0o700), l.fill(s.label, s.WriteSite, "--data", staged)); err != nil {
			return nil, err
		}
		if err := os.Rename(staged, original); err != nil {
			return nil, err
		}
	}
	if err := l.scrub(original); err != nil {
		return nil, err
	}
	if original != served && !exists(s.unwrittenMark()) {
		progress("copying the site")
		if err := copySite(served, original); err != nil {
			return nil, err
		}
		return s, os.WriteFile(s.unwrittenMark(), nil, 0o600)
	}
	return s, nil
}

// scrub does what the first node after an import would do in the middle of some row: it reads every page.
func (l *lab) scrub(folder string) error {
	if exists(filepath.Join(folder, store.StampName)) {
		return nil
	}
	progress("scrubbing the site")
	db, err := store.Open(l.ctx, store.Options{Dir: folder})
	if err != nil {
		return err
	}
	return errors.Join(db.Maintain(slog.Default()), db.Scrub(l.ctx), db.Close())
}

// copySite keeps the database's time, without which a node would scrub it anew.
func copySite(to, from string) error {
	if err := errors.Join(os.RemoveAll(to), os.CopyFS(to, os.DirFS(from))); err != nil {
		return err
	}
	// Pages still on their way to the disk would slow every commit.
	unix.Sync()
	info, err := os.Stat(filepath.Join(from, store.FileName))
	if err != nil {
		return err
	}
	return os.Chtimes(filepath.Join(to, store.FileName), time.Time{}, info.ModTime())
}

func (s *site) unwrittenMark() string { return filepath.Join(s.folder, "unwritten") }

// willWrite has the next run start from a fresh copy.
func (s *site) willWrite() error {
	if s.folder == "" {
		return nil
	}
	return os.RemoveAll(s.unwrittenMark())
}

func schemaHash() (string, error) {
	files, _ := filepath.Glob("internal/store/migrations/*")
	if len(files) == 0 {
		return "", errors.New("run the benchmark from the top of the repository")
	}
	hash := sha256.New()
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			return "", err
		}
		hash.Write(text)
	}
	return fmt.Sprintf("%.4x", hash.Sum(nil)), nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (l *lab) openServer(database string) (s *site, err error) {
	// Only one database server shares the core at a time.
	for name, other := range l.sites {
		if other.server != nil {
			delete(l.sites, name)
			err = errors.Join(err, other.server.Close())
		}
	}
	if err != nil {
		return nil, err
	}
	server, err := testenv.StartDatabaseServer(database, l.serverSide())
	if err != nil {
		return nil, err
	}
	l.cleanups.add(server.Close)
	url, err := server.NewDatabase()
	if err != nil {
		return nil, err
	}
	if s, err = l.openURL(database, url); err == nil {
		s.server = server
	}
	return s, err
}

// openURL fills an empty database. Of the others it takes only one that an earlier run filled.
func (l *lab) openURL(kind, url string) (*site, error) {
	s := l.newSite(kind, l.serverPosts)
	// Fifty million reactions would take a server an hour to load.
	s.Reacting, s.flags = min(s.Users, corpus.FullPosts/10), []string{"--db", url}
	db, err := testenv.OpenSQL(url)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	// Importing nothing makes the tables.
	if _, err := l.command(l.bothCores(), strings.NewReader(""), "import", "--db", url); err != nil {
		return nil, err
	}
	var filled, used bool
	query := fmt.Sprintf("SELECT EXISTS (SELECT 1 FROM tf_posts WHERE id = %d) AND NOT EXISTS (SELECT 1 FROM tf_posts WHERE id = %d),"+
		" EXISTS (SELECT 1 FROM tf_users)", corpus.PostID(s.Posts-1), corpus.PostID(s.Posts))
	if err := db.QueryRowContext(l.ctx, query).Scan(&filled, &used); err != nil || filled {
		return s, err
	}
	if used {
		return nil, fmt.Errorf("-db holds something other than the benchmark's %s posts: give it an empty database", count(s.Posts))
	}
	if err := l.fill(s.label, s.WriteSite, s.flags...); err != nil || kind != testenv.Postgres {
		return s, err
	}
	// Autovacuum would otherwise do this during some round.
	_, err = db.ExecContext(l.ctx, "VACUUM ANALYZE")
	return s, err
}

// smallPosts is the size of a site that a row makes for itself.
const smallPosts = 25_000

// small starts a node on a SQLite site that ends with the row, for shapes that would slow the other rows.
func (b *bench) small(flags ...string) (*node, error) {
	kept, err := b.openSQLite(smallPosts)
	if err != nil {
		return nil, err
	}
	s, folder, err := b.scratchSite()
	if err != nil {
		return nil, err
	}
	if err := copySite(folder, filepath.Join(kept.folder, "original")); err != nil {
		return nil, err
	}
	return b.serve(s, flags...)
}

// smallSite imports the extra records and then a corpus.
func (b *bench) smallSite(extra []byte) (*site, error) {
	s, _, err := b.scratchSite()
	if err != nil {
		return nil, err
	}
	return s, b.fill(s.label, func(ctx context.Context, to io.Writer) error {
		if _, err := to.Write(extra); err != nil {
			return err
		}
		return s.WriteSite(ctx, to)
	}, s.flags...)
}

// scratchSite is a small site whose folder is still empty.
func (b *bench) scratchSite() (s *site, folder string, err error) {
	if folder, err = os.MkdirTemp(b.scratch, "site"); err != nil {
		return nil, "", err
	}
	b.onEnd.add(func() error { return os.RemoveAll(folder) })
	s = b.newSite(testenv.SQLite, smallPosts)
	s.flags = []string{"--data", folder}
	return s, folder, nil
}

// fill imports records into the database that the flags name.
func (l *lab) fill(label string, write func(context.Context, io.Writer) error, flags ...string) error {
	progress("generating and importing: %s", label)
	records, generated := io.Pipe()
	defer records.Close()
	go func() { generated.CloseWithError(write(l.ctx, generated)) }()
	used, err := l.command(l.bothCores(), records, append([]string{"import"}, flags...)...)
	progress("    took %v; the import used %v of CPU and %s", used.took.Round(time.Second), used.cpu.Round(time.Second), mebibytes(used.memory))
	return err
}
