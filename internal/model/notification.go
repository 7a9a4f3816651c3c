package model

import "time"

// NotificationLife is how long a notification is kept.
const NotificationLife = 90 * 24 * time.Hour

// NotificationKind says what a user is told of. The numbers are stored.
type NotificationKind uint8

// A notification's id is its kind and a number. That is the Num of the post or comment, unless noted.
const (
	NotifyComment NotificationKind = iota + 1
	NotifyReply
	NotifyMention
	NotifyReaction
	// NotifyFollow has the day, and NotifyRequest the number of the user who asks.
	NotifyFollow
	NotifyRequest
	NotifyTakedown

	// The rest are notes that share the notifications' table, and are never listed. NoteRead has no number, and its Time is how far its user has read.
	NoteRead
	// NoteUnreacted and NoteUnfollowed, which has the other's number, remember that their user undid
	// something, so that doing it again is not news.
	NoteUnreacted
	NoteUnfollowed
	// NoteFollowBlocked has the number of a user whom its own followed until a block. The follow had
	// opened the posts published between Since and Time, which can still be reported.
	NoteFollowBlocked

	notificationKindBits = 4
)

func (k NotificationKind) String() string {
	return [...]string{"", "comment", "reply", "mention", "reaction", "follow", "follow_request", "takedown"}[k]
}

// Cached reports whether readers load this kind. The rest only the writer does.
func (k NotificationKind) Cached() bool { return k <= NoteRead }

// HasSender reports whether this kind has one actor, who never changes: the author of the text.
func (k NotificationKind) HasSender() bool { return k <= NotifyMention }

// For returns the key of a user's notification of this kind and number. The same act always gives the
// same key, so nobody is notified of it twice.
func (k NotificationKind) For(user, number int64) NotificationKey {
	return NotificationKey{user, number<<notificationKindBits | int64(k)}
}

// NotificationKey names one of a user's notifications.
type NotificationKey struct{ User, ID int64 }

// Packed is its key in the cache.
func (k NotificationKey) Packed() PackedPair { return packPair(k.User, k.ID) }

// Unpack undoes Packed.
func (NotificationKey) Unpack(packed PackedPair) (k NotificationKey) {
	k.User, k.ID = unpackPair(packed)
	return k
}

// Kind says what it tells of.
func (k NotificationKey) Kind() NotificationKind {
	return NotificationKind(k.ID & (1<<notificationKindBits - 1))
}

// Number is the one that the key was made [NotificationKind.For].
func (k NotificationKey) Number() int64 { return k.ID >> notificationKindBits }

// Notification says what happened, by ids. The text is looked up, and its visibility checked, when it is read.
type Notification struct {
	NotificationKey
	Post, Comment int64
	// Since is when it was made, and Time when it last had news, in Unix microseconds.
	Since, Time int64
	// Count is how many users have acted, and Actors the numbers of the latest few, latest first.
	Count  int64
	Actors []int64
}

// Places returns the notification's places.
func (n Notification) Places() []Place {
	if n.Count == 0 {
		return nil
	}
	return []Place{{NotificationList(n.User), Entry{Rank: n.Time, ID: n.ID, Mark: uint64(n.Post)}}}
}
