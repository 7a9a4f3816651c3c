package feed

import (
	"cmp"
	"context"
	"strings"

	"github.com/tierfeed/tierfeed/internal/model"
)

// Profile is a profile as answers give it.
type Profile struct {
	ID             string   `json:"id"`
	Nickname       string   `json:"nickname"`
	Avatar         Nullable `json:"avatar"`
	Bio            string   `json:"bio"`
	TagJSON        Nullable `json:"tagJson"`
	ApproveFollows bool     `json:"approveFollows"`
}

// ShowProfile gives a profile the form of an answer.
func (r *Reader) ShowProfile(p model.Profile) Profile {
	return Profile{p.ID, p.Nickname, Nullable(r.links.Resolve(p.Avatar)), p.Bio, Nullable(p.TagJSON), p.ApproveFollows}
}

// Me answers the caller's profile, or false if they are not yet a user.
func (r *Read) Me() (model.Profile, bool, error) {
	if r.num() == 0 {
		return model.Profile{}, false, nil
	}
	me, found, err := r.reader.authors.Get(&r.ctx, r.num())
	if !found {
		return model.Profile{}, false, err
	}
	return me.Profile, true, nil
}

// user returns an id's number. One who has not yet come into being is number zero, who has nothing.
func (r *Read) user(id string) (int64, error) {
	account, _, err := r.reader.accounts.Get(&r.ctx, strings.Clone(id))
	return account.Num, err
}

// Relation is how the caller stands with another user, as answers give it.
type Relation struct {
	Following  bool `json:"following"`
	FollowedBy bool `json:"followedBy"`
	Mutual     bool `json:"mutual"`
	// Requested is the caller's request, and Approved their approval of the other's follow.
	Requested bool `json:"requested"`
	Blocking  bool `json:"blocking"`
	Approved  bool `json:"approved"`
}

// Relation answers how the caller stands with a user.
func (r *Read) Relation(userID string) (relation Relation, err error) {
	other, err := r.user(userID)
	if err != nil || other == 0 || r.num() == 0 {
		return relation, err
	}
	follows, _, err := r.reader.follows.GetEach(&r.ctx, []int64{r.num(), other})
	if err != nil {
		return relation, err
	}
	mine, asked := follows[0].Of(other)
	theirs, _ := follows[1].Of(r.num())
	relation.Following, relation.FollowedBy = mine.State != model.Requested, theirs.State != model.Requested
	relation.Mutual, relation.Requested = relation.Following && relation.FollowedBy, asked && !relation.Following
	if relation.Approved = theirs.State == model.Approved; r.blocked(other) {
		// The account doesn't say which way a block goes.
		var next []model.Entry
		next, err = firstOf(r.reader.lists.Walk(&r.ctx, &model.Entry{ID: other + 1}, model.BlockList(r.num())), 1)
		relation.Blocking = len(next) > 0 && next[0].ID == other
	}
	return relation, err
}

// UserCounts answers a user's totals.
func (r *Read) UserCounts(userID string) (model.UserCounts, error) {
	user, err := r.user(userID)
	if err != nil || user == 0 {
		return model.UserCounts{}, err
	}
	nums := []int64{user}
	totals, standings := r.reader.userCounts.Want(nums), r.reader.standings.Want(nums)
	if err := r.reader.cache.Fetch(&r.ctx, totals, standings); err != nil {
		return model.UserCounts{}, err
	}
	counts, _ := totals.Value(0)
	if standing, _ := standings.Value(0); standing.Suspended || standing.Erased {
		counts.Posts, counts.Likes, counts.Favs = 0, 0, 0
	}
	return counts, nil
}

// User answers anyone's profile and totals. A suspended user is refused as an unknown or erased one
// is, unless a moderator asks as such.
func (r *Read) User(id string, moderating bool) (model.UserView, model.UserCounts, error) {
	if moderating && !r.moderator {
		return model.UserView{}, model.UserCounts{}, model.ErrNotModerator
	}
	user, err := r.user(id)
	if err != nil || user == 0 {
		return model.UserView{}, model.UserCounts{}, cmp.Or(err, model.ErrNoUser)
	}
	found, standing, err := r.reader.authorAndStanding(&r.ctx, user)
	if err != nil || found == nil || standing.Suspended && !moderating || standing.Erased {
		return model.UserView{}, model.UserCounts{}, cmp.Or(err, model.ErrNoUser)
	}
	counts, err := r.UserCounts(id)
	return model.UserView{Profile: found.Profile, Suspended: standing.Suspended}, counts, err
}

// authorAndStanding gives a nil author if there is no such user.
func (r *Reader) authorAndStanding(ctx context.Context, user int64) (*author, model.Standing, error) {
	nums := []int64{user}
	authors, standings := r.authors.Want(nums), r.standings.Want(nums)
	if err := r.cache.Fetch(ctx, authors, standings); err != nil {
		return nil, model.Standing{}, err
	}
	found, _ := authors.Value(0)
	standing, _ := standings.Value(0)
	return found, standing, nil
}
