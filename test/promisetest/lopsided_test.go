package promisetest

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/tierfeed/tierfeed/test/apptest"
)

// These tests bound the work that an oddly large user or list causes.

func TestLopsidedShapes(t *testing.T) {
	shareSites(t,
		subtest{"hidden notifications are passed over without their rows", hiddenNotificationsAreNotLoaded},
		subtest{"a page of long cases ends early", longCasesEndAPage},
		subtest{"a viewer with thousands of reactions gets each flag", thousandsOfReactions},
	)
}

func hiddenNotificationsAreNotLoaded(t *testing.T, c *cast) {
	const hidden = 1000
	closing, open := c.cat.Publish("Closing").ID, c.cat.Publish("Open").ID
	mention := fields{"content": "Look", "mentions": []string{c.ann.id}}
	c.cat.CreateComment(open, mention)
	for post, by := range map[string]person{closing: c.cat, open: c.bob} {
		for range hidden / 100 {
			for _, answer := range together(t, 100, func(int) (*apptest.Response, error) {
				return by.Unchecked().Try(http.MethodPost, "knowposts/"+post+"/comments", mention)
			}) {
				answer.Want(http.StatusCreated)
			}
		}
	}
	c.cat.Edit(closing, fields{"visible": "private"}).Want(http.StatusNoContent)
	c.ann.Relate("block", c.bob.id)
	c.Sync()
	before := c.far.Cache.Stats().Entries
	equal(t, "the unread count", c.ann.On(c.far).Unread(), 1)
	if cached := c.far.Cache.Stats().Entries - before; cached > hidden/2 {
		t.Errorf("counting one notification under %d hidden ones cached %d entries", 2*hidden, cached)
	}
	c.wantNotified(c.ann, "mention by "+c.cat.id)

	c.ann.Relate("unblock", c.bob.id)
	c.everywhere(func(n *node) {
		equal(t, "the entries after an unblock", len(apptest.All[notification](c.ann.On(n).Unchecked(), "notifications?size=50")), hidden+1)
	})
}

func longCasesEndAPage(t *testing.T, c *cast) {
	const cases = 20
	for range cases {
		post := c.ann.Create(fields{"title": "Long", "content": strings.Repeat("long ", 14_000)})
		act(t, c.bob.client, "knowposts/"+post.ID+"/report", because("Long"))
	}
	type item struct{ PostID string }
	first := apptest.As[struct{ Items []item }](c.moderator.Get("admin/cases?size=50").Want(http.StatusOK))
	// Each has 64 KiB of its text, and of its report's copy.
	equal(t, "the cases in 2 MiB", len(first.Items), 16)
	posts := map[item]bool{}
	all := apptest.All[item](c.moderator.Unchecked(), "admin/cases?size=50")
	for _, one := range all {
		posts[one] = true
	}
	equal(t, "the cases of a walk, and their posts", [2]int{len(all), len(posts)}, [2]int{cases, cases})
}

func thousandsOfReactions(t *testing.T, c *cast) {
	posts := c.seed(c.cat.id, 1000, 1100)
	var lines []string
	for _, post := range posts[1:] {
		for _, kind := range []string{"like", "🎉"} {
			lines = append(lines, fmt.Sprintf(`{"type":"reaction","post":%q,"user":%q,"kind":%q}`, post, c.ann.id, kind))
		}
	}
	must(t, c.tryImport(lines...))
	c.everywhere(func(n *node) {
		page := apptest.As[struct {
			Items []struct{ MyReactions []string }
		}](c.ann.On(n).Get("knowposts/feed?size=3&author=" + c.cat.id).Want(http.StatusOK))
		equal(t, "her reactions", fmt.Sprint(page.Items), "[{[]} {[like 🎉]} {[like 🎉]}]")
	})
}
