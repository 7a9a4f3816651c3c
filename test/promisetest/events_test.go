package promisetest

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tierfeed/tierfeed/internal/events"
	"github.com/tierfeed/tierfeed/test/apptest"
)

// TestEachChangeHasOneEventAndARepeatNone sends each request twice, to each node in turn.
func TestEachChangeHasOneEventAndARepeatNone(t *testing.T) {
	eachSite(t, eachDatabase(), func(t *testing.T, s *site) {
		c := newCast(t, s, 0)
		ann, bob, service := c.ann.client, c.bob.client, s.Service().On(s.far)
		c.admin.Me()
		c.moderator.Me()
		post := c.ann.Publish("secret-title").ID
		made := c.bob.Comment(post, "secret-comment").ID
		c.cat.Reply(comment{PostID: post, ID: made}, "Goes with its post")
		places := strings.NewReplacer("%p", post, "%c", made, "%a", c.ann.id, "%b", c.bob.id)
		cursor := ""
		news := func() string {
			s.Sync()
			answer := service.Get("events" + cursor).Want(http.StatusOK)
			if strings.Contains(string(answer.Body), "secret-") {
				t.Errorf("an event has text: %s", answer.Body)
			}
			page := apptest.As[apptest.Listing[events.Output]](answer)
			cursor = "?after=" + page.NextCursor
			return strings.Join(shown(page.Items, func(e events.Output) string { return string(e.Type) }), " ")
		}
		news()
		for _, step := range []struct {
			by      *client
			request string
			body    any
			want    string
		}{
			{bob.With("Idempotency-Key", "key"), "POST knowposts/%p/comments", fields{"content": "secret-text"}, "comment.created"},
			{bob, "PATCH comments/%c", fields{"content": "secret-edit"}, "comment.updated"},
			{ann, "PATCH comments/%c", fields{"content": "Refused"}, ""},
			{ann, "POST action/like", apptest.CommentEntity(made), "reaction.created"},
			{ann, "POST action/unlike", apptest.CommentEntity(made), "reaction.deleted"},
			{ann, "POST comments/%c/report", because("secret-reason"), "report.created"},
			{c.moderator, "POST admin/comments/%c/dismiss", nil, "report.updated"},
			{c.moderator, "POST admin/comments/%c/takedown", because("secret-rule"), "comment.taken_down"},
			{c.moderator, "POST admin/comments/%c/restore", nil, "comment.restored"},
			{bob, "DELETE comments/%c", nil, "comment.deleted"},
			{ann, "PATCH profile", fields{"approveFollows": true}, "user.updated"},
			{bob, "POST relation/follow?toUserId=%a", nil, "follow.requested"},
			{ann, "POST relation/approve?toUserId=%b", nil, "follow.created"},
			{ann, "POST relation/remove?toUserId=%b", nil, "follow.deleted"},
			{ann, "POST relation/block?toUserId=%b", nil, "block.created"},
			{ann, "POST relation/unblock?toUserId=%b", nil, "block.deleted"},
			{c.admin, "PUT spaces/empty", fields{"read": "anyone"}, "space.created"},
			{c.admin, "DELETE spaces/empty", nil, "space.deleted"},
			{c.admin, "PUT spaces/club", fields{"read": "anyone", "name": "secret-name"}, "space.created"},
			{ann, "PATCH knowposts/%p", fields{"space": "club"}, "post.updated"},
			{bob, "PUT spaces/club/members/%b", nil, "member.created"},
			{c.admin, "PUT spaces/club/members/%b", fields{"role": "moderator"}, "member.updated"},
			{c.admin, "PUT spaces/club", fields{"read": "members"}, "space.updated"},
			{bob, "DELETE spaces/club/members/%b", nil, "member.deleted"},
			{ann, "PATCH knowposts/%p", fields{"visible": "followers"}, "post.updated"},
			{c.moderator, "POST admin/posts/%p/takedown", nil, "post.taken_down"},
			{c.moderator, "POST admin/posts/%p/restore", nil, "post.restored"},
			{c.moderator, "PUT admin/users/%a", fields{"suspended": true}, "user.taken_down"},
			{c.moderator, "PUT admin/users/%a", fields{"suspended": false}, "user.restored"},
			{c.admin, "DELETE admin/users/%b", nil, "user.deleted"},
			{ann, "DELETE knowposts/%p", nil, "post.deleted"},
		} {
			method, path, _ := strings.Cut(places.Replace(step.request), " ")
			step.by.Do(method, path, step.body)
			step.by.On(s.far).Do(method, path, step.body)
			// What a job does to finish a change has no event of its own.
			must(t, s.Writer.CleanUpNow(t.Context()))
			if got := news(); got != step.want {
				t.Errorf("%s with %v has the events %q, want %q", step.request, step.body, got, step.want)
			}
		}
	})
}
