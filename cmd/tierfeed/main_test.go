package main

import (
	"bytes"
	"context"
	"database/sql"
	"io"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/test/apptest"
)

// execute runs a command that ends by itself.
func execute(t *testing.T, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var out bytes.Buffer
	err := run(ctx, args, terminal{in: strings.NewReader(""), out: &out, err: io.Discard})
	return out.String(), err
}

func mustExecute(t *testing.T, args ...string) string {
	t.Helper()
	out, err := execute(t, args...)
	if err != nil {
		t.Fatalf("tierfeed %v: %v", args, err)
	}
	return out
}

// watcher hands over the first output that holds an address.
type watcher struct{ found chan string }

func (w watcher) Write(p []byte) (int, error) {
	if bytes.Contains(p, []byte("http://")) {
		select {
		case w.found <- string(p):
		default:
		}
	}
	return len(p), nil
}

// launch runs a server until stop is called or the test ends, and returns what it announced.
func launch(t *testing.T, args ...string) (client *apptest.Client, announced string, stop func()) {
	t.Helper()
	limit := debug.SetMemoryLimit(-1)
	t.Cleanup(func() { debug.SetMemoryLimit(limit) })

	ctx, cancel := context.WithCancel(context.Background())
	output, ended := watcher{make(chan string, 1)}, make(chan error, 1)
	go func() { ended <- run(ctx, append(args, "--addr", "127.0.0.1:0"), terminal{out: output, err: output}) }()
	select {
	case announced = <-output.found:
	case err := <-ended:
		t.Fatalf("tierfeed %v ended: %v", args, err)
	}
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			t.Errorf("tierfeed %v: %v", args, err)
		}
	})
	t.Cleanup(stop)
	url := regexp.MustCompile(`http://[\d.:]+`).FindString(announced)
	return apptest.NewClient(t, url).With("Connection", "close"), announced, stop
}

func TestServeNeedsNoFlagsAndKeepsItsData(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("GOMEMLIMIT", "")
	token := mustExecute(t, "token", "--user", "ann")
	if !regexp.MustCompile(`^[\w-]+\.[\w-]+\.[\w-]+\n$`).MatchString(token) {
		t.Fatalf("token printed %q", token)
	}
	client, _, stop := launch(t, "serve")
	ann := client.WithToken(strings.TrimSpace(token))
	id := ann.Publish("Hello").ID
	image := ann.AddImage(id)
	ann.React("like", id)
	if limit := debug.SetMemoryLimit(-1); limit < 512<<20 || limit > 576<<20 {
		t.Errorf("the memory limit for a cache of 256 MiB is %d", limit)
	}
	if out := mustExecute(t, "check"); !strings.Contains(out, "exact") {
		t.Errorf("check printed %q", out)
	}
	stop()

	if info, err := os.Stat("tierfeed-data"); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the data folder: %v, %v", info, err)
	}
	client, _, _ = launch(t, "serve")
	if !client.WithToken(strings.TrimSpace(token)).Detail(id).Liked {
		t.Error("the like was lost")
	}
	client.Get(image).Want(200)
}

func TestEveryFlagIsAVariable(t *testing.T) {
	data := t.TempDir()
	for name, value := range map[string]string{
		"DATA": data, "JWT_SECRET": apptest.Secret, "CACHE_SIZE": "32MiB", "WRITE_LIMIT": "1", "USER": "root", "ROLE": "admin",
		"PUBLIC_URL": "https://feed.example", "CORS_ORIGIN": "https://a.example,https://b.example",
	} {
		t.Setenv("TIERFEED_"+name, value)
	}
	client, _, _ := launch(t, "serve", "--write-limit", "2")
	admin := client.WithToken(strings.TrimSpace(mustExecute(t, "token")))
	if budget := apptest.As[struct{ Cache struct{ Budget int } }](admin.Get("admin/stats").Want(200)).Cache.Budget; budget != 32<<20 {
		t.Errorf("the budget is %d", budget)
	}
	ann := client.WithToken(apptest.Token(t, "ann", "")).With("Origin", "https://b.example")
	ann.Publish("One")
	ann.Publish("The flag outranks the variable")
	if refused := ann.Post("knowposts/drafts", nil).Want(429); refused.Header.Get("Access-Control-Allow-Origin") == "" {
		t.Error("the second origin is not allowed")
	}
}

func TestMistakesSayWhatToDo(t *testing.T) {
	t.Chdir(t.TempDir())
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	// The flags are refused before anything is contacted, but they name this test's port all the same.
	host := taken.Addr().String()
	const serve = "serve --addr 127.0.0.1:0 "
	for line, want := range map[string]string{
		"serve --addr " + host:                              "choose another address with --addr",
		"serve --nonsense":                                  "tierfeed serve --help",
		"nonsense":                                          "tierfeed --help",
		serve + "--cache-size lots":                         "256MiB",
		serve + "--cache-size 256":                          "give a unit",
		serve + "--write-limit=-1":                          "--write-limit",
		serve + "--serve-stale=-1s":                         "--serve-stale",
		serve + "--jwt-secret hunter2":                      "32 bytes",
		serve + "--jwt-public-key key.pem":                  "--jwt-issuer",
		serve + "--jwt-issuer a --jwks-url http://" + host:  "--jwt-audience",
		serve + "--db postgres://u:hunter2@" + host + "/db": "--jwt-secret",
		serve + "--db oracle://u:hunter2@" + host + " --jwt-secret " + apptest.Secret: "mysql://",
		serve + "--redis http://u:hunter2@" + host:                                    "--redis",
		serve + "--blobs ftp://u:hunter2@" + host:                                     "--blobs",
		serve + "--public-url feed.example":                                           "--public-url",
		serve + "--cors-origin https://a.example":                                     "--public-url",
		serve + "--public-url https://a.example --cors-origin *":                      "wildcard",
		"token":                                 "--user",
		"token --user ann --role root":          "--role",
		"token --user ann --ttl 0s":             "--ttl",
		"token --user ann --db mysql://" + host: "--jwt-secret",
		"check --data nowhere":                  "no site in nowhere",
	} {
		t.Setenv("GOMEMLIMIT", "off")
		if _, err := execute(t, strings.Fields(line)...); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("tierfeed %s: got %v, want an error with %q and no password", line, err, want)
		}
	}
}

func TestCheckReportsAndRepairsDrift(t *testing.T) {
	site := apptest.New(t, apptest.Options{})
	id := site.User("ann").Publish("Hello").ID
	site.User("bob").React("like", id)
	site.Stop()
	db, err := sql.Open("sqlite", filepath.Join(site.Config.Data, store.FileName))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec("UPDATE tf_reaction_counts SET total = 7"); err != nil {
		t.Fatal(err)
	}

	out, err := execute(t, "check", "--data", site.Config.Data)
	if err == nil || !strings.Contains(err.Error(), "--repair") || !strings.Contains(out, id) {
		t.Errorf("check printed %q and gave %v", out, err)
	}
	mustExecute(t, "check", "--repair", "--data", site.Config.Data)
	mustExecute(t, "check", "--data", site.Config.Data)
}

func TestDemoIgnoresTheEnvironmentAndLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	for name, value := range map[string]string{
		"TMPDIR": dir, "TIERFEED_DATA": "real", "TIERFEED_DB": "junk", "TIERFEED_CACHE_SIZE": "junk", "TIERFEED_JWT_SECRET": apptest.Secret,
	} {
		t.Setenv(name, value)
	}
	client, announced, stop := launch(t, "demo")
	links := regexp.MustCompile(`/#(?:/\w+\?)?token=(\S+)`).FindAllStringSubmatch(announced, -1)
	if len(links) != 3 || !strings.Contains(links[2][0], "console") || !strings.Contains(announced, "curl ") {
		t.Fatalf("the demo printed:\n%s", announced)
	}
	user, moderator, admin := client.WithToken(links[0][1]), client.WithToken(links[1][1]), client.WithToken(links[2][1])
	client.WithToken(apptest.Token(t, "ann", "")).Get("auth/me").Want(401)
	moderator.Get("admin/stats").Want(403)
	client.Get("knowposts/feed?space=writers-room").Want(404)

	all := client.Unchecked().Walk("feed?size=50").Items
	if len(all) < 200 {
		t.Fatalf("the demo has %d posts", len(all))
	}
	client.Get(all[0].CoverImage).Want(200)
	for _, list := range []string{"feed?sort=hot", "feed?tag=go", "following", "favorites", "mine", "mine?status=draft", "feed?space=writers-room", "feed?space=kitchen&sort=hot"} {
		if len(user.List(list).Items) == 0 {
			t.Errorf("%s is empty", list)
		}
	}
	for path, want := range map[string][]string{
		"knowposts/feed":            {`"pinned":true`, `"🎉":`},
		"knowposts/feed?space=code": {`"pinned":true`},
		"knowposts/1000/comments":   {`"replyTo":"`},
		"spaces?mine=true":          {`"myRole":"member"`},
		"relation/requests":         {`"nickname"`},
		"notifications":             {`"comment"`, `"reply"`, `"mention"`, `"reaction"`, `"follow"`, `"follow_request"`},
		"admin/cases":               {`"commentId":"`, `"commentId":null`},
		"admin/takedowns":           {`"takedownReason":"`},
		"admin/audit":               {`"pin"`, `"takedown"`},
	} {
		caller := user
		if strings.HasPrefix(path, "admin/") {
			caller = moderator
		}
		body := string(caller.Get(path).Want(200).Body)
		for _, text := range want {
			if !strings.Contains(body, text) {
				t.Errorf("%s lacks %s: %.300s", path, text, body)
			}
		}
	}
	if !apptest.As[struct{ Demo bool }](admin.Get("admin/stats")).Demo {
		t.Error("the stats don't say that this is a demo")
	}

	stop()
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("the demo left %v", left)
	}
}

func TestVersionComesFromTheLinker(t *testing.T) {
	defer func(was string) { version = was }(version)
	version = "v1.2.3"
	if out := mustExecute(t, "version"); out != "tierfeed v1.2.3\n" {
		t.Errorf("version printed %q", out)
	}
}
