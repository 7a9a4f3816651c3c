package promisetest

import (
	"database/sql"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/test/apptest"
	"github.com/tierfeed/tierfeed/test/testenv"
)

// tables opens the site's database behind the store's back.
func (s *site) tables() (db *sql.DB) {
	var err error
	if s.kind == testenv.SQLite {
		db, err = sql.Open("sqlite", filepath.Join(s.Config.Data, store.FileName)+"?_pragma=busy_timeout(5000)")
	} else {
		db, err = testenv.OpenSQL(s.Config.DB)
	}
	must(s.t, err)
	s.t.Cleanup(func() { _ = db.Close() })
	return db
}

// tablesHolding names the tables that have the text in any row, but for the log and the events, which expire.
func (s *site) tablesHolding(text string) (holding []string) {
	db := s.tables()
	column := func(query string) (values []string) {
		rows, err := db.QueryContext(s.t.Context(), query)
		must(s.t, err)
		defer rows.Close()
		for rows.Next() {
			names, err := rows.Columns()
			must(s.t, err)
			into := make([]any, len(names))
			for i := range into {
				into[i] = new(sql.NullString)
			}
			must(s.t, rows.Scan(into...))
			for _, value := range into {
				values = append(values, value.(*sql.NullString).String)
			}
		}
		must(s.t, rows.Err())
		return values
	}
	tables := column(map[string]string{
		testenv.SQLite:   "SELECT name FROM sqlite_schema WHERE type = 'table'",
		testenv.MySQL:    "SHOW TABLES",
		testenv.Postgres: "SELECT tablename FROM pg_tables WHERE tablename LIKE 'tf%'",
	}[s.kind])
	for _, table := range tables {
		if !strings.HasPrefix(table, "tf_log") && table != "tf_events" && strings.Contains(strings.Join(column("SELECT * FROM "+table), " "), text) {
			holding = append(holding, table)
		}
	}
	return holding
}

// returning is a client whose token was issued after any erasure so far.
func (s *site) returning(id string) *client {
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.MapClaims{
		"sub": id, "iat": time.Now().Add(30 * time.Second).Unix(), "exp": time.Now().Add(time.Hour).Unix(),
	}).SignedString([]byte(apptest.Secret))
	must(s.t, err)
	return s.Anonymous().WithToken(token)
}

func TestAnErasedIDIsKeptOnlyAsAHashThatStillWorksAfterAMove(t *testing.T) {
	eachSite(t, eachDatabase(), func(t *testing.T, s *site) {
		const id = "the-erased-one"
		gone, other := s.User(id), s.User("other")
		kept := other.Publish("Kept").ID
		gone.Create(fields{"title": id, "content": id, "tags": []string{id}})
		gone.React("fav", kept).Want(http.StatusOK)
		gone.Post("knowposts/"+kept+"/report", fields{"reason": id}).Want(http.StatusNoContent)
		gone.Upload(gone.Presign("knowpost_content", gone.Publish("Second").ID, "text/markdown"), []byte(id)).Want(http.StatusOK)
		before := string(s.export())
		if len(s.tablesHolding(id)) < 5 {
			t.Fatalf("the search finds the id only in %v", s.tablesHolding(id))
		}

		s.Admin().Delete("admin/users/" + id).Want(http.StatusNoContent)
		must(t, s.Writer.CleanUpNow(t.Context()))
		equal(t, "the tables with the erased id", s.tablesHolding(id), nil)
		after := string(s.export())
		if strings.Contains(after, id) {
			t.Errorf("the export has the erased id:\n%s", after)
		}

		// The new site has a salt of its own already.
		moved := newSite(t, shape{kind: testenv.SQLite})
		moved.User("local").Me()
		moved.Admin().Delete("admin/users/local").Want(http.StatusNoContent)
		must(t, moved.tryImport(after))
		must(t, moved.tryImport(before))
		for _, site := range []*site{s, moved} {
			gone.On(site.Node).Get("auth/me").WantError(http.StatusUnauthorized, "erased")
			gone.On(site.Node).Post("action/like", apptest.Entity(kept)).WantError(http.StatusUnauthorized, "erased")
			site.wantList(site.Anonymous(), "feed", kept)
			site.returning(id).React("like", kept).Want(http.StatusOK)
		}

		// One who has come back moves with all that they did since.
		again := newSite(t, shape{kind: testenv.SQLite})
		must(t, again.tryImport(string(moved.export())))
		equal(t, "likes", again.Anonymous().Detail(kept).LikeCount, 1)
		gone.On(again.Node).Get("auth/me").WantError(http.StatusUnauthorized, "erased")
	})
}

func TestASuspensionOutlivesErasureUntilItIsLifted(t *testing.T) {
	eachSite(t, eachDatabase(), func(t *testing.T, s *site) {
		for _, id := range []string{"returns", "waits"} {
			s.User(id).Me()
			s.Admin().Put("admin/users/"+id, fields{"suspended": true}).Want(http.StatusOK)
			s.Admin().Delete("admin/users/" + id).Want(http.StatusNoContent)
		}
		must(t, s.Writer.CleanUpNow(t.Context()))
		s.returning("returns").Me()
		moved := newSite(t, shape{kind: testenv.SQLite})
		must(t, moved.tryImport(string(s.export())))
		for _, site := range []*site{s, moved} {
			for _, id := range []string{"returns", "waits"} {
				site.returning(id).Post("knowposts", fields{"title": "Back"}).WantError(http.StatusForbidden, "suspended")
				site.Admin().Put("admin/users/"+id, fields{"suspended": false}).Want(http.StatusOK)
				site.returning(id).Publish("Back")
			}
		}
	})
}

func TestTextCountsTowardsAUsersQuota(t *testing.T) {
	eachSite(t, eachDatabase(), func(t *testing.T, s *site) {
		ann, half := s.User("ann"), strings.Repeat("x", 512<<10)
		id := ann.Create(fields{"draft": true}).ID
		s.fillQuota("ann", 1<<20)
		ann.Edit(id, fields{"content": half}).Want(http.StatusNoContent)
		ann.Create(fields{"draft": true, "content": half})
		ann.Post("knowposts", fields{"title": "x"}).WantError(http.StatusBadRequest, "1 GiB")
		ann.Patch("knowposts/"+id, fields{"content": half + "x"}).WantError(http.StatusBadRequest, "1 GiB")
		s.User("bob").Publish("Others go on")

		ann.Edit(id, fields{"content": half[1:]}).Want(http.StatusNoContent)
		ann.Create(fields{"title": "x"})
		ann.Delete("knowposts/" + id).Want(http.StatusNoContent)
		ann.Create(fields{"draft": true, "content": half[1:]})
	})
}
