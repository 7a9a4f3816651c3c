package upgradetest

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/tierfeed/tierfeed/test/apptest"
)

// wantNewLists looks for the first release's rows in the lists that it didn't have.
func (s *site) wantNewLists(t *testing.T, n node) {
	t.Helper()
	admin, ann := n.admin(), n.user("ann")
	want := func(what string, got, want any) {
		t.Helper()
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%s: got %v, want %v", what, got, want)
		}
	}
	people := func(c *client, path string) (ids []string) {
		for _, profile := range apptest.All[apptest.Profile](c, path) {
			ids = append(ids, profile.ID)
		}
		return ids
	}

	cases := map[string][]string{}
	for _, c := range apptest.All[apptest.Case](admin, "admin/cases") {
		want("a case's count", c.OpenCount, 3)
		for _, report := range c.Reports {
			want("a report's copy", report.Copy, apptest.Text{Title: c.Author.ID + " 𠮷 public", Description: "缓存", Content: "Body\r\n\\ of " + c.Author.ID})
			cases[c.PostID] = append(cases[c.PostID], report.UserID)
		}
	}
	reporters := []string{"a@example.com", "dee", "bob"}
	want("the cases", cases, map[string][]string{s.public["ann"]: reporters, s.public["rude"]: reporters})

	var takenDown []string
	for _, c := range apptest.All[apptest.Case](admin, "admin/takedowns") {
		takenDown = append(takenDown, c.PostID, c.Status)
	}
	want("the takedowns", takenDown, []string{s.public["Cy"], "taken_down"})
	want("the suspended users", people(admin, "admin/users?suspended=true"), []string{"rude"})
	want("dee's blocks", people(n.user("dee"), "relation/blocks"), []string{"Cy"})
	want("ann's requests", people(ann, "relation/requests"), []string{})
	want("the likers of ann's post", len(people(ann, "knowposts/"+s.public["ann"]+"/likes")), 6)
	status := apptest.As[map[string]bool](ann.Get("relation/status?toUserId=bob").Want(http.StatusOK))
	want("whether bob's follow is approved", status["approved"], true)
}

// wantOldRowsToLeaveTheNewLists undoes what wantNewLists finds.
func (s *site) wantOldRowsToLeaveTheNewLists(t testing.TB, n node) {
	t.Helper()
	admin := n.admin()
	admin.Post("admin/posts/"+s.public["ann"]+"/dismiss", nil).Want(http.StatusNoContent)
	admin.Post("admin/posts/"+s.public["rude"]+"/dismiss", nil).Want(http.StatusNoContent)
	admin.Post("admin/posts/"+s.public["Cy"]+"/restore", nil).Want(http.StatusNoContent)
	admin.Suspend("rude", false)
	n.user("dee").Relate("unblock", "Cy")
	for path, want := range map[string]int{"cases": 0, "reports": 0, "reports?status=closed": 6, "takedowns": 0, "users?suspended=true": 0} {
		if got := apptest.All[fields](admin, "admin/"+path); len(got) != want {
			t.Errorf("admin/%s has %v, want %d entries", path, got, want)
		}
	}
	if got := apptest.All[fields](n.user("dee"), "relation/blocks"); len(got) > 0 {
		t.Errorf("dee still blocks %v", got)
	}
}
