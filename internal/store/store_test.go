package store

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/test/testenv"
)

var servers testenv.Servers

func TestMain(m *testing.M) {
	defer servers.Close()
	m.Run()
}

func testOptions(t testing.TB, url string) Options {
	return Options{URL: url, Dir: filepath.Join(t.TempDir(), "odd ?#% name"), Logger: slog.New(slog.DiscardHandler)}
}

func mustOpen(t testing.TB, opts Options) *Store {
	t.Helper()
	s, err := Open(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func eachStore(t *testing.T, test func(t *testing.T, s *Store)) {
	servers.EachDatabase(t, func(t *testing.T, url string) { test(t, mustOpen(t, testOptions(t, url))) })
}

func mustUpdate(t testing.TB, s *Store, change func(context.Context, *Tx) error) {
	t.Helper()
	if _, err := s.Update(t.Context(), func(tx *Tx) error { return change(t.Context(), tx) }); err != nil {
		t.Fatal(err)
	}
}

func TestNodesThatStartTogetherMigrateOnce(t *testing.T) {
	servers.EachDatabase(t, func(t *testing.T, url string) {
		opts := testOptions(t, url)
		opts.Secret = []byte("secret")
		identities := make([]string, 4)
		var nodes sync.WaitGroup
		for i := range identities {
			nodes.Go(func() {
				s, err := Open(t.Context(), opts)
				if err != nil {
					t.Error(err)
					return
				}
				defer s.Close()
				identities[i] = s.Log().ID() + " " + s.SigningKey().Sign("", nil)
			})
		}
		nodes.Wait()
		for _, identity := range identities {
			if identity != identities[0] || len(identity) < 50 {
				t.Fatalf("the nodes' log ids and signing keys are %q", identities)
			}
		}
	})
}

func TestANewerSchemaIsRefused(t *testing.T) {
	servers.EachDatabase(t, func(t *testing.T, url string) {
		opts := testOptions(t, url)
		mustUpdate(t, mustOpen(t, opts), func(ctx context.Context, tx *Tx) error { tx.Exec("UPDATE tf_site SET version = 99"); return nil })
		if _, err := Open(t.Context(), opts); err == nil || !strings.Contains(err.Error(), "version 99") {
			t.Fatalf("got %v", err)
		}
	})
}

func TestOpenSaysWhatIsWrongWithoutThePassword(t *testing.T) {
	cases := map[string]string{
		"oracle://u:hunter2@127.0.0.1/feed":                "no supported database",
		"u:hunter2@tcp(127.0.0.1)/feed":                    "no supported database",
		"mysql://u:hunter2%zz@127.0.0.1/feed":              "not a valid URL",
		"mysql://u:hunter2@127.0.0.1":                      "not a valid MySQL URL",
		"mysql://u:hunter2@127.0.0.1/feed?tls=perhaps":     "option that is not valid",
		"mysql://u:1/hunter2@127.0.0.1/feed":               "not a valid MySQL URL",
		"postgres://u:1/hunter2@127.0.0.1/feed":            "not a valid PostgreSQL URL",
		"postgres://u:1?hunter2@127.0.0.1/feed":            "not a valid PostgreSQL URL",
		"postgres://u:hunter2@127.0.0.1/feed?sslmode=nope": "not a valid PostgreSQL URL",
	}
	for _, kind := range []string{testenv.MySQL, testenv.Postgres} {
		place := servers.Server(t, kind).Addr() + "/feed"
		// The password holds a bare @ and then a / or a ?, so its middle looks like the host.
		for _, rest := range []string{"/hunter2", "?hunter2"} {
			cases[kind+"://u:p@"+servers.Server(t, kind).Addr()+rest+"@"+place] = "percent-encode the password"
		}
		cases[kind+"://u:hunter2@"+place] = "cannot connect to the database at " + kind + "://" + place
	}
	for url, want := range cases {
		_, err := Open(t.Context(), testOptions(t, url))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", url, err, want)
		}
	}
}

func TestSQLiteIsPrivateAndSynced(t *testing.T) {
	opts := testOptions(t, "")
	s := mustOpen(t, opts)
	for _, name := range []string{"", FileName, FileName + "-wal", FileName + "-shm"} {
		if info, err := os.Stat(filepath.Join(opts.Dir, name)); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%q: %v, %v", name, info, err)
		}
	}
	var mode, level string
	err := s.writes.QueryRow("SELECT * FROM pragma_journal_mode, pragma_synchronous").Scan(&mode, &level)
	if err != nil || mode != "wal" || level != "2" {
		t.Errorf("journal %s, synchronous %s, %v", mode, level, err)
	}
}

func TestTextAndIDsAreExact(t *testing.T) {
	const awkward = `😀𠮷 '"\x41 \\ ? $1 %_ -- ;` + "\r\n\x1a "
	ids := []string{"Ann", "ann", "ann ", "änn", "😀", "😁", awkward, strings.Repeat("x", model.MaxUserIDBytes)}
	want := &model.Post{
		ID: 1<<63 - 1, Num: 1, Access: model.Access{Author: 1, Visible: model.Followers, TakenDown: true, PublishTime: -5}, Revision: 9007199254740993,
		Title: awkward, Tags: []string{awkward, "<b>"}, Custom: `{"a":1.0}`, Pinned: true,
		Extras: model.Extras{Mentions: []int64{3}, Takedown: model.Takedown{Time: 1, Reason: awkward}},
	}
	content := strings.Repeat(awkward, model.MaxContentBytes/len(awkward))
	eachStore(t, func(t *testing.T, s *Store) {
		mustUpdate(t, s, func(ctx context.Context, tx *Tx) error {
			for i, id := range ids {
				tx.Profiles.Put(int64(i+1), UserRow{User: User{ID: id}, Nickname: id})
			}
			tx.Posts.Put(want.ID, *want)
			tx.Bodies.Put(want.ID, content)
			return nil
		})
		for i, id := range ids {
			num := int64(i + 1)
			if accounts, err := s.Accounts(t.Context(), []string{id}); err != nil || len(accounts) != 1 || accounts[id].Num != num {
				t.Errorf("%q: got %v, %v", id, accounts, err)
			}
			if profiles, err := s.Profiles(t.Context(), []int64{num}); err != nil || profiles[num].Nickname != id {
				t.Errorf("%q: got %v, %v", id, profiles, err)
			}
		}
		if posts, err := s.Posts(t.Context(), []int64{want.ID, 5}); err != nil || !reflect.DeepEqual(posts, map[int64]*model.Post{want.ID: want}) {
			t.Errorf("got %+v, %v", posts[want.ID], err)
		}
		if bodies, err := s.Bodies(t.Context(), []int64{want.ID}); err != nil || bodies[want.ID].Content != content {
			t.Errorf("the body changed: %v", err)
		}
	})
}
