package write

import (
	"cmp"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

// Here are those of a post's fields that depend on other rows: its space, its lock and its mentions.

var (
	errUnknownSpace = model.Invalid(model.ReasonInvalid, "space", "space must be the id of a space that you may read")
	errSpaceWrite   = model.Invalid(model.ReasonSpaceWrite, "space", "you may not post in this space")
	errMembersSpace = model.Invalid(model.ReasonMembersSpace, "space", "a published post can't leave a members' space, since others' comments would go with it")
	// The moderators of another space could undo that.
	errMoveSanctioned = model.Invalid(model.ReasonLocked, "space", "only a moderator can move a post that a moderator has locked or taken down")
	errLocked         = model.Refuse(model.ReasonLocked, "this post is locked")
)

// wantForFields wants what applyFields and notifyMentioned read. The post is zero if it is new, or not yet loaded.
func (s *state) wantForFields(me store.User, fields model.Fields, p model.Post) {
	if fields.Space != nil && *fields.Space != "" {
		s.wantSpaceByID(me, *fields.Space)
	}
	s.wantMentions(me, fields.Mentions, p.Mentions, p.Num, model.NotifyMention)
}

// applyFields sets them on after. Before is an empty draft for a new post.
func (s *state) applyFields(me actor, fields model.Fields, before, after *model.Post) error {
	if fields.Mentions != nil {
		after.Mentions = s.userNums(*fields.Mentions)
	}
	return cmp.Or(s.applySpace(me, fields.Space, before, after), s.applyLock(me, fields.Locked, before, after))
}

func (s *state) applySpace(me actor, id *string, before, after *model.Post) error {
	from, _ := s.Spaces.Get(before.Space)
	to := from
	if id != nil && *id != from.ID {
		readable := true
		to = (model.Space{})
		if *id != "" {
			to, readable = s.readableSpace(me, *id)
		}
		if !readable {
			return errUnknownSpace
		}
	}
	after.Space = to.Num
	moved, published := to.Num != from.Num, before.Draft && !after.Draft
	switch {
	case moved && !before.Draft && from.Closed():
		return errMembersSpace
	case moved && (before.TakenDown || before.Lock == model.LockedByModerator) && !s.moderates(me, from.Num):
		return errMoveSanctioned
	case !moved && !published, s.moderates(me, to.Num):
		return nil
	case me.Num != after.Author, s.inSpace(me.User, to.Num).Role < max(to.Read, to.Write):
		return errSpaceWrite
	}
	return nil
}

func (s *state) applyLock(me actor, locked *bool, before, p *model.Post) error {
	if locked == nil {
		return nil
	}
	own := ifElse(s.moderates(me, ifElse(before.ID == 0, p.Space, before.Space)), model.LockedByModerator, model.LockedByAuthor)
	switch {
	case *locked:
		p.Lock = max(p.Lock, own)
	case p.Lock > own:
		return model.Invalid(model.ReasonLocked, "locked", "a moderator locked this post, and only a moderator can undo that")
	default:
		p.Lock = model.Unlocked
	}
	return nil
}
