package model

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Reaction is a kind of reaction. The numbers are stored. Those after Fav stand for the names that
// a site has used, in the order of their first use.
type Reaction uint8

const (
	Like Reaction = iota
	Fav
)

const (
	// MaxShownKinds bounds the kinds that a site offers besides like and fav, and MaxKinds all that it has ever had.
	MaxShownKinds = 14
	MaxKinds      = 64
	maxKindName   = 32
)

// pairShift gives each pair of kinds a range of bits to itself, so that a page's likes and favs lie
// close together however many kinds there are.
const pairShift = 40

// Bit is the reaction's place in a viewer's bitmap, for the thing with this Num. It is stored.
func (r Reaction) Bit(num int64) uint64 {
	return uint64(r>>1)<<pairShift | uint64(num)<<1 | uint64(r&1)
}

// ReactionAt undoes [Reaction.Bit].
func ReactionAt(bit uint64) (kind Reaction, num int64) {
	return Reaction(bit>>pairShift<<1 | bit&1), int64(bit & (1<<pairShift - 1) >> 1)
}

// CheckKindName refuses what can't name a kind of reaction.
func CheckKindName(field, name string) error {
	if !HasVisible(name) || strings.ContainsFunc(name, func(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == '|' }) {
		return Invalid(ReasonInvalid, field, "%s must be a name with a visible character, and without spaces, commas or bars", field)
	}
	return CheckText(field, name, maxKindName)
}

// ParseReactions reads groups of names, as in "like|down,🎉". Those of a group exclude one another.
func ParseReactions(text string) (groups [][]string, err error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	var all []string
	for group := range strings.SplitSeq(text, ",") {
		names := strings.Split(group, "|")
		for i := range names {
			names[i] = strings.TrimSpace(names[i])
			if err := CheckKindName("each kind", names[i]); err != nil {
				return nil, err
			} else if names[i] == "fav" || slices.Contains(all, names[i]) {
				return nil, fmt.Errorf("%q is a kind already", names[i])
			}
			all = append(all, names[i])
		}
		groups = append(groups, names)
	}
	if !slices.Contains(all, "like") {
		all, groups = append(all, "like"), slices.Insert(groups, 0, []string{"like"})
	}
	if len(all)-1 > MaxShownKinds {
		return nil, fmt.Errorf("there can be at most %d kinds besides like and fav", MaxShownKinds)
	}
	return groups, nil
}

// Kinds are the reactions that a node offers besides fav. The zero value offers like alone.
type Kinds struct {
	// Groups are from [ParseReactions].
	Groups [][]string
	// Shown are the same kinds in one row.
	Shown []Kind
}

// Kind is one reaction that is offered.
type Kind struct {
	Reaction
	Name string
	// Excludes are the reactions that giving it takes back.
	Excludes []Reaction
}

// Notifies reports whether the author hears of it: not of a fav, nor of the opposite of a like.
func (k Kind) Notifies() bool { return k.Reaction != Fav && !slices.Contains(k.Excludes, Like) }

// NewKinds numbers the groups' names by their places in stored, which holds them all.
func NewKinds(groups [][]string, stored []string) Kinds {
	kinds := Kinds{Groups: groups}
	for _, group := range groups {
		for _, name := range group {
			kind := Kind{Reaction: Reaction(slices.Index(stored, name)), Name: name}
			for _, other := range group {
				if other != name {
					kind.Excludes = append(kind.Excludes, Reaction(slices.Index(stored, other)))
				}
			}
			kinds.Shown = append(kinds.Shown, kind)
		}
	}
	return kinds
}

// Named finds a kind that is offered.
func (k Kinds) Named(name string) (Kind, error) {
	switch at := slices.IndexFunc(k.Shown, func(kind Kind) bool { return kind.Name == name }); {
	case at >= 0:
		return k.Shown[at], nil
	case name == "like":
		return Kind{Reaction: Like, Name: name}, nil
	case name == "fav":
		return Kind{Reaction: Fav, Name: name}, nil
	}
	return Kind{}, Invalid(ReasonInvalid, "kind", "kind must be like, fav or one of the server's --reactions")
}
