package model

// Visibility is the audience that an author chose.
type Visibility uint8

// The numbers are stored.
const (
	Public Visibility = iota + 1
	Unlisted
	Followers
	Private
)

func (v Visibility) String() string {
	return [...]string{Public: "public", Unlisted: "unlisted", Followers: "followers", Private: "private"}[v]
}

// ParseVisibility reads the visible field.
func ParseVisibility(text string) (Visibility, error) {
	for v := Public; v <= Private; v++ {
		if v.String() == text {
			return v, nil
		}
	}
	return 0, Invalid(ReasonInvalid, "visible", "visible must be public, unlisted, followers or private")
}

// Access is all about a post that bears on who may see it, and on where it is listed and counted.
type Access struct {
	Author int64
	// Space is the number of its space, or zero.
	Space int64
	// PublishTime is in Unix microseconds, and means nothing while the post is a draft.
	PublishTime int64
	Visible     Visibility
	Draft       bool
	TakenDown   bool
	// Uncounted keeps a post of a members' space out of its author's totals. A job updates it after
	// the space is opened or closed, so it may lag, and never decides who sees the post.
	Uncounted bool
}

// Viewer is who is looking. Num is zero for someone anonymous or not yet a user.
type Viewer struct {
	Num                int64
	Moderator, Service bool
}

// Standing is what, besides its [Access], decides who sees a post: the state of its author and its
// space, and how the viewer is related to each.
type Standing struct {
	Suspended bool
	Erased    bool
	// Closed is set if only its members may read the space.
	Closed bool
	// Blocked is a block in either direction.
	Blocked bool
	// Followed is from [FollowState.Opens]. Only posts for followers need it.
	Followed bool
	// Role is the viewer's in the space.
	Role Role
}

// VisibleTo decides who may see a post, and so its comments, for every read and every write.
func (a Access) VisibleTo(viewer Viewer, standing Standing) bool {
	switch {
	case standing.Erased:
		return false
	case viewer.Num == a.Author, viewer.Service:
		return true
	case a.Draft || a.Visible == Private:
		// Not even for moderators: taking a post down must not be a way to read it.
		return false
	case viewer.Moderates(standing):
		return true
	case a.Down(standing), standing.Blocked, standing.Closed && standing.Role == NoRole:
		return false
	default:
		return a.Visible != Followers || standing.Followed
	}
}

// Moderates reports whether the viewer has a moderator's powers where a post stands.
func (v Viewer) Moderates(standing Standing) bool {
	return v.Moderator || standing.Role == SpaceModerator
}

// HidesComments reports whether the comments of an author with this standing are shown without their text.
func (s Standing) HidesComments() bool { return s.Suspended || s.Erased || s.Blocked }

// SpaceAccess is the access of a space itself, as if it were a public post in that space.
func SpaceAccess(space int64) Access { return Access{Author: -1, Space: space, Visible: Public} }

// Open reports whether the post's body needs no signed address.
func (a Access) Open(author Standing, membersOnly bool) bool {
	return !membersOnly && a.VisibleTo(Viewer{}, author)
}

// ImagesOpen reports whether the post's images need no signed address. A draft's don't, so that an
// editor can show an image straight after its upload. A published post never becomes a draft again.
func (a Access) ImagesOpen(author Standing, membersOnly bool) bool {
	return a.Open(author, membersOnly) || a.Draft && !a.Down(author) && !author.Erased
}

// Down reports whether the post is taken down, by itself or with its suspended author.
func (a Access) Down(author Standing) bool { return a.TakenDown || author.Suspended }

// Listed reports whether the post belongs in public lists while its author is in good standing
// and its space is open.
func (a Access) Listed() bool { return a.Visible == Public && !a.Draft && !a.TakenDown }

// Status is the post's status field.
func (a Access) Status(author Standing) string {
	switch {
	case a.Down(author):
		return "taken_down"
	case a.Draft:
		return "draft"
	default:
		return "published"
	}
}

// The parts of a mark, by their lowest bits.
const (
	markVisible, markAuthor, markSpace = 2, 5, 40
	// MarkCommented is set on the entry of a [FeedList] whose post is in the [ActiveList] too.
	MarkCommented = 1 << 39
)

// MaxSpaceNum is the highest number of a space that fits in a mark.
const MaxSpaceNum = 1<<(63-markSpace) - 1

// Mark packs the access into the mark of a list's entry, so that the list can be filtered without
// loading its posts. It is stored, and never zero.
func (a Access) Mark() uint64 {
	mark := uint64(a.Space)<<markSpace | uint64(a.Author)<<markAuthor | uint64(a.Visible)<<markVisible
	if a.Draft {
		mark |= 2
	}
	if a.TakenDown {
		mark |= 1
	}
	return mark
}

// AccessOf unpacks an entry's Mark. Every list that can hold posts for followers is ranked by PublishTime.
func AccessOf(entry Entry) Access {
	mark := entry.Mark
	return Access{
		Author: int64(mark & (MarkCommented - 1) >> markAuthor), Space: int64(mark >> markSpace), PublishTime: entry.Rank,
		Visible: Visibility(mark >> markVisible & 7), Draft: mark&2 != 0, TakenDown: mark&1 != 0,
	}
}
