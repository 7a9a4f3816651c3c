package write

import (
	"context"
	"slices"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

// miscount is a thing's counts, as they are stored and as its rows say.
type miscount struct {
	thing, num int64
	// access is zero for a comment.
	access         model.Access
	stored, actual model.Counts
}

// A miscounter returns the wrong counts of the posts, or of the comments, with some ids.
type miscounter func(ctx context.Context, db counter, ids []int64) ([]miscount, error)

func postMiscounts(ctx context.Context, db counter, ids []int64) (all []miscount, err error) {
	heads, err := db.Heads(ctx, ids)
	if err != nil {
		return nil, err
	}
	comments, err := db.CountComments(ctx, ids)
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		if head, exists := heads[id]; exists {
			all = append(all, miscount{thing: id, num: head.Num, access: head.Access, actual: model.Counts{Comments: uint32(comments[id])}})
		}
	}
	return keepWrong(ctx, db, all)
}

func commentMiscounts(ctx context.Context, db counter, ids []int64) (all []miscount, err error) {
	comments, err := db.CommentHeads(ctx, ids)
	if err != nil {
		return nil, err
	}
	// The comments of a deleted post go in no order, and nothing counts them meanwhile.
	var posts []int64
	var lists []model.List
	for id, c := range comments {
		posts, lists = append(posts, c.Post), append(lists, model.ReplyList(id))
	}
	heads, err := db.Heads(ctx, slices.Compact(slices.Sorted(slices.Values(posts))))
	if err != nil {
		return nil, err
	}
	replies, err := db.CountEntries(ctx, lists)
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		if c := comments[id]; heads[c.Post].ID != 0 {
			all = append(all, miscount{thing: c.Thing(), num: c.Num, actual: model.Counts{Comments: uint32(replies[model.ReplyList(id)])}})
		}
	}
	return keepWrong(ctx, db, all)
}

// keepWrong fills in the stored counts and the actual reactions, and returns those that differ.
func keepWrong(ctx context.Context, db counter, all []miscount) (wrong []miscount, err error) {
	stored, err := db.Counts(ctx, distinct(all, func(m miscount) int64 { return m.thing }))
	if err != nil {
		return nil, err
	}
	reactions, err := db.CountReactions(ctx, distinct(all, func(m miscount) int64 { return m.num }))
	for _, m := range all {
		actual := reactions[m.num]
		// Active can't be counted: it outlasts the comments that set it.
		actual.Comments, actual.Active = m.actual.Comments, stored[m.thing].Active
		m.stored, m.actual = stored[m.thing], actual
		if m.stored != m.actual {
			wrong = append(wrong, m)
		}
	}
	return wrong, err
}

func (c *checker) checkThings(find miscounter) func(context.Context, []int64) error {
	return func(ctx context.Context, ids []int64) error {
		var wrong []miscount
		var site store.Site
		if err := c.store.View(ctx, func(ctx context.Context) (err error) {
			if wrong, err = find(ctx, c.store, ids); err == nil && len(wrong) > 0 {
				site, err = c.store.Site(ctx)
			}
			return err
		}); err != nil {
			return err
		}
		return each(ctx, wrong, func(ctx context.Context, m miscount) error {
			compare := func(field string, stored, actual uint32) {
				c.compare(Drift{Post: max(m.thing, 0), Comment: max(-m.thing, 0), Field: field, Stored: int64(stored), Actual: int64(actual)})
			}
			for kind := range max(m.stored.Kinds(), m.actual.Kinds()) {
				compare(site.KindName(kind)+ifElse(kind <= model.Fav, "s", ""), m.stored.Of(kind), m.actual.Of(kind))
			}
			compare("comments", m.stored.Comments, m.actual.Comments)
			if c.repair != nil {
				return c.repair(ctx, repairCounts(m.thing, find))
			}
			author := m.access.Author
			c.unrepaired[author] = c.unrepaired[author].Plus(m.access.Received(m.stored)).Minus(m.access.Received(m.actual))
			return nil
		})
	}
}

// repairCounts leaves the author's totals to their own check, since they may have been right.
func repairCounts(thing int64, find miscounter) *command {
	count := func(ctx context.Context, db store.Reader) ([]miscount, error) {
		return find(ctx, db, []int64{max(thing, -thing)})
	}
	cmd := changeAfter(count, func(s *state, wrong []miscount) {
		for _, m := range wrong {
			s.updateCounts(thing, func(model.Counts) model.Counts { return m.actual })
			// This undoes what the line above added to the totals.
			s.addTotals(m.access.Author, m.access.Received(m.stored).Minus(m.access.Received(m.actual)))
		}
	})
	cmd.load = func(s *state) { s.wantCounts(thing) }
	return cmd
}

// wrongSizes returns a Drift for each list whose stored size differs from its number of entries.
func wrongSizes(ctx context.Context, db counter, lists []model.List) (wrong []Drift, err error) {
	stored, err := db.ListSizes(ctx, lists)
	if err != nil {
		return nil, err
	}
	actual, err := db.CountEntries(ctx, lists)
	for _, list := range lists {
		if stored[list] != actual[list] {
			wrong = append(wrong, Drift{List: list, Field: "size", Stored: stored[list], Actual: actual[list]})
		}
	}
	return wrong, err
}

func (c *checker) checkSizes(ctx context.Context) error {
	for after := model.List(""); ; {
		lists, err := c.store.SizedLists(ctx, after, recountPage)
		if err != nil || len(lists) == 0 {
			return err
		}
		var wrong []Drift
		if err := c.store.View(ctx, func(ctx context.Context) (err error) {
			wrong, err = wrongSizes(ctx, c.store, lists)
			return err
		}); err != nil {
			return err
		}
		for _, drift := range wrong {
			c.report(drift)
			if c.repair != nil {
				if err := c.repair(ctx, repairSize(drift.List)); err != nil {
					return err
				}
			}
		}
		after, err = lists[len(lists)-1], sleep(ctx, c.pause)
		if err != nil {
			return err
		}
	}
}

func repairSize(list model.List) *command {
	count := func(ctx context.Context, db store.Reader) ([]Drift, error) {
		return wrongSizes(ctx, db, []model.List{list})
	}
	return changeAfter(count, func(s *state, wrong []Drift) {
		for _, drift := range wrong {
			s.Growth[list] += drift.Actual - drift.Stored
		}
	})
}
