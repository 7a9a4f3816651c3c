package api_test

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tierfeed/tierfeed/internal/app"
	"github.com/tierfeed/tierfeed/test/apptest"
)

func membersOnly(config *app.Config) { config.MembersOnly = true }

// stoppedClock is a node's clock that moves only when told.
type stoppedClock struct{ seconds atomic.Int64 }

func (c *stoppedClock) set(config *app.Config) {
	c.seconds.Store(time.Now().Unix())
	config.Now = func() time.Time { return time.Unix(c.seconds.Load(), 0) }
}

func (c *stoppedClock) advance(by time.Duration) { c.seconds.Add(int64(by / time.Second)) }

func TestARestrictedPostsImagesNeedItsSignature(t *testing.T) {
	site := newSite(t)
	ann, bob, browser := site.User("ann"), site.User("bob"), site.Anonymous()
	id := ann.Publish("Hello").ID
	inBody, plain := ann.AddImage(id), ann.AddImage(id)
	ann.Edit(id, fields{"imgUrls": []string{plain, "https://example.com/a.png"}})
	bob.Relate("follow", "ann")
	ann.Relate("approve", "bob")
	equal(t, "a public post's imageQuery", bob.Detail(id).ImageQuery, "")
	equal(t, "a public post's cover", bob.List("following").Items[0].CoverImage, plain)
	browser.Get(plain).Want(200)

	ann.Edit(id, fields{"visible": "followers"})
	browser.Get(plain).WantError(404)
	ann.Get(plain).WantError(404)
	detail := bob.Detail(id)
	signed := plain + "?" + detail.ImageQuery
	equal(t, "the images", strings.Join(detail.Images, " "), signed+" https://example.com/a.png")
	equal(t, "Cache-Control", browser.Get(signed).Want(200).Header.Get("Cache-Control"), "private, no-cache")
	browser.Get(inBody + "?" + detail.ImageQuery).Want(200)
	browser.Get(bob.List("following").Items[0].CoverImage).Want(200)
	browser.Get(bob.List("batch?ids=" + id).Items[0].CoverImage).Want(200)
	browser.Get(signed[:len(signed)-2]).WantError(404)

	// Naming someone's image in a post of one's own is no way to have it signed.
	stolen := bob.Create(fields{"title": "Mine", "visible": "private", "imgUrls": []string{plain}})
	browser.Get(stolen.Images[0]).WantError(404)
	browser.Get(plain + "?" + stolen.ImageQuery).WantError(404)
}

func TestASignedImageAddressEndsWhenAccessChanges(t *testing.T) {
	site := newSite(t)
	ann, admin, browser := site.User("ann"), site.Admin(), site.Anonymous()
	id := ann.Create(fields{"title": "Hello", "visible": "followers"}).ID
	plain := ann.AddImage(id)
	visible := func(visible string) { ann.Edit(id, fields{"visible": visible}) }
	moderate := func(act string) { admin.Post("admin/posts/"+id+"/"+act, nil).Want(204) }
	suspend := func(suspended bool) { admin.Put("admin/users/ann", fields{"suspended": suspended}).Want(200) }
	for _, change := range []struct {
		name string
		make func()
	}{
		{"to private", func() { visible("private") }},
		{"to public and back", func() { visible("public"); visible("private") }},
		{"to followers", func() { visible("followers") }},
		{"a takedown and a restore", func() { moderate("takedown"); moderate("restore") }},
		{"a takedown", func() { moderate("takedown") }},
		{"a restore", func() { moderate("restore") }},
		{"a suspension", func() { suspend(true) }},
		{"its end", func() { suspend(false) }},
	} {
		before := ann.Detail(id).Images[0]
		browser.Get(before).Want(200)
		change.make()
		equal(t, "after "+change.name+", the old address", browser.Get(before).Status, 404)
		equal(t, "after "+change.name+", the plain address", browser.Get(plain).Status, 404)
		equal(t, "after "+change.name+", the new cover", browser.Get(ann.List("mine").Items[0].CoverImage).Status, 200)
	}
}

func TestACachedPageNeverHoldsAnImageAddressThatIsAboutToExpire(t *testing.T) {
	var clock stoppedClock
	site := newSite(t, clock.set, membersOnly)
	ann, browser := site.User("ann"), site.Anonymous()
	id := ann.Publish("Hello").ID
	ann.AddImage(id)
	addresses := func() []string {
		return []string{ann.Detail(id).Images[0], ann.List("mine").Items[0].CoverImage, ann.List("feed").Items[0].CoverImage}
	}
	var handedOut [][]string
	for minute := range 16 {
		handedOut = append(handedOut, addresses())
		for ago, status := range map[int]int{0: 200, 5: 200, 10: 404} {
			if minute >= ago {
				for _, address := range handedOut[minute-ago] {
					browser.Get(address).Want(status)
				}
			}
		}
		clock.advance(time.Minute)
	}

	// As if a node whose clock was far ahead had signed it.
	ahead := addresses()[0]
	clock.advance(-time.Hour)
	browser.Get(ahead).WantError(404)
	browser.Get(addresses()[0]).Want(200)
}

func TestASignedAddressMayBeSentBack(t *testing.T) {
	site := newSite(t)
	ann := site.User("ann")
	id := ann.Create(fields{"title": "Hello", "visible": "private"}).ID
	plain := ann.AddImage(id)
	signed := ann.Detail(id).Images[0]
	// A client may also have made the address absolute, which a site with no --public-url can't tell from another's.
	ann.Edit(id, fields{"imgUrls": []string{signed, site.URL() + signed}})
	for _, address := range ann.Detail(id).Images {
		site.Anonymous().Get(address).Want(200)
	}
	ann.Edit(id, fields{"visible": "public"})
	equal(t, "the images", strings.Join(ann.Detail(id).Images, " "), plain+" "+site.URL()+plain)
}

func TestADraftsImagesAreGuardedByTheirAddressUntilItIsPublished(t *testing.T) {
	site := newSite(t)
	ann := site.User("ann")
	id := ann.Create(fields{"title": "Hello", "visible": "private", "draft": true}).ID
	plain := ann.AddImage(id)
	equal(t, "the image", ann.Detail(id).Images[0], plain)
	equal(t, "Cache-Control", site.Anonymous().Get(plain).Want(200).Header.Get("Cache-Control"), "private, no-cache")
	ann.Post("knowposts/"+id+"/publish", nil).Want(204)
	site.Anonymous().Get(plain).WantError(404)
}

func TestAnAvatarIsServedOnlyWhileItIsOne(t *testing.T) {
	site := newSite(t)
	ann, browser := site.User("ann"), site.Anonymous()
	upload := func(mark string) string {
		address := apptest.As[apptest.Profile](ann.SetAvatar(apptest.MarkedPNG(mark)).Want(200)).Avatar
		browser.Get(address).Want(200)
		return address
	}
	first, second := upload("first"), upload("second")
	browser.Get(first).WantError(404)

	site.Admin().Put("admin/users/ann", fields{"suspended": true}).Want(200)
	browser.Get(second).WantError(404)
	site.Admin().Put("admin/users/ann", fields{"suspended": false}).Want(200)
	browser.Get(second).Want(200)

	// Someone else's use doesn't keep it.
	site.User("bob").Patch("profile", fields{"avatar": second}).Want(200)
	ann.Patch("profile", fields{"avatar": ""}).Want(200)
	browser.Get(second).WantError(404)
}

func TestOnAMembersOnlySiteEveryReadNeedsATokenOrASignature(t *testing.T) {
	site := newSite(t, membersOnly)
	ann, bob, browser := site.User("ann"), site.User("bob"), site.Anonymous()
	id := ann.Publish("Hello").ID
	plain := ann.AddImage(id)
	for _, path := range []string{"knowposts/feed", "knowposts/feed?sort=hot", "knowposts/batch?ids=" + id, "knowposts/detail/" + id, "counter/knowpost/" + id} {
		bob.Get(path).Want(200)
		browser.Get(path).WantError(401)
	}
	for _, path := range []string{"/healthz", "/readyz", "/openapi.json"} {
		browser.Unchecked().Get(path).Want(200)
	}

	detail := bob.Detail(id)
	unsigned, _, _ := strings.Cut(detail.ContentURL, "?")
	browser.Get(unsigned).WantError(404)
	equal(t, "Cache-Control", browser.Get(detail.ContentURL).Want(200).Header.Get("Cache-Control"), "private, no-cache")
	browser.Get(plain).WantError(404)
	browser.Get(detail.Images[0]).Want(200)
	browser.Get(bob.List("feed").Items[0].CoverImage).Want(200)
	ann.Detail(id) // This loads her session.
	equal(t, "a second member's feed comes from", ann.Get("knowposts/feed").Header.Get("Tierfeed-Source"), "memory")

	// A post may show the image of another that every member sees.
	again := bob.Create(fields{"title": "Again", "imgUrls": []string{plain}}).Images[0]
	browser.Get(again).Want(200)
	ann.Edit(id, fields{"visible": "followers"})
	browser.Get(again).WantError(404)

	ann.Edit(id, fields{"visible": "public"})
	site.Admin().Delete("admin/users/bob").Want(204)
	browser.Get(detail.ContentURL).WantError(404)
}
