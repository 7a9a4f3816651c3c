package modeltest

import (
	"maps"
	"net/http"
	"slices"
)

func (w *world) join(id string) outcome {
	if w.users[id] == nil {
		w.users[id] = &user{profile: object{"nickname": id, "avatar": nil, "bio": "", "tagJson": nil, "approveFollows": false}}
	}
	return answering(w.me(id))
}

func (w *world) me(id string) profileOf {
	role := "user"
	if id == moderator || isAdmin(id) {
		role = id
	}
	return profileOf{id, w.users[id], object{"role": role}}
}

func (w *world) editProfile(id string, sent object) outcome {
	u := w.editUser(id)
	patch(u.profile, sent)
	return answering(profileOf{id: id, user: u})
}

func (w *world) putUser(actor, id string, sent object) outcome {
	if !isAdmin(actor) && !onlyHas(sent, "suspended") {
		return outcome{status: http.StatusForbidden}
	}
	u := w.editUser(id)
	patch(u.profile, sent)
	if suspended, given := sent["suspended"].(bool); given {
		u.suspended = suspended
	}
	if u.suspended {
		w.closeReports(func(r report) bool { return r.user == id })
	}
	return answering(profileOf{id, u, object{"suspended": u.suspended}})
}

func (w *world) relate(actor, action, other string) outcome {
	switch {
	case actor == other:
		return outcome{status: http.StatusBadRequest}
	case !w.known(other):
		return outcome{status: http.StatusNotFound}
	case action == "follow" && w.blocked(actor, other):
		return outcome{status: http.StatusForbidden}
	}
	link, back := pair{actor, other}, pair{other, actor}
	var changed bool
	switch action {
	case "follow":
		changed = w.follow(link)
	case "unfollow":
		changed = w.unfollow(link)
	case "approve":
		changed = w.approve(back)
	case "remove":
		changed = w.unfollow(back)
	case "block":
		if changed = !w.blocking(actor, other); changed {
			w.blocks[link] = w.tick(actor)
		}
		w.blockFollow(link)
		w.blockFollow(back)
	case "unblock":
		changed = w.blocking(actor, other)
		delete(w.blocks, link)
	}
	return answering(changed)
}

func (w *world) follow(link pair) (changed bool) {
	asks := w.users[link.to].profile["approveFollows"] == true
	switch {
	case w.following(link.from, link.to), asks && w.requested(link.from, link.to):
		return false
	case asks:
		w.requests[link] = w.tick(link.to)
	default:
		w.beginFollow(link)
	}
	return true
}

func (w *world) beginFollow(link pair) {
	delete(w.requests, link)
	w.follows[link] = follow{ofFollower: w.tick(link.from), ofFollowed: w.tick(link.to)}
}

func (w *world) approve(link pair) (changed bool) {
	if w.requested(link.from, link.to) {
		w.beginFollow(link)
	}
	f, found := w.follows[link]
	if changed = found && !f.approved; changed {
		f.approved = true
		w.follows[link] = f
	}
	return changed
}

// blockFollow is unfollow, but remembers what the follow had opened.
func (w *world) blockFollow(link pair) {
	for n, p := range w.posts {
		if p.author != link.to || !w.exists(n) || p.draft || !w.following(link.from, link.to) {
			continue
		}
		if w.opens(link.from, n) {
			w.editPost(n).readBeforeBlock[link.from] = true
		} else {
			delete(w.editPost(n).readBeforeBlock, link.from)
		}
	}
	w.unfollow(link)
}

// unfollow ends a follow or a request.
func (w *world) unfollow(link pair) (changed bool) {
	changed = w.following(link.from, link.to) || w.requested(link.from, link.to)
	delete(w.follows, link)
	delete(w.requests, link)
	for n, p := range w.posts {
		if p.author == link.to && p.audience[link.from] {
			delete(w.editPost(n).audience, link.from)
		}
	}
	return changed
}

func (w *world) erase(id string) outcome {
	for other := range w.users {
		for _, link := range []pair{{id, other}, {other, id}} {
			w.unfollow(link)
			delete(w.blocks, link)
		}
	}
	w.users[id] = &user{erased: true}
	theirs := func(r reaction, _ int64) bool { return r.user == id }
	for n, p := range w.posts {
		if p.author == id {
			w.remove(n)
		} else {
			maps.DeleteFunc(w.editPost(n).reactions, theirs)
		}
	}
	for n, c := range w.comments {
		if c.author == id {
			w.removeComment(n)
		} else {
			maps.DeleteFunc(w.editComment(n).reactions, theirs)
		}
	}
	for space := range w.spaces {
		delete(w.editSpace(space).members, id)
	}
	w.reports = slices.DeleteFunc(w.reports, func(r report) bool { return r.user == id || r.author == id })
	return done()
}
