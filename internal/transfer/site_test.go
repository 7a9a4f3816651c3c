package transfer

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tierfeed/tierfeed/internal/app"
	"github.com/tierfeed/tierfeed/internal/auth"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/test/apptest"
	"github.com/tierfeed/tierfeed/test/testenv"
)

// beside opens a site's database on connections of its own, as a command does.
func beside(t *testing.T, site *apptest.Site) *store.Store {
	return openStore(t, site.Config.DB, site.Config.Data)
}

var members = []string{"ann", "bob", "Cy", "dee", "rude", "gone", "back"}

// populate makes every kind of record through the API, and returns the paths that show them.
func populate(t *testing.T, site *apptest.Site) (paths []string) {
	ann, bob, cy, dee, admin := site.User("ann"), site.User("bob"), site.User("Cy"), site.User("dee"), site.Admin()
	var ids []string
	for _, id := range members {
		for _, visible := range []string{"public", "unlisted", "followers", "private"} {
			ids = append(ids, site.User(id).Create(apptest.Fields{
				"title": id + " 𠮷 " + visible, "content": "Body\r\n\\", "visible": visible, "tags": []string{"Go", id}, "custom": apptest.Fields{"n": 1.5},
			}).ID)
		}
	}
	ids = append(ids, ann.Create(apptest.Fields{"draft": true}).ID, ann.Create(apptest.Fields{"draft": true, "title": "Later", "isTop": true}).ID)
	for _, id := range members {
		for n := len(ids) - 6; n >= 0; n -= 4 {
			site.User(id).React("like", ids[n]).Want(200)
			site.User(id).React("fav", ids[n]).Want(200)
		}
		if id != "ann" {
			site.User(id).Relate("follow", "ann").Want(200)
			ann.Relate("follow", id).Want(200)
		}
	}
	ann.Patch("profile", apptest.Fields{"nickname": "安", "bio": "Hi", "tagJson": `["a", "b"]`}).Want(200)
	ann.SetAvatar(apptest.PNG()).Want(200)
	ann.Edit(ids[1], apptest.Fields{"isTop": true}).Want(204)
	paths = append(paths, ann.AddImage(ids[0]), bob.AddImage(ids[4]), cy.AddImage(ids[8]))
	dee.Post("knowposts/"+ids[0]+"/report", apptest.Fields{"reason": "Dull"}).Want(204)
	paths = append(paths, converse(site, ids)...)
	dee.Relate("block", "ann").Want(200)
	bob.Delete("knowposts/" + ids[4]).Want(204)
	admin.Post("admin/posts/"+ids[8]+"/takedown", nil).Want(204)
	admin.Put("admin/users/rude", apptest.Fields{"suspended": true}).Want(200)
	admin.Delete("admin/users/gone").Want(204)
	admin.Delete("admin/users/back").Want(204)
	time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second))) // Only a token from a later second is let back.
	ids = append(ids, site.Anonymous().WithToken(apptest.Token(t, "back", "")).Publish("Back again").ID)
	if err := site.Writer.CleanUpNow(t.Context()); err != nil {
		t.Fatal(err)
	}

	paths = append(paths, "auth/me", "admin/reports", "admin/reports?status=closed", "admin/cases", "admin/takedowns", "admin/audit?size=50",
		"admin/audit?userId=bob", "admin/users?suspended=true", "relation/blocks", "relation/requests", "spaces", "spaces?mine=true")
	paths = append(paths, "knowposts/batch?ids="+strings.Join(ids, ","))
	for _, list := range []string{"feed?", "feed?tag=go&", "feed?sort=hot&", "feed?sort=active&", "mine?", "mine?status=draft&", "favorites?", "following?"} {
		paths = append(paths, "knowposts/"+list+"size=50")
	}
	for _, id := range members {
		paths = append(paths, "knowposts/feed?author="+id, "relation/status?toUserId="+id,
			"relation/counter?userId="+id, "relation/following?userId="+id, "relation/followers?userId="+id)
	}
	for _, id := range ids {
		paths = append(paths, "knowposts/detail/"+id)
	}
	return paths
}

// converse adds spaces, comments, reactions, requests to follow and their moderation. ids are each
// member's four posts, the public one first.
func converse(site *apptest.Site, ids []string) (paths []string) {
	ann, bob, cy, dee, admin := site.User("ann"), site.User("bob"), site.User("Cy"), site.User("dee"), site.Admin()
	admin.PutSpace("club", apptest.Fields{"read": "members", "name": "俱乐部", "custom": apptest.Fields{"n": 1}})
	admin.PutSpace("news", apptest.Fields{"read": "anyone", "description": "All news"})
	for id, role := range map[string]string{"ann": "moderator", "bob": "member", "Cy": "member", "gone": "member"} {
		admin.PutMember("club", id, role)
	}
	club := bob.Create(apptest.Fields{"title": "For members", "space": "club", "mentions": []string{"ann", "gone"}}).ID
	news := cy.Create(apptest.Fields{"title": "News", "space": "news"}).ID

	// The second and third are later deleted and taken down.
	for _, post := range []string{ids[0], ids[4], ids[8], club, news} {
		first := bob.CreateComment(post, apptest.Fields{"content": "First\r\n", "mentions": []string{"Cy"}, "custom": apptest.Fields{"n": 1.5}})
		erased := site.User("gone").Comment(post, "By an erased user")
		deleted := cy.Reply(first, "Deleted")
		rude := ann.Reply(deleted, "Taken down")
		kept := cy.Reply(erased, "Kept")
		for _, c := range []apptest.Comment{first, erased, deleted, rude, kept} {
			cy.Post("action/like", apptest.CommentEntity(c.ID)).Want(200)
			bob.Post("action/react", apptest.Fields{"entityType": "comment", "entityId": c.ID, "kind": "🎉"}).Want(200)
			cy.Post("comments/"+c.ID+"/report", apptest.Fields{"reason": "Rude"}).Want(204)
			paths = append(paths, "comments/"+c.ID)
		}
		bob.Patch("comments/"+first.ID, apptest.Fields{"content": "Edited"}).Want(204)
		cy.Post("comments/"+first.ID+"/report", apptest.Fields{"reason": "Still rude"}).Want(204)
		cy.Delete("comments/" + deleted.ID).Want(204)
		admin.Post("admin/comments/"+rude.ID+"/takedown", apptest.Fields{"reason": "Off topic"}).Want(204)
		ann.Post("action/react", apptest.Fields{"entityType": "knowpost", "entityId": post, "kind": "🎉"}).Want(200)
		cy.Delete("comments/" + cy.Comment(post, "The last activity").ID).Want(204)
		paths = append(paths, "knowposts/"+post+"/comments", "knowposts/"+post+"/comments?sort=top", "knowposts/"+post+"/likes", "comments/"+first.ID+"/replies")
	}
	for _, post := range []string{club, news, ids[4], ids[12]} {
		ann.Post("knowposts/"+post+"/report", apptest.Fields{"reason": "Dull"}).Want(204)
		admin.Post("admin/posts/"+post+"/pin", nil).Want(204)
	}
	admin.Edit(ids[12], apptest.Fields{"space": "club", "locked": true})
	cy.Edit(news, apptest.Fields{"locked": true})

	dee.Patch("profile", apptest.Fields{"approveFollows": true}).Want(200)
	bob.Relate("follow", "dee").Want(200)
	cy.Relate("follow", "dee").Want(200)
	dee.Relate("approve", "Cy").Want(200)
	return append(paths, "knowposts/detail/"+club, "knowposts/detail/"+news, "spaces/club/members",
		"knowposts/feed?space=club", "knowposts/feed?space=news", "knowposts/feed?space=club&sort=active")
}

// answers is what each viewer gets for each path, with the bodies that details lead to.
func answers(t *testing.T, site *apptest.Site, tokens map[string]string, paths []string) map[string]string {
	if err := site.Writer.RankNow(t.Context()); err != nil {
		t.Fatal(err)
	}
	// Each site signs with its own key.
	signed := regexp.MustCompile(`"contentUrl":"[^"]*"|sig=[\w-]+`)
	all := map[string]string{}
	for viewer, token := range tokens {
		client := site.Anonymous().Unchecked()
		if token != "" {
			client = client.WithToken(token)
		}
		for _, path := range paths {
			answer := client.Get(path)
			text := signed.ReplaceAllString(string(answer.Body), "")
			if answer.Status == 200 && strings.HasPrefix(path, "knowposts/detail/") {
				text += string(site.Anonymous().Unchecked().Get(apptest.As[apptest.Detail](answer).ContentURL).Want(200).Body)
			}
			all[viewer+" "+path] = fmt.Sprint(answer.Status, " ", text)
		}
	}
	return all
}

func TestMovingBetweenDatabasesChangesNoAnswer(t *testing.T) {
	images := t.TempDir()
	start := func(kind string) *apptest.Site {
		return apptest.New(t, apptest.Options{DB: servers.NewDatabase(t, kind), Configure: func(c *app.Config) { c.Blobs, c.Reactions = images, "🎉" }})
	}
	site := start(testenv.SQLite)
	tokens := map[string]string{"anonymous": "", "admin": apptest.Token(t, "admin", auth.RoleAdmin), "erased": apptest.Token(t, "gone", "")}
	paths := populate(t, site)
	for _, id := range []string{"ann", "Cy", "dee", "rude", "back"} {
		tokens[id] = apptest.Token(t, id, "")
	}
	want, first := answers(t, site, tokens, paths), export(t, site.Store)
	for kind := range store.Kinds {
		if !strings.Contains(first, `{"type":"`+kind.String()+`"`) {
			t.Errorf("the site has no %s", kind)
		}
	}
	for _, kind := range []string{testenv.Postgres, testenv.MySQL, testenv.SQLite} {
		text := export(t, site.Store)
		site = start(kind)
		mustImport(t, beside(t, site), fromText(text))
		site.Sync()
		for key, got := range answers(t, site, tokens, paths) {
			wantText(t, kind+": "+key, got, want[key])
		}
		wantText(t, kind+": export", sortedLines(export(t, site.Store)), sortedLines(first))
		wantExact(t, site.Store)
		for _, id := range []string{"ann", "bob", "Cy"} {
			if unread := site.User(id).Unread(); unread != 0 {
				t.Errorf("%s: the import gave %s %d notifications", kind, id, unread)
			}
		}
	}
}

func TestImportReachesAWarmNode(t *testing.T) {
	servers.EachDatabase(t, func(t *testing.T, url string) {
		site := apptest.New(t, apptest.Options{DB: url})
		db := beside(t, site)
		site.User("ann").Me()
		tokens := map[string]string{"anonymous": "", "ann": apptest.Token(t, "ann", ""), "admin": apptest.Token(t, "admin", auth.RoleAdmin)}
		paths := []string{
			"knowposts/feed", "knowposts/feed?tag=GO", "knowposts/feed?author=bob", "knowposts/detail/1", "knowposts/1/content", "counter/knowpost/1",
			"knowposts/favorites", "knowposts/following", "relation/counter?userId=bob", "relation/counter?userId=ann",
			"relation/following?userId=ann", "relation/followers?userId=bob", "relation/status?toUserId=bob",
			"knowposts/1/comments", "comments/2", "knowposts/feed?sort=active", "spaces", "knowposts/feed?space=club", "relation/requests",
			"admin/reports", "admin/cases", "admin/audit",
		}
		for _, line := range []string{
			`{"type":"post","id":1,"author":"bob","title":"Hi","content":"Body","tags":["go"]}`,
			`{"type":"user","id":"bob","nickname":"Bob"}`,
			`{"type":"fav","post":1,"user":"ann"}`,
			`{"type":"follow","user":"ann","target":"bob"}`,
			`{"type":"post","id":2,"author":"cy","title":"Hi"}`,
			lines(`{"type":"comment","id":1,"post":1,"author":"cy","content":"Hi"}`, `{"type":"follow","user":"dee","target":"ann","requested":true}`),
			lines(`{"type":"comment","id":2,"post":1,"author":"bob","content":"Hi","replyTo":1}`, `{"type":"like","comment":1,"user":"ann"}`),
			lines(`{"type":"space","id":"club","read":"members"}`, `{"type":"post","id":3,"author":"dee","title":"Hi","space":"club"}`),
			lines(`{"type":"member","space":"club","user":"ann"}`, `{"type":"report","comment":2,"user":"ann"}`, `{"type":"audit","action":"pin","time":"2025-01-01"}`),
			`{"type":"block","user":"cy","target":"ann"}`,
			`{"type":"suspension","user":"bob"}`,
		} {
			before := fmt.Sprint(answers(t, site, tokens, paths))
			mustImport(t, db, fromText(line))
			site.Sync()
			warm := fmt.Sprint(answers(t, site, tokens, paths))
			site.Restart()
			if cold := fmt.Sprint(answers(t, site, tokens, paths)); warm != cold || warm == before {
				t.Errorf("after %s\nwarm %s\ncold %s", line, warm, cold)
			}
		}
	})
}

func TestWritesBetweenChunksAreRespected(t *testing.T) {
	servers.EachDatabase(t, func(t *testing.T, url string) {
		site := apptest.New(t, apptest.Options{DB: url})
		between := []func(){
			func() { site.User("bob").React("like", "1").Want(200); site.Admin().Delete("admin/users/cy").Want(204) },
			func() { site.User("dee").Relate("block", "ann").Want(200) },
		}
		opts := fromText(lines(
			`{"type":"post","id":1,"author":"ann","title":"t"}`, `{"type":"post","id":2,"author":"cy","title":"t"}`,
			`{"type":"post","id":3,"author":"cy","title":"t"}`, `{"type":"post","id":4,"author":"ann","title":"t"}`,
			`{"type":"like","post":1,"user":"bob"}`, `{"type":"like","post":1,"user":"dee"}`, `{"type":"like","post":1,"user":"eve"}`,
		))
		opts.maxChunk, opts.committed = 2, func() {
			if site.Sync(); len(between) > 0 {
				between[0]()
				between = between[1:]
			}
		}
		if summary := mustImport(t, beside(t, site), opts); !strings.Contains(summary, "1 post naming an erased user") {
			t.Error(summary)
		}
		if ids, likes := site.Anonymous().List("feed").IDs(), site.Anonymous().Counts("1").Like; !slices.Equal(ids, []string{"4", "1"}) || likes != 2 {
			t.Errorf("the feed is %v, and post 1 has %d likes", ids, likes)
		}
		wantExact(t, site.Store)
	})
}

func TestImportedTimesKeepSinceWhole(t *testing.T) {
	site := apptest.New(t, apptest.Options{})
	db, ann := beside(t, site), site.User("ann")
	ann.Publish("Before")
	head := ann.List("feed").HeadCursor
	poll := func(want ...string) {
		t.Helper()
		site.Sync()
		page := ann.List("feed?since=" + head)
		if head = page.HeadCursor; !slices.Equal(page.IDs(), want) {
			t.Errorf("since gave %v, want %v", page.IDs(), want)
		}
	}
	mustImport(t, db, fromText(lines(
		`{"type":"post","id":3,"author":"a","title":"t"}`, `{"type":"post","id":1,"author":"a","title":"t"}`, `{"type":"post","id":2,"author":"a","title":"t"}`,
		`{"type":"post","id":4,"author":"a","title":"t","publishTime":"2020-01-01"}`,
		`{"type":"fav","post":2,"user":"ann"}`, `{"type":"fav","post":3,"user":"ann"}`, `{"type":"fav","post":1,"user":"ann"}`,
	)))
	poll("2", "1", "3")
	if favs := ann.List("favorites").IDs(); !slices.Equal(favs, []string{"1", "3", "2"}) {
		t.Errorf("favs without times are in the order %v", favs)
	}
	ahead := db.Now().Add(clockSlack).Format(time.RFC3339Nano)
	mustImport(t, db, fromText(`{"type":"post","id":5,"author":"a","title":"t","publishTime":"`+ahead+`"}`))
	poll("5")
	poll(ann.Publish("After").ID)
}

func TestExportIsOneSnapshot(t *testing.T) {
	eachStore(t, func(t *testing.T, db *store.Store) {
		mustImport(t, db, fromText(everything))
		seen := 0
		err := db.Dump(t.Context(), func(r *store.Record) error {
			if seen++; seen == 1 {
				mustImport(t, db, fromText(busySite(5)))
			}
			return nil
		})
		if want := strings.Count(everything, "\n"); err != nil || seen != want {
			t.Errorf("the dump has %d records, want %d: %v", seen, want, err)
		}
	})
}
