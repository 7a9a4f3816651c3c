//go:build linux

package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tierfeed/tierfeed/bench/corpus"
	"github.com/tierfeed/tierfeed/internal/testenv"
)

// A site is a database that holds a corpus.
type site struct {
	*corpus.Corpus
	// label names the database and its size in the table.
	label string
	// flags point tierfeed at it.
	flags []string
	// server is nil for SQLite.
	server *testenv.DatabaseServer
	// folder keeps what is cached for a SQLite site.
	folder string

	tokens    []string
	reactions map[int][]corpus.Reaction
	// touched holds the likes that workloads have made or taken back.
	touched map[like]bool
}

// site loads a database when it is first needed.
func (l *lab) site(database string) (s *site, err error) {
	if s = l.sites[database]; s != nil {
		return s, nil
	}
	if database == testenv.SQLite {
		s, err = l.openSQLite(l.posts)
	} else {
		s, err = l.openServer(database)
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
// the next run unless a row writes to it.
func (l *lab) openSQLite(posts int) (*site, error) {
	s := l.newSite(testenv.SQLite, posts)
	schema, err := schemaHash()
	if err != nil {
		return nil, err
	}
	s.folder = filepath.Join(l.cache, fmt.Sprintf("sqlite-%d-v%d-%s", posts, corpus.Version, schema))
	original, served := filepath.Join(s.folder, "original"), filepath.Join(s.folder, "served")
	s.flags = []string{"--data", served}

	if !exists(original) {
		outdated, _ := filepath.Glob(filepath.Join(l.cache, fmt.Sprintf("sqlite-%d-*", posts)))
		for _, folder := range outdated {
			err = errors.Join(err, os.RemoveAll(folder))
		}
		staged := filepath.Join(l.scratch, "site")
		if err := errors.Join(err, os.Mkdir(s.folder, 0o700), l.fill(s, "--data", staged)); err != nil {
			return nil, err
		}
		if err := os.Rename(staged, original); err != nil {
			return nil, err
		}
	}
	if !exists(s.unwrittenMark()) {
		progress("copying the site")
		if err := errors.Join(os.RemoveAll(served), os.CopyFS(served, os.DirFS(original))); err != nil {
			return nil, err
		}
		// Pages still on their way to the disk would slow every commit.
		unix.Sync()
		return s, os.WriteFile(s.unwrittenMark(), nil, 0o600)
	}
	return s, nil
}

func (s *site) unwrittenMark() string { return filepath.Join(s.folder, "unwritten") }

// willWrite has the next run start from a fresh copy.
func (s *site) willWrite() error {
	if s.server != nil {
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
	s = l.newSite(database, l.serverPosts)
	if s.server, err = testenv.StartDatabaseServer(database, l.serverSide()); err != nil {
		return nil, err
	}
	l.cleanups.add(s.server.Close)
	url, err := s.server.NewDatabase()
	if err != nil {
		return nil, err
	}
	s.flags = []string{"--db", url}
	if err := l.fill(s, s.flags...); err != nil || database != testenv.Postgres {
		return s, err
	}
	// Autovacuum would otherwise do this during some round.
	db, err := testenv.OpenSQL(url)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	_, err = db.ExecContext(l.ctx, "VACUUM ANALYZE")
	return s, err
}

// fill imports the site's corpus into the database that the flags name.
func (l *lab) fill(s *site, flags ...string) error {
	progress("generating and importing: %s", s.label)
	file, started := filepath.Join(l.scratch, "site.jsonl"), time.Now()
	defer os.Remove(file)
	if err := l.writeFile(file, s.WriteSite); err != nil {
		return err
	}
	used, err := l.command(fmt.Sprint(l.serverCPU, ",", l.generatorCPU), append(append([]string{"import"}, flags...), file)...)
	progress("    took %v, of which the import %v", time.Since(started).Round(time.Second), used.took.Round(time.Second))
	return err
}

func (l *lab) writeFile(path string, write func(context.Context, io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(write(l.ctx, file), file.Close())
}
