package livetest

import (
	"fmt"
	"net/http"
	"time"

	"github.com/tierfeed/tierfeed/test/apptest"
)

func postStories() []story {
	return []story{
		{"edits and comments", editsAndComments},
		{"counts come at most once a second, and end right", countsAreSpaced},
		{"a hidden post is as silent as a missing one", hiddenIsSilent},
		{"unread counts", unreadCounts},
	}
}

func editsAndComments(s *scene) {
	ann, bob, cat := s.user("ann"), s.user("bob"), s.user("cat")
	id, other := post(ann), post(ann)
	cat.Relate("block", s.id("bob"))
	anyone, blocker := s.watch(s.anonymous(), "post:"+id), s.watch(cat, "post:"+id)

	ann.Edit(other, fields{"title": "Not watched"})
	ann.Comment(other, "Not watched")
	ann.Edit(id, fields{"content": "Edited"})
	first := bob.Comment(id, "First")
	reply := ann.Reply(first, "Second")
	s.want(map[*stream][]string{anyone: {"changed " + id, commented(first), commented(reply)}, blocker: {"changed " + id, commented(reply)}})
	for anyone.await("counts").Data != counts(id, 0, 0, 2) { //nolint:revive // the first may have counted one
	}
	ann.Delete("comments/" + reply.ID).Want(http.StatusNoContent)
	anyone.wantNext("counts", counts(id, 0, 0, 1))
}

func countsAreSpaced(s *scene) {
	id := post(s.user("ann"))
	stream, began := s.watch(s.anonymous(), "post:"+id), time.Now()
	fan := s.user("fan")
	fan.React("fav", id)
	stream.wantNext("counts", counts(id, 0, 1, 0))
	const likes = 8
	for i := range likes {
		s.site.User(s.id(fmt.Sprint("fan", i))).React("like", id)
	}
	told := 2
	for ; stream.await("counts").Data != counts(id, likes, 1, 0); told++ { //nolint:revive // it only counts
	}
	if took := time.Since(began); time.Duration(told-1)*time.Second > took {
		s.Errorf("%d counts came in %v", told, took)
	}
	// No event stands for the reactions that go with an erased user.
	s.admin().Delete("admin/users/" + s.id("fan")).Want(http.StatusNoContent)
	stream.wantNext("counts", counts(id, likes, 0, 0))
}

func hiddenIsSilent(s *scene) {
	ann, bob := s.user("ann"), s.user("bob")
	hidden, shown := post(ann, "visible=private"), post(ann)
	strangers, own := s.watch(bob, "post:"+hidden, "post:1", "post:"+shown), s.watch(ann, "post:"+hidden)

	ann.Edit(hidden, fields{"title": "Edited"})
	comment := ann.Comment(hidden, "A note")
	s.want(map[*stream][]string{strangers: nil, own: {"changed " + hidden, commented(comment)}})
	own.wantNext("counts", counts(hidden, 0, 0, 1))
	ann.React("like", shown)
	strangers.wantNext("counts", counts(shown, 1, 0, 0))
	ann.Delete("knowposts/" + hidden).Want(http.StatusNoContent)
	strangers.want()
	strangers.resume(s.far(), strangers.LastID).want("removed 1", "removed "+hidden)
}

func unreadCounts(s *scene) {
	ann, bob := s.user("ann"), s.user("bob")
	id, secret := post(ann), post(bob, "visible=private")
	stream, second := s.watch(ann, "notifications"), s.watch(ann, "notifications")
	unread := func(count int) {
		s.Helper()
		stream.wantNext("unread", fmt.Sprintf(`{"count":%d}`, count))
	}

	bob.React("like", id)
	unread(1)
	second.wantNext("unread", `{"count":1}`)
	bob.CreateComment(secret, fields{"content": "Unseen", "mentions": []string{s.id("ann")}})
	bob.Comment(id, "Seen")
	unread(2)
	head := apptest.As[apptest.Listing[apptest.Notification]](ann.Get("notifications").Want(http.StatusOK)).HeadCursor
	ann.Post("notifications/read", fields{"upTo": head}).Want(http.StatusNoContent)
	unread(0)

	about := bob.Create(fields{"title": "A mention", "mentions": []string{s.id("ann")}}).ID
	unread(1)
	bob.Edit(about, fields{"visible": "private"})
	unread(0)
	bob.Edit(about, fields{"visible": "public"})
	unread(1)

	ann.Do(http.MethodPatch, "profile", fields{"approveFollows": true}).Want(http.StatusOK)
	bob.Relate("follow", s.id("ann"))
	unread(2)
	bob.Relate("unfollow", s.id("ann"))
	unread(1)
}
