package feed

import (
	"context"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/tier"
)

// viewpoint says what one viewer may see. It looks up what [model.Access.VisibleTo] needs to know,
// which inside a page's build makes that a part of the page.
type viewpoint struct {
	reader  *Reader
	ctx     context.Context
	session *session

	// withoutPowers has a moderator see what any other user in their place would.
	withoutPowers bool
	// memberOf is a space whose posts are judged as for a member, because a [guard] keeps out the rest.
	memberOf int64

	// standings and spaces are those that a list has met so far.
	standings  map[int64]model.Standing
	spaces     map[int64]model.Space
	follows    model.Follows
	hasFollows bool
	// followersOf is the author of the last post for followers that a list has met.
	followersOf int64
	// period is that of the image addresses that it has signed, or zero.
	period signingPeriod
}

func (r *Reader) viewpoint(ctx context.Context, as *session) viewpoint {
	return viewpoint{reader: r, ctx: ctx, session: as}
}

func (r *Read) viewpoint() viewpoint { return r.reader.viewpoint(&r.ctx, &r.session) }

// standing is how a user stands with the site.
func (r *Reader) standing(ctx context.Context, user int64) (model.Standing, error) {
	standing, _, err := r.standings.Get(ctx, user)
	return standing, err
}

// space gives the zero value for number zero.
func (r *Reader) space(ctx context.Context, num int64) (space model.Space, err error) {
	if num != 0 {
		space, _, err = r.spaces.Get(ctx, num)
	}
	return space, err
}

// standingOf is how a post's author and space stand with the site.
func (r *Reader) standingOf(ctx context.Context, access model.Access) (model.Standing, error) {
	standing, err := r.standing(ctx, access.Author)
	if err != nil {
		return standing, err
	}
	space, err := r.space(ctx, access.Space)
	standing.Closed = space.Closed()
	return standing, err
}

// standingOf is [Reader.standingOf] from what loadStandings has loaded.
func (v *viewpoint) standingOf(access model.Access) model.Standing {
	standing := v.standings[access.Author]
	standing.Closed = access.Space != 0 && v.spaces[access.Space].Closed()
	return standing
}

// loadStandings adds users to v.standings and spaces to v.spaces, and fetches the other batches in the same trip.
func (v *viewpoint) loadStandings(users, spaces []int64, others ...tier.Wanted) error {
	users, spaces = unknown(&v.standings, users), unknown(&v.spaces, spaces)
	standings, loaded := v.reader.standings.Want(users), v.reader.spaces.Want(spaces)
	if err := v.reader.cache.Fetch(v.ctx, append(others, standings, loaded)...); err != nil {
		return err
	}
	for i, user := range users {
		v.standings[user], _ = standings.Value(i)
	}
	for i, space := range spaces {
		v.spaces[space], _ = loaded.Value(i)
	}
	return nil
}

// unknown returns, once each, the keys that a map lacks, and adds them to it.
func unknown[V any](known *map[int64]V, keys []int64) (lacking []int64) {
	for _, key := range keys {
		if _, has := (*known)[key]; !has && key != 0 {
			if *known == nil {
				*known = make(map[int64]V, min(len(keys), maxUnscreened))
			}
			(*known)[key], lacking = *new(V), append(lacking, key)
		}
	}
	return lacking
}

// sees takes a post's standing with the site, and adds that with the viewer.
func (v *viewpoint) sees(access model.Access, standing model.Standing) (bool, error) {
	viewer := v.session.viewer()
	standing.Blocked, standing.Role = v.session.blocked(access.Author), v.session.role(access.Space)
	if v.withoutPowers {
		viewer, standing.Role = model.Viewer{Num: viewer.Num}, min(standing.Role, model.SpaceMember)
	}
	if access.Space == v.memberOf && v.memberOf != 0 {
		standing.Role = model.SpaceMember
	}
	if access.Visible == model.Followers {
		follows, err := v.followed()
		if err != nil {
			return false, err
		}
		follow, _ := follows.Of(access.Author)
		standing.Followed = follow.State.Opens(follow.Time, access.PublishTime)
	}
	return access.VisibleTo(viewer, standing), nil
}

// moderates reports whether the viewer has a moderator's powers in a space, or for zero over the site.
func (v *viewpoint) moderates(space int64) bool {
	return v.session.viewer().Moderates(model.Standing{Role: v.session.role(space)})
}

// require refuses a hidden post with the same error as a missing one.
func (v *viewpoint) require(access model.Access, standing model.Standing) error {
	visible, err := v.sees(access, standing)
	if err == nil && !visible {
		return model.ErrNoPost
	}
	return err
}

// followed returns the viewer's follows and requests. Few reads need them.
func (v *viewpoint) followed() (follows model.Follows, err error) {
	if viewer := v.session.num(); !v.hasFollows && viewer != 0 {
		v.follows, _, err = v.reader.follows.Get(v.ctx, viewer)
		v.hasFollows = err == nil
	}
	return v.follows, err
}
