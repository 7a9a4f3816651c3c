package write

import (
	"cmp"
	"context"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/tier"
)

func (s *state) wantRowByID(id string) store.User {
	user := s.wantUser(id)
	s.Profiles.Want(user.Num)
	return user
}

// userOrPlaceholder gives the user with an id. For an id that has no user yet it gives a placeholder, and
// the event that stores that. An id that was erased is not found: only a later token brings it back.
func (s *state) userOrPlaceholder(me actor, id string) (row store.UserRow, events []event, found bool) {
	switch user := s.user(id); {
	case id == me.ID:
		return s.rowOf(me), nil, true
	case user.Num != 0:
		row, found = s.Profiles.Get(user.Num)
		return row, nil, found
	case user.ErasedAt != 0:
		return store.UserRow{User: user}, nil, false
	default:
		user.Num, user.Placeholder = max(s.Site.LastUser, me.Num)+1, true
		row = store.UserRow{User: user, Nickname: model.Nickname(id)}
		return row, []event{userEvent{after: row}}, true
	}
}

// EditUser sets those parts of a user's profile that are given, which only an admin may, and their
// suspension unless it is nil. A suspension closes the reports that they filed.
func (w *Writer) EditUser(ctx context.Context, c *model.Caller, userID string, fields model.ProfileFields, suspended *bool, reason string) (model.UserView, tier.Position, error) {
	err := cmp.Or(checkModerator(c, reason), ifElse(fields == model.ProfileFields{}, nil, checkAdmin(c)), model.CheckUserID("id", userID), fields.Check())
	if err != nil {
		return model.UserView{}, tier.Position{}, err
	}
	suspending := suspended != nil && *suspended
	sanction := ifElse(suspending, model.ActSuspend, model.ActLift)
	view, position, err := run(ctx, w, c, rule[model.UserView]{
		removal: suspending,
		load:    func(s *state, _ store.User) { s.wantRowByID(userID) },
		decide: func(s *state, me actor) (model.UserView, []event, error) {
			before, events, found := s.userOrPlaceholder(me, userID)
			after := edited(before, func(p *model.Profile) { fields.Apply(p, w.links) })
			if suspended != nil {
				after.State = ifElse(suspending, store.Suspended, store.Active)
			}
			view := model.UserView{Profile: after.Profile(), Suspended: after.State == store.Suspended}
			if !found {
				if suspended == nil || after.Profile() != before.Profile() {
					return view, nil, model.ErrNoUser
				}
				// A suspension outlives its user's erasure. The later time makes this the last word.
				after.ErasedAt++
				return view, ifElse(after.State != before.State, []event{erasureEvent{after.User}, s.auditErased(me, sanction, after.User, reason)}, nil), nil
			}
			_, changes, err := changeUser(before, after)
			if len(events) > 0 {
				changes = []event{userEvent{after: after}}
			}
			if after.Profile() != before.Profile() {
				changes = append(changes, s.auditEvent(me, model.ActEditUser, model.Subject{Author: after.Num}, reason))
			}
			if after.State != before.State {
				changes = append(changes, s.auditEvent(me, sanction, model.Subject{Author: after.Num}, reason))
			}
			return view, changes, err
		},
	})
	if err == nil && suspending && view.Num != 0 {
		position, err = w.closeFiled(ctx, c, view.Num, position)
	}
	return view, position, err
}

// auditErased makes an entry of the audit log about an id that is erased.
func (s *state) auditErased(me actor, action model.Action, user store.User, reason string) actEvent {
	e := s.auditEvent(me, action, model.Subject{Author: user.Num}, reason)
	e.after.UserHash = model.ErasureHash(s.ownSalt(), user.ID)
	return e
}

// EraseUser hides a user and all that is theirs, and has it removed in the background. Their id is
// free for a new user with a later token, who inherits only a suspension.
func (w *Writer) EraseUser(ctx context.Context, c *model.Caller, userID, reason string) (tier.Position, error) {
	if err := cmp.Or(checkAdmin(c), checkModerator(c, reason), model.CheckUserID("id", userID)); err != nil {
		return tier.Position{}, err
	}
	defer w.cleanUpSoon.fire()
	return w.do(ctx, c, rule[none]{
		removal: true,
		load:    func(s *state, _ store.User) { s.wantRowByID(userID) },
		decide: func(s *state, me actor) (none, []event, error) {
			user := s.user(userID)
			if user.Num == 0 {
				return none{}, nil, ifElse(user.ErasedAt == 0, model.ErrNoUser, nil) // A repeat succeeds.
			}
			before, _ := s.Profiles.Get(user.Num)
			user.ErasedAt = max(s.now.Unix(), user.ErasedAt+1)
			erased := store.UserRow{User: store.User{Num: user.Num, State: store.Erased}}
			return none{}, []event{erasureEvent{user}, userEvent{before, erased}, s.auditErased(me, model.ActErase, user, reason)}, nil
		},
	})
}
