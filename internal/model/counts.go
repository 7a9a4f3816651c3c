package model

import (
	"encoding/binary"
	"strings"
)

// Counts are what changes most about a thing: a post, or a comment.
type Counts struct {
	// Likes and Favs are the numbers of users who hold those reactions.
	Likes, Favs uint32
	// Comments are those of a post, or the replies to a comment, that are not deleted or taken down.
	Comments uint32
	// Active is the latest time at which a post got a comment, or zero.
	Active int64
	// Others has four bytes for each further kind of reaction, the lowest first, less any zeros at its end.
	Others string
}

// Of is the count of a kind of reaction.
func (c Counts) Of(kind Reaction) uint32 {
	switch kind {
	case Like:
		return c.Likes
	case Fav:
		return c.Favs
	}
	var count [4]byte
	copy(count[:], c.Others[min(4*int(kind-Fav-1), len(c.Others)):])
	return binary.LittleEndian.Uint32(count[:])
}

// Set changes the count of a kind of reaction.
func (c *Counts) Set(kind Reaction, count uint32) {
	switch kind {
	case Like:
		c.Likes = count
	case Fav:
		c.Favs = count
	default:
		others := make([]byte, 4*MaxKinds)
		copy(others, c.Others)
		binary.LittleEndian.PutUint32(others[4*int(kind-Fav-1):], count)
		c.Others = strings.Clone(strings.TrimRight(string(others), "\x00"))
	}
}

// Kinds is one more than the highest kind whose count may not be zero.
func (c Counts) Kinds() Reaction { return Fav + 1 + Reaction((len(c.Others)+3)/4) }

// PackCounts encodes counts for the log and for Redis.
func PackCounts(c Counts) []byte {
	packed := make([]byte, 0, 24+len(c.Others))
	for _, number := range [...]uint64{uint64(c.Likes), uint64(c.Favs), uint64(c.Comments), uint64(c.Active)} {
		packed = binary.AppendUvarint(packed, number)
	}
	return append(packed, c.Others...)
}

// UnpackCounts reads what PackCounts wrote.
func UnpackCounts(packed []byte) (counts Counts, ok bool) {
	var numbers [4]uint64
	for i := range numbers {
		var width int
		if numbers[i], width = binary.Uvarint(packed); width <= 0 {
			return counts, false
		}
		packed = packed[width:]
	}
	return Counts{uint32(numbers[0]), uint32(numbers[1]), uint32(numbers[2]), int64(numbers[3]), string(packed)}, true
}

// UserCounts are the totals that a profile shows. Posts counts those that are [Access.Listed] outside members' spaces,
// and Likes and Favs the reactions that they received.
type UserCounts struct {
	Followings, Followers, Posts, Likes, Favs int64
}

// Totals are all that is added up for a user. The rest are what their limits are measured against.
type Totals struct {
	UserCounts
	Pinned, Blocks, TextBytes, UploadBytes int64
}

// TotalNames names the numbers of [Totals.Numbers]. They are also their columns.
const TotalNames = "followings, followers, posts, likes, favs, pinned, blocks, text_bytes, upload_bytes"

// Numbers points at each of the totals.
func (t *Totals) Numbers() [9]*int64 {
	return [...]*int64{&t.Followings, &t.Followers, &t.Posts, &t.Likes, &t.Favs, &t.Pinned, &t.Blocks, &t.TextBytes, &t.UploadBytes}
}

// Plus returns the sum of two sets of totals.
func (t Totals) Plus(other Totals) Totals { return t.add(other, 1) }

// Minus returns their difference, which may be negative.
func (t Totals) Minus(other Totals) Totals { return t.add(other, -1) }

func (t Totals) add(other Totals, sign int64) Totals {
	added := other.Numbers()
	for i, number := range t.Numbers() {
		*number += sign * *added[i]
	}
	return t
}

// Received is what the reactions to a post add to its author's totals.
func (a Access) Received(counts Counts) (t Totals) {
	if a.Listed() && !a.Uncounted {
		t.Likes, t.Favs = int64(counts.Likes), int64(counts.Favs)
	}
	return t
}

// Totals is what a post with these counts adds to its author's totals. Nil adds nothing.
func (p *Post) Totals(counts Counts) (t Totals) {
	if p == nil {
		return t
	}
	t = p.Received(counts)
	t.TextBytes = p.BodySize + int64(len(p.Title)+len(p.Description)+len(p.Custom))
	if p.Listed() && !p.Uncounted {
		t.Posts = 1
	}
	// A draft takes none of its author's pinned places yet.
	if p.Pinned && !p.Draft {
		t.Pinned = 1
	}
	return t
}
