package model

import (
	"encoding/binary"

	"github.com/tierfeed/tierfeed/tier"
)

// The names of the cached collections. They are stored in the log.
const (
	TopicPosts         = "post"
	TopicBodies        = "body"
	TopicCounts        = "count"
	TopicLists         = "list"
	TopicReactions     = "reaction"
	TopicAccounts      = "account"
	TopicProfiles      = "profile"
	TopicUserCounts    = "total"
	TopicFollows       = "follow"
	TopicUploads       = "upload"
	TopicStandings     = "standing"
	TopicReports       = "report"
	TopicCopies        = "copy"
	TopicCases         = "case"
	TopicAudit         = "audit"
	TopicComments      = "comment"
	TopicSpaces        = "space"
	TopicSpaceNums     = "spaceid"
	TopicListSizes     = "size"
	TopicNotifications = "notification"
	TopicErasures      = "erasure"
	TopicSalts         = "salt"
)

// SaltsKey is the only key in [TopicSalts].
const SaltsKey int64 = 1

// Entry is a place in a stored list.
type Entry = tier.Entry[int64]

// PostChanged says that a post was created, changed or deleted.
func PostChanged(id int64) []tier.Change {
	return []tier.Change{tier.Invalidate(TopicPosts, id), tier.Invalidate(TopicBodies, id)}
}

// CountsChanged gives a thing's new counts. They are absolute, so a repeat does no harm.
// A thing without counts reads as zero, so a new one needs none.
func CountsChanged(id int64, counts Counts) tier.Change {
	return tier.Patch(TopicCounts, id, PackCounts(counts))
}

// ReactionChanged says that a user now holds a reaction, or no longer does.
func ReactionChanged(user, num int64, kind Reaction, held bool) tier.Change {
	return tier.Toggle(TopicReactions, user, kind.Bit(num), held)
}

// ReactionsChanged says that any of a user's reactions may have changed.
func ReactionsChanged(user int64) tier.Change { return tier.Invalidate(TopicReactions, user) }

// EntryInserted says that a list gained an entry, or that the entry's mark changed.
func EntryInserted(list List, entry Entry) tier.Change { return tier.Insert(TopicLists, list, entry) }

// EntryRemoved says that a list lost an entry.
func EntryRemoved(list List, entry Entry) tier.Change { return tier.Remove(TopicLists, list, entry) }

// ListChanged says that anything in a list may have changed.
func ListChanged(list List) tier.Change { return tier.Invalidate(TopicLists, list) }

// AccountChanged says that what decides a user's access changed, such as a block or a membership.
func AccountChanged(userID string) tier.Change { return tier.Invalidate(TopicAccounts, userID) }

// UserChanged says that a user came into being or was erased.
func UserChanged(userID string, user int64) []tier.Change {
	return []tier.Change{AccountChanged(userID), ProfileChanged(user), TotalsChanged(user)}
}

// ProfileChanged says that a user's profile changed.
func ProfileChanged(user int64) tier.Change { return tier.Invalidate(TopicProfiles, user) }

// TotalsChanged says that a user's totals changed.
func TotalsChanged(user int64) tier.Change { return tier.Invalidate(TopicUserCounts, user) }

// FollowsChanged says that the set of those whom a user follows changed.
func FollowsChanged(user int64) tier.Change { return tier.Invalidate(TopicFollows, user) }

// UploadChanged says that an image was stored or removed.
func UploadChanged(key string) tier.Change { return tier.Invalidate(TopicUploads, key) }

// StandingChanged says that a user was suspended, let back or erased, or that their erasure is complete.
func StandingChanged(user int64) tier.Change { return tier.Invalidate(TopicStandings, user) }

// ReportChanged says that a report was filed, changed or removed.
func ReportChanged(id int64) tier.Change { return tier.Invalidate(TopicReports, id) }

// CopyChanged says that a reported text was kept, or may have been removed.
func CopyChanged(key CopyKey) tier.Change {
	return tier.Invalidate(TopicCopies, key.Packed())
}

// CaseChanged says that the case about a thing changed.
func CaseChanged(thing int64) tier.Change { return tier.Invalidate(TopicCases, thing) }

// AuditChanged says that the audit log gained or lost the entry with this time.
func AuditChanged(time int64) tier.Change { return tier.Invalidate(TopicAudit, time) }

// CommentChanged says that a comment was made, changed or removed.
func CommentChanged(id int64) tier.Change { return tier.Invalidate(TopicComments, id) }

// SpaceChanged says that a space was made, changed or deleted.
func SpaceChanged(id string, num int64) []tier.Change {
	return []tier.Change{tier.Invalidate(TopicSpaceNums, id), tier.Invalidate(TopicSpaces, num)}
}

// ListSizeChanged says that a list which is [List.Counted] grew or shrank.
func ListSizeChanged(list List) tier.Change { return tier.Invalidate(TopicListSizes, list) }

// NotificationChanged says that a notification was made, changed or removed.
func NotificationChanged(key NotificationKey) tier.Change {
	return tier.Invalidate(TopicNotifications, key.Packed())
}

// ErasureChanged says that the erasure with this hash was stored. It is for a writer that doesn't
// know the id, and so can't say [AccountChanged].
func ErasureChanged(hash string) tier.Change { return tier.Invalidate(TopicErasures, hash) }

// SaltsChanged says that the site may have a new salt.
func SaltsChanged() tier.Change { return tier.Invalidate(TopicSalts, SaltsKey) }

// PackedPair is the cache's key for what two numbers name.
type PackedPair = [16]byte

func packPair(a, b int64) (packed PackedPair) {
	binary.BigEndian.PutUint64(packed[:], uint64(a))
	binary.BigEndian.PutUint64(packed[8:], uint64(b))
	return packed
}

func unpackPair(packed PackedPair) (a, b int64) {
	return int64(binary.BigEndian.Uint64(packed[:])), int64(binary.BigEndian.Uint64(packed[8:]))
}
