package promisetest

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tierfeed/tierfeed/test/apptest"
)

// refusals asks about a post in every way, and returns the answers, which must be 404.
func refusals(c *client, id string) (bodies []string) {
	for _, answer := range []*apptest.Response{
		c.Get(detailOf(id)),
		c.Get("knowposts/" + id + "/content"),
		c.Get("counter/knowpost/" + id),
		c.Get("knowposts/" + id + "/comments"),
		c.Get("knowposts/" + id + "/likes"),
		c.Post("knowposts/"+id+"/comments", fields{"content": "Let me in"}),
		c.Post("action/like", apptest.Entity(id)),
		c.Post("action/fav", apptest.Entity(id)),
		c.Patch("knowposts/"+id, fields{"title": "Mine now"}),
	} {
		bodies = append(bodies, string(answer.Want(http.StatusNotFound).Body))
	}
	return bodies
}

func TestAHiddenPostIsAMissingPostEvenWhenCached(t *testing.T) {
	eachSite(t, allShapes(), func(t *testing.T, s *site) {
		ann, bob := s.User("ann"), s.User("bob")
		for _, hide := range []func(id string){
			func(id string) { ann.Edit(id, fields{"visible": "private"}) },
			func(id string) { ann.Edit(id, fields{"visible": "followers"}) },
			func(id string) { s.Admin().Post("admin/posts/"+id+"/takedown", nil).Want(http.StatusNoContent) },
		} {
			id := ann.Create(fields{"title": "Secret", "tags": []string{"go"}}).ID
			bob.React("fav", id)
			lists := []string{"feed", "feed?tag=go", "feed?author=ann", "favorites", "batch?ids=" + id}
			for _, list := range lists {
				s.wantList(bob, list, id)
			}
			hide(id)
			s.everywhere(func(n *node) {
				ann.On(n).Content(id)
				equal(t, "the refusals", refusals(bob.On(n), id), refusals(bob.On(n), missingID))
			})
			for _, list := range lists {
				s.wantList(bob, list)
			}
		}
	})
}

func TestOneViewersFlagsReachNobodyElse(t *testing.T) {
	eachSite(t, shapesWith(true), func(t *testing.T, s *site) {
		id, bob := s.seed("ann", 1, 1)[0], s.User("bob")
		s.User("cat").Me()
		bob.React("like", id)
		bob.React("fav", id)
		s.chill()
		const flags = `"liked":true`
		paths := []string{"knowposts/feed", "knowposts/batch?ids=" + id, detailOf(id)}
		for _, path := range paths {
			// Bob comes first, so every tier is filled on his behalf.
			his := bob.Get(path).Want(http.StatusOK)
			equal(t, "Bob's flag in "+path, strings.Contains(string(his.Body), flags), true)
			equal(t, "Cache-Control", his.Header.Get("Cache-Control"), "private, no-cache")
			s.everywhere(func(n *node) {
				for _, other := range []*client{n.Anonymous(), n.User("cat")} {
					theirs := other.With("If-None-Match", his.Header.Get("ETag")).Get(path).Want(http.StatusOK)
					if body := string(theirs.Body); strings.Contains(body, flags) || strings.Contains(body, `"faved":true`) {
						t.Fatalf("%s shows another's flags: %s", path, body)
					}
					equal(t, "Vary names Authorization", strings.Contains(theirs.Header.Get("Vary"), "Authorization"), true)
				}
			})
		}
		s.awaitShared(id)
		for _, key := range s.redisKeys("*") {
			values, err := s.redis.Do("MGET", key)
			must(t, err)
			if value := fmt.Sprint(values); strings.Contains(value, "liked") || strings.Contains(value, "faved") {
				t.Errorf("Redis holds flags under %s: %q", key, value)
			}
		}
	})
}

func TestASignedBodyAddressIsForOnePostAndEndsWithAccessOrTime(t *testing.T) {
	eachSite(t, eachDatabase(), func(t *testing.T, s *site) {
		ann, bob := s.User("ann"), s.User("bob")
		ann.Me()
		bob.Relate("follow", "ann")
		id := ann.Create(fields{"title": "One", "content": "For followers", "visible": "followers"}).ID
		other := ann.Create(fields{"title": "Two", "content": "Also for them", "visible": "followers"}).ID
		address := bob.Detail(id).ContentURL
		want := func(address string, status int) {
			t.Helper()
			s.everywhere(func(n *node) { n.Anonymous().Get(address).Want(status) })
		}
		want(address, http.StatusOK)
		equal(t, "Cache-Control", s.Anonymous().Get(address).Header.Get("Cache-Control"), "private, no-cache")
		unsigned, _, _ := strings.Cut(address, "grant=")
		want(unsigned, http.StatusNotFound)
		want(strings.Replace(address, id, other, 1), http.StatusNotFound)

		bob.Relate("unfollow", "ann")
		want(address, http.StatusNotFound)
		bob.Relate("follow", "ann")
		ann.Relate("approve", "bob")
		want(address, http.StatusOK)

		s.advance(5 * time.Minute)
		want(address, http.StatusNotFound)
		want(bob.Detail(id).ContentURL, http.StatusOK)
	})
}

// The far node has the refusal or the old body in memory, and the request carries no position.
func TestAnAddressWorksAtOnceOnANodeThatLags(t *testing.T) {
	eachSite(t, databaseServers(), func(t *testing.T, s *site) {
		ann, far := s.User("ann"), s.far.Anonymous()
		id := ann.Create(fields{"title": "One", "content": "First", "visible": "followers"}).ID
		for round := range 3 {
			viewer := s.User(fmt.Sprint("viewer", round))
			s.Sync()
			viewer.On(s.far).Get(detailOf(id)).Want(http.StatusNotFound)
			viewer.Relate("follow", "ann")
			ann.Relate("approve", fmt.Sprint("viewer", round))
			far.Get(viewer.Detail(id).ContentURL).Want(http.StatusOK)

			content := fmt.Sprint("Revision ", round)
			ann.Edit(id, fields{"content": content})
			equal(t, "the body", string(far.Get(viewer.Detail(id).ContentURL).Want(http.StatusOK).Body), content)
			ann.AddImage(id)
			far.Get(viewer.Detail(id).Images[0]).Want(http.StatusOK)
			ann.Edit(id, fields{"visible": "private"})
			far.Get(ann.Detail(id).Images[0]).Want(http.StatusOK)
			ann.Edit(id, fields{"visible": "followers"})
		}
	})
}

func TestAnImageGoesWithItsPostOnEveryNode(t *testing.T) {
	eachSite(t, eachDatabase(), func(t *testing.T, s *site) {
		ann := s.User("ann")
		id := ann.Publish("Illustrated").ID
		image := ann.AddImage(id)
		want := func(status int) {
			t.Helper()
			s.everywhere(func(n *node) { n.Anonymous().Get(image).Want(status) })
		}
		want(http.StatusOK)
		s.Admin().Post("admin/posts/"+id+"/takedown", nil).Want(http.StatusNoContent)
		want(http.StatusNotFound)
		s.Admin().Post("admin/posts/"+id+"/restore", nil).Want(http.StatusNoContent)
		want(http.StatusOK)

		ann.Edit(id, fields{"visible": "private"})
		want(http.StatusNotFound)
		image = ann.Detail(id).Images[0]
		want(http.StatusOK)
		ann.Edit(id, fields{"visible": "public"})
		ann.Edit(id, fields{"visible": "private"})
		want(http.StatusNotFound)
		image = ann.Detail(id).Images[0]
		want(http.StatusOK)
		ann.Delete("knowposts/" + id).Want(http.StatusNoContent)
		want(http.StatusNotFound)
	})
}
