package faulttest

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/tierfeed/tierfeed/internal/auth"
)

// tokenLife outlasts any run.
const tokenLife = 365 * 24 * time.Hour

func (r *run) issueToken(u *user, role string) {
	var err error
	if u.token, err = auth.Mint([]byte(r.cluster.secret), u.name, role, tokenLife); err != nil {
		r.stop(err)
	}
}

// join brings a user into being. Others get to know of them only afterwards.
func (o *operation) join() bool {
	u := o.newUser()
	ok := o.signUp(u, "")
	if ok {
		o.users = append(o.users, u)
	}
	return ok
}

func (o *operation) signUp(u *user, role string) bool {
	o.issueToken(u, role)
	req := request{method: http.MethodPatch, path: "profile", as: u, body: map[string]any{"bio": "new here"}}
	changes := []change{{event: shownEvent{Type: "user.created", UserID: u.name}}, userChange(u, userState{}, userState{})}
	_, ok := o.perform(write{request: req, about: u.name + " joins", changes: changes, want: http.StatusOK})
	return ok
}

func (o *operation) changeUser(s userState, req request, want int) bool {
	about := fmt.Sprintf("%s becomes %+v", o.actor, s)
	changes := []change{userChange(o.actor, o.actor.state.latest(), s)}
	_, ok := o.perform(write{request: req, about: about, change: o.actor.state.propose(s), changes: changes, want: want})
	if ok {
		o.followUp(func() { o.walk(authorFeed(o.actor), o.someViewer(), 10, 1) })
		o.followUp(func() { o.readMe(o.actor) })
	}
	return ok
}

func (o *operation) rename() bool {
	s := o.actor.state.latest()
	s.renames++
	body := map[string]any{"nickname": o.actor.nickname(s)}
	return o.changeUser(s, request{method: http.MethodPatch, path: "profile", as: o.actor, body: body}, http.StatusOK)
}

// suspend lasts a second or two, in which the user tries to write.
func (o *operation) suspend() bool {
	set := func(suspended bool) bool {
		s := o.actor.state.latest()
		s.suspended = suspended
		body := map[string]any{"suspended": suspended}
		return o.changeUser(s, request{method: http.MethodPut, path: "admin/users/" + o.actor.name, as: o.admin, body: body}, http.StatusOK)
	}
	if !set(true) {
		return false
	}
	for _, refused := range []func() bool{o.edit, o.create, func() bool { return o.react(like) }} {
		o.linger(time.Second)
		refused()
	}
	return set(false)
}

func (o *operation) erase() bool {
	s := o.actor.state.latest()
	s.erased = true
	req := request{method: http.MethodDelete, path: "admin/users/" + o.actor.name, as: o.admin}
	return o.join() && o.changeUser(s, req, http.StatusNoContent)
}

// switchApproval waits for nobody: it is left out while someone's follow depends on the setting.
func (o *operation) switchApproval() bool {
	busy := slices.ContainsFunc(o.users, func(u *user) bool {
		between, _ := o.pair(o.actor, u)
		return between.busy
	})
	if busy {
		return false
	}
	o.actor.switching = true
	defer func() { o.actor.switching = false }()
	s := o.actor.state.latest()
	s.approves = !s.approves
	body := map[string]any{"approveFollows": s.approves}
	return o.changeUser(s, request{method: http.MethodPatch, path: "profile", as: o.actor, body: body}, http.StatusOK)
}

// someoneWho prefers a user whose relation with the actor fits. Side is the actor's.
func (o *operation) someoneWho(fits func(r relation, side int) bool) (other *user, found bool) {
	for _, u := range shuffled(o.rng, slices.Clone(o.users)) {
		if between, side := o.pair(o.actor, u); !u.gone() && fits(between.state.latest(), side) {
			return u, true
		}
	}
	return o.someoneElse(o.actor), false
}

func (o *operation) follow() bool {
	other, made := o.someoneElse(o.actor), o.begin()
	if o.chance(30) {
		return o.relate(other, "unfollow", nil, func(r *relation, side int) { r.follows[side] = follow{} })
	}
	return !other.switching && o.relate(other, "follow", &made, func(r *relation, side int) {
		switch f := &r.follows[side]; {
		case f.held():
		case other.state.latest().approves:
			f.state = requested
		default:
			*f = follow{plain, &made}
		}
	})
}

// approve takes a request if there is one, and else a plain follow.
func (o *operation) approve() bool {
	other, found := o.someoneWho(func(r relation, side int) bool { return r.follows[1-side].state == requested })
	if !found {
		other, _ = o.someoneWho(func(r relation, side int) bool { return r.follows[1-side].state == plain })
	}
	return o.relate(other, "approve", nil, func(r *relation, side int) {
		if r.follows[1-side].state != unfollowed {
			r.follows[1-side] = follow{state: approved}
		}
	})
}

func (o *operation) removeFollower() bool {
	other, _ := o.someoneWho(func(r relation, side int) bool { return r.follows[1-side].state != unfollowed })
	return o.relate(other, "remove", nil, func(r *relation, side int) { r.follows[1-side] = follow{} })
}

// block keeps blocks few: a user who holds one lifts it.
func (o *operation) block() bool {
	other, held := o.someoneWho(func(r relation, side int) bool { return r.blocks[side] })
	if held {
		return o.relate(other, "unblock", nil, func(r *relation, side int) { r.blocks[side] = false })
	}
	return o.relate(other, "block", nil, func(r *relation, side int) { r.blocks[side], r.follows = true, [2]follow{} })
}

// relate sets made, unless that is nil, to the write's span.
func (o *operation) relate(other *user, act string, made *span, apply func(r *relation, side int)) bool {
	between, side := o.pair(o.actor, other)
	if between.busy {
		return false
	}
	between.busy = true
	defer func() { between.busy = false }()

	before := between.state.latest()
	r := before
	w := write{about: fmt.Sprintf("%s and %s", o.actor, other), want: http.StatusOK}
	w.request = request{method: http.MethodPost, path: "relation/" + act + "?toUserId=" + other.name, as: o.actor}
	if act == "follow" && r.blocked() {
		w.want = http.StatusForbidden
	} else {
		apply(&r, side)
		var users [2]*user
		users[side], users[1-side] = o.actor, other
		w.change, w.changes = between.state.propose(r), relationChanges(users, before, r)
	}
	w.allows = func(in window, status int) bool {
		erased := in.erased(other)
		return status == w.want && erased.no || status == http.StatusNotFound && erased.yes
	}
	result, ok := o.perform(w)
	if made != nil {
		*made = result.span
	}
	if !ok {
		return false
	}
	if err := result.checkChanged(surely(r != before)); err != nil && !result.erased(other).yes {
		o.violation(fmt.Errorf("%w to %s", err, w.about), w.request, result.accepted[0])
	}
	o.followUp(func() { o.readRelation(other, o.actor) })
	o.followUp(func() { o.walk(pick(o, []feed{followingFeed(), authorFeed(other)}), o.actor, 10, 1) })
	o.followUp(func() { o.walk(pick(o, []feed{followingFeed(), authorFeed(o.actor)}), other, 10, 1) })
	return true
}
