package modeltest

import (
	"bytes"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/tierfeed/tierfeed/internal/app"
	"github.com/tierfeed/tierfeed/test/apptest"
	"github.com/tierfeed/tierfeed/test/testenv"
)

// TestAccess tries every route that names or lists posts or comments, as every viewer, on every
// state of post.
func TestAccess(t *testing.T) {
	for _, database := range []string{testenv.SQLite, testenv.MySQL, testenv.Postgres} {
		t.Run(database, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, apptest.New(t, apptest.Options{
				DB: servers.NewDatabase(t, database), Configure: func(c *app.Config) { c.Reactions = reactionsFlag },
			}))
			s.readAs(viewers()...)
			s.enterStates()
			s.checkAll("cached before the change", func() {}, true)
			s.checkAll("cold", s.site.Restart, false)
			s.site.Restart()
			s.readAs("author", "service")
			s.checkAll("first read by the author and the service", func() {}, false)
			s.eachSubject(s.checkFinalWrites)
		})
	}
}

// eachSubject takes the missing post first, and then the others side by side, so that their writes
// share commits. With all at once, a node on a slow machine would shed loads.
func (s *scene) eachSubject(do func(sub *subject)) {
	do(s.subjects[0])
	var running sync.WaitGroup
	turns := make(chan struct{}, 6)
	for _, sub := range s.subjects[1:] {
		turns <- struct{}{}
		running.Go(func() {
			defer func() { <-turns }()
			do(sub)
		})
	}
	running.Wait()
}

// readAs makes every read, to fill the cache.
func (s *scene) readAs(viewers ...string) {
	s.eachSubject(func(sub *subject) {
		for _, viewer := range viewers {
			for _, r := range sub.table {
				if r.reads() {
					s.send(sub, r, viewer)
				}
			}
		}
		s.fetch(sub.imageURL)
		s.fetch(sub.firstURL)
	})
	for _, viewer := range group(viewers).but("anonymous", "author") {
		s.notifications(viewer)
	}
}

// checkAll never makes the writes that would change the table. Prepare runs before each viewer.
func (s *scene) checkAll(cache string, prepare func(), withWrites bool) {
	for column, viewer := range viewers() {
		prepare()
		s.eachSubject(func(sub *subject) {
			// A different read comes first each time, and so finds the cache as it was prepared.
			first := (sub.row + column) % slices.IndexFunc(sub.table, func(r route) bool { return !r.reads() })
			for _, r := range slices.Concat(sub.table[first:], sub.table[:first]) {
				if r.reads() || withWrites && !r.changesTable(viewer) {
					s.check(cache, sub, r, viewer)
				}
			}
			if viewer == "anonymous" {
				s.checkFiles(cache, sub)
			}
		})
		s.checkNotifications(cache, viewer)
		s.checkLive(cache, viewer)
	}
}

func (r route) changesTable(viewer string) bool { return r.final && r.want[viewer][0] == '2' }

func (s *scene) checkFinalWrites(sub *subject) {
	for _, r := range sub.table {
		for _, viewer := range viewers() {
			if r.changesTable(viewer) {
				s.check("warm", sub, r, viewer)
			}
		}
	}
}

// try reports a request that gets no answer, and gives it the status 0.
func (s *scene) try(c *apptest.Client, method, path string, body any) *apptest.Response {
	answer, err := c.Try(method, path, body)
	if err != nil {
		s.t.Errorf("%s %s: %v", method, path, err)
		return &apptest.Response{}
	}
	return answer
}

func (s *scene) fetch(address string) *apptest.Response {
	return s.try(s.clients["anonymous"], http.MethodGet, address, nil)
}

func (s *scene) send(sub *subject, r route, viewer string) *apptest.Response {
	method, path, _ := strings.Cut(sub.placeholders.Replace(r.request), " ")
	if r.body == nil {
		return s.try(s.client(sub, viewer), method, path, nil)
	}
	return s.try(s.client(sub, viewer), method, path, r.body)
}

func (s *scene) check(cache string, sub *subject, r route, viewer string) {
	answer := s.send(sub, r, viewer)
	got := strconv.Itoa(answer.Status)
	if r.list && answer.Status == http.StatusOK {
		got = map[bool]string{true: "yes", false: "no"}[bytes.Contains(answer.Body, []byte(`"id":"`+sub.id+`"`))]
	}
	if want := r.want[viewer]; !slices.Contains(strings.Split(want, "|"), got) {
		s.t.Errorf("%s, %s: %s as %s gives %s, want %s: %.200s", sub.name, cache, r.request, viewer, got, want, answer.Body)
		return
	}
	if answer.Status == http.StatusNotFound || answer.Status == http.StatusForbidden && strings.Contains(r.request, " admin/") && viewer != "author" {
		s.checkLooksMissing(sub, r.request, answer)
	}
	if r.request == "GET knowposts/detail/%i" && answer.Status == http.StatusOK {
		detail := apptest.As[apptest.Detail](answer)
		if body := s.fetch(detail.ContentURL); string(body.Body) != sub.content {
			s.t.Errorf("%s, %s: the contentUrl of %s gives %d %s", sub.name, cache, viewer, body.Status, body.Body)
		}
		if image := s.fetch(detail.Images[0]); image.Status != http.StatusOK {
			s.t.Errorf("%s, %s: the image that %s is shown gives %d", sub.name, cache, viewer, image.Status)
		}
	}
}

// checkLooksMissing compares a refusal with the one that the same viewer just got for the missing post.
func (s *scene) checkLooksMissing(sub *subject, request string, answer *apptest.Response) {
	answer.Header.Del("Date")
	answer.Header.Del("X-Request-Id")
	if sub.id == missingID {
		s.missing[request] = answer
	}
	// There is none if the missing post's answer was wrong, which has been reported.
	if want := s.missing[request]; want != nil && (!bytes.Equal(answer.Body, want.Body) || !same(answer.Header, want.Header)) {
		s.t.Errorf("%s: %s gives %v %s, but for a missing post %v %s", sub.name, request, answer.Header, answer.Body, want.Header, want.Body)
	}
}

// checkFiles fetches the addresses that were handed out before the post entered its state.
func (s *scene) checkFiles(cache string, sub *subject) {
	check := func(what, address string, served bool) {
		if answer := s.fetch(address); answer.Status != foundIf(served) {
			s.t.Errorf("%s, %s: %s gives %d, want %d", sub.name, cache, what, answer.Status, foundIf(served))
		} else if !served {
			s.checkLooksMissing(sub, what, answer)
		}
	}
	check("the image", sub.imageURL, sub.plainImage)
	if !sub.draft {
		// It was not signed, so it stands for an anonymous reader.
		check("the body", sub.firstURL, sub.readers.has("anonymous"))
	}
}
