package web_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/tierfeed/tierfeed/internal/app"
	"github.com/tierfeed/tierfeed/test/apptest"
)

// A discussion is one post by ann, and a tab that reaches it through a proxy. Its subtest has no other.
type discussion struct {
	*tab
	proxy    *proxy
	site     *apptest.Site
	post     string
	ann, bob *apptest.Client
}

func TestComments(t *testing.T) {
	t.Parallel()
	browser := startBrowser(t)
	site := apptest.New(t, apptest.Options{Configure: func(config *app.Config) { config.Reactions = "like|down,🎉,👀" }})
	for name, walk := range map[string]func(discussion){
		"write, answer, edit and delete": converse,
		"order and paging":               pageThroughComments,
		"a link finds a deep reply":      linkToDeepReply,
		"reactions":                      reactInThread,
		"moderation":                     moderateThread,
		"markup stays text":              commentStaysText,
		"never posted twice":             commentDespiteFaults,
		"text outlives a sign-in":        commentAcrossSignIns,
		"text outlives its subject":      commentOutlivesItsSubject,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			proxy := newProxy(t, site.Nodes...)
			d := discussion{tab: newTab(t, browser, proxy.URL), proxy: proxy, site: site}
			d.ann, d.bob = site.User("ann").For(t), site.User("bob").For(t)
			d.post = d.ann.Publish(name).ID
			d.useFastClock()
			walk(d)
		})
	}
}

func commentOf(id string) string { return `[data-comment="` + id + `"]` }

func (d discussion) enter(userID, role string) {
	d.t.Helper()
	d.signIn(userID, role)
	d.goTo("#/post/" + d.post)
	d.see(".thread", "")
}

// choose presses one of the buttons that are behind a comment's own.
func (d discussion) choose(id, action string) {
	d.t.Helper()
	if d.count(commentOf(id)+" .comment-actions") == 0 {
		d.click(commentOf(id) + " [name=actions]")
	}
	d.click(commentOf(id) + " [name=" + action + "]")
}

// seeComments waits for the thread to show exactly these texts, in this order.
func (p *tab) seeComments(texts ...string) {
	p.t.Helper()
	p.until(script(`[...document.querySelectorAll(".comment > .prose, .absent p")].map((e) => e.textContent.trim()).join("|") === %s`,
		strings.Join(texts, "|")))
}

// hasComments fails the test unless the server has exactly these top-level comments.
func (d discussion) hasComments(want ...string) []apptest.Comment {
	d.t.Helper()
	thread := d.ann.Thread(d.post)
	var got []string
	for _, comment := range thread {
		got = append(got, comment.Content)
	}
	if !slices.Equal(got, want) {
		d.t.Fatalf("the comments are %q, want %q", got, want)
	}
	return thread
}

func converse(d discussion) {
	cy := d.site.User("cy (1)").For(d.t)
	cy.Patch("profile", apptest.Fields{"nickname": "Cy [*x*]"}).Want(200)
	first := cy.Comment(d.post, "First")
	d.enter("bob", "")
	d.fill("comment", "*Second*, says @c")
	d.see(".mentions", "Cy [*x*]")
	d.press(kb.Enter)
	d.click(".comment-box [type=submit]")
	d.seeComments("First", "Second, says @Cy [*x*]")
	d.holds("comment", "")
	if told := apptest.All[apptest.Notification](cy, "notifications"); len(told) != 1 || told[0].Kind != "mention" {
		d.t.Errorf("the person mentioned was told %+v", told)
	}

	own := d.ann.Thread(d.post)[1]
	d.choose(own.ID, "edit-it")
	d.retype("edit", "Second")
	d.click(".edit-box [type=submit]")
	d.see(commentOf(own.ID)+" .edited", "Edited")
	d.click(commentOf(first.ID) + " [name=answer-it]")
	d.fill("reply", "An answer")
	d.click(".reply-box [type=submit]")
	d.seeComments("First", "An answer", "Second")
	d.until(`!document.querySelector(".reply-box")`)
	d.see(".thread h2", "3 comments")

	d.ann.Reply(own, "Why?")
	d.reload()
	d.choose(own.ID, "delete")
	d.click("dialog [type=submit]")
	d.seeComments("First", "An answer", "This comment was deleted.", "Why?")
	d.choose(d.hasComments("First", "")[0].Replies[0].ID, "delete")
	d.click("dialog [type=submit]")
	d.seeComments("First", "This comment was deleted.", "Why?")
	d.goTo("#/active")
	d.see(cardOf(d.post)+" .comments", "2")
}

func pageThroughComments(d discussion) {
	var texts []string
	var last apptest.Comment
	for i := range 25 {
		last = d.ann.Comment(d.post, fmt.Sprint("Comment ", i))
		texts = append(texts, last.Content)
	}
	d.bob.Post("action/like", apptest.CommentEntity(last.ID)).Want(200)
	d.enter("bob", "")
	d.seeComments(texts[:20]...)
	d.fill("comment", "Mine")
	d.click(".comment-box [type=submit]")
	d.seeComments(append(texts[:20:20], "Mine")...)
	d.click(".branches > [name=more]")
	texts = append(texts, "Mine")
	d.seeComments(texts...)

	// Back returns to the same place in the same comments.
	d.click(commentOf(last.ID) + " .person")
	d.see(".author", "")
	d.back()
	d.seeComments(texts...)
	d.seeInWindow(commentOf(last.ID))

	d.click(".thread [name=top]")
	d.see(".branch:first-child", last.Content)
	d.click(".thread [name=new]")
	slices.Reverse(texts)
	d.seeComments(texts[:20]...)
}

func (p *tab) seeInWindow(selector string) {
	p.t.Helper()
	p.until(`((box) => box?.bottom > 0 && box.top < innerHeight)(` + shows(selector) + `?.getBoundingClientRect())`)
}

func linkToDeepReply(d discussion) {
	for range 21 {
		d.ann.Comment(d.post, "Earlier")
	}
	chain := []apptest.Comment{d.ann.Comment(d.post, "Root")}
	texts := []string{"Root"}
	for i := range 30 {
		chain = append(chain, d.bob.Reply(chain[i], fmt.Sprint("Reply ", i+1)))
		texts = append(texts, chain[i+1].Content)
	}
	d.load("#/post/" + d.post + "/comment/" + chain[28].ID)
	d.seeComments("Root", "Reply 1", "Reply 2", "Reply 3", "Reply 27", "Reply 28")
	d.seeInWindow(commentOf(chain[28].ID) + ".marked")
	d.click(".replies [name=more]")
	d.see(".replies", "Reply 20")
	d.click(".replies [name=more][aria-busy=false]")
	d.seeComments(texts...)
	d.click("[name=from-start]")
	d.see(".branch:first-child", "Earlier")

	elsewhere := d.ann.Comment(d.ann.Publish("Other").ID, "Not here")
	for _, id := range []string{"404", elsewhere.ID} {
		d.open("#/post/" + d.post + "/comment/" + id)
		d.see(".thread .news", "has been deleted")
		d.seeComments(slices.Repeat([]string{"Earlier"}, 20)...)
	}
}

func reactInThread(d discussion) {
	comment := d.ann.Comment(d.post, "Hello")
	d.enter("bob", "")
	for subject, path := range map[string]string{".post": "knowposts/detail/" + d.post, commentOf(comment.ID): "comments/" + comment.ID} {
		d.click(subject + " .like")
		d.click(subject + " [name=react]")
		d.click(subject + ` [title="🎉"]`)
		d.click(subject + " [title=Dislike]")
		d.see(subject+" .like[aria-pressed=false]", "0")
		d.see(subject+" [title=Dislike][aria-pressed=true][aria-busy=false]", "1")
		eventually(d.t, "the server had the last choices", func() bool {
			counts := apptest.As[struct{ Reactions map[string]int }](d.bob.Get(path)).Reactions
			return counts["like"] == 0 && counts["down"] == 1 && counts["🎉"] == 1
		})
	}
	d.reload()
	d.see(commentOf(comment.ID)+` [title="🎉"][aria-pressed=true]`, "1")
}

func moderateThread(d discussion) {
	spam := d.bob.Comment(d.post, "Buy pills")
	d.enter("mo", "moderator")
	d.choose(spam.ID, "report")
	d.fill("answer", "It is spam")
	d.click("dialog [type=submit]")
	d.see(".toast", "Reported")
	if reports := apptest.All[apptest.Report](d.site.Admin().For(d.t), "admin/reports"); len(reports) != 1 || reports[0].CommentID != spam.ID {
		d.t.Errorf("the reports are %+v", reports)
	}
	d.choose(spam.ID, "takedown")
	d.fill("answer", "No adverts")
	d.click("dialog [type=submit]")
	d.see(commentOf(spam.ID)+" [name=restore]", "")
	d.hasComments()
	d.click("[name=lock]")
	d.see(".thread .locked", "")
	if boxes := d.count(".composer"); boxes != 0 {
		d.t.Errorf("a locked post has %d boxes", boxes)
	}

	d.goTo("#/post/" + d.post + "/comment/" + spam.ID + "?token=" + apptest.Token(d.t, "bob", ""))
	d.see(".account", "bob")
	d.seeComments("A moderator took this comment down: No adverts")
	d.goTo("#/post/" + d.post + "?token=" + apptest.Token(d.t, "ann", ""))
	d.see(".account", "ann")
	d.click("[name=lock]")
	d.see(".toast.failed", "only be undone by a moderator")
	d.site.Moderator().For(d.t).Post("admin/posts/"+d.post+"/takedown", apptest.Fields{"reason": "Off topic"}).Want(204)
	d.reload()
	d.see(".post .takedown", "Off topic")
}

func commentStaysText(d discussion) {
	const markup = `"><img src=x onerror=ran=1>`
	author := d.site.User("markup").For(d.t)
	author.Patch("profile", apptest.Fields{"nickname": markup}).Want(200)
	author.Comment(d.post, markup+"\n\n[a](javascript:ran=1) [b](#token=x)")
	d.enter("bob", "")
	d.fill("comment", "@mark")
	d.click(".mentions button")
	d.click(".comment-box [type=submit]")
	for _, selector := range []string{".comment .person", ".comment .prose", ".marked .prose a"} {
		d.see(selector, markup)
	}
	if found := d.count(`.thread :is(img, [href^=javascript], [href^="#token"])`); found > 0 {
		d.t.Errorf("%d elements were injected", found)
	}
}

// Each text is changed after its first attempt has failed, and must end as one comment with the later text.
func commentDespiteFaults(d discussion) {
	d.enter("bob", "")
	var want []string
	for _, kind := range []faultKind{loseAnswer, hangAnswer, loseRequest, badGateway} {
		for _, reloads := range []bool{false, true} {
			text := fmt.Sprintf("%s, reload %v", kind, reloads)
			d.retype("comment", "First try")
			fault := d.proxy.inject(kind, `^POST .*/comments$`)
			d.click(".comment-box [type=submit]")
			fault.wait()
			if reloads {
				d.reload()
			} else {
				d.hurryUntil(shows(".composer .failure"))
			}
			fault.end()
			d.see(".composer .unanswered", "")
			d.holds("comment", "First try")
			d.retype("comment", text)
			d.click(".comment-box [type=submit]")
			want = append(want, text)
			d.holds("comment", "")
			d.seeComments(want...)
			d.hasComments(want...)
		}
	}
}

func commentAcrossSignIns(d discussion) {
	d.load("#/post/" + d.post)
	d.fill("comment", "Before signing in")
	d.click(".comment-box [type=submit]")
	d.pasteToken("bob")
	d.seeComments("Before signing in")

	d.retype("comment", "With an old token")
	d.proxy.injectOnce(spoilToken, `^POST .*/comments$`)
	d.click(".comment-box [type=submit]")
	d.see("dialog", "no longer valid")
	d.pasteToken("cy")
	d.holds("comment", "")
	d.goTo("#/post/" + d.post + "?token=" + apptest.Token(d.t, "bob", ""))
	d.holds("comment", "With an old token")

	other := d.sibling()
	other.load("#/post/" + d.post)
	other.holds("comment", "With an old token")
	other.retype("comment", "From another tab")
	d.toFront()
	d.holds("comment", "From another tab")
	d.click("[name=sign-out]")
	d.click("dialog [type=submit]")
	d.until(`localStorage.length === 0`)
	d.hasComments("Before signing in")
}

func commentOutlivesItsSubject(d discussion) {
	for range 20 {
		d.ann.Comment(d.post, "Earlier")
	}
	late := d.ann.Comment(d.post, "On the second page")
	d.enter("bob", "")
	d.click(".branches > [name=more]")
	d.click(commentOf(late.ID) + " [name=answer-it]")
	d.fill("reply", "Half a thought")
	d.reload()
	d.see(commentOf(late.ID)+" .reply-box", "")
	d.holds("reply", "Half a thought")

	d.ann.Delete("comments/" + late.ID).Want(204)
	d.click(".reply-box [type=submit]")
	d.see(".reply-box .failure", "has been deleted")
	d.reload()
	d.see(".thread .offer", "has gone")
	d.holds("reply", "Half a thought")

	d.ann.Delete("knowposts/" + d.post).Want(204)
	d.reload()
	d.see(".notice", "Nothing here")
	d.holds("reply", "Half a thought")
	d.click("[name=discard]")
	d.click("dialog [type=submit]")
	d.until(`!document.querySelector(".offer")`)
}
