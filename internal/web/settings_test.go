package web_test

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tierfeed/tierfeed/internal/app"
	"github.com/tierfeed/tierfeed/test/apptest"
)

func TestImagesFromAnAllowedOrigin(t *testing.T) {
	t.Parallel()
	images := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.RawQuery != "" {
			t.Errorf("the other site was sent %s", r.URL)
		}
		_, _ = bytes.NewReader(apptest.PNG()).WriteTo(w)
	}))
	defer images.Close()
	site := apptest.New(t, apptest.Options{Configure: func(config *app.Config) { config.ImageOrigins = []string{images.URL} }})
	image := images.URL + "/api/v1/files/picture.png"
	ann := site.User("ann")
	ann.Patch("profile", apptest.Fields{"avatar": image}).Want(200)
	ann.Create(apptest.Fields{"title": "Hello", "visible": "private", "imgUrls": []string{image}, "content": "![](" + image + ")"})

	p := newTab(t, startBrowser(t), site.URL())
	p.allow(images.URL)
	p.signIn("ann", "")
	p.goTo("#/mine")
	p.seeImage(".card .cover")
	p.seeImage(".card img.avatar")
	p.click(".card h2 a")
	p.seeImage(".gallery img")
	p.seeImage(".prose img")
}

func TestThePageWorksUnderAPath(t *testing.T) {
	t.Parallel()
	browser := startBrowser(t)
	for name, strip := range map[string]string{"stripped": "/my/feed", "passed on": ""} {
		t.Run(name, func(t *testing.T) {
			front := httptest.NewUnstartedServer(nil)
			origin := "http://" + front.Listener.Addr().String()
			site := apptest.New(t, apptest.Options{Configure: func(config *app.Config) { config.PublicURL = origin + "/my/feed" }})
			target, err := url.Parse(site.URL())
			if err != nil {
				t.Fatal(err)
			}
			routes, forward := http.NewServeMux(), http.StripPrefix(strip, httputil.NewSingleHostReverseProxy(target))
			routes.Handle("/my/feed", forward)
			routes.Handle("/my/feed/", forward)
			front.Config.Handler = routes
			front.Start()
			t.Cleanup(front.Close) // after the tabs, whose streams it would wait for
			ann := site.User("ann")
			id := ann.Publish("Hello").ID
			ann.Edit(id, apptest.Fields{"content": "![](" + ann.AddImage(id) + ")"}).Want(204)

			for _, path := range []string{"my/feed/", "my/feed"} {
				p := newTab(t, browser, origin)
				p.load(path + "#token=" + apptest.Token(t, path, ""))
				p.see("[name=sign-out]", "")
				p.see(`.rail a[href$="/my/feed/openapi.json"]`, "")
				p.click(".card h2 a")
				p.seeImage(".prose img")
				p.click(".like[aria-pressed=false]")
				eventually(t, "the like was saved", func() bool { return site.User(path).Detail(id).Liked })
				if evaluate[bool](p, `"tierfeed.viewer" in localStorage`) {
					t.Error("a site at the origin's root would take this site's token for its own")
				}
			}
		})
	}
}

func TestASiteForMembersAsksForASignInAndRenewsItsImages(t *testing.T) {
	t.Parallel()
	var ahead atomic.Int64
	site := apptest.New(t, apptest.Options{Configure: func(config *app.Config) {
		config.MembersOnly = true
		config.Now = func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }
	}})
	ann := site.User("ann")
	id := ann.Publish("Hello").ID
	ann.Edit(id, apptest.Fields{"imgUrls": []string{ann.AddImage(id)}, "content": "![](" + ann.AddImage(id) + ")"}).Want(204)
	proxy := newProxy(t, site.Nodes...)
	p := newTab(t, startBrowser(t), proxy.URL)

	p.load("")
	for _, address := range []string{"#/author/ann", "#/post/" + id, "#/"} {
		p.open(address)
		p.see(".notice", "Sign in to see this")
		if evaluate[bool](p, alertInView) {
			t.Errorf("%s shows a failure", address)
		}
	}
	p.click(".notice button")
	// Images are asked for only after their addresses have expired, as are those that come into view late.
	expire := func(show func()) {
		late := proxy.inject(delayRequest, `files/`)
		show()
		late.wait()
		ahead.Add(int64(11 * time.Minute))
		late.end()
	}
	expire(func() { p.pasteToken("bob") })
	p.seeImage(".card .cover")
	expire(func() { p.click(".card h2 a") })
	p.seeImage(".gallery img")
	p.seeImage(".prose img")
	p.see(".post .edited", "Edited")
	if reads := proxy.requests(`knowposts/detail`); reads != 4 {
		t.Errorf("the post was read %d times: want once anonymously, once for its cover, and twice for its page", reads)
	}
}
