package store

import (
	"cmp"
	"context"
	"slices"

	"github.com/tierfeed/tierfeed/internal/model"
)

const (
	spaceColumns = "id, readers, writers, recount, name, description, custom"
	selectSpaces = "SELECT num, " + spaceColumns + " FROM tf_spaces WHERE "
)

func spaceFields(s *model.Space) []any {
	return []any{&s.Num, (*userID)(&s.ID), &s.Read, &s.Write, &s.Recount, &s.Name, &s.Description, &s.Custom}
}

func spaceSchema() schema[int64, model.Space] {
	return schema[int64, model.Space]{
		name: "tf_spaces", key: "num", columns: spaceColumns, keyArgs: appendValue[int64], compare: cmp.Compare[int64],
		args: func(args []any, s model.Space) []any {
			return append(args, nullIfEmpty(s.ID), int64(s.Read), int64(s.Write), s.Recount, s.Name, s.Description, s.Custom)
		},
		fields: spaceFields, keyOf: func(s model.Space) int64 { return s.Num },
	}
}

func spaceNumSchema() schema[string, int64] {
	return schema[string, int64]{query: in("SELECT id, num FROM tf_spaces WHERE id"), keyArgs: appendValue[string], scan: scanKeyed[string](single[int64])}
}

// Spaces loads spaces by number.
func (r reader) Spaces(ctx context.Context, nums []int64) (map[int64]model.Space, error) {
	return fetch(ctx, r, spaceSchema(), nums)
}

// SpaceNums loads the numbers of spaces by id.
func (r reader) SpaceNums(ctx context.Context, ids []string) (map[string]int64, error) {
	return fetch(ctx, r, spaceNumSchema(), ids)
}

// UnsettledSpaces returns the spaces that are deleted, or whose posts are yet to be recounted.
func (r reader) UnsettledSpaces(ctx context.Context) ([]model.Space, error) {
	return collect(ctx, r, selectSpaces+"recount > 0", nil, spaceFields)
}

// Member is a user's membership, whose Actor is the user and whose Target the space. The zero value is none.
type Member struct {
	Pair
	Role model.Role
	Time int64
}

// Places returns the membership's places.
func (m Member) Places() []model.Place {
	if m.Role == model.NoRole {
		return nil
	}
	return []model.Place{
		{List: model.MemberList(m.Target), Entry: model.Entry{Rank: m.Time, ID: m.Actor, Mark: uint64(m.Role)}},
		{List: model.JoinedList(m.Actor), Entry: model.Entry{Rank: m.Time, ID: m.Target}},
	}
}

func memberFields(m *Member) []any { return []any{&m.Actor, &m.Target, &m.Role, &m.Time} }

func memberSchema() schema[Pair, Member] {
	return schema[Pair, Member]{
		name: "tf_members", key: "holder, space", columns: "role, made", keyArgs: appendPair, compare: comparePairs,
		args:   func(args []any, m Member) []any { return append(args, int64(m.Role), m.Time) },
		fields: memberFields, keyOf: func(m Member) Pair { return m.Pair },
	}
}

// memberships loads each user's, sorted by space.
func (r reader) memberships(ctx context.Context, users []int64) (map[int64][]model.Membership, error) {
	all := map[int64][]model.Membership{}
	err := r.queryEach(ctx, in("SELECT holder, space, role, made FROM tf_members WHERE holder"), anys(users), scanEach(memberFields, func(m Member) {
		all[m.Actor] = append(all[m.Actor], model.Membership{Space: m.Target, Role: m.Role})
	}))
	for _, own := range all {
		slices.SortFunc(own, func(a, b model.Membership) int { return cmp.Compare(a.Space, b.Space) })
	}
	return all, err
}
