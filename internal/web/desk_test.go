package web_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tierfeed/tierfeed/test/apptest"
)

type proxiedJourney func(*testing.T, *apptest.Site, *proxy, *tab)

// walkEach gives each journey a site of its own behind a proxy, and a tab with a fast clock.
func walkEach(t *testing.T, journeys map[string]proxiedJourney) {
	browser := startBrowser(t)
	for name, walk := range journeys {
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

func TestModerationDesk(t *testing.T) {
	t.Parallel()
	walkEach(t, map[string]proxiedJourney{
		"a case keeps its evidence":    caseKeepsEvidence,
		"a double click acts once":     doubleClickActsOnce,
		"restore and suspension":       restoreAndSuspension,
		"stays current and in place":   deskStaysCurrent,
		"a failing link":               deskOnFailingLink,
		"a space's moderator":          spaceModeratorsDesk,
		"erase":                        eraseFromDesk,
		"markup and a phone's display": deskOnPhone,
	})
}

func rowOf(id string) string { return script(`[data-id=%s]`, id) }

func fileReport(reporter *apptest.Client, thing, reason string) {
	reporter.Post(thing+"/report", apptest.Fields{"reason": reason}).Want(204)
}

// confirm presses a button, and gives the dialog that it opens a reason.
func (p *tab) confirm(button, reason string) {
	p.t.Helper()
	p.click(button)
	if reason != "" {
		p.fill("answer", reason)
	}
	p.click("dialog [type=submit]")
	p.until(`!` + shows("dialog"))
}

func (p *tab) seeNo(selector string) {
	p.t.Helper()
	if found := p.count(selector); found > 0 {
		p.t.Errorf("the page has %d of %s", found, selector)
	}
}

// poll makes the page look for changes now, as it does each few seconds, until the condition holds.
func (p *tab) poll(condition string) {
	p.t.Helper()
	p.until(`(` + condition + `) || (document.dispatchEvent(new Event("visibilitychange")), false)`)
}

// secondClick is the end of a double click that lands on the element.
func (p *tab) secondClick(selector string) {
	p.t.Helper()
	p.see(selector, "")
	point := evaluate[[2]float64](p, script(`((e) => (e.scrollIntoView({block: "center"}), e = e.getBoundingClientRect(),
		[e.x + e.width / 2, e.y + e.height / 2]))(document.querySelector(%s))`, selector))
	run(p, "clicking again", chromedp.MouseClickXY(point[0], point[1], chromedp.ClickCount(2)))
	evaluate[float64](p, `new Promise((go) => requestAnimationFrame(go))`)
}

// auditLog gives each act and its reason, oldest first.
func auditLog(site *apptest.Site) (acts []string) {
	for _, entry := range slices.Backward(apptest.All[apptest.AuditEntry](site.Admin(), "admin/audit")) {
		acts = append(acts, strings.TrimSpace(entry.Action+" "+entry.Reason))
	}
	return acts
}

func wantAudit(t *testing.T, site *apptest.Site, want ...string) {
	t.Helper()
	if got := auditLog(site); !slices.Equal(got, want) {
		t.Errorf("the audit log is %q, not %q", got, want)
	}
}

func caseKeepsEvidence(t *testing.T, site *apptest.Site, _ *proxy, p *tab) {
	ann, bob := site.User("ann"), site.User("bob")
	edited := ann.Create(apptest.Fields{"title": "Buy pills", "content": "Cheap pills"}).ID
	ann.Edit(edited, apptest.Fields{"imgUrls": []string{ann.AddImage(edited)}})
	deleted := ann.Create(apptest.Fields{"title": "Insults", "content": "You fool" + strings.Repeat(" and", 17_000) + " knave"}).ID
	private := ann.Create(apptest.Fields{"title": "Threats", "content": "Watch out"}).ID
	comment := site.User("cy").Comment(edited, "A rude comment")
	fileReport(bob, "knowposts/"+edited, "It is spam")
	fileReport(bob, "knowposts/"+deleted, "It is abuse")
	fileReport(bob, "comments/"+comment.ID, "It is rude")
	ann.Edit(edited, apptest.Fields{"title": "Kittens", "content": "Only kittens"})
	fileReport(bob, "knowposts/"+private, "It is a threat")
	ann.Edit(private, apptest.Fields{"visible": "private"})
	ann.Delete("knowposts/" + deleted).Want(204)
	site.Moderator().Me()
	ann.Relate("block", "moderator")

	p.signIn("moderator", "moderator")
	p.goTo("#/moderation")
	p.see("h1", "4 open")
	p.see(rowOf(edited)+" .reasons", "It is spam")
	p.see(rowOf(edited)+" .copy", "Cheap pills")
	p.see(rowOf(edited)+" .now", "Only kittens")
	p.see(rowOf(deleted)+" .copy", "You fool")
	p.see(rowOf(deleted)+" .now", "Deleted")
	p.seeNo(rowOf(deleted) + " [name=takedown]")
	p.click(rowOf(deleted) + " [name=read-all]")
	p.see(rowOf(deleted)+" .copy", "knave")
	p.see(rowOf(private)+" .copy", "Watch out")
	p.see(rowOf(private)+" .now", "Private")

	p.confirm(rowOf(private)+" [name=takedown]", "")
	p.confirm(rowOf(deleted)+" [name=dismiss]", "")
	p.confirm(rowOf(edited+"-"+comment.ID)+" [name=takedown]", "Be kind")
	site.Anonymous().Get("comments/" + comment.ID).Want(404)
	site.Anonymous().Get("knowposts/detail/" + edited).Want(200)
	p.confirm(rowOf(edited)+" [name=takedown]", "No adverts")
	p.see(rowOf(edited)+" .outcome", "You took this down")
	p.see(rowOf(edited)+" .record summary", "1 takedown")
	site.Anonymous().Get("knowposts/detail/" + edited).Want(404)

	p.click(`.tabs [href$=closed]`)
	p.see(".copy", "You fool")
	p.click(`.tabs [href$=takedowns]`)
	p.see(rowOf(edited)+" .now", "No adverts")
	p.seeImage(rowOf(edited) + " .evidence img")
	p.confirm(rowOf(edited)+" [name=restore]", "On appeal")
	site.Anonymous().Get("knowposts/detail/" + edited).Want(200)
	p.click(`.tabs [href$=audit]`)
	p.see(".entry:first-child", "On appeal")
	wantAudit(t, site, "takedown", "dismiss", "takedown Be kind", "takedown No adverts", "restore On appeal")
}

func doubleClickActsOnce(t *testing.T, site *apptest.Site, _ *proxy, p *tab) {
	id := site.User("ann").Publish("Buy pills").ID
	p.signIn("root", "admin")
	p.goTo("#/post/" + id)
	p.click("[name=takedown]")
	p.secondClick("dialog [type=submit]")
	p.seeNo("dialog [aria-busy=true]")
	p.see("dialog [name=answer]:focus", "")
	wantAudit(t, site)
	p.click("dialog [type=submit]")
	p.secondClick("[name=restore][aria-busy=false]")
	p.seeNo("dialog")

	// Someone else is quicker, and the dialog still does what it says.
	p.click("[name=restore]")
	site.Moderator().Post("admin/posts/"+id+"/restore", nil).Want(204)
	p.click("dialog [type=submit]")
	p.see("[name=takedown]", "")
	site.Anonymous().Get("knowposts/detail/" + id).Want(200)
}

func restoreAndSuspension(t *testing.T, site *apptest.Site, _ *proxy, p *tab) {
	ann := site.User("ann")
	hidden, down := ann.Publish("Only hidden").ID, ann.Publish("Taken down").ID
	fileReport(site.User("bob"), "knowposts/"+hidden, "It is spam")
	site.Admin().Post("admin/posts/"+down+"/takedown", nil).Want(204)

	p.signIn("mo", "moderator")
	p.goTo("#/moderation")
	p.confirm("[name=suspend]", "Spammer")
	p.see(".now .badge", "Author suspended")
	p.seeNo("[name=restore], .badge.published, .badge.taken_down")
	p.click(".case h2 a")
	p.see(".post .suspension", "Hidden because its author is suspended")
	p.seeNo("[name=restore]")
	p.goTo("#/post/" + down)
	p.see(".post .suspension", "stays hidden")

	p.goTo("#/moderation/takedowns")
	p.click("[name=restore]")
	p.see("dialog", "stays hidden until the suspension is lifted")
	p.click("dialog [type=submit]")
	p.see(".toast", "still hidden")
	site.Anonymous().Get("knowposts/detail/" + down).Want(404)

	p.click(`.tabs [href$=suspended]`)
	p.confirm(rowOf("ann")+" [name=lift]", "")
	site.Anonymous().Get("knowposts/detail/" + down).Want(200)

	p.goTo("#/author/ann")
	p.confirm("[name=suspend]", "Again")
	p.see(".notice", "This user is suspended")
	p.confirm("[name=lift]", "")
	p.see(".card", "Only hidden")
	wantAudit(t, site, "takedown", "suspend Spammer", "restore", "lift", "suspend Again", "lift")
}

func deskStaysCurrent(t *testing.T, site *apptest.Site, _ *proxy, p *tab) {
	for i := range 30 {
		fileReport(site.User("bob"), "knowposts/"+site.User(fmt.Sprint("author", i)).Publish(fmt.Sprint("Post ", i)).ID, "It is spam")
	}
	cases := apptest.All[apptest.Case](site.Admin(), "admin/cases")
	above, far := cases[23].PostID, cases[24].PostID
	top := script(`document.querySelector(%s)?.getBoundingClientRect().top`, rowOf(far))
	twoFrames := func() {
		evaluate[float64](p, `new Promise((go) => requestAnimationFrame(() => requestAnimationFrame(go)))`)
	}
	inPlace := func() {
		t.Helper()
		for range 2 { // and it stays there
			p.until(`Math.abs(` + top + ` - 200) < 3`)
			twoFrames()
		}
	}
	p.signIn("mo", "moderator")
	p.goTo("#/moderation")
	p.click("[name=more]")
	p.see(rowOf(far), "Live")
	// The page holds its former place for three frames after a list grows.
	twoFrames()
	twoFrames()
	p.until(`(scrollBy(0, ` + top + ` - 200), true)`)
	inPlace()

	// Others close the case above, file one that outranks all, and suspend this one's author.
	site.Admin().Post("admin/posts/"+above+"/takedown", nil).Want(204)
	urgent := site.User("ann").Publish("Urgent").ID
	fileReport(site.User("bob"), "knowposts/"+urgent, "Look")
	fileReport(site.User("cy"), "knowposts/"+urgent, "Look")
	site.Admin().Suspend(cases[24].Author.ID, true)
	p.see(rowOf(far)+" .badge", "Author suspended")
	p.see(rowOf(above), "No longer in this list")
	p.seeNo(rowOf(above) + " :is(.now .badge, button)")
	p.see("[name=waiting]", "1 new")
	inPlace()

	p.click(rowOf(far) + " h2 a")
	p.see(".post h1", "Post")
	site.Admin().Suspend(cases[24].Author.ID, false)
	p.back()
	inPlace()
	p.see(rowOf(far)+" .badge", "Live")
	p.reload()
	inPlace()

	site.Admin().Post("admin/posts/"+urgent+"/dismiss", nil).Want(204)
	p.poll(shows(rowOf(urgent) + ".gone"))
	p.click("[name=refresh]")
	p.until(`!` + shows(rowOf(urgent)))
}

func deskOnFailingLink(t *testing.T, site *apptest.Site, proxy *proxy, p *tab) {
	id := site.User("ann").Publish("Buy pills").ID
	fileReport(site.User("bob"), "knowposts/"+id, "It is spam")
	p.signIn("mo", "moderator")
	outage := proxy.inject(badGateway, `admin/cases`)
	p.goTo("#/moderation")
	p.see(".desk .notice", "unavailable")
	outage.end()
	p.hurryUntil(shows(".case"))

	outage = proxy.inject(loseRequest, `admin/cases`)
	p.poll(shows(".banner"))
	p.see(".unconfirmed .case", "Buy pills")
	outage.end()
	p.hurryUntil(`!` + shows(".banner, .unconfirmed"))

	// The act is done but its answer is lost. The dialog keeps the reason, and sending it again changes nothing.
	lost := proxy.inject(loseAnswer, `/takedown$`)
	p.click("[name=takedown]")
	p.fill("answer", "No adverts")
	p.click("dialog [type=submit]")
	p.see("dialog .failure", "can't be reached")
	p.see(".case.gone", "")
	lost.end()
	p.click("dialog [type=submit]")
	p.see(".outcome", "You took this down")
	wantAudit(t, site, "takedown No adverts")

	// An answer from before an act doesn't bring its button back.
	p.click(`.tabs [href$=takedowns]`)
	p.see("[name=restore]", "")
	late := proxy.inject(delayAnswer, `admin/takedowns`)
	evaluate[int](p, `clockRate = 0`)
	p.click("[name=refresh]")
	late.wait()
	p.confirm("[name=restore]", "")
	p.see(".outcome", "You restored this")
	late.end()
	p.until(`!` + shows("[name=refresh][aria-busy=true]"))
	p.seeNo("[name=restore]")
}

func spaceModeratorsDesk(_ *testing.T, site *apptest.Site, _ *proxy, p *tab) {
	site.Admin().PutSpace("go", apptest.Fields{"read": "members"})
	site.Admin().PutMember("go", "mo", "moderator")
	site.Admin().PutMember("go", "ann", "member")
	site.Admin().PutMember("go", "secret", "member")
	ann := site.User("ann")
	inside := ann.Create(apptest.Fields{"title": "Inside", "space": "go"}).ID
	ann.Edit(inside, apptest.Fields{"imgUrls": []string{ann.AddImage(inside)}})
	fileReport(site.User("secret"), "knowposts/"+inside, "Off topic")
	fileReport(site.User("secret"), "knowposts/"+ann.Publish("Outside").ID, "It is spam")

	p.signIn("mo", "")
	p.goTo("#/moderation")
	p.see(".case", "Off topic")
	p.seeNo(`.case + .case, .user, .record, [name=suspend], .tabs [href$=audit], .tabs [href$=suspended]`)
	p.confirm("[name=takedown]", "")
	site.User("secret").Get("knowposts/detail/" + inside).Want(404)
	p.click(`.tabs [href$=takedowns]`)
	p.seeImage(".evidence img")
	p.confirm("[name=restore]", "")
	site.User("secret").Get("knowposts/detail/" + inside).Want(200)
	p.seeNo(".banner")
}

func eraseFromDesk(t *testing.T, site *apptest.Site, _ *proxy, p *tab) {
	id := site.User("a/n n").Publish("Hello").ID
	p.signIn("mo", "moderator")
	p.goTo("#/moderation/users/a%2Fn%20n")
	p.see("[name=suspend]", "")
	p.seeNo("[name=erase]")

	p.goTo("#/moderation/users/a%2Fn%20n?token=" + apptest.Token(t, "root", "admin"))
	p.click("[name=erase]")
	p.click("dialog [type=submit]")
	p.until(shows("[name=sure]:user-invalid"))
	site.Anonymous().Get("knowposts/detail/" + id).Want(200)
	p.click("[name=sure]")
	p.fill("answer", "At their request")
	p.click("dialog [type=submit]")
	p.see(".standing", "erased")
	site.Anonymous().Get("knowposts/detail/" + id).Want(404)
	wantAudit(t, site, "erase At their request")
}

func deskOnPhone(t *testing.T, site *apptest.Site, _ *proxy, p *tab) {
	const markup = `<img src=x onerror="ran=1"><b id=bold>`
	long := strings.Repeat("W", 64)
	author, root := site.User(long), site.Anonymous().WithToken(apptest.Token(t, "root", "admin"))
	author.Patch("profile", apptest.Fields{"nickname": markup}).Want(200)
	for _, act := range []string{"", "takedown"} {
		id := author.Create(apptest.Fields{"title": markup + long, "content": markup + long}).ID
		fileReport(site.User("b"+long), "knowposts/"+id, markup+long)
		if act != "" {
			root.Post("admin/posts/"+id+"/"+act, apptest.Fields{"reason": markup + long}).Want(204)
		}
	}
	author.Comment(root.Publish(markup+long).ID, markup+long)
	author.Relate("follow", "root")
	spammer := site.User("c" + long)
	spammer.Patch("profile", apptest.Fields{"nickname": markup}).Want(200)
	root.Suspend("c"+long, true)

	run(p, "narrowing", chromedp.EmulateViewport(340, 700, chromedp.EmulateTouch))
	p.signIn("root", "admin")
	for _, language := range []string{"en", "zh"} {
		for _, address := range []string{
			"moderation", "moderation/closed", "moderation/takedowns", "moderation/suspended", "moderation/audit",
			"moderation/users/" + long, "people/followers", "notifications",
		} {
			evaluate[bool](p, `(document.querySelector(".rows")?.classList.add("left"), true)`)
			p.goTo("#/" + address)
			p.see(".rows:not(.left)", markup)
			p.seeNo("main :is(img, #bold)")
			if extra := evaluate[int](p, `document.documentElement.scrollWidth - document.documentElement.clientWidth`); extra > 0 {
				t.Errorf("%s is %d px too wide in %s", address, extra, language)
			}
			if unfit := evaluate[[]string](p, `[...document.querySelectorAll("main :is(button, .person, .tabs a)")]
				.filter((e) => e.checkVisibility() && (e.offsetHeight < 44 || e.getBoundingClientRect().right > innerWidth - 12))
				.map((e) => e.textContent)`); len(unfit) > 0 {
				t.Errorf("at %s in %s, these are too small or cut off: %q", address, language, unfit)
			}
		}
		evaluate[bool](p, `(document.querySelector("[name=language]").click(), true)`)
	}
}
