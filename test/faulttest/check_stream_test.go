package faulttest

import (
	"testing"
	"time"
)

// watch opens bob's stream on the public feed and the first post.
func (s *story) watch(t *testing.T) *stream {
	t.Helper()
	watching := newStream(s.bob, []feed{publicFeed()}, s.p[:1], false)
	watching.connect(s.on(1))
	expect(t, "", watching.check(s.message("", s.p[0])))
	return watching
}

// message has the id of the last write.
func (s *story) message(event string, about *post) message {
	m := message{id: idAt(s.seq), event: event}
	m.data.ID = about.id
	return m
}

func (s *story) changeUnder(watching *stream, p *post, edit func(*postState)) {
	before := p.state.latest()
	s.change(p, edit)
	for _, c := range postChanges(p, before, p.state.latest()) {
		c.span, c.certain = span{s.seq - 1, s.seq}, true
		watching.expect(c)
	}
}

func TestAStreamTellsOfAChangeOrResets(t *testing.T) {
	for event, want := range map[string]string{"changed": "", "reset": "", "": "missed event"} {
		s := newStory()
		watching := s.watch(t)
		s.changeUnder(watching, s.p[0], rewrite)
		expect(t, "missed event", watching.checkCaughtUp(s.writeWindow(), 0))
		expect(t, want, watching.check(s.message(event, s.p[0])))
	}
}

func TestAStreamTellsOnceOfAPostThatEntersAList(t *testing.T) {
	s := newStory()
	watching := s.watch(t)
	s.changeUnder(watching, s.p[1], hide)
	expect(t, "hidden or stray post", watching.check(s.message("post", s.p[1])))
	s.changeUnder(watching, s.p[1], func(state *postState) { state.visible = "public" })
	expect(t, "missed event", watching.checkCaughtUp(s.writeWindow(), 0))
	expect(t, "", watching.check(s.message("post", s.p[1])))
	expect(t, "repeat", watching.check(s.message("post", s.p[1])))
}

func TestAStreamFallsSilentOnAHiddenPost(t *testing.T) {
	s := newStory()
	watching := s.watch(t)
	s.changeUnder(watching, s.p[0], rewrite)
	s.relate(s.ann, s.bob, blocking)
	expect(t, "missed removal", watching.checkCaughtUp(s.writeWindow(), 0))
	expect(t, "", watching.check(s.message("removed", s.p[0])))
	expect(t, "", watching.checkCaughtUp(s.writeWindow(), 0))
	expect(t, "hidden post", watching.check(s.message("counts", s.p[0])))
}

func TestAStreamEndsOnTheRightCounts(t *testing.T) {
	s := newStory()
	watching := s.watch(t)
	s.react(s.p[0], like, s.cat)
	expect(t, "missed counts", watching.checkCaughtUp(s.writeWindow(), 0))
	counts := s.message("counts", s.p[0])
	expect(t, "", watching.check(counts))
	expect(t, "wrong count", watching.check(counts))
	counts.data.LikeCount = 1
	expect(t, "", watching.check(counts))
	expect(t, "", watching.checkCaughtUp(s.writeWindow(), 0))
}

func TestALikeIsToldOnce(t *testing.T) {
	s := newStory()
	p := s.p[0]
	check := func(items ...notification) error {
		return s.on(0).checkNotifications(s.ann, notificationPage{Items: items})
	}
	liked := notification{Kind: "reaction", PostID: p.id, Title: show(p).Title, Actors: []profile{{ID: s.bob.name}}, ActorCount: 1, Time: s.now, Unread: true}
	expect(t, "hidden or stray notification", check(liked))
	s.react(p, like, s.bob)
	p.firstLikes[s.bob] = s.seq
	expect(t, "lost notification", check())
	expect(t, "", check(liked))
	expect(t, "repeated notification", check(liked, liked))
	liked.Time = s.now.Add(time.Second)
	expect(t, "repeated notification", check(liked))
	s.relate(s.ann, s.bob, blocking)
	expect(t, "hidden actor", check(liked))
}
