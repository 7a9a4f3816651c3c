package store

import (
	"math"

	"github.com/tierfeed/tierfeed/internal/model"
)

// Kind is what a [Record] states. An import takes the kinds in this order: sanctions come before
// the posts that they hide, and blocks after the reactions that were made before them.
type Kind uint8

const (
	KindErasure Kind = iota
	KindUser
	KindSuspension
	KindSpace
	KindMember
	KindDeletion
	KindPost
	KindComment
	KindTakedown
	KindImage
	KindLike
	KindFav
	KindReaction
	KindReport
	KindBlock
	KindFollow
	KindAudit
	// Kinds is their number.
	Kinds
)

// String returns the kind's name in the import format.
func (k Kind) String() string {
	return [Kinds]string{
		"erasure", "user", "suspension", "space", "member", "deletion", "post", "comment", "takedown", "image",
		"like", "fav", "reaction", "report", "block", "follow", "audit",
	}[k]
}

// Untimed is the Time of a record that gives none.
const Untimed = math.MaxInt64

// Record is one fact about a site, as it moves between databases: with the ids of users and spaces,
// not their numbers. Times are Unix microseconds.
type Record struct {
	Kind Kind
	// Returned marks an erasure whose user has come back since.
	Returned bool
	// Suspended marks the erasure of a user who was suspended.
	Suspended bool
	// State is a follow's, and Role a member's.
	State model.FollowState
	Role  model.Role
	// User is whom the record is about, or who wrote, uploaded or acted.
	User string
	// Target is who is followed, blocked, reported or moderated.
	Target string
	// A record that has a CommentID is about that comment, and may also name its post.
	PostID, CommentID int64
	// Space is the space that the record defines, or that it is in.
	Space string
	// Time is when a post was published, and when anything else was made.
	Time int64
	// Active is a post's activity time, if that is later than its Time.
	Active int64
	// Text is a post's or a comment's content, a reason, the name of a reaction, or the hash of an
	// erasure that names no User.
	Text     string
	Mentions []string

	// One of these holds the rest. Profile is nil for a user who was only mentioned.
	Post     *model.Post
	Comment  *model.Comment
	Profile  *model.Profile
	Upload   *model.Upload
	Settings *model.Space
	Report   *ReportRecord
	Act      *model.Act
}

// ReportRecord is the rest of a report's record.
type ReportRecord struct {
	// ID is zero if the record gives none, and Closed while the report is open.
	ID, Closed int64
	// Copy is nil if the record gives none, and LaterCopy if the text had not changed.
	Copy, LaterCopy *model.Text
}

// Thing is the comment that the record is about, or else the post.
func (r *Record) Thing() int64 {
	if r.CommentID != 0 {
		return model.CommentThing(r.CommentID)
	}
	return r.PostID
}

// SetThing undoes Thing.
func (r *Record) SetThing(thing int64) {
	r.PostID, r.CommentID = max(thing, 0), max(model.CommentThing(thing), 0)
}

// SetReaction makes the record one of the reaction with this name.
func (r *Record) SetReaction(name string) {
	switch r.Text = name; name {
	case KindLike.String():
		r.Kind, r.Text = KindLike, ""
	case KindFav.String():
		r.Kind, r.Text = KindFav, ""
	default:
		r.Kind = KindReaction
	}
}

// Reaction undoes SetReaction.
func (r *Record) Reaction() string {
	if r.Kind == KindReaction {
		return r.Text
	}
	return r.Kind.String()
}

func (r *Record) noLaterThan(latest int64) *Record {
	if r.Time != Untimed {
		r.Time = min(r.Time, latest)
	}
	switch r.Active = min(r.Active, latest); {
	case r.Post != nil:
		r.Post.EditTime, r.Post.PinTime = min(r.Post.EditTime, latest), min(r.Post.PinTime, latest)
	case r.Comment != nil:
		r.Comment.EditTime = min(r.Comment.EditTime, latest)
	case r.Report != nil:
		r.Report.ID, r.Report.Closed = min(r.Report.ID, latest), min(r.Report.Closed, latest)
	}
	return r
}
