package write

import (
	"cmp"
	"context"
	"time"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/tier"
)

var errFollowLimit = model.PastLimit(model.ReasonFollowLimit, "", model.MaxFollows, "a user can follow, or ask to follow, at most %d others", model.MaxFollows)

// Follow begins or ends the caller's follow of a user. If that user approves their follows, it is a request.
func (w *Writer) Follow(ctx context.Context, c *model.Caller, userID string, on bool) (changed bool, position tier.Position, err error) {
	load := func(s *state, me, other store.User) {
		s.wantToFollow(me, other)
		s.wantFollow(me, other)
		s.Notifications.Want(model.NotifyRequest.For(other.Num, me.Num))
	}
	return w.relate(ctx, c, userID, load, ifElse(on, (*state).follow, (*state).unfollow))
}

// followNotifications returns the keys of the other's notification of today's new followers, and of
// the note that me once unfollowed them.
func (s *state) followNotifications(me, other store.User) (news, undone model.NotificationKey) {
	day := s.now.Unix() / int64(24*time.Hour/time.Second)
	return model.NotifyFollow.For(other.Num, day), model.NoteUnfollowed.For(me.Num, other.Num)
}

func (s *state) follow(me, other store.User) ([]event, error) {
	before, held := s.Follows.Get(pairOf(me, other))
	if before.Following() || held && other.ApproveFollows {
		return nil, nil
	}
	if !held {
		if err := s.checkFollow(me, other); err != nil {
			return nil, err
		}
	}
	after := store.Follow{Pair: pairOf(me, other), Time: s.nextTime(), State: ifElse(other.ApproveFollows, model.Requested, model.Unapproved)}
	events := []event{followEvent{before, after, me.ID, other.ID}}
	if other.ApproveFollows {
		return s.notify(events, model.Notification{NotificationKey: model.NotifyRequest.For(other.Num, me.Num)}, me.Num, true), nil
	}
	news, undone := s.followNotifications(me, other)
	return s.notify(events, model.Notification{NotificationKey: news}, me.Num, s.hasNotification(undone)), nil
}

func (s *state) unfollow(me, other store.User) ([]event, error) {
	return s.endFollow(nil, me, other), nil
}

// Approve accepts a user's request to follow the caller, or approves their follow. Without on, it ends either.
func (w *Writer) Approve(ctx context.Context, c *model.Caller, userID string, on bool) (changed bool, position tier.Position, err error) {
	load := func(s *state, me, other store.User) { s.wantFollow(other, me) }
	return w.relate(ctx, c, userID, load, func(s *state, me, other store.User) ([]event, error) {
		if !on {
			return s.endFollow(nil, other, me), nil
		}
		before, held := s.Follows.Get(pairOf(other, me))
		after := before
		after.State = model.Approved
		if before.State == model.Requested {
			after.Time = s.nextTime()
		}
		return eventIf(held && after != before, followEvent{before, after, other.ID, me.ID}), nil
	})
}

func (s *state) wantToFollow(me, other store.User) {
	s.Follows.Want(pairOf(me, other))
	s.wantBlocks(me, other)
	s.Totals.Want(me.Num)
	s.ListSizes.Want(model.RequestedList(me.Num))
}

func (s *state) checkFollow(me, other store.User) error {
	switch {
	case s.blocked(me, other):
		return errBlocked
	case s.totals(me.Num).Followings+s.listSize(model.RequestedList(me.Num)) >= model.MaxFollows:
		return errFollowLimit
	}
	return nil
}

// wantFollow wants what endFollow reads.
func (s *state) wantFollow(follower, followed store.User) {
	s.Follows.Want(pairOf(follower, followed))
	news, undone := s.followNotifications(follower, followed)
	s.Notifications.Want(news)
	s.Notifications.Want(undone)
}

// endFollow appends the end of a follow or a request, if there is one. However a follow ends, following
// again will not make a notification unread.
func (s *state) endFollow(events []event, follower, followed store.User) []event {
	follow, held := s.Follows.Get(pairOf(follower, followed))
	if held {
		events = append(events, followEvent{before: follow, follower: follower.ID, followed: followed.ID})
	}
	if follow.Following() {
		news, undone := s.followNotifications(follower, followed)
		events = s.retractNotification(events, news, undone, follow.Time)
	}
	return events
}

// followEvent is a follow or a request that begins (before is zero), changes, or ends (after is zero).
// The ids are for the stored event.
type followEvent struct {
	before, after      store.Follow
	follower, followed string
}

func (e followEvent) derive(s *state) {
	pair, gained := cmp.Or(e.after.Pair, e.before.Pair), delta(e.before.Following(), e.after.Following())
	recorded := model.FollowUpdated
	switch {
	case e.after == store.Follow{}:
		recorded = model.FollowDeleted
	case e.after.State == model.Requested:
		recorded = model.FollowRequested
	case gained > 0:
		recorded = model.FollowCreated
	}
	if recorded == model.FollowDeleted {
		s.Follows.Delete(pair)
	} else {
		s.Follows.Put(pair, e.after)
	}
	s.moveEntries(e.before.Places(), e.after.Places())
	s.addTotals(pair.Actor, model.Totals{UserCounts: model.UserCounts{Followings: gained}})
	s.addTotals(pair.Target, model.Totals{UserCounts: model.UserCounts{Followers: gained}})
	s.record(model.Event{Type: recorded, Author: e.follower, User: e.followed})
}

// removeFollows ends the follows or requests that the ids of a list's entries stand for.
func removeFollows(pair func(id int64) store.Pair) func([]model.Entry) *command {
	return func(entries []model.Entry) *command {
		return forEach(entries, func(s *state, e model.Entry) { s.Follows.Want(pair(e.ID)) }, func(s *state, e model.Entry) []event {
			follow, held := s.Follows.Get(pair(e.ID))
			return eventIf(held, followEvent{before: follow})
		})
	}
}
