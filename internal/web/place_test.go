package web_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/tierfeed/tierfeed/test/apptest"
)

const farTitle = "Post 7"

// farCard finds a card on the third page of the feed that fillFeed makes.
const farCard = `[...document.querySelectorAll(".card")].find((e) => e.querySelector("h2").textContent === "` + farTitle + `")`

func fillFeed(site *apptest.Site) (farID string) {
	ann := site.User("ann")
	for i := range 60 {
		post := ann.Create(apptest.Fields{"title": fmt.Sprint("Post ", i), "tags": []string{"go"}, "content": strings.Repeat("A line.\n\n", 100)})
		if post.Title == farTitle {
			farID = post.ID
		}
	}
	return farID
}

// scrollFar brings the far card to 300 px from the top of the window, where seeFar expects it.
func (p *tab) scrollFar() {
	p.t.Helper()
	p.until(`(scrollTo(0, document.body.scrollHeight), ` + farCard + `)`)
	p.until(`(scrollBy(0, ` + farCard + `.getBoundingClientRect().top - 300), true)`)
	p.seeFar()
}

func (p *tab) seeFar() {
	p.t.Helper()
	for range 2 { // and it stays there
		p.until(`Math.abs(` + farCard + `?.getBoundingClientRect().top - 300) < 3`)
		evaluate[float64](p, `new Promise((go) => requestAnimationFrame(() => requestAnimationFrame(go)))`)
	}
}

func (p *tab) back() {
	p.t.Helper()
	evaluate[bool](p, `new Promise((go) => { addEventListener("popstate", () => go(true), {once: true}); history.back() })`)
}

func (p *tab) pasteToken(userID string) {
	p.t.Helper()
	p.fill("answer", apptest.Token(p.t, userID, ""))
	p.press(kb.Enter)
	p.see("[name=sign-out]", "")
}

func cardOf(id string) string { return `.card:has(h2 a[href="#/post/` + id + `"])` }

func TestTheReaderKeepsTheirPlace(t *testing.T) {
	t.Parallel()
	browser := startBrowser(t)
	for name, walk := range map[string]func(t *testing.T, site *apptest.Site, proxy *proxy, p *tab, id string){
		"through a tag and back": func(_ *testing.T, _ *apptest.Site, _ *proxy, p *tab, id string) {
			p.click(cardOf(id) + " .tags a")
			p.see("h1", "#go")
			p.back()
		},
		"through a reload": func(_ *testing.T, site *apptest.Site, _ *proxy, p *tab, _ string) {
			site.User("ann").Publish("Newer")
			p.reload()
		},
		"through a reload of a post": func(_ *testing.T, _ *apptest.Site, _ *proxy, p *tab, id string) {
			p.click(cardOf(id) + " h2 a")
			p.see(".prose", "A line")
			p.until(`(scrollTo(0, 900), scrollY === 900)`)
			p.reload()
			p.until(`scrollY === 900`)
			p.click(".back")
		},
		"when new posts are shown": func(_ *testing.T, site *apptest.Site, _ *proxy, p *tab, _ string) {
			site.User("ann").Publish("Newer")
			p.see(".new-posts", "1 new post")
			p.click(".new-posts button")
			p.until(`document.querySelector(".card h2").textContent === "Newer"`)
			p.seeFar()
			p.click("[name=top]")
			p.until(`scrollY === 0 && document.querySelector(".card h2")?.textContent === "Newer"`)
			p.back()
		},
		"through a sign-in from a like": func(t *testing.T, site *apptest.Site, _ *proxy, p *tab, id string) {
			p.click(cardOf(id) + " .like")
			p.pasteToken("bob")
			p.see(cardOf(id)+" .like[aria-pressed=true]", "1")
			eventually(t, "the like was saved", func() bool { return site.User("bob").Detail(id).Liked })
		},
		"when a look for new posts finds that the token has stopped working": func(_ *testing.T, site *apptest.Site, proxy *proxy, p *tab, _ string) {
			p.click("[name=sign-in]")
			p.pasteToken("bob")
			p.seeFar()
			proxy.injectOnce(spoilToken, `since=`)
			site.User("ann").Publish("Newer")
			p.see("[name=sign-in]", "")
		},
		"when a like finds that the token has stopped working": func(t *testing.T, site *apptest.Site, proxy *proxy, p *tab, id string) {
			p.click("[name=sign-in]")
			p.pasteToken("bob")
			p.seeFar()
			proxy.injectOnce(spoilToken, `action/like`)
			p.click(cardOf(id) + " .like")
			p.see("dialog", "no longer valid")
			p.seeFar()
			p.pasteToken("bob")
			p.see(cardOf(id)+" .like[aria-pressed=true]", "1")
			eventually(t, "the like was saved", func() bool { return site.User("bob").Detail(id).Liked })
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := apptest.New(t, apptest.Options{})
			id := fillFeed(site)
			proxy := newProxy(t, site.Nodes...)
			p := newTab(t, browser, proxy.URL)
			p.load("")
			p.scrollFar()
			walk(t, site, proxy, p, id)
			p.seeFar()
		})
	}
}
