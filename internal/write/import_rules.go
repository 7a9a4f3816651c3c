package write

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

// An importRule is a [rule] for one kind of record. decide derives its events itself.
type importRule struct {
	load   func(r *store.Record, user, target store.User)
	decide func(r *store.Record) Outcome
}

func (c *importChunk) ruleFor(kind store.Kind) importRule {
	wantRow := func(_ *store.Record, user, _ store.User) { c.Profiles.Want(user.Num) }
	return [store.Kinds]importRule{
		store.KindErasure:    {c.wantErasure, c.addErasure},
		store.KindUser:       {wantRow, c.addUser},
		store.KindSuspension: {wantRow, c.addSuspension},
		store.KindSpace:      {c.wantNewSpace, c.addSpace},
		store.KindMember:     {c.wantMember, c.addMember},
		store.KindDeletion:   {c.wantPost, c.addDeletion},
		store.KindPost:       {c.wantPost, c.addPost},
		store.KindComment:    {c.wantComment, c.addComment},
		store.KindImage:      {c.wantImage, c.addImage},
		store.KindLike:       {c.wantReaction, c.addReaction},
		store.KindFav:        {c.wantReaction, c.addReaction},
		store.KindReaction:   {c.wantReaction, c.addReaction},
		store.KindReport:     {c.wantReport, c.addReport},
		store.KindAudit:      {func(r *store.Record, _, _ store.User) { c.Acts.Want(r.Time) }, c.addAct},
		store.KindBlock:      {func(_ *store.Record, user, target store.User) { c.wantToBlock(user, target) }, c.addBlock},
		store.KindFollow:     {func(_ *store.Record, user, target store.User) { c.wantToFollow(user, target) }, c.addFollow},
	}[kind]
}

// want is wantUser for an id that may be empty. It copies the id, which shares its memory with the whole record.
func (c *importChunk) want(id string) store.User {
	if id == "" {
		return store.User{}
	}
	user, found, known := c.Users.Peek(id)
	if found {
		return user
	} else if !known {
		id = strings.Clone(id)
	}
	return c.wantUser(id)
}

// skipErased skips what names an id that was ever erased, so that an old file can't undo an erasure.
// The exception is an export from after the user came back, whose erasure record says so.
func (c *importChunk) skipErased(user store.User) Outcome {
	return outcomeIf(user.ErasedAt != 0 && user.ErasedAt != c.returned[user.ID], SkippedErased)
}

// ensureUser returns the user, and makes a placeholder for an id that has no user yet.
func (c *importChunk) ensureUser(user store.User) store.User {
	if user.Num != 0 {
		return user
	}
	c.tally[store.KindUser][Added]++
	return c.create(user, nil)
}

// ensureUserUnlessErased returns a user's number, or zero if the id is empty or was erased.
func (c *importChunk) ensureUserUnlessErased(id string) int64 {
	if id == "" {
		return 0
	}
	if user := c.user(id); c.skipErased(user) == Added {
		return c.ensureUser(user).Num
	}
	return 0
}

func (c *importChunk) create(user store.User, profile *model.Profile) store.User {
	user.ID, user.Num, user.Placeholder = strings.Clone(user.ID), c.Site.LastUser+1, profile == nil
	row := store.UserRow{User: user, Nickname: model.Nickname(user.ID)}
	if profile != nil {
		row = row.With(*profile)
	}
	userEvent{after: row}.derive(c.state)
	return user
}

func (c *importChunk) addUser(r *store.Record) Outcome {
	user := c.user(r.User)
	if outcome := cmp.Or(c.skipErased(user), outcomeIf(user.Num != 0 && (r.Profile == nil || !user.Placeholder), SkippedPresent)); outcome != Added {
		return outcome
	}
	if user.Num == 0 {
		c.create(user, r.Profile)
		return Added
	}
	before, _ := c.Profiles.Get(user.Num)
	after := before.With(*r.Profile)
	after.Placeholder = false
	userEvent{before, after}.derive(c.state)
	return Added
}

func (c *importChunk) addSuspension(r *store.Record) Outcome {
	user := c.user(r.User)
	if outcome := cmp.Or(c.skipErased(user), outcomeIf(user.Num != 0 && user.State == store.Suspended, SkippedPresent)); outcome != Added {
		return outcome
	}
	before, _ := c.Profiles.Get(c.ensureUser(user).Num)
	after := before
	after.State = store.Suspended
	userEvent{before, after}.derive(c.state)
	return Added
}

// addSalts comes before any erasure is loaded, since the salts say which to look for.
func (c *importChunk) addSalts() error {
	if c.records[0].Kind != store.KindErasure {
		return nil
	}
	for i := range c.records {
		if salt := model.SaltOf(c.records[i].Text); salt != "" {
			c.Site.AddSalt(salt)
			if len(c.Site.Salts()) > model.MaxSalts {
				return fmt.Errorf("a site can hold the erasures of at most %d sites, each with its own salt", model.MaxSalts)
			}
		}
	}
	c.ownSalt()
	return nil
}

func (c *importChunk) wantErasure(r *store.Record, _, _ store.User) {
	if r.User == "" {
		c.Erasures.Want(r.Text)
	}
}

func (c *importChunk) addErasure(r *store.Record) Outcome {
	second := max(time.UnixMicro(r.Time).Unix(), 1)
	if r.User == "" {
		if _, present := c.Erasures.Get(r.Text); present {
			return SkippedPresent
		}
		c.Erasures.Put(r.Text, model.Erasure{Hash: r.Text, At: second, Suspended: r.Suspended})
		c.Emit(model.ErasureChanged(r.Text), model.SaltsChanged())
		return Added
	}
	user := c.user(r.User)
	if r.Returned {
		c.returned[strings.Clone(user.ID)] = second
	}
	if user.Num != 0 || user.ErasedAt != 0 {
		return SkippedPresent
	}
	user.ErasedAt, user.State = second, ifElse(r.Suspended, store.Suspended, store.Active)
	erasureEvent{user}.derive(c.state)
	return Added
}

func (c *importChunk) addFollow(r *store.Record) Outcome {
	user, target := c.user(r.User), c.user(r.Target)
	_, present := c.Follows.Get(pairOf(user, target))
	outcome := cmp.Or(c.skipErased(user), c.skipErased(target), outcomeIf(present, SkippedPresent), skipFor(c.checkFollow(user, target)))
	if outcome == Added {
		followEvent{after: store.Follow{Pair: pairOf(c.ensureUser(user), c.ensureUser(target)), Time: r.Time, State: r.State}}.derive(c.state)
	}
	return outcome
}

func (c *importChunk) addBlock(r *store.Record) Outcome {
	user, target := c.user(r.User), c.user(r.Target)
	_, present := c.Blocks.Get(pairOf(user, target))
	_, follows := c.Follows.Get(pairOf(user, target))
	_, followed := c.Follows.Get(pairOf(target, user))
	outcome := cmp.Or(c.skipErased(user), c.skipErased(target), outcomeIf(present, SkippedPresent), skipFor(c.checkBlock(user)), outcomeIf(follows || followed, SkippedFollowing))
	if outcome == Added {
		blockEvent{c.ensureUser(user), c.ensureUser(target), true}.derive(c.state)
	}
	return outcome
}
