package web_test

import (
	"testing"

	"github.com/tierfeed/tierfeed/test/apptest"
)

func TestLiveUpdates(t *testing.T) {
	t.Parallel()
	browser := startBrowser(t)
	for name, walk := range map[string]func(*testing.T, *apptest.Site, *proxy, *tab){
		"a list and a post stay current": stayCurrent,
		"a hidden tab has no stream":     hiddenTab,
		"a broken stream misses nothing": brokenStream,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := apptest.New(t, apptest.Options{})
			proxy := newProxy(t, site.Nodes...)
			p := newTab(t, browser, proxy.URL)
			p.useFastClock()
			walk(t, site, proxy, p)
		})
	}
}

func (p *proxy) untilStreams(want int64) {
	p.t.Helper()
	eventually(p.t, script("%s streams were open", want), func() bool { return p.streams.Load() == want })
}

func stayCurrent(_ *testing.T, site *apptest.Site, proxy *proxy, p *tab) {
	ann, cy := site.User("ann"), site.User("cy")
	id := ann.Publish("Hello").ID
	p.signIn("bob", "")
	p.see(".card", "Hello")
	proxy.untilStreams(1)
	cy.React("like", id).Want(200)
	first := cy.Comment(id, "First")
	p.see(".card .like", "1")
	p.see(".card .comments", "1")

	p.click(".card h2 a")
	p.seeComments("First")
	p.fill("comment", "Half typed")
	ann.Reply(first, "An answer")
	cy.Comment(id, "Second")
	spam := cy.Comment(id, "Buy pills")
	p.seeComments("First", "An answer", "Second", "Buy pills")
	p.see(".thread h2", "4 comments")
	site.Moderator().Post("admin/comments/"+spam.ID+"/takedown", nil).Want(204)
	p.seeComments("First", "An answer", "Second")
	p.see(".thread h2", "3 comments")
	ann.Edit(id, apptest.Fields{"title": "Hello again"})
	p.see(".post h1", "Hello again")
	p.until(`document.activeElement.value === "Half typed"`)

	// The count that tells of the viewer's own like comes before its answer, and must not be added to.
	slow := proxy.inject(delayAnswer, `action/like`)
	p.click(".post .like")
	slow.wait()
	cy.Comment(id, "Third")
	p.see(".thread h2", "4 comments")
	p.see(".post .like", "2")
	slow.end()
	p.see(".post .like[aria-busy=false]", "2")

	ann.Edit(id, apptest.Fields{"visible": "private"})
	p.see(".notice", "Nothing here")
	ann.Edit(id, apptest.Fields{"visible": "public"})
	p.see(".post h1", "Hello again")
	proxy.untilStreams(1)
}

// setHidden does what the browser does when another tab comes to the front, which a headless one doesn't do.
func (p *tab) setHidden(hidden bool) {
	p.t.Helper()
	evaluate[bool](p, script(`(Object.defineProperty(document, "hidden", {value: %s, configurable: true}),
		document.dispatchEvent(new Event("visibilitychange")))`, hidden))
}

func hiddenTab(_ *testing.T, site *apptest.Site, proxy *proxy, p *tab) {
	ann := site.User("ann")
	id := ann.Publish("Hello").ID
	p.load("")
	p.see(".card", "Hello")
	proxy.untilStreams(1)
	p.setHidden(true)
	proxy.untilStreams(0)
	ann.React("like", id).Want(200)
	ann.Publish("Meanwhile")
	p.setHidden(false)
	p.see(".new-posts", "1 new post")
	p.see(".card .like", "1")
}

func brokenStream(_ *testing.T, site *apptest.Site, proxy *proxy, p *tab) {
	ann := site.User("ann")
	id := ann.Publish("Hello").ID
	// This comment falls between the page's read and its first stream.
	down := proxy.inject(badGateway, `/live\?`)
	p.load("#/post/" + id)
	p.until(shows(".branches"))
	down.wait()
	ann.Comment(id, "Before the stream")
	down.end()
	p.hurryUntil(shows(".comment"))

	down = proxy.inject(loseRequest, `/live\?`)
	proxy.CloseClientConnections()
	proxy.untilStreams(0)
	ann.Comment(id, "Between two streams")
	down.end()
	p.hurryUntil(shows(".branch + .branch"))
	p.seeComments("Before the stream", "Between two streams")
}
