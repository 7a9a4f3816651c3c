package promisetest

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tierfeed/tierfeed/internal/app"
	"github.com/tierfeed/tierfeed/test/apptest"
)

func TestOneUsersLimits(t *testing.T) {
	shareSites(t,
		subtest{"comments count towards the quota", commentsCountTowardsQuota},
		subtest{"a report does not grow without end", reportIsBounded},
		subtest{"a user is in at most 2,000 spaces", membershipsAreBounded},
	)
}

// fillQuota has images take all of a user's gigabyte but the room given.
func (s *site) fillQuota(user string, room int) {
	var images []string
	for left := 1<<30 - room; left > 0; left -= 1 << 20 {
		images = append(images, fmt.Sprintf(`{"type":"image","key":"%032x","user":%q,"contentType":"image/png","size":%d,"sha256":"%064x"}`, left, user, min(left, 1<<20), left))
	}
	must(s.t, s.tryImport(images...))
}

func commentsCountTowardsQuota(t *testing.T, c *cast) {
	post, half, far := c.ann.Publish("Discussed").ID, strings.Repeat("x", 500), c.bob.On(c.far)
	c.fillQuota(c.bob.id, 1000)
	first, second := c.bob.Comment(post, half).ID, far.Comment(post, half).ID
	c.bob.Post("knowposts/"+post+"/comments", fields{"content": "x"}).WantError(http.StatusBadRequest, "1 GiB")
	far.Patch("comments/"+first, fields{"content": half + "x"}).WantError(http.StatusBadRequest, "1 GiB")
	c.cat.Comment(post, "Others go on")
	c.ann.Delete("comments/" + second).Want(http.StatusNoContent)
	far.Comment(post, half)

	// The room comes back too when comments go with their post.
	c.ann.Delete("knowposts/" + post).Want(http.StatusNoContent)
	tidy(t, c.Node)
	c.bob.Comment(c.ann.Publish("Another").ID, half+half)
}

func reportIsBounded(t *testing.T, c *cast) {
	post := c.ann.Publish("Reported").ID
	version := func(i int) string { return fmt.Sprintf("version-%02d", i) }
	for i := range 12 {
		c.ann.Edit(post, fields{"content": version(i)})
		act(t, c.bob.On(c.Nodes[i%len(c.Nodes)]), "knowposts/"+post+"/report", because(fmt.Sprintf("%s%02d", long(498), i)))
	}
	wantAll(c.site, c.moderator, "admin/reports", func(r report) string {
		return fmt.Sprintln(utf8.RuneCountInString(r.Reason), r.Reason[len(r.Reason)-2:], r.Copy.Content, r.LaterCopy.Content)
	}, "5000 11 version-00 version-11\n")
	c.wantGone(version(1), version(10))
}

func membershipsAreBounded(t *testing.T, c *cast) {
	var lines []string
	for i := range 1999 {
		lines = append(lines, fmt.Sprintf(`{"type":"space","id":"s%d","read":"anyone"}`, i), fmt.Sprintf(`{"type":"member","space":"s%d","user":%q}`, i, c.bob.id))
	}
	must(t, c.tryImport(lines...))
	spaces := []string{c.space("one", "anyone"), c.space("two", "anyone")}
	answers := together(t, 2, func(i int) (*apptest.Response, error) {
		return c.bob.On(c.Nodes[i%len(c.Nodes)]).Try(http.MethodPut, "spaces/"+spaces[i]+"/members/"+c.bob.id, nil)
	})
	refused := 0
	if answers[0].Status == http.StatusNoContent {
		refused = 1
	}
	answers[1-refused].Want(http.StatusNoContent)
	equal(t, "the limit", answers[refused].WantReason(http.StatusBadRequest, "space_limit").Limit, 2000)
	c.wantList(c.bob.client, "following", c.ann.Create(fields{"title": "In the last", "space": spaces[1-refused]}).ID)
	c.bob.Delete("spaces/s0/members/" + c.bob.id).Want(http.StatusNoContent)
	c.admin.PutMember(spaces[refused], c.bob.id, "member")
}

func TestEveryKindOfWriteCountsAgainstTheLimit(t *testing.T) {
	eachSite(t, eachDatabase()[:1], func(t *testing.T, s *site) {
		admin := s.Admin()
		admin.PutSpace("club", fields{"read": "anyone"})
		post := admin.Publish("Discussed").ID
		made := admin.Comment(post, "First").ID
		for i, w := range []struct {
			request string
			body    any
			allowed int
		}{
			{"POST knowposts/" + post + "/comments", fields{"content": "Short"}, 4},
			{"POST knowposts/" + post + "/comments", fields{"content": strings.Repeat("x", 16<<10)}, 2},
			{"POST comments/" + made + "/report", because("Spam"), 4},
			{"POST action/like", apptest.CommentEntity(made), 4},
			{"POST relation/follow?toUserId=admin", nil, 4},
			{"PUT spaces/club/members/%u", nil, 4},
		} {
			id := fmt.Sprint("user", i)
			method, path, _ := strings.Cut(strings.Replace(w.request, "%u", id, 1), " ")
			user, allowed := s.User(id), 0
			for ; allowed < 10 && user.Do(method, path, w.body).Status < http.StatusMultipleChoices; allowed++ { //nolint:revive // The condition writes.
			}
			equal(t, "the writes allowed of "+w.request, allowed, w.allowed)
			user.Do(method, path, w.body).WantReason(http.StatusTooManyRequests, "write_limit")
		}
	}, func(config *app.Config) { config.WriteLimit = 4 })
}
