package web_test

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tierfeed/tierfeed/test/apptest"
)

func TestReading(t *testing.T) {
	t.Parallel()
	browser := startBrowser(t)
	for name, walk := range map[string]func(*testing.T, *apptest.Site, *proxy, *tab){
		"a hung like holds up no other":          hungLike,
		"a slow answer undoes no click":          slowAnswer,
		"lists show what changed on a post":      listsFollowChanges,
		"refresh says that it failed":            failedRefresh,
		"an author's page recovers whole":        authorRecovers,
		"new posts are found after a fault":      pollRecovers,
		"a like made twice counts once":          likeMadeTwice,
		"bodies":                                 bodies,
		"a taken-down post is marked":            takenDownMark,
		"signing in reaches the other tabs":      signInAcrossTabs,
		"touch targets are large enough":         touchTargets,
		"the console shows an outage as it was":  consoleOutage,
		"a sign-in link may name where it leads": linkToConsole,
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

func hungLike(t *testing.T, site *apptest.Site, proxy *proxy, p *tab) {
	ann, bob := site.User("ann"), site.User("bob")
	ids := []string{ann.Publish("One").ID, ann.Publish("Two").ID, ann.Publish("Three").ID}
	p.signIn("bob", "")
	hung := proxy.injectOnce(hangRequest, `action/like`)
	p.click(cardOf(ids[0]) + " .like")
	hung.wait()
	p.click(cardOf(ids[1]) + " .like")
	p.click(cardOf(ids[2]) + " .like")
	eventually(t, "the later likes were saved", func() bool { return bob.Detail(ids[1]).Liked && bob.Detail(ids[2]).Liked })
	p.reload()
	for _, id := range ids {
		p.see(cardOf(id)+" .like[aria-pressed=true]", "1")
		eventually(t, "every like was saved", func() bool { return bob.Counts(id).Like == 1 })
	}
}

func slowAnswer(t *testing.T, site *apptest.Site, proxy *proxy, p *tab) {
	id := site.User("ann").Publish("Hello").ID
	p.signIn("bob", "")
	like, fav := proxy.inject(delayAnswer, `action/like`), proxy.injectOnce(hangRequest, `action/fav`)
	p.click(".like")
	p.click(".fav")
	p.click(".card h2 a")
	p.see(".post .like[aria-pressed=true]", "1")
	p.see(".post .fav[aria-pressed=true]", "1")
	like.end()
	fav.wait()
	p.hurryUntil(`document.querySelector(".fav[aria-pressed=true][aria-busy=false]")`)
	if counts := site.User("bob").Counts(id); counts != (apptest.Counts{Like: 1, Fav: 1}) {
		t.Errorf("the counts are %+v", counts)
	}
}

func likeMadeTwice(_ *testing.T, site *apptest.Site, proxy *proxy, p *tab) {
	site.User("bob").React("like", site.User("ann").Publish("Hello").ID).Want(200)
	p.load("")
	p.click(".like")
	// The list is read as bob before the like is confirmed, and arrives after it.
	list, like := proxy.inject(delayAnswer, `knowposts/feed$`), proxy.inject(delayAnswer, `action/like`)
	p.pasteToken("bob")
	list.wait()
	like.end()
	p.until(`sessionStorage["tierfeed.unsent.bob"] === "{}"`)
	list.end()
	p.see(".like[aria-pressed=true]", "1")
}

func listsFollowChanges(_ *testing.T, site *apptest.Site, _ *proxy, p *tab) {
	hello, other, bob := site.User("ann").Publish("Hello").ID, site.User("cy").Publish("Other").ID, site.User("bob")
	bob.React("fav", hello).Want(200)
	bob.React("fav", other).Want(200)
	bob.Relate("follow", "cy").Want(200)
	p.signIn("bob", "")
	changeOnPost := func(list, button string, cards int) {
		p.t.Helper()
		p.goTo(list)
		p.see(".card", "")
		p.goTo("#/post/" + hello)
		p.click(".post " + button)
		p.back()
		p.until(script(`!document.querySelector(".post") && document.querySelectorAll(".card").length === %s`, cards))
	}
	changeOnPost("#/favorites", ".fav[aria-pressed=true]", 1)
	changeOnPost("#/following", "[name=follow][aria-pressed=false]", 2)
	changeOnPost("#/following", "[name=follow][aria-pressed=true]", 1)
	changeOnPost("#/author/ann", "[name=follow][aria-pressed=false]", 1)
	p.see(".author [name=follow][aria-pressed=true]", "")
	p.see(".author dl", "Followers1")
}

// alertInView holds while a message of failure is inside the window.
const alertInView = `[...document.querySelectorAll("[role=alert], .toast.failed")].some((e) => {
	const box = e.getBoundingClientRect();
	return box.height > 0 && box.top >= 0 && box.bottom <= innerHeight;
})`

func failedRefresh(_ *testing.T, site *apptest.Site, proxy *proxy, p *tab) {
	fillFeed(site)
	p.load("")
	for _, kind := range []faultKind{loseRequest, hangRequest, badGateway} {
		p.see(".card", "Post 59")
		fault := proxy.inject(kind, `/api/`)
		p.click("[name=refresh]")
		p.hurryUntil(alertInView)
		p.see(".card", "Post 59")
		site.User("ann").Publish(string(kind))
		fault.end()
		p.hurryUntil(script(`document.querySelector(".card h2").textContent === %s && !`, kind) + alertInView)
	}
}

func pollRecovers(t *testing.T, site *apptest.Site, proxy *proxy, p *tab) {
	site.User("ann").Publish("Old")
	faults := []*fault{
		proxy.injectOnce(hangAnswer, `since=`), proxy.injectOnce(loseAnswer, `since=`), proxy.injectOnce(delayAnswer, `since=`),
	}
	p.load("")
	faults[0].wait()
	site.User("ann").Publish("New")
	p.hurryUntil(`document.querySelector(".new-posts button")?.textContent === "1 new post"`)
	faults[2].end()
	p.click(".new-posts button")
	p.see(".card:first-child", "New")
	if cards := p.count(".card"); cards != 2 {
		t.Errorf("the list has %d posts", cards)
	}
}

func authorRecovers(_ *testing.T, site *apptest.Site, proxy *proxy, p *tab) {
	site.User("ann").Patch("profile", apptest.Fields{"nickname": "Ann Lee", "bio": "Writes <b>Go</b>"}).Want(200)
	p.signIn("bob", "")
	fault := proxy.inject(loseRequest, `/api/`)
	p.goTo("#/author/ann")
	p.hurryUntil(alertInView)
	fault.end()
	p.hurryUntil(`document.querySelector("[name=follow]") && document.querySelector(".author dd") && !` + alertInView)

	p.click("[name=sign-out]")
	p.see("h1", "Ann Lee")
	p.see(".author .bio", "Writes <b>Go</b>")
	p.goTo("#/author/nobody")
	p.see(".notice", "Nothing here")
}

func bodies(t *testing.T, site *apptest.Site, proxy *proxy, p *tab) {
	ann := site.User("ann")
	first := ann.Publish("First").ID
	row := strings.Repeat("| 缓存一致性的问题 ", 12) + "|\n"
	token := apptest.Token(t, "ann", "")
	second := ann.Create(apptest.Fields{"title": "Second", "content": "**注意：**这里\n\n" + row + strings.Repeat("|-", 12) + "|\n" + row +
		"\n[next](#/post/" + first + "?token=" + token + ") [in](" + proxy.URL + "/#token=" + token + ")"}).ID
	run(p, "narrowing", chromedp.EmulateViewport(360, 700))
	p.load("#/post/" + second + "?utm_source=x")
	p.see(".prose strong", "注意：")
	p.until(`((table) => table.scrollWidth > table.clientWidth)(document.querySelector(".prose table"))`)
	if height := evaluate[float64](p, `document.querySelector(".prose td").offsetHeight`); height > 70 {
		t.Errorf("a cell is %.0f px high", height)
	}
	if p.count(`.prose [href*="token"]`) > 0 {
		t.Error("a body's link can sign its reader in")
	}
	p.click(`.prose a[href]`)
	p.see(".post h1", "First")
}

func takenDownMark(_ *testing.T, site *apptest.Site, _ *proxy, p *tab) {
	site.Admin().Post("admin/posts/"+site.User("ann").Publish("Hello").ID+"/takedown", nil).Want(204)
	p.signIn("ann", "")
	p.goTo("#/mine")
	p.see(".card .badge", "Taken down")
}

func signInAcrossTabs(t *testing.T, site *apptest.Site, _ *proxy, p *tab) {
	id := site.User("ann").Publish("Hello").ID
	p.load("")
	p.click(".like")
	p.see("dialog", "Sign in")

	other := p.sibling()
	other.signIn("bob", "")
	p.toFront()
	p.see(".account", "bob")
	p.see(".like[aria-pressed=true]", "1")
	eventually(t, "the like was saved", func() bool { return site.User("bob").Detail(id).Liked })

	secret := site.User("bob").Create(apptest.Fields{"title": "Secret", "visible": "private"}).ID
	p.goTo("#/post/" + secret)
	p.until(`document.title.includes("Secret")`)
	other.toFront()
	other.click("[name=sign-out]")
	p.toFront()
	p.see(".notice", "Nothing here")
	if evaluate[bool](p, `document.documentElement.textContent.includes("Secret")`) {
		t.Error("a private title outlived the sign-out")
	}
}

func touchTargets(t *testing.T, site *apptest.Site, _ *proxy, p *tab) {
	site.Admin().PutSpace("s", apptest.Fields{"read": "anyone"})
	site.Admin().PutMember("s", "bo", "member")
	own := site.User("al").Create(apptest.Fields{"title": "Mine", "space": "s", "tags": []string{"a", "b"}}).ID
	others := site.User("bo").Publish("Theirs").ID
	site.User("bo").Reply(site.User("bo").Reply(site.User("al").Comment(others, "A"), "B"), "C")
	run(p, "narrowing", chromedp.EmulateViewport(360, 700, chromedp.EmulateTouch))
	check := func(address, ready string) {
		t.Helper()
		p.goTo(address)
		p.see(ready, "")
		// A card's title is left out, since its link covers the card.
		small := evaluate[[]string](p, `[...document.querySelectorAll("a[href], button, select, input")]
			.filter((e) => e.checkVisibility() && !e.matches(".card h2 a") && Math.min(e.offsetWidth, e.offsetHeight) < 44)
			.map((e) => e.offsetWidth + "x" + e.offsetHeight + " " + e.outerHTML.slice(0, 70))`)
		if len(small) > 0 {
			t.Errorf("%s has small targets:\n%s", address, strings.Join(small, "\n"))
		}
	}
	p.load("")
	check("#/", ".card")
	p.signIn("al", "admin")
	check("#/mine", ".segments")
	check("#/post/"+own, "[name=pin]")
	check("#/post/"+others, ".answered")
	check("#/space/s/members", ".members")
	check("#/write", ".editor")
	check("#/console", ".tiles")
}

func consoleOutage(t *testing.T, site *apptest.Site, proxy *proxy, p *tab) {
	p.signIn("root", "admin")
	p.goTo("#/console")
	p.until(`document.querySelector(".chart .requests polyline")?.points.length >= 3`)
	p.until(`document.querySelector(".legend .requests dd").textContent === "0"`)

	fault := proxy.inject(hangRequest, `admin/stats`)
	p.until(alertInView)
	if up := p.count(".health.up"); up > 0 {
		t.Errorf("a frozen server has %d healthy parts", up)
	}
	for range 50 {
		site.Anonymous().List("feed")
	}
	fault.end()
	p.see(".health.up", "Database")
	p.until(`document.querySelectorAll(".chart .requests polyline").length === 2`)

	// A tap is a pointer that comes, presses and leaves, with no move.
	evaluate[bool](p, `["pointerdown", "pointerup", "pointerleave"].every((type) => {
		const plot = document.querySelector(".chart svg"), box = plot.getBoundingClientRect();
		return plot.dispatchEvent(new PointerEvent(type, {pointerType: "touch", clientX: box.x + box.width / 2}));
	})`)
	p.see(".chart .x-axis", "30 s ago")
}

func linkToConsole(t *testing.T, _ *apptest.Site, _ *proxy, p *tab) {
	p.load("#/console?token=" + apptest.Token(t, "root", "admin"))
	p.see(".health.up", "Database")
	if address := evaluate[string](p, "location.hash"); address != "#/console" {
		t.Errorf("the address is %s", address)
	}
}
