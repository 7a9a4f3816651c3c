package model

import "time"

// Caller is who a verified token says is asking.
type Caller struct {
	ID string
	// Name becomes the nickname of a user who is new. It is within the limit.
	Name string
	// Avatar becomes the avatar of a user who is new. It is empty, or a checked http(s) address on
	// another site, and so already in stored form.
	Avatar string
	// Each role includes those before it.
	Moderator, Admin, Service bool
	// Delegated marks a user for whom a service acts.
	Delegated bool
	// Metrics marks a token that opens the metrics and nothing else.
	Metrics bool
	// IssuedAt is in Unix seconds, and zero if the token doesn't say.
	IssuedAt int64
	Expires  time.Time

	Token Fingerprint
	// TrustedUntil is when the token must be verified again. It is never after Expires.
	TrustedUntil time.Time
}

// Role names the caller's role.
func (c *Caller) Role() string {
	switch {
	case c.Service:
		return "service"
	case c.Admin:
		return "admin"
	case c.Moderator:
		return "moderator"
	default:
		return "user"
	}
}

// Size is about the bytes that a Caller takes.
func (c *Caller) Size() int { return 176 + len(c.ID) + len(c.Name) + len(c.Avatar) }

// Fingerprint stands in for a token as a cache key, and is about a twentieth of its size.
type Fingerprint struct {
	// Tail is the end of the signature, which only the token's holder knows.
	Tail [24]byte
	// Sum is a keyed hash of the whole, so that an altered token has another fingerprint.
	Sum uint64
}
