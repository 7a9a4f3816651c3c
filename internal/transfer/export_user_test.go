package transfer

import (
	"io"
	"log/slog"
	"strings"
	"testing"

	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/internal/transfer/jsonl"
	"github.com/tierfeed/tierfeed/test/apptest"
	"github.com/tierfeed/tierfeed/test/testenv"
)

// annAlone is what only ann and a service get of her export, annShared the rest, and aboutAnn what is not hers.
const (
	annAlone = `{"type":"post","id":"2","author":"ann","title":"Private","content":"Secret","visible":"private","publishTime":"2025-01-01T00:00:00Z"}
{"type":"post","id":"3","author":"ann","visible":"public","status":"draft","createTime":"2025-01-01T00:00:00Z"}
{"type":"comment","id":"2","post":"5","author":"ann","content":"Under a private post","createTime":"2025-02-01T00:00:00Z"}
{"type":"image","key":"00000000000000000000000000000002","user":"ann","post":"2","contentType":"image/png","size":1,"sha256":"0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"}
{"type":"fav","post":"4","user":"ann","time":"2025-03-01T00:00:00Z"}
{"type":"like","post":"5","user":"ann","time":"2025-03-01T00:00:00Z"}
{"type":"like","comment":"2","user":"ann","time":"2025-03-01T00:00:00Z"}
`
	annShared = `{"type":"user","id":"ann","nickname":"安"}
{"type":"member","space":"club","user":"ann","role":"member","time":"2025-01-01T00:00:00Z"}
{"type":"post","id":"1","author":"ann","title":"Hello","content":"Body","visible":"followers","publishTime":"2025-01-01T00:00:00Z","space":"club","activityTime":"2025-02-01T00:00:00Z","mentions":["bob"]}
{"type":"takedown","post":"1","reason":"Off topic","time":"2025-04-01T00:00:00Z"}
{"type":"comment","id":"1","post":"4","author":"ann","content":"Mine","createTime":"2025-02-01T00:00:00Z","mentions":["cy"]}
{"type":"image","key":"00000000000000000000000000000001","user":"ann","contentType":"image/png","size":1,"sha256":"0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"}
{"type":"like","post":"4","user":"ann","time":"2025-03-01T00:00:00Z"}
{"type":"reaction","comment":"3","user":"ann","kind":"🎉","time":"2025-03-01T00:00:00Z"}
{"type":"report","post":"4","user":"ann","reason":"Dull","time":"2025-04-01T00:00:00Z"}
{"type":"block","user":"ann","target":"cy"}
{"type":"follow","user":"ann","target":"bob","time":"2025-05-01T00:00:00Z","approved":true,"requested":false}
`
	aboutAnn = `{"type":"space","id":"club","read":"members"}
{"type":"member","space":"club","user":"bob"}
{"type":"post","id":"4","author":"bob","title":"Bob's"}
{"type":"post","id":"5","author":"bob","title":"Bob's own","visible":"private"}
{"type":"comment","id":"3","post":"1","author":"bob","content":"Bob's","createTime":"2025-02-01"}
{"type":"comment","id":"4","post":"1","author":"ann","status":"deleted"}
{"type":"like","post":"1","user":"bob"}
{"type":"report","post":"1","user":"bob"}
{"type":"block","user":"dee","target":"ann"}
{"type":"follow","user":"bob","target":"ann"}
{"type":"audit","action":"takedown","time":"2025-04-01","actor":"bob","user":"ann","post":"1"}
`
)

func TestAUsersExportHoldsWhatIsTheirsAndTheCallerMayRead(t *testing.T) {
	servers.EachDatabase(t, func(t *testing.T, url string) {
		site := apptest.New(t, apptest.Options{DB: url})
		mustImport(t, beside(t, site), fromText(annAlone+annShared+aboutAnn))
		site.Sync()
		const path = "users/ann/export"
		for _, c := range []struct {
			name   string
			client *apptest.Client
			want   string
		}{
			{"ann", site.User("ann"), annAlone + annShared},
			{"a service", site.Service(), annAlone + annShared},
			{"a service as ann", site.Service().ActingAs("ann"), annAlone + annShared},
			{"an admin", site.Admin(), annShared},
		} {
			answer := c.client.Get(path).Want(200)
			wantText(t, "the export for "+c.name, sortedLines(string(answer.Body)), sortedLines(c.want))
			wantText(t, "its type and caching", answer.Header.Get("Content-Type")+" "+answer.Header.Get("Cache-Control"), "application/x-ndjson no-store")
		}
		for _, other := range []*apptest.Client{site.User("bob"), site.Moderator(), site.Service().ActingAs("bob")} {
			other.Get(path).WantReason(403, "role_required")
		}
		site.Anonymous().Get(path).Want(401)
		site.Admin().Get("users/unseen/export").Want(404)
		wantText(t, "an unseen user's own", string(site.User("unseen").Get("users/unseen/export").Want(200).Body), "")

		ann := site.User("ann")
		site.Admin().Delete("admin/users/ann").Want(204)
		ann.Get(path).Want(401)
		site.Admin().Get(path).Want(404)

		// An export is the same whether or not the erasure's job has run.
		during := export(t, site.Store)
		for _, trace := range []string{`"ann"`, "安", "Hello", "Body", "Secret", "Mine", "Under a private", "Dull", `"image"`, `"like"`, `"fav"`, `"reaction"`} {
			if strings.Contains(during, trace) {
				t.Errorf("after her erasure the export holds %s:\n%s", trace, during)
			}
		}
		if err := site.Writer.CleanUpNow(t.Context()); err != nil {
			t.Fatal(err)
		}
		wantText(t, "the export after the job", export(t, site.Store), during)
	})
}

// prolific has more of each kind of record, and more text, than a user's export loads at once.
func prolific(t *testing.T, db *store.Store) (num int64) {
	mustImport(t, db, fromText(
		repeat(600, `{"type":"post","id":%d,"author":"a","title":"t","content":"c","publishTime":"2025-01-01"}`)+
			repeat(5, `{"type":"post","id":100%d,"author":"a","title":"t","content":"`+strings.Repeat("c", 900_000)+`","publishTime":"2025-01-01"}`)+
			repeat(1100, `{"type":"comment","id":%d,"post":1,"author":"a","content":"c"}`)+
			repeat(80, `{"type":"comment","id":2000%d,"post":1,"author":"a","content":"`+strings.Repeat("c", 30_000)+`"}`)+
			repeat(1100, `{"type":"like","comment":%d,"user":"a"}`)))
	users, err := db.Users(t.Context(), []string{"a"})
	if err != nil {
		t.Fatal(err)
	}
	return users["a"].Num
}

func TestAUsersExportTakesFewRoundTrips(t *testing.T) {
	proxy := testenv.NewProxy(t, servers.Server(t, testenv.Postgres).Addr())
	db, err := store.Open(t.Context(), store.Options{URL: proxy.Route(servers.NewDatabase(t, testenv.Postgres)), Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	num, records := prolific(t, db), 0
	before := proxy.RoundTrips()
	err = db.DumpUser(t.Context(), num, true, func(*store.Record) error { records++; return nil })
	if trips := proxy.RoundTrips() - before; err != nil || trips > records/25 {
		t.Errorf("%d records took %d round trips, and gave the error %v", records, trips, err)
	}
}

func TestAUsersExportPagesThroughEverythingAndNeverEndsEarlyInSilence(t *testing.T) {
	db := newStore(t)
	num := prolific(t, db)
	whole := jsonl.OfUser(t.Context(), db, num, true)
	defer whole.Close()
	text, err := io.ReadAll(whole)
	if err != nil {
		t.Fatal(err)
	}
	wantText(t, "export", sortedLines(string(text)), sortedLines(export(t, db)))

	cut := jsonl.OfUser(t.Context(), db, num, true)
	defer cut.Close()
	if _, err := io.CopyN(io.Discard, cut, 1000); err != nil {
		t.Fatal(err)
	}
	_ = db.Close()
	if rest, err := io.ReadAll(cut); err == nil || !strings.HasSuffix(string(rest), "\n") {
		t.Errorf("without a database it ends with %q and the error %v", rest, err)
	}
}
