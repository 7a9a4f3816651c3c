package write

import (
	"cmp"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

// wantComment finds no parent that the chunk itself adds. That one's own ancestor has wanted their root.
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
	outcome := cmp.Or(when(noPost != nil, SkippedDeleted), when(present, SkippedPresent), when(comment.ReplyTo != 0 && parent.Post != r.PostID, SkippedNoComment))
	if outcome != Added {
		return outcome
	}
	comment.ID, comment.Num, comment.Post, comment.CreateTime = r.CommentID, c.nextPostNum(), r.PostID, r.Time
	comment.Root, comment.Author = cmp.Or(parent.Root, parent.ID), c.mentionUnlessErased(r.User)
	if comment.State == model.CommentGone || comment.Author == 0 {
		commentEvent{after: comment.Deleted()}.derive(c.state)
		return when(comment.State != model.CommentGone, SkippedErased)
	}
	model.CommentFields{Content: &r.Text}.Apply(comment)
	if comment.Mentions = c.mentionsOf(r); comment.State == model.CommentDown {
		comment.Takedown.Space = head.Space
		c.tally[store.KindTakedown][Added]++
	}
	commentEvent{after: comment}.derive(c.state)
	return Added
}
