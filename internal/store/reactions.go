package store

import (
	"cmp"
	"context"
	"strconv"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/tier"
)

// ReactionKey names one user's reaction of one kind to one thing.
type ReactionKey struct {
	User int64
	// Bit is from [model.Reaction.Bit].
	Bit uint64
}

// Kind says what sort of reaction it is.
func (k ReactionKey) Kind() model.Reaction {
	kind, _ := model.ReactionAt(k.Bit)
	return kind
}

// Reaction is a reaction that a user holds.
type Reaction struct {
	ReactionKey
	Thing, Time int64
}

const selectReactions = "SELECT holder, slot, post, made FROM tf_reactions WHERE "

func reactionFields(r *Reaction) []any { return []any{&r.User, &r.Bit, &r.Thing, &r.Time} }

func reactionSchema() schema[ReactionKey, Reaction] {
	return schema[ReactionKey, Reaction]{
		name: "tf_reactions", key: "holder, slot", columns: "post, made",
		keyArgs: func(args []any, k ReactionKey) []any { return append(args, k.User, int64(k.Bit)) },
		args:    func(args []any, r Reaction) []any { return append(args, r.Thing, r.Time) },
		compare: func(a, b ReactionKey) int { return cmp.Or(cmp.Compare(a.User, b.User), cmp.Compare(a.Bit, b.Bit)) },
		fields:  reactionFields, keyOf: func(r Reaction) ReactionKey { return r.ReactionKey },
	}
}

// bitsOf returns the bit of each kind of reaction that the site has had, to the things with these numbers.
func bitsOf(site Site, nums []int64) []any {
	kinds := model.Reaction(len(site.Kinds()))
	return flatten(nums, func(args []any, num int64) []any {
		for kind := range kinds {
			args = append(args, int64(kind.Bit(num)))
		}
		return args
	})
}

// BitRange asks for some of a user's bits.
type BitRange = tier.IDRange[int64]

// Reactions loads the bits in each range.
func (r reader) Reactions(ctx context.Context, ranges []BitRange) ([][]uint64, error) {
	one := "SELECT ?, slot FROM tf_reactions" + r.dialect.byKey + " WHERE holder = ? AND slot BETWEEN ? AND ? ORDER BY slot LIMIT ?"
	query := repeated{alone: one, row: "(" + one + ")", separator: " UNION ALL ", most: max(r.dialect.unionParts, 1)}
	var args []any
	for n, wanted := range ranges {
		args = append(args, n, wanted.Viewer, int64(wanted.First), int64(wanted.Last), wanted.Limit)
	}
	type row struct{ n, bit int64 }
	results := make([][]uint64, len(ranges))
	return results, r.queryEach(ctx, query, args, scanEach(func(b *row) []any { return []any{&b.n, &b.bit} }, func(b row) {
		results[b.n] = append(results[b.n], uint64(b.bit))
	}))
}

// HeldReactions loads those of the reactions that exist.
func (r reader) HeldReactions(ctx context.Context, keys []ReactionKey) (map[ReactionKey]Reaction, error) {
	return fetch(ctx, r, reactionSchema(), keys)
}

// ReactionsBy returns some of a user's reactions.
func (r reader) ReactionsBy(ctx context.Context, user int64, limit int) ([]Reaction, error) {
	return collect(ctx, r, selectReactions+"holder = ? ORDER BY slot LIMIT ?", []any{user, limit}, reactionFields)
}

// ReactionsTo returns some of the reactions to the things with these numbers.
func (r reader) ReactionsTo(ctx context.Context, nums []int64, limit int) (some []Reaction, err error) {
	site, err := r.Site(ctx)
	if err != nil {
		return nil, err
	}
	err = r.queryEach(ctx, in(selectReactions+"slot").followedBy(" LIMIT "+strconv.Itoa(limit)), bitsOf(site, nums), appendTo(&some, reactionFields))
	return some[:min(len(some), limit)], err
}

// Holders returns those who hold the reaction with this bit, as a list's entries would be: by the
// time of the reaction, latest first, from after a place.
func (r reader) Holders(ctx context.Context, bit uint64, after model.Entry, limit int) ([]model.Entry, error) {
	const query = "SELECT made, holder FROM tf_reactions WHERE slot = ? AND made <= ? AND (made < ? OR holder < ?) ORDER BY made DESC, holder DESC LIMIT ?"
	return collect(ctx, r, query, []any{int64(bit), after.Rank, after.Rank, after.ID, limit}, func(e *model.Entry) []any { return []any{&e.Rank, &e.ID} })
}
