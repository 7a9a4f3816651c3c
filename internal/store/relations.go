package store

import (
	"cmp"
	"context"
	"slices"

	"github.com/tierfeed/tierfeed/internal/model"
)

// Pair is two numbers, such as those of the users in a follow or a block.
type Pair struct{ Actor, Target int64 }

// Follow is a follow, or a request for one. The zero value is none.
type Follow struct {
	Pair
	Time  int64
	State model.FollowState
}

// Following reports whether it is a follow, and no mere request.
func (f Follow) Following() bool { return f.Actor != 0 && f.State != model.Requested }

// Places returns the follow's places.
func (f Follow) Places() []model.Place {
	own, others := model.FollowingList, model.FollowerList
	if f.Actor == 0 {
		return nil
	} else if f.State == model.Requested {
		own, others = model.RequestedList, model.RequestList
	}
	return []model.Place{
		{List: own(f.Actor), Entry: model.Entry{Rank: f.Time, ID: f.Target}},
		{List: others(f.Target), Entry: model.Entry{Rank: f.Time, ID: f.Actor}},
	}
}

func pairFields(p *Pair) []any { return []any{&p.Actor, &p.Target} }

func appendPair(args []any, p Pair) []any { return append(args, p.Actor, p.Target) }

func comparePairs(a, b Pair) int {
	return cmp.Or(cmp.Compare(a.Actor, b.Actor), cmp.Compare(a.Target, b.Target))
}

const selectFollows = "SELECT actor, target, made, state FROM tf_follows WHERE "

func followFields(f *Follow) []any { return []any{&f.Actor, &f.Target, &f.Time, &f.State} }

func followSchema() schema[Pair, Follow] {
	return schema[Pair, Follow]{
		name: "tf_follows", key: "actor, target", columns: "made, state", keyArgs: appendPair, compare: comparePairs,
		args:   func(args []any, f Follow) []any { return append(args, f.Time, int64(f.State)) },
		fields: followFields, keyOf: func(f Follow) Pair { return f.Pair },
	}
}

func blockSchema() schema[Pair, Pair] {
	return schema[Pair, Pair]{
		name: "tf_blocks", key: "actor, target", keyArgs: appendPair, compare: comparePairs,
		args:   func(args []any, _ Pair) []any { return args },
		fields: pairFields, keyOf: func(p Pair) Pair { return p },
	}
}

// groups runs queries that select a key and a number, and gives each key's numbers as a sorted set.
func (r reader) groups(ctx context.Context, keys []int64, queries ...string) (map[int64][]int64, error) {
	groups := make(map[int64][]int64, len(keys))
	for _, query := range queries {
		scan := scanEach(pairFields, func(p Pair) { groups[p.Actor] = append(groups[p.Actor], p.Target) })
		if err := r.queryEach(ctx, in(query), anys(keys), scan); err != nil {
			return nil, err
		}
	}
	for key, numbers := range groups {
		slices.Sort(numbers)
		groups[key] = slices.Compact(numbers)
	}
	return groups, nil
}

// Follows loads each user's follows and requests, if they have any.
func (r reader) Follows(ctx context.Context, nums []int64) (map[int64]model.Follows, error) {
	all := make(map[int64]model.Follows, len(nums))
	err := r.queryEach(ctx, in(selectFollows+"actor"), anys(nums), scanEach(followFields, func(f Follow) {
		all[f.Actor] = append(all[f.Actor], model.Follow{Target: f.Target, Time: f.Time, State: f.State})
	}))
	for _, own := range all {
		slices.SortFunc(own, func(a, b model.Follow) int { return cmp.Compare(a.Target, b.Target) })
	}
	return all, err
}

// BlocksAround returns some of the blocks to and from a user: at most limit of each.
func (r reader) BlocksAround(ctx context.Context, user int64, limit int) (blocks []Pair, err error) {
	for _, side := range []string{"actor", "target"} {
		some, err := collect(ctx, r, "SELECT actor, target FROM tf_blocks WHERE "+side+" = ? LIMIT ?", []any{user, limit}, pairFields)
		if err != nil {
			return nil, err
		}
		blocks = append(blocks, some...)
	}
	return blocks, nil
}
