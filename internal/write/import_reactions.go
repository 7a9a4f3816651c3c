package write

import (
	"cmp"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

// addKinds numbers the reactions that the records name, whether or not any node offers them.
func (c *importChunk) addKinds() (err error) {
	c.kinds = map[string]model.Reaction{}
	for i := 0; i < len(c.records) && err == nil; i++ {
		if r := &c.records[i]; r.Kind == store.KindReaction && c.kinds[r.Text] == 0 {
			c.kinds[r.Text], err = c.Site.AddKind(r.Text)
		}
	}
	return err
}

func (c *importChunk) reactionOf(r *store.Record) model.Reaction {
	if r.Kind == store.KindReaction {
		return c.kinds[r.Text]
	}
	return ifElse(r.Kind == store.KindFav, model.Fav, model.Like)
}

func (c *importChunk) wantReaction(r *store.Record, user, _ store.User) {
	counts, _ := c.Counts.Want(r.Thing())
	t, found := c.wantTarget(user, r.Thing())
	if !found {
		return
	}
	kind := c.reactionOf(r)
	// Nobody holds a reaction whose count is zero.
	if key := (store.ReactionKey{User: user.Num, Bit: kind.Bit(t.num)}); counts.Of(kind) == 0 {
		c.Reactions.AssumeAbsent(key)
	} else {
		c.Reactions.Want(key)
	}
}

// addReaction does not ask who may see the thing now: a reaction outlasts a change of visibility.
func (c *importChunk) addReaction(r *store.Record) Outcome {
	user := c.user(r.User)
	t, gone := c.targetOrSkip(r.Thing())
	if outcome := cmp.Or(c.skipErased(user), gone, outcomeIf(gone == Added && user.Num != t.Author && c.blocked(user, t.by), SkippedBlocked)); outcome != Added {
		return outcome
	}
	key := store.ReactionKey{User: c.ensureUser(user).Num, Bit: c.reactionOf(r).Bit(t.num)}
	if _, present := c.Reactions.Get(key); present {
		return SkippedPresent
	}
	reactionEvent{store.Reaction{ReactionKey: key, Thing: t.Thing, Time: r.Time}, true}.derive(c.state)
	return Added
}

// targetOrSkip returns a thing, and the reason to skip its record if it is deleted. A deleted comment's row is still returned.
func (c *importChunk) targetOrSkip(thing int64) (target, Outcome) {
	t, err := c.target(thing)
	return t, cmp.Or(outcomeIf(err != nil, SkippedDeleted), outcomeIf(t.comment.State == model.CommentGone || t.by.State == store.Erased, SkippedNoComment))
}
