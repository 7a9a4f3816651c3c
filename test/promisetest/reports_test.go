package promisetest

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tierfeed/tierfeed/test/apptest"
)

type report = apptest.Report

// Each subtest leaves no open report behind.
func TestReports(t *testing.T) {
	shareSites(t,
		subtest{"the copy outlives edits, hiding and deletion", copyOutlivesChanges},
		subtest{"a second report adds its reason and reopens", secondReportReopens},
		subtest{"one user can't own the queue", nobodyOwnsTheQueue},
		subtest{"a space's moderator sees only their part", spaceModeratorsPart},
		subtest{"a takedown and a suspension are undone apart", sanctionsAreApart},
		subtest{"the audit log has each act once", auditHasEachAct},
	)
}

func reportReason(r report) string { return r.Reason }

func copyOutlivesChanges(t *testing.T, c *cast) {
	post := c.ann.Create(fields{"title": "Title", "description": "Description", "content": "Abuse"}).ID
	made := c.ann.Comment(post, "More abuse")
	c.ann.Relate("block", c.bob.id)
	wantAll(c.site, c.moderator, "admin/reports", reportReason)
	act(t, c.bob.client, "knowposts/"+post+"/report", because("The post"))
	act(t, c.bob.client, "comments/"+made.ID+"/report", because("The comment"))
	want := func(commentNow, postNow string) {
		t.Helper()
		wantAll(c.site, c.moderator, "admin/reports", func(r report) string { return fmt.Sprint(r.AuthorID, r.Copy) },
			c.ann.id+"{  More abuse false}", c.ann.id+"{Title Description Abuse false}")
		c.everywhere(func(n *node) {
			now := map[string]string{}
			for _, entry := range apptest.All[apptest.Case](c.moderator.On(n), "admin/cases") {
				now[entry.Reports[0].Copy.Content] = strings.TrimSpace(entry.Status + " " + entry.Current.Content)
			}
			equal(t, "the cases", now, map[string]string{"More abuse": commentNow, "Abuse": postNow})
		})
	}
	want("published More abuse", "published Abuse")
	c.ann.Edit(post, fields{"title": "Flowers", "description": "", "content": "Kind"})
	c.ann.Patch("comments/"+made.ID, fields{"content": "Kinder"}).Want(http.StatusNoContent)
	want("published Kinder", "published Kind")
	c.ann.Edit(post, fields{"visible": "private"})
	want("private", "private")
	c.ann.Delete("knowposts/" + post).Want(http.StatusNoContent)
	want("deleted", "deleted")
	tidy(t, c.Node)
	want("deleted", "deleted")

	act(t, c.moderator, "admin/posts/"+post+"/dismiss", nil)
	act(t, c.moderator, "admin/comments/"+made.ID+"/dismiss", nil)
	wantAll(c.site, c.moderator, "admin/reports", reportReason)
	wantAll(c.site, c.moderator, "admin/reports?status=closed", func(r report) string { return r.Copy.Content }, "More abuse", "Abuse")
}

func secondReportReopens(t *testing.T, c *cast) {
	post := c.ann.Create(fields{"title": "Title", "content": "First text"}).ID
	show := func(r report) string { return r.Reason + "|" + r.Copy.Content + "|" + r.LaterCopy.Content }
	act(t, c.bob.client, "knowposts/"+post+"/report", because("Spam"))
	act(t, c.bob.client, "knowposts/"+post+"/report", because("Spam"))
	wantAll(c.site, c.moderator, "admin/reports", show, "Spam|First text|")
	act(t, c.moderator, "admin/posts/"+post+"/dismiss", nil)
	wantAll(c.site, c.moderator, "admin/reports", show)
	c.ann.Edit(post, fields{"content": "Worse text"})
	act(t, c.bob.client, "knowposts/"+post+"/report", because("Now a threat"))
	wantAll(c.site, c.moderator, "admin/reports", show, "Spam\nNow a threat|First text|Worse text")
	act(t, c.moderator, "admin/posts/"+post+"/takedown", nil)
	wantAll(c.site, c.moderator, "admin/reports", show)
}

func nobodyOwnsTheQueue(t *testing.T, c *cast) {
	ids := c.seed(c.ann.id, 1000, 56)
	genuine, junk := ids[0], ids[1:]
	act(t, c.cat.client, "knowposts/"+genuine+"/report", because("Real"))
	act(t, c.ann.client, "knowposts/"+genuine+"/report", because("Real"))
	var filed, refused []string
	for i, answer := range together(t, len(junk), func(i int) (*apptest.Response, error) {
		return c.bob.On(c.Nodes[i%len(c.Nodes)]).Try(http.MethodPost, "knowposts/"+junk[i]+"/report", because("Junk"))
	}) {
		if answer.Status == http.StatusNoContent {
			filed = append(filed, junk[i])
			continue
		}
		equal(t, "the limit", answer.WantReason(http.StatusBadRequest, "report_limit").Limit, 50)
		refused = append(refused, junk[i])
	}
	equal(t, "the reports that were taken", len(filed), 50)
	wantCases := func(count int) {
		t.Helper()
		c.everywhere(func(n *node) {
			cases := apptest.All[apptest.Case](c.moderator.On(n).Unchecked(), "admin/cases")
			equal(t, "the first case, its reports and all cases", []any{cases[0].PostID, cases[0].OpenCount, len(cases)}, []any{genuine, 2, count})
			equal(t, "openCount", apptest.As[struct{ OpenCount int }](c.moderator.On(n).Get("admin/cases?size=1")).OpenCount, count)
		})
	}
	wantCases(51)

	// Closing one makes room for one, which reopening it can't get around.
	act(t, c.bob.client, "knowposts/"+filed[0]+"/report", because("Adding to an open one"))
	act(t, c.moderator, "admin/posts/"+filed[0]+"/dismiss", nil)
	act(t, c.bob.client, "knowposts/"+refused[0]+"/report", because("Junk"))
	c.bob.Post("knowposts/"+filed[0]+"/report", because("Again")).WantReason(http.StatusBadRequest, "report_limit")

	c.moderator.Suspend(c.bob.id, true)
	wantCases(1)
	c.moderator.Suspend(c.bob.id, false)
	wantCases(1)
	act(t, c.moderator, "admin/posts/"+genuine+"/dismiss", nil)
}

func spaceModeratorsPart(t *testing.T, c *cast) {
	host, space := c.cat, c.space("club", "anyone")
	c.admin.PutMember(space, host.id, "moderator")
	posts := map[string]string{
		"Inside":    c.ann.Create(fields{"title": "Inside", "space": space}).ID,
		"Elsewhere": c.ann.Create(fields{"title": "Elsewhere", "space": c.space("other", "anyone", host)}).ID,
		"Outside":   c.ann.Publish("Outside").ID,
		"Own":       host.Create(fields{"title": "Own", "space": space}).ID,
	}
	for title, id := range posts {
		act(t, c.bob.client, "knowposts/"+id+"/report", because(title))
	}
	wantAll(c.site, host.client, "admin/reports", func(r report) string { return r.Reason + r.UserID }, "Inside")
	wantAll(c.site, host.client, "admin/cases", func(entry apptest.Case) string { return entry.PostID + entry.Reports[0].UserID }, posts["Inside"])
	equal(t, "openCount", apptest.As[struct{ OpenCount int }](host.Get("admin/cases")).OpenCount, 1)
	for _, r := range apptest.All[report](c.moderator, "admin/reports") {
		equal(t, "the reporter, to the site's moderator", r.UserID, c.bob.id)
		if answer := host.Get("admin/reports/" + r.ID); r.Reason == "Inside" {
			equal(t, "the reporter, to the space's", apptest.As[report](answer.Want(http.StatusOK)).UserID, "")
		} else {
			answer.WantReason(http.StatusNotFound, "no_report")
		}
	}

	// Whatever the answer, reports that they may not see are not theirs to close.
	for _, id := range posts {
		host.Post("admin/posts/"+id+"/dismiss", nil)
	}
	open := shown(apptest.All[report](c.moderator, "admin/reports"), reportReason)
	equal(t, "the open reports", slices.Sorted(slices.Values(open)), []string{"Elsewhere", "Outside", "Own"})
	for _, title := range open {
		act(t, c.moderator, "admin/posts/"+posts[title]+"/dismiss", nil)
	}
	wantAll(c.site, host.client, "admin/reports?status=closed", reportReason, "Inside")
	c.admin.PutMember(space, host.id, "member")
	c.wantStatus(host.client, "admin/reports?status=closed", http.StatusForbidden)
}

func sanctionsAreApart(t *testing.T, c *cast) {
	post := c.ann.Publish("Twice hidden").ID
	listed := func(want bool) {
		t.Helper()
		c.everywhere(func(n *node) {
			equal(t, "the post is among the takedowns", want, slices.ContainsFunc(apptest.All[apptest.Case](c.moderator.On(n), "admin/takedowns"),
				func(entry apptest.Case) bool { return entry.PostID == post && entry.TakedownReason == "Rule 1" }))
		})
	}
	c.moderator.Suspend(c.ann.id, true)
	listed(false)
	act(t, c.moderator, "admin/posts/"+post+"/takedown", because("Rule 1"))
	c.moderator.Suspend(c.ann.id, false)
	listed(true)
	c.wantStatus(c.bob.client, detailOf(post), http.StatusNotFound)
	equal(t, "the reason, to the author", c.ann.Detail(post).TakedownReason, "Rule 1")
	act(t, c.moderator, "admin/posts/"+post+"/restore", nil)
	listed(false)
	c.wantStatus(c.bob.client, detailOf(post), http.StatusOK)
}

func auditHasEachAct(t *testing.T, c *cast) {
	post, path := c.ann.Publish("Moderated").ID, "admin/audit?size=3&userId="+c.ann.id
	show := func(e apptest.AuditEntry) string {
		return strings.TrimSpace(e.ActorID + " " + e.Action + " " + e.Reason)
	}
	wantAll(c.site, c.moderator, path, show)
	c.ann.Edit(post, fields{"locked": true})
	c.bob.Post("admin/posts/"+post+"/takedown", nil).WantReason(http.StatusForbidden, "role_required")
	for range 2 {
		c.moderator.Edit(post, fields{"tags": []string{"meta"}})
	}
	for _, action := range []string{"pin", "pin", "unpin", "takedown", "takedown", "restore"} {
		act(t, c.moderator, "admin/posts/"+post+"/"+action, because("why"))
	}
	for _, suspended := range []bool{true, true, false} {
		c.admin.Put("admin/users/"+c.ann.id, fields{"suspended": suspended, "reason": "why"}).Want(http.StatusOK)
	}
	wantAll(c.site, c.moderator, path, show, "admin lift why", "admin suspend why",
		"moderator restore why", "moderator takedown why", "moderator unpin why", "moderator pin why", "moderator edit")
}
