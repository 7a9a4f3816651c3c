package write

import (
	"cmp"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

// A target is a post or a comment, as the rules that take either need it.
type target struct {
	model.Subject
	num int64
	// head is the post's, and comment is zero unless the thing is one. It has no text.
	head    store.Head
	comment model.Comment
	// by wrote the thing.
	by store.User
}

func newTarget(thing int64, head store.Head, comment model.Comment, by store.User) target {
	if thing > 0 {
		by = head.By
	}
	return target{model.Subject{Thing: thing, Post: head.ID, Author: by.Num, Space: head.Space}, cmp.Or(comment.Num, head.Num), head, comment, by}
}

// missing is the refusal of a thing that is missing or hidden.
func missing(thing int64) error { return ifElse(thing > 0, model.ErrNoPost, model.ErrNoComment) }

// wantTarget wants a thing, and all that decides whether the user may see it. It gives the thing, once loaded.
func (s *state) wantTarget(me store.User, thing int64) (target, bool) {
	if thing > 0 {
		head, found := s.wantHead(me, thing)
		return newTarget(thing, head, model.Comment{}, store.User{}), found
	}
	comment, found := s.CommentHeads.Want(model.CommentThing(thing))
	if !found {
		return target{}, false
	}
	by, _ := s.Profiles.Want(comment.Author)
	s.wantBlocks(me, by.User)
	head, _ := s.wantHead(me, comment.Post)
	by.Num = comment.Author
	return newTarget(thing, head, comment, by.User), true
}

// target gives a thing whose post exists, or refuses. It may be a comment that is deleted.
func (s *state) target(thing int64) (target, error) {
	var comment model.Comment
	post := thing
	if thing < 0 {
		var found bool
		if comment, found = s.CommentHeads.Get(model.CommentThing(thing)); !found {
			return target{}, model.ErrNoComment
		}
		post = comment.Post
	}
	by, _ := s.Profiles.Get(comment.Author)
	head, err := s.head(post)
	if err != nil {
		return target{}, missing(thing)
	}
	return newTarget(thing, head, comment, by.User), nil
}

// visibleTarget is target, but refuses a thing whose text is hidden from the actor as if it were missing.
// acrossBlocks is for reports: the actor then sees what they could see before a block, even a post for
// followers whose follow the block ended.
func (s *state) visibleTarget(me actor, thing int64, acrossBlocks bool) (target, error) {
	t, err := s.target(thing)
	if err != nil {
		return t, err
	}
	standing := s.standing(me.User, t.head)
	if acrossBlocks && standing.Blocked {
		follow, _ := s.Notifications.Get(model.NoteFollowBlocked.For(me.Num, t.head.Author))
		standing.Blocked, standing.Followed = false, follow.Since < t.head.PublishTime && t.head.PublishTime < follow.Time
	}
	visible := t.head.VisibleTo(me.viewer(), standing)
	if thing < 0 {
		author := t.by.State.Standing()
		author.Blocked = !acrossBlocks && !s.moderates(me, t.Space) && s.blocked(me.User, t.by)
		visible = visible && t.comment.State == model.CommentPublic && !author.HidesComments()
	}
	return t, ifElse(visible, nil, missing(thing))
}

// eventAbout fills in the ids that an event about a thing holds, from the rows that are loaded.
func (s *state) eventAbout(kind model.EventType, thing int64) model.Event {
	e := model.Event{Type: kind, Post: thing}
	if thing < 0 {
		comment, _, _ := s.CommentHeads.Peek(model.CommentThing(thing))
		by, _, _ := s.Profiles.Peek(comment.Author)
		e.Post, e.Comment, e.Author = comment.Post, comment.ID, by.ID
	}
	head, _, _ := s.Heads.Peek(e.Post)
	if thing > 0 {
		e.Author = head.By.ID
	}
	e.Space = s.spaceID(head.Space)
	return e
}

func (s *state) spaceID(num int64) string {
	space, _, _ := s.Spaces.Peek(num)
	return space.ID
}
