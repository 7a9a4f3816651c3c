package store

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/tierfeed/tierfeed/internal/model"
)

// CountKey names one of a thing's counts.
type CountKey struct {
	Thing int64
	// Kind is a reaction, CountComments or CountActive.
	Kind model.Reaction
}

// These stand in the place of a reaction for the rest of [model.Counts]. The numbers are stored.
const CountComments, CountActive model.Reaction = 100, 101

func kindCountSchema() schema[CountKey, int64] {
	return schema[CountKey, int64]{
		name: "tf_reaction_counts", key: "thing, kind", columns: "total",
		keyArgs: func(args []any, k CountKey) []any { return append(args, k.Thing, int64(k.Kind)) },
		args:    appendValue[int64],
		compare: func(a, b CountKey) int { return cmp.Or(cmp.Compare(a.Thing, b.Thing), cmp.Compare(a.Kind, b.Kind)) },
	}
}

func countsSchema() schema[int64, model.Counts] {
	return schema[int64, model.Counts]{
		query: in("SELECT thing, kind, total FROM tf_reaction_counts WHERE thing"), keyArgs: appendValue[int64], scan: scanCounts,
	}
}

// scanCounts gathers rows of a thing, a kind and a number.
func scanCounts(found func(int64, model.Counts)) func(row) error {
	all := map[int64]model.Counts{}
	return scanEach(func(c *[3]int64) []any { return []any{&c[0], &c[1], &c[2]} }, func(c [3]int64) {
		thing, counts := c[0], all[c[0]]
		switch kind := model.Reaction(c[1]); kind {
		case CountComments:
			counts.Comments = uint32(c[2])
		case CountActive:
			counts.Active = c[2]
		default:
			counts.Set(kind, uint32(c[2]))
		}
		all[thing] = counts
		found(thing, counts)
	})
}

// Counts loads the counts of things. One that has none may be left out.
func (r reader) Counts(ctx context.Context, things []int64) (map[int64]model.Counts, error) {
	return fetch(ctx, r, countsSchema(), things)
}

func appendTotals(args []any, totals model.Totals) []any {
	for _, number := range totals.Numbers() {
		args = append(args, *number)
	}
	return args
}

// totalsSchema has no row for a user whose totals were always zero.
func totalsSchema() schema[int64, model.Totals] {
	return schema[int64, model.Totals]{
		name: "tf_totals", key: "num", columns: model.TotalNames, keyArgs: appendValue[int64], args: appendTotals, compare: cmp.Compare[int64],
		scan: scanKeyed[int64](func(t *model.Totals) (into []any) {
			for _, number := range t.Numbers() {
				into = append(into, number)
			}
			return into
		}),
	}
}

// scanKeyed reads rows whose first column is a key that their value doesn't hold.
func scanKeyed[K comparable, V any](fields func(*V) []any) func(func(K, V)) func(row) error {
	type keyed struct {
		key   K
		value V
	}
	return func(found func(K, V)) func(row) error {
		return scanEach(func(k *keyed) []any { return append([]any{&k.key}, fields(&k.value)...) }, func(k keyed) { found(k.key, k.value) })
	}
}

// Totals loads the totals of users.
func (r reader) Totals(ctx context.Context, nums []int64) (map[int64]model.Totals, error) {
	return fetch(ctx, r, totalsSchema(), nums)
}

// UserCounts loads what profiles show of the totals of the users who are not erased.
func (r reader) UserCounts(ctx context.Context, nums []int64) (map[int64]model.UserCounts, error) {
	const query = "SELECT u.num, COALESCE(followings, 0), COALESCE(followers, 0), COALESCE(posts, 0), COALESCE(likes, 0), COALESCE(favs, 0)" +
		" FROM tf_users u LEFT JOIN tf_totals t ON t.num = u.num WHERE u.id IS NOT NULL AND u.num"
	return fetch(ctx, r, schema[int64, model.UserCounts]{
		query: in(query), keyArgs: appendValue[int64],
		scan: scanKeyed[int64](func(c *model.UserCounts) []any {
			return []any{&c.Followings, &c.Followers, &c.Posts, &c.Likes, &c.Favs}
		}),
	}, nums)
}

func (tx *Tx) saveGains(to []statement) []statement {
	maps.DeleteFunc(tx.Gains, func(_ int64, gain model.Totals) bool { return gain == model.Totals{} })
	if len(tx.Gains) == 0 {
		return to
	}
	args := flatten(slices.Sorted(maps.Keys(tx.Gains)), func(args []any, num int64) []any { return appendTotals(append(args, num), tx.Gains[num]) })
	return tx.reader.expand(to, tx.reader.dialect.addition("tf_totals", "num", model.TotalNames), args, nil)
}
