package faulttest

// A window is the part of the history that one request may show: from its floors to the moment
// that it is checked. An answer is put together from several entries, so each fact is free by itself.
type window struct {
	*model
	floor uint64
	// countFloor applies to what other people did to a count.
	countFloor uint64
	// settled is the model's when the request was sent. It is never set for a stream, whose events may be old.
	settled bool
}

// A situation is one way that a post may stand with a viewer.
type situation struct {
	postState
	author                       userState
	own, admin, follows, blocked bool
	// opened says that the viewer's follow covers the post, if that is for followers.
	opened bool
	// closed and member are about the post's space.
	closed, member bool
}

func (s situation) exists() bool    { return s.live && !s.author.erased }
func (s situation) takenDown() bool { return s.down || s.author.suspended }

func (s situation) seen() bool {
	switch {
	case !s.exists():
		return false
	case s.own:
		return true
	case s.draft || s.visible == "private":
		return false
	case s.admin:
		return true
	default:
		return !s.takenDown() && !s.blocked && (!s.closed || s.member) && (s.visible != "followers" || s.opened)
	}
}

// imagesOpen is for an anonymous viewer's situation.
func (s situation) imagesOpen() bool { return s.seen() || s.exists() && s.draft && !s.takenDown() }

// inFeeds leaves it to the feed to say whether it takes posts for followers or members. Feeds show
// an admin no more than others.
func (s situation) inFeeds() bool {
	s.admin = false
	return s.seen() && !s.draft && !s.takenDown() && (s.visible == "public" || s.visible == "followers")
}

func (s situation) listed() bool { return s.inFeeds() && s.visible == "public" && !s.closed }

func (s situation) status() string {
	switch {
	case s.takenDown():
		return "taken_down"
	case s.draft:
		return "draft"
	default:
		return "published"
	}
}

// judge puts a question to every situation that the window allows.
func (w window) judge(p *post, viewer *user, holds func(situation) bool) verdict {
	return w.judgeStates(p, p.state.possible(w.floor), viewer, holds)
}

// judgeStates is judge for a post that is taken to be in one of these states.
func (w window) judgeStates(p *post, states []postState, viewer *user, holds func(situation) bool) (v verdict) {
	s := situation{own: viewer == p.author, admin: viewer != nil && viewer.admin}
	relations, side := []relation{{}}, 0
	if viewer != nil && !s.own {
		var between *pair
		between, side = w.pair(viewer, p.author)
		relations = between.state.possible(w.floor)
	}
	for _, s.postState = range states {
		closed, member := w.closed(s.space).answers(), w.member(s.space, viewer).answers()
		for _, s.author = range p.author.state.possible(w.floor) {
			for _, r := range relations {
				s.follows, s.blocked = r.follows[side].held(), r.blocked()
				for _, s.opened = range r.follows[side].opens(p).answers() {
					for _, s.closed = range closed {
						for _, s.member = range member {
							v.add(holds(s))
						}
					}
				}
			}
		}
	}
	return v
}

func isSet(value bool) bool { return value }

func (w window) closed(s *space) verdict {
	if s == nil {
		return surely(false)
	}
	return s.closed.judge(w.floor, isSet)
}

func (w window) member(s *space, u *user) verdict {
	if s == nil || s.members[u] == nil {
		return surely(false)
	}
	return s.members[u].judge(w.floor, isSet)
}

func (w window) mayRead(s *space, u *user) verdict {
	return w.closed(s).not().or(w.member(s, u)).or(surely(u != nil && u.admin))
}

// lagging is the window for what others did to a count.
func (w window) lagging() window {
	w.floor = w.countFloor
	return w
}

func (w window) erased(u *user) verdict {
	if u == nil {
		return verdict{no: true}
	}
	return u.state.judge(w.floor, func(s userState) bool { return s.erased })
}

// inGoodStanding is whether a user is neither suspended nor erased.
func (w window) inGoodStanding(u *user) verdict {
	return u.state.judge(w.floor, func(s userState) bool { return !s.suspended && !s.erased })
}

// remains is whether a user's reactions, comments and follows still count. Erasure removes them bit by bit.
func (w window) remains(u *user) verdict {
	erased := w.erased(u)
	return verdict{yes: erased.no || !w.settled, no: erased.yes}
}

// holds is whether a user holds a reaction. Reactions go with their post.
func (w window) holds(p *post, kind reaction, by *user) verdict {
	held := p.reactions[kind][by]
	if held == nil {
		return verdict{no: true}
	}
	v := held.judge(w.floor, func(made int) bool { return made != 0 }).and(w.remains(by))
	v.no = v.no || w.judge(p, nil, situation.exists).no
	return v
}

func (w window) reactionCount(p *post, kind reaction, viewer *user) (t tally) {
	for by := range p.reactions[kind] {
		if by == viewer {
			t.count(w.holds(p, kind, by))
		} else {
			t.count(w.lagging().holds(p, kind, by))
		}
	}
	return t
}

// related puts a question to what stands between two users. Side is the first one's.
func (w window) related(from, to *user, holds func(r relation, side int) bool) verdict {
	between, side := w.pair(from, to)
	v := between.state.judge(w.floor, func(r relation) bool { return holds(r, side) })
	return v.and(w.remains(from)).and(w.remains(to))
}

func (w window) follows(from, to *user) verdict {
	return w.related(from, to, func(r relation, side int) bool { return r.follows[side].held() })
}

func (w window) followIs(state followState, from, to *user) verdict {
	return w.related(from, to, func(r relation, side int) bool { return r.follows[side].state == state })
}

func (w window) blocked(viewer, other *user) verdict {
	if viewer == nil {
		return surely(false)
	}
	return w.related(viewer, other, func(r relation, _ int) bool { return r.blocked() })
}

// stands is whether a comment counts. Comments go with their post.
func (w window) stands(c *comment) verdict {
	v := c.state.judge(w.floor, commentState.stands).and(w.remains(c.author))
	v.no = v.no || w.judge(c.post, nil, situation.exists).no
	return v
}

// inThread is whether a comment has a place in its thread, as a deleted one does while it has replies.
func (w window) inThread(c *comment) verdict {
	v := w.stands(c)
	for _, reply := range c.replies() {
		v = v.or(w.stands(reply))
	}
	return v
}

// heard is whether a viewer is shown a user's comments and acts.
func (w window) heard(viewer, u *user) verdict {
	return w.inGoodStanding(u).and(w.blocked(viewer, u).not())
}

func (w window) commentCount(comments []*comment) (t tally) {
	for _, c := range comments {
		t.count(w.stands(c))
	}
	return t
}
