package promisetest

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/tierfeed/tierfeed/test/apptest"
)

// Each subtest leaves no open report behind.
func TestModerationCannotBeDodged(t *testing.T) {
	shareSites(t,
		subtest{"a report of a draft is not the copy of the post", draftCopyIsApart},
		subtest{"reports and takedowns follow a post that moves", reportsFollowAMove},
		subtest{"a move undoes no lock or takedown", moveUndoesNothing},
		subtest{"a block hides no comment from a moderator", moderatorReadsAcrossBlock},
		subtest{"a follower can report what they read before a block", reportAfterBlock},
	)
}

func draftCopyIsApart(t *testing.T, c *cast) {
	post := c.ann.Create(fields{"title": "Kittens", "draft": true}).ID
	act(t, c.ann.client, "knowposts/"+post+"/report", because("Mine"))
	c.ann.Edit(post, fields{"title": "Abuse"})
	act(t, c.ann.client, "knowposts/"+post+"/publish", nil)
	act(t, c.bob.client, "knowposts/"+post+"/report", because("Abuse"))
	wantAll(c.site, c.moderator, "admin/reports", func(r report) string { return r.Copy.Title }, "Abuse", "Kittens")
	act(t, c.moderator, "admin/posts/"+post+"/dismiss", nil)
}

func reportsFollowAMove(t *testing.T, c *cast) {
	from, to := c.space("from", "anyone"), c.space("to", "anyone")
	former, next := c.person("former"), c.person("next")
	c.admin.PutMember(from, former.id, "moderator")
	c.admin.PutMember(to, next.id, "moderator")
	post := c.ann.Create(fields{"title": "Title", "space": from}).ID
	reported, down := c.cat.Comment(post, "Reported").ID, c.cat.Comment(post, "Down").ID
	act(t, c.bob.client, "knowposts/"+post+"/report", because("The post"))
	act(t, c.bob.client, "comments/"+reported+"/report", because("The comment"))
	act(t, former.client, "admin/comments/"+down+"/takedown", nil)
	c.ann.Edit(post, fields{"space": to})
	tidy(t, c.Node)

	commentID := func(entry apptest.Case) string { return entry.CommentID }
	wantAll(c.site, next.client, "admin/reports", reportReason, "The comment", "The post")
	wantAll(c.site, next.client, "admin/cases", commentID, "", reported)
	wantAll(c.site, next.client, "admin/takedowns", commentID, down)
	equal(t, "the cases left behind", apptest.As[struct{ OpenCount int }](former.Get("admin/cases").Want(http.StatusOK)).OpenCount, 0)
	act(t, next.client, "admin/posts/"+post+"/dismiss", nil)
	act(t, next.client, "admin/comments/"+reported+"/dismiss", nil)
}

func moveUndoesNothing(t *testing.T, c *cast) {
	from, own := c.space("from", "anyone"), c.space("own", "anyone")
	c.admin.PutMember(own, c.ann.id, "moderator")
	locked, down := c.ann.Create(fields{"title": "Locked", "space": from}).ID, c.ann.Create(fields{"title": "Down", "space": from}).ID
	c.moderator.Edit(locked, fields{"locked": true})
	act(t, c.moderator, "admin/posts/"+down+"/takedown", nil)
	c.ann.Patch("knowposts/"+locked, fields{"locked": false, "space": own}).WantError(http.StatusForbidden)
	c.ann.Patch("knowposts/"+down, fields{"space": own}).WantError(http.StatusForbidden)
	c.moderator.Edit(locked, fields{"space": own})
}

func moderatorReadsAcrossBlock(t *testing.T, c *cast) {
	space := c.space("space", "anyone")
	c.admin.PutMember(space, c.cat.id, "moderator")
	inside, outside := c.ann.Create(fields{"title": "Inside", "space": space}).ID, c.ann.Publish("Outside").ID
	c.bob.Comment(inside, "Abuse")
	c.bob.Comment(outside, "Abuse")
	c.bob.Relate("block", c.cat.id)
	status := func(comment apptest.Comment) string { return comment.Status }
	wantAll(c.site, c.cat.client, "knowposts/"+inside+"/comments", status, "published")
	wantAll(c.site, c.cat.client, "knowposts/"+outside+"/comments", status, "hidden")
}

func reportAfterBlock(t *testing.T, c *cast) {
	publish := func() string { return c.ann.Create(fields{"title": "Abuse", "visible": "followers"}).ID }
	before := publish()
	c.bob.Relate("follow", c.ann.id)
	read := publish()
	c.ann.Relate("block", c.bob.id)
	c.cat.Relate("block", c.ann.id)
	after := publish()
	act(t, c.bob.client, "knowposts/"+read+"/report", because("Abuse"))
	for _, post := range []string{before, after} {
		c.bob.Post("knowposts/"+post+"/report", because("Abuse")).WantError(http.StatusNotFound)
	}
	c.cat.Post("knowposts/"+read+"/report", because("Abuse")).WantError(http.StatusNotFound)
	act(t, c.moderator, "admin/posts/"+read+"/dismiss", nil)
}

func TestPagesGiveNothingAwayAndStaySmall(t *testing.T) {
	shareSites(t,
		subtest{"a page of pins has no hidden post as its head", headIsVisible},
		subtest{"a page of the longest comments ends early", longCommentsEndAPage},
	)
}

func headIsVisible(t *testing.T, c *cast) {
	for range 2 {
		c.ann.Create(fields{"title": "Pinned", "isTop": true})
	}
	list := "feed?size=1&author=" + c.ann.id
	head := c.anonymous.List(list).HeadCursor
	c.ann.Create(fields{"title": "Secret", "space": c.space("club", "members", c.ann)})
	c.everywhere(func(n *node) { equal(t, "the head", c.anonymous.On(n).List(list).HeadCursor, head) })
}

func longCommentsEndAPage(t *testing.T, c *cast) {
	// Each takes 180 kB as JSON.
	post, longest := c.ann.Publish("Title").ID, "a"+strings.Repeat("\x01", 29_999)
	var ids []string
	for range 14 {
		ids = append(ids, c.admin.Comment(post, longest).ID)
	}
	thread := fmt.Sprintf("knowposts/%s/comments", post)
	equal(t, "the first page", len(apptest.As[apptest.Listing[apptest.Comment]](c.anonymous.Get(thread)).Items), 12)
	wantAll(c.site, c.anonymous, thread, func(comment apptest.Comment) string { return comment.ID }, ids...)
}
