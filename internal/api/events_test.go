package api_test

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tierfeed/tierfeed/internal/app"
	"github.com/tierfeed/tierfeed/internal/events"
	"github.com/tierfeed/tierfeed/test/apptest"
)

type eventPage struct {
	Items      []events.Output
	NextCursor string
}

func eventsOf(c *apptest.Client, query string) eventPage {
	return apptest.As[eventPage](c.Get("events?" + query).Want(http.StatusOK))
}

func TestAServiceReadsEventsInOrderAndWaitsForMore(t *testing.T) {
	t.Parallel()
	servers.EachDatabase(t, func(t *testing.T, url string) {
		site := apptest.New(t, apptest.Options{DB: url, Nodes: 2})
		service, ann := site.Nodes[1].Service(), site.User("ann")
		cursor := eventsOf(service, "").NextCursor
		site.Admin().Put("spaces/go", apptest.Fields{"read": "anyone"}).Want(http.StatusOK)
		id := ann.Create(apptest.Fields{"title": "Secret words", "space": "go"}).ID
		comment := apptest.As[apptest.Comment](site.User("bob").Post("knowposts/"+id+"/comments", apptest.Fields{"content": "Secret words"}).Want(http.StatusCreated)).ID
		ann.React("fav", id)
		ann.Post("action/like", apptest.Entity("1")).Want(http.StatusNotFound)
		deleted := ann.Delete("knowposts/" + id).Want(http.StatusNoContent).Position()

		var got []string
		for page := eventsOf(service, "size=2&after="+cursor); len(page.Items) > 0; page = eventsOf(service, "size=2&after="+cursor) {
			for _, e := range page.Items {
				if cursor = e.ID; e.PostID != 0 {
					got = append(got, strings.TrimSpace(fmt.Sprintln(e.Type, *e.ActorID, e.AuthorID, e.PostID, e.CommentID, e.SpaceID, e.Kind)))
				}
			}
			equal(t, "nextCursor", page.NextCursor, cursor)
		}
		equal(t, "the events about posts", strings.Join(got, "\n"), strings.NewReplacer("POST", id, "COMMENT", comment).Replace(`post.published ann ann POST 0 go
comment.created bob bob POST COMMENT go
reaction.created ann ann POST 0 go fav
post.deleted ann ann POST 0 go`))
		all := service.Get("events")
		equal(t, "the position", all.Position(), deleted)
		equal(t, "an event holds text", strings.Contains(string(all.Body), "Secret"), false)

		waited := make(chan *apptest.Response)
		go func() {
			answer, _ := service.Try(http.MethodGet, "events?wait=30&after="+cursor, nil)
			waited <- answer
		}()
		select {
		case <-waited:
			t.Fatal("the request did not wait")
		case <-time.After(300 * time.Millisecond):
		}
		ann.Relate("follow", "bob")
		equal(t, "the awaited event", apptest.As[eventPage](<-waited).Items[0].Type, "follow.created")
	})
}

func TestEventsRefuseBadRequestsAndEndTheirWaitAtADrain(t *testing.T) {
	t.Parallel()
	site := apptest.New(t, apptest.Options{})
	service := site.Service()
	site.Anonymous().Get("events").Want(http.StatusUnauthorized)
	for _, other := range []*apptest.Client{site.User("ann"), site.Admin(), service.With("Tierfeed-User", "ann")} {
		other.Get("events").Want(http.StatusForbidden)
	}
	for _, query := range []string{"size=0", "size=1001", "size=x", "wait=-1", "wait=31", "after=nonsense"} {
		field, _, _ := strings.Cut(query, "=")
		service.Get("events?"+query).WantError(http.StatusBadRequest, field)
	}

	cursor, began := eventsOf(service, "").NextCursor, time.Now()
	equal(t, "the cursor after an idle wait", eventsOf(service, "wait=1&after="+cursor).NextCursor, cursor)
	equal(t, "it waited", time.Since(began) >= time.Second, true)

	waited := make(chan bool)
	go func() {
		answer, err := service.Try(http.MethodGet, "events?wait=30&after="+cursor, nil)
		waited <- err == nil && answer.Status == http.StatusOK
	}()
	select {
	case <-waited:
		t.Fatal("the request did not wait")
	case <-time.After(300 * time.Millisecond):
	}
	// A drain that had to cut the request would fail the test.
	site.Stop()
	equal(t, "the waiting request was answered", <-waited, true)
}

func TestACursorThatARestoreUndidIsGone(t *testing.T) {
	t.Parallel()
	servers.EachDatabase(t, func(t *testing.T, url string) {
		site := apptest.New(t, apptest.Options{DB: url})
		site.User("ann").Publish("Kept")
		kept := eventsOf(site.Service(), "").NextCursor
		restore := backUp(t, site, url)
		site.User("ann").Publish("Undone")
		undone := eventsOf(site.Service(), "").NextCursor

		restore()
		for range 2 {
			equal(t, "the reason", apptest.As[apptest.Problem](site.Service().Get("events?after="+undone).Want(http.StatusGone)).Reason, "cursor_gone")
			// The second time, another commit has the undone one's number.
			site.User("ann").Publish("New")
		}
		equal(t, "the events after the backup", len(eventsOf(site.Service(), "after="+kept).Items), 2)
	})
}

// backUp returns a function that restarts the site on its database as it is now.
func backUp(t *testing.T, site *apptest.Site, url string) (restore func()) {
	if url == "" {
		folder := t.TempDir()
		site.Stop()
		if err := os.CopyFS(folder, os.DirFS(site.Config.Data)); err != nil {
			t.Fatal(err)
		}
		site.Restart()
		return func() {
			site.Config.Data = folder
			site.Restart()
		}
	}
	kind, _, _ := strings.Cut(url, ":")
	server := servers.Server(t, kind)
	backup, err := server.Backup(url)
	return func() {
		if err := cmp.Or(err, server.Restore(url, backup)); err != nil {
			t.Fatal(err)
		}
		site.Restart()
	}
}

func failingWebhook(t *testing.T) func(*app.Config) {
	endpoint := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(endpoint.Close)
	return func(c *app.Config) {
		c.Webhooks, c.WebhookSecret = []string{endpoint.URL + "/s3cr3t"}, strings.Repeat("k", 32)
	}
}

func TestAFailingWebhookShowsInTheStatsAndMetrics(t *testing.T) {
	t.Parallel()
	site := apptest.New(t, apptest.Options{Configure: failingWebhook(t)})
	origin := strings.TrimSuffix(site.Config.Webhooks[0], "/s3cr3t")
	site.User("ann").Me()
	for deadline := time.Now().Add(20 * time.Second); site.Webhooks.Status()[0].Backlog == 0 && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	shown := string(site.Admin().Get("admin/stats").Body) + string(site.Admin().Get("/metrics").Body)
	for _, want := range []string{
		`"endpoint":"` + origin + `","backlog":1,`, `"lastError":"status 404"`,
		`tierfeed_webhook_backlog_events{endpoint="` + origin + `"} 1`,
		`tierfeed_webhook_failing{endpoint="` + origin + `",error="status 404"} 1`,
	} {
		equal(t, "the stats or metrics hold "+want, strings.Contains(shown, want), true)
	}
	equal(t, "they hold the endpoint's path", strings.Contains(shown, "s3cr3t"), false)
}
