package livetest

import "net/http"

// A removal is a way for Bob to lose sight of Ann's post.
type removal struct {
	name string
	// make makes the post, if a public one won't do.
	make func(s *scene, ann, bob *client) string
	hide func(s *scene, ann, bob *client, post string)
	// show, if set, brings it back.
	show func(s *scene, ann, bob *client, post string)
	// author is what Ann's own stream tells of the hiding.
	author string
}

func removalStories() (stories []story) {
	forFollowers := func(s *scene, ann, bob *client) string {
		bob.Relate("follow", s.id("ann"))
		return post(ann, "visible=followers")
	}
	inSpace := func(read string, members ...string) func(*scene, *client, *client) string {
		return func(s *scene, ann, _ *client) string {
			space := s.space("club", read)
			for _, member := range members {
				s.admin().PutMember(space, s.id(member), "member")
			}
			return post(ann, "space="+space)
		}
	}
	for _, r := range []removal{
		{
			name: "deletion", author: "removed",
			hide: func(_ *scene, ann, _ *client, id string) { ann.Delete("knowposts/" + id).Want(http.StatusNoContent) },
		},
		{
			name: "going private", author: "changed",
			hide: func(_ *scene, ann, _ *client, id string) { ann.Edit(id, fields{"visible": "private"}) },
			show: func(_ *scene, ann, _ *client, id string) { ann.Edit(id, fields{"visible": "unlisted"}) },
		},
		{
			name: "a takedown", author: "changed",
			hide: func(s *scene, _, _ *client, id string) { s.moderate("takedown", id) },
			show: func(s *scene, _, _ *client, id string) { s.moderate("restore", id) },
		},
		{
			name: "a suspension",
			hide: func(s *scene, _, _ *client, _ string) { s.admin().Suspend(s.id("ann"), true) },
			show: func(s *scene, _, _ *client, _ string) { s.admin().Suspend(s.id("ann"), false) },
		},
		{
			name: "an erasure", author: "ends",
			hide: func(s *scene, _, _ *client, _ string) {
				s.admin().Delete("admin/users/" + s.id("ann")).Want(http.StatusNoContent)
			},
		},
		{
			name: "the author's block",
			hide: func(s *scene, ann, _ *client, _ string) { ann.Relate("block", s.id("bob")) },
			show: func(s *scene, ann, _ *client, _ string) { ann.Relate("unblock", s.id("bob")) },
		},
		{
			name: "the viewer's block",
			hide: func(s *scene, _, bob *client, _ string) { bob.Relate("block", s.id("ann")) },
		},
		{
			name: "unfollowing", make: forFollowers,
			hide: func(s *scene, _, bob *client, _ string) { bob.Relate("unfollow", s.id("ann")) },
		},
		{
			name: "removal as a follower", make: forFollowers,
			hide: func(s *scene, ann, _ *client, _ string) { ann.Relate("remove", s.id("bob")) },
			show: func(s *scene, ann, bob *client, _ string) {
				bob.Relate("follow", s.id("ann"))
				ann.Relate("approve", s.id("bob"))
			},
		},
		{
			name: "removal as a member", make: inSpace("members", "ann", "bob"),
			hide: func(s *scene, _, _ *client, _ string) {
				s.admin().Delete("spaces/" + s.id("club") + "/members/" + s.id("bob")).Want(http.StatusNoContent)
			},
			show: func(s *scene, _, _ *client, _ string) { s.admin().PutMember(s.id("club"), s.id("bob"), "member") },
		},
		{
			name: "a space closing", make: inSpace("anyone", "ann"),
			hide: func(s *scene, _, _ *client, _ string) { s.space("club", "members") },
			show: func(s *scene, _, _ *client, _ string) { s.space("club", "anyone") },
		},
		{
			name: "a move to a members' space", author: "changed",
			hide: func(s *scene, ann, _ *client, id string) {
				s.admin().PutMember(s.space("club", "members"), s.id("ann"), "member")
				ann.Edit(id, fields{"space": s.id("club")})
			},
		},
		{
			name: "the suspension of the space's moderator who saw it",
			make: func(s *scene, ann, bob *client) string {
				id := inSpace("anyone", "ann")(s, ann, bob)
				s.admin().PutMember(s.id("club"), s.id("bob"), "moderator")
				s.moderate("takedown", id)
				return id
			},
			hide: func(s *scene, _, _ *client, _ string) { s.admin().Suspend(s.id("bob"), true) },
		},
	} {
		stories = append(stories, story{"removed by " + r.name, r.run})
	}
	return stories
}

func (r removal) run(s *scene) {
	ann, bob := s.user("ann"), s.user("bob")
	var id string
	if r.make != nil {
		id = r.make(s, ann, bob)
	} else {
		id = post(ann)
	}
	viewers, authors, away := s.watch(bob, "post:"+id), s.watch(ann, "post:"+id), s.watch(bob, "post:"+id)
	away.Message()
	away.Close()

	r.hide(s, ann, bob, id)
	removed := []string{"removed " + id}
	want := map[*stream][]string{viewers: removed, away.resume(s.site.Node, away.LastID): removed}
	switch r.author {
	case "":
		want[authors] = nil
	case "ends":
		authors.Rest()
		authors.viewer.Get("live?watch=feed").Want(http.StatusUnauthorized)
	default:
		want[authors] = []string{r.author + " " + id}
	}
	s.want(want)
	bob.Get("knowposts/detail/" + id).Want(http.StatusNotFound)
	if r.show != nil {
		told := viewers.LastID
		r.show(s, ann, bob, id)
		viewers.want("changed " + id)
		if got := viewers.resume(s.far(), told).Next(); got.Event != "reset" && got.String() != "changed "+id {
			s.Errorf("a stream that was away when the post came back heard %v", got)
		}
	}
}
