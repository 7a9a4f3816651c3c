package write

import (
	"context"

	"github.com/tierfeed/tierfeed/internal/change"
	"github.com/tierfeed/tierfeed/internal/post"
	"github.com/tierfeed/tierfeed/tier"
)

// EnsureUser returns the caller's profile, and makes a user of one who is new. It counts as a
// read, so suspension doesn't stop it.
func (w *Writer) EnsureUser(ctx context.Context, c *post.Caller) (post.Profile, tier.Position, error) {
	return ask(ctx, w, c, func(u *unit) (post.Profile, error) {
		me, err := u.identify(c)
		if err != nil {
			return post.Profile{}, err
		}
		if err := u.enrol(me); err != nil {
			return post.Profile{}, err
		}
		return u.profile(me.Num)
	})
}

// EditProfile sets those parts of the caller's profile that are given.
func (w *Writer) EditProfile(ctx context.Context, c *post.Caller, fields post.ProfileFields) (post.Profile, tier.Position, error) {
	if err := fields.Check(); err != nil {
		return post.Profile{}, tier.Position{}, err
	}
	return askAs(ctx, w, c, func(u *unit, me actor) (post.Profile, error) {
		if err := u.enrol(me); err != nil {
			return post.Profile{}, err
		}
		return u.editProfile(me.Num, fields, w.links)
	})
}

func (u *unit) profile(user int64) (post.Profile, error) {
	profiles, err := u.tx.Profiles(u.ctx, []int64{user})
	return profiles[user], err
}

func (u *unit) editProfile(user int64, fields post.ProfileFields, links post.Links) (post.Profile, error) {
	before, err := u.profile(user)
	after := before
	fields.Apply(&after, links)
	if err != nil || after == before {
		return after, err
	}
	if err := u.renewImages(user, before.UploadKeys(), after.UploadKeys()); err != nil {
		return after, err
	}
	u.tx.Emit(change.Profile(user))
	return after, u.tx.SetProfile(u.ctx, after)
}
