package write

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/test/testenv"
)

func (s *site) liking(name string, id int64, held bool) func() error {
	return func() error { return failure(s.React(s.ctx, user(name), id, "like", held)) }
}

func (s *site) wantLikes(id int64, want uint32) {
	s.t.Helper()
	if got := must(s.store.Counts(s.ctx, []int64{id}))[id].Likes; got != want {
		s.t.Fatalf("the post has %d likes, want %d", got, want)
	}
}

func TestABadCommandFailsAlone(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		id := s.publish("author")
		// Each of the bad commands first does something that must not last.
		bad := func(then rowEvent, refusal error) func() error {
			return func() error {
				return failure(s.do(s.ctx, user("ghost"), rule[none]{
					load:   wantOwnRow,
					decide: func(*state, actor) (none, []event, error) { return none{}, []event{then}, refusal },
				}))
			}
		}
		errs := s.together(
			s.liking("a", id, true),
			bad(func(s *state) { s.Exec("INSERT INTO nowhere VALUES (1)") }, nil),
			func() error { return failure(s.CreatePost(s.ctx, user("b"), model.Fields{}, true, "")) },
			bad(func(*state) { panic("a bug") }, nil),
			s.liking("c", id+1, true),
			bad(func(s *state) { s.Posts.Delete(id) }, model.Refuse(model.ReasonInvalid, "too late")),
			s.liking("d", id, true),
		)
		for i, want := range []string{"<nil>", "nowhere", "<nil>", "panic: a bug", "no such post", "too late", "<nil>"} {
			if got := fmt.Sprint(errs[i]); !strings.Contains(got, want) {
				t.Errorf("command %d gave %s, want %s", i, got, want)
			}
		}
		s.wantLikes(id, 2)
		s.wantRows("tf_posts", 2)
		s.wantRows("tf_users", 4) // Neither the ghost, nor c, who was refused.
		s.wantConsistent()
	})
}

func TestABatchOfLikesIsOneCommitOfFewStatements(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{testenv.MySQL, testenv.Postgres} {
		t.Run(kind, func(t *testing.T) {
			proxy := testenv.NewProxy(t, servers.Server(t, kind).Addr())
			url := servers.NewDatabase(t, kind)
			s := newSite(t, proxy.Route(url))
			// A cache that polls past the proxy.
			s.cache = newSite(t, url).cache
			ids := []int64{s.publish("x"), s.publish("y"), s.publish("z")}
			var half, flip []func() error
			for i := range 256 {
				half = append(half, s.liking(fmt.Sprint(i), ids[i%3], i%2 == 0))
				flip = append(flip, s.liking(fmt.Sprint(i), ids[i%3], i%2 != 0))
			}
			s.check(errors.Join(s.together(half...)...))
			head := s.head()
			before := proxy.RoundTrips()
			s.check(errors.Join(s.together(flip...)...))
			if trips := proxy.RoundTrips() - before; trips > 16 {
				t.Errorf("256 reactions took %d round trips", trips)
			}
			// Each post's notification changes, and moves in its list.
			notes := 3 * len(ids)
			if commits := s.commitsAfter(head); len(commits) != 1 || len(commits[0].Changes) > 256+2*len(ids)+notes {
				t.Errorf("got %d commits: %v", len(commits), commits)
			}
			s.wantConsistent()
		})
	}
}

func TestParallelClicksChangeOnce(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		id := s.publish("author")
		var changes []bool
		var clicks []func() error
		for i, held := range []bool{true, true, false, false, true} {
			changes = append(changes, false)
			clicks = append(clicks, func() (err error) {
				changes[i], _, err = s.React(s.ctx, user("fan"), id, "like", held)
				return err
			})
		}
		s.check(errors.Join(s.together(clicks...)...))
		if got := fmt.Sprint(changes); got != "[true false true false true]" {
			t.Errorf("changed is %s", got)
		}
		s.wantLikes(id, 1)
	})
}

func TestAWriteThatChangesNothingCatchesUpWithTheHead(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		other := s.otherNode()
		id := s.publish("author")
		_, first, err := s.React(s.ctx, user("fan"), id, "like", true)
		s.check(err)
		changed, again, err := other.React(s.ctx, user("fan"), id, "like", true)
		if err != nil || changed || again != first || other.cache.Stats().Position != first || s.head() != first {
			t.Errorf("changed %v at %v, not %v, with the cache at %v: %v", changed, again, first, other.cache.Stats().Position, err)
		}
	})
}

func TestAFullQueueSheds(t *testing.T) {
	s := newSite(t, "")
	release := s.hold()
	defer release()
	gone, cancel := context.WithCancel(s.ctx)
	cancel()
	for range maxQueued {
		if err := failure(s.EnsureUser(gone, user("impatient"))); !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
	}
	s.wantRefusal(failure(s.EnsureUser(s.ctx, user("late"))), model.CodeUnavailable, "too many writes")
	release()
	s.eventually("the queue has room", func() bool { return failure(s.EnsureUser(s.ctx, user("late"))) == nil })
	s.wantRows("tf_users", 1) // What nobody waited for was dropped.
}

func TestAFullDiskFailsOnlyTheWriteThatDoesNotFit(t *testing.T) {
	s := newSite(t, "")
	id := s.publish("author")
	large := func() error {
		return failure(s.EditPost(s.ctx, user("author"), id, model.Fields{Content: new(strings.Repeat("x", model.MaxContentBytes))}))
	}
	s.exec(fmt.Sprint("PRAGMA max_page_count = ", s.rows("PRAGMA page_count")[0][0]+20))
	errs := s.together(s.liking("a", id, true), large, s.liking("b", id, true))
	if errs[0] != nil || errs[2] != nil || !strings.Contains(fmt.Sprint(errs[1]), "full") {
		t.Fatalf("got %v", errs)
	}
	s.wantLikes(id, 2)
	s.exec("PRAGMA max_page_count = 1000000")
	s.check(large())
	s.wantConsistent()
}

func TestAKilledImportGetsItsEventWhenItIsRunAgain(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		for run, want := range []int{0, 1, 1} {
			importer := must(NewImporter(s.ctx, s.store))
			s.check(importer.Add(s.ctx, slices.Values([]store.Record{{Kind: store.KindUser, User: "ann"}})))
			if run > 0 {
				s.check(importer.Close(s.ctx))
			}
			if got := len(must(s.store.EventsAfter(s.ctx, 0, 10))); got != want {
				t.Errorf("after run %d there are %d events, want %d", run, got, want)
			}
		}
	})
}

func TestAnImportLeavesTurnsForANodeOnSQLite(t *testing.T) {
	s := newSite(t, "")
	importer := must(NewImporter(s.ctx, s.otherNode().store))
	ctx, stop := context.WithCancel(s.ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	importing := make(chan struct{})
	began := sync.OnceFunc(func() { close(importing) })
	running.Go(func() {
		for ctx.Err() == nil {
			if err := importer.Add(s.ctx, func(func(store.Record) bool) { began(); time.Sleep(30 * time.Millisecond) }); err != nil {
				t.Error(err)
			}
		}
	})
	<-importing
	for range 10 {
		s.publish("author")
	}
}

func eachOwnServer(t *testing.T, test func(t *testing.T, server *testenv.DatabaseServer, s *site)) {
	t.Parallel()
	for _, kind := range []string{testenv.MySQL, testenv.Postgres} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			server := testenv.NewDatabaseServer(t, kind)
			test(t, server, newSite(t, must(server.NewDatabase())))
		})
	}
}

func TestAFrozenNodeLosesTheLock(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{testenv.MySQL, testenv.Postgres} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, servers.NewDatabase(t, kind))
			frozen := s.otherNode()
			thaw := frozen.hold()
			defer thaw()
			// This would run out of patience if the database left the lock with the frozen node.
			s.publish("author")
			thaw()
			frozen.publish("author")
			s.wantRows("tf_posts", 2)
		})
	}
}

func TestWritesFailInAnOutageAndThenResume(t *testing.T) {
	eachOwnServer(t, func(t *testing.T, server *testenv.DatabaseServer, s *site) {
		id := s.publish("author")
		s.check(server.Freeze())
		var callers sync.WaitGroup
		for _, name := range []string{"a", "b", "c"} {
			callers.Go(func() {
				if err := s.liking(name, id, true)(); err == nil || model.IsRefusal(err) {
					t.Errorf("a write to a frozen server gave %v", err)
				}
			})
		}
		callers.Wait()
		s.check(server.Thaw())
		s.check(s.liking("a", id, true)())

		// Every pooled connection is dead after this, and that costs no request.
		s.load(id)
		s.check(server.Kill())
		s.check(server.Restart())
		s.check(s.liking("b", id, true)())
		s.check(s.liking("c", id, true)())
		s.wantLikes(id, 3)
	})
}

func TestALostReplyToCommitIsNotRunAgain(t *testing.T) {
	t.Parallel()
	proxy := testenv.NewProxy(t, servers.Server(t, testenv.Postgres).Addr())
	direct := newSite(t, servers.NewDatabase(t, testenv.Postgres))
	s := *direct
	s.Writer = s.open(proxy.Route(s.url), start)
	s.publish("author")
	runs, result := 0, make(chan error)
	go func() {
		// The rows are loaded, so the next round trip is the commit's.
		result <- failure(s.submit(s.ctx, change(func(s *state) {
			proxy.HoldReplies()
			runs++
			s.Exec("UPDATE tf_posts SET revision = revision + 1")
		})))
	}()
	s.eventually("the commit arrives", func() bool { return direct.rows("SELECT revision FROM tf_posts")[0][0] == 2 })
	proxy.Cut()
	proxy.Heal()
	if err := <-result; !errors.Is(err, store.ErrUncertain) || runs != 1 {
		t.Fatalf("got %v after %d runs", err, runs)
	}
}
