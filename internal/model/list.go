package model

import (
	"strconv"
	"strings"
)

// List names one stored list, in at most MaxListBytes. The names are stored.
type List string

// MaxListBytes bounds a List.
const MaxListBytes = 64

// PublicList holds every listed post, by publish time.
const PublicList List = "p"

// FeedList holds the listed posts of a space, by publish time. Space zero is the whole site, here and below.
func FeedList(space int64) List {
	if space == 0 {
		return PublicList
	}
	return numbered("s", space)
}

// ActiveList holds those of a [FeedList] that got a comment after they were published, by its time.
func ActiveList(space int64) List { return scoped("v", space) }

// FeaturedList holds those of a [FeedList] that a moderator pinned there, by the time of that.
func FeaturedList(space int64) List { return scoped("F", space) }

// SpacePostList holds every post and draft in a space, by creation time, without marks.
func SpacePostList(space int64) List { return numbered("S", space) }

// AuthorList holds an author's published posts of any visibility, by publish time.
func AuthorList(user int64) List { return numbered("a", user) }

// PinnedList holds those of an author's published posts that are pinned, by publish time.
func PinnedList(user int64) List { return numbered("n", user) }

// DraftList holds an author's drafts, by creation time.
func DraftList(user int64) List { return numbered("d", user) }

// FavoriteList holds the posts that a user faved, by the time of the fav, without marks.
func FavoriteList(user int64) List { return numbered("f", user) }

// FollowingList holds the numbers of those whom a user follows, by the time of the follow.
func FollowingList(user int64) List { return numbered("o", user) }

// FollowerList holds the numbers of a user's followers, by the time of the follow.
func FollowerList(user int64) List { return numbered("i", user) }

// HotList holds the ranking made at a Unix second, best post first, without marks.
func HotList(ranked int64) List { return numbered("h", ranked) }

// RankingList holds an entry for each kept HotList, with its Unix second as rank and id.
const RankingList List = "r"

// SpaceHotList is a [HotList] of one space.
func SpaceHotList(space, ranked int64) List {
	return numbered("h", space) + "." + List(strconv.FormatInt(ranked, 10))
}

// SpaceRankingPrefix begins each [SpaceRankingList].
const SpaceRankingPrefix = "hs"

// SpaceRankingList holds an entry for a space's present SpaceHotList, with its Unix second as rank
// and id, and the space as its mark.
func SpaceRankingList(space int64) List { return numbered(SpaceRankingPrefix, space) }

// ReplacedRankingList holds an entry for each SpaceHotList that is kept only for its cursors. Its
// rank is the Unix second at which it was replaced, its id the space, and its mark its own second.
const ReplacedRankingList List = "hr"

// RankedEventsList holds one entry, whose rank is the Seq of the last commit that spaces' rankings show.
const RankedEventsList List = "he"

// RequestList holds the numbers of those who have asked to follow a user, by the time of that.
func RequestList(user int64) List { return numbered("q", user) }

// RequestedList holds the numbers of those whom a user has asked to follow.
func RequestedList(user int64) List { return numbered("Q", user) }

// BlockList holds the numbers of those whom a user blocks.
func BlockList(user int64) List { return numbered("b", user) }

// SuspendedList holds the numbers of the suspended users.
const SuspendedList List = "u"

// SpaceList holds the number of each space, oldest first.
const SpaceList List = "g"

// MemberList holds the numbers of a space's members, by the time that they joined. A mark is a [Role].
func MemberList(space int64) List { return numbered("m", space) }

// JoinedList holds the numbers of a user's spaces, by the time that they joined.
func JoinedList(user int64) List { return numbered("j", user) }

// ThreadList holds the top-level comments that a post shows, as things, oldest first.
func ThreadList(post int64) List { return numbered("C", post) }

// LikedList holds those of a [ThreadList] that are published and have likes, by their number.
func LikedList(post int64) List { return numbered("L", post) }

// ReplyList holds the published replies under a top-level comment, as things, oldest first.
func ReplyList(comment int64) List { return numbered("R", comment) }

// ReportList holds the ids of the open or the closed reports, by their time.
func ReportList(space int64, open bool) List {
	if open {
		return scoped("c", space)
	}
	return scoped("x", space)
}

// CaseReportList holds the ids of the open reports about a thing, by their time.
func CaseReportList(thing int64) List { return numbered("K", thing) }

// FiledList holds the ids of a user's open reports, by their time.
func FiledList(user int64) List { return numbered("O", user) }

// CaseList holds the things that have open reports, by their number. A mark is the thing's author.
func CaseList(space int64) List { return scoped("k", space) }

// TakedownList holds the things that are taken down, by the time of that.
func TakedownList(space int64) List { return scoped("w", space) }

// MovedList holds the posts whose reports are yet to follow them to a space, which is the mark, oldest first.
// Only the writer reads it.
const MovedList List = "M"

// PendingImportList holds one entry from an import's first change until its event. Only imports read it.
const PendingImportList List = "I"

// AuditList holds the times of moderators' acts about a user, or for zero of all.
func AuditList(user int64) List { return scoped("y", user) }

// NotificationList holds the ids of a user's notifications, by their time. A mark is the id of a post that one is about.
func NotificationList(user int64) List { return numbered("N", user) }

func numbered(kind string, number int64) List { return List(kind + strconv.FormatInt(number, 10)) }

func scoped(kind string, number int64) List {
	if number == 0 {
		return List(kind)
	}
	return numbered(kind, number)
}

// Counted reports whether the list's length is stored, which it is if it is shown or has a limit. The
// letters are the first of those lists' names.
func (l List) Counted() bool { return strings.IndexByte("sSFQmjOk", l[0]) >= 0 }

// Owner returns the user whose list it is, if it is one of the counted lists of a user.
func (l List) Owner() (user int64, ok bool) {
	if strings.IndexByte("QjO", l[0]) < 0 {
		return 0, false
	}
	user, err := strconv.ParseInt(string(l[1:]), 10, 64)
	return user, err == nil
}

// Place is an entry together with the list that it is in. Each kind of row has a Places method. When a
// row changes, the writer compares its places before and after, and updates the lists.
type Place struct {
	List List
	Entry
}

// appendScoped appends an entry's place in a list of the whole site, and in that of its space.
func appendScoped(places []Place, list func(space int64) List, space int64, entry Entry) []Place {
	places = append(places, Place{list(0), entry})
	if space != 0 {
		places = append(places, Place{list(space), entry})
	}
	return places
}
