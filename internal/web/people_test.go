package web_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tierfeed/tierfeed/test/apptest"
)

func TestPeopleAndNotifications(t *testing.T) {
	t.Parallel()
	walkEach(t, map[string]proxiedJourney{
		"requests and followers":      requestsAndFollowers,
		"ask, block and unblock":      askAndBlock,
		"report across a block":       reportAcrossBlock,
		"download":                    downloadData,
		"the bell and its list":       bellAndList,
		"only what was shown is read": onlyShownIsRead,
	})
}

type relationStatus struct{ Following, Requested, Blocking bool }

func statusWith(c *apptest.Client, userID string) relationStatus {
	return apptest.As[relationStatus](c.Get("relation/status?toUserId=" + userID).Want(200))
}

func requestsAndFollowers(t *testing.T, site *apptest.Site, _ *proxy, p *tab) {
	secret := "knowposts/detail/" + site.User("ann").Create(apptest.Fields{"title": "Secret", "visible": "followers"}).ID
	early, friend, stranger := site.User("early"), site.User("friend"), site.User("stranger")
	early.Relate("follow", "ann")

	p.signIn("ann", "")
	p.goTo("#/people/settings")
	p.click("[name=approveFollows]")
	p.see("[name=approveFollows]:checked", "")
	friend.Relate("follow", "ann")
	stranger.Relate("follow", "ann")

	p.click(`.tabs [href$=requests]`)
	p.click(rowOf("friend") + " [name=approve]")
	p.see(rowOf("friend"), "Approved")
	p.click(rowOf("stranger") + " [name=turnDown]")
	p.see(rowOf("stranger"), "Turned down")
	friend.Get(secret).Want(200)
	if status := statusWith(stranger, "ann"); status != (relationStatus{}) {
		t.Errorf("the stranger is left with %+v", status)
	}

	p.click(`.tabs [href$=followers]`)
	p.see(rowOf("friend")+" .approved", "")
	early.Get(secret).Want(404)
	p.click(rowOf("early") + " [name=approve]")
	p.see(rowOf("early")+" .approved", "")
	early.Get(secret).Want(200)
	p.confirm(rowOf("friend")+" [name=remove]", "")
	p.see(rowOf("friend"), "Removed")
	friend.Get(secret).Want(404)
}

func askAndBlock(t *testing.T, site *apptest.Site, _ *proxy, p *tab) {
	ann, bob := site.User("ann"), site.User("bob")
	id := ann.Publish("Hello").ID
	ann.Patch("profile", apptest.Fields{"approveFollows": true}).Want(200)
	want := func(status relationStatus) {
		t.Helper()
		if got := statusWith(bob, "ann"); got != status {
			t.Errorf("the relation is %+v, not %+v", got, status)
		}
	}

	// A post doesn't say that its author approves followers.
	p.signIn("bob", "")
	p.goTo("#/post/" + id)
	p.click("[name=follow][aria-pressed=false]")
	p.see("[name=follow][aria-busy=false]", "Requested")
	want(relationStatus{Requested: true})
	p.goTo("#/author/ann")
	p.see(".card", "Hello")
	p.seeNo("[name=suspend]")
	p.click("[name=follow][aria-pressed=true]")
	p.see("[name=follow][aria-busy=false][aria-pressed=false]", "")
	want(relationStatus{})

	p.confirm("[name=block]", "")
	p.secondClick("[name=unblock][aria-busy=false]")
	p.seeNo("[name=unblock][aria-busy=true], [name=block], [name=follow]")
	p.until(`!` + shows(".card"))
	want(relationStatus{Blocking: true})
	p.click("[name=unblock]")
	p.see(".card", "Hello")

	bob.Relate("block", "ann")
	p.goTo("#/people/blocks")
	p.click(rowOf("ann") + " [name=unblock]")
	p.see(rowOf("ann"), "Unblocked")
	want(relationStatus{})
}

func reportAcrossBlock(t *testing.T, site *apptest.Site, _ *proxy, p *tab) {
	ann, eve := site.User("ann"), site.User("eve")
	own, insult := ann.Publish("Hello").ID, eve.Publish("An insult").ID
	comment := eve.Comment(own, "A threat")
	eve.Relate("block", "ann")

	p.signIn("ann", "")
	p.goTo("#/post/" + insult)
	p.see(".notice", "Nothing here")
	p.confirm("[name=report]", "It is about me")
	p.goTo("#/post/" + own)
	p.seeComments("This comment is hidden.")
	p.confirm(commentOf(comment.ID)+" [name=report]", "It frightens me")

	var copies []string
	for _, report := range apptest.All[apptest.Report](site.Admin(), "admin/reports") {
		copies = append(copies, report.Copy.Content)
	}
	if slices.Sort(copies); !slices.Equal(copies, []string{"A threat", "Body of An insult"}) {
		t.Errorf("the reports hold %q", copies)
	}
}

func downloadData(t *testing.T, site *apptest.Site, proxy *proxy, p *tab) {
	site.User("ann").Publish("My own words")
	p.signIn("ann", "")
	p.goTo("#/people/settings")
	// The file is caught on its way to the disk.
	evaluate[bool](p, `(URL.createObjectURL = (blob) => (window.saved = blob, "#"),
		HTMLAnchorElement.prototype.click = function () { window.savedAs = this.download }, true)`)
	outage := proxy.inject(loseRequest, `/export$`)
	p.click("[name=download]")
	p.see(".toast.failed", "can't be reached")
	outage.end()
	p.click("[name=download]")
	p.until(`window.savedAs === "tierfeed-ann.jsonl"`)
	if file := evaluate[string](p, `saved.text()`); !strings.Contains(file, "My own words") {
		t.Errorf("the file holds %s", file)
	}
}

func bellAndList(t *testing.T, site *apptest.Site, _ *proxy, p *tab) {
	ann := site.User("ann")
	id := ann.Publish("Hello").ID
	for _, name := range []string{"a", "b", "c", "d", "e"} {
		site.User(name).React("like", id)
	}
	p.signIn("ann", "")
	p.see(".bell", "1")
	comment := site.User("bob").Comment(id, `Well said, [@A\_nn](#/author/ann)!`)
	p.see(".bell", "2")

	p.click(".bell")
	p.see(".notification.unread", "e, d, c and 2 others reacted to your post")
	p.see(".notification.unread", "bob commented on your post")
	p.until(`!` + shows(".unread-count"))
	if count := ann.Unread(); count != 0 {
		t.Errorf("%d are unread", count)
	}
	site.User("cy").Relate("follow", "ann")
	p.see(".notification.unread:first-child", "cy followed you")
	eventually(t, "the follow was read", func() bool { return ann.Unread() == 0 })

	p.click(`.notification a[href$="/comment/` + comment.ID + `"]`)
	p.see(".post h1", "Hello")
	p.back()
	p.see(".notification", "Well said, @A_nn!")
	p.seeNo(".notification.unread")
}

func onlyShownIsRead(t *testing.T, site *apptest.Site, proxy *proxy, p *tab) {
	ann, bob := site.User("ann"), site.User("bob")
	id := ann.Publish("Hello").ID
	bob.Comment(id, "Shown")
	p.signIn("ann", "")
	marking := proxy.inject(delayRequest, `notifications/read$`)
	p.click(".bell")
	marking.wait()

	reading := proxy.inject(delayAnswer, `^GET /api/v1/notifications\?`)
	bob.Comment(id, "Not yet shown")
	marking.end()
	eventually(t, "only the first was read", func() bool { return ann.Unread() == 1 })
	p.see(".bell", "1")
	reading.end()
	p.see(".notification", "Not yet shown")
	eventually(t, "both were read", func() bool { return ann.Unread() == 0 })

	evaluate[float64](p, `(document.body.style.minHeight = "3000px", scrollTo(0, 1500),
		new Promise((go) => requestAnimationFrame(() => requestAnimationFrame(go))))`)
	bob.Comment(id, "Above the window")
	p.see(".notification", "Above the window")
	bob.Comment(id, "And another")
	p.see(".notification", "And another")
	if count := ann.Unread(); count != 2 {
		t.Errorf("of the two that came above the window, %d are unread", count)
	}
	p.until(`(scrollTo(0, 0), !` + shows(".unread-count") + `)`)
}
