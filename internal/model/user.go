package model

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// Account is what decides a user's access.
type Account struct {
	// Num is the dense number that stands for the user everywhere inside. It is zero for an id
	// that was erased and has not come back.
	Num int64
	// ErasedAt is the Unix second at which this id was last erased, or zero.
	ErasedAt int64
	// Blocks are the sorted numbers of those whom the user blocks or is blocked by.
	Blocks []int64
	// Memberships are sorted by space.
	Memberships []Membership
}

// Admits refuses a token that was issued before the user was erased. Num must be set if they have come back.
func (a Account) Admits(caller *Caller) error {
	// A service's token may well be older than the erasure of a user who has come back.
	if returned := caller.Delegated && a.Num != 0; !returned && a.ErasedAt != 0 && caller.IssuedAt <= a.ErasedAt {
		return Refuse(ReasonUserErased, "this user was erased after the token was issued")
	}
	return nil
}

// Blocked reports whether a block stands between the user and another, in either direction.
func (a Account) Blocked(user int64) bool {
	_, found := slices.BinarySearch(a.Blocks, user)
	return found
}

// Role returns the user's role in a space.
func (a Account) Role(space int64) Role {
	at, found := slices.BinarySearchFunc(a.Memberships, space, func(m Membership, space int64) int { return cmp.Compare(m.Space, space) })
	if !found {
		return NoRole
	}
	return a.Memberships[at].Role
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

// emailDomain needs a dot, since ids such as Auth0's "abc@clients" are no addresses.
var emailDomain = regexp.MustCompile(`[^\s@]@(?:[\pL\pN-]+\.)+\pL{2}`)

// HoldsEmail reports whether text is or contains something shaped like an e-mail address.
func HoldsEmail(text string) bool {
	return strings.Contains(text, "@") && emailDomain.MatchString(text)
}

// EmailIDAdvice ends the refusal of a user id that [HoldsEmail].
const EmailIDAdvice = "is shaped like an e-mail address, and ids are public: " +
	"use another id, whose claim in tokens --jwt-user-claim names, or allow such ids with --public-emails"
