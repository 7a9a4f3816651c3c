package promisetest

import (
	"net/http"
	"strings"
	"testing"

	"github.com/tierfeed/tierfeed/test/apptest"
	"github.com/tierfeed/tierfeed/test/testenv"
)

func TestGone(t *testing.T) {
	shareSites(t,
		subtest{"deleted comments leave no text", deletedCommentsLeaveNoText},
		subtest{"a deleted space leaves no text", deletedSpaceLeavesNoText},
		subtest{"an erased user leaves nothing but placeholders", erasedUserLeavesNothing},
		subtest{"a user's export has only what its reader may have", userExportIsLimited},
		subtest{"a report's copy goes 90 days after it is closed", copyGoesAfter90Days},
	)
}

// wantKept checks that the search of wantGone finds each text.
func (s *site) wantKept(texts ...string) {
	s.t.Helper()
	for _, text := range texts {
		if len(s.tablesHolding(text)) == 0 {
			s.t.Fatalf("no table has %q", text)
		}
	}
}

// wantGone does the work of the next minute, and searches the tables and an export.
func (s *site) wantGone(texts ...string) {
	s.t.Helper()
	tidy(s.t, s.Node)
	exported := string(s.export())
	for _, text := range texts {
		equal(s.t, "the tables with "+text, s.tablesHolding(text), nil)
		equal(s.t, "the export has "+text, strings.Contains(exported, text), false)
	}
}

// wantScrubbed searches SQLite's pages too. It is for texts that are not ids, which stay in the log.
func (s *site) wantScrubbed(texts ...string) {
	s.t.Helper()
	if s.wantGone(texts...); s.kind != testenv.SQLite {
		return
	}
	eventually(s.t, "a scrub is whole", func() bool { return s.Store.Scrub(s.t.Context()) == nil })
	stored := string(sqliteBytes(s.t, s.Config.Data))
	for _, text := range texts {
		equal(s.t, "the file has "+text, strings.Contains(stored, text), false)
	}
}

func deletedCommentsLeaveNoText(t *testing.T, c *cast) {
	post, other := c.ann.Publish("Stays").ID, c.ann.Publish("Goes").ID
	parent := c.bob.With("Idempotency-Key", "key").CreateComment(post, fields{"content": "gone-parent", "custom": fields{"a": "gone-custom"}})
	edited, down := c.cat.Reply(parent, "gone-version"), c.bob.Comment(post, "gone-taken-down")
	c.cat.Reply(c.bob.Comment(other, "gone-with-post"), "gone-reply")
	texts := []string{"gone-parent", "gone-custom", "gone-version", "gone-taken-down", "gone-with-post", "gone-reply"}
	c.wantKept(texts...)

	act(t, c.moderator, "admin/comments/"+down.ID+"/takedown", nil)
	c.cat.Patch("comments/"+edited.ID, fields{"content": "Edited"}).Want(http.StatusNoContent)
	for _, path := range []string{"comments/" + parent.ID, "comments/" + down.ID, "knowposts/" + other} {
		c.ann.Delete(path).Want(http.StatusNoContent)
	}
	c.wantScrubbed(texts...)
	c.wantThread(c.anonymous, post, "deleted", "Edited")
}

func deletedSpaceLeavesNoText(t *testing.T, c *cast) {
	space := c.space("brief", "anyone", c.ann)
	c.admin.PutSpace(space, fields{"name": "gone-name", "description": "gone-purpose", "custom": fields{"a": "gone-setting"}})
	texts := []string{"gone-name", "gone-purpose", "gone-setting"}
	c.wantKept(texts...)
	wantAll(c.site, c.ann.client, "spaces?mine=true", func(s apptest.Space) string { return s.Name }, "gone-name")
	c.admin.Delete("spaces/" + space).Want(http.StatusNoContent)
	c.wantStatus(c.ann.client, "spaces/"+space, http.StatusNotFound)

	// Its members are not those of a new space with the same id.
	c.admin.PutSpace(space, fields{"read": "members"})
	c.wantStatus(c.ann.client, "spaces/"+space, http.StatusNotFound)
	wantAll(c.site, c.ann.client, "spaces?mine=true", func(s apptest.Space) string { return s.Name })
	c.wantScrubbed(texts...)
}

func erasedUserLeavesNothing(t *testing.T, c *cast) {
	gone, space := c.person("the-erased-one"), c.space("club", "anyone", c.ann)
	for _, p := range []person{gone, c.ann} {
		p.Patch("profile", fields{"approveFollows": true}).Want(http.StatusOK)
	}
	c.admin.PutMember(space, gone.id, "moderator")
	post := c.ann.Create(fields{"title": "Stays", "space": space}).ID
	theirs := gone.Create(fields{"title": "erased-title", "content": "erased-body", "space": space, "mentions": []string{c.bob.id}}).ID
	c.ann.Create(fields{"title": "Later", "draft": true, "mentions": []string{gone.id}})
	c.bob.Comment(theirs, "erased-with-post")
	top := gone.Comment(post, "erased-comment")
	answer := c.bob.CreateComment(post, fields{"content": "Answer", "replyTo": top.ID, "mentions": []string{gone.id}})
	gone.Reply(answer, "erased-reply")
	react(gone, apptest.Entity(post), "🎉")
	react(gone, apptest.CommentEntity(answer.ID), "like")
	react(c.bob, apptest.CommentEntity(top.ID), "like")
	gone.Relate("follow", c.ann.id)
	gone.Relate("follow", c.bob.id)
	c.bob.Relate("follow", gone.id)
	c.cat.Relate("block", gone.id)
	act(t, c.bob.client, "comments/"+top.ID+"/report", because("Theirs"))
	act(t, c.bob.client, "knowposts/"+theirs+"/report", because("Theirs"))
	act(t, gone.client, "comments/"+answer.ID+"/report", because("erased-reason"))
	act(t, gone.client, "admin/posts/"+post+"/pin", nil)
	act(t, c.moderator, "admin/posts/"+theirs+"/takedown", nil)
	texts := []string{"erased-title", "erased-body", "erased-with-post", "erased-comment", "erased-reply", "erased-reason"}
	c.wantKept(texts...)

	views := map[string]*client{
		"knowposts/" + post + "/comments": c.anonymous, "spaces/" + space + "/members": c.anonymous,
		"relation/requests": c.ann.client, "relation/blocks": c.cat.client, "notifications": c.bob.client,
		"admin/reports": c.moderator, "admin/reports?status=closed": c.moderator, "admin/cases": c.moderator,
		"admin/takedowns": c.moderator, "admin/audit": c.moderator, "users/" + c.bob.id + "/export": c.bob.client,
	}
	wantNamed := func(want bool) {
		t.Helper()
		c.everywhere(func(n *node) {
			for path, viewer := range views {
				if body := string(viewer.On(n).Get(path).Want(http.StatusOK).Body); strings.Contains(body, "erased-") != want {
					t.Errorf("that %s has the user's id or text should be %t: %s", path, want, body)
				}
			}
		})
	}
	wantNamed(true)
	c.admin.Do(http.MethodDelete, "admin/users/"+gone.id, because("Asked for")).Want(http.StatusNoContent)
	c.wantScrubbed(texts...)
	c.wantGone(gone.id)
	wantNamed(false)

	c.wantThread(c.anonymous, post, "deleted", "Answer")
	c.wantNotified(c.ann, "comment by "+c.bob.id)
	c.wantNotified(c.bob)
	c.wantPeople("followers", c.bob)
	c.everywhere(func(n *node) {
		anyone := c.anonymous.On(n)
		equal(t, "the reactions", anyone.Detail(post).Reactions, map[string]int{"like": 0, "down": 0, "🎉": 0})
		equal(t, "the answer's likes", anyone.Thread(post)[0].Replies[0].LikeCount, 0)
		left := apptest.As[apptest.Space](anyone.Get("spaces/" + space))
		equal(t, "the space's members and posts", []int{left.MemberCount, left.PostCount}, []int{1, 1})
	})
	erasure := apptest.All[apptest.AuditEntry](c.moderator, "admin/audit")[0]
	equal(t, "the erasure's entry", []any{erasure.Action, erasure.UserID, erasure.UserHash != ""}, []any{"erase", "", true})
	c.wantNoDrift()
}

func userExportIsLimited(t *testing.T, c *cast) {
	post := c.ann.Create(fields{"title": "Theirs", "content": "own-copied"}).ID
	act(t, c.bob.client, "knowposts/"+post+"/report", because("Spam"))
	c.ann.Edit(post, fields{"content": "own-public"})
	c.ann.Create(fields{"title": "own-private", "visible": "private"})
	c.ann.Create(fields{"title": "own-draft", "draft": true})
	c.bob.Reply(c.ann.Comment(post, "own-comment"), "bobs-reply")
	c.ann.React("fav", post)
	holds := func(reader *client, of person) (found []string) {
		body := string(reader.Get("users/" + of.id + "/export").Want(http.StatusOK).Body)
		for _, text := range []string{"own-public", "own-comment", "own-private", "own-draft", `"fav"`, "own-copied", "bobs-reply"} {
			if strings.Contains(body, text) {
				found = append(found, text)
			}
		}
		return found
	}
	everything := []string{"own-public", "own-comment", "own-private", "own-draft", `"fav"`}
	equal(t, "her own", holds(c.ann.client, c.ann), everything)
	equal(t, "the service's", holds(c.Service().For(t), c.ann), everything)
	equal(t, "the admin's", holds(c.admin, c.ann), everything[:2])
	equal(t, "the reporter's own", holds(c.bob.client, c.bob), []string{"bobs-reply"})
}

func copyGoesAfter90Days(t *testing.T, c *cast) {
	post := c.ann.Publish("Stays").ID
	ids := map[string]string{}
	for _, text := range []string{"copy-closed", "copy-open"} {
		ids[text] = c.bob.Comment(post, text).ID
		act(t, c.cat.client, "comments/"+ids[text]+"/report", because("Spam"))
		c.bob.Delete("comments/" + ids[text]).Want(http.StatusNoContent)
	}
	c.advance(30 * day)
	act(t, c.moderator, "admin/comments/"+ids["copy-closed"]+"/dismiss", nil)
	c.advance(89 * day)
	tidy(t, c.Node)
	c.wantKept("copy-closed", "copy-open")
	closed := func() string {
		return string(c.moderator.On(c.far).Get("admin/reports?status=closed").Want(http.StatusOK).Body)
	}
	c.Sync()
	equal(t, "the copy is shown", strings.Contains(closed(), "copy-closed"), true)
	c.advance(2 * day)
	c.wantScrubbed("copy-closed")
	c.wantKept("copy-open")
	c.Sync()
	equal(t, "the copy is shown", strings.Contains(closed(), "copy-closed"), false)
}
