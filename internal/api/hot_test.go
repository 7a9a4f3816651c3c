package api_test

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
	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/transfer"
	"github.com/tierfeed/tierfeed/test/apptest"
)

func rankNow(t *testing.T, site *apptest.Site) {
	t.Helper()
	if err := site.Writer.RankNow(t.Context()); err != nil {
		t.Fatal(err)
	}
}

// oldSite gathers records, since only an import can date posts in the past.
type oldSite struct {
	lines bytes.Buffer
	users map[string]bool
}

func (o *oldSite) user(id string) string {
	if !o.users[id] {
		o.users[id] = true
		fmt.Fprintf(&o.lines, `{"type":"user","id":%q}`+"\n", id)
	}
	return id
}

func (o *oldSite) post(id int, author string, age time.Duration, likes int) {
	fmt.Fprintf(&o.lines, `{"type":"post","id":"%d","author":%q,"title":"A post","publishTime":%q}`+"\n", id, o.user(author), time.Now().Add(-age).Format(time.RFC3339))
	for fan := range likes {
		fmt.Fprintf(&o.lines, `{"type":"like","post":"%d","user":%q}`+"\n", id, o.user(fmt.Sprint("u", fan)))
	}
}

func (o *oldSite) load(t *testing.T, site *apptest.Site) {
	if _, err := transfer.Import(t.Context(), site.Store, transfer.ImportOptions{Files: []string{"-"}, Stdin: &o.lines}); err != nil {
		t.Fatal(err)
	}
	rankNow(t, site)
}

func TestAFloodPushesNobodyOutOfTheHotFeed(t *testing.T) {
	t.Parallel()
	const day = 24 * time.Hour
	site, old := apptest.New(t, apptest.Options{}), &oldSite{users: map[string]bool{}}
	old.post(1, "star", 8*day, 5000)
	for i := range 900 {
		old.post(1000+i, fmt.Sprint("u", i%50), 9*day, 0)
	}
	for i := range 10_000 {
		old.post(100_000+i, "spammer", time.Minute, 0)
	}
	old.load(t, site)

	hot := site.Anonymous().Unchecked().Walk("feed?sort=hot&size=50").Items
	equal(t, "the places", len(hot), 1000)
	equal(t, "the first post", hot[0].ID, "1")
	for first := range len(hot) - 19 {
		held := map[string]int{}
		for _, item := range hot[first:][:20] {
			if held[item.AuthorID]++; held[item.AuthorID] > 3 {
				t.Fatalf("%s holds four of the 20 places from %d", item.AuthorID, first)
			}
		}
	}

	site.Admin().Put("admin/users/spammer", apptest.Fields{"suspended": true}).Want(http.StatusOK)
	rankNow(t, site)
	equal(t, "the places without the spammer", len(site.Anonymous().Unchecked().Walk("feed?sort=hot&size=50").Items), 901)
}

func TestTheWeeksMostLikedAreCandidatesBehindTenThousandNewerPosts(t *testing.T) {
	t.Parallel()
	site := apptest.New(t, apptest.Options{Configure: func(c *app.Config) { c.HotFormula = "likes" }})
	old := &oldSite{users: map[string]bool{}}
	old.post(1, "star", 8*24*time.Hour, 9)
	old.post(2, "star", 6*24*time.Hour, 3)
	for i := range 10_000 {
		old.post(100_000+i, fmt.Sprint("u", i%100), time.Hour, i/9_999)
	}
	old.load(t, site)
	equal(t, "the first posts", strings.Join(site.Anonymous().List("feed?sort=hot&size=3").IDs(), " "), "2 109999 109998")
}

func TestSpacesAreRankedWhenTheyChangeAndTheirCursorsLast(t *testing.T) {
	t.Parallel()
	servers.EachDatabase(t, func(t *testing.T, url string) {
		var ahead atomic.Int64
		site := apptest.New(t, apptest.Options{DB: url, Configure: func(c *app.Config) {
			c.Now = func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }
			// A ranking made now is newest first, and one made after two hours is oldest first.
			c.HotFormula = "10 * (likes + comments) + (hours > 2 ? hours : -hours)"
		}})
		admin, ann, anyone := site.Admin(), site.User("ann"), site.Anonymous()
		pass := func(d time.Duration) {
			ahead.Add(int64(d))
			rankNow(t, site)
		}
		wantHot := func(c *apptest.Client, query string, want ...string) {
			t.Helper()
			if got := c.List("feed?sort=hot&" + query).IDs(); !slices.Equal(got, want) {
				t.Fatalf("%s: %v, want %v", query, got, want)
			}
		}
		publish := func(by, space string) string {
			return site.User(by).Create(apptest.Fields{"title": "A post", "space": space}).ID
		}
		admin.Put("spaces/open", apptest.Fields{"read": "anyone"}).Want(http.StatusOK)
		admin.Put("spaces/club", apptest.Fields{"read": "members"}).Want(http.StatusOK)
		admin.Put("spaces/club/members/ann", apptest.Fields{}).Want(http.StatusNoContent)
		a, b, c := publish("ann", "open"), publish("bob", "open"), publish("ann", "open")
		x, y := publish("ann", "club"), publish("ann", "club")
		pass(0)
		wantHot(anyone, "space=open", c, b, a)
		wantHot(ann, "space=club", y, x)
		latest, err := site.Store.Top(t.Context(), model.RankingList, 1)
		if err != nil {
			t.Fatal(err)
		}
		if ranked, err := site.Store.Top(t.Context(), model.HotList(latest[0].Rank), 10); len(ranked) != 3 {
			t.Errorf("the site's ranking has %d posts, want the 3 that are open: %v", len(ranked), err)
		}

		t.Log("a quiet space keeps its ranking, and a busy one's cursors work for an hour more")
		open, club := "space=open&cursor="+anyone.List("feed?sort=hot&space=open&size=1").NextCursor, "space=club&cursor="+ann.List("feed?sort=hot&space=club&size=1").NextCursor
		pass(3 * time.Hour)
		wantHot(anyone, "space=open", c, b, a)
		ann.React("like", b)
		pass(0)
		wantHot(anyone, "space=open", b, a, c)
		pass(59 * time.Minute)
		wantHot(anyone, open, b, a)
		wantHot(ann, club, x)
		ann.Post("knowposts/"+x+"/comments", apptest.Fields{"content": "Hello"}).Want(http.StatusCreated)
		pass(3 * time.Minute)
		anyone.Get("knowposts/feed?sort=hot&"+open).WantError(http.StatusBadRequest, "start again")
		wantHot(ann, "space=club", x, y)
		pass(2 * time.Hour)
		ann.Get("knowposts/feed?sort=hot&" + club).Want(http.StatusBadRequest)
		anyone.Get("knowposts/feed?sort=hot&" + club).Want(http.StatusNotFound)

		t.Log("the most liked of the site leave out members' spaces")
		ann.React("like", x)
		if liked, err := site.Store.MostLiked(t.Context(), 0, 0, 2); err != nil || len(liked) != 2 || fmt.Sprint(liked[0].ID, liked[1].ID) != b+" "+c {
			t.Errorf("they are %v, want %s and %s: %v", liked, b, c, err)
		}

		t.Log("posts come back with their author, and with a move")
		admin.Put("admin/users/bob", apptest.Fields{"suspended": true}).Want(http.StatusOK)
		ann.Edit(a, apptest.Fields{"space": "club"})
		pass(0)
		wantHot(anyone, "space=open", c)
		wantHot(ann, "space=club", x, a, y)
		admin.Put("admin/users/bob", apptest.Fields{"suspended": false}).Want(http.StatusOK)
		pass(0)
		wantHot(anyone, "space=open", b, c)

		t.Log("a deleted space leaves no ranking")
		ann.Delete("knowposts/" + c).Want(http.StatusNoContent)
		site.User("bob").Delete("knowposts/" + b).Want(http.StatusNoContent)
		nums, err := site.Store.SpaceNums(t.Context(), []string{"open"})
		if err != nil {
			t.Fatal(err)
		}
		present, _ := site.Store.Top(t.Context(), model.SpaceRankingList(nums["open"]), 1)
		admin.Delete("spaces/open").Want(http.StatusNoContent)
		pass(0)
		pass(2 * time.Hour)
		for _, list := range []model.List{model.SpaceRankingList(nums["open"]), model.SpaceHotList(nums["open"], present[0].Rank), model.ReplacedRankingList} {
			if left, err := site.Store.Top(t.Context(), list, 1); err != nil || len(left) > 0 {
				t.Errorf("the list %s holds %v: %v", list, left, err)
			}
		}
	})
}

func TestABadHotFormulaStopsTheStart(t *testing.T) {
	t.Parallel()
	_, err := app.Start(t.Context(), app.Config{Addr: "127.0.0.1:0", Data: t.TempDir(), CacheSize: 1 << 20, HotFormula: "likes + votes"})
	if text := fmt.Sprint(err); !strings.Contains(text, "--hot-formula") || !strings.Contains(text, "(1:9)") {
		t.Errorf("the start gave %v", err)
	}
}
