package modeltest

import (
	"cmp"
	"net/http"
)

func (w *world) putSpace(actor, id string, sent object) outcome {
	switch {
	case !isAdmin(actor):
		return outcome{status: http.StatusForbidden}
	case w.spaces[id] == nil && sent["read"] == nil:
		return outcome{status: http.StatusBadRequest}
	case w.spaces[id] == nil:
		w.clock++
		w.spaces[id] = &space{made: w.clock, members: map[string]membership{}, fields: object{
			"name": id, "description": "", "read": sent["read"], "write": sent["read"], "custom": object{},
		}}
	}
	patch(w.editSpace(id).fields, sent)
	return outcome{status: http.StatusOK}
}

func (w *world) deleteSpace(actor, id string) outcome {
	if !isAdmin(actor) {
		return outcome{status: http.StatusForbidden}
	}
	for _, p := range w.posts {
		if p.space() == id {
			return outcome{status: http.StatusConflict}
		}
	}
	delete(w.spaces, id)
	return done()
}

func (w *world) managesMembers(actor, space string) bool {
	return isAdmin(actor) || w.role(actor, space) == "moderator"
}

// putMember takes "" for a role that was not sent.
func (w *world) putMember(actor, space, id, role string) outcome {
	current := w.role(id, space)
	joins := actor == id && role != "moderator" && (!w.closed(space) || current != "")
	switch {
	case !w.readsSpace(actor, space):
		return outcome{status: http.StatusNotFound}
	case !joins && !w.managesMembers(actor, space):
		return outcome{status: http.StatusForbidden}
	}
	s := w.editSpace(space)
	m := s.members[id]
	if current == "" {
		s.clock++
		m = membership{ofSpace: s.clock, ofUser: w.tick(id)}
	}
	m.role = cmp.Or(role, current, "member")
	s.members[id] = m
	return done()
}

func (w *world) removeMember(actor, space, id string) outcome {
	switch {
	case !w.readsSpace(actor, space):
		return outcome{status: http.StatusNotFound}
	case actor != id && !w.managesMembers(actor, space):
		return outcome{status: http.StatusForbidden}
	}
	delete(w.editSpace(space).members, id)
	return done()
}
