package write

import (
	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

// wantHead wants a post's head, and then all that decides whether the user may see it.
func (s *state) wantHead(me store.User, id int64) (store.Head, bool) {
	head, found := s.Heads.Want(id)
	s.wantSpace(me, head.Space)
	if found && me.Num != head.Author {
		s.wantBlocks(me, head.By)
		if head.Visible == model.Followers {
			s.Follows.Want(store.Pair{Actor: me.Num, Target: head.Author})
		}
	}
	return head, found
}

// wantSpace wants a space, and the user's membership of it.
func (s *state) wantSpace(me store.User, num int64) {
	if num != 0 {
		s.Spaces.Want(num)
		s.Members.Want(store.Pair{Actor: me.Num, Target: num})
	}
}

// inSpace gives how a user stands in a space, which may be zero.
func (s *state) inSpace(me store.User, num int64) model.Standing {
	if num == 0 {
		return model.Standing{}
	}
	space, _ := s.Spaces.Get(num)
	member, _ := s.Members.Get(store.Pair{Actor: me.Num, Target: num})
	return model.Standing{Closed: space.Closed(), Role: member.Role}
}

// moderates reports whether the actor has a moderator's powers in a space, or for zero over the site.
func (s *state) moderates(me actor, space int64) bool {
	return me.viewer().Moderates(s.inSpace(me.User, space))
}

// readableSpace gives the space with an id, if the actor may read it.
func (s *state) readableSpace(me actor, id string) (model.Space, bool) {
	num, found := s.SpaceNums.Get(id)
	space, _ := s.Spaces.Get(num)
	return space, found && model.SpaceAccess(num).VisibleTo(me.viewer(), s.inSpace(me.User, num))
}

func (s *state) wantSpaceByID(me store.User, id string) int64 {
	num, _ := s.SpaceNums.Want(id)
	s.wantSpace(me, num)
	return num
}

// head gives a post's head: its access and its author, without its text. It refuses a post that is
// missing or whose author is erased.
func (s *state) head(id int64) (store.Head, error) {
	head, found := s.Heads.Get(id)
	// The batch may have changed the author since the head was loaded.
	if author, loaded, _ := s.Profiles.Peek(head.Author); loaded {
		head.By = author.User
	}
	if !found || head.By.State == store.Erased {
		return head, model.ErrNoPost
	}
	return head, nil
}

// standing gives how a post stands with the site and with a user.
func (s *state) standing(me store.User, head store.Head) model.Standing {
	standing := s.inSpace(me, head.Space)
	standing.Suspended, standing.Erased = head.By.State == store.Suspended, head.By.State == store.Erased
	if me.Num != head.Author {
		standing.Blocked = s.blocked(me, head.By)
		if head.Visible == model.Followers {
			follow, held := s.Follows.Get(store.Pair{Actor: me.Num, Target: head.Author})
			standing.Followed = held && follow.State.Opens(follow.Time, head.PublishTime)
		}
	}
	return standing
}

// visibleHead is head, but refuses a post that is hidden from the actor as if it were missing.
func (s *state) visibleHead(me actor, id int64) (store.Head, error) {
	head, err := s.head(id)
	if err == nil && !head.VisibleTo(me.viewer(), s.standing(me.User, head)) {
		err = model.ErrNoPost
	}
	return head, err
}

var errNotOwnPost = model.Refuse(model.ReasonNotOwner, "only its author can change a post")

// wantOwnPost wants what ownPost reads. It gives the post, once loaded, if it is the user's.
func (s *state) wantOwnPost(me store.User, id int64) (model.Post, bool) {
	p, found := s.Posts.Want(id)
	if found && p.Author != me.Num {
		s.wantHead(me, id)
	}
	s.wantSpace(me, p.Space)
	return p, found && p.Author == me.Num
}

// ownPost gives a post of the actor's, or refuses.
func (s *state) ownPost(me actor, id int64) (model.Post, error) {
	p, found := s.Posts.Get(id)
	switch {
	case !found:
		return p, model.ErrNoPost
	case p.Author == me.Num:
		return p, nil
	}
	if _, err := s.visibleHead(me, id); err != nil {
		return p, err
	}
	return p, errNotOwnPost
}

func pairOf(actor, target store.User) store.Pair {
	return store.Pair{Actor: actor.Num, Target: target.Num}
}

func (s *state) wantBlocks(a, b store.User) {
	if a.HasBlocked {
		s.Blocks.Want(pairOf(a, b))
	}
	if b.HasBlocked {
		s.Blocks.Want(pairOf(b, a))
	}
}

// blocked reports whether a block stands between two users, in either direction.
func (s *state) blocked(a, b store.User) bool {
	blocks := func(actor, target store.User) (found bool) {
		if actor.HasBlocked {
			_, found = s.Blocks.Get(pairOf(actor, target))
		}
		return found
	}
	return blocks(a, b) || blocks(b, a)
}

func checkAdmin(c *model.Caller) error {
	if !c.Admin {
		return model.Refuse(model.ReasonRoleRequired, "only an admin can do this")
	}
	return nil
}
