package write

import (
	"cmp"
	"context"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/tier"
)

var (
	errNotManager = model.Refuse(model.ReasonRoleRequired, "only an admin or a moderator of the space can do this")
	errSpaceLimit = model.PastLimit(model.ReasonSpaceLimit, "", model.MaxJoined, "a user can be in at most %d spaces", model.MaxJoined)
)

// SetMember gives a user a role in a space, or with [model.NoRole] takes them out. Nil makes a member
// of one who has no role. An admin may name a user who is yet to be seen.
func (w *Writer) SetMember(ctx context.Context, c *model.Caller, spaceID, userID string, role *model.Role) (tier.Position, error) {
	if err := cmp.Or(model.CheckSpaceID("id", spaceID), model.CheckUserID("userId", userID)); err != nil {
		return tier.Position{}, err
	}
	leaving := role != nil && *role == model.NoRole
	return w.do(ctx, c, rule[none]{
		removal: leaving,
		load: func(s *state, me store.User) {
			user := s.wantRowByID(userID)
			s.wantSpace(user, s.wantSpaceByID(me, spaceID))
			s.ListSizes.Want(model.JoinedList(user.Num))
		},
		decide: func(s *state, me actor) (none, []event, error) {
			space, readable := s.readableSpace(me, spaceID)
			if !readable {
				return none{}, nil, model.ErrNoSpace
			}
			manager, self := c.Admin || s.inSpace(me.User, space.Num).Role == model.SpaceModerator, userID == c.ID
			if !manager && !self {
				return none{}, nil, errNotManager
			}
			user, events, found := s.userOrPlaceholder(me, userID)
			if !found || len(events) > 0 && (leaving || !c.Admin) {
				return none{}, nil, ifElse(leaving, nil, model.ErrNoUser)
			}
			pair := store.Pair{Actor: user.Num, Target: space.Num}
			before, member := s.Members.Get(pair)
			after := store.Member{Pair: pair, Role: cmp.Or(before.Role, model.SpaceMember), Time: cmp.Or(before.Time, s.nextTime())}
			if role != nil {
				after.Role = *role
			}
			switch {
			case after.Role == before.Role:
				return none{}, nil, nil
			case !manager && !leaving && (after.Role == model.SpaceModerator || space.Closed()):
				return none{}, nil, errNotManager
			case !member && s.listSize(model.JoinedList(user.Num)) >= model.MaxJoined:
				return none{}, nil, errSpaceLimit
			}
			events = append(events, memberEvent{before, after, userID})
			if !self || after.Role == model.SpaceModerator {
				events = append(events, s.auditSpace(me, ifElse(leaving, model.ActRemoveMember, model.ActPutMember), spaceID, user.Num))
			}
			return none{}, events, nil
		},
	})
}

// memberEvent is a membership that begins, changes or ends, as its roles say. user is the member's id,
// which is empty if they are erased.
type memberEvent struct {
	before, after store.Member
	user          string
}

func (e memberEvent) derive(s *state) {
	pair, recorded := cmp.Or(e.after.Pair, e.before.Pair), ifElse(e.before.Role == model.NoRole, model.MemberCreated, model.MemberUpdated)
	if e.after.Role == model.NoRole {
		recorded = model.MemberDeleted
		s.Members.Delete(pair)
	} else {
		s.Members.Put(pair, e.after)
	}
	s.moveEntries(e.before.Places(), e.after.Places())
	if e.user != "" {
		s.Emit(model.AccountChanged(e.user))
	}
	s.record(model.Event{Type: recorded, User: e.user, Space: s.spaceID(pair.Target)})
}

// removeMembers ends the memberships that the ids of a list's entries stand for.
func removeMembers(pair func(id int64) store.Pair) func([]model.Entry) *command {
	return func(entries []model.Entry) *command {
		return forEach(entries, func(s *state, e model.Entry) {
			s.Members.Want(pair(e.ID))
			s.Profiles.Want(pair(e.ID).Actor)
		}, func(s *state, e model.Entry) []event {
			member, found := s.Members.Get(pair(e.ID))
			user, _ := s.Profiles.Get(member.Actor)
			return eventIf(found, memberEvent{before: member, user: user.ID})
		})
	}
}
