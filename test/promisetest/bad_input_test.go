package promisetest

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tierfeed/tierfeed/test/apptest"
)

// mistake is a request, and the status, reason and field of its refusal. Without a field, any will do.
type mistake struct {
	request string
	body    any
	want    string
}

func long(length int) string { return strings.Repeat("𠮷", length) }

func commentMistakes(otherPostsComment string) (mistakes []mistake) {
	for _, request := range []string{"POST knowposts/%p/comments", "PATCH comments/%c"} {
		mistakes = append(mistakes, []mistake{
			{request, `{"content":`, "400 bad_json"},
			{request, fields{"content": ""}, "400 required content"},
			{request, fields{"content": " \u200e\n"}, "400 required content"},
			{request, fields{"content": 7}, "400 invalid content"},
			{request, fields{"content": "a\x00b"}, "400 bad_text content"},
			{request, fields{"content": long(30_001)}, "400 too_long content"},
			{request, fields{"content": "x", "replyto": "1"}, "400 unknown_field replyto"},
			{request, fields{"content": "x", "mentions": "bob"}, "400 invalid mentions"},
			{request, fields{"content": "x", "mentions": strings.Split("abcdefghijklmnopqrstu", "")}, "400 too_many mentions"},
			{request, fields{"content": "x", "custom": []int{1}}, "400 invalid custom"},
			{request, fields{"content": "x", "custom": fields{"a": long(3000)}}, "400 too_many_bytes custom"},
		}...)
	}
	return append(mistakes, []mistake{
		{"POST knowposts/%p/comments", nil, "400 required content"},
		{"POST knowposts/%p/comments", fields{"content": "x", "replyTo": otherPostsComment}, "400 invalid replyTo"},
		{"POST knowposts/%p/comments", fields{"content": "x", "replyTo": missingID}, "400 invalid replyTo"},
		{"POST knowposts/%p/comments", fields{"content": "x", "replyTo": "first"}, "400 invalid replyTo"},
		{"POST knowposts/%x/comments", fields{"content": "x"}, "404 no_post"},
		{"PATCH comments/%c", fields{"content": "x", "replyTo": otherPostsComment}, "400 unknown_field replyTo"},
		{"PATCH comments/%x", fields{"content": "x"}, "404 no_comment"},
		{"DELETE comments/%x", nil, "404 no_comment"},
		{"GET comments/%x", nil, "404 no_comment"},
		{"GET comments/%x/replies", nil, "404 no_comment"},
		{"GET knowposts/%p/comments?sort=best", nil, "400 invalid sort"},
		{"GET knowposts/%p/comments?around=first", nil, "400 invalid around"},
		{"GET knowposts/%p/comments?around=%c&sort=top", nil, "400 conflicting_fields"},
		{"GET knowposts/%p/comments?around=" + otherPostsComment, nil, "404 no_comment"},
	}...)
}

func reactionMistakes(post, comment string) (mistakes []mistake) {
	for _, request := range []string{"POST action/react", "POST action/unreact"} {
		mistakes = append(mistakes, []mistake{
			{request, fields{"entityType": "knowpost", "entityId": post}, "400 invalid kind"},
			{request, fields{"entityType": "knowpost", "entityId": post, "kind": "up"}, "400 invalid kind"},
			{request, fields{"entityType": "comment", "entityId": comment, "kind": "fav"}, "400 invalid entityType"},
			{request, fields{"entityType": "space", "entityId": post, "kind": "like"}, "400 invalid entityType"},
			{request, fields{"entityType": "comment", "entityId": "first", "kind": "like"}, "400 invalid entityId"},
		}...)
	}
	return append(mistakes,
		mistake{"POST action/fav", apptest.CommentEntity(comment), "400 invalid"},
		mistake{"POST action/like", apptest.CommentEntity(missingID), "404 no_comment"})
}

func spaceMistakes() []mistake {
	return []mistake{
		{"PUT spaces/new", fields{"name": "New"}, "400 required read"},
		{"PUT spaces/new", fields{"read": "moderators"}, "400 invalid read"},
		{"PUT spaces/" + strings.Repeat("x", 129), fields{"read": "anyone"}, "400"},
		{"PUT spaces/a%00b", fields{"read": "anyone"}, "400"},
		{"PUT spaces/%s", fields{"read": "anyone", "write": "nobody"}, "400 invalid write"},
		{"PUT spaces/%s", fields{"raed": "anyone"}, "400 unknown_field raed"},
		{"PUT spaces/%s", fields{"name": long(65)}, "400 too_long name"},
		{"PUT spaces/%s", fields{"description": long(501)}, "400 too_long description"},
		{"PUT spaces/%s", fields{"custom": "text"}, "400 invalid custom"},
		{"DELETE spaces/%s", nil, "409 not_empty"},
		{"GET spaces?mine=perhaps", nil, "400 invalid mine"},
		{"GET spaces/none", nil, "404 no_space"},
		{"GET spaces/%ff", nil, "4"},
		{"GET spaces/none/members", nil, "404 no_space"},
		{"PUT spaces/%s/members/bob", fields{"role": "owner"}, "400 invalid role"},
		{"PUT spaces/%s/members/" + strings.Repeat("x", 129), nil, "400"},
		{"PUT spaces/none/members/bob", nil, "404 no_space"},
		{"DELETE spaces/none/members/bob", nil, "404 no_space"},
		{"POST knowposts", fields{"title": "x", "space": "none"}, "400 invalid space"},
		{"PATCH knowposts/%p", fields{"title": "Lost", "space": "none"}, "400 invalid space"},
		{"PATCH knowposts/%p", fields{"title": "Lost", "space": ""}, "409 members_space"},
		{"PATCH knowposts/%p", fields{"title": "Lost", "locked": "yes"}, "400 invalid locked"},
		{"PATCH knowposts/%p", fields{"title": "Lost", "mentions": strings.Split("abcdefghijklmnopqrstu", "")}, "400 too_many mentions"},
		{"GET knowposts/feed?space=none", nil, "404 no_space"},
		{"GET knowposts/feed?space=%s&tag=go", nil, "400 conflicting_fields"},
		{"GET knowposts/feed?sort=active&author=bob", nil, "400 conflicting_fields"},
	}
}

func moderationMistakes() (mistakes []mistake) {
	for _, route := range []string{"posts/%p/takedown", "posts/%p/restore", "posts/%p/dismiss", "posts/%p/pin", "posts/%p/unpin", "comments/%c/takedown", "comments/%c/restore", "comments/%c/dismiss"} {
		mistakes = append(mistakes,
			mistake{"POST admin/" + route, because(long(501)), "400 too_long reason"},
			mistake{"POST admin/" + route, `{"reason"`, "400 bad_json"},
			mistake{"POST admin/" + strings.NewReplacer("%p", "%x", "%c", "%x").Replace(route), nil, "404"})
	}
	return append(mistakes, []mistake{
		{"POST comments/%c/report", because(long(501)), "400 too_long reason"},
		{"POST comments/%x/report", because("Spam"), "404 no_comment"},
		{"GET admin/reports?status=all", nil, "400 invalid status"},
		{"GET admin/reports/%x", nil, "404 no_report"},
		{"GET admin/users", nil, "400"},
		{"GET admin/users/nobody", nil, "404 no_user"},
		{"GET users/nobody/export", nil, "404 no_user"},
		{"PUT admin/users/bob", fields{"suspend": true}, "400 unknown_field suspend"},
		{"PUT admin/users/bob", fields{"suspended": "yes"}, "400 invalid suspended"},
		{"PUT admin/users/unseen", fields{"suspended": true, "reason": long(501)}, "400 too_long reason"},
		{"DELETE admin/users/bob", because(long(501)), "400 too_long reason"},
	}...)
}

func peopleMistakes() (mistakes []mistake) {
	for _, route := range []string{"POST relation/approve", "POST relation/remove"} {
		mistakes = append(mistakes,
			mistake{route, nil, "400 invalid toUserId"},
			mistake{route + "?toUserId=admin", nil, "400 own_id"},
			mistake{route + "?toUserId=nobody", nil, "404 no_user"})
	}
	return append(mistakes, []mistake{
		{"PATCH profile", fields{"bio": "Lost", "approveFollows": "yes"}, "400 invalid approveFollows"},
		{"GET knowposts/%x/likes", nil, "404 no_post"},
		{"POST notifications/read", fields{}, "400 required upTo"},
		{"POST notifications/read", fields{"upTo": "junk"}, "400 bad_cursor upTo"},
	}...)
}

// pagingMistakes tries each list with junk, and with a cursor of the list of posts.
func pagingMistakes(feedCursor string) (mistakes []mistake) {
	for _, list := range []string{
		"knowposts/%p/comments?", "knowposts/%p/comments?sort=top&", "comments/%c/replies?", "knowposts/%p/likes?", "relation/blocks?", "relation/requests?",
		"spaces?", "spaces?mine=true&", "spaces/%s/members?", "notifications?", "knowposts/feed?sort=active&", "knowposts/feed?space=%s&",
		"admin/reports?", "admin/cases?", "admin/takedowns?", "admin/audit?", "admin/users?suspended=true&",
	} {
		mistakes = append(mistakes,
			mistake{"GET " + list + "size=many", nil, "400 invalid size"},
			mistake{"GET " + list + "cursor=no.cursor", nil, "400 bad_cursor cursor"},
			mistake{"GET " + list + "cursor=" + feedCursor, nil, "400 bad_cursor cursor"})
	}
	return append(mistakes, mistake{"GET knowposts/feed?sort=active&since=" + feedCursor, nil, "400"})
}

func TestBadInputNamesItsFieldAndChangesNothing(t *testing.T) {
	eachSite(t, eachDatabase(), func(t *testing.T, s *site) {
		admin := s.Admin().Unchecked()
		space := admin.PutSpace("club", fields{"read": "members", "name": long(64), "description": long(500)}).ID
		post := admin.Create(fields{"title": "Mine", "space": space}).ID
		own := admin.Comment(post, long(30_000)).ID
		// The same length, in the longest form that JSON has for it.
		admin.Post("knowposts/"+post+"/comments", `{"content":"`+strings.Repeat(`\ud842\udfb7`, 30_000)+`"}`).Want(http.StatusCreated)
		other := s.User("bob").Comment(s.seed("bob", 1, 2)[0], "Elsewhere").ID
		places := strings.NewReplacer("%p", post, "%c", own, "%s", space, "%x", missingID)
		before := string(s.export())

		for _, m := range slices.Concat(commentMistakes(other), reactionMistakes(post, own), spaceMistakes(), moderationMistakes(),
			peopleMistakes(), pagingMistakes(admin.List("feed?size=1").NextCursor)) {
			method, path, _ := strings.Cut(places.Replace(m.request), " ")
			answer := admin.Do(method, path, m.body)
			var problem apptest.Problem
			if answer.Status >= http.StatusBadRequest {
				problem = apptest.As[apptest.Problem](answer)
			}
			if got := fmt.Sprint(answer.Status, " ", problem.Reason, " ", problem.Field); !strings.HasPrefix(got, m.want) || problem.Message == "" {
				t.Errorf("%.80s with %.80v gives %s, want %s: %.200s", m.request, fmt.Sprint(m.body), got, m.want, answer.Body)
			}
		}
		equal(t, "the site", string(s.export()), before)
	}, withReactions)
}

func TestModeratorsPinTwentyPostsInEachFeed(t *testing.T) {
	eachSite(t, eachDatabase()[:1], func(t *testing.T, s *site) {
		c := newCast(t, s, 0)
		ids, space := s.seed(c.ann.id, 1, 22), c.space("club", "anyone")
		for _, id := range ids[2:] {
			act(t, c.moderator, "admin/posts/"+id+"/pin", nil)
		}
		c.moderator.Post("admin/posts/"+ids[1]+"/pin", nil).WantReason(http.StatusBadRequest, "pinned_limit")
		s.wantList(c.anonymous, "feed?size=7", slices.Concat(reversed(ids[2:]), ids[:2])...)

		// A move ends a pin, which makes room.
		c.moderator.Edit(ids[2], fields{"space": space})
		act(t, c.moderator, "admin/posts/"+ids[1]+"/pin", nil)
		act(t, c.moderator, "admin/posts/"+ids[2]+"/pin", nil)
		s.wantList(c.anonymous, "feed?size=7", slices.Concat(ids[1:2], reversed(ids[3:]), ids[:1], ids[2:3])...)
	})
}
