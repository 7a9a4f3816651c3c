package recipetest

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/tierfeed/tierfeed/test/apptest"
	"github.com/tierfeed/tierfeed/test/testenv"
)

// startNginx runs deploy/nginx.conf before a node, in plain HTTP on a port of its own.
func startNginx(t *testing.T, node *testenv.Node) (origin string) {
	t.Helper()
	config := replace(t, readFile(t, "deploy/nginx.conf"), "127.0.0.1:8080", node.Addr())
	config = regexp.MustCompile(`(?m)^ *(listen|ssl_\w+) .*$`).ReplaceAllString(config, "")
	upstream, server, _ := strings.Cut(config, "\nserver {")
	// The application has static files of its own.
	server = strings.TrimSuffix(server, "}\n") + `location ~ \.(js|css)$ { return 404; }`
	nginx, err := testenv.StartNginx(testenv.Options{}, testenv.NginxConfig{HTTP: upstream, Server: server})
	must(t, err)
	t.Cleanup(func() { must(t, nginx.Close()) })
	return "http://" + nginx.Addr()
}

func TestNginxServesASiteUnderAPath(t *testing.T) {
	t.Parallel()
	const largestImage = 10 << 20
	blocks := codeBlocks(t, "docs/deployment.md", "Behind nginx")
	flags := strings.Fields(replace(t, blocks[0], "tierfeed serve", ""))
	origin := startNginx(t, testenv.NewNode(t, binary(t), append(flags, "--jwt-secret", apptest.Secret)...))
	// The paths that these clients send are not the API's own, so they can't be checked against it.
	ann, browser := signIn(t, origin+"/feed", "ann").Unchecked(), apptest.NewClient(t, origin).Unchecked()
	pathOf := func(t *testing.T, address string) string { return replace(t, address, "https://example.com", "") }
	post := ann.Publish("Hello")

	t.Run("the manual shows the same location block", func(t *testing.T) {
		file := strings.Join(strings.Fields(readFile(t, "deploy/nginx.conf")), " ")
		equal(t, "the file holds the block", strings.Contains(file, strings.Join(strings.Fields(blocks[1]), " ")), true)
	})
	t.Run("the web page and its files load", func(t *testing.T) {
		browser := browser.For(t)
		page := browser.Get("/feed").Want(http.StatusOK).Body
		files := regexp.MustCompile(`(?:src|href)="([^":]+\.(?:js|css)[^"]*)"`).FindAllSubmatch(page, -1)
		equal(t, "the page names files", len(files) > 0, true)
		for _, file := range files {
			browser.Get(string(file[1])).Want(http.StatusOK)
		}
	})
	t.Run("a body is at the address in its post", func(t *testing.T) {
		equal(t, "the body", string(browser.For(t).Get(pathOf(t, post.ContentURL)).Want(http.StatusOK).Body), "Body of Hello")
	})
	t.Run("the largest image and avatar pass", func(t *testing.T) {
		ann, browser, image := ann.For(t), browser.For(t), apptest.LargePNG(largestImage)
		upload := pathOf(t, ann.Presign("knowpost_image", post.ID, "image/png").PutURL)
		browser.With("Content-Type", "image/png").Put(upload, image).Want(http.StatusOK)
		plain, _, _ := strings.Cut(upload, "?")
		ann.Edit(post.ID, apptest.Fields{"imgUrls": []string{"https://example.com" + plain}})
		equal(t, "the image's size", len(browser.Get(pathOf(t, ann.Detail(post.ID).Images[0])).Want(http.StatusOK).Body), largestImage)
		ann.SetAvatar(image).Want(http.StatusOK)
	})
	t.Run("an id may hold a slash", func(t *testing.T) {
		signIn(t, origin+"/feed", "team/bob").Unchecked().Me()
		equal(t, "the user", apptest.As[apptest.Profile](ann.For(t).Get("users/team%2Fbob").Want(http.StatusOK)).ID, "team/bob")
	})
	t.Run("a long header passes", func(t *testing.T) {
		ann.For(t).With("Cookie", "theirs="+strings.Repeat("x", 15<<10)).Me()
	})
	t.Run("a stream is not held back", func(t *testing.T) {
		ann := ann.For(t)
		stream := ann.Watch("feed")
		id := ann.Publish("News").ID
		equal(t, "the event", stream.Next().String(), "post "+id)
	})
}
