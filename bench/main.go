//go:build linux

// Command bench measures tierfeed against its speed targets. docs/performance.md gives the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/tierfeed/tierfeed/bench/baseline"
	"github.com/tierfeed/tierfeed/bench/corpus"
	"github.com/tierfeed/tierfeed/test/testenv"
)

// A row is one experiment, which reports one or more lines of the table.
type row struct {
	name string
	run  func(*bench) error
	// short puts the row in a short run.
	short bool
	// optIn, if set, is a word that -only must hold for the row to run.
	optIn string
}

// allRows puts erasure after the rows that read what it removes, and SQLite before the database
// servers, so that none of them idles beside it.
func allRows() []row {
	return slices.Concat(wideRows(), hotRows(), feedRows(), coldRows(), footprintRows(), overloadRows(),
		mixRows(testenv.SQLite), likeRows(testenv.SQLite), suspensionRows(), erasureRows(), transferRows(testenv.SQLite),
		writeRows(testenv.SQLite), moderationRows(), commentRows(), spaceRows(), notificationRows(), eventRows(), liveRows(),
		serverRows(testenv.MySQL), serverRows(testenv.Postgres))
}

func serverRows(database string) []row {
	return slices.Concat(clusterRows(database), []row{crawlerRow(database)}, liveClusterRows(database), mixRows(database), likeRows(database), transferRows(database), writeRows(database))
}

type options struct {
	posts, serverPosts int
	rounds             int
	round              time.Duration
	short, markdown    bool
	list, prepare      bool
	only               *regexp.Regexp
	profiles           string
	wideDatabase       string
	cache              string
}

func parseOptions() (o options, err error) {
	flag.BoolVar(&o.short, "short", false, "run the main rows on little data, in under two minutes")
	only := flag.String("only", "", "run the rows whose names match this `regexp`")
	flag.BoolVar(&o.list, "list", false, "print the names of the rows")
	flag.BoolVar(&o.prepare, "prepare", false, "make and cache the SQLite sites, and time nothing")
	flag.IntVar(&o.posts, "posts", 1_000_000, "posts in SQLite; users, tags and reactions follow")
	flag.IntVar(&o.serverPosts, "server-posts", 50_000, "posts in MySQL and PostgreSQL")
	flag.IntVar(&o.rounds, "rounds", 3, "rounds of which each figure is the median")
	seconds := flag.Float64("seconds", 2, "length of a round")
	flag.StringVar(&o.profiles, "profile", "", "save CPU profiles of tierfeed, from extra rounds, in this `folder`")
	flag.BoolVar(&o.markdown, "markdown", false, "print the table as Markdown")
	flag.StringVar(&o.wideDatabase, "db", testenv.SQLite, "`database` of the wide rows: sqlite, mysql, postgres, or the URL of an empty one, which keeps its site")
	flag.StringVar(&o.cache, "cache", ".tools/bench", "`folder` that keeps data and tokens between runs")
	flag.Parse()
	if o.short {
		o.posts, o.serverPosts, *seconds = 50_000, corpus.MinPosts, 1
		flag.Parse() // What was given overrides those.
	}
	o.round = time.Duration(*seconds * float64(time.Second))
	least := corpus.MinPosts
	if strings.HasPrefix(*only, "wide") {
		least = corpus.TinyPosts
	}
	kind, _, _ := strings.Cut(o.wideDatabase, "://")
	switch {
	case flag.NArg() > 0:
		return o, fmt.Errorf("unexpected argument %q: choose rows with -only", flag.Arg(0))
	case min(o.posts, o.serverPosts) < least:
		return o, fmt.Errorf("-posts and -server-posts must be at least %d", least)
	case o.rounds < 1 || o.round <= 0:
		return o, errors.New("-rounds and -seconds must be above zero")
	case o.wideDatabase != testenv.SQLite && kind != testenv.MySQL && kind != testenv.Postgres:
		return o, errors.New("-db must be sqlite, mysql, postgres, or a mysql:// or postgres:// URL")
	}
	o.only, err = regexp.Compile(*only)
	return o, err
}

func (o options) chooses(r row) bool {
	if only := o.only.String(); only != "" {
		return o.only.MatchString(r.name) && strings.Contains(only, r.optIn)
	}
	return r.optIn == "" && (r.short || !o.short)
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	if len(os.Args) > 1 && os.Args[1] == "serve" {
		return baseline.Serve(os.Args[2:])
	}
	o, err := parseOptions()
	if err != nil {
		return err
	}
	if o.list {
		for _, r := range allRows() {
			fmt.Println(r.name)
		}
		return nil
	}
	if !slices.ContainsFunc(allRows(), o.chooses) {
		return errors.New("-only matches no row: see -list")
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	l := &lab{ctx: ctx, options: o, sites: map[string]*site{}}
	defer func() { err = errors.Join(err, l.cleanups.run()) }()
	if err := l.open(); err != nil {
		return err
	}
	if o.prepare {
		_, err := l.openSQLite(smallPosts)
		if err == nil {
			_, err = l.site(testenv.SQLite)
		}
		return err
	}

	results := table{options: o, started: time.Now()}
	for _, r := range allRows() {
		if o.chooses(r) && ctx.Err() == nil {
			results.lines = append(results.lines, l.runRow(r)...)
		}
	}
	results.print(os.Stdout)
	if slices.ContainsFunc(results.lines, func(l line) bool { return l.verdict == void }) {
		return errors.New("errors voided some rows")
	}
	return nil
}
