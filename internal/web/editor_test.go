package web_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/tierfeed/tierfeed/test/apptest"
)

// A writer is one user, signed in to a tab that reaches the site through a proxy.
type writer struct {
	*tab
	proxy *proxy
	// api is the same user somewhere else.
	api *apptest.Client
}

func TestEditor(t *testing.T) {
	browser := startBrowser(t)
	for name, journey := range map[string]func(*testing.T, *apptest.Site, writer){
		"changed while away":            changedWhileAway,
		"changed while open":            changedWhileOpen,
		"enter":                         enterPublishesNothing,
		"discard during an upload":      discardDuringUpload,
		"discard too late":              discardTooLate,
		"changed before the publish":    changedBeforePublish,
		"requests still in transit":     requestsInTransit,
		"new token after typing on":     newTokenAfterTypingOn,
		"an offer in full storage":      offerInFullStorage,
		"the next user":                 nextUserSeesNoText,
		"typing during a save":          typingDuringSave,
		"leaving during a save":         leavingDuringSave,
		"draft published meanwhile":     draftPublishedMeanwhile,
		"deleted meanwhile":             deletedMeanwhile,
		"discard asks":                  discardAsks,
		"closed tab":                    closedTab,
		"two tabs":                      twoEditors,
		"full storage":                  fullStorage,
		"signing out":                   signOutRemovesText,
		"someone else's post":           someoneElsesPost,
		"private images":                privateImages,
		"tags":                          tagsSplit,
		"refusals":                      refusalsInChinese,
		"profile":                       editProfile,
		"lost create, then other words": lostCreateThenPrivate,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := apptest.New(t, apptest.Options{})
			proxy := newProxy(t, site.Nodes...)
			p := newTab(t, browser, proxy.URL)
			p.signIn("ann", "")
			journey(t, site, writer{p, proxy, site.User("ann")})
		})
	}
}

func fieldValue(name string) string {
	return script(`document.querySelector(%s)?.value`, ".form [name="+name+"]")
}

// holds waits for a field to have exactly this value.
func (p *tab) holds(name, value string) {
	p.t.Helper()
	p.until(fieldValue(name) + script(` === %s`, value))
}

// retype replaces a field's text.
func (p *tab) retype(name, text string) {
	p.t.Helper()
	p.until(script(`((e) => e && (e.focus(), e.select(), document.execCommand("insertText", false, %s)))(document.querySelector(%s))`,
		text, ".form [name="+name+"]"))
}

func (p *tab) pick(name string, content []byte) {
	p.t.Helper()
	file := filepath.Join(p.t.TempDir(), name)
	if err := os.WriteFile(file, content, 0o600); err != nil {
		p.t.Fatal(err)
	}
	p.attach(file)
}

// untilStored waits until closing the tab would ask no question, since nothing would be lost.
func (p *tab) untilStored() {
	p.t.Helper()
	p.until(`dispatchEvent(new Event("beforeunload", {cancelable: true}))`)
}

func (w writer) begin(title, content string) {
	w.t.Helper()
	w.goTo("#/write")
	w.retype("title", title)
	w.retype("content", content)
}

// has fails the test unless the user has just so many published posts and drafts, and returns them in that order.
func (w writer) has(published, drafts int) []apptest.Item {
	w.t.Helper()
	live, unpublished := w.api.List("mine").Items, w.api.List("mine?status=draft").Items
	if len(live) != published || len(unpublished) != drafts {
		w.t.Fatalf("got %d posts and %d drafts, want %d and %d", len(live), len(unpublished), published, drafts)
	}
	return append(live, unpublished...)
}

func (w writer) stored(id, visible, content string) {
	w.t.Helper()
	if gotVisible, got := w.api.Detail(id).Visible, w.api.Content(id); gotVisible != visible || got != content {
		w.t.Fatalf("the post is %s and says %q, want %s and %q", gotVisible, got, visible, content)
	}
}

func changedWhileAway(t *testing.T, _ *apptest.Site, w writer) {
	id := w.api.Create(apptest.Fields{"title": "First", "content": "Old"}).ID
	w.goTo("#/edit/" + id)
	w.retype("content", "Typed here")
	w.goTo("#/")
	w.see(".card", "First")
	w.api.Edit(id, apptest.Fields{"title": "Second", "content": "Rewritten", "visible": "private"}).Want(204)

	w.goTo("#/edit/" + id)
	w.holds("content", "Rewritten")
	w.holds("visible", "private")
	w.see(".offer", "Typed here")
	w.retype("tags", "go")
	w.click(".editor [type=submit]")
	w.see(".post .tags", "go")
	w.stored(id, "private", "Rewritten")

	// The offer stays, and brings back only what was typed: not the old title, nor the old audience.
	w.goTo("#/edit/" + id)
	w.click(".offer [name=restore]")
	w.holds("content", "Typed here")
	w.click(".editor [type=submit]")
	w.see(".post h1", "Second")
	w.stored(id, "private", "Typed here")
	if tags := w.api.Detail(id).Tags; !slices.Equal(tags, []string{"go"}) {
		t.Errorf("the tags are %q", tags)
	}
}

func changedWhileOpen(_ *testing.T, _ *apptest.Site, w writer) {
	id := w.api.Create(apptest.Fields{"title": "First", "content": "Old"}).ID
	w.goTo("#/edit/" + id)
	w.retype("content", "Typed here")
	w.api.Edit(id, apptest.Fields{"content": "Rewritten", "visible": "private"}).Want(204)
	w.click(".editor [type=submit]")
	w.see(".news", "changed somewhere else")
	w.see(".offer", "Typed here")
	w.holds("content", "Rewritten")
	w.stored(id, "private", "Rewritten")

	// A pin moves the revision on, but is nothing to ask about.
	w.retype("content", "Typed again")
	w.api.Edit(id, apptest.Fields{"isTop": true}).Want(204)
	w.click(".editor [type=submit]")
	w.see(".post .prose", "Typed again")
}

func enterPublishesNothing(_ *testing.T, _ *apptest.Site, w writer) {
	w.begin("Half done", "")
	for _, name := range []string{"title", "description", "tags"} {
		w.click("[name=" + name + "]")
		w.press(kb.Enter)
	}
	w.click("[name=content]")
	w.press("a" + kb.Enter + "b")
	w.holds("content", "a\nb")
	w.click("[name=draft]")
	w.see(".post .badge", "Draft")
	w.has(0, 1)
}

func discardDuringUpload(t *testing.T, _ *apptest.Site, w writer) {
	w.begin("Too hasty", "Words")
	w.pick("a.png", apptest.PNG())
	slow := w.proxy.inject(delayAnswer, `^PUT `)
	w.click(".editor [type=submit]")
	slow.wait()
	w.click("[name=discard]")
	slow.end()
	w.see(".news", "stopped")
	w.click("dialog [type=submit]")
	w.see(".notice", "No posts yet")
	w.has(0, 0)
	if sent := w.proxy.requests(`/publish$`); sent > 0 {
		t.Errorf("the post was published %d times", sent)
	}
}

func discardTooLate(_ *testing.T, _ *apptest.Site, w writer) {
	w.begin("Too late", "Words")
	slow := w.proxy.inject(delayAnswer, `/publish$`)
	w.click(".editor [type=submit]")
	slow.wait()
	w.click("[name=discard]")
	w.click("dialog [type=submit]")
	w.see(".toast.failed", "already been published")
	w.see(".post h1", "Too late")
	w.has(1, 0)
}

func changedBeforePublish(_ *testing.T, _ *apptest.Site, w writer) {
	publishAround := func(edit apptest.Fields) {
		id := w.api.Create(apptest.Fields{"title": "Draft", "draft": true}).ID
		w.goTo("#/edit/" + id)
		w.retype("content", "Ready")
		slow := w.proxy.injectOnce(delayRequest, `/publish$`)
		w.click(".editor [type=submit]")
		slow.wait()
		w.api.Edit(id, edit)
		slow.end()
	}
	// A pin is nothing to ask about.
	publishAround(apptest.Fields{"isTop": true})
	w.see(".post .prose", "Ready")
	w.has(1, 0)

	publishAround(apptest.Fields{"content": "Notes to myself"})
	w.until(`document.querySelector(".news, .post")`)
	w.has(1, 1)
	w.see(".news", "changed somewhere else")
	w.holds("content", "Notes to myself")
}

// A browser can't call a request back, so the test sends the hung publish itself once the writer has given it up.
func requestsInTransit(_ *testing.T, _ *apptest.Site, w writer) {
	giveUp := func(draft bool, content, request string, then func()) apptest.Detail {
		id := w.api.Create(apptest.Fields{"title": "Mine", "content": "Old", "draft": draft}).ID
		w.open("#/edit/" + id)
		w.retype("content", content)
		hung := w.proxy.inject(hangRequest, request)
		defer hung.end()
		w.click(".editor [type=submit]")
		hung.wait()
		named := w.api.Detail(id)
		then()
		w.see(".post", "")
		return named
	}
	arrivesTooLate := func(named apptest.Detail, content string) {
		w.api.Post("knowposts/"+named.ID+"/publish", apptest.Fields{"revision": named.Revision}).Want(409)
		w.stored(named.ID, "public", content)
	}
	discard := func() {
		w.click("[name=discard]")
		w.click("dialog [type=submit]")
	}
	for _, content := range []string{"Old", "New"} {
		arrivesTooLate(giveUp(true, content, `/publish$`, discard), content)
	}
	for _, content := range []string{"New", "Newer"} {
		arrivesTooLate(giveUp(true, "New", `/publish$`, func() {
			w.reload()
			w.retype("content", content)
			w.click("[name=draft]")
			w.see(".toast", "Saved")
		}), content)
	}
	giveUp(false, "New", `^PATCH `, discard)
	w.see(".toast", "may still arrive")
}

func newTokenAfterTypingOn(t *testing.T, _ *apptest.Site, w writer) {
	w.begin("Slow", "One")
	slow := w.proxy.inject(delayAnswer, `^PATCH `)
	w.click("[name=draft]")
	slow.wait()
	w.retype("content", "One two")
	slow.end()
	w.see(".news", "not saved yet")
	w.proxy.injectOnce(spoilToken, `^PATCH `)
	w.click("[name=draft]")
	w.click("[name=sign-in]")
	w.pasteToken("ann")
	w.see(".editor", "")
	if got := evaluate[string](w.tab, fieldValue("content")); got != "One two" {
		t.Errorf("the form holds %q", got)
	}
}

func typingDuringSave(_ *testing.T, _ *apptest.Site, w writer) {
	w.begin("Slow", "One")
	slow := w.proxy.inject(delayAnswer, `^PATCH `)
	w.click(".editor [type=submit]")
	slow.wait()
	w.retype("content", "One two")
	slow.end()
	w.see(".news", "not saved yet")
	id := w.has(1, 0)[0].ID
	w.stored(id, "public", "One")

	// Write begins another post, and the typing waits with its own.
	w.click(".write")
	w.holds("content", "")
	w.goTo("#/edit/" + id)
	w.holds("content", "One two")
	w.click(".editor [type=submit]")
	w.see(".post .prose", "One two")
	w.has(1, 0)
}

func leavingDuringSave(_ *testing.T, _ *apptest.Site, w writer) {
	w.begin("On its way", "Words")
	slow := w.proxy.inject(delayAnswer, `^POST /api/v1/knowposts$`)
	w.click(".editor [type=submit]")
	slow.wait()
	w.goTo("#/hot")
	w.see("h1", "Hot")
	slow.end()
	w.see(".toast", "Published")
	w.see("h1", "Hot")
	w.has(1, 0)

	w.begin("Refused", "Kept")
	slow = w.proxy.inject(delayAnswer, `^POST /api/v1/knowposts$`)
	w.proxy.inject(badGateway, `^PATCH `)
	w.click(".editor [type=submit]")
	slow.wait()
	if w.count(".toast") > 0 {
		w.t.Error("the last save's message shows during this one")
	}
	w.goTo("#/hot")
	w.see("h1", "Hot")
	slow.end()
	w.see(".toast.failed", "wasn't saved")
	w.goTo("#/write")
	w.holds("content", "Kept")
}

func draftPublishedMeanwhile(_ *testing.T, _ *apptest.Site, w writer) {
	id := w.api.Create(apptest.Fields{"title": "Draft", "content": "Ready", "draft": true}).ID
	w.goTo("#/edit/" + id)
	w.retype("content", "Notes to myself")
	w.api.Post("knowposts/"+id+"/publish", nil).Want(204)
	w.click("[name=draft]")
	w.see(".news", "has been published")
	w.holds("content", "Notes to myself")
	w.until(`!document.querySelector("[name=draft]")`)
	w.stored(id, "public", "Ready")
}

func deletedMeanwhile(_ *testing.T, _ *apptest.Site, w writer) {
	id := w.api.Create(apptest.Fields{"title": "Gone", "content": "Old", "visible": "private"}).ID
	w.goTo("#/edit/" + id)
	w.retype("content", "Typed here")
	w.api.Delete("knowposts/" + id).Want(204)
	w.click(".editor [type=submit]")
	w.see(".news", "has been deleted")
	w.reload()
	w.holds("content", "Typed here")
	w.click(".editor [type=submit]")
	w.see(".post h1", "Gone")
	w.stored(w.has(1, 0)[0].ID, "private", "Typed here")
}

func discardAsks(_ *testing.T, _ *apptest.Site, w writer) {
	long := strings.Repeat("字", 10_000)
	w.begin("Long", long)
	w.click("[name=discard]")
	w.click("dialog [type=button]")
	w.holds("content", long)
	w.click("[name=discard]")
	w.click("dialog [type=submit]")
	w.see(".notice", "No posts yet")
	w.goTo("#/write")
	w.holds("content", "")
}

func closedTab(t *testing.T, _ *apptest.Site, w writer) {
	long := strings.Repeat("字", 10_000)
	first := w.sibling()
	first.load("#/write")
	first.retype("title", "Long")
	first.retype("content", long)
	first.pick("a.png", apptest.PNG())
	first.goTo("#/")
	first.see(".notice", "No posts yet")
	first.goTo("#/write")
	first.seeImage(".thumbnail img")
	first.untilStored()
	if err := chromedp.Cancel(first.ctx); err != nil {
		t.Fatal(err)
	}

	w.toFront()
	w.goTo("#/write")
	// A tab that was given no time to close is like one that crashed: its text is offered.
	w.until(`(document.querySelector(".offer [name=restore]")?.click(), ` + fieldValue("content") + `)`)
	w.holds("content", long)
	w.seeImage(".thumbnail img")
	w.click(".editor [type=submit]")
	w.seeImage(".gallery img")
	w.stored(w.has(1, 0)[0].ID, "public", long)
}

func twoEditors(_ *testing.T, _ *apptest.Site, w writer) {
	w.begin("One", "First tab")
	second := w.sibling()
	second.load("#/write")
	second.see(".offer", "First tab")
	second.retype("title", "Two")
	second.retype("content", "Second tab")
	second.click(".editor [type=submit]")
	second.see(".post h1", "Two")

	w.toFront()
	w.reload()
	w.holds("content", "First tab")
	w.click(".editor [type=submit]")
	w.see(".post h1", "One")
	w.has(2, 0)
}

func (p *tab) fillStorage() {
	p.t.Helper()
	evaluate[bool](p, `(() => {
		for (let size = 1 << 22, n = 0; size >= 1; ) try { localStorage.setItem(n++, "x".repeat(size)) } catch { size >>= 1 }
		return true
	})()`)
}

func offerInFullStorage(t *testing.T, _ *apptest.Site, w writer) {
	id := w.api.Create(apptest.Fields{"title": "First", "content": "Old"}).ID
	w.fillStorage()
	w.goTo("#/edit/" + id)
	w.retype("content", "Typed here")
	w.api.Edit(id, apptest.Fields{"content": "Rewritten"})
	w.click(".editor [type=submit]")
	w.see(".offer", "Typed here")
	if evaluate[bool](w.tab, `dispatchEvent(new Event("beforeunload", {cancelable: true}))`) {
		t.Fatal("closing the tab would ask no question")
	}
	w.goTo("#/")
	w.see(".card", "First")
	w.goTo("#/edit/" + id)
	w.see(".offer", "Typed here")
}

func fullStorage(t *testing.T, _ *apptest.Site, w writer) {
	w.fillStorage()
	w.begin("No room", "Words")
	w.see(".news", "can't keep")
	w.goTo("#/")
	w.see(".notice", "No posts yet")
	if evaluate[bool](w.tab, `dispatchEvent(new Event("beforeunload", {cancelable: true}))`) {
		t.Error("closing the tab would ask no question")
	}
	w.goTo("#/write")
	w.holds("content", "Words")
	w.click(".editor [type=submit]")
	w.see(".post h1", "No room")
	w.untilStored()
}

func signOutRemovesText(_ *testing.T, _ *apptest.Site, w writer) {
	w.begin("Secret", "Secret")
	w.pick("a.png", apptest.PNG())
	w.untilStored()

	// Another user of the browser doesn't get it.
	w.goTo("#token=" + apptest.Token(w.t, "bob", ""))
	w.see(".account", "bob")
	w.goTo("#/write")
	w.holds("content", "")
	w.until(`!document.body.innerText.includes("Secret")`)
	w.goTo("#token=" + apptest.Token(w.t, "ann", ""))
	w.see(".account", "ann")
	w.goTo("#/write")
	w.holds("content", "Secret")

	w.click("[name=sign-out]")
	w.click("dialog [type=submit]")
	w.see("[name=sign-in]", "")
	w.until(`!JSON.stringify([localStorage, sessionStorage]).includes("Secret")`)
	w.until(`await new Promise((done) => indexedDB.open("tierfeed").onsuccess = ({target: {result: database}}) =>
		database.transaction("unsaved").objectStore("unsaved").count().onsuccess = ({target}) => done(target.result === 0))`)
}

// The first user's token expires, so nobody signs out, and their forms are still open in three tabs.
func nextUserSeesNoText(t *testing.T, site *apptest.Site, w writer) {
	post := site.User("cy").Publish("Hello").ID
	profile, report := w.sibling(), w.sibling()
	report.toFront()
	report.load("#/post/" + post)
	report.click("[name=report]")
	report.fill("answer", "Secret")
	profile.toFront()
	profile.load("#/profile")
	profile.retype("bio", "Secret")
	w.toFront()
	w.begin("Secret", "Secret")
	w.proxy.injectOnce(spoilToken, `^POST `)
	w.click("[name=draft]")
	w.click("[name=sign-in]")
	w.pasteToken("bob")

	for p, view := range map[*tab]string{w.tab: ".editor", profile: ".profile", report: ".post"} {
		p.toFront()
		p.see(".account", "bob")
		p.see(view, "")
		if evaluate[bool](p, `[...document.querySelectorAll("body, input, textarea")].some((e) => (e.value ?? e.textContent).includes("Secret"))`) {
			t.Errorf("%s shows the text of the user before", view)
		}
		// A browser keeps other fields' text in its history, and puts it back for whoever goes there.
		if p.count(`form:not([autocomplete=off])`) > 0 {
			t.Errorf("%s lets the browser keep its text", view)
		}
	}
}

func someoneElsesPost(t *testing.T, site *apptest.Site, w writer) {
	w.goTo("#/edit/" + site.User("bob").Publish("Bob's").ID)
	w.see(".notice", "Only its author")
	if w.count(".editor") > 0 {
		t.Error("the form is on show")
	}
}

func privateImages(t *testing.T, site *apptest.Site, w writer) {
	id := w.api.Create(apptest.Fields{"title": "Private", "visible": "private"}).ID
	image := w.api.AddImage(id)
	w.api.Edit(id, apptest.Fields{"content": "![](" + image + ")", "imgUrls": []string{image}}).Want(204)
	w.goTo("#/edit/" + id)
	w.seeImage(".thumbnail img")
	w.click("[name=preview]")
	w.seeImage(".prose img")

	w.pick("b.png", apptest.MarkedPNG("second"))
	w.untilStored()
	w.reload()
	w.seeImage(".thumbnail:nth-child(1) img")
	w.seeImage(".thumbnail:nth-child(2) img")
	w.selectOption("visible", "public")
	w.click(".editor [type=submit]")
	w.see(".post h1", "Private")
	images := w.api.Detail(id).Images
	if len(images) != 2 || images[0] != image {
		t.Fatalf("the images are %q, want %s and one more", images, image)
	}
	for _, address := range images {
		site.Anonymous().Get(address).Want(200)
	}
}

func tagsSplit(t *testing.T, _ *apptest.Site, w writer) {
	id := w.api.Create(apptest.Fields{"title": "Tags", "tags": []string{"Portland, Oregon"}}).ID
	w.goTo("#/edit/" + id)
	w.retype("tags", "Portland, Oregon, 缓存，数据库、 Go,,go、")
	w.click(".editor [type=submit]")
	w.see(".post .tags", "Go")
	if tags := w.api.Detail(id).Tags; !slices.Equal(tags, []string{"Portland, Oregon", "缓存", "数据库", "Go"}) {
		t.Errorf("the tags are %q", tags)
	}
}

func refusalsInChinese(_ *testing.T, site *apptest.Site, w writer) {
	refused := func(where, words string) {
		w.t.Helper()
		w.click(".editor [type=submit]")
		w.see(where+" > .failure", words)
	}
	beside := func(name string) string { return ".field:has([name=" + name + "])" }
	w.click("[name=language]")
	w.goTo("#/write")
	refused(beside("title"), "标题不能为空")
	w.retype("title", strings.Repeat("长", 257))
	refused(beside("title"), "标题不能超过 256 个字")
	w.retype("title", "标题")
	var tags []string
	for i := range 21 {
		tags = append(tags, fmt.Sprint(i))
	}
	w.retype("tags", strings.Join(tags, "、"))
	refused(beside("tags"), "最多 20 个标签")
	w.has(0, 0)
	w.retype("tags", "一")

	w.pick("huge.png", make([]byte, 10<<20+1))
	w.see(".images > .failure", "huge.png大小超过了 10 MiB")
	w.pick("notes.txt", []byte("not an image"))
	refused(".images", "notes.txt这不是 PNG")
	w.click(".thumbnail.refused button")

	for kind, words := range map[faultKind]string{badGateway: "服务器暂时不可用", loseRequest: "无法连接服务器"} {
		fault := w.proxy.inject(kind, `^PATCH `)
		refused("form", words)
		fault.end()
	}
	site.Admin().Put("admin/users/ann", apptest.Fields{"suspended": true}).Want(200)
	refused("form", "账号已被停用")
	w.click("[name=language]")
	w.see(".failure", "Your account is suspended")
}

func editProfile(t *testing.T, site *apptest.Site, w writer) {
	w.click(".account .person")
	w.click(`a[href="#/profile"]`)
	w.retype("nickname", strings.Repeat("n", 65))
	w.retype("bio", "Writes about caches")
	w.click(".profile [type=submit]")
	w.see(".field:has([name=nickname]) > .failure", "at most 64 characters")
	w.retype("nickname", "安")
	w.pick("fake.png", []byte("not an image"))
	w.click(".profile [type=submit]")
	w.see(".field:has(.avatar-picker) > .failure", "fake.pngThis isn't a PNG")
	w.pick("me.png", apptest.PNG())
	w.click(".profile [type=submit]")
	w.see(".author", "")
	w.see(".account", "安")
	w.seeImage(".account img")
	me := w.api.Me()
	if me.Nickname != "安" || me.Bio != "Writes about caches" {
		t.Errorf("the profile is %+v", me)
	}
	site.Anonymous().Get(me.Avatar).Want(200)

	// What wasn't typed here is left as it has become.
	w.goTo("#/profile")
	w.click("[name=no-avatar]")
	w.api.Patch("profile", apptest.Fields{"bio": "Newer"}).Want(200)
	w.click(".profile [type=submit]")
	w.see(".author", "")
	if me := w.api.Me(); me.Avatar != "" || me.Bio != "Newer" {
		t.Errorf("the profile is %+v", me)
	}
}

func lostCreateThenPrivate(_ *testing.T, _ *apptest.Site, w writer) {
	w.begin("First thoughts", "Public words")
	lost := w.proxy.inject(loseAnswer, `^POST /api/v1/knowposts$`)
	w.click(".editor [type=submit]")
	w.see(".editor .failure", "")
	lost.end()
	w.retype("content", "Private words")
	w.selectOption("visible", "private")
	w.click(".editor [type=submit]")
	w.see(".post .prose", "Private words")
	w.stored(w.has(1, 0)[0].ID, "private", "Private words")
}
