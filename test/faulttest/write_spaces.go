package faulttest

import (
	"fmt"
	"net/http"
	"slices"
)

// someJoinedSpace is nil if the actor is in none. A member may post there whether it is closed or not.
func (o *operation) someJoinedSpace() *space {
	joined := slices.DeleteFunc(slices.Clone(o.spaces), func(s *space) bool { return !s.member(o.actor).latest() })
	if len(joined) == 0 {
		return nil
	}
	return pick(o, joined)
}

func (o *operation) switchSpace() bool {
	s := pick(o, o.spaces)
	return !s.busy && o.setClosed(s, !s.closed.latest()) && o.lookAtSpace(s, o.someViewer())
}

func (o *operation) setClosed(s *space, closed bool) bool {
	s.busy = true
	defer func() { s.busy = false }()
	read := "anyone"
	if closed {
		read = "members"
	}
	req := request{method: http.MethodPut, path: "spaces/" + s.name, as: o.admin, body: map[string]any{"read": read, "write": "members"}}
	changes := []change{{event: shownEvent{Type: "space.updated", SpaceID: s.name}}}
	if !s.created {
		s.created, changes[0].event.Type = true, "space.created"
	}
	_, ok := o.perform(write{request: req, about: s.name + " is for " + read, change: s.closed.propose(closed), changes: changes, want: http.StatusOK})
	return ok
}

// switchMembership goes through the admin, since a closed space is missing to one who is not in it.
func (o *operation) switchMembership() bool {
	s := pick(o, o.spaces)
	member := s.member(o.actor)
	req := request{method: http.MethodDelete, path: "spaces/" + s.name + "/members/" + o.actor.name, as: o.admin}
	joins := !member.latest()
	if joins {
		req.method, req.body = http.MethodPut, map[string]any{}
	}
	about := fmt.Sprintf("%s is in %s: %t", o.actor, s, joins)
	changes := []change{{event: shownEvent{Type: "member." + createdOrDeleted(joins), UserID: o.actor.name, SpaceID: s.name}}}
	_, ok := o.perform(write{request: req, about: about, change: member.propose(joins), changes: changes, want: http.StatusNoContent})
	return ok && o.lookAtSpace(s, o.actor)
}

// move takes a post that anyone might have cached into a space.
func (o *operation) move() bool {
	to := o.someJoinedSpace()
	return to != nil && o.revise(o.ownPost(func(s postState) bool { return s.space == nil && !s.down }), func(s *postState, path string) request {
		s.space = to
		return request{method: http.MethodPatch, path: path, body: map[string]any{"space": to.name}}
	})
}

// lookAtSpace follows a write to a space up, and is always true.
func (o *operation) lookAtSpace(s *space, viewer *user) bool {
	o.followUp(func() { o.walk(pick(o, []feed{spaceFeed(s), publicFeed()}), viewer, 20, 1) })
	if p := o.somePost(func(p *post) bool { return p.state.latest().space == s }); p != nil {
		o.followUp(func() { o.readDetail(viewer, p) })
		o.followUp(func() { o.readThread(newThreadWalk(viewer, p, nil, largestPage)) })
	}
	return true
}
