package model

import (
	"cmp"
	"slices"
)

// Role is a user's part in a space. The numbers are stored.
type Role uint8

const (
	NoRole Role = iota
	SpaceMember
	SpaceModerator
)

func (r Role) String() string { return [...]string{"", "member", "moderator"}[r] }

// ParseRole reads a member's role.
func ParseRole(text string) (Role, error) {
	for _, role := range []Role{SpaceMember, SpaceModerator} {
		if role.String() == text {
			return role, nil
		}
	}
	return NoRole, Invalid(ReasonInvalid, "role", "role must be member or moderator")
}

// Audience names those who have at least this role.
func (r Role) Audience() string { return audiences()[r] }

func audiences() []string { return []string{"anyone", "members", "moderators"} }

// Membership is a user's role in the space with this number.
type Membership struct {
	Space int64
	Role  Role
}

// Space is a category or a group.
type Space struct {
	Num int64
	// ID is the application's. It is empty for a deleted space whose members are yet to be removed.
	ID                string
	Name, Description string
	// Custom is a compact JSON object, or empty.
	Custom string
	// Read and Write are the least roles that may read it, and post in it.
	Read, Write Role
	// Recount is when Read changed, until every post's [Access.Uncounted] has followed, or when the
	// space was deleted. Else it is zero.
	Recount int64
}

// SpaceView is a space with its counts, and a viewer's role in it.
type SpaceView struct {
	Space
	Members, Posts int64
	Role           Role
}

// Closed reports whether only members may read the space.
func (s Space) Closed() bool { return s.Read != NoRole }

// Places returns the space's places.
func (s Space) Places() []Place {
	if s.ID == "" {
		return nil
	}
	return []Place{{SpaceList, Entry{Rank: -s.Num, ID: s.Num}}}
}

// CheckSpaceID refuses what can't be a space's id.
func CheckSpaceID(field, id string) error {
	if id == "" || len(id) > MaxUserIDBytes {
		return Invalid(ReasonInvalid, field, "%s must be a space's id of 1 to %d bytes", field, MaxUserIDBytes)
	}
	return checkEncoding(field, id)
}

// SpaceFields are the parts of a space that an admin sets. Nil leaves a part alone.
type SpaceFields struct {
	Name, Description *string
	// Read and Write are each a [Role.Audience].
	Read, Write *string
	// Custom is the text of a JSON object.
	Custom *string
}

// Check refuses fields that are past a limit, or none of the allowed values.
func (f SpaceFields) Check() error {
	return cmp.Or(
		ifSet(f.Name, func(name string) error {
			if !HasVisible(name) {
				return Invalid(ReasonRequired, "name", "name needs a visible character")
			}
			return CheckText("name", name, MaxSpaceName)
		}),
		ifSet(f.Description, func(text string) error { return CheckText("description", text, MaxDescription) }),
		ifSet(f.Read, func(who string) error { return checkAudience("read", who, SpaceMember, "anyone or members") }),
		ifSet(f.Write, func(who string) error {
			return checkAudience("write", who, SpaceModerator, "anyone, members or moderators")
		}),
		ifSet(f.Custom, checkCustom),
	)
}

func checkAudience(field, who string, most Role, choices string) error {
	if !slices.Contains(audiences()[:most+1], who) {
		return Invalid(ReasonInvalid, field, "%s must be %s", field, choices)
	}
	return nil
}

// New makes a space, without its number, of the checked fields.
func (f SpaceFields) New(id string) (Space, error) {
	if f.Read == nil {
		return Space{}, Invalid(ReasonRequired, "read", "read is required for a new space: anyone or members")
	}
	f.Write = cmp.Or(f.Write, f.Read)
	name := []rune(id)
	return f.Apply(Space{ID: id, Name: string(name[:min(len(name), MaxSpaceName)])}), nil
}

// Apply returns the space with the checked fields set.
func (f SpaceFields) Apply(s Space) Space {
	set(&s.Name, f.Name)
	set(&s.Description, f.Description)
	setCustom(&s.Custom, f.Custom)
	if f.Read != nil {
		s.Read = Role(slices.Index(audiences(), *f.Read))
	}
	if f.Write != nil {
		s.Write = Role(slices.Index(audiences(), *f.Write))
	}
	return s
}
