package store

import (
	"context"
	"math/bits"

	"github.com/tierfeed/tierfeed/internal/model"
)

// MostLiked returns the entries of the most liked posts in a space's feed, among those published
// since a time. The whole site's leaves out members' spaces.
func (r reader) MostLiked(ctx context.Context, space, since int64, limit int) ([]model.Entry, error) {
	// A subquery for the count keeps every planner from starting at the counts, which are many more.
	query := "SELECT place, id, mark, COALESCE((SELECT total FROM tf_reaction_counts c WHERE c.thing = e.id AND c.kind = ?), 0) AS likes" +
		" FROM tf_entries e WHERE list = ? AND place >= ?"
	args := []any{int64(model.Like), string(model.FeedList(space)), since}
	if space == 0 {
		query += " AND mark >> ? NOT IN (SELECT num FROM tf_spaces WHERE readers <> ?)"
		args = append(args, bits.TrailingZeros64(model.Access{Space: 1}.Mark()), int64(model.NoRole))
	}
	return collect(ctx, r, query+" ORDER BY likes DESC, place DESC LIMIT ?", append(args, limit),
		func(e *model.Entry) []any { return []any{&e.Rank, &e.ID, &e.Mark, new(int64)} })
}

// ClosedSpaces returns the numbers of the members' spaces, in order.
func (r reader) ClosedSpaces(ctx context.Context) ([]int64, error) {
	return collect(ctx, r, "SELECT num FROM tf_spaces WHERE readers <> ? ORDER BY num", []any{int64(model.NoRole)}, single[int64])
}

// AllSpaces returns the numbers of the spaces that are not deleted.
func (r reader) AllSpaces(ctx context.Context) ([]int64, error) {
	return collect(ctx, r, "SELECT num FROM tf_spaces WHERE id IS NOT NULL", nil, single[int64])
}

// DeletedRankedSpaces returns the numbers of the deleted spaces that still have a ranking.
func (r reader) DeletedRankedSpaces(ctx context.Context) ([]int64, error) {
	const query = "SELECT mark FROM tf_entries WHERE list > ? AND list < ? AND mark NOT IN (SELECT num FROM tf_spaces WHERE id IS NOT NULL)"
	return collect(ctx, r, query, []any{model.SpaceRankingPrefix, model.SpaceRankingPrefix + "~"}, single[int64])
}
