package store

import (
	"cmp"
	"context"
	"slices"

	"github.com/tierfeed/tierfeed/internal/change"
	"github.com/tierfeed/tierfeed/internal/post"
)

// audience is what decides whether a chunk's users may react to its posts, or report them.
type audience struct {
	heads  map[int64]Head
	blocks map[Pair]bool
}

func (c *bulkChunk) loadAudience(ctx context.Context) (a audience, err error) {
	if a.heads, err = c.tx.Heads(ctx, c.postIDs()); err != nil {
		return a, err
	}
	a.blocks, err = c.loadBlocks(ctx, func(r *Record) Pair { return Pair{c.users[r.User].Num, a.heads[r.PostID].Author} })
	return a, err
}

// judge does not ask who may see the post now: a reaction outlasts a change of visibility.
func (a audience) judge(c *bulkChunk, r *Record) (Head, Outcome) {
	head, found := a.heads[r.PostID]
	return head, cmp.Or(c.erased(r.User), when(!found || head.AuthorState == Erased, SkippedDeleted),
		blocked(a.blocks, Pair{c.users[r.User].Num, head.Author}))
}

func reactionOf(r *Record) post.Reaction {
	if r.Kind == KindFav {
		return post.Fav
	}
	return post.Like
}

func (c *bulkChunk) addReactions(ctx context.Context) error {
	a, err := c.loadAudience(ctx)
	if err != nil {
		return err
	}
	var doubtful []ReactionKey
	for i := range c.records {
		r := &c.records[i]
		if head := a.heads[r.PostID]; head.Counts != (post.Counts{}) {
			doubtful = append(doubtful, ReactionKey{c.users[r.User].Num, reactionOf(r).Bit(head.Num)})
		}
	}
	held, err := c.tx.HeldReactions(ctx, doubtful)
	if err != nil {
		return err
	}
	var added []Reaction
	counts := map[int64]post.Counts{}
	for i := range c.records {
		r := &c.records[i]
		head, outcome := a.judge(c, r)
		reaction := Reaction{ReactionKey{c.users[r.User].Num, reactionOf(r).Bit(head.Num)}, r.PostID, r.Time}
		if _, present := held[reaction.ReactionKey]; !c.accept(r, cmp.Or(outcome, when(present, SkippedPresent))) {
			continue
		}
		if reaction.User, err = c.mention(ctx, r.User); err != nil {
			return err
		}
		held[reaction.ReactionKey], added = reaction, append(added, reaction)
		counts[r.PostID] = c.count(reaction, head, cmp.Or(counts[r.PostID], head.Counts))
	}
	slices.SortFunc(added, func(a, b Reaction) int { return cmp.Or(cmp.Compare(a.User, b.User), cmp.Compare(a.Bit, b.Bit)) })
	rows := c.inserter("tf_reactions", reactionColumns)
	for i, reaction := range added {
		if err := rows.add(ctx, reaction.User, int64(reaction.Bit), reaction.Post, reaction.Time); err != nil {
			return err
		}
		if i == 0 || added[i-1].User != reaction.User {
			c.tx.Emit(change.AllReactions(reaction.User))
		}
	}
	for id, count := range counts {
		c.tx.Emit(change.Count(id, count))
	}
	if err := rows.flush(ctx); err != nil {
		return err
	}
	return c.tx.SetCounts(ctx, counts)
}

// count adds a new reaction to its post's counts, its author's totals and its holder's favourites.
func (c *bulkChunk) count(reaction Reaction, head Head, counts post.Counts) post.Counts {
	var likes, favs uint32 = 1, 0
	if reaction.Kind() == post.Fav {
		likes, favs = 0, 1
		c.enlist(post.FavoriteList(reaction.User), change.Entry{Rank: reaction.Time, ID: reaction.Post})
	}
	if head.Listed() {
		c.gain(head.Author, func(total *post.UserCounts) { total.Likes += int64(likes); total.Favs += int64(favs) })
	}
	return post.Counts{Likes: counts.Likes + likes, Favs: counts.Favs + favs}
}

// addReports takes reports in the order of their times.
func (c *bulkChunk) addReports(ctx context.Context) error {
	a, err := c.loadAudience(ctx)
	if err != nil {
		return err
	}
	for i := range c.records {
		r := &c.records[i]
		present, err := c.tx.HasReported(ctx, c.users[r.User].Num, r.PostID)
		if err != nil {
			return err
		}
		if _, outcome := a.judge(c, r); !c.accept(r, cmp.Or(outcome, when(present, SkippedPresent))) {
			continue
		}
		user, err := c.mention(ctx, r.User)
		if err != nil {
			return err
		}
		// A report's time is its key, so one that shares a time moves on by a microsecond.
		c.lastReport = max(c.lastReport, r.Time-1)
		for taken := int64(1); taken > 0; {
			c.lastReport++
			if taken, err = c.tx.number(ctx, "SELECT COUNT(*) FROM tf_reports WHERE made = ?", c.lastReport); err != nil {
				return err
			}
		}
		c.latest = max(c.latest, c.lastReport)
		if err := c.tx.InsertReport(ctx, user, r.PostID, r.Text, c.lastReport); err != nil {
			return err
		}
	}
	return nil
}
