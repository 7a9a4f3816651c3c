// Package change is the vocabulary of the change log: writers say with it what they changed, and
// the reader names its collections after it.
package change

import (
	"encoding/binary"

	"github.com/tierfeed/tierfeed/internal/post"
	"github.com/tierfeed/tierfeed/tier"
)

// The names of the cached collections. They are stored in the log.
const (
	Posts      = "post"
	Bodies     = "body"
	Counts     = "count"
	Lists      = "list"
	Reactions  = "reaction"
	Accounts   = "account"
	Profiles   = "profile"
	UserCounts = "total"
	Follows    = "follow"
	Uploads    = "upload"
	Sanctions  = "sanction"
)

// SiteKey is the key of what exists once for the whole site.
const SiteKey = "site"

// Entry is a place in a stored list.
type Entry = tier.Entry[int64]

// Post says that a post was created, changed or deleted.
func Post(id int64) []tier.Change {
	return []tier.Change{tier.Invalidate(Posts, id), tier.Invalidate(Bodies, id)}
}

// Count gives a post's new counts. They are absolute, so a repeat does no harm.
// A post without counts reads as zero, so a new post needs none.
func Count(id int64, counts post.Counts) tier.Change {
	return tier.Patch(Counts, id, PackCounts(counts))
}

// Reaction says that a user now holds a reaction, or no longer does.
func Reaction(user, postNum int64, kind post.Reaction, held bool) tier.Change {
	return tier.Toggle(Reactions, user, kind.Bit(postNum), held)
}

// AllReactions says that any of a user's reactions may have changed.
func AllReactions(user int64) tier.Change { return tier.Invalidate(Reactions, user) }

// Insert says that a list gained an entry, or that the entry's mark changed.
func Insert(list post.List, entry Entry) tier.Change { return tier.Insert(Lists, list, entry) }

// Remove says that a list lost an entry.
func Remove(list post.List, entry Entry) tier.Change { return tier.Remove(Lists, list, entry) }

// List says that anything in a list may have changed.
func List(list post.List) tier.Change { return tier.Invalidate(Lists, list) }

// Account says that what decides a user's access changed, such as a block to or from them.
func Account(userID string) tier.Change { return tier.Invalidate(Accounts, userID) }

// User says that a user came into being or was erased.
func User(userID string, user int64) []tier.Change {
	return []tier.Change{Account(userID), Profile(user), UserCount(user)}
}

// Profile says that a user's profile changed.
func Profile(user int64) tier.Change { return tier.Invalidate(Profiles, user) }

// UserCount says that a user's totals changed.
func UserCount(user int64) tier.Change { return tier.Invalidate(UserCounts, user) }

// Follow says that the set of those whom a user follows changed.
func Follow(user int64) tier.Change { return tier.Invalidate(Follows, user) }

// Upload says that an image was stored or removed.
func Upload(key string) tier.Change { return tier.Invalidate(Uploads, key) }

// Sanction says that someone was suspended, let back or erased.
func Sanction() tier.Change { return tier.Invalidate(Sanctions, SiteKey) }

// PackCounts puts both counts into eight bytes.
func PackCounts(counts post.Counts) []byte {
	return binary.BigEndian.AppendUint64(nil, uint64(counts.Likes)<<32|uint64(counts.Favs))
}

// UnpackCounts reads what PackCounts wrote.
func UnpackCounts(packed []byte) (counts post.Counts, ok bool) {
	if len(packed) != 8 {
		return counts, false
	}
	return post.Counts{Likes: binary.BigEndian.Uint32(packed), Favs: binary.BigEndian.Uint32(packed[4:])}, true
}
