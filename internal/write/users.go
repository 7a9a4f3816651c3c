package write

import (
	"cmp"
	"context"
	"crypto/rand"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/tier"
)

func wantOwnRow(s *state, me store.User) { s.Profiles.Want(me.Num) }

// EnsureUser returns the caller's profile, and makes a user of one who is new. It counts as a
// read, so suspension doesn't stop it.
func (w *Writer) EnsureUser(ctx context.Context, c *model.Caller) (model.Profile, tier.Position, error) {
	return run(ctx, w, c, rule[model.Profile]{
		forSuspended: true, load: wantOwnRow,
		decide: func(s *state, me actor) (model.Profile, []event, error) { return s.rowOf(me).Profile(), nil, nil },
	})
}

// EditProfile sets those parts of the caller's profile that are given.
func (w *Writer) EditProfile(ctx context.Context, c *model.Caller, fields model.ProfileFields) (model.Profile, tier.Position, error) {
	if err := fields.Check(); err != nil {
		return model.Profile{}, tier.Position{}, err
	}
	return run(ctx, w, c, editOwnProfile(func(p *model.Profile) { fields.Apply(p, w.links) }))
}

func editOwnProfile(edit func(*model.Profile)) rule[model.Profile] {
	return rule[model.Profile]{load: wantOwnRow, decide: func(s *state, me actor) (model.Profile, []event, error) {
		before := s.rowOf(me)
		return changeUser(before, edited(before, edit))
	}}
}

// edited returns a user's row with its profile edited.
func edited(row store.UserRow, edit func(*model.Profile)) store.UserRow {
	profile := row.Profile()
	edit(&profile)
	if profile != row.Profile() {
		row = row.With(profile)
		row.Placeholder = false
	}
	return row
}

func changeUser(before, after store.UserRow) (model.Profile, []event, error) {
	if before == after {
		return after.Profile(), nil, nil
	}
	return after.Profile(), []event{userEvent{before, after}}, after.Profile().CheckWritten(before.Profile())
}

// userEvent is a user who is new (before is zero), changed or erased.
type userEvent struct{ before, after store.UserRow }

func (e userEvent) derive(s *state) {
	before, after, num := e.before, e.after, e.after.Num
	id, recorded := cmp.Or(before.ID, after.ID), model.UserUpdated
	s.putUser(after)
	switch {
	case before.Num == 0:
		s.Site.LastUser, recorded = num, model.UserCreated
	case after.State == store.Erased:
		s.Users.Delete(id)
		recorded = model.UserDeleted
	case after.State != before.State:
		recorded = ifElse(after.State == store.Suspended, model.UserTakenDown, model.UserRestored)
	}
	if before.ID != after.ID || before.ErasedAt != after.ErasedAt {
		s.Emit(model.UserChanged(id, num)...)
	} else if before.Profile() != after.Profile() {
		s.Emit(model.ProfileChanged(num))
	}
	if after.State != before.State {
		s.Emit(model.StandingChanged(num))
		if after.State == store.Suspended || before.State == store.Suspended {
			s.setEntry(model.SuspendedList, model.Entry{ID: num}, after.State == store.Suspended)
		}
	}
	if before.Avatar != after.Avatar || before.Bio != after.Bio {
		s.renewImages(num, append(before.Profile().UploadKeys(), after.Profile().UploadKeys()...))
	}
	s.record(model.Event{Type: recorded, User: id})
}

func (s *state) putUser(row store.UserRow) {
	s.Profiles.Put(row.Num, row)
	if row.ID != "" {
		s.Users.Put(row.ID, row.User)
	}
}

// erasureEvent remembers of an id when it was erased and whether it is suspended, without keeping the id.
type erasureEvent struct{ store.User }

func (e erasureEvent) derive(s *state) {
	hash := model.ErasureHash(s.ownSalt(), e.ID)
	s.Erasures.Put(hash, model.Erasure{Hash: hash, At: e.ErasedAt, Suspended: e.State == store.Suspended})
	s.Emit(model.AccountChanged(e.ID))
}

// ownSalt gives the salt of new erasures, which the site gets with its first.
func (s *state) ownSalt() string {
	if len(s.Site.Salts()) == 0 {
		s.Site.AddSalt(rand.Text())
	}
	return s.Site.Salts()[0]
}
