package write

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tierfeed/tierfeed/internal/blob"
	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/test/testenv"
	"github.com/tierfeed/tierfeed/tier"
)

var servers testenv.Servers

func TestMain(m *testing.M) {
	defer servers.Close()
	m.Run()
}

// A site is one node's writer, without its jobs, on a clock that moves only when told to.
type site struct {
	*Writer
	t        testing.TB
	ctx      context.Context
	url, dir string
	// db reads the tables behind the store's back.
	db    *sql.DB
	clock *atomic.Int64
}

func newSite(t testing.TB, url string) *site {
	s := &site{t: t, ctx: t.Context(), url: url, dir: t.TempDir(), clock: new(atomic.Int64)}
	s.clock.Store(time.Date(2026, 5, 1, 8, 0, 0, 0, time.UTC).UnixMicro())
	s.Writer = s.open(url, start)
	if url == "" {
		s.db = must(sql.Open("sqlite", filepath.Join(s.dir, store.FileName)+"?_pragma=busy_timeout(5000)"))
	} else {
		s.db = must(testenv.OpenSQL(url))
	}
	t.Cleanup(func() { _ = s.db.Close() })
	return s
}

func eachSite(t *testing.T, test func(t *testing.T, s *site)) {
	t.Parallel()
	servers.EachDatabase(t, func(t *testing.T, url string) { test(t, newSite(t, url)) })
}

func (s *site) open(url string, begin func(Options) *Writer) *Writer {
	quiet := slog.New(slog.DiscardHandler)
	now := func() time.Time { return time.UnixMicro(s.clock.Load()) }
	db := must(store.Open(s.ctx, store.Options{URL: url, Dir: s.dir, Secret: []byte("a secret"), Now: now, Logger: quiet}))
	cache := must(tier.New(s.ctx, tier.Options{Log: db.Log()}))
	w := begin(Options{
		Kinds: must(db.OfferKinds(s.ctx, must(model.ParseReactions("like|down,🎉")))),
		Store: db, Cache: cache, Blobs: must(blob.Open(s.ctx, filepath.Join(s.dir, "images"), blob.Options{})), Logger: quiet,
		HotFormula: must(ParseHotFormula("", nil)),
	})
	s.t.Cleanup(func() {
		w.Close()
		cache.Close()
		_ = db.Close()
	})
	return w
}

// otherNode is another writer on the same database, images and clock.
func (s *site) otherNode() *site {
	other := *s
	other.Writer = s.open(s.url, start)
	return &other
}

func (s *site) wait(d time.Duration) { s.clock.Add(d.Microseconds()) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// value is must for a write that has a result.
func value[T any](result T, _ tier.Position, err error) T { return must(result, err) }

// failure keeps only the error of a call's results.
func failure(results ...any) error {
	err, _ := results[len(results)-1].(error)
	return err
}

func (s *site) check(results ...any) {
	s.t.Helper()
	if err := failure(results...); err != nil {
		s.t.Fatal(err)
	}
}

func (s *site) wantRefusal(err error, code model.Code, words string) {
	s.t.Helper()
	if refusal, ok := errors.AsType[*model.Error](err); !ok || refusal.Code != code || !strings.Contains(refusal.Message, words) {
		s.t.Fatalf("got %v, want %s with %q", err, code, words)
	}
}

func user(id string) *model.Caller { return &model.Caller{ID: id, Name: id} }

func admin() *model.Caller { return &model.Caller{ID: "admin", Moderator: true, Admin: true} }

func (s *site) num(id string) int64 { return value(s.EnsureUser(s.ctx, user(id))).Num }

func (s *site) publish(author string) int64 {
	return value(s.CreatePost(s.ctx, user(author), model.Fields{Title: new("A title")}, false, "")).ID
}

func (s *site) load(id int64) *model.Post { return must(s.store.Posts(s.ctx, []int64{id}))[id] }

// rows reads a query of integers.
func (s *site) rows(query string) (all [][]int64) {
	s.t.Helper()
	rows, err := s.db.QueryContext(s.ctx, query)
	s.check(err)
	defer rows.Close()
	for rows.Next() {
		row := make([]int64, len(must(rows.Columns())))
		into := make([]any, len(row))
		for i := range row {
			into[i] = &row[i]
		}
		s.check(rows.Scan(into...))
		all = append(all, row)
	}
	s.check(rows.Err())
	return all
}

func (s *site) wantRows(table string, want int64) {
	s.t.Helper()
	if got := s.rows("SELECT COUNT(*) FROM " + table)[0][0]; got != want {
		s.t.Fatalf("%s has %d rows, want %d", table, got, want)
	}
}

func (s *site) exec(query string, args ...any) {
	s.t.Helper()
	s.check(s.submit(s.ctx, change(func(s *state) { s.Exec(query, args...) })))
}

func (s *site) head() tier.Position { return must(s.store.Log().Start(s.ctx, 0, 0)) }

// commitsAfter reads the log from a position to its head.
func (s *site) commitsAfter(position tier.Position) []tier.Commit {
	commits, more, err := s.store.Log().After(s.ctx, position)
	s.check(err)
	if more {
		commits = append(commits, s.commitsAfter(commits[len(commits)-1].Position)...)
	}
	return commits
}

// hold stops the writer inside a transaction until release is called.
func (s *site) hold() (release func()) {
	holding, released := make(chan struct{}), make(chan struct{})
	held := sync.OnceFunc(func() { close(holding) })
	go func() {
		_, _ = s.submit(s.ctx, change(func(*state) {
			held()
			<-released
		}))
	}()
	<-holding
	return sync.OnceFunc(func() { close(released) })
}

// together catches the first command of each write, in order, and commits them as one batch.
func (s *site) together(writes ...func() error) []error {
	queue, caught := s.queue, make(chan *command, 1)
	s.queue = caught
	errs := make([]error, len(writes))
	var (
		batch   []*command
		callers sync.WaitGroup
	)
	for i, write := range writes {
		returned := make(chan struct{})
		callers.Go(func() {
			defer close(returned)
			errs[i] = write()
		})
		select {
		case cmd := <-caught:
			batch = append(batch, cmd)
		case <-returned:
		}
	}
	s.queue = queue
	for len(batch) > 0 {
		batch = s.commit(batch, nil)
	}
	callers.Wait()
	return errs
}

// eventually waits for a background job.
func (s *site) eventually(what string, done func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("timed out waiting until %s", what)
		}
	}
}
