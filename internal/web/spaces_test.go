package web_test

import (
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/tierfeed/tierfeed/test/apptest"
)

func TestSpaces(t *testing.T) {
	t.Parallel()
	browser := startBrowser(t)
	for name, walk := range map[string]func(*testing.T, *apptest.Site, *tab){
		"an admin sets one up":            setUpSpace,
		"a member joins, writes and goes": useSpace,
		"a moderator pins and moves":      moderateSpace,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := apptest.New(t, apptest.Options{})
			walk(t, site, newTab(t, browser, site.URL()))
		})
	}
}

func (p *tab) selectOption(name, value string) {
	p.t.Helper()
	p.until(script(`((e, value) => e && (e.value = value, e.value === value) && e.dispatchEvent(new Event("input")))(document.querySelector(%s), %s)`,
		"select[name="+name+"]", value))
}

func setUpSpace(t *testing.T, site *apptest.Site, p *tab) {
	const id, path = "c/c++", "spaces/c%2Fc++"
	site.Admin().PutSpace("taken", apptest.Fields{"read": "members"})
	p.signIn("root", "admin")
	p.click(`nav a[href="#/spaces"]`)
	p.click("[name=create]")
	p.retype("id", "taken")
	p.click("dialog [type=submit]")
	p.see("dialog .failure", "already has this id")
	site.Anonymous().Get("spaces/taken").Want(404)
	p.retype("id", id)
	p.retype("name", "<b>Systems</b>")
	p.selectOption("read", "members")
	p.click("dialog [type=submit]")
	p.see("h1", "<b>Systems</b>")
	p.see(".space-tabs", "<b>Systems</b>")

	p.click(`.segments a[href$="/members"]`)
	p.click("[name=add]")
	p.fill("answer", "ann")
	p.click("dialog [type=submit]")
	p.click(`[data-member=ann] [name=role]`)
	p.see(`[data-member=ann] .badge`, "Moderator")
	if role := apptest.As[apptest.Space](site.User("ann").Get(path).Want(200)).MyRole; role != "moderator" {
		t.Errorf("ann's role is %q", role)
	}
	p.click(`[data-member=ann] [name=remove]`)
	p.click("dialog [type=submit]")
	p.see(".notice", "No members yet")
	site.User("ann").Get(path).Want(404)

	p.click("[name=settings]")
	p.selectOption("read", "anyone")
	p.see("dialog .news", "Everyone will be able")
	p.click("dialog [type=submit]")
	p.see(".toast", "Saved")
	site.Anonymous().Get(path).Want(200)
	p.click("[name=delete]")
	p.click("dialog [type=submit]")
	p.see("h1", "Spaces")
	site.Admin().Get(path).Want(404)
}

func useSpace(t *testing.T, site *apptest.Site, p *tab) {
	site.Admin().PutSpace("go", apptest.Fields{"name": "Gophers", "read": "anyone", "write": "members"})
	site.Admin().PutSpace("staff", apptest.Fields{"name": "Staff", "read": "members"})
	site.Admin().PutMember("staff", "ann", "member")
	run(p, "narrowing", chromedp.EmulateViewport(360, 700))
	p.load("")
	p.click(`nav a[href="#/spaces"]`)
	p.click(".space-card a")
	p.click("[name=join][aria-busy=false]")
	p.pasteToken("ann")
	p.see(".space", "1 member")

	p.click(`.space a[href="#/write/go"]`)
	p.holds("space", "go")
	p.retype("title", "Generics")
	p.click(".editor [type=submit]")
	p.click(".post .space-link")
	p.see(".card", "Generics")
	p.click("[name=leave][aria-busy=false]")
	p.see(".space", "0 members")

	p.goTo("#/write")
	p.retype("title", "Salaries")
	p.selectOption("space", "staff")
	p.selectOption("visible", "followers")
	p.see(".editor .audience", "Anyone can follow you")
	site.User("ann").Patch("profile", apptest.Fields{"approveFollows": true}).Want(200)
	p.reload()
	p.see(".editor .audience", "need your approval")
	if offered := p.count(`[name=space] [value=go]`); offered != 0 {
		t.Error("the editor offers a space in which ann may not write")
	}
	p.click(".editor [type=submit]")
	p.see(".post .space-link", "Staff")
	p.click("[name=menu]")
	p.click(`nav a[href="#/mine"]`)
	p.click(".card:first-child .space-link")
	p.click("[name=leave]")
	p.click("dialog [type=submit]")
	p.see("h1", "Spaces")
	p.goTo("#/space/staff")
	p.see(".notice", "Nothing here")
}

func moderateSpace(t *testing.T, site *apptest.Site, p *tab) {
	for _, id := range []string{"go", "rust"} {
		site.Admin().PutSpace(id, apptest.Fields{"read": "anyone"})
		site.Admin().PutMember(id, "mo", "moderator")
	}
	ann := site.User("ann")
	rules := ann.Create(apptest.Fields{"title": "Rules", "space": "go"}).ID
	ann.Create(apptest.Fields{"title": "Newer", "space": "go"})
	outside := ann.Publish("Outside").ID
	p.signIn("mo", "")
	p.see(`nav a[href="#/moderation"]`, "")
	p.click(cardOf(outside) + " h2 a")
	p.see(".thread", "")
	if tools := p.count("[name=lock], [name=takedown]"); tools != 0 {
		t.Errorf("a post in no space has %d moderator's buttons", tools)
	}

	p.click(`nav a[href="#/space/go"]`)
	p.click(cardOf(rules) + " h2 a")
	p.click("[name=pin-in-feed]")
	p.see("[name=pin-in-feed][aria-pressed=true]", "")
	p.click(".back")
	p.see(cardOf(rules)+":first-child .badge", "Pinned")
	p.click(cardOf(rules) + " h2 a")
	p.click("[name=move]")
	p.selectOption("space", "rust")
	p.click("dialog [type=submit]")
	p.click(`.post .space-link[href="#/space/rust"]`)
	p.see(".card", "Rules")
}
