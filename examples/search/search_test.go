package main

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// fixture is a real tierfeed, built from this checkout, and an indexer that follows it.
type fixture struct {
	t                   *testing.T
	dir, address, token string
	index               *index
	stopIndexer         func()
}

func (f *fixture) tierfeed(args ...string) *exec.Cmd {
	return exec.CommandContext(f.t.Context(), filepath.Join(f.dir, "tierfeed"), append(args, "--data", filepath.Join(f.dir, "data"))...)
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t, dir: t.TempDir()}
	build := exec.Command("go", "build", "-C", "../..", "-pgo=off", "-o", f.dir, "./cmd/tierfeed")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("building tierfeed: %v\n%s", err, output)
	}
	server := f.tierfeed("serve", "--addr", "127.0.0.1:0")
	log := bufio.NewScanner(must(server.StderrPipe()))
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	for served := regexp.MustCompile(`http://127\.0\.0\.1:\d+`); f.address == "" && log.Scan(); {
		f.address = served.FindString(log.Text())
	}
	f.token = strings.TrimSpace(string(must(f.tierfeed("token", "--user", "search", "--role", "service").Output())))
	return f
}

func (f *fixture) startIndexer() {
	f.index = must(openIndex(filepath.Join(f.dir, "index")))
	ctx, stop := context.WithCancel(f.t.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		(&indexer{&site{address: f.address, token: f.token}, f.index}).run(ctx)
	}()
	f.stopIndexer = func() {
		stop()
		<-done
		_ = f.index.Close()
	}
}

// send writes as a user, or with none as the service, and returns the answer's id.
func (f *fixture) send(user, method, path, body string) string {
	f.t.Helper()
	request := must(http.NewRequest(method, f.address+"/api/v1/"+path, strings.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+f.token)
	request.Header.Set("Content-Type", "application/json")
	if user != "" {
		request.Header.Set("Tierfeed-User", user)
	}
	answer, err := http.DefaultClient.Do(request)
	if err != nil {
		f.t.Fatal(err)
	}
	defer answer.Body.Close()
	text := must(io.ReadAll(answer.Body))
	if answer.StatusCode/100 != 2 {
		f.t.Fatalf("%s %s: %s: %s", method, path, answer.Status, text)
	}
	var made struct{ ID string }
	_ = json.Unmarshal(text, &made) // Most answers are empty.
	return made.ID
}

// finds waits until a search gives exactly these posts.
func (f *fixture) finds(word string, want ...string) {
	f.t.Helper()
	slices.Sort(want)
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		answer := httptest.NewRecorder()
		searchHandler(f.index)(answer, httptest.NewRequest(http.MethodGet, "/?q="+word, nil))
		var got struct{ IDs []string }
		if err := json.Unmarshal(answer.Body.Bytes(), &got); err == nil && slices.Equal(slices.Sorted(slices.Values(got.IDs)), want) {
			return
		}
		if time.Now().After(deadline) {
			f.t.Fatalf("%q finds %s, want %v", word, answer.Body, want)
		}
	}
}

func TestTheIndexFollowsTheSite(t *testing.T) {
	f := newFixture(t)
	publish := func(user, more string) string {
		return f.send(user, "POST", "knowposts", `{"title": "Fruit", "content": "apple"`+more+`}`)
	}
	ann := publish("ann", "")
	f.startIndexer()
	defer func() { f.stopIndexer() }()
	f.finds("apple", ann)

	t.Log("new posts and edits")
	f.send("", "PUT", "spaces/club", `{"read": "anyone"}`)
	publish("ann", `, "visible": "unlisted"`)
	publish("ann", `, "visible": "private"`)
	bob, club := publish("bob", ""), publish("cat", `, "space": "club"`)
	f.send("ann", "PATCH", "knowposts/"+ann, `{"content": "pear"}`)
	f.finds("pear", ann)
	f.finds("apple", bob, club)

	for _, c := range []struct{ user, method, path, hide, show, post string }{
		{"ann", "PATCH", "knowposts/" + ann, `{"visible": "followers"}`, `{"visible": "public"}`, ann},
		{"", "PUT", "spaces/club", `{"read": "members"}`, `{"read": "anyone"}`, club},
		{"", "PUT", "admin/users/bob", `{"suspended": true}`, `{"suspended": false}`, bob},
	} {
		t.Log("hiding and showing by", c.path)
		f.send(c.user, c.method, c.path, c.hide)
		f.finds("fruit", slices.DeleteFunc([]string{ann, bob, club}, func(id string) bool { return id == c.post })...)
		f.send(c.user, c.method, c.path, c.show)
		f.finds("fruit", ann, bob, club)
	}

	t.Log("an erasure and a post while the indexer is stopped")
	f.stopIndexer()
	f.send("", "DELETE", "admin/users/bob", "")
	later := publish("ann", "")
	f.startIndexer()
	f.finds("fruit", ann, club, later)

	t.Log("an import")
	file := filepath.Join(f.dir, "more.jsonl")
	if err := os.WriteFile(file, []byte(`{"type":"user","id":"dan"}`+"\n"+`{"type":"post","id":"7","author":"dan","title":"Fruit"}`), 0o600); err != nil {
		t.Fatal(err)
	}
	if output, err := f.tierfeed("import", file).CombinedOutput(); err != nil {
		t.Fatalf("importing: %v\n%s", err, output)
	}
	f.finds("fruit", ann, club, later, "7")

	t.Log("a deletion behind a cursor that the site doesn't know")
	f.stopIndexer()
	f.send("ann", "DELETE", "knowposts/"+ann, "")
	index := must(openIndex(filepath.Join(f.dir, "index")))
	if err := index.setCursor("AAAAAAAAAAEAAAAAAAAAAQ"); err != nil {
		t.Fatal(err)
	}
	_ = index.Close()
	f.startIndexer()
	f.finds("fruit", club, later, "7")
}
