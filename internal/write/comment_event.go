package write

import (
	"cmp"

	"github.com/tierfeed/tierfeed/internal/model"
)

// wantCommentRow wants what an event about a comment reads.
func (s *state) wantCommentRow(c model.Comment) {
	s.wantCounts(c.Thing())
	s.wantCounts(c.Post)
	if c.Root != 0 {
		s.wantCounts(model.CommentThing(c.Root))
	}
}

// wantWholeComment wants a comment's text too.
func (s *state) wantWholeComment(id int64) {
	if c, found := s.Comments.Want(id); found {
		s.wantCommentRow(c)
	}
}

// commentEvent is a comment that is made (before is nil) or changed, which includes its deletion.
// After is nil only for one that goes with its post. Before need not have its text.
type commentEvent struct{ before, after *model.Comment }

func (e commentEvent) derive(s *state) {
	c := cmp.Or(e.after, e.before)
	if e.before == nil {
		s.Comments.AssumeAbsent(c.ID)
		s.Counts.AssumeAbsent(c.Thing())
	}
	counts, _ := s.Counts.Get(c.Thing())
	s.moveEntries(e.before.Places(counts), e.after.Places(counts))
	s.Emit(model.CommentChanged(c.ID))
	if e.before != nil {
		s.addTotals(e.before.Author, model.Totals{TextBytes: -e.before.Size})
	}
	if e.after == nil {
		s.Comments.Delete(c.ID)
		s.CommentHeads.Delete(c.ID)
		s.setCounts(c.Thing(), counts, model.Counts{})
		return
	}
	s.addTotals(c.Author, model.Totals{TextBytes: c.Size})
	s.Comments.Put(c.ID, *c)
	s.CommentHeads.Put(c.ID, *c)
	e.count(s)
	if s.actor != nil {
		s.record(s.eventAbout(e.eventType(), c.Thing()))
	}
}

// count changes the counts of the comment's post and root.
func (e commentEvent) count(s *state) {
	c := e.after
	added := delta(e.before != nil && e.before.State == model.CommentPublic, c.State == model.CommentPublic)
	if added == 0 {
		return
	}
	s.updateCounts(c.Post, func(counts model.Counts) model.Counts {
		counts.Comments = addToCount(counts.Comments, added)
		if e.before == nil {
			counts.Active = max(counts.Active, c.CreateTime)
		}
		return counts
	})
	if c.Root != 0 {
		s.updateCounts(model.CommentThing(c.Root), func(counts model.Counts) model.Counts {
			counts.Comments = addToCount(counts.Comments, added)
			return counts
		})
	}
}

func (e commentEvent) eventType() model.EventType {
	switch {
	case e.before == nil:
		return model.CommentCreated
	case e.after.State == e.before.State:
		return model.CommentUpdated
	}
	return [...]model.EventType{
		model.CommentPublic: model.CommentRestored, model.CommentDown: model.CommentTakenDown, model.CommentGone: model.CommentDeleted,
	}[e.after.State]
}

// removeComments replaces each comment with what left returns for it. Nil removes its row too.
// A chunk stops at a megabyte of text.
func removeComments(left func(*model.Comment) *model.Comment) func([]model.Comment) *command {
	return func(comments []model.Comment) *command {
		comments = upToChunkBytes(comments, func(c model.Comment) int64 { return c.Size })
		return forEach(comments, (*state).wantCommentRow, func(s *state, c model.Comment) []event {
			current, found := s.CommentHeads.Get(c.ID)
			return eventIf(found, commentEvent{&current, left(&current)})
		})
	}
}

func withoutAuthor(c *model.Comment) *model.Comment {
	left := c.Deleted()
	left.Author = 0
	return left
}
