package promisetest

import (
	"net/http"
	"testing"

	"github.com/tierfeed/tierfeed/test/apptest"
)

func TestFollowers(t *testing.T) {
	shareSites(t,
		subtest{"a new follower is never shown old posts", newFollowerSeesNothingOld},
		subtest{"removal shows on both sides and ends access", removalEndsAccess},
		subtest{"a request is no follow", requestIsNoFollow},
		subtest{"suspended users are in no list of people", suspendedUsersAreUnlisted},
	)
}

func forFollowers(author person) string {
	return author.Create(fields{"title": "For followers", "content": "Secret", "visible": "followers"}).ID
}

// wantReads checks that of an author's posts for followers, a viewer has these and not the others.
func (c *cast) wantReads(viewer, author person, readable []string, others ...string) {
	c.t.Helper()
	c.wantList(viewer.client, "following", readable...)
	c.wantList(viewer.client, "feed?author="+author.id, readable...)
	for _, id := range readable {
		c.wantStatus(viewer.client, detailOf(id), http.StatusOK)
	}
	for _, id := range others {
		c.everywhere(func(n *node) {
			equal(c.t, "the refusals", refusals(viewer.On(n), id), refusals(viewer.On(n), missingID))
		})
	}
}

// wantPeople checks the list and the counter of a user's followers or following.
func (c *cast) wantPeople(kind string, of person, want ...string) {
	c.t.Helper()
	c.everywhere(func(n *node) {
		people := apptest.As[[]apptest.Profile](c.admin.On(n).Get("relation/" + kind + "?userId=" + of.id).Want(http.StatusOK))
		equal(c.t, kind, shown(people, profileID), append([]string{}, want...))
		counts := totals(c.admin.On(n), of.id)
		equal(c.t, "the count of "+kind, map[string]int{"followers": counts.Followers, "following": counts.Followings}[kind], len(want))
	})
}

func (c *cast) wantRelation(of, to person, want apptest.Relation) {
	c.t.Helper()
	c.everywhere(func(n *node) {
		equal(c.t, of.id+" to "+to.id, apptest.As[apptest.Relation](of.On(n).Get("relation/status?toUserId="+to.id).Want(http.StatusOK)), want)
	})
}

func newFollowerSeesNothingOld(t *testing.T, c *cast) {
	old := forFollowers(c.ann)
	c.wantReads(c.bob, c.ann, nil, old)
	c.bob.Relate("follow", c.ann.id)
	c.wantReads(c.bob, c.ann, nil, old)
	recent := forFollowers(c.ann)
	c.ann.Edit(old, fields{"title": "An edit does not make it new"})
	c.wantReads(c.bob, c.ann, []string{recent}, old)
	c.bob.Relate("unfollow", c.ann.id)
	c.bob.Relate("follow", c.ann.id)
	c.wantReads(c.bob, c.ann, nil, old, recent)
	c.ann.Relate("approve", c.bob.id)
	c.wantReads(c.bob, c.ann, []string{recent, old})
}

func removalEndsAccess(t *testing.T, c *cast) {
	c.bob.Relate("follow", c.ann.id)
	c.ann.Relate("approve", c.bob.id)
	id := forFollowers(c.ann)
	address := c.bob.Detail(id).ContentURL
	c.wantReads(c.bob, c.ann, []string{id})
	c.wantStatus(c.anonymous, address, http.StatusOK)
	c.wantPeople("followers", c.ann, c.bob.id)
	c.wantPeople("following", c.bob, c.ann.id)
	c.wantRelation(c.bob, c.ann, apptest.Relation{Following: true})
	c.wantRelation(c.ann, c.bob, apptest.Relation{FollowedBy: true, Approved: true})

	c.ann.Relate("remove", c.bob.id)
	c.wantReads(c.bob, c.ann, nil, id)
	c.wantStatus(c.anonymous, address, http.StatusNotFound)
	c.wantPeople("followers", c.ann)
	c.wantPeople("following", c.bob)
	c.wantRelation(c.bob, c.ann, apptest.Relation{})
	c.wantRelation(c.ann, c.bob, apptest.Relation{})

	// The approval went with the follow.
	c.bob.Relate("follow", c.ann.id)
	c.wantReads(c.bob, c.ann, nil, id)
}

func requestIsNoFollow(t *testing.T, c *cast) {
	c.ann.Patch("profile", fields{"approveFollows": true}).Want(http.StatusOK)
	wantAll(c.site, c.ann.client, "relation/requests", profileID)
	c.bob.Relate("follow", c.ann.id)
	c.cat.Relate("follow", c.ann.id)
	id := forFollowers(c.ann)
	wantAll(c.site, c.ann.client, "relation/requests?size=1", profileID, c.cat.id, c.bob.id)
	c.wantRelation(c.bob, c.ann, apptest.Relation{Requested: true})
	c.wantPeople("followers", c.ann)
	c.wantPeople("following", c.bob)
	c.wantReads(c.bob, c.ann, nil, id)

	c.ann.Relate("approve", c.bob.id)
	c.ann.Patch("profile", fields{"approveFollows": false}).Want(http.StatusOK)
	wantAll(c.site, c.ann.client, "relation/requests", profileID, c.cat.id)
	c.wantReads(c.bob, c.ann, []string{id})
	c.wantPeople("followers", c.ann, c.bob.id)

	// The follow dates from now, not from the request.
	c.cat.Relate("follow", c.ann.id)
	wantAll(c.site, c.ann.client, "relation/requests", profileID)
	c.wantPeople("followers", c.ann, c.cat.id, c.bob.id)
	c.wantReads(c.cat, c.ann, nil, id)
}

func suspendedUsersAreUnlisted(t *testing.T, c *cast) {
	id, space := c.ann.Publish("Liked").ID, c.space("club", "anyone", c.bob, c.cat)
	for _, p := range []person{c.bob, c.cat} {
		p.React("like", id)
		p.Relate("follow", c.ann.id)
	}
	want := func(ids ...string) {
		t.Helper()
		wantAll(c.site, c.ann.client, "knowposts/"+id+"/likes?size=1", profileID, ids...)
		wantAll(c.site, c.anonymous, "spaces/"+space+"/members?size=1", profileID, ids...)
		c.everywhere(func(n *node) {
			followers := apptest.As[[]apptest.Profile](c.ann.On(n).Get("relation/followers?userId=" + c.ann.id))
			equal(t, "the followers", shown(followers, profileID), ids)
		})
	}
	want(c.cat.id, c.bob.id)
	c.moderator.Suspend(c.cat.id, true)
	want(c.bob.id)
	wantAll(c.site, c.moderator, "admin/users?suspended=true", profileID, c.cat.id)
	c.moderator.Suspend(c.cat.id, false)
	want(c.cat.id, c.bob.id)
	wantAll(c.site, c.moderator, "admin/users?suspended=true", profileID)
}
