package write

import (
	"cmp"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

// wantComment wants the counts of the comment's root too. A parent that this same chunk adds is not
// found here, but then the record of one of its ancestors has wanted the same root.
func (c *importChunk) wantComment(r *store.Record, _, _ store.User) {
	c.CommentHeads.Want(r.CommentID)
	c.wantCounts(r.PostID)
	if parent, found := c.CommentHeads.Want(r.Comment.ReplyTo); found {
		c.wantCounts(model.CommentThing(cmp.Or(parent.Root, parent.ID)))
	}
	c.wantMentioned(r)
}

// addComment asks neither who may see the post now nor whether it is locked: a comment outlasts both.
// An erased user's is added as their erasure would have left it, so that its replies keep their place.
func (c *importChunk) addComment(r *store.Record) Outcome {
	comment := r.Comment
	head, noPost := c.head(r.PostID)
	_, present := c.CommentHeads.Get(r.CommentID)
	parent, _ := c.CommentHeads.Get(comment.ReplyTo)
	outcome := cmp.Or(outcomeIf(noPost != nil, SkippedDeleted), outcomeIf(present, SkippedPresent), outcomeIf(comment.ReplyTo != 0 && parent.Post != r.PostID, SkippedNoComment))
	if outcome != Added {
		return outcome
	}
	comment.ID, comment.Num, comment.Post, comment.CreateTime = r.CommentID, c.nextThingNum(), r.PostID, r.Time
	comment.Root, comment.Author = cmp.Or(parent.Root, parent.ID), c.ensureUserUnlessErased(r.User)
	if comment.State == model.CommentGone || comment.Author == 0 {
		commentEvent{after: comment.Deleted()}.derive(c.state)
		return outcomeIf(comment.State != model.CommentGone, SkippedErased)
	}
	model.CommentFields{Content: &r.Text}.Apply(comment)
	comment.Mentions = c.mentionsOf(r)
	if comment.State == model.CommentDown {
		comment.Takedown.Space = head.Space
		c.tally[store.KindTakedown][Added]++
	}
	commentEvent{after: comment}.derive(c.state)
	return Added
}
