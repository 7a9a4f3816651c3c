package api_test

import (
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tierfeed/tierfeed/internal/metrics"
	"github.com/tierfeed/tierfeed/test/apptest"
	"github.com/tierfeed/tierfeed/test/testenv"
)

type stats struct {
	metrics.Totals
	Redis, Database string
	HotKeys         []struct{ Key string }
}

func statsOf(node *apptest.Node) stats {
	return apptest.As[stats](node.Admin().Get("admin/stats").Want(200))
}

func TestTheDescriptionHasExactlyTheRoutes(t *testing.T) {
	site := newSite(t)
	document, err := apptest.Description()
	if err != nil {
		t.Fatal(err)
	}
	var described []string
	for path, item := range document.Paths.Map() {
		for method := range item.Operations() {
			described = append(described, method+" "+path)
		}
	}
	equal(t, "the described routes", strings.Join(slices.Sorted(slices.Values(described)), "\n"), strings.Join(slices.Sorted(slices.Values(site.Routes())), "\n"))
	served := apptest.As[struct{ Paths map[string]any }](site.Anonymous().Get("/openapi.json").Want(200))
	equal(t, "the served paths", len(served.Paths), document.Paths.Len())
}

func TestStatsAndMetricsCountRequests(t *testing.T) {
	site := newSite(t)
	site.User("ann").Publish("Hello")
	site.Anonymous().List("feed")
	before := statsOf(site.Node)
	for i := range 60 {
		site.Anonymous().Unchecked().Get("knowposts/feed").Want(200)
		site.Anonymous().Get("/nowhere/" + strconv.Itoa(i)).Want(404)
	}
	after := statsOf(site.Node)
	equal(t, "requests", after.Requests-before.Requests, 120)
	equal(t, "hits in memory", after.Hits.Memory-before.Hits.Memory, 60)
	equal(t, "hits in SQL", after.Hits.SQL, 1)
	equal(t, "errors", after.Errors, 0)
	equal(t, "the last bucket", after.Latency[len(after.Latency)-1].Count, after.Requests)
	equal(t, "Redis", after.Redis, "none")
	equal(t, "there are hot keys", len(after.HotKeys) > 0, true)

	text := string(site.Admin().Get("/metrics").Want(200).Body)
	for _, line := range []string{
		`tierfeed_http_requests_total{code="200",route="GET /api/v1/knowposts/feed"} 61`,
		`tierfeed_http_requests_total{code="404",route="other"} 60`,
		`tierfeed_http_request_duration_seconds_count{route="POST /api/v1/knowposts"} 1`,
		`tierfeed_reads_total{source="sql"} 1`,
	} {
		equal(t, "the metrics hold "+line, strings.Contains(text, line+"\n"), true)
	}
	equal(t, "a path became a label", strings.Contains(text, "nowhere"), false)
}

func TestTheDashboardAlertsAndManualNameRealMetrics(t *testing.T) {
	t.Parallel()
	site := apptest.New(t, apptest.Options{Redis: testenv.NewRedis(t).URL(), Configure: failingWebhook(t)})
	site.Anonymous().List("feed")
	text := string(site.Admin().Get("/metrics").Want(200).Body)
	for _, file := range []string{"deploy/dashboard.json", "deploy/alerts.yml", "docs/operations.md"} {
		source, err := os.ReadFile("../../" + file)
		if err != nil {
			t.Fatal(err)
		}
		names := regexp.MustCompile(`\b(tierfeed|process|go)_[a-z_]+`).FindAllString(string(source), -1)
		equal(t, file+" names metrics", len(names) > 0, true)
		for _, name := range names {
			if name == "tierfeed_role" {
				continue // It is a token's claim.
			}
			equal(t, name+" in "+file+" exists", regexp.MustCompile(`(?m)^(# TYPE )?`+name+`[ {]`).MatchString(text), true)
		}
	}
}

func TestMonitoringOutlivesTheDatabase(t *testing.T) {
	t.Parallel()
	proxy := testenv.NewProxy(t, servers.Server(t, testenv.Postgres).Addr())
	site := apptest.New(t, apptest.Options{DB: proxy.Route(servers.NewDatabase(t, testenv.Postgres))})
	// Readiness also follows the connection for writes, which may fail or return before a poll does.
	awaitReadiness := func(status int) {
		for deadline := time.Now().Add(time.Minute); site.Anonymous().Get("/readyz").Status != status || site.Cache.Stats().LogDown != (status != 200); time.Sleep(20 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("/readyz never answered %d", status)
			}
		}
	}

	proxy.Cut()
	awaitReadiness(503)
	site.Anonymous().Get("/healthz").Want(200)
	equal(t, "Retry-After", site.Anonymous().Get("knowposts/feed").WantError(503, "database").Header.Get("Retry-After"), "1")
	down := statsOf(site.Node)
	equal(t, "the database", down.Database, "down")
	equal(t, "errors are counted", down.Errors >= 2, true)
	equal(t, "the metrics say so", strings.Contains(string(site.Admin().Get("/metrics").Want(200).Body), "tierfeed_database_up 0\n"), true)

	proxy.Heal()
	awaitReadiness(200)
	equal(t, "the database", statsOf(site.Node).Database, "up")
}

func TestProfilesLeaveOutTheCommandLine(t *testing.T) {
	admin := newSite(t).Admin()
	equal(t, "the index lists the heap", strings.Contains(string(admin.Get("/debug/pprof/").Want(200).Body), "heap"), true)
	equal(t, "a profile has stacks", strings.Contains(string(admin.Get("/debug/pprof/goroutine?debug=1").Want(200).Body), "fasthttp"), true)
	admin.Get("/debug/pprof/cmdline").WantError(404)
}

func TestReportsArePaged(t *testing.T) {
	site := newSite(t)
	id := site.User("ann").Publish("Hello").ID
	for i := range 5 {
		site.User("u"+strconv.Itoa(i)).Post("knowposts/"+id+"/report", fields{"reason": "spam"}).Want(204)
	}
	read := func(query string) (users, next string) {
		page := apptest.As[struct {
			Items      []struct{ PostID, UserID string }
			HasMore    bool
			NextCursor string
		}](site.Admin().Get("admin/reports?" + query).Want(200))
		for _, report := range page.Items {
			equal(t, "the post", report.PostID, id)
			users += report.UserID
		}
		equal(t, "hasMore", page.HasMore, page.NextCursor != "")
		return users, page.NextCursor
	}
	cursor := ""
	for i, want := range []string{"u4u3", "u2u1", "u0"} {
		byPage, _ := read("size=2&page=" + strconv.Itoa(i+1))
		byCursor, next := read("size=2&cursor=" + cursor)
		equal(t, "by page", byPage, want)
		equal(t, "by cursor", byCursor, want)
		cursor = next
	}
	equal(t, "the last cursor", cursor, "")
	beyond, _ := read("page=9")
	equal(t, "a page past the end", beyond, "")
}

func TestAnAdminEditsAndSuspendsAUser(t *testing.T) {
	site := newSite(t)
	ann := site.User("ann")
	ann.Me()
	edited := site.Admin().Put("admin/users/ann", fields{"nickname": "Renamed", "suspended": true}).Want(200)
	equal(t, "the nickname", apptest.As[apptest.Profile](edited).Nickname, "Renamed")
	ann.Post("knowposts/drafts", nil).WantError(403, "suspended")
	equal(t, "her own view", ann.Me().Nickname, "Renamed")
	site.Admin().Put("admin/users/ann", fields{"suspended": false}).Want(200)
	ann.Post("knowposts/drafts", nil).Want(200)
}
