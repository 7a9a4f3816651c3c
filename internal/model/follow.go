package model

import (
	"cmp"
	"slices"
)

// FollowState says how far a follow has come. The numbers are stored.
type FollowState uint8

const (
	// Approved is a follow that its target has accepted, or one from before they could.
	Approved FollowState = iota
	// Unapproved is a follow that needed nobody's consent.
	Unapproved
	// Requested is not yet a follow.
	Requested
)

// Opens reports whether a follow lets its follower read a post for followers, given the times of both.
// An unapproved follow opens only later posts, so a stranger can't follow to read old ones.
func (s FollowState) Opens(followed, published int64) bool {
	return s == Approved || s == Unapproved && followed < published
}

// Follow is a user's follow of Target, or their request for it.
type Follow struct {
	Target, Time int64
	State        FollowState
}

// Follows are one user's, sorted by target.
type Follows []Follow

// Of returns the follow of a user. Without one, its state is Requested and found is false.
func (f Follows) Of(target int64) (follow Follow, found bool) {
	at, found := slices.BinarySearchFunc(f, target, func(f Follow, target int64) int { return cmp.Compare(f.Target, target) })
	if !found {
		return Follow{State: Requested}, false
	}
	return f[at], true
}
