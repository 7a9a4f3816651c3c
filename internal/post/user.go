package post

import (
	"slices"
	"time"
)

// Caller is who a verified token says is asking.
type Caller struct {
	ID string
	// Name becomes the nickname of a user who is new. It is within the limit.
	Name  string
	Admin bool
	// Metrics marks a token that opens the metrics and nothing else.
	Metrics bool
	// IssuedAt is in Unix seconds, and zero if the token doesn't say.
	IssuedAt int64
	Expires  time.Time

	Token Fingerprint
	// TrustedUntil is when the token must be verified again. It is never after Expires.
	TrustedUntil time.Time
}

// Size is about the bytes that a Caller takes.
func (c *Caller) Size() int { return 160 + len(c.ID) + len(c.Name) }

// Fingerprint stands for a token as a key, at a twentieth of its size.
type Fingerprint struct {
	// Tail is the end of the signature, which only the token's holder knows.
	Tail [24]byte
	// Sum is a keyed hash of the whole, so that a token that was tampered with is another.
	Sum uint64
}

// Account is what decides a user's access.
type Account struct {
	// Num is the dense number that stands for the user everywhere inside. It is zero for an id
	// that was erased and has not come back.
	Num int64
	// ErasedAt is the Unix second at which this id was last erased, or zero.
	ErasedAt int64
	// Blocks are the sorted numbers of those whom the user blocks or is blocked by.
	Blocks []int64
}

// Admits refuses a token that dates from before the user was erased.
func (a Account) Admits(caller *Caller) error {
	if a.ErasedAt != 0 && caller.IssuedAt <= a.ErasedAt {
		return Unauthorized("this user was erased after the token was issued")
	}
	return nil
}

// Blocked reports whether a block stands between the user and another, in either direction.
func (a Account) Blocked(user int64) bool {
	_, found := slices.BinarySearch(a.Blocks, user)
	return found
}

// Profile is how a user appears to others.
type Profile struct {
	Num      int64
	ID       string
	Nickname string
	// Avatar is in stored form (see [Links]), or empty.
	Avatar string
	Bio    string
	// TagJSON is the text of a JSON array of strings, or empty.
	TagJSON string
}

// UserCounts are a user's totals. Posts counts those that are [Access.Listed], and Likes and
// Favs the reactions that they received.
type UserCounts struct {
	Followings, Followers, Posts, Likes, Favs int64
}

// Sanctions are the sorted numbers of the users whose posts are hidden as a whole.
type Sanctions struct {
	Suspended []int64
	// Erased holds a user at least until their last record is removed.
	Erased []int64
}

// Standing returns what the sanctions say about an author.
func (s Sanctions) Standing(author int64) Standing {
	_, suspended := slices.BinarySearch(s.Suspended, author)
	_, erased := slices.BinarySearch(s.Erased, author)
	return Standing{Suspended: suspended, Erased: erased}
}
