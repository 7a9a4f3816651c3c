// Package livetest holds live streams to their promises, over HTTP.
package livetest

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tierfeed/tierfeed/test/apptest"
	"github.com/tierfeed/tierfeed/test/testenv"
)

type (
	client = apptest.Client
	fields = apptest.Fields
)

var servers testenv.Servers

func TestMain(m *testing.M) {
	defer servers.Close()
	m.Run()
}

// TestStreams runs each story on one node, and with the writes on one node and the streams on another.
func TestStreams(t *testing.T) {
	t.Parallel()
	for name, options := range map[string]func(*testing.T) apptest.Options{
		"sqlite": func(*testing.T) apptest.Options { return apptest.Options{} },
		"postgres, two nodes with Redis": func(t *testing.T) apptest.Options {
			return apptest.Options{DB: servers.NewDatabase(t, testenv.Postgres), Redis: testenv.NewRedis(t).URL(), Nodes: 2}
		},
		"mysql, two nodes without Redis": func(t *testing.T) apptest.Options {
			return apptest.Options{DB: servers.NewDatabase(t, testenv.MySQL), Nodes: 2}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := apptest.New(t, options(t))
			marker := site.User("marker").Publish("Marker").ID
			for i, story := range slices.Concat(listStories(), postStories(), removalStories(), resumeStories()) {
				t.Run(story.name, func(t *testing.T) { story.run(&scene{T: t, site: site, marker: marker, suffix: fmt.Sprint("-", i)}) })
			}
		})
	}
}

type story struct {
	name string
	run  func(*scene)
}

// A scene is one story's use of a shared site. Its users, tags and spaces are its own.
type scene struct {
	*testing.T
	site *apptest.Site
	// marker is a post that every stream watches, and whose edits show how far a stream has come.
	marker string
	suffix string
}

func newScene(t *testing.T, options apptest.Options) *scene {
	site := apptest.New(t, options)
	return &scene{T: t, site: site, marker: site.User("marker").Publish("Marker").ID}
}

func (s *scene) id(name string) string { return name + s.suffix }

func (s *scene) user(name string) *client {
	c := s.site.User(s.id(name)).For(s.T)
	c.Me()
	return c
}

func (s *scene) anonymous() *client { return s.site.Anonymous().For(s.T) }
func (s *scene) admin() *client     { return s.site.Admin().For(s.T) }

func (s *scene) moderate(act, post string) {
	s.Helper()
	s.admin().Post("admin/posts/"+post+"/"+act, nil).Want(http.StatusNoContent)
}

func (s *scene) space(name, read string) string {
	return s.admin().PutSpace(s.id(name), fields{"read": read, "write": "members"}).ID
}

// far is the last node, where streams are opened.
func (s *scene) far() *apptest.Node { return s.site.Nodes[len(s.site.Nodes)-1] }

type stream struct {
	*apptest.Stream
	scene   *scene
	viewer  *client
	watches []string
	// later holds the counts that have come while other events were awaited.
	later []apptest.Message
}

func (s *scene) watch(viewer *client, watches ...string) *stream {
	s.Helper()
	s.site.Sync()
	return s.open(viewer.On(s.far()), watches)
}

func (s *scene) open(viewer *client, watches []string) *stream {
	s.Helper()
	return &stream{Stream: viewer.Watch(append(slices.Clip(watches), "post:"+s.marker)...), scene: s, viewer: viewer, watches: watches}
}

// resume opens the stream again on a node, from an id.
func (s *stream) resume(node *apptest.Node, id string) *stream {
	s.scene.Helper()
	return s.scene.open(s.viewer.On(node).With("Last-Event-ID", id), s.watches)
}

// want checks that each stream has told exactly its events since the last check, counts and unread counts aside.
func (s *scene) want(events map[*stream][]string) {
	s.Helper()
	heard := map[*stream][]string{}
	// A removal may follow the marker's edit in the same write, but not a later edit.
	for range 2 {
		s.site.User("marker").Edit(s.marker, fields{"title": time.Now().String()})
		s.site.Sync()
		for st := range events {
			for m := st.Next(); m.String() != "changed "+s.marker; m = st.Next() {
				if m.Event == "counts" || m.Event == "unread" {
					st.later = append(st.later, m)
				} else {
					heard[st] = append(heard[st], m.String())
				}
			}
		}
	}
	for st, want := range events {
		if !slices.Equal(heard[st], want) {
			s.Fatalf("a stream of %v told %q, want %q", st.watches, heard[st], want)
		}
	}
}

func (s *stream) want(events ...string) {
	s.scene.Helper()
	s.scene.want(map[*stream][]string{s: events})
}

// await returns the next event of a kind that is not about the marker. It is for counts and unread counts.
func (s *stream) await(event string) apptest.Message {
	s.scene.Helper()
	for {
		at := slices.IndexFunc(s.later, func(m apptest.Message) bool { return m.Event == event && m.Subject() != s.scene.marker })
		if at >= 0 {
			found := s.later[at]
			s.later = slices.Delete(s.later, at, at+1)
			return found
		}
		s.later = append(s.later, s.Next())
	}
}

func (s *stream) wantNext(event, data string) {
	s.scene.Helper()
	if got := s.await(event); got.Data != data {
		s.scene.Fatalf("got %v, want %s", got, data)
	}
}

func counts(post string, likes, favs, comments int) string {
	return fmt.Sprintf(`{"id":"%s","likeCount":%d,"favoriteCount":%d,"commentCount":%d}`, post, likes, favs, comments)
}

func commented(c apptest.Comment) string {
	return fmt.Sprintf(`comment {"id":"%s","postId":"%s"}`, c.ID, c.PostID)
}

// post makes a post with fields given as name=value. A tag is given as tags=value.
func post(author *client, more ...string) string {
	all := fields{"title": "A post"}
	for _, field := range more {
		name, value, _ := strings.Cut(field, "=")
		if all[name] = value; name == "tags" {
			all[name] = []string{value}
		}
	}
	return author.Create(all).ID
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never came true that %s", what)
		}
	}
}
