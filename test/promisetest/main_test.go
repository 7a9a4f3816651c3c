// Package promisetest holds tierfeed to docs/promises.md from outside, over HTTP and on real
// servers. Each promise has a file, and feeds_*_test.go have faults that other feeds have shipped.
//
// A test that stops a shared database server, or measures the heap, is not parallel and so runs alone.
package promisetest

import (
	"fmt"
	"net/http"
	"os"
	"reflect"
	"sync"
	"testing"
	"time"

	"github.com/tierfeed/tierfeed/test/apptest"
	"github.com/tierfeed/tierfeed/test/testenv"
)

var (
	servers testenv.Servers
	// binary builds the command when it is first needed.
	binary func() (testenv.Binary, error)
)

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "promisetest")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	defer servers.Close()
	binary = sync.OnceValues(func() (testenv.Binary, error) { return testenv.Build(dir) })
	m.Run()
}

type (
	fields = apptest.Fields
	client = apptest.Client
	node   = apptest.Node
)

const (
	missingID = "424242"
	// staleLimit is how far any node may lag. A test sleeps for it to get past it, which no load can spoil.
	staleLimit = time.Second
	day        = 24 * time.Hour
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %.1000s\nwant %.1000s", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// within checks a promised bound. A busy machine only ever adds time, so the best of several
// attempts is what the code itself takes.
func within(t testing.TB, bound time.Duration, what string, attempt func() time.Duration) {
	t.Helper()
	var took []time.Duration
	for began := time.Now(); len(took) < 3 || time.Since(began) < 30*time.Second; {
		if took = append(took, attempt()); took[len(took)-1] <= bound {
			return
		}
	}
	t.Fatalf("%s took %v, want at most %v", what, took, bound)
}

// together sends count requests at once, and ends the test unless each gets an answer.
func together(t testing.TB, count int, send func(i int) (*apptest.Response, error)) []*apptest.Response {
	t.Helper()
	answers, errs, start := make([]*apptest.Response, count), make([]error, count), make(chan struct{})
	var running sync.WaitGroup
	for i := range count {
		running.Go(func() {
			<-start
			answers[i], errs[i] = send(i)
		})
	}
	close(start)
	running.Wait()
	for _, err := range errs {
		must(t, err)
	}
	return answers
}

// persist repeats a request for as long as it is answered 503, as a client should.
func persist(t testing.TB, c *client, method, path string, body any) (answer *apptest.Response) {
	t.Helper()
	eventually(t, method+" "+path+" is served", func() bool {
		answer = c.Do(method, path, body)
		return answer.Status != http.StatusServiceUnavailable
	})
	return answer
}

func wantUnavailable(t testing.TB, answer *apptest.Response) {
	t.Helper()
	if answer.Want(http.StatusServiceUnavailable).Header.Get("Retry-After") == "" {
		t.Fatal("a 503 has no Retry-After")
	}
}

func detailOf(id string) string { return "knowposts/detail/" + id }

func totals(c *client, user string) apptest.UserCounts {
	return apptest.As[apptest.UserCounts](c.Get("relation/counter?userId=" + user).Want(http.StatusOK))
}
