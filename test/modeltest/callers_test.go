package modeltest

import (
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/tierfeed/tierfeed/internal/auth"
	"github.com/tierfeed/tierfeed/test/apptest"
)

// callerRoute has a status for each caller of [TestCallers].
type callerRoute struct {
	request, want string
	body          object
}

func callerRoutes(report, headCursor string) []callerRoute {
	const (
		// The columns are: anonymous, user, blocked, suspended, erased, bad token, metrics, erased admin;
		// space moderator, suspended space moderator, moderator, suspended moderator;
		// admin, suspended admin, service;
		// the service acting as a user and as a suspended one, and an admin and nobody trying to.
		open       = "200 200 200 200 200 200 200 200  200 200 200 200  200 200 200  200 200 200 200"
		browsing   = "200 200 200 200 401 401 403 401  200 200 200 200  200 200 200  200 200 403 403"
		reading    = "401 200 200 200 401 401 403 401  200 200 200 200  200 200 200  200 200 403 403"
		writing    = "401 200 200 403 401 401 403 401  200 403 200 403  200 200 200  200 403 403 403"
		reviewing  = "401 403 403 403 401 401 403 401  200 403 200 403  200 200 200  403 403 403 403"
		moderating = "401 403 403 403 401 401 403 401  403 403 200 403  200 200 200  403 403 403 403"
		managing   = "401 403 403 403 401 401 403 401  200 403 403 403  200 200 200  403 403 403 403"
		ruling     = "401 403 403 403 401 401 403 401  403 403 403 403  200 200 200  403 403 403 403"
		serving    = "401 403 403 403 401 401 403 401  403 403 403 403  403 403 200  403 403 403 403"
		// Only the user "user" and those who rule.
		owning = "401 200 403 403 401 401 403 401  403 403 403 403  200 200 200  403 403 403 403"
		inside = "404 404 404 404 401 401 403 401  200 200 200 404  200 200 200  404 404 403 403"
	)
	giving := func(status, row string) string { return strings.ReplaceAll(row, "200", status) }
	return []callerRoute{
		{request: "GET /healthz", want: open},
		{request: "GET /readyz", want: open},
		{request: "GET /openapi.json", want: open},
		{request: "GET /", want: open},
		{request: "GET knowposts/feed", want: browsing},
		{request: "GET users/other", want: browsing},
		{request: "GET reactions", want: browsing},
		{request: "GET spaces", want: browsing},
		{request: "GET spaces/open", want: browsing},
		{request: "GET spaces/open/members", want: browsing},
		{request: "GET spaces/closed", want: inside},
		{request: "GET spaces/closed/members", want: inside},
		{request: "GET auth/me", want: reading},
		{request: "GET relation/status?toUserId=other", want: reading},
		{request: "GET relation/counter?userId=other", want: reading},
		{request: "GET relation/following?userId=other", want: reading},
		{request: "GET relation/followers?userId=other", want: reading},
		{request: "GET relation/blocks", want: reading},
		{request: "GET relation/requests", want: reading},
		{request: "GET notifications", want: reading},
		{request: "GET notifications/unread", want: reading},
		{request: "POST notifications/read", body: object{"upTo": headCursor}, want: giving("204", reading)},
		{request: "GET live?watch=feed", want: browsing},
		{request: "GET live?watch=space:closed", want: browsing},
		{request: "GET live?watch=following", want: reading},
		{request: "GET live?watch=notifications", want: reading},
		{request: "POST knowposts", body: object{"title": "Hello"}, want: giving("201", writing)},
		{request: "POST knowposts/drafts", want: writing},
		{request: "PATCH profile", body: object{"bio": "Hello"}, want: writing},
		{request: "POST profile/avatar", want: writing},
		{request: "POST relation/follow?toUserId=other", want: strings.Replace(writing, "200 200", "200 403", 1)},
		{request: "POST relation/follow?toUserId=nobody", want: giving("404", writing)},
		{request: "POST relation/unfollow?toUserId=other", want: writing},
		{request: "POST relation/approve?toUserId=other", want: writing},
		{request: "POST relation/remove?toUserId=other", want: writing},
		{request: "POST relation/block?toUserId=other", want: writing},
		{request: "POST relation/unblock?toUserId=other", want: writing},
		{request: "GET admin/reports", want: reviewing},
		{request: "GET admin/reports/" + report, want: reviewing},
		{request: "GET admin/cases", want: reviewing},
		{request: "GET admin/takedowns", want: reviewing},
		{request: "GET admin/audit", want: moderating},
		{request: "GET admin/users?suspended=true", want: moderating},
		{request: "GET admin/users/other", want: moderating},
		{request: "PUT admin/users/other", body: object{"suspended": false}, want: moderating},
		{request: "PUT spaces/open/members/other", body: object{"role": "moderator"}, want: giving("204", managing)},
		{request: "DELETE spaces/open/members/other", want: giving("204", managing)},
		{request: "PUT spaces/new", body: object{"read": "anyone"}, want: ruling},
		{request: "DELETE spaces/new", want: giving("204", ruling)},
		{request: "GET users/other/export", want: ruling},
		{request: "GET users/user/export", want: owning},
		{request: "GET events", want: serving},
		{request: "GET /debug/pprof/goroutine", want: ruling},
		{request: "GET admin/stats", want: ruling},
		{request: "GET /debug/pprof/", want: ruling},
		{request: "GET /metrics", want: strings.Replace(ruling, "401 401 403", "401 401 200", 1)},
		{request: "PUT admin/users/other", body: object{"bio": "Hello"}, want: ruling},
		{request: "DELETE admin/users/other", want: giving("204", ruling)},
	}
}

// TestCallers tries the routes that are about no one post with every kind of token.
func TestCallers(t *testing.T) {
	servers.EachDatabase(t, func(t *testing.T, url string) {
		site := apptest.New(t, apptest.Options{DB: url})
		admin := site.Admin()
		as := func(id, role string) *apptest.Client {
			c := site.Anonymous().WithToken(apptest.Token(t, id, role))
			c.Me()
			return c
		}
		callers := []*apptest.Client{
			site.Anonymous(), as("user", ""), as("blocked", ""), as("suspended", ""), as("erased", ""),
			site.Anonymous().WithToken("bad"), site.Anonymous().WithToken(apptest.Token(t, "scraper", "metrics")), as("former", auth.RoleAdmin),
			as("host", ""), as("suspendedHost", ""), site.Moderator(), as("suspendedModerator", auth.RoleModerator),
			admin, as("suspendedAdmin", auth.RoleAdmin), site.Service(),
			site.Service().ActingAs("proxied"), site.Service().ActingAs("suspended"), admin.ActingAs("user"), site.Anonymous().ActingAs("user"),
		}
		site.User("other").Relate("block", "blocked")
		admin.PutSpace("open", object{"read": "anyone"})
		admin.PutSpace("closed", object{"read": "members"})
		for _, space := range []string{"open", "closed"} {
			admin.PutMember(space, "host", "moderator")
			admin.PutMember(space, "suspendedHost", "moderator")
		}
		post := site.User("other").Create(object{"title": "Reported", "space": "open"}).ID
		site.User("user").Post("knowposts/"+post+"/report", object{"reason": "spam"}).Want(http.StatusNoContent)
		report := apptest.All[apptest.Report](admin, "admin/reports")[0].ID
		head := apptest.As[apptest.Listing[apptest.Notification]](admin.Get("notifications")).HeadCursor
		for _, id := range []string{"suspended", "suspendedHost", "suspendedModerator", "suspendedAdmin"} {
			admin.Suspend(id, true)
		}
		admin.Delete("admin/users/erased").Want(http.StatusNoContent)
		admin.Delete("admin/users/former").Want(http.StatusNoContent)

		for _, r := range callerRoutes(report, head) {
			method, path, _ := strings.Cut(r.request, " ")
			var got []string
			for _, c := range callers {
				var answer *apptest.Response
				switch {
				case path == "profile/avatar":
					answer = c.SetAvatar(apptest.PNG())
				case strings.HasPrefix(path, "live?"):
					var stream *apptest.Stream
					if stream, answer = c.TryWatch(strings.TrimPrefix(path, "live?watch=")); stream != nil {
						stream.Close()
						answer = &apptest.Response{Status: http.StatusOK}
					}
				case r.body == nil:
					answer = c.Do(method, path, nil)
				default:
					answer = c.Do(method, path, r.body)
				}
				got = append(got, strconv.Itoa(answer.Status))
			}
			if got, want := strings.Join(got, " "), strings.Join(strings.Fields(r.want), " "); got != want {
				t.Errorf("%s gives\n%s, want\n%s", r.request, got, want)
			}
		}
	})
}
