package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/tierfeed/tierfeed/internal/app"
	"github.com/tierfeed/tierfeed/test/apptest"
)

func TestInBrowser(t *testing.T) {
	t.Parallel()
	browser := startBrowser(t)
	for _, journey := range []struct {
		name string
		demo bool
		walk func(*testing.T, *apptest.Site, *tab)
	}{
		{"read", false, read},
		{"scroll", false, scroll},
		{"sign in", false, signIn},
		{"react and follow", false, reactAndFollow},
		{"write", false, write},
		{"moderate", false, moderate},
		{"watch traffic", true, watchTraffic},
		{"markup stays text", false, markupStaysText},
		{"phone", false, phone},
	} {
		t.Run(journey.name, func(t *testing.T) {
			t.Parallel()
			site := apptest.New(t, apptest.Options{Configure: func(config *app.Config) { config.Demo = journey.demo }})
			journey.walk(t, site, newTab(t, browser, site.URL()))
		})
	}
}

func read(t *testing.T, site *apptest.Site, p *tab) {
	ann := site.User("ann")
	ann.Create(apptest.Fields{"title": "Older", "tags": []string{"c/c++ & go"}, "content": "## Part\n\n| a |\n|--:|\n| **b** |"})
	ann.Publish("Newer")

	p.load("")
	p.see(".card", "Older")
	if received := p.bytesReceived(); received < 10_000 || received > 100_000 {
		t.Errorf("the first load took %.0f bytes", received)
	}
	p.click("[name=refresh]")
	p.see(".heading .served.memory", " ms")

	p.press("j")
	p.press("j")
	p.press(kb.Enter)
	p.see(".post h1", "Older")
	p.see(".prose h2", "Part")
	p.see(".prose td[align=right] strong", "b")
	p.click(".post .tags a")
	p.see("h1", "#c/c++ & go")
	p.see(".card", "Older")
	if cards := p.count(".card"); cards != 1 {
		t.Errorf("the tag lists %d posts", cards)
	}

	p.goTo("#/post/404")
	p.see(".notice", "Nothing here")

	p.goTo("#/")
	p.see(".card", "Newer")
	ann.Publish("Newest")
	p.see(".new-posts", "1 new post")
	p.click(".new-posts button")
	p.see(".card:first-child", "Newest")
}

func scroll(t *testing.T, site *apptest.Site, p *tab) {
	ann := site.User("ann")
	var want []string
	for i := range 65 {
		want = slices.Insert(want, 0, ann.Publish(fmt.Sprint("Post ", i)).Title)
	}
	p.load("")
	p.until(`(scrollTo(0, document.body.scrollHeight), document.querySelector(".end"))`)
	if got := evaluate[[]string](p, `[...document.querySelectorAll(".card h2")].map((e) => e.textContent)`); !slices.Equal(got, want) {
		t.Errorf("the list is %q", got)
	}

	p.click(".page:nth-of-type(3) .card:last-child h2 a")
	p.see(".post h1", "Post 5")
	p.click(".back")
	p.until(`document.activeElement.textContent === "Post 5"`)
	p.until(`((top) => top > 0 && top < innerHeight)(document.activeElement.getBoundingClientRect().top)`)
}

func signIn(t *testing.T, site *apptest.Site, p *tab) {
	p.signIn("ann", "")
	if address := evaluate[string](p, "location.href"); address != site.URL()+"/#/" {
		t.Errorf("the address is %s", address)
	}
	p.reload()
	p.see(".account", "ann")

	p.goTo("#token=spoilt")
	p.see(".toast.failed", "didn't work")
	p.see(".account", "ann")
	p.goTo("#/console")
	p.see(".notice", "for admins")

	p.click("[name=sign-out]")
	p.see("[name=sign-in]", "")
	if kept := evaluate[string](p, "JSON.stringify(localStorage)"); kept != "{}" {
		t.Errorf("signing out left %s", kept)
	}

	p.click("[name=sign-in]")
	p.fill("answer", apptest.Token(t, "bob", ""))
	p.press(kb.Enter)
	p.see(".account", "bob")

	// A token that stops working leaves the public feed readable.
	site.User("ann").Publish("Still here")
	site.Admin().Delete("admin/users/bob").Want(204)
	p.goTo("#/")
	p.see(".toast.failed", "no longer valid")
	p.see("[name=sign-in]", "")
	p.see(".card", "Still here")
}

func reactAndFollow(t *testing.T, site *apptest.Site, p *tab) {
	id := site.User("ann").Publish("Hello").ID
	bob := site.User("bob")
	countsReach := func(want apptest.Counts) {
		t.Helper()
		eventually(t, fmt.Sprintf("the counts were %+v", want), func() bool { return bob.Counts(id) == want })
	}

	p.load("")
	p.click(".like")
	p.see("dialog", "Sign in")
	p.fill("answer", apptest.Token(t, "bob", ""))
	p.press(kb.Enter)
	p.see(".account", "bob")
	p.see(".like[aria-pressed=true]", "1")
	countsReach(apptest.Counts{Like: 1})
	p.click(".card h2 a")
	p.click(".post .like[aria-pressed=true]")
	p.click(".post .fav")
	countsReach(apptest.Counts{Fav: 1})
	p.click("[name=follow]")
	p.see("[name=follow][aria-pressed=true]", "Following")
	p.click(".back")
	p.see(".card .fav[aria-pressed=true]", "1")
	p.see(".card .like[aria-pressed=false]", "0")

	for _, list := range []string{"Following", "Favorites"} {
		p.click(fmt.Sprintf(`nav a[href="#/%s"]`, strings.ToLower(list)))
		p.see("h1", list)
		p.see(".card", "Hello")
	}
	p.click(".card .person")
	p.see(".author dl", "Followers1")
	p.click("[name=follow][aria-pressed=true]")
	p.see(".author dl", "Followers0")

	// A refused like is taken off the page again.
	site.User("ann").Delete("knowposts/" + id).Want(204)
	p.click(".like")
	p.see(".toast.failed", "")
	p.see(".like[aria-pressed=false]", "0")
}

func write(t *testing.T, site *apptest.Site, p *tab) {
	picture, fake := filepath.Join(t.TempDir(), "picture.png"), filepath.Join(t.TempDir(), "fake.png")
	for file, content := range map[string][]byte{picture: apptest.PNG(), fake: []byte("not an image")} {
		if err := os.WriteFile(file, content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	ann := site.User("ann")

	p.signIn("ann", "")
	p.click(".write")
	p.fill("title", "With a picture")
	p.fill("content", "Some *words*")
	p.fill("tags", "go， 缓存,")
	p.reload() // loses no text
	p.click("[name=preview]")
	p.see(".prose em", "words")

	p.attach(fake)
	p.click("[type=submit]")
	p.see(".failure", "PNG")
	p.click(".thumbnail button")
	p.attach(picture)
	p.seeImage(".thumbnail img")
	p.click("[type=submit]")
	p.see(".post h1", "With a picture")
	p.seeImage(".gallery img")

	mine, drafts := ann.List("mine").Items, ann.List("mine?status=draft").Items
	if len(mine) != 1 || len(drafts) != 0 || !slices.Equal(mine[0].Tags, []string{"go", "缓存"}) {
		t.Fatalf("ann has the posts %+v and the drafts %+v", mine, drafts)
	}

	p.click(`a[href^="#/edit"]`)
	p.fill("description", "Now with a summary")
	p.click("[type=submit]")
	p.see(".lead", "Now with a summary")
	p.see(".prose em", "words")
	p.click("[name=pin]")
	p.see(".post .badge", "Pinned")
	p.click(`nav a[href="#/mine"]`)
	p.seeImage(".card .cover")
	p.click(".card h2 a")
	p.click("[name=delete]")
	p.click("dialog [type=submit]")
	p.see(".notice", "No posts yet")

	p.click(".write")
	p.fill("title", "For later")
	p.click("[name=draft]")
	p.see(".post .badge", "Draft")
	p.goTo("#/drafts")
	p.see(".card", "For later")
}

func moderate(t *testing.T, site *apptest.Site, p *tab) {
	id := site.User("ann").Publish("Buy pills").ID
	p.signIn("root", "admin")
	p.click(".card h2 a")
	p.click("[name=report]")
	p.fill("answer", "It is spam")
	p.click("dialog [type=submit]")
	p.see(".toast", "Reported")

	p.click(`nav a[href="#/console"]`)
	p.see(".health.up", "Database")
	p.see(".health.none", "Redis")
	if p.count("[name=traffic]") != 0 {
		t.Error("the traffic button shows outside the demo")
	}
	p.back()
	p.click("[name=takedown]")
	p.click("dialog [type=submit]")
	p.see(".post .badge", "Taken down")
	site.Anonymous().Get("knowposts/detail/" + id).Want(404)
	p.click("[name=restore][aria-busy=false]")
	p.click("dialog [type=submit]")
	p.see("[name=takedown]", "")
	site.Anonymous().Get("knowposts/detail/" + id).Want(200)
}

func watchTraffic(t *testing.T, site *apptest.Site, p *tab) {
	id := site.User("ann").Publish("Hello").ID
	p.signIn("root", "admin")
	p.goTo("#/console")
	p.click("[name=traffic]")
	p.until(`parseFloat(document.querySelector(".legend .memory dd").textContent) > 0`)
	p.until(`parseFloat(document.querySelector(".legend .p99 dd").textContent) > 0`)
	p.see(".hot-keys td", " s")
	p.see(".hot-keys td", "Rendered feed page page:")
	p.see(".toast:not(.failed)", "requests")
	if counts := site.Anonymous().Counts(id); counts.Like != 0 {
		t.Errorf("the traffic left %d likes behind", counts.Like)
	}
}

func markupStaysText(t *testing.T, site *apptest.Site, p *tab) {
	outside := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("the other site was asked for %s", r.URL)
	}))
	defer outside.Close()

	const markup = `"><img src=x onerror=ran=1><script>ran=1</script>`
	author := site.User(markup)
	author.Patch("profile", apptest.Fields{"nickname": markup, "avatar": outside.URL + "/avatar.png"}).Want(200)
	author.Create(apptest.Fields{
		"title": markup, "description": markup, "tags": []string{markup}, "imgUrls": []string{outside.URL + "/cover.png"},
		"content": strings.Join([]string{
			markup,
			`<iframe src="` + outside.URL + `/frame"></iframe><style>*{display:none}</style><svg onload=ran=1>`,
			`[a](javascript:ran=1) [b](data:text/html,x) [c](#token=x) [d](` + outside.URL + ` '" onclick="ran=1')`,
			`![a chart](` + outside.URL + `/body.png)`,
			"```" + markup + "\n" + markup + "\n```",
		}, "\n\n"),
	})

	// The policy would stop an injected element from running, so look for the element too.
	shownAsText := func(selectors ...string) {
		t.Helper()
		for _, selector := range selectors {
			p.see(selector, markup)
		}
		const injected = `body :is(script, style, iframe, img, [onerror], [onload], [onclick], [href^=javascript], [href^=data], [href^="#token"])`
		if found, ran := p.count(injected), evaluate[bool](p, `"ran" in window`); found > 0 || ran {
			t.Errorf("at %s: %d injected elements; a script ran: %v", selectors[0], found, ran)
		}
	}
	p.signIn("root", "admin")
	shownAsText(".card h2", ".card p", ".card .person", ".card .tags", ".rail .tags")
	p.click(".card .tags a")
	shownAsText("h1", ".card h2")
	p.click(".card .person")
	p.see(".author dl", "Posts1")
	shownAsText("h1")
	p.click(".card h2 a")
	shownAsText(".post h1", ".lead", ".post .person", ".post .tags", ".prose p", ".prose pre")
	p.see(".gallery a.outside-image", "Image on 127.0.0.1")
	p.see(".prose a.outside-image[rel~=noreferrer]", "a chart")
}

func phone(t *testing.T, site *apptest.Site, p *tab) {
	long := strings.Repeat("W", 64)
	author := site.User(long)
	site.Admin().PutSpace("wide", apptest.Fields{"name": long, "description": long, "read": "anyone"})
	site.Admin().PutMember("wide", long, "moderator")
	body := "    " + long + "\n\n" + long
	id := author.Create(apptest.Fields{"title": long, "tags": []string{long}, "space": "wide", "content": body}).ID
	author.Reply(author.Reply(author.Comment(id, body), body), body)
	run(p, "narrowing", chromedp.EmulateViewport(340, 700))
	p.signIn(long, "admin")

	for _, view := range [][2]string{
		{"#/", ".card .space-link"},
		{"#/post/" + id, ".answered"},
		{"#/author/" + long, ".author dd"},
		{"#/spaces", ".space-card"},
		{"#/space/wide/members", ".members"},
		{"#/write/wide", ".editor"},
		{"#/console", ".tiles"},
	} {
		p.goTo(view[0])
		p.see(view[1], "")
		if extra := evaluate[int](p, `document.documentElement.scrollWidth - document.documentElement.clientWidth`); extra > 0 {
			t.Errorf("%s is %d px too wide", view[0], extra)
		}
	}

	const background = `getComputedStyle(document.documentElement).backgroundColor`
	before := evaluate[string](p, background)
	p.click("[name=theme]")
	p.click("[name=language]")
	p.reload()
	p.see("h1", "控制台")
	if after := evaluate[string](p, background); after == before {
		t.Errorf("the background stayed %s", after)
	}
}
