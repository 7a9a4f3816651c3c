package faulttest

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"
)

// An operation is a few requests that belong together, with random choices of its own.
type operation struct {
	*run
	rng *rand.Rand
	// traffic ends when the round's operations are to wind up.
	traffic context.Context
	// actor is the user whom it has to itself, if it writes.
	actor *user
	// written is the answer to its last write.
	written answer
	// listed counts the posts on the pages that it has read.
	listed int
	// fixed, if set, is where all its reads go.
	fixed *route
	// insistent operations run between faults: they repeat unavailable reads, and don't linger.
	insistent bool
	// probing reads are tried until they are right, so they count for nothing.
	probing bool
}

func pick[T any](o *operation, from []T) T { return from[o.rng.IntN(len(from))] }

func (o *operation) chance(percent int) bool { return o.rng.IntN(100) < percent }

func (o *operation) someNode() int { return o.rng.IntN(o.cluster.size) }

func (o *operation) route() route {
	if o.fixed != nil {
		return *o.fixed
	}
	via := route{node: o.someNode()}
	if o.chance(20) {
		via.carried = o.newest
	}
	return via
}

// followUp at times makes a read that is bound to show the last write: on its node, or with its position.
func (o *operation) followUp(read func()) {
	if o.insistent || o.chance(50) {
		return
	}
	o.fixed = &route{node: o.written.node}
	if o.chance(50) {
		o.fixed = &route{node: o.someNode(), carried: o.written.position}
	}
	read()
	o.fixed = nil
}

// lookAgain follows a write to a post up, and is always true.
func (o *operation) lookAgain(p *post) bool {
	viewer := pick(o, []*user{o.actor, o.someViewer()})
	fetchFiles := func() {}
	o.followUp(func() {
		if o.chance(50) {
			fetchFiles = o.readDetail(viewer, p)
		} else {
			o.walk(pick(o, []feed{publicFeed(), authorFeed(p.author)}), viewer, 10, 1)
		}
	})
	fetchFiles()
	return true
}

// linger waits for up to this long, and reports whether the round's traffic goes on.
func (o *operation) linger(most time.Duration) (goOn bool) {
	wait := time.Duration(o.rng.Int64N(int64(most)))
	o.unlocked(func() { goOn = sleep(o.traffic, wait) })
	return goOn
}

// someUser may be an erased one, whose token must be refused.
func (o *operation) someUser() *user { return pick(o, o.users) }

func (o *operation) someoneElse(than *user) *user {
	for {
		if u := o.someUser(); u != than {
			return u
		}
	}
}

func (o *operation) someViewer() *user {
	return pick(o, []*user{nil, nil, o.admin, o.someUser(), o.someUser(), o.someUser(), o.someUser(), o.someUser()})
}

// postsWhere returns the posts whose ids are known and that fit, if that is not nil.
func (m *model) postsWhere(fits func(*post) bool) []*post {
	return slices.DeleteFunc(slices.Clone(m.posts), func(p *post) bool { return p.id == "" || fits != nil && !fits(p) })
}

func (m *model) livePosts() int { return len(m.postsWhere(func(p *post) bool { return !p.gone() })) }

// somePost favours the newest, so that reads and writes meet. It is nil if none fits.
func (o *operation) somePost(fits func(*post) bool) *post {
	posts := o.postsWhere(fits)
	if len(posts) == 0 {
		return nil
	}
	if o.chance(50) {
		posts = posts[len(posts)*9/10:]
	}
	return pick(o, posts)
}

func (m *model) freeUsers() []*user {
	return slices.DeleteFunc(slices.Clone(m.users), func(u *user) bool { return u.busy || u.gone() })
}

// withActor runs a write as a user whom no other operation is using, if there is one.
func (o *operation) withActor(write func(*operation) bool) bool {
	free := o.freeUsers()
	if len(free) == 0 {
		return false
	}
	o.actor = pick(o, free)
	o.actor.busy = true
	defer func() { o.actor.busy = false }()
	return write(o)
}
