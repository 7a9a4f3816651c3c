package faulttest

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tierfeed/tierfeed/tier"
)

// A shownEvent is an event as GET events and webhooks give it.
type shownEvent struct {
	ID        string `json:"id"`
	Type      string `json:"type"`
	Time      string `json:"time"`
	ActorID   string `json:"actorId"`
	PostID    string `json:"postId"`
	CommentID string `json:"commentId"`
	AuthorID  string `json:"authorId"`
	UserID    string `json:"userId"`
	SpaceID   string `json:"spaceId"`
	Kind      string `json:"kind"`
}

func (e shownEvent) seq() uint64 {
	position, _, _ := strings.Cut(e.ID, ".")
	return tier.ParsePosition(position).Seq
}

// follows reports whether the event may come straight after another. An id numbers all of a commit's events but the last.
func (e shownEvent) follows(before shownEvent) bool {
	index := func(e shownEvent) int {
		_, text, _ := strings.Cut(e.ID, ".")
		n, _ := strconv.Atoi(text)
		return n
	}
	if index(before) == 0 {
		return e.seq() > before.seq() && index(e) <= 1
	}
	return e.seq() == before.seq() && (index(e) == 0 || index(e) == index(before)+1)
}

// subject is what a write can know of its event. It doesn't know which space a post was in at that moment.
func (e shownEvent) subject() shownEvent {
	if e.ID, e.Time = "", ""; e.PostID != "" {
		e.SpaceID = ""
	}
	return e
}

// A change is something that a write does, and that has one event.
type change struct {
	// event has no ids of posts and comments, as those may not be known yet.
	event   shownEvent
	post    *post
	comment *comment
	// before and after are set for a change to the post itself.
	before, after *postState

	span span
	// certain is false if the write may have changed nothing.
	certain bool
}

func (c change) subject() shownEvent {
	e := c.event
	if c.post != nil {
		e.PostID, e.AuthorID = c.post.id, c.post.author.name
	}
	if c.comment != nil {
		e.CommentID, e.AuthorID = c.comment.id, c.comment.author.name
	}
	return e
}

func (c change) String() string {
	text := fmt.Sprintf("%+v after position %d and by %d", c.subject(), c.span.after, c.span.by)
	if c.post != nil {
		text += " on " + c.post.name
	}
	if c.comment != nil {
		text += " and " + c.comment.name
	}
	return text
}

// postChanges is empty if the two states differ in nothing that the server keeps.
func postChanges(p *post, before, after postState) []change {
	c := change{post: p, before: &before, after: &after}
	switch {
	case !after.live:
		c.event.Type = "post.deleted"
	case !after.draft && (before.draft || !before.live):
		c.event.Type = "post.published"
	case !before.live:
		c.event.Type = "post.created"
	case after.down != before.down:
		c.event.Type = "post." + takenDownOrRestored(after.down)
	case after.text != before.text, after.body != before.body, after.pinned != before.pinned,
		after.visible != before.visible, after.image != before.image, after.space != before.space:
		c.event.Type = "post.updated"
	default:
		return nil
	}
	return []change{c}
}

func commentChange(c *comment, before, after commentState) change {
	kind := "updated"
	switch {
	case after.live != before.live:
		kind = createdOrDeleted(after.live)
	case after.down != before.down:
		kind = takenDownOrRestored(after.down)
	}
	return change{event: shownEvent{Type: "comment." + kind}, post: c.post, comment: c}
}

func userChange(u *user, before, after userState) change {
	kind := "updated"
	switch {
	case after.erased:
		kind = "deleted"
	case after.suspended != before.suspended:
		kind = takenDownOrRestored(after.suspended)
	}
	return change{event: shownEvent{Type: "user." + kind, UserID: u.name}}
}

// relationChanges takes the users in the order of their sides.
func relationChanges(users [2]*user, before, after relation) (changes []change) {
	for side, u := range users {
		other := users[1-side].name
		if after.blocks[side] != before.blocks[side] {
			changes = append(changes, change{event: shownEvent{Type: "block." + createdOrDeleted(after.blocks[side]), UserID: other}})
		}
		var kind string
		switch was, is := before.follows[side], after.follows[side]; {
		case is.state == was.state:
			continue
		case is.state == requested:
			kind = "requested"
		case is.held() && was.held():
			kind = "updated"
		default:
			kind = createdOrDeleted(is.held())
		}
		changes = append(changes, change{event: shownEvent{Type: "follow." + kind, AuthorID: u.name, UserID: other}})
	}
	return changes
}

func createdOrDeleted(created bool) string {
	if created {
		return "created"
	}
	return "deleted"
}

func takenDownOrRestored(down bool) string {
	if down {
		return "taken_down"
	}
	return "restored"
}

// An eventLog holds one round's events, and all that they are checked against.
type eventLog struct {
	changes []change
	// last is the last event of the rounds before, and read are those that the reader has had since.
	last shownEvent
	read []shownEvent
	// deliveries are in the order of their arrival.
	deliveries []delivery
}

// A delivery is one request to the webhook's endpoint.
type delivery struct {
	events   []shownEvent
	accepted bool
}

func (l *eventLog) newest() shownEvent {
	if len(l.read) == 0 {
		return l.last
	}
	return l.read[len(l.read)-1]
}

// add takes the reader's next page.
func (l *eventLog) add(events []shownEvent) (err error) {
	for _, e := range events {
		if before := l.newest(); !e.follows(before) && err == nil {
			err = fmt.Errorf("wrong order of events: %+v comes after %+v", e, before)
		}
		l.read = append(l.read, e)
	}
	return err
}

// checkChanges gives each change its own event, within its span. It wants every write answered and every event read.
func (l *eventLog) checkChanges() error {
	unclaimed := map[shownEvent][]shownEvent{}
	for _, e := range l.read {
		unclaimed[e.subject()] = append(unclaimed[e.subject()], e)
	}
	// The certain changes choose first.
	for _, certain := range []bool{true, false} {
		for _, c := range l.changes {
			if c.certain != certain {
				continue
			}
			events := unclaimed[c.subject()]
			if i := slices.IndexFunc(events, func(e shownEvent) bool { return c.span.holds(e.seq()) }); i >= 0 {
				unclaimed[c.subject()] = slices.Delete(events, i, i+1)
			} else if certain {
				return fmt.Errorf("lost event: there is none for %v", c)
			}
		}
	}
	for _, events := range unclaimed {
		if len(events) > 0 {
			return fmt.Errorf("stray event: no write explains %+v at position %d", events[0], events[0].seq())
		}
	}
	return nil
}

// checkAgain compares the events with a second reading of them.
func (l *eventLog) checkAgain(again []shownEvent) error {
	for i, e := range l.read[:min(len(l.read), len(again))] {
		if again[i] != e {
			return fmt.Errorf("unstable events: %+v was read where %+v now is", e, again[i])
		}
	}
	if len(again) != len(l.read) {
		return fmt.Errorf("unstable events: %d were read, and now there are %d", len(l.read), len(again))
	}
	return nil
}

var errUndelivered = errors.New("lost delivery")

// checkDeliveries lets a delivery begin anywhere up to the first event that the endpoint has yet to accept.
func (l *eventLog) checkDeliveries() error {
	index := make(map[string]int, len(l.read))
	for i, e := range l.read {
		index[e.ID] = i
	}
	accepted := 0
	for _, d := range l.deliveries {
		fresh := slices.IndexFunc(d.events, func(e shownEvent) bool { return e.seq() > l.last.seq() })
		if fresh < 0 {
			continue
		}
		events := d.events[fresh:]
		from, known := index[events[0].ID]
		switch {
		case !known || !slices.Equal(events, l.read[from:min(from+len(events), len(l.read))]):
			return fmt.Errorf("wrong delivery: %d events from %+v on are not as they were read", len(events), events[0])
		case from > accepted:
			return fmt.Errorf("skipped delivery: %+v is sent before %+v is accepted", events[0], l.read[accepted])
		case d.accepted:
			accepted = max(accepted, from+len(events))
		}
	}
	if accepted < len(l.read) {
		return fmt.Errorf("%w: %d events from %+v on have not come", errUndelivered, len(l.read)-accepted, l.read[accepted])
	}
	return nil
}

func (l *eventLog) forget() { *l = eventLog{last: l.newest()} }
