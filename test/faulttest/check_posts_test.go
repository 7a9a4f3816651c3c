package faulttest

import (
	"errors"
	"net/http"
	"testing"
	"time"
)

func TestWhenAWriteMustShow(t *testing.T) {
	s := newStory()
	old := show(s.p[0])
	s.change(s.p[0], rewrite)
	expect(t, "stale post", wrongIn(s.on(0), nil, old))
	expect(t, "stale post", wrongIn(s.readWindow(1, s.seq, s.now), nil, old))
	expect(t, "", wrongIn(s.on(1), nil, show(s.p[0])))
	s.wait(allowedLag)
	begun := s.on(1)
	s.wait(time.Millisecond)
	expect(t, "stale post", wrongIn(s.on(1), nil, old))
	expect(t, "", wrongIn(begun, nil, old))
}

func TestAnUnansweredWriteIsOpenUntilRepeated(t *testing.T) {
	s := newStory()
	old := show(s.p[0])
	change := s.send(s.p[0], rewrite)
	s.change(s.p[1], rewrite)
	s.wait(time.Hour)
	expect(t, "", wrongIn(s.on(0), nil, old))
	expect(t, "", wrongIn(s.on(0), nil, show(s.p[0])))
	s.ack(change)
	expect(t, "stale post", wrongIn(s.on(0), nil, old))
}

func TestARefusedWriteNeverShows(t *testing.T) {
	s := newStory()
	change := s.send(s.p[0], rewrite)
	refused := show(s.p[0])
	change.withdraw()
	expect(t, "stale post", wrongIn(s.on(0), nil, refused))
}

func TestWhoMayFindAPost(t *testing.T) {
	forFollowers := func(s *postState) { s.visible = "followers" }
	for name, test := range map[string]struct {
		happen        func(*story)
		author, other bool
	}{
		"private":    {func(s *story) { s.change(s.p[0], hide) }, true, false},
		"unlisted":   {func(s *story) { s.change(s.p[0], func(p *postState) { p.visible = "unlisted" }) }, true, true},
		"deleted":    {func(s *story) { s.change(s.p[0], func(p *postState) { p.live = false }) }, false, false},
		"taken down": {func(s *story) { s.change(s.p[0], func(p *postState) { p.down = true }) }, true, false},
		"suspended":  {func(s *story) { s.ack(s.ann.state.propose(userState{suspended: true})) }, true, false},
		"erased":     {func(s *story) { s.ack(s.ann.state.propose(userState{erased: true})) }, false, false},
		"blocked":    {func(s *story) { s.relate(s.ann, s.bob, blocking) }, true, false},
		"blocking":   {func(s *story) { s.relate(s.bob, s.ann, blocking) }, true, false},
		"follower":   {func(s *story) { s.change(s.p[0], forFollowers); s.relate(s.bob, s.ann, following) }, true, true},
		"followed":   {func(s *story) { s.change(s.p[0], forFollowers); s.relate(s.ann, s.bob, following) }, true, false},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory()
			test.happen(s)
			for viewer, found := range map[*user]bool{s.ann: test.author, s.bob: test.other} {
				expect(t, "", s.on(0).checkFound(viewer, s.p[0], found))
				expect(t, map[bool]string{true: "lost post", false: "hidden post"}[found], s.on(0).checkFound(viewer, s.p[0], !found))
			}
		})
	}
}

func TestPrivateTextIsHiddenWhileTheOldMayShow(t *testing.T) {
	s := newStory()
	s.change(s.p[0], func(p *postState) { hide(p); rewrite(p) })
	leaked := show(s.p[0])
	leaked.Visible = "public"
	expect(t, "stale post", wrongIn(s.on(1), s.bob, leaked))
	expect(t, "hidden post", wrongIn(s.on(0), s.bob, leaked))
}

func TestCountsAndFlags(t *testing.T) {
	s := newStory()
	with := func(likes int, liked bool) item {
		it := show(s.p[0])
		it.LikeCount, it.Liked = likes, liked
		return it
	}
	s.react(s.p[0], like, s.bob)
	expect(t, "", wrongIn(s.on(0), s.bob, with(1, true)))
	expect(t, "wrong flag", wrongIn(s.on(0), s.bob, with(1, false)))
	expect(t, "wrong count", wrongIn(s.on(0), s.bob, with(0, true)))
	expect(t, "wrong flag", wrongIn(s.on(0), s.cat, with(1, true)))
	expect(t, "wrong flag", wrongIn(s.on(0), nil, with(1, true)))
	expect(t, "wrong count", wrongIn(s.on(0), nil, with(2, false)))
	// Another's like may lag even on its own node, but not behind a position or for over a second.
	expect(t, "", wrongIn(s.on(0), s.cat, with(0, false)))
	expect(t, "wrong count", wrongIn(s.readWindow(0, s.seq, s.now), s.cat, with(0, false)))
	s.wait(2 * time.Second)
	expect(t, "wrong count", wrongIn(s.on(2), s.cat, with(0, false)))

	s.ack(s.bob.state.propose(userState{erased: true}))
	s.wait(2 * time.Second)
	expect(t, "", errors.Join(wrongIn(s.on(0), nil, with(0, false)), wrongIn(s.on(0), nil, with(1, false))))
	s.settled = true
	expect(t, "wrong count", wrongIn(s.on(0), nil, with(1, false)))
}

func TestIdentity(t *testing.T) {
	s := newStory()
	twin, moved := show(s.p[0]), show(s.p[0])
	twin.ID, moved.PublishTime = "another", s.now
	expect(t, "duplicate create", wrongIn(s.on(0), nil, twin))
	expect(t, "wrong publish time", wrongIn(s.on(0), nil, moved))
	s.newestPublished = 1000
	expect(t, "wrong publish time", wrongIn(s.on(0), nil, show(s.create(s.bob))))
}

func TestBatch(t *testing.T) {
	s := newStory()
	s.change(s.p[1], hide)
	expect(t, "", s.on(0).checkBatch(nil, s.p[:3], s.page(false, 0, 2).Items))
	expect(t, "hidden post", s.on(0).checkBatch(nil, s.p[:3], s.page(false, 0, 1, 2).Items))
	expect(t, "lost post", s.on(0).checkBatch(nil, s.p[:3], s.page(false, 2, 0).Items))
	expect(t, "wrong order", s.on(0).checkBatch(nil, s.p[:3], s.page(false, 0, 2, 2).Items))
}

func TestFilesAreNoOlderThanTheirDetail(t *testing.T) {
	s := newStory()
	p := s.p[0]
	old := p.content(p.state.latest())
	s.change(p, func(p *postState) { rewrite(p); p.image = "cover" })
	shown := sighting{post: p, as: p.state.latest(), status: "published"}
	expect(t, "", s.on(1).checkBody(nil, shown, true, p.content(shown.as)))
	expect(t, "stale or hidden body", s.on(1).checkBody(nil, shown, true, old))
	expect(t, "lost body", s.on(1).checkBody(nil, shown, false, ""))
	expect(t, "", s.on(1).checkImage(shown, true, imageBytes("cover")))
	expect(t, "wrong image", s.on(1).checkImage(shown, true, imageBytes("another")))
	expect(t, "wrong image", s.on(1).checkImage(shown, false, ""))

	s.change(p, func(p *postState) { p.down = true })
	expect(t, "", s.on(0).checkBody(s.ann, shown, true, p.content(shown.as)))
	expect(t, "stale or hidden body", s.on(0).checkBody(s.bob, shown, true, p.content(shown.as)))
	expect(t, "wrong image", s.on(0).checkImage(shown, true, imageBytes("cover")))

	s.change(p, func(p *postState) { p.down, p.visible = false, "followers" })
	expect(t, "wrong image", s.on(0).checkImage(shown, true, imageBytes("cover")))
	shown.as, shown.imageQuery = p.state.latest(), "sig=x"
	expect(t, "", s.on(0).checkImage(shown, true, imageBytes("cover")))
	expect(t, "wrong image", s.on(0).checkImage(shown, false, ""))
	s.change(p, func(p *postState) { p.visible = "private" })
	expect(t, "wrong image", s.on(0).checkImage(shown, true, imageBytes("cover")))
}

func TestPeople(t *testing.T) {
	s := newStory()
	s.relate(s.bob, s.ann, following)
	s.react(s.p[0], fav, s.bob)
	s.ack(s.bob.state.propose(userState{renames: 1}))
	s.wait(2 * time.Second)
	w, bob := s.on(1), profile{s.bob.name, s.bob.nickname(userState{renames: 1})}
	expect(t, "", w.checkRelation(s.ann, s.bob, relationStatus{FollowedBy: true, Approved: true}))
	expect(t, "wrong relation", w.checkRelation(s.ann, s.bob, relationStatus{}))
	expect(t, "", w.checkPeople(followersOf(s.ann), []profile{bob}))
	expect(t, "wrong people", w.checkPeople(followersOf(s.ann), nil))
	expect(t, "wrong people", w.checkPeople(followersOf(s.ann), []profile{bob, bob}))
	expect(t, "stale profile", w.checkPeople(followersOf(s.ann), []profile{{s.bob.name, s.bob.name}}))
	expect(t, "", w.checkTotals(s.ann, totals{Followers: 1, Posts: 5, Favs: 1}))
	expect(t, "wrong totals", w.checkTotals(s.ann, totals{Followers: 1, Posts: 5}))
}

func TestStatuses(t *testing.T) {
	s := newStory()
	status := func(node, status int, cacheControl string) error {
		_, err := s.on(node).checkStatus(s.bob, answer{status: status, header: http.Header{"Cache-Control": {cacheControl}}}, false)
		return err
	}
	expect(t, "", status(0, 200, "private"))
	expect(t, "wrong header", status(0, 200, "no-cache"))
	for _, code := range []int{400, 401, 404, 500} {
		expect(t, "wrong status", status(0, code, "private"))
	}
	s.ack(s.bob.state.propose(userState{erased: true}))
	expect(t, "", errors.Join(status(0, 401, ""), status(1, 401, ""), status(1, 200, "private")))
	expect(t, "wrong status", status(0, 200, "private"))
}

func TestAFailureNeedsAnExcuse(t *testing.T) {
	now := time.Now()
	busy := answer{status: 503, sent: now, header: http.Header{"Retry-After": {"1"}}}
	e := excuses{}
	expect(t, "wrong status", e.check(busy, nil))
	e.unavailable, e.silent[1] = now.Add(time.Second), now.Add(time.Second)
	expect(t, "", e.check(busy, nil))
	expect(t, "wrong status", e.check(answer{status: 503, sent: now}, nil))
	expect(t, "", e.check(answer{node: 1, sent: now}, http.ErrServerClosed))
	expect(t, "no answer", e.check(answer{node: 2, sent: now}, http.ErrServerClosed))
}

func TestCopiesOfAWriteChangeThingsOnce(t *testing.T) {
	yes, no := answer{body: []byte(`{"changed":true}`)}, answer{body: []byte(`{"changed":false,"liked":true}`)}
	must := verdict{yes: true}
	expect(t, "", outcome{accepted: []answer{no, yes}}.checkChanged(must))
	expect(t, "", outcome{accepted: []answer{no}, doubted: true}.checkChanged(must))
	expect(t, "wrong changed", outcome{accepted: []answer{no}}.checkChanged(must))
	expect(t, "wrong changed", outcome{accepted: []answer{yes, yes}, doubted: true}.checkChanged(must))
	expect(t, "wrong changed", outcome{accepted: []answer{yes}}.checkChanged(verdict{no: true}))
}

func TestARunMustDoEnough(t *testing.T) {
	report := Report{Reads: minReads, Writes: minWrites, Operations: map[string]int{}, Streamed: map[string]int{}}
	for _, event := range streamEvents() {
		report.Streamed[event]++
	}
	for _, k := range kinds() {
		expect(t, "too few answers", report.enough(1))
		report.Operations[k.name]++
	}
	expect(t, "", report.enough(1))
	expect(t, "too few answers", report.enough(2))
}

func TestNothingPastIsKept(t *testing.T) {
	s := newStory()
	var h history
	var erased item
	for range keptEvents + 1 {
		u := s.newUser()
		s.users = append(s.users, u)
		erased = show(s.create(u))
		s.react(s.p[0], like, u)
		s.relate(u, s.ann, following)
		s.change(s.p[0], rewrite)
		s.ack(u.state.propose(userState{erased: true}))
		h.add(event{})
		s.wait(2 * time.Second)
		s.on(0)
		s.forget()
	}
	kept := len(s.pairs) + len(s.youngAcks) + len(s.p[0].state.versions) + len(s.p[0].reactions[like])
	if kept != 0 || len(s.users) != 3 || len(s.posts) != 5 || len(h.events) > keptEvents {
		t.Errorf("kept %d users, %d posts, %d events and %d other things", len(s.users), len(s.posts), len(h.events), kept)
	}
	expect(t, "", wrongIn(s.on(0), nil, show(s.p[0])))
	expect(t, "unknown post", wrongIn(s.on(0), nil, erased))
}
