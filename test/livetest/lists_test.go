package livetest

import (
	"net/http"
	"strings"

	"github.com/tierfeed/tierfeed/test/apptest"
)

func listStories() []story {
	return []story{
		{"each list tells of its own posts, once", eachListTellsOfItsOwn},
		{"a post enters by becoming visible, and not by an edit", entersByBecomingVisible},
		{"a post for followers is told to those who may see it", followersPosts},
		{"a blocked author publishes", blockedAuthorPublishes},
		{"a members' space is told to its members", membersSpace},
		{"many posts that enter at once give a reset", manyPostsEnter},
		{"an author and a space that don't exist yet", notYetThere},
		{"an event's id gives a read that shows it", idIsAPosition},
	}
}

func eachListTellsOfItsOwn(s *scene) {
	ann, bob, cat := s.user("ann"), s.user("bob"), s.user("cat")
	space, tag := s.space("go", "anyone"), s.id("tag")
	s.admin().PutMember(space, s.id("bob"), "member")
	cat.Relate("follow", s.id("ann"))
	feed, tagged := s.watch(s.anonymous(), "feed"), s.watch(s.anonymous(), "tag:#"+strings.ToUpper(tag))
	author, inSpace := s.watch(cat, "author:"+s.id("ann")), s.watch(s.anonymous(), "space:"+space)
	following, all := s.watch(cat, "following"), s.watch(cat, "feed", "feed", "following", "tag:"+tag, "space:"+space)

	first, second := "post "+post(ann, "tags="+tag), "post "+post(bob, "space="+space)
	post(ann, "visible=private", "tags="+tag)
	post(ann, "visible=unlisted", "tags="+tag)
	ann.Post("knowposts/drafts", nil).Want(http.StatusOK)
	s.want(map[*stream][]string{
		feed: {first, second}, tagged: {first}, author: {first}, inSpace: {second}, following: {first}, all: {first, second},
	})
}

func entersByBecomingVisible(s *scene) {
	ann, tag := s.user("ann"), s.id("tag")
	id := post(ann, "visible=private")
	feed, tagged := s.watch(s.anonymous(), "feed"), s.watch(s.anonymous(), "tag:"+tag)
	entered := []string{"post " + id}

	ann.Edit(id, fields{"visible": "public"})
	s.want(map[*stream][]string{feed: entered, tagged: nil})
	ann.Edit(id, fields{"title": "Edited"})
	ann.Edit(id, fields{"isTop": true})
	s.moderate("pin", id)
	s.moderate("unpin", id)
	ann.Comment(id, "This moves it among the active")
	s.want(map[*stream][]string{feed: nil, tagged: nil})
	ann.Edit(id, fields{"tags": []string{tag}})
	s.want(map[*stream][]string{feed: nil, tagged: entered})
	s.moderate("takedown", id)
	s.want(map[*stream][]string{feed: nil, tagged: nil})
	s.moderate("restore", id)
	s.want(map[*stream][]string{feed: entered, tagged: entered})

	space := s.space("go", "anyone")
	s.admin().PutMember(space, s.id("ann"), "member")
	inSpace := s.watch(s.anonymous(), "space:"+space)
	ann.Edit(id, fields{"space": space})
	s.want(map[*stream][]string{feed: nil, tagged: nil, inSpace: entered})

	draft := apptest.As[struct{ ID string }](ann.Post("knowposts/drafts", nil).Want(http.StatusOK)).ID
	ann.Edit(draft, fields{"title": "A draft", "content": "Text"})
	feed.want()
	ann.Post("knowposts/"+draft+"/publish", nil).Want(http.StatusNoContent)
	feed.want("post " + draft)
}

func followersPosts(s *scene) {
	ann, fan, late := s.user("ann"), s.user("fan"), s.user("late")
	author := "author:" + s.id("ann")
	fan.Relate("follow", s.id("ann"))
	old := post(ann, "visible=private")
	late.Relate("follow", s.id("ann"))
	fans, lates := s.watch(fan, author), s.watch(late, "following")
	strangers := s.watch(s.user("stranger"), author, "feed")

	ann.Edit(old, fields{"visible": "followers"})
	id := post(ann, "visible=followers")
	s.want(map[*stream][]string{fans: {"post " + old, "post " + id}, lates: {"post " + id}, strangers: nil})
	ann.Edit(id, fields{"visible": "public"})
	s.want(map[*stream][]string{fans: nil, lates: nil, strangers: {"post " + id}})
	late.Relate("unfollow", s.id("ann"))
	id = post(ann, "visible=followers")
	s.want(map[*stream][]string{fans: {"post " + id}, lates: nil, strangers: nil})
}

func blockedAuthorPublishes(s *scene) {
	ann, blocker, blocked := s.user("ann"), s.user("blocker"), s.user("blocked")
	watches := []string{"feed", "author:" + s.id("ann"), "tag:" + s.id("tag")}
	first, second, other := s.watch(blocker, watches...), s.watch(blocked, watches...), s.watch(s.user("other"), watches...)
	blocker.Relate("block", s.id("ann"))
	ann.Relate("block", s.id("blocked"))
	id := post(ann, "tags="+s.id("tag"))
	s.want(map[*stream][]string{first: nil, second: nil, other: {"post " + id}})
}

func membersSpace(s *scene) {
	ann, member, space := s.user("ann"), s.user("member"), s.space("club", "members")
	s.admin().PutMember(space, s.id("ann"), "member")
	s.admin().PutMember(space, s.id("member"), "member")
	fan := s.user("fan")
	fan.Relate("follow", s.id("ann"))
	public := []string{"feed", "tag:" + s.id("tag"), "author:" + s.id("ann")}
	inside, following, outside := s.watch(member, "space:"+space), s.watch(member, "following"), s.watch(member, public...)
	fans, anonymous := s.watch(fan, "following", "space:"+space), s.watch(s.anonymous(), append(public, "space:"+space)...)

	told := []string{"post " + post(ann, "space="+space, "tags="+s.id("tag"))}
	s.admin().PutSpace(space, fields{"name": "Renamed"})
	s.want(map[*stream][]string{inside: told, following: told, outside: nil, fans: nil, anonymous: nil})
	member.Delete("spaces/" + space + "/members/" + s.id("member")).Want(http.StatusNoContent)
	post(ann, "space="+space)
	s.want(map[*stream][]string{inside: nil, following: nil})
}

func manyPostsEnter(s *scene) {
	ann, bob, space := s.user("ann"), s.user("bob"), s.space("club", "members")
	s.admin().PutMember(space, s.id("ann"), "member")
	post(ann, "space="+space)
	following, feed := s.watch(bob, "following"), s.watch(bob, "feed")
	others, noLists := s.watch(s.user("other"), "following", "feed"), s.watch(bob)
	reset := []string{"reset"}

	bob.Relate("follow", s.id("ann"))
	id := "post " + post(ann)
	s.want(map[*stream][]string{following: {"reset", id}, feed: {id}, others: {id}, noLists: nil})
	ann.Relate("approve", s.id("bob"))
	s.want(map[*stream][]string{following: reset, feed: nil, others: nil})
	s.admin().PutMember(space, s.id("bob"), "member")
	s.want(map[*stream][]string{following: reset, feed: nil, others: nil})
	ann.Relate("block", s.id("bob"))
	ann.Relate("unblock", s.id("bob"))
	s.want(map[*stream][]string{following: reset, feed: reset, others: nil})
	s.admin().Suspend(s.id("ann"), true)
	s.admin().Suspend(s.id("ann"), false)
	s.want(map[*stream][]string{following: reset, feed: reset, others: reset})
	s.admin().PutSpace(space, fields{"read": "anyone"})
	s.want(map[*stream][]string{following: reset, feed: reset, others: reset, noLists: nil})
}

func notYetThere(s *scene) {
	author, space := s.watch(s.anonymous(), "author:"+s.id("ann")), s.watch(s.anonymous(), "space:"+s.id("go"))
	newcomer := s.site.User(s.id("bob")).For(s.T)
	own := s.watch(newcomer, "following", "notifications")

	ann := s.user("ann")
	s.admin().PutMember(s.space("go", "anyone"), s.id("ann"), "member")
	newcomer.Relate("follow", s.id("ann"))
	id := "post " + post(ann, "space="+s.id("go"))
	s.want(map[*stream][]string{author: {id}, space: {id}, own: {"reset", id}})
	ann.Relate("follow", s.id("bob"))
	own.wantNext("unread", `{"count":1}`)
}

func idIsAPosition(s *scene) {
	// The stream is on the writer's node, and so ahead of the other.
	ann := s.user("ann")
	near, far := s.open(s.anonymous(), []string{"author:" + s.id("ann")}), s.anonymous().On(s.far())
	for range 5 {
		far.List("feed?author=" + s.id("ann"))
		id := post(ann)
		if got := far.At(near.Next().ID).List("feed?author=" + s.id("ann")).IDs(); len(got) == 0 || got[0] != id {
			s.Fatalf("the read shows %v, without %s", got, id)
		}
	}
}
