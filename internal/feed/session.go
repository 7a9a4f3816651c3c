package feed

import (
	"context"
	"slices"
	"time"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/tier"
)

// session is all that a hit needs to know of a viewer. It is kept by token, so that a signed-in
// page costs one lookup more than an anonymous one, and dropped when the account or a reaction changes.
//
// Among thousands, a session is never in the processor's cache. With its key it fills two lines of that exactly.
type session struct {
	// caller and account are nil for an anonymous reader. What a hit needs of them is copied below.
	caller  *model.Caller
	account *model.Account
	// expires is when the token must be verified again, in Unix seconds.
	expires                      uint32
	moderator, service, blocking bool
	// demoted is set for a suspended user who would otherwise have a moderator's powers.
	demoted   bool
	reactions tier.Set[int64]
}

// Resume signs in as a token did before, and returns its caller. Nil means that it must be verified.
func (r *Read) Resume(token model.Fingerprint, now time.Time) *model.Caller {
	known, ok := r.reader.sessions.Cached(&r.ctx, token)
	if !ok || now.Unix() >= int64(known.expires) {
		return nil
	}
	r.session = known
	return known.caller
}

// SignIn makes the read a verified caller's, and remembers that for [Read.Resume].
func (r *Read) SignIn(caller *model.Caller) (err error) {
	ttl := time.Until(caller.TrustedUntil)
	r.session, err = r.reader.sessions.Build(&r.ctx, caller.Token, caller.Size(), ttl, func(ctx context.Context) (session, error) {
		made, err := r.reader.sessionOf(ctx, caller)
		if err == nil && made.num() != 0 {
			made.reactions, err = r.reader.reactions.Of(ctx, made.num())
		}
		if caller.Metrics {
			// Such a token reads no feeds, so it must never resume.
			made.expires = 0
		}
		return made, err
	})
	return err
}

// sessionOf looks up what decides a caller's access. It leaves out their reactions, so that a like
// doesn't drop the pages that were built for them.
func (r *Reader) sessionOf(ctx context.Context, caller *model.Caller) (session, error) {
	if caller == nil {
		return session{}, nil
	}
	account, _, err := r.accounts.Get(ctx, caller.ID)
	if err == nil {
		err = r.erasures.update(ctx, caller.ID, &account)
	}
	if err == nil {
		err = account.Admits(caller)
	}
	var standing model.Standing
	moderates := caller.Moderator || slices.ContainsFunc(account.Memberships, func(m model.Membership) bool { return m.Role == model.SpaceModerator })
	if err == nil && moderates && !caller.Admin {
		standing, err = r.standing(ctx, account.Num)
	}
	if err != nil {
		return session{}, err
	}
	return session{
		caller: caller, account: &account,
		expires: uint32(caller.TrustedUntil.Unix()), blocking: len(account.Blocks) > 0,
		moderator: caller.Moderator && !standing.Suspended, service: caller.Service, demoted: standing.Suspended,
	}, nil
}

// num is zero for a reader with no account.
func (s *session) num() int64 {
	if s.account == nil {
		return 0
	}
	return s.account.Num
}

func (s *session) viewer() model.Viewer {
	return model.Viewer{Num: s.num(), Moderator: s.moderator, Service: s.service}
}

func (s *session) memberships() []model.Membership {
	if s.account == nil {
		return nil
	}
	return s.account.Memberships
}

// role is the viewer's in a space, which may be zero.
func (s *session) role(space int64) model.Role {
	if space == 0 || s.account == nil {
		return model.NoRole
	} else if s.demoted {
		return min(s.account.Role(space), model.SpaceMember)
	}
	return s.account.Role(space)
}

func (s *session) blocked(user int64) bool { return s.blocking && s.account.Blocked(user) }
