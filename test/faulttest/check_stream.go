package faulttest

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tierfeed/tierfeed/tier"
)

// A message is one block of a live stream. One with no event only has an id.
type message struct {
	id, event string
	data      struct {
		ID            string `json:"id"`
		PostID        string `json:"postId"`
		LikeCount     int    `json:"likeCount"`
		FavoriteCount int    `json:"favoriteCount"`
		CommentCount  int    `json:"commentCount"`
		Count         int    `json:"count"`
	}
}

// A streamID is the parts of a message's id. The stream has told of all commits up to one, and of
// skip changes in the next. Shown is the position for reads.
type streamID struct {
	shown tier.Position
	told  uint64
	skip  int
}

func parseStreamID(text string) streamID {
	parts := strings.Split(text, ".")
	id := streamID{shown: tier.ParsePosition(parts[0])}
	if id.told = id.shown.Seq; len(parts) == 3 {
		id.told = tier.ParsePosition(parts[1]).Seq
		id.skip, _ = strconv.Atoi(parts[2])
	}
	return id
}

func (id streamID) compare(other streamID) int {
	return cmp.Or(cmp.Compare(id.told, other.told), cmp.Compare(id.skip, other.skip))
}

// commit is the one that an event with this id tells of.
func (id streamID) commit() uint64 { return id.told + uint64(min(id.skip, 1)) }

// A stream is one client's subscription, over all its connections.
//
// It must tell of each change before its ids pass that change's commit. Removals and counts are
// not told one by one, so for those it must leave its client knowing the final state.
type stream struct {
	viewer *user
	lists  []feed
	// posts holds what the client knows of each watched post.
	posts         map[*post]*knowledge
	notifications bool

	// lastID is empty until a connection has begun.
	lastID string
	// opened is the window of the connection's request, and greeted is set once that has sent an id.
	opened  window
	greeted bool
	// mustReset is set if the connection resumes from an id that the site never had.
	mustReset bool
	// from is the position up to which the client has read the site for itself.
	from uint64
	// due are the changes that it has yet to pass, and told the commits of its events.
	due  []change
	told map[news][]uint64
	// unread is negative while the client has the count from a read.
	unread int
}

// news is an event's name and its subject's id.
type news struct{ event, id string }

type knowledge struct {
	seen                  verdict
	likes, favs, comments tally
	// removed is set while the last word on this connection is removed.
	removed bool
	// countFloor is a position that its next counts must show. They may be older than their own id.
	countFloor uint64
}

func newStream(viewer *user, lists []feed, posts []*post, notifications bool) *stream {
	s := &stream{viewer: viewer, lists: lists, posts: map[*post]*knowledge{}, notifications: notifications, told: map[news][]uint64{}}
	for _, p := range posts {
		s.posts[p] = &knowledge{}
	}
	return s
}

func (s *stream) String() string {
	return fmt.Sprintf("the stream of %v on %d lists and %d posts", s.viewer, len(s.lists), len(s.posts))
}

// connect begins a connection, whose request has this window.
func (s *stream) connect(opened window) {
	s.opened, s.greeted = opened, false
	for _, known := range s.posts {
		known.removed, known.countFloor = false, opened.countFloor
	}
}

func (s *stream) expect(c change) {
	if c.certain && (c.after != nil || c.comment != nil) {
		s.due = append(s.due, c)
	}
}

// check takes the next message.
func (s *stream) check(m message) error {
	id, last, first := parseStreamID(m.id), parseStreamID(s.lastID), !s.greeted
	w := window{model: s.opened.model, floor: max(s.opened.floor, id.commit()), countFloor: max(s.opened.countFloor, id.told)}
	begins := s.lastID == "" || m.event == "reset"
	s.lastID, s.greeted = m.id, true
	switch {
	case begins:
		s.readAgain(id)
		return nil
	case first && s.mustReset:
		s.readAgain(id)
		return fmt.Errorf("no reset: it resumes from an unknown id at position %d", id.told)
	case id.compare(last) < 0, id.compare(last) == 0 && (m.event == "post" || m.event == "comment"):
		return fmt.Errorf("repeat: %+v at %+v comes after %+v", m, id, last)
	}
	if m.event == "post" || m.event == "changed" || m.event == "comment" {
		s.told[news{m.event, m.data.ID}] = append(s.told[news{m.event, m.data.ID}], id.commit())
	}
	return cmp.Or(s.checkEvent(w, m), s.checkDue(id.told))
}

// readAgain is what a client does at the start and after a reset.
func (s *stream) readAgain(id streamID) {
	w := window{model: s.opened.model, floor: id.told, countFloor: id.told}
	s.from, s.unread = id.commit(), -1
	for p, known := range s.posts {
		known.seen = w.judge(p, s.viewer, situation.seen)
		known.likes, known.favs, known.comments = w.counts(p)
	}
}

func (w window) counts(p *post) (likes, favs, comments tally) {
	return w.reactionCount(p, like, nil), w.reactionCount(p, fav, nil), w.lagging().commentCount(p.comments)
}

// subjects are nil where the message has none, or the model does not know the id.
func (m *model) subjects(of message) (p *post, c *comment) {
	if p = m.postByID(cmp.Or(of.data.PostID, of.data.ID)); p != nil && of.event == "comment" {
		c = p.commentByID(of.data.ID)
	}
	return p, c
}

// checkEvent checks that an event is true, and that the viewer may know it.
func (s *stream) checkEvent(w window, m message) error {
	p, c := w.subjects(m)
	known := s.posts[p]
	switch {
	case m.event == "":
		return nil
	case m.event == "unread" && s.notifications:
		s.unread = m.data.Count
		return nil
	case m.event == "post" && p != nil:
		return s.checkEntered(w, p, parseStreamID(m.id))
	case known == nil, m.event == "comment" && c == nil:
		return fmt.Errorf("stray event: %+v is about nothing that it watches", m)
	}
	seen, again := w.judge(p, s.viewer, situation.seen), known.removed
	known.seen, known.removed = surely(m.event != "removed"), m.event == "removed"
	switch {
	case known.removed && (again || !seen.no):
		return fmt.Errorf("wrong removal: %s can be seen, or was removed already", p.name)
	case !known.removed && !seen.yes:
		return fmt.Errorf("hidden post: it sends %s for %s", m.event, p.name)
	case c != nil && !w.stands(c).and(w.heard(s.viewer, c.author)).yes:
		return fmt.Errorf("hidden comment: it tells of %s by %s", c.name, c.author)
	case m.event == "changed":
		known.likes, known.favs, known.comments = w.counts(p)
	case m.event == "counts":
		likes, favs, comments := m.data.LikeCount, m.data.FavoriteCount, m.data.CommentCount
		known.likes, known.favs, known.comments = tally{likes, likes}, tally{favs, favs}, tally{comments, comments}
		w.floor, w.countFloor, known.countFloor = known.countFloor, known.countFloor, w.countFloor
		return cmp.Or(w.checkCounts(nil, p, likes, favs), w.checkCommentCount(p.name, p.comments, comments))
	}
	return nil
}

// checkEntered allows for a post that has left the list again, as long as the viewer may still see it.
func (s *stream) checkEntered(w window, p *post, id streamID) error {
	since := p.state.possible(id.commit())
	entered := slices.ContainsFunc(s.lists, func(f feed) bool { return f.takes(p) && w.judgeStates(p, since, s.viewer, f.admits).yes })
	if !entered || !w.judge(p, s.viewer, situation.seen).yes {
		return fmt.Errorf("hidden or stray post: it tells of %s, which is in none of its lists", p.name)
	}
	return nil
}

// checkDue checks the changes that the stream has passed, and forgets them.
func (s *stream) checkDue(passed uint64) (err error) {
	s.due = slices.DeleteFunc(s.due, func(c change) bool {
		if c.span.by <= passed && err == nil {
			err = s.checkTold(c)
		}
		return c.span.by <= passed
	})
	return err
}

func (s *stream) checkTold(c change) error {
	if c.span.after < s.from {
		return nil
	}
	for _, owed := range s.owed(c) {
		if !slices.ContainsFunc(s.told[owed], c.span.holds) {
			return fmt.Errorf("missed event: it sends neither %s nor reset for %v", owed.event, c)
		}
	}
	return nil
}

// owed is the events that a change must have. The node judges a change by the state at some later
// moment, so those are the ones that every state since would give.
func (s *stream) owed(c change) (owed []news) {
	w, p := window{model: s.opened.model, floor: c.span.after}, c.post
	if w.erased(s.viewer).yes {
		return nil
	}
	since := p.state.possible(c.span.by)
	watched := s.posts[p] != nil && w.judgeStates(p, since, s.viewer, situation.seen).certain()
	if c.comment != nil {
		added := c.event.Type == "comment.created" || c.event.Type == "comment.restored"
		shown := c.comment.state.judge(c.span.by, commentState.stands).and(w.heard(s.viewer, c.comment.author))
		if added && watched && shown.certain() && w.judge(p, s.viewer, situation.seen).certain() {
			owed = append(owed, news{"comment", c.comment.id})
		}
		return owed
	}
	if watched && w.judgeStates(p, []postState{*c.after}, s.viewer, situation.seen).certain() {
		owed = append(owed, news{"changed", p.id})
	}
	if slices.ContainsFunc(s.lists, func(f feed) bool {
		return f.takes(p) && !w.judgeStates(p, []postState{*c.before}, s.viewer, f.admits).yes &&
			w.judgeStates(p, append(since, *c.after), s.viewer, f.admits).certain()
	}) {
		owed = append(owed, news{"post", p.id})
	}
	return owed
}

// checkCaughtUp is for a site at rest, where the viewer has this many unread notifications.
func (s *stream) checkCaughtUp(w window, unread int) error {
	if s.lastID == "" || !s.greeted {
		return fmt.Errorf("no stream: it has sent no id since %q", s.lastID)
	}
	for _, c := range s.due {
		if err := s.checkTold(c); err != nil {
			return err
		}
	}
	for p, known := range s.posts {
		seen := w.judge(p, s.viewer, situation.seen).yes
		likes, favs, comments := w.counts(p)
		switch {
		case !known.seen.allows(seen):
			return fmt.Errorf("missed removal or return: it has not told that %s can be seen: %t", p.name, seen)
		case seen && (!known.likes.meets(likes) || !known.favs.meets(favs) || !known.comments.meets(comments)):
			return fmt.Errorf("missed counts: it leaves %s at %+v, not %v", p.name, *known, []tally{likes, favs, comments})
		}
	}
	if s.notifications && s.unread >= 0 && s.unread != unread {
		return fmt.Errorf("missed unread count: it leaves it at %d, not %d", s.unread, unread)
	}
	return nil
}
