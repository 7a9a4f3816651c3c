package web_test

import (
	"context"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"regexp"
	"testing"

	"github.com/tierfeed/tierfeed/test/apptest"
)

// A scene is what one attempt works on: a new author's post and one of the viewer's own. The viewer is an admin.
type scene struct {
	site        *apptest.Site
	viewer      *apptest.Client
	author      string
	post, own   string
	fault       faultKind
	afterReload bool
}

// eachFault runs an attempt for each way of spoiling an answer, without a reload and with one.
func eachFault(t *testing.T, p *tab, site *apptest.Site, kinds []faultKind, attempt func(scene)) {
	p.useFastClock()
	p.signIn("root", "admin")
	viewer := site.Anonymous().WithToken(apptest.Token(t, "root", "admin"))
	for _, kind := range kinds {
		for _, reload := range []bool{false, true} {
			s := scene{site: site, viewer: viewer, author: fmt.Sprintf("%s, reload %v", kind, reload), fault: kind, afterReload: reload}
			t.Log(s.author)
			s.post = site.User(s.author).Create(apptest.Fields{"title": s.author, "content": "The body"}).ID
			s.own = viewer.Publish("Own").ID
			attempt(s)
		}
	}
}

// open shows an address in a page that remembers nothing.
func (p *tab) open(fragment string) {
	p.t.Helper()
	p.goTo("#/nowhere")
	p.reload()
	p.see(".notice", "Nothing here")
	p.goTo(fragment)
}

func shows(selector string) string { return script(`document.querySelector(%s)`, selector) }

func TestEachWriteOfTheReaderHasOneEffect(t *testing.T) {
	browser := startBrowser(t)
	followers := func(s scene) int {
		return apptest.As[apptest.UserCounts](s.viewer.Get("users/" + url.PathEscape(s.author)).Want(200)).Followers
	}
	reports := func(s scene) (count int) {
		for _, report := range apptest.As[struct {
			Items []struct{ PostID, Reason string }
		}](s.viewer.Get("admin/reports")).Items {
			if report.PostID == s.post && report.Reason == "It is spam" {
				count++
			}
		}
		return count
	}
	for name, write := range map[string]struct {
		request string
		own     bool
		prepare func(scene)
		// button makes the request, or opens the dialog that does. The page shows done once it knows of the effect.
		button, done string
		dialog       bool
		happened     func(scene) bool
	}{
		"like": {
			request: `action/like`, button: ".like[aria-pressed=false]", done: ".like[aria-pressed=true][aria-busy=false]",
			happened: func(s scene) bool { return s.viewer.Counts(s.post).Like == 1 },
		},
		"unlike": {
			request: `action/unlike`, button: ".like[aria-pressed=true]", done: ".like[aria-pressed=false][aria-busy=false]",
			prepare:  func(s scene) { s.viewer.React("like", s.post) },
			happened: func(s scene) bool { return s.viewer.Counts(s.post).Like == 0 },
		},
		"fav": {
			request: `action/fav`, button: ".fav[aria-pressed=false]", done: ".fav[aria-pressed=true][aria-busy=false]",
			happened: func(s scene) bool { return s.viewer.Counts(s.post).Fav == 1 },
		},
		"unfav": {
			request: `action/unfav`, button: ".fav[aria-pressed=true]", done: ".fav[aria-pressed=false][aria-busy=false]",
			prepare:  func(s scene) { s.viewer.React("fav", s.post) },
			happened: func(s scene) bool { return s.viewer.Counts(s.post).Fav == 0 },
		},
		"follow": {
			request: `relation/follow`, button: "[name=follow][aria-pressed=false]", done: "[name=follow][aria-pressed=true][aria-busy=false]",
			happened: func(s scene) bool { return followers(s) == 1 },
		},
		"unfollow": {
			request: `relation/unfollow`, button: "[name=follow][aria-pressed=true]", done: "[name=follow][aria-pressed=false][aria-busy=false]",
			prepare:  func(s scene) { s.viewer.Relate("follow", s.author) },
			happened: func(s scene) bool { return followers(s) == 0 },
		},
		"pin": {
			request: `/top$`, own: true, button: "[name=pin][aria-pressed=false]", done: "[name=pin][aria-pressed=true]",
			happened: func(s scene) bool { return s.viewer.Detail(s.own).IsTop },
		},
		"takedown": {
			request: `/takedown$`, button: "[name=takedown]", dialog: true, done: "[name=restore]",
			happened: func(s scene) bool { return s.viewer.Detail(s.post).Status == "taken_down" },
		},
		"restore": {
			request: `/restore$`, button: "[name=restore]", dialog: true, done: "[name=takedown]",
			prepare:  func(s scene) { s.viewer.Post("admin/posts/"+s.post+"/takedown", nil) },
			happened: func(s scene) bool { return s.viewer.Detail(s.post).Status == "published" },
		},
		"delete": {
			request: `^DELETE`, own: true, button: "[name=delete]", dialog: true, done: "main .notice",
			happened: func(s scene) bool { return s.viewer.Get("knowposts/detail/"+s.own).Status == 404 },
		},
		"report": {
			request: `/report$`, button: "[name=report]", dialog: true, done: ".toast:not(.failed)",
			happened: func(s scene) bool { return reports(s) == 1 },
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := apptest.New(t, apptest.Options{})
			proxy := newProxy(t, site.Nodes...)
			p := newTab(t, browser, proxy.URL)
			eachFault(t, p, site, []faultKind{loseAnswer, delayAnswer, hangAnswer, loseRequest}, func(s scene) {
				if write.prepare != nil {
					write.prepare(s)
				}
				if write.happened(s) {
					t.Fatal("the effect is there before the write")
				}
				if write.own {
					s.post = s.own
				}
				p.open("#/post/" + s.post)
				fault := proxy.inject(s.fault, write.request)
				p.click(write.button)
				if name == "report" {
					p.fill("answer", "It is spam")
				}
				if write.dialog {
					p.click("dialog [type=submit]")
				}
				fault.wait()

				switch {
				case s.afterReload:
					p.reload()
				case name == "delete" && s.fault != loseRequest:
					p.hurryUntil(shows(write.done)) // the stream tells what the answer doesn't
				case s.fault != delayAnswer:
					p.hurryUntil(alertInView)
				}
				fault.end()
				// Press again for as long as the page offers it, as a person would.
				p.until(fmt.Sprintf(`%s || (%s ?? %s)?.click()`, shows(write.done),
					shows("dialog [type=submit]"), shows(write.button+":not([aria-busy=true])")))
				if !write.happened(s) {
					t.Fatal("the page shows an effect that the server doesn't have exactly once")
				}
			})
		})
	}
}

func TestEachReadOfTheReaderRecovers(t *testing.T) {
	browser := startBrowser(t)
	post := func(s scene) string { return "#/post/" + s.post }
	at := func(address string) func(scene) string { return func(scene) string { return address } }
	for name, read := range map[string]struct {
		request string
		address func(scene) string
		done    string
	}{
		"first page": {`knowposts/feed$`, at("#/"), ".card"},
		"next page":  {`knowposts/feed\?.*cursor`, at("#/"), ".page + .page .card"},
		"detail":     {`knowposts/detail`, post, ".prose p"},
		"body":       {`/content`, post, ".prose p"},
		"relation":   {`relation/status`, post, "[name=follow][aria-pressed]"},
		"author":     {`users/`, at("#/author/root"), ".author dd"},
		"stats":      {`admin/stats`, at("#/console"), ".health.up"},
		"comments":   {`/comments`, post, ".comment"},
		"sign-in": {
			`auth/me`, func(s scene) string { return "#token=" + apptest.Token(t, s.post, "") }, ".toast:not(.failed)",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := apptest.New(t, apptest.Options{})
			for range 20 {
				site.User("ann").Publish("Filler")
			}
			proxy := newProxy(t, site.Nodes...)
			p := newTab(t, browser, proxy.URL)
			eachFault(t, p, site, []faultKind{loseAnswer, delayAnswer, hangAnswer}, func(s scene) {
				s.viewer.Comment(s.post, "A comment")
				p.open("#/nowhere")
				fault := proxy.inject(s.fault, read.request)
				p.goTo(read.address(s))
				toEnd := `(scrollTo(0, document.body.scrollHeight), true) && `
				if name == "next page" {
					p.until(toEnd + shows(".card"))
				}
				fault.wait()
				if s.fault != delayAnswer {
					p.hurryUntil(toEnd + alertInView)
				}
				if s.afterReload {
					p.reload()
				}
				fault.end()
				p.hurryUntil(toEnd + shows(read.done) + ` && !` + alertInView)
			})
		})
	}
}

// readDespiteLostAnswers loses the first answer to each of a reader's requests. The user "author" has authorToken.
func readDespiteLostAnswers(t *testing.T, browser context.Context, site *apptest.Site, authorToken, readerToken string) {
	author := site.Anonymous().For(t).WithToken(authorToken)
	id := author.Create(apptest.Fields{"title": "Hello", "content": "The body"}).ID
	author.Edit(id, apptest.Fields{"imgUrls": []string{author.AddImage(id)}})
	site.Sync()
	proxy := newProxy(t, site.Nodes...)
	var faults []*fault
	for _, request := range []string{
		`auth/me`, `users/`, `knowposts/feed`, `/detail/`, `/content`, `relation/status`,
		`action/like`, `action/fav`, `relation/follow`, `knowposts/favorites`, `knowposts/following`,
	} {
		faults = append(faults, proxy.injectOnce(loseAnswer, request))
	}
	p := newTab(t, browser, proxy.URL)
	p.load("#/author/author?token=" + readerToken)
	p.see(".author dl", "Posts1")
	p.click(cardOf(id) + " h2 a")
	p.see(".prose", "The body")
	p.seeImage(".gallery img")
	buttons := []string{".post .like", ".post .fav", "[name=follow]"}
	for _, button := range buttons {
		p.click(button + "[aria-pressed=false]")
	}
	p.reload()
	for _, button := range buttons {
		p.see(button+"[aria-pressed=true][aria-busy=false]", "")
	}
	site.Sync()
	for _, list := range []string{"favorites", "following"} {
		p.open("#/" + list)
		p.see(cardOf(id)+" .like[aria-pressed=true]", "1")
	}
	for _, fault := range faults {
		fault.wait()
	}
	counts, followers := author.Counts(id), apptest.As[apptest.UserCounts](author.Get("users/author")).Followers
	if counts != (apptest.Counts{Like: 1, Fav: 1}) || followers != 1 {
		t.Errorf("the post has %+v, and its author %d followers", counts, followers)
	}
}

func TestCodeThatFailsToLoadIsExplainedAndFetchedAgain(t *testing.T) {
	t.Parallel()
	browser := startBrowser(t)
	for _, kind := range []faultKind{loseAnswer, hangAnswer} {
		site := apptest.New(t, apptest.Options{})
		id := site.User("ann").Create(apptest.Fields{"title": "Hello", "content": "The *body*"}).ID
		proxy := newProxy(t, site.Nodes...)
		p := newTab(t, browser, proxy.URL)
		p.useFastClock()
		fault := proxy.inject(kind, `assets/markdown`)
		p.load("#/post/" + id)
		p.hurryUntil(`document.querySelector("[role=alert]")?.textContent.includes("Part of the page")`)
		fault.end()
		p.clickToReload("[role=alert] button")
		p.see(".prose em", "body")
	}
}

// Every tab also checks that all its calls come from one place in the code. This shows that the place is not the page's.
func TestThePageMakesNoRequestItself(t *testing.T) {
	request := regexp.MustCompile(`\b(fetch|XMLHttpRequest|sendBeacon|EventSource|WebSocket)\b\s*[(,;)]`)
	source := os.DirFS("ui/src")
	files, _ := fs.Glob(source, "*/*.ts*")
	top, _ := fs.Glob(source, "*.ts*")
	if len(files) == 0 || len(top) == 0 {
		t.Fatal("the source is missing")
	}
	for _, name := range append(files, top...) {
		text, err := fs.ReadFile(source, name)
		if found := request.Find(text); found != nil || err != nil {
			t.Errorf("%s has %q (%v)", name, found, err)
		}
	}
}

func TestAPostTakenDownBeforeItsBodyArrivesIsReadAgain(t *testing.T) {
	t.Parallel()
	site := apptest.New(t, apptest.Options{})
	id := site.User("ann").Create(apptest.Fields{"title": "Hello", "content": "The body"}).ID
	proxy := newProxy(t, site.Nodes...)
	proxy.inject(hangRequest, `/live`)
	p := newTab(t, startBrowser(t), proxy.URL)
	p.signIn("root", "admin")
	fault := proxy.inject(delayRequest, `/content`)
	p.goTo("#/post/" + id)
	fault.wait()
	site.Admin().Post("admin/posts/"+id+"/takedown", nil)
	fault.end()
	p.see(".prose", "The body")
	p.see("[name=restore]", "")
}
