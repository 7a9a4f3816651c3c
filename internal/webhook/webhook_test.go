package webhook_test

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tierfeed/tierfeed/internal/app"
	"github.com/tierfeed/tierfeed/internal/events"
	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/internal/webhook"
	"github.com/tierfeed/tierfeed/test/apptest"
	"github.com/tierfeed/tierfeed/test/testenv"
)

func latest(t *testing.T, node *apptest.Node) events.Cursor {
	return must(node.Events.Latest(t.Context()))
}

func TestANewEndpointGetsEachLaterEventOnceFromSeveralNodes(t *testing.T) {
	eachDatabase(t, func(t *testing.T, url string) {
		r := newReceiver(t)
		site := apptest.New(t, apptest.Options{DB: url})
		site.User("ann").Publish("Before")
		start := latest(t, site.Node)
		site.AddNode(sendingTo(r))
		site.AddNode(sendingTo(r))

		for _, node := range site.Nodes {
			node.User("bob").React("like", node.User("ann").Publish("After").ID)
		}
		must(site.Store.Update(t.Context(), func(tx *store.Tx) error {
			tx.Events = slices.Repeat([]model.Event{{Type: model.UserUpdated, User: "ann"}}, 1234)
			return nil
		}))
		r.wantAll(t, site.Node, start)
		if got := r.got(); len(got) != len(slices.Compact(slices.Sorted(slices.Values(got)))) {
			t.Error("events were repeated though nothing failed")
		}
	})
}

func TestAFailingOrHangingEndpointHoldsUpNothingElse(t *testing.T) {
	eachDatabase(t, func(t *testing.T, url string) {
		failing, hanging, good := newReceiver(t), newReceiver(t), newReceiver(t)
		failing.answer(fail)
		hanging.answer(hang)
		site := apptest.New(t, apptest.Options{DB: url, Nodes: 2, Configure: sendingTo(failing, hanging, good)})
		ann := site.User("ann")
		id := ann.Publish("Soon deleted").ID
		eventually(t, "a delivery is tried", func() bool { return len(failing.tried()) > 0 })
		ann.Delete("knowposts/" + id).Want(http.StatusNoContent)
		good.wantAll(t, site.Node, events.Cursor{})

		count := len(good.got())
		for _, node := range site.Nodes {
			eventually(t, "each node tells of the backlogs", func() bool {
				status := node.Webhooks.Status()
				return status[0].Backlog == count && status[0].LastError == "status 500" && status[0].BacklogSeconds > 0 &&
					status[1].Backlog == count && status[2].Backlog == 0 && status[2].LastError == ""
			})
			if shown := fmt.Sprint(node.Webhooks.Status(), node.Logs()); strings.Contains(shown, hidden) || strings.Contains(shown, secret) {
				t.Errorf("a secret is shown: %s", shown)
			}
		}
		if tried := failing.tried(); len(tried) < 2 || len(tried) > 10 || len(slices.Compact(tried)) != 1 {
			t.Errorf("the attempts are %v, want a few with one id", failing.tried())
		}
		if tried := hanging.tried(); len(tried) != 1 {
			t.Errorf("%d deliveries hang at once", len(tried))
		}

		failing.answer(nil)
		failing.wantAll(t, site.Node, events.Cursor{})
		if !slices.ContainsFunc(failing.accepted, func(e events.Output) bool {
			return e.Type == model.PostPublished && fmt.Sprint(e.PostID) == id && e.AuthorID == "ann" && *e.ActorID == "ann"
		}) {
			t.Errorf("the deleted post's publication is not among %v", failing.accepted)
		}
	})
}

func TestAnotherNodeTakesOverWithinTenSeconds(t *testing.T) {
	eachDatabase(t, func(t *testing.T, url string) {
		r := newReceiver(t)
		r.answer(hang)
		site := apptest.New(t, apptest.Options{DB: url})
		var proxy *testenv.Proxy
		first := site.AddNode(sendingTo(r), func(c *app.Config) {
			if url != "" {
				kind, _, _ := strings.Cut(url, ":")
				proxy = testenv.NewProxy(t, servers.Server(t, kind).Addr())
				c.DB = proxy.Route(url)
			}
		})
		site.User("ann").Publish("Before")
		eventually(t, "the first node sends", func() bool { return len(r.tried()) == 1 })
		site.AddNode(sendingTo(r))
		r.answer(nil)

		lost := time.Now()
		if proxy != nil {
			proxy.Cut()
		} else {
			first.Stop()
		}
		site.User("ann").Publish("After")
		r.wantAll(t, site.Node, events.Cursor{})
		if took := time.Since(lost); took > 10*time.Second {
			t.Errorf("the takeover took %v", took)
		}
	})
}

func TestARestartLosesNothingAndOnlyFlagsNameEndpoints(t *testing.T) {
	eachDatabase(t, func(t *testing.T, url string) {
		r, other := newReceiver(t), newReceiver(t)
		site := apptest.New(t, apptest.Options{DB: url, Configure: sendingTo(r)})
		site.User("ann").Publish("First")
		r.wantAll(t, site.Node, events.Cursor{})
		start := latest(t, site.Node)

		// As in a copy of the site, the database has the first endpoint's row and the flags name another.
		sendingTo(other)(&site.Config)
		site.Restart()
		sent := len(r.tried())
		site.User("ann").Publish("Second")
		other.wantAll(t, site.Node, start)
		if len(r.tried()) != sent {
			t.Error("an endpoint that the flags don't name was sent events")
		}

		sendingTo(r)(&site.Config)
		site.Restart()
		r.wantAll(t, site.Node, events.Cursor{})
	})
}

func TestAfterARestoreOnlyNewEventsAreSent(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{testenv.MySQL, testenv.Postgres} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			r, server, url := newReceiver(t), servers.Server(t, kind), servers.NewDatabase(t, kind)
			r.answer(fail)
			site := apptest.New(t, apptest.Options{DB: url})
			site.User("ann").Publish("Old")
			start := latest(t, site.Node)
			backup := must(server.Backup(url))
			node := site.AddNode(sendingTo(r))
			node.User("ann").Publish("Undone")
			eventually(t, "a delivery is tried", func() bool { return len(r.tried()) > 0 })

			if err := server.Restore(url, backup); err != nil {
				t.Fatal(err)
			}
			r.answer(nil)
			eventually(t, "a post is taken again", func() bool {
				return node.User("ann").With("Idempotency-Key", "once").Post("knowposts", apptest.Fields{"title": "New"}).Status == http.StatusCreated
			})
			r.wantAll(t, node, start)
		})
	}
}

func TestEventsThatExpireUnsentAreDropped(t *testing.T) {
	eachDatabase(t, func(t *testing.T, url string) {
		r := newReceiver(t)
		r.answer(fail)
		var ahead atomic.Int64
		site := apptest.New(t, apptest.Options{DB: url, Configure: func(c *app.Config) {
			c.Now = func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }
			sendingTo(r)(c)
		}})
		site.User("ann").Publish("Expires")
		eventually(t, "a delivery is tried", func() bool { return len(r.tried()) > 0 })
		start := latest(t, site.Node)
		ahead.Store(int64(8 * 24 * time.Hour))
		if err := site.Writer.SweepNow(t.Context()); err != nil {
			t.Fatal(err)
		}
		eventually(t, "the loss is logged", func() bool { return strings.Contains(site.Logs(), "events expired") })
		r.answer(nil)
		site.User("ann").Publish("Kept")
		r.wantAll(t, site.Node, start)
	})
}

func TestFailuresAreNamedWithoutTheAddressAndRedirectsAreNotFollowed(t *testing.T) {
	t.Parallel()
	elsewhere, redirecting, garbling := newReceiver(t), newReceiver(t), newReceiver(t)
	redirecting.answer(http.RedirectHandler(elsewhere.url, http.StatusTemporaryRedirect).ServeHTTP)
	garbling.answer(func(w http.ResponseWriter, request *http.Request) {
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_, _ = fmt.Fprintf(conn, "%s\r\n\r\n", request.URL)
			_ = conn.Close()
		}
	})
	site := apptest.New(t, apptest.Options{Configure: sendingTo(redirecting, garbling)})
	site.User("ann").Publish("Hello")
	eventually(t, "both failures are told", func() bool {
		status := site.Webhooks.Status()
		return status[0].LastError == "status 307" && status[1].LastError == "the connection gave no valid answer"
	})
	if len(elsewhere.tried()) > 0 || strings.Contains(site.Logs(), hidden) {
		t.Errorf("%d redirects were followed, and the log is %s", len(elsewhere.tried()), site.Logs())
	}
}

func TestAnIdleSenderSendsNoQueries(t *testing.T) {
	t.Parallel()
	r := newReceiver(t)
	proxy := testenv.NewProxy(t, servers.Server(t, testenv.Postgres).Addr())
	var last atomic.Pointer[time.Time]
	proxy.Observe(func(request []byte) {
		if bytes.Contains(request, []byte("tf_webhooks")) || bytes.Contains(request, []byte("tf_events")) {
			last.Store(new(time.Now()))
		}
	})
	site := apptest.New(t, apptest.Options{DB: proxy.Route(servers.NewDatabase(t, testenv.Postgres)) + "?sslmode=disable", Configure: sendingTo(r)})
	site.User("ann").Publish("Hello")
	r.wantAll(t, site.Node, events.Cursor{})
	eventually(t, "longer than a lease's renewal passes with no query", func() bool { return time.Since(*last.Load()) > 3*time.Second })
}

func TestBadFlagsAreRefusedWithoutQuotingThem(t *testing.T) {
	good := "https://example.com/" + hidden
	for _, c := range []struct{ addresses, secret, want string }{
		{good, "", "--webhook-secret"},
		{good, "whsec_c2hvcnQ=", "24 bytes"},
		{good, strings.Repeat(hidden+"!", 9), "base64"},
		{good + " ftp://example.com/" + hidden, secret, "number 2 must be an http(s) address"},
		{"https://ann:" + hidden + "/@example.com", secret, "number 1 must be"},
		{"/" + hidden, secret, "number 1 must be"},
		{good + " " + good, secret, "number 2 repeats number 1"},
	} {
		_, err := webhook.ParseEndpoints(strings.Fields(c.addresses), c.secret)
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), hidden) {
			t.Errorf("%q with %q: %v, want %q", c.addresses, c.secret, err, c.want)
		}
	}
}
