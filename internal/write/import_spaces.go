package write

import (
	"cmp"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

func (c *importChunk) wantNewSpace(r *store.Record, _, _ store.User) { c.SpaceNums.Want(r.Space) }

func (c *importChunk) addSpace(r *store.Record) Outcome {
	_, present := c.SpaceNums.Get(r.Space)
	outcome := cmp.Or(outcomeIf(present, SkippedPresent), outcomeIf(c.Site.LastSpace == model.MaxSpaceNum, SkippedLimit))
	if outcome == Added {
		r.Settings.ID, r.Settings.Num = r.Space, c.Site.LastSpace+1
		spaceEvent{after: *r.Settings}.derive(c.state)
	}
	return outcome
}

// wantSpaceOf wants the space that a record is in, if any. It gives its number, once loaded.
func (c *importChunk) wantSpaceOf(r *store.Record) int64 {
	if r.Space == "" {
		return 0
	}
	num, _ := c.SpaceNums.Want(r.Space)
	c.Spaces.Want(num)
	return num
}

// spaceOf skips a record whose space was deleted after the input was checked.
func (c *importChunk) spaceOf(r *store.Record) (model.Space, Outcome) {
	if r.Space == "" {
		return model.Space{}, Added
	}
	num, found := c.SpaceNums.Get(r.Space)
	space, _ := c.Spaces.Get(num)
	return space, outcomeIf(!found, SkippedNoSpace)
}

func (c *importChunk) wantMember(r *store.Record, user, _ store.User) {
	c.wantSpace(user, c.wantSpaceOf(r))
	c.ListSizes.Want(model.JoinedList(user.Num))
}

func (c *importChunk) addMember(r *store.Record) Outcome {
	user := c.user(r.User)
	space, noSpace := c.spaceOf(r)
	_, present := c.Members.Get(store.Pair{Actor: user.Num, Target: space.Num})
	outcome := cmp.Or(c.skipErased(user), noSpace, outcomeIf(present, SkippedPresent), outcomeIf(c.listSize(model.JoinedList(user.Num)) >= model.MaxJoined, SkippedLimit))
	if outcome == Added {
		member := store.Member{Pair: store.Pair{Actor: c.ensureUser(user).Num, Target: space.Num}, Role: r.Role, Time: r.Time}
		memberEvent{after: member, user: user.ID}.derive(c.state)
	}
	return outcome
}
