package faulttest

import "testing"

func TestAWalkMeetsAHiddenCommentBeforeItsIDIsKnown(t *testing.T) {
	for want, id := range map[string]string{"": "made", "skip": "another"} {
		s := newStory()
		c := s.addComment(s.p[0], s.bob, nil)
		s.ack(c.state.propose(commentState{revision: 1, text: 1, live: true}))
		k := newThreadWalk(s.cat, s.p[0], nil, 1)
		expect(t, "", k.check(s.on(0), list[shownComment]{Items: []shownComment{{ID: id, Status: "hidden"}}, NextCursor: "next"}))
		c.id = "made"
		expect(t, want, k.check(s.on(0), list[shownComment]{}))
	}
}
