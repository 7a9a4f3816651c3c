package store

import (
	"context"
	"slices"

	"github.com/tierfeed/tierfeed/internal/model"
)

// CountReactions counts the rows of reactions to each thing, by its Num. It may count others between them too.
func (r reader) CountReactions(ctx context.Context, nums []int64) (map[int64]model.Counts, error) {
	site, err := r.Site(ctx)
	if err != nil || len(nums) == 0 {
		return nil, err
	}
	const count = "SELECT slot, COUNT(*) FROM tf_reactions WHERE slot"
	var args []any
	query := repeated{row: count + " BETWEEN ? AND ? GROUP BY slot", separator: " UNION ALL "}
	if first, last := slices.Min(nums), slices.Max(nums); last-first < 4*int64(len(nums)) {
		// Things that lie this close cost less as one range for each pair of kinds than as a lookup for each bit.
		for kind := model.Reaction(0); int(kind) < len(site.Kinds()); kind += 2 {
			args = append(args, int64(kind.Bit(first)), int64((kind + 1).Bit(last)))
		}
	} else {
		query, args = in(count).followedBy(" GROUP BY slot"), bitsOf(site, nums)
	}
	counts := make(map[int64]model.Counts, len(nums))
	return counts, r.queryEach(ctx, query, args,
		scanEach(pairFields, func(slotAndCount Pair) {
			kind, num := model.ReactionAt(uint64(slotAndCount.Actor))
			c := counts[num]
			c.Set(kind, uint32(slotAndCount.Target))
			counts[num] = c
		}))
}

// CountComments counts the comments of each post that are neither deleted nor taken down.
func (r reader) CountComments(ctx context.Context, posts []int64) (map[int64]int64, error) {
	return fetch(ctx, r, schema[int64, int64]{
		query:   in("SELECT post, COUNT(*) FROM tf_comments WHERE state = 0 AND post").followedBy(" GROUP BY post"),
		keyArgs: appendValue[int64], scan: scanKeyed[int64](single[int64]),
	}, posts)
}

// Holdings visits the rows that some users' totals are made of.
type Holdings struct {
	// Post gets a post whose BodySize stands for all its text, and its stored counts.
	Post   func(*model.Post, model.Counts)
	Upload func(Upload)
	// List gets the length of a list that is not empty, and Blocks the number of a user's blocks.
	List   func(model.List, int64)
	Blocks func(user, count int64)
	// Comment gets the size of each comment.
	Comment func(user, size int64)
}

// VisitHoldings reads what the users' totals are made of, with the lengths of the given lists. It
// needs a transaction or a snapshot.
func (r reader) VisitHoldings(ctx context.Context, nums []int64, lists []model.List, visit Holdings) error {
	var statements []statement
	if r.dialect.keysOnly != "" {
		statements = append(statements, statement{sql: r.dialect.keysOnly})
	}
	own := flatten(nums, func(args []any, num int64) []any { return append(args, model.AuthorList(num), model.DraftList(num)) })
	counts := map[int64]model.Counts{}
	statements = r.expand(statements, in("SELECT thing, kind, total FROM tf_entries e JOIN tf_reaction_counts ON thing = e.id WHERE e.list"), own,
		scanCounts(func(id int64, c model.Counts) { counts[id] = c }))
	const posts = "SELECT p.id, " + accessColumns + ", pinned, body_size + OCTET_LENGTH(title) + OCTET_LENGTH(description) + OCTET_LENGTH(custom)" +
		" FROM tf_entries e JOIN tf_posts p ON p.id = e.id WHERE e.list"
	statements = r.expand(statements, in(posts), own, scanEach(func(p *model.Post) []any {
		return append(append([]any{&p.ID}, accessFields(&p.Access)...), &p.Pinned, &p.BodySize)
	}, func(p model.Post) { visit.Post(&p, counts[p.ID]) }))
	statements = r.expand(statements, in(selectUploads+"owner"), anys(nums), scanEach(uploadFields, visit.Upload))
	statements = r.expand(statements, in("SELECT list, COUNT(*) FROM tf_entries e WHERE e.list").followedBy(" GROUP BY e.list"), anys(lists),
		scanListSizes(visit.List))
	statements = r.expand(statements, in("SELECT author, size FROM tf_comments WHERE author"), anys(nums), scanKeyed[int64](single[int64])(visit.Comment))
	statements = r.expand(statements, in("SELECT actor, COUNT(*) FROM tf_blocks WHERE actor").followedBy(" GROUP BY actor"), anys(nums),
		scanKeyed[int64](single[int64])(visit.Blocks))
	return r.send(ctx, statements...)
}
