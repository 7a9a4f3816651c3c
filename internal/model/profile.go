package model

import (
	"cmp"
	"encoding/json"
	"strings"
)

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
	// ApproveFollows makes each new follow of the user a request.
	ApproveFollows bool
}

// UserView is a user as moderators see them.
type UserView struct {
	Profile
	Suspended bool
}

// ProfileFields are the parts of a profile that its user sets. Nil leaves a part alone.
type ProfileFields struct {
	Nickname *string
	// Avatar is an address as clients know it, or empty for none.
	Avatar *string
	Bio    *string
	// TagJSON is the text of a JSON array of strings, or empty for none.
	TagJSON        *string
	ApproveFollows *bool
}

// Check refuses fields that are past a limit.
func (f ProfileFields) Check() error {
	return cmp.Or(
		ifSet(f.Nickname, func(name string) error { return CheckText("nickname", name, MaxNickname) }),
		ifSet(f.Avatar, checkAvatar),
		ifSet(f.Bio, func(bio string) error { return CheckText("bio", bio, MaxBio) }),
		ifSet(f.TagJSON, checkTagJSON),
	)
}

// Apply sets the checked fields on p.
func (f ProfileFields) Apply(p *Profile, links Links) {
	set(&p.Nickname, f.Nickname)
	set(&p.Bio, f.Bio)
	set(&p.TagJSON, f.TagJSON)
	set(&p.ApproveFollows, f.ApproveFollows)
	if f.Avatar != nil {
		p.Avatar = links.Store(*f.Avatar)
	}
}

func checkAvatar(address string) error {
	if address == "" {
		return nil
	}
	return checkURL("avatar", address)
}

func checkTagJSON(text string) error {
	if text == "" {
		return nil
	}
	// Room for the largest array with every character escaped as a surrogate pair.
	if err := CheckText("tagJson", text, 16<<10); err != nil {
		return err
	}
	var tags []string
	if err := json.Unmarshal([]byte(text), &tags); err != nil || tags == nil {
		return Invalid(ReasonInvalid, "tagJson", "tagJson must be a string that holds a JSON array of strings")
	}
	return CheckTags("tagJson", tags)
}

// Nickname makes a nickname of a name or an id: it drops an e-mail address's domain, and cuts to the limit.
func Nickname(name string) string {
	if HoldsEmail(name) {
		name, _, _ = strings.Cut(strings.TrimLeft(name, "@"), "@")
	}
	if runes := []rune(name); len(runes) > MaxNickname {
		return string(runes[:MaxNickname])
	}
	return name
}
