package write

import (
	"context"
	"time"

	"github.com/tierfeed/tierfeed/internal/change"
	"github.com/tierfeed/tierfeed/internal/post"
	"github.com/tierfeed/tierfeed/internal/store"
)

// A unit is one transaction's work: what its commands share, and what is saved once for them all.
type unit struct {
	ctx   context.Context
	tx    *store.Tx
	now   time.Time
	began time.Time
	// users holds each id that was looked up, with Num zero if it is nobody's.
	users map[string]*store.User
	// gains are yet to be added to users' totals.
	gains map[int64]post.UserCounts
}

func newUnit(ctx context.Context, tx *store.Tx, now time.Time) *unit {
	return &unit{ctx: ctx, tx: tx, now: now, began: time.Now(), users: map[string]*store.User{}, gains: map[int64]post.UserCounts{}}
}

func (u *unit) outOfTime() bool { return time.Since(u.began) > batchTime }

// after is a time from now, in Unix microseconds.
func (u *unit) after(d time.Duration) int64 { return u.now.Add(d).UnixMicro() }

func (u *unit) nextTime() (int64, error) { return u.tx.NextTime(u.ctx, u.now) }

func (u *unit) loadCallers(batch []*command) error {
	ids := make([]string, 0, len(batch))
	for _, cmd := range batch {
		if cmd.caller != nil {
			ids = append(ids, cmd.caller.ID)
		}
	}
	return u.loadUsers(ids...)
}

func (u *unit) loadUsers(ids ...string) error {
	var wanted []string
	for _, id := range ids {
		if u.users[id] == nil {
			u.users[id], wanted = &store.User{ID: id}, append(wanted, id)
		}
	}
	found, err := u.tx.Users(u.ctx, wanted)
	for id, user := range found {
		*u.users[id] = user
	}
	return err
}

// user returns the user with an id, or refuses.
func (u *unit) user(id string) (*store.User, error) {
	if err := u.loadUsers(id); err != nil {
		return nil, err
	}
	if u.users[id].Num == 0 {
		return nil, post.ErrNoUser
	}
	return u.users[id], nil
}

// An actor is a command's caller. Num is zero until a newcomer is enrolled, so that a refused write
// makes no user.
type actor struct {
	*store.User
	caller *post.Caller
}

func (a actor) viewer() post.Viewer { return post.Viewer{Num: a.Num, Admin: a.caller.Admin} }

var errSuspended = post.Forbidden("this user is suspended")

// identify finds the caller of one of the batch's commands.
func (u *unit) identify(c *post.Caller) (actor, error) {
	me := actor{u.users[c.ID], c}
	return me, post.Account{ErasedAt: me.ErasedAt}.Admits(c)
}

// admit is identify for a caller who wants to write.
func (u *unit) admit(c *post.Caller) (actor, error) {
	me, err := u.identify(c)
	if err == nil && me.State == store.Suspended {
		err = errSuspended
	}
	return me, err
}

// enrol makes users of those actors who are new.
func (u *unit) enrol(actors ...actor) (err error) {
	var newcomers []store.NewUser
	for _, a := range actors {
		if a.Num != 0 {
			continue
		}
		if a.Num, err = u.tx.NextUser(u.ctx); err != nil {
			return err
		}
		newcomers = append(newcomers, store.NewUser{Profile: post.Profile{Num: a.Num, ID: a.ID, Nickname: a.caller.Name}, ErasedAt: a.ErasedAt})
		u.emitUser(a.User)
	}
	return u.tx.InsertUsers(u.ctx, newcomers...)
}

// emitUser says that a user came or went.
func (u *unit) emitUser(user *store.User) {
	u.tx.Emit(change.Account(user.ID), change.Profile(user.Num), change.UserCount(user.Num))
}

// gain adds to a user's totals, or with sign -1 takes away.
func (u *unit) gain(user, sign int64, counts post.UserCounts) {
	u.gains[user] = add(u.gains[user], sign, counts)
}

func add(a post.UserCounts, sign int64, b post.UserCounts) post.UserCounts {
	return post.UserCounts{
		Followings: a.Followings + sign*b.Followings, Followers: a.Followers + sign*b.Followers,
		Posts: a.Posts + sign*b.Posts, Likes: a.Likes + sign*b.Likes, Favs: a.Favs + sign*b.Favs,
	}
}

// share is what a post adds to its author's totals.
func share(access post.Access, counts post.Counts) post.UserCounts {
	if !access.Listed() {
		return post.UserCounts{}
	}
	return post.UserCounts{Posts: 1, Likes: int64(counts.Likes), Favs: int64(counts.Favs)}
}

func (u *unit) saveGains() error {
	defer clear(u.gains)
	for user, gain := range u.gains {
		if gain == (post.UserCounts{}) {
			delete(u.gains, user)
		} else {
			u.tx.Emit(change.UserCount(user))
		}
	}
	return u.tx.AddUserCounts(u.ctx, u.gains)
}

// moveEntries takes some entries out of their lists, then puts others in.
func (u *unit) moveEntries(removed, added []store.ListEntry) error {
	for _, e := range removed {
		u.tx.Emit(change.Remove(e.List, e.Entry))
	}
	for _, e := range added {
		u.tx.Emit(change.Insert(e.List, e.Entry))
	}
	if err := u.tx.DeleteEntries(u.ctx, removed); err != nil {
		return err
	}
	return u.tx.InsertEntries(u.ctx, added)
}
