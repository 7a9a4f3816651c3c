package promisetest

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tierfeed/tierfeed/test/apptest"
)

type notification = apptest.Notification

func TestNotifications(t *testing.T) {
	shareSites(t,
		subtest{"each kind reaches its reader", eachKindNotifies},
		subtest{"one comment gives one person one entry", oneCommentOneEntry},
		subtest{"like, unlike, like is told once", likeUnlikeLike},
		subtest{"reactions and follows are grouped", groupedNotifications},
		subtest{"what came after upTo stays unread", readUpTo},
		subtest{"a mention tells nobody who can't read the post", mentionsNeedAccess},
		subtest{"they go while their subject can't be seen", notificationsFollowAccess},
		subtest{"none cross a block or come from a suspended user", noneAcrossBlocks},
		subtest{"unread stops at 100", unreadStopsAt100},
		subtest{"another node shows one within a second", notifiedWithinASecond},
		subtest{"one that moves to the top during a read is on the page", movingNotification(func(reader apptest.Client) int {
			return len(apptest.As[struct{ Items []notification }](reader.Get("notifications?size=50").Want(http.StatusOK)).Items)
		})},
		subtest{"and in the unread count", movingNotification(apptest.Client.Unread)},
		subtest{"an import makes none", importNotifiesNobody},
		subtest{"they are kept for 90 days", notificationsExpire},
	)
}

// summary is such as "reaction by cat bob ann +2 (read)".
func summary(n notification) string {
	text := n.Kind
	if len(n.Actors) > 0 {
		text += " by " + strings.Join(shown(n.Actors, profileID), " ")
	}
	if n.ActorCount != len(n.Actors) {
		text += fmt.Sprintf(" %+d", n.ActorCount-len(n.Actors))
	}
	if !n.Unread {
		text += " (read)"
	}
	return text
}

// wantNotified compares a user's notifications on every node, and the unread count with them.
func (s *site) wantNotified(reader person, want ...string) {
	s.t.Helper()
	wantAll(s, reader.client, "notifications?size=3", summary, want...)
	unread := len(want) - strings.Count(strings.Join(want, ""), "(read)")
	s.everywhere(func(n *node) {
		s.t.Helper()
		equal(s.t, "the unread count", reader.On(n).Unread(), unread)
	})
}

func firstNotifications(reader *client) apptest.Listing[notification] {
	return apptest.As[apptest.Listing[notification]](reader.Get("notifications").Want(http.StatusOK))
}

func readAll(t *testing.T, reader person) {
	act(t, reader.client, "notifications/read", fields{"upTo": firstNotifications(reader.client).HeadCursor})
}

// beginDay moves the clock to the next day's start, so that follows fall on one day.
func (s *site) beginDay() {
	now := s.Config.Now()
	s.advance(now.Truncate(day).Add(day).Sub(now))
}

func react(p person, entity fields, kind string) {
	entity["kind"] = kind
	p.Post("action/react", entity).Want(http.StatusOK)
}

func eachKindNotifies(t *testing.T, c *cast) {
	c.wantNotified(c.ann)
	post := c.ann.Publish("Mine").ID
	own := c.ann.CreateComment(post, fields{"content": "Own", "mentions": []string{c.ann.id, "nobody"}})
	c.ann.React("like", post)
	c.bob.React("fav", post)
	react(c.bob, apptest.Entity(post), "down")
	c.wantNotified(c.ann)

	long := c.bob.Comment(post, strings.Repeat("长", 141))
	theirs := c.cat.Create(fields{"title": "Theirs", "description": "About you", "mentions": []string{c.ann.id}}).ID
	asked := c.ann.Comment(theirs, "Why?")
	answer := c.cat.Reply(asked, "Because")
	react(c.bob, apptest.CommentEntity(own.ID), "🎉")
	c.bob.Relate("follow", c.ann.id)
	c.ann.Patch("profile", fields{"approveFollows": true}).Want(http.StatusOK)
	c.cat.Relate("follow", c.ann.id)
	act(t, c.moderator, "admin/posts/"+post+"/takedown", because("Off topic"))

	line := func(parts ...string) string { return strings.Join(parts, "|") }
	wantAll(c.site, c.ann.client, "notifications", func(n notification) string { return line(summary(n), n.PostID, n.CommentID, n.Title, n.Excerpt) },
		line("takedown", post, "", "Mine", "Off topic"),
		line("follow_request by "+c.cat.id, "", "", "", ""),
		line("follow by "+c.bob.id, "", "", "", ""),
		line("reaction by "+c.bob.id, post, own.ID, "Mine", "Own"),
		line("reply by "+c.cat.id, theirs, answer.ID, "Theirs", "Because"),
		line("mention by "+c.cat.id, theirs, "", "Theirs", "About you"),
		line("comment by "+c.bob.id, post, long.ID, "Mine", strings.Repeat("长", 140)),
	)
	act(t, c.moderator, "admin/comments/"+answer.ID+"/takedown", because("Rude"))
	c.wantNotified(c.cat, "takedown", "comment by "+c.ann.id)
}

func oneCommentOneEntry(t *testing.T, c *cast) {
	post := c.ann.Publish("Mine").ID
	mentions := []string{c.ann.id, c.ann.id, c.cat.id}
	made := c.bob.CreateComment(post, fields{"content": "All three", "replyTo": c.ann.Comment(post, "Own").ID, "mentions": mentions})
	c.wantNotified(c.ann, "reply by "+c.bob.id)
	c.wantNotified(c.cat, "mention by "+c.bob.id)
	readAll(t, c.cat)
	dan := c.person("dan")
	for _, again := range [][]string{{}, append(mentions, dan.id)} {
		c.bob.Patch("comments/"+made.ID, fields{"content": "Edited", "mentions": again}).Want(http.StatusNoContent)
	}
	c.wantNotified(c.ann, "reply by "+c.bob.id)
	c.wantNotified(c.cat, "mention by "+c.bob.id+" (read)")
	c.wantNotified(dan, "mention by "+c.bob.id)
}

func likeUnlikeLike(t *testing.T, c *cast) {
	c.beginDay()
	post, liked, followed := c.ann.Publish("Liked").ID, "reaction by "+c.bob.id, "follow by "+c.bob.id
	c.wantNotified(c.ann)
	c.bob.React("like", post)
	c.wantNotified(c.ann, liked)
	c.bob.React("unlike", post)
	c.wantNotified(c.ann)
	c.bob.React("like", post)
	c.bob.React("like", post)
	c.wantNotified(c.ann, liked)

	c.bob.Relate("follow", c.ann.id)
	readAll(t, c.ann)
	c.bob.Relate("unfollow", c.ann.id)
	c.wantNotified(c.ann, liked+" (read)")
	c.bob.Relate("follow", c.ann.id)
	c.bob.React("unlike", post)
	c.bob.React("like", post)
	c.wantNotified(c.ann, followed+" (read)", liked+" (read)")
	c.bob.Relate("block", c.ann.id)
	c.bob.Relate("unblock", c.ann.id)
	c.wantNotified(c.ann, liked+" (read)")
	c.bob.Relate("follow", c.ann.id)
	c.wantNotified(c.ann, followed+" (read)", liked+" (read)")

	// Nor can someone repeat it by hiding among other people's reactions, or by changing kinds.
	c.cat.React("like", post)
	readAll(t, c.ann)
	react(c.bob, apptest.Entity(post), "down")
	c.bob.React("like", post)
	c.everywhere(func(n *node) { equal(t, "the unread count", c.ann.On(n).Unread(), 0) })
}

func groupedNotifications(t *testing.T, c *cast) {
	c.beginDay()
	post, dan, eve := c.ann.Publish("Liked").ID, c.person("dan"), c.person("eve")
	for _, p := range []person{c.bob, c.cat, dan, eve} {
		p.React("like", post)
		p.Relate("follow", c.ann.id)
	}
	react(eve, apptest.Entity(post), "🎉")
	latest := fmt.Sprintf(" by %s %s %s", eve.id, dan.id, c.cat.id)
	c.wantNotified(c.ann, "follow"+latest+" +1", "reaction"+latest+" +1")
	readAll(t, c.ann)

	// Eve still has her other reaction.
	eve.React("unlike", post)
	c.bob.React("unlike", post)
	c.wantNotified(c.ann, "follow"+latest+" +1 (read)", "reaction"+latest+" (read)")
	fay := c.person("fay")
	fay.React("like", post)
	c.beginDay()
	fay.Relate("follow", c.ann.id)
	c.wantNotified(c.ann, "follow by "+fay.id, fmt.Sprintf("reaction by %s %s %s +1", fay.id, eve.id, dan.id), "follow"+latest+" +1 (read)")
}

func readUpTo(t *testing.T, c *cast) {
	post, bobs, cats := c.ann.Publish("Mine").ID, "comment by "+c.bob.id, "comment by "+c.cat.id
	empty := firstNotifications(c.ann.client).HeadCursor
	c.bob.Comment(post, "Seen")
	seen := firstNotifications(c.ann.client).HeadCursor
	c.cat.Comment(post, "Later")
	c.wantNotified(c.ann, cats, bobs)
	// An older cursor does not make anything unread again.
	for _, upTo := range []string{seen, seen, empty} {
		act(t, c.ann.On(c.far), "notifications/read", fields{"upTo": upTo})
		c.wantNotified(c.ann, cats, bobs+" (read)")
	}
}

func mentionsNeedAccess(t *testing.T, c *cast) {
	c.bob.Relate("follow", c.ann.id)
	both, space, mention := []string{c.bob.id, c.cat.id}, c.space("club", "members", c.ann, c.bob), "mention by "+c.ann.id
	c.wantNotified(c.bob)
	c.ann.Create(fields{"title": "Private", "visible": "private", "mentions": both})
	draft := c.ann.Create(fields{"title": "Draft", "draft": true, "space": space, "mentions": both}).ID
	c.wantNotified(c.bob)
	post := c.ann.Create(fields{"title": "For followers", "visible": "followers", "mentions": both}).ID
	c.ann.CreateComment(post, fields{"content": "Look", "mentions": both})
	act(t, c.ann.client, "knowposts/"+draft+"/publish", nil)
	c.wantNotified(c.bob, mention, mention, mention)
	c.wantNotified(c.cat)
}

func notificationsFollowAccess(t *testing.T, c *cast) {
	space, stays := c.space("club", "anyone", c.ann), "follow by "+c.cat.id
	post := c.ann.Create(fields{"title": "Theirs", "space": space, "mentions": []string{c.bob.id}}).ID
	c.cat.Relate("follow", c.bob.id)
	own := c.bob.Comment(post, "Own")
	reply := c.cat.Reply(own, "Reply")
	c.cat.Post("action/like", apptest.CommentEntity(own.ID)).Want(http.StatusOK)
	for _, hide := range []func(on bool){
		func(on bool) {
			c.ann.Edit(post, fields{"visible": map[bool]string{true: "private", false: "public"}[on]})
		},
		func(on bool) {
			c.admin.PutSpace(space, fields{"read": map[bool]string{true: "members", false: "anyone"}[on]})
		},
		func(on bool) {
			act(t, c.moderator, "admin/posts/"+post+map[bool]string{true: "/takedown", false: "/restore"}[on], nil)
		},
		func(on bool) { c.moderator.Suspend(c.ann.id, on) },
		func(on bool) { c.ann.Relate(map[bool]string{true: "block", false: "unblock"}[on], c.bob.id) },
	} {
		c.wantNotified(c.bob, "reaction by "+c.cat.id, "reply by "+c.cat.id, stays, "mention by "+c.ann.id)
		hide(true)
		c.wantNotified(c.bob, stays)
		hide(false)
	}
	c.cat.Delete("comments/" + reply.ID).Want(http.StatusNoContent)
	c.wantNotified(c.bob, "reaction by "+c.cat.id, stays, "mention by "+c.ann.id)
	c.ann.Delete("knowposts/" + post).Want(http.StatusNoContent)
	c.wantNotified(c.bob, stays)
}

func noneAcrossBlocks(t *testing.T, c *cast) {
	post, elsewhere := c.ann.Publish("Mine").ID, c.cat.Publish("Neutral ground").ID
	c.cat.React("like", post)
	c.bob.React("like", post)
	c.bob.Comment(post, "Hello")
	before, without := []string{"comment by " + c.bob.id, "reaction by " + c.bob.id + " " + c.cat.id}, "reaction by "+c.cat.id
	c.wantNotified(c.ann, before...)
	c.moderator.Suspend(c.bob.id, true)
	c.wantNotified(c.ann, without)
	c.moderator.Suspend(c.bob.id, false)
	for _, sides := range [][2]person{{c.ann, c.bob}, {c.bob, c.ann}} {
		c.wantNotified(c.ann, before...)
		sides[0].Relate("block", sides[1].id)
		c.bob.CreateComment(elsewhere, fields{"content": "Across the block", "mentions": []string{c.ann.id}})
		c.wantNotified(c.ann, without)
		sides[0].Relate("unblock", sides[1].id)
	}
	c.wantNotified(c.ann, before...)
}

func unreadStopsAt100(t *testing.T, c *cast) {
	post := c.ann.Publish("Mine").ID
	c.cat.Comment(post, "Buried")
	for _, answer := range together(t, 105, func(int) (*apptest.Response, error) {
		return c.bob.Unchecked().Try(http.MethodPost, "knowposts/"+post+"/comments", fields{"content": "More"})
	}) {
		answer.Want(http.StatusCreated)
	}
	c.everywhere(func(n *node) {
		equal(t, "the unread count", c.ann.On(n).Unread(), 100)
		equal(t, "the entries", len(apptest.All[notification](c.ann.On(n).Unchecked(), "notifications?size=50")), 106)
	})
	c.ann.Relate("block", c.bob.id)
	c.wantNotified(c.ann, "comment by "+c.cat.id)
}

func notifiedWithinASecond(t *testing.T, c *cast) {
	post := c.ann.Publish("Mine").ID
	c.wantNotified(c.ann)
	c.bob.React("like", post)
	time.Sleep(staleLimit)
	equal(t, "the unread count", c.ann.On(c.far).Unread(), 1)
}

func importNotifiesNobody(t *testing.T, c *cast) {
	post := c.ann.Publish("Mine").ID
	must(t, c.tryImport(
		fmt.Sprintf(`{"type":"comment","id":"7","post":%q,"author":%q,"content":"Imported"}`, post, c.bob.id),
		fmt.Sprintf(`{"type":"like","post":%q,"user":%q}`, post, c.bob.id),
		fmt.Sprintf(`{"type":"follow","user":%q,"target":%q}`, c.bob.id, c.ann.id),
	))
	c.wantThread(c.anonymous, post, "Imported")
	c.wantNotified(c.ann)
}

func notificationsExpire(t *testing.T, c *cast) {
	post := c.ann.Publish("Mine").ID
	c.bob.Comment(post, "Old")
	c.advance(89 * day)
	c.cat.Comment(post, "New")
	must(t, c.Writer.ExpireNotificationsNow(t.Context()))
	c.wantNotified(c.ann, "comment by "+c.cat.id, "comment by "+c.bob.id)
	c.advance(2 * day)
	must(t, c.Writer.ExpireNotificationsNow(t.Context()))
	c.wantNotified(c.ann, "comment by "+c.cat.id)
}

// The far node has only the top of the list, and loads the rest before the log tells it of the moves.
// One entry moves out of the rest, and one within the top.
func movingNotification(count func(reader apptest.Client) int) func(*testing.T, *cast) {
	return func(t *testing.T, c *cast) {
		const comments = 40
		for i := range 3 {
			author := c.person(fmt.Sprint("author", i))
			post := author.Publish("Liked").ID
			c.bob.React("like", post)
			for _, answer := range together(t, comments, func(int) (*apptest.Response, error) {
				return c.bob.Unchecked().Try(http.MethodPost, "knowposts/"+post+"/comments", fields{"content": "Later"})
			}) {
				answer.Want(http.StatusCreated)
			}
			recent := author.Publish("Liked later").ID
			c.bob.React("like", recent)
			c.Sync()
			reader := author.On(c.far).Unchecked()
			reader.Get("notifications?size=1").Want(http.StatusOK)
			c.cat.Unchecked().React("like", post)
			c.cat.Unchecked().React("like", recent)
			equal(t, "the entries", count(*reader), comments+2)
		}
	}
}
