package write

import (
	"context"
	"math"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/tier"
)

var (
	errBlocked    = model.Refuse(model.ReasonBlocked, "a block stands between you and this user")
	errBlockLimit = model.PastLimit(model.ReasonBlockLimit, "", model.MaxBlocks, "a user can block at most %d others", model.MaxBlocks)
)

// Block begins or ends the caller's block of a user. A block ends the follows and requests between them.
func (w *Writer) Block(ctx context.Context, c *model.Caller, userID string, on bool) (changed bool, position tier.Position, err error) {
	load := func(s *state, me, other store.User) {
		s.wantToBlock(me, other)
		s.wantFollow(me, other)
		s.wantFollow(other, me)
	}
	return w.relate(ctx, c, userID, load, func(s *state, me, other store.User) ([]event, error) {
		if _, held := s.Blocks.Get(pairOf(me, other)); held == on {
			return nil, nil
		}
		events := []event{blockEvent{me, other, on}}
		if !on {
			return events, nil
		}
		return s.blockFollow(s.blockFollow(events, me, other), other, me), s.checkBlock(me)
	})
}

// blockFollow is endFollow, but remembers which posts the follow had opened.
func (s *state) blockFollow(events []event, follower, followed store.User) []event {
	if follow, _ := s.Follows.Get(pairOf(follower, followed)); follow.Following() {
		key := model.NoteFollowBlocked.For(follower.Num, followed.Num)
		note := model.Notification{NotificationKey: key, Since: ifElse(follow.State == model.Approved, math.MinInt64, follow.Time), Time: s.nextTime()}
		events = append(events, rowEvent(func(s *state) { s.Notifications.Put(key, note) }))
	}
	return s.endFollow(events, follower, followed)
}

func (s *state) wantToBlock(me, other store.User) {
	s.Blocks.Want(pairOf(me, other))
	s.Follows.Want(pairOf(me, other))
	s.Follows.Want(pairOf(other, me))
	s.Totals.Want(me.Num)
	s.Profiles.Want(me.Num)
}

func (s *state) checkBlock(me store.User) error {
	if s.totals(me.Num).Blocks >= model.MaxBlocks {
		return errBlockLimit
	}
	return nil
}

// relate runs a rule about the caller and another user.
func (w *Writer) relate(ctx context.Context, c *model.Caller, userID string,
	load func(s *state, me, other store.User), decide func(s *state, me, other store.User) ([]event, error),
) (bool, tier.Position, error) {
	if err := model.CheckUserID("toUserId", userID); err != nil {
		return false, tier.Position{}, err
	}
	if userID == c.ID {
		return false, tier.Position{}, model.Invalid(model.ReasonOwnID, "toUserId", "toUserId must not be your own id")
	}
	return run(ctx, w, c, rule[bool]{
		load: func(s *state, me store.User) {
			other, _ := s.Users.Want(userID)
			load(s, me, other)
		},
		decide: func(s *state, me actor) (bool, []event, error) {
			other, found := s.Users.Get(userID)
			if !found {
				return false, nil, model.ErrNoUser
			}
			events, err := decide(s, me.User, other)
			return len(events) > 0, events, err
		},
	})
}

// blockEvent is a block that begins or ends. For one that begins, the blocker's row must have been loaded.
type blockEvent struct {
	blocker, blocked store.User
	held             bool
}

func (e blockEvent) derive(s *state) {
	pair := pairOf(e.blocker, e.blocked)
	if !e.held {
		s.Blocks.Delete(pair)
	} else if s.Blocks.Put(pair, pair); !e.blocker.HasBlocked {
		row, _ := s.Profiles.Get(pair.Actor)
		row.HasBlocked = true
		s.putUser(row)
	}
	s.setEntry(model.BlockList(pair.Actor), model.Entry{ID: pair.Target}, e.held)
	s.addTotals(pair.Actor, model.Totals{Blocks: ifElse[int64](e.held, 1, -1)})
	for _, id := range []string{e.blocker.ID, e.blocked.ID} {
		if id != "" {
			s.Emit(model.AccountChanged(id))
		}
	}
	s.record(model.Event{Type: ifElse(e.held, model.BlockCreated, model.BlockDeleted), User: e.blocked.ID})
}

func removeBlocks(blocks []store.Pair) *command {
	return forEach(blocks, func(s *state, pair store.Pair) {
		s.Blocks.Want(pair)
		s.Profiles.Want(pair.Actor)
		s.Profiles.Want(pair.Target)
	}, func(s *state, pair store.Pair) []event {
		blocker, _ := s.Profiles.Get(pair.Actor)
		blocked, _ := s.Profiles.Get(pair.Target)
		blocker.Num, blocked.Num = pair.Actor, pair.Target
		_, held := s.Blocks.Get(pair)
		return eventIf(held, blockEvent{blocker: blocker.User, blocked: blocked.User})
	})
}
