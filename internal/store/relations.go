package store

import (
	"context"
	"slices"
)

// Pair is a follow or a block, by user numbers.
type Pair struct{ Actor, Target int64 }

// Reversed is the same relation from the other side.
func (p Pair) Reversed() Pair { return Pair{p.Target, p.Actor} }

// Follow is a follow with its time.
type Follow struct {
	Pair
	Time int64
}

func pairFields(p *Pair) []any { return []any{&p.Actor, &p.Target} }

func appendPair(args []any, p Pair) []any { return append(args, p.Actor, p.Target) }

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

// Follows loads the sorted numbers of those whom each user follows, if anyone.
func (r reader) Follows(ctx context.Context, nums []int64) (map[int64][]int64, error) {
	return r.groups(ctx, nums, "SELECT actor, target FROM tf_follows WHERE actor")
}

// HeldFollows loads those of the follows that exist.
func (r reader) HeldFollows(ctx context.Context, pairs []Pair) (map[Pair]Follow, error) {
	held := map[Pair]Follow{}
	return held, r.queryEach(ctx, r.dialect.selectKeys("actor, target, made", "tf_follows", "actor, target"), flatten(pairs, appendPair),
		scanEach(func(f *Follow) []any { return []any{&f.Actor, &f.Target, &f.Time} }, func(f Follow) { held[f.Pair] = f }))
}

// CountFollows counts those whom a user follows.
func (r reader) CountFollows(ctx context.Context, user int64) (int64, error) {
	return r.number(ctx, "SELECT COUNT(*) FROM tf_follows WHERE actor = ?", user)
}

// InsertFollows adds follows that don't exist yet.
func (tx *Tx) InsertFollows(ctx context.Context, follows []Follow) error {
	return tx.insert(ctx, "tf_follows", "actor, target, made",
		flatten(follows, func(args []any, f Follow) []any { return append(appendPair(args, f.Pair), f.Time) }))
}

// DeleteFollows removes follows.
func (tx *Tx) DeleteFollows(ctx context.Context, follows []Follow) error {
	return tx.execEach(ctx, tx.dialect.deleteKeys("tf_follows", "actor, target"),
		flatten(follows, func(args []any, f Follow) []any { return appendPair(args, f.Pair) }))
}

// HeldBlocks loads the blocks, in either direction, between the users of each pair, and maybe others.
func (r reader) HeldBlocks(ctx context.Context, pairs []Pair) (map[Pair]bool, error) {
	held := map[Pair]bool{}
	// When a crowd likes one post, its author's few blocks are quicker to read than each pair is to look up.
	const crowd = 16
	if len(pairs) >= crowd && !slices.ContainsFunc(pairs, func(p Pair) bool { return p.Target != pairs[0].Target }) {
		if blocks, err := r.BlocksAround(ctx, pairs[0].Target, len(pairs)); err != nil || len(blocks) < len(pairs) {
			for _, block := range blocks {
				held[block] = true
			}
			return held, err
		}
	}
	return held, r.queryEach(ctx, r.dialect.selectKeys("actor, target", "tf_blocks", "actor, target"),
		flatten(pairs, func(args []any, p Pair) []any { return appendPair(appendPair(args, p), p.Reversed()) }),
		scanEach(pairFields, func(p Pair) { held[p] = true }))
}

// CountBlocks counts those whom a user blocks.
func (r reader) CountBlocks(ctx context.Context, user int64) (int64, error) {
	return r.number(ctx, "SELECT COUNT(*) FROM tf_blocks WHERE actor = ?", user)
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

// InsertBlocks adds blocks that don't exist yet.
func (tx *Tx) InsertBlocks(ctx context.Context, blocks ...Pair) error {
	return tx.insert(ctx, "tf_blocks", "actor, target", flatten(blocks, appendPair))
}

// DeleteBlocks removes blocks.
func (tx *Tx) DeleteBlocks(ctx context.Context, blocks ...Pair) error {
	return tx.execEach(ctx, tx.dialect.deleteKeys("tf_blocks", "actor, target"), flatten(blocks, appendPair))
}
