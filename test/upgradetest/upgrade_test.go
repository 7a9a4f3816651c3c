package upgradetest

import (
	"bytes"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/test/apptest"
	"github.com/tierfeed/tierfeed/test/testenv"
)

func TestASiteOfTheFirstReleaseGivesTheSameAnswers(t *testing.T) {
	eachDatabase(t, func(t *testing.T, p place) {
		s, old := writeSite(p)
		recorded := s.record(old)
		s.amend(recorded)
		exported := newPlace(t, p.kind)
		file := filepath.Join(t.TempDir(), "site.jsonl")
		p.run(p.released, "export", file)
		exported.run(p.upgraded, "import", "--public-emails", file)
		check(t, os.CopyFS(exported.images, os.DirFS(p.images)))

		t.Run("tried on a staging copy first", func(t *testing.T) {
			staging := p.backUp()
			staging.t, staging.images = t, p.images
			n := staging.serve(p.upgraded)
			n.user("ann").Delete("knowposts/" + s.pictured).Want(http.StatusNoContent)
			eventually(t, "the copy has tried to delete the image", func() bool {
				return strings.Contains(n.Logs(), path.Base(s.image)) || !p.stores(s.image)
			})
			old.anonymous.For(t).Get(s.image).Want(http.StatusOK)
		})
		t.Run("in place", func(t *testing.T) {
			check(t, old.Stop())
			p := p
			p.t = t
			wantNoDeletedText(p, func() { p.run(p.upgraded, "migrate") })
			n := p.serve(p.upgraded)
			s.wantPhotoServedStripped(t, n)
			s.wantAnswers(t, n, recorded, true)
			eventually(t, "the photo is stored without its metadata", func() bool {
				stored, err := os.ReadFile(p.imageFile(s.photo))
				return err == nil && bytes.Equal(stored, plainPhoto())
			})
			s.wantPhotoServedStripped(t, n)
			s.wantWritesToGoOn(p, n)
		})
		t.Run("from a backup made halfway through cleaning up", func(t *testing.T) {
			p := s.halfway
			p.t = t
			n := p.serve(p.upgraded)
			eventually(t, "the cleaning up is done", func() bool { return p.unfinished() == 0 })
			s.wantPhotoServedStripped(t, n)
			p.run(p.upgraded, "claim-images", "--blobs", p.images)
			s.wantAnswers(t, n, recorded, true)
			s.wantWritesToGoOn(p, n)
		})
		t.Run("from an export", func(t *testing.T) {
			exported.t = t
			n := exported.serve(p.upgraded)
			s.wantPhotoServedStripped(t, n)
			s.wantAnswers(t, n, recorded, false)
			exported.run(p.upgraded, "check")
		})
	})
}

func (p place) imageFile(address string) string {
	key := path.Base(address)
	return filepath.Join(p.images, key[:2], key)
}

func (p place) stores(image string) bool {
	_, err := os.Stat(p.imageFile(image))
	return err == nil
}

func wantNoDeletedText(p place, migrate func()) {
	if p.kind != testenv.SQLite {
		migrate()
		return
	}
	holds := func() bool {
		files, err := filepath.Glob(filepath.Join(p.data, store.FileName+"*"))
		check(p.t, err)
		var all []byte
		for _, file := range files {
			stored, err := os.ReadFile(file)
			check(p.t, err)
			all = append(all, stored...)
		}
		return bytes.Contains(all, []byte(deletedText))
	}
	before := holds()
	if migrate(); !before || holds() {
		p.t.Errorf("the files hold deleted text: %v before the migration, and %v after", before, holds())
	}
}

// wantWritesToGoOn finishes what clients began with the first release, and changes what it wrote.
func (s *site) wantWritesToGoOn(p place, n node) {
	t, ann := p.t, n.user("ann")
	for key, id := range s.receipts {
		keyed := ann.With("Idempotency-Key", key)
		if got := keyed.Create(receiptPost(key)).ID; got != id {
			t.Errorf("the key %q gives the post %s, and gave %s", key, got, id)
		}
		keyed.Post("knowposts", fields{"title": "Another"}).Want(http.StatusConflict)
	}
	ann.Post("knowposts/"+s.draft+"/content/confirm", s.confirmation).Want(http.StatusNoContent)
	ann.Edit(s.draft, fields{"title": "At last", "imgUrls": []string{s.unusedImage}})
	ann.Post("knowposts/"+s.draft+"/publish", nil).Want(http.StatusNoContent)
	if got := n.anonymous.Content(s.draft); got != uploadedText {
		t.Errorf("the uploaded body is %q", got)
	}
	n.anonymous.Get(s.unusedImage).Want(http.StatusOK)
	n.user("rude").Post("knowposts", fields{"title": "Still suspended"}).Want(http.StatusForbidden)
	n.user("dee").Post("relation/follow?toUserId=Cy", nil).Want(http.StatusForbidden)
	if apptest.As[apptest.Reaction](n.user("bob").React("like", s.pictured)).Changed {
		t.Error("a like was taken twice")
	}

	s.wantOldRowsToLeaveTheNewLists(t, n)
	for _, id := range s.oddTags {
		ann.Edit(id, fields{"visible": "private"})
	}
	if left := n.anonymous.List("feed?tag=go").IDs(); len(left) > 0 {
		t.Errorf("private posts are listed by their tag: %v", left)
	}
	for _, id := range s.users {
		n.admin().Do(http.MethodDelete, "admin/users/"+url.PathEscape(id), nil)
	}
	eventually(t, "everyone is erased, with their images", func() bool { return p.unfinished() == 0 && !p.stores(s.image) })
	for _, table := range []string{"tf_posts", "tf_bodies", "tf_reactions", "tf_follows", "tf_blocks", "tf_reports", "tf_report_copies", "tf_cases", "tf_list_sizes"} {
		if rows := p.count("SELECT COUNT(*) FROM " + table); rows > 0 {
			t.Errorf("%s has %d rows left", table, rows)
		}
	}
	p.run(p.upgraded, "check")
}

func TestARunningNodeOfTheFirstReleaseStopsAnswering(t *testing.T) {
	eachDatabase(t, func(t *testing.T, p place) {
		old := p.serve(p.released, "--serve-stale", "1h")
		ann := old.user("ann")
		post := ann.Publish("Cached").ID
		for _, command := range [][]string{{"export"}, {"check"}, {"backup", filepath.Join(t.TempDir(), "backup")}} {
			if _, err := p.try(p.upgraded, command...); err == nil || p.kind == testenv.SQLite && !strings.Contains(err.Error(), "tierfeed migrate") {
				t.Errorf("%s on the old schema: %v", command[0], err)
			}
		}
		if version := p.count("SELECT version FROM tf_site"); version != 1 {
			t.Fatalf("a command that only reads took the schema to version %d", version)
		}

		// Writes are in flight as the schema moves.
		written := make(chan []string)
		go func() {
			var ids []string
			for {
				response, err := ann.Try(http.MethodPost, "knowposts", fields{"title": "In flight", "tags": []string{"#go"}})
				if err != nil || response.Status != http.StatusCreated {
					written <- ids
					return
				}
				ids = append(ids, apptest.As[apptest.Detail](response).ID)
			}
		}()
		paths := []string{"knowposts/feed", "knowposts/detail/" + post, "knowposts/detail/424242", "/readyz"}
		for _, path := range paths {
			old.anonymous.Get(path)
		}
		p.run(p.upgraded, "migrate")
		for _, path := range paths {
			old.anonymous.Get(path).Want(http.StatusServiceUnavailable)
		}
		ann.Patch("knowposts/"+post, fields{"title": "Too late"}).Want(http.StatusServiceUnavailable)
		old.admin().Get("admin/reports").Want(http.StatusServiceUnavailable)

		acknowledged := <-written
		listed := p.serve(p.upgraded).anonymous.Walk("feed?tag=go&size=50").IDs()
		// The write that got 503 may have been committed just before the log went. Then it was migrated too.
		stored, unanswered := p.count("SELECT COUNT(*) FROM tf_posts")-1, len(listed)-len(acknowledged)
		if len(acknowledged) == 0 || len(listed) != stored || unanswered < 0 || unanswered > 1 || !slices.Equal(listed[unanswered:], reversed(acknowledged)) {
			t.Errorf("%d posts were acknowledged, %d are stored and %d are listed", len(acknowledged), stored, len(listed))
		}
		old.anonymous.Get("knowposts/feed").Want(http.StatusServiceUnavailable)
		if err := old.Restart(); err == nil || !strings.Contains(old.Logs(), "run a newer tierfeed") {
			t.Errorf("restarting the old node: %v", err)
		}
	})
}

func TestARoleWithDataRightsServesButNeverMigrates(t *testing.T) {
	t.Parallel()
	const rights = "GRANT SELECT, INSERT, UPDATE, DELETE ON "
	for _, kind := range []string{testenv.MySQL, testenv.Postgres} {
		t.Run(kind, func(t *testing.T) {
			owner := newPlace(t, kind)
			owner.importLines(owner.released, `{"type":"post","id":1,"author":"ann","title":"Hello"}`)
			address, err := url.Parse(owner.db)
			check(t, err)
			name := "node_" + path.Base(address.Path)
			if kind == testenv.MySQL {
				owner.exec("CREATE USER "+name+" IDENTIFIED BY 'secret'", rights+"* TO "+name)
			} else {
				owner.exec("CREATE USER "+name+" PASSWORD 'secret'", rights+"ALL TABLES IN SCHEMA public TO "+name,
					"ALTER DEFAULT PRIVILEGES "+rights+"TABLES TO "+name)
			}
			limited := owner
			address.User = url.UserPassword(name, "secret")
			limited.db = address.String()

			if _, err := owner.upgraded.Serve(testenv.Options{}, limited.serveFlags()...); err == nil || !strings.Contains(err.Error(), "tierfeed migrate") {
				t.Fatalf("serving an old schema: %v", err)
			}
			owner.run(owner.released, "check")
			owner.run(owner.upgraded, "migrate")
			n := limited.serve(owner.upgraded)
			image := n.user("ann").AddImage("1")
			n.user("ann").Delete("knowposts/1").Want(http.StatusNoContent)
			eventually(t, "the image is deleted", func() bool { return !limited.stores(image) })
			limited.run(owner.upgraded, "export")
		})
	}
}
