package model

import (
	"encoding/binary"
	"errors"
)

// EventType says what happened. The names are stored.
type EventType string

const (
	PostCreated      EventType = "post.created"
	PostPublished    EventType = "post.published"
	PostUpdated      EventType = "post.updated"
	PostDeleted      EventType = "post.deleted"
	PostTakenDown    EventType = "post.taken_down"
	PostRestored     EventType = "post.restored"
	CommentCreated   EventType = "comment.created"
	CommentUpdated   EventType = "comment.updated"
	CommentDeleted   EventType = "comment.deleted"
	CommentTakenDown EventType = "comment.taken_down"
	CommentRestored  EventType = "comment.restored"
	ReactionCreated  EventType = "reaction.created"
	ReactionDeleted  EventType = "reaction.deleted"
	FollowCreated    EventType = "follow.created"
	FollowRequested  EventType = "follow.requested"
	FollowUpdated    EventType = "follow.updated"
	FollowDeleted    EventType = "follow.deleted"
	BlockCreated     EventType = "block.created"
	BlockDeleted     EventType = "block.deleted"
	UserCreated      EventType = "user.created"
	UserUpdated      EventType = "user.updated"
	UserDeleted      EventType = "user.deleted"
	UserTakenDown    EventType = "user.taken_down"
	UserRestored     EventType = "user.restored"
	MemberCreated    EventType = "member.created"
	MemberUpdated    EventType = "member.updated"
	MemberDeleted    EventType = "member.deleted"
	SpaceCreated     EventType = "space.created"
	SpaceUpdated     EventType = "space.updated"
	SpaceDeleted     EventType = "space.deleted"
	ReportCreated    EventType = "report.created"
	ReportUpdated    EventType = "report.updated"
	SiteImported     EventType = "site.imported"
)

// Event records one committed change: who did what to what. It holds ids, never text.
type Event struct {
	Type EventType
	// Actor, Author and User are users' ids. Author wrote the comment or else the post, or is the
	// follower. User is whom the act was about.
	Actor, Author, User string
	// Kind names a reaction.
	Kind string
	// Space is the id of the space that it is about, or that the post is in.
	Space         string
	Post, Comment int64
}

// texts and numbers list the fields in the order in which they are stored. A new one goes last.
func (e *Event) texts() [6]*string {
	return [...]*string{(*string)(&e.Type), &e.Actor, &e.Author, &e.User, &e.Kind, &e.Space}
}

func (e *Event) numbers() [2]*int64 { return [...]*int64{&e.Post, &e.Comment} }

// PackEvents encodes one commit's events. It starts with the number of fields of each sort, so that
// rows stay readable when there are more.
func PackEvents(events []Event) []byte {
	packed := append(make([]byte, 0, 2+48*len(events)), byte(len(new(Event).texts())), byte(len(new(Event).numbers())))
	for i := range events {
		for _, text := range events[i].texts() {
			packed = append(binary.AppendUvarint(packed, uint64(len(*text))), *text...)
		}
		for _, number := range events[i].numbers() {
			packed = binary.AppendUvarint(packed, uint64(*number))
		}
	}
	return packed
}

var errDamagedEvents = errors.New("a row of events is damaged")

// UnpackEvents reads what PackEvents wrote.
func UnpackEvents(packed []byte) (events []Event, err error) {
	var e Event
	texts, numbers := e.texts(), e.numbers()
	if len(packed) < 2 || packed[0] == 0 || int(packed[0]) > len(texts) || int(packed[1]) > len(numbers) {
		return nil, errDamagedEvents
	}
	for rest := packed[2:]; len(rest) > 0; events = append(events, e) {
		for _, text := range texts[:packed[0]] {
			size, width := binary.Uvarint(rest)
			if width <= 0 || size > uint64(len(rest)-width) {
				return nil, errDamagedEvents
			}
			*text, rest = string(rest[width:][:size]), rest[width:][size:]
		}
		for _, number := range numbers[:packed[1]] {
			value, width := binary.Uvarint(rest)
			if width <= 0 {
				return nil, errDamagedEvents
			}
			*number, rest = int64(value), rest[width:]
		}
	}
	return events, nil
}
