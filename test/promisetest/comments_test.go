package promisetest

import (
	"cmp"
	"flag"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tierfeed/tierfeed/test/apptest"
)

var threadFlag = flag.Int("thread", 600, "top-level comments in the long thread")

type comment = apptest.Comment

func TestComments(t *testing.T) {
	shareSites(t,
		subtest{"replies outlive their comment", repliesOutliveTheirComment},
		subtest{"each removal counts once", eachRemovalCountsOnce},
		subtest{"a hidden comment is counted and shown", hiddenCommentIsCounted},
		subtest{"the count equals the thread after parallel writes", countEqualsThread},
		subtest{"one key makes one comment", oneKeyMakesOneComment},
		subtest{"a walk by likes has each comment once", walkByLikes},
		subtest{"a walk by activity repeats no post", walkByActivity},
		subtest{"long chains and threads are paged", longThreadsArePaged},
		subtest{"text stays text", commentTextStaysText},
	)
}

func commentID(m comment) string { return m.ID }

// outline gives a comment's text, or the status of one that has none.
func outline(m comment) string { return cmp.Or(m.Content, m.Status) }

// wholeThread has each top-level comment followed by all its replies.
func wholeThread(t *testing.T, viewer *client, post string) (all []comment) {
	t.Helper()
	for _, top := range viewer.Thread(post) {
		replies := top.Replies
		if top.ReplyCount > len(replies) {
			replies = apptest.All[comment](viewer, "comments/"+top.ID+"/replies?size=50")
		}
		equal(t, "the replyCount of "+top.ID, top.ReplyCount, len(replies))
		all = append(append(all, top), replies...)
	}
	return all
}

// wantThread compares a thread's outline on every node, and the count with it.
func (s *site) wantThread(viewer *client, post string, want ...string) {
	s.t.Helper()
	s.everywhere(func(n *node) {
		s.t.Helper()
		equal(s.t, "the thread", shown(wholeThread(s.t, viewer.On(n), post), outline), append([]string{}, want...))
		count := len(slices.DeleteFunc(slices.Clone(want), func(entry string) bool { return entry == "deleted" }))
		detail := viewer.On(n).Detail(post)
		equal(s.t, "the detail's commentCount", detail.CommentCount, count)
		equal(s.t, "the item's commentCount", viewer.On(n).List("feed?author=" + detail.AuthorID).Items[0].CommentCount, count)
	})
}

func repliesOutliveTheirComment(t *testing.T, c *cast) {
	post := c.ann.Publish("Discussed").ID
	top := c.bob.Comment(post, "Top")
	first := c.cat.Reply(top, "First")
	second := c.ann.Reply(first, "Second")
	c.wantThread(c.anonymous, post, "Top", "First", "Second")
	c.bob.Delete("comments/" + top.ID).Want(http.StatusNoContent)
	c.wantThread(c.anonymous, post, "deleted", "First", "Second")
	c.cat.Delete("comments/" + first.ID).Want(http.StatusNoContent)
	c.wantThread(c.anonymous, post, "deleted", "Second")
	c.wantStatus(c.anonymous, "comments/"+top.ID, http.StatusOK)
	c.ann.Delete("comments/" + second.ID).Want(http.StatusNoContent)
	c.wantThread(c.anonymous, post)
	c.wantStatus(c.anonymous, "comments/"+top.ID, http.StatusNotFound)
}

func eachRemovalCountsOnce(t *testing.T, c *cast) {
	post := c.ann.Publish("Discussed").ID
	one, two := c.bob.Comment(post, "One").ID, c.bob.Comment(post, "Two").ID
	c.bob.Comment(post, "Three")
	c.wantThread(c.anonymous, post, "One", "Two", "Three")
	for _, deleter := range []person{c.bob, c.bob, c.ann} {
		deleter.Delete("comments/" + one).Want(http.StatusNoContent)
		c.wantThread(c.anonymous, post, "Two", "Three")
	}
	for _, action := range []string{"takedown", "takedown", "restore", "restore", "takedown"} {
		act(t, c.moderator, "admin/comments/"+two+"/"+action, nil)
		c.wantThread(c.bob.client, post, map[string][]string{"takedown": {"Three"}, "restore": {"Two", "Three"}}[action]...)
	}
	c.bob.Delete("comments/" + two).Want(http.StatusNoContent)
	c.wantThread(c.anonymous, post, "Three")
	c.moderator.Post("admin/comments/"+two+"/restore", nil).WantReason(http.StatusNotFound, "no_comment")
	c.wantThread(c.anonymous, post, "Three")
}

func hiddenCommentIsCounted(t *testing.T, c *cast) {
	post := c.ann.Publish("Discussed").ID
	only := c.bob.CreateComment(post, fields{"content": "Only", "custom": fields{"by": c.bob.id}})
	wantHidden := func(viewer *client) {
		t.Helper()
		c.wantThread(viewer, post, "hidden")
		if body := viewer.Get("knowposts/" + post + "/comments").Body; strings.Contains(string(body), c.bob.id) {
			t.Errorf("a hidden comment names its author: %s", body)
		}
	}
	for _, sides := range [][2]person{{c.cat, c.bob}, {c.bob, c.cat}} {
		c.wantThread(c.cat.client, post, "Only")
		sides[0].Relate("block", sides[1].id)
		wantHidden(c.cat.client)
		c.wantThread(c.anonymous, post, "Only")
		sides[0].Relate("unblock", sides[1].id)
	}
	c.moderator.Suspend(c.bob.id, true)
	wantHidden(c.anonymous)
	c.cat.Post("knowposts/"+post+"/comments", fields{"content": "Unseen", "replyTo": only.ID}).WantReason(http.StatusBadRequest, "invalid")
	c.moderator.Suspend(c.bob.id, false)
	c.wantThread(c.anonymous, post, "Only")

	// Nobody hides from a moderator by blocking them.
	c.bob.Relate("block", "moderator")
	c.wantThread(c.moderator, post, "Only")
}

func countEqualsThread(t *testing.T, c *cast) {
	post := c.ann.Publish("Discussed").ID
	c.cat.Relate("block", c.bob.id)
	known := []comment{c.bob.Comment(post, "First")}
	for range 3 {
		answers := together(t, 24, func(i int) (*apptest.Response, error) {
			n, other := c.Nodes[i/2%len(c.Nodes)], known[i/3%len(known)].ID
			switch i % 8 {
			case 0:
				return c.ann.On(n).Try(http.MethodDelete, "comments/"+other, nil)
			case 1, 2:
				return c.moderator.On(n).Try(http.MethodPost, "admin/comments/"+other+"/"+[]string{"takedown", "restore"}[i%2], nil)
			case 3, 4, 5:
				return c.ann.On(n).Try(http.MethodPost, "knowposts/"+post+"/comments", fields{"content": "Reply", "replyTo": other})
			}
			return c.bob.On(n).Try(http.MethodPost, "knowposts/"+post+"/comments", fields{"content": "Top"})
		})
		for _, answer := range answers {
			if answer.Status == http.StatusCreated {
				known = append(known, apptest.As[comment](answer))
			} else if answer.Status >= http.StatusInternalServerError {
				t.Fatalf("a write failed: %s", answer.Body)
			}
		}
		c.everywhere(func(n *node) {
			for _, viewer := range []*client{c.anonymous, c.cat.client, c.moderator} {
				entries := slices.DeleteFunc(wholeThread(t, viewer.On(n), post), func(m comment) bool { return m.Status == "deleted" })
				equal(t, "the commentCount", viewer.On(n).Detail(post).CommentCount, len(entries))
			}
		})
	}
}

func oneKeyMakesOneComment(t *testing.T, c *cast) {
	post, bob := c.ann.Publish("Discussed").ID, c.bob.With("Idempotency-Key", "once")
	c.wantThread(c.anonymous, post)
	answers := together(t, 10, func(i int) (*apptest.Response, error) {
		return bob.On(c.Nodes[i%len(c.Nodes)]).Try(http.MethodPost, "knowposts/"+post+"/comments", fields{"content": "Once"})
	})
	c.wantThread(c.anonymous, post, "Once")
	c.wantNotified(c.ann, "comment by "+c.bob.id)
	id := c.anonymous.Thread(post)[0].ID
	for _, answer := range answers {
		equal(t, "the id", apptest.As[comment](answer.Want(http.StatusCreated)).ID, id)
	}
	bob.Post("knowposts/"+post+"/comments", fields{"content": "Other"}).WantReason(http.StatusConflict, "idempotency_key_reused")
	bob.Post("knowposts/"+c.ann.Create(fields{"title": "Other", "visible": "unlisted"}).ID+"/comments", fields{"content": "Once"}).
		WantReason(http.StatusConflict, "idempotency_key_reused")
	c.bob.Delete("comments/" + id).Want(http.StatusNoContent)
	equal(t, "a repeat after the deletion", bob.Comment(post, "Once"), comment{ID: id})
	c.wantThread(c.anonymous, post)
}

func walkByLikes(t *testing.T, c *cast) {
	post := c.ann.Publish("Discussed").ID
	var ids []string
	for i := range 7 {
		ids = append(ids, c.bob.Comment(post, strconv.Itoa(i)).ID)
	}
	like := func(action string, index int, people ...person) {
		for _, p := range people {
			p.Post("action/"+action, apptest.CommentEntity(ids[index])).Want(http.StatusOK)
		}
	}
	path := "knowposts/" + post + "/comments?sort=top&size=2"
	wantAll(c.site, c.anonymous, path, outline, strings.Fields("0 1 2 3 4 5 6")...)
	like("like", 4, c.ann, c.bob, c.cat)
	like("like", 2, c.ann, c.bob)
	like("like", 5, c.ann)
	wantAll(c.site, c.anonymous, path, outline, strings.Fields("4 2 5 0 1 3 6")...)

	first := apptest.As[apptest.Listing[comment]](c.anonymous.Get(path))
	like("unlike", 4, c.ann, c.bob, c.cat)
	like("like", 6, c.ann, c.bob, c.cat)
	c.Sync()
	rest := apptest.As[apptest.Listing[comment]](c.anonymous.On(c.far).Get("knowposts/" + post + "/comments?sort=top&cursor=" + first.NextCursor).Want(http.StatusOK))
	equal(t, "the rest of a walk", shown(rest.Items, outline), strings.Fields("5 0 1 3 6"))
	wantAll(c.site, c.anonymous, path, outline, strings.Fields("6 2 5 0 1 3 4")...)
}

func walkByActivity(t *testing.T, c *cast) {
	space := c.space("forum", "anyone")
	var ids []string
	for range 5 {
		ids = append(ids, c.ann.Create(fields{"title": "Topic", "space": space}).ID)
	}
	list := "feed?sort=active&size=2&space=" + space
	bump := c.bob.Comment(ids[1], "Bump")
	c.wantList(c.anonymous, list, ids[1], ids[4], ids[3], ids[2], ids[0])
	c.bob.Delete("comments/" + bump.ID).Want(http.StatusNoContent)
	c.wantList(c.anonymous, list, ids[1], ids[4], ids[3], ids[2], ids[0])
	equal(t, "the activityTime", c.anonymous.Detail(ids[1]).ActivityTime, bump.CreateTime)

	first := c.anonymous.List(list)
	c.bob.Comment(ids[4], "Seen already")
	c.bob.Comment(ids[2], "Not seen yet")
	equal(t, "the rest of a walk", c.rest(c.anonymous, list, first), []string{ids[3], ids[0]})
}

func longThreadsArePaged(t *testing.T, c *cast) {
	const chain = 500
	post := c.ann.Publish("Discussed").ID
	var lines, ids []string
	for i := range chain + *threadFlag {
		ids = append(ids, strconv.Itoa(1_000_000+i))
		replyTo := "null"
		if i > 0 && i <= chain {
			replyTo = strconv.Quote(ids[i-1])
		}
		lines = append(lines, fmt.Sprintf(`{"type":"comment","id":%q,"post":%q,"author":%q,"content":"Seeded","replyTo":%s,"createTime":"2024-05-01T08:00:00Z"}`, ids[i], post, c.bob.id, replyTo))
	}
	c.wantThread(c.anonymous, post)
	must(t, c.tryImport(lines...))
	last := c.cat.Reply(comment{PostID: post, ID: ids[chain]}, "Last")
	equal(t, "the last reply's root and parent", []string{last.RootID, last.ReplyTo}, []string{ids[0], ids[chain]})
	tops, reader := slices.Concat(ids[:1], ids[chain+1:]), c.anonymous.Unchecked()
	path := "knowposts/" + post + "/comments?size=50"
	wantAll(c.site, reader, "comments/"+ids[0]+"/replies?size=50", commentID, slices.Concat(ids[1:chain+1], []string{last.ID})...)
	wantAll(c.site, reader, path, commentID, tops...)
	equal(t, "the commentCount", reader.Detail(post).CommentCount, len(ids)+1)

	coldPage := func(around string) (page apptest.Listing[comment], loads uint64) {
		c.chill()
		loads = c.loads(func() {
			page = apptest.As[apptest.Listing[comment]](reader.Get(path + "&around=" + around).Want(http.StatusOK))
		})
		return page, loads
	}
	shallow, shallowLoads := coldPage(last.ID)
	deep, deepLoads := coldPage(tops[len(tops)-50])
	equal(t, "the page around the last reply", shown(shallow.Items, commentID), tops[:50])
	equal(t, "its first replies", shown(shallow.Items[0].Replies, commentID), ids[1:4])
	equal(t, "the last page", shown(deep.Items, commentID), tops[len(tops)-50:])
	if deepLoads > shallowLoads+1 {
		t.Errorf("the last page took %d loads, and the first %d", deepLoads, shallowLoads)
	}
}

func commentTextStaysText(t *testing.T, c *cast) {
	post, texts := c.ann.Publish("Discussed").ID, append(awkwardTexts(), `"liked":false,"likeCount":0,"replies":[]`)
	for _, text := range texts {
		made := c.bob.Comment(post, text)
		c.cat.Post("action/like", apptest.CommentEntity(made.ID)).Want(http.StatusOK)
	}
	c.wantThread(c.cat.client, post, texts...)
	c.restart()
	c.wantThread(c.cat.client, post, texts...)
	wantAll(c.site, c.ann.client, "notifications", func(n apptest.Notification) string { return n.Excerpt }, reversed(texts)...)
}

func reversed(texts []string) []string {
	texts = slices.Clone(texts)
	slices.Reverse(texts)
	return texts
}
