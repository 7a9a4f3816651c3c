package feed

import (
	"context"
	"slices"
	"time"

	"github.com/tierfeed/tierfeed/internal/change"
	"github.com/tierfeed/tierfeed/internal/post"
	"github.com/tierfeed/tierfeed/tier"
)

// Read is one request's view of the site. It must not be copied.
type Read struct {
	reader *Reader
	ctx    *tier.Read
	fresh  tier.Read
	session
}

// Begin starts an anonymous read that shows at least the given position.
func (r *Reader) Begin(ctx context.Context, read *Read, arrived time.Time, at tier.Position) error {
	read.reader, read.ctx, read.session = r, &read.fresh, session{}
	return r.cache.BeginIn(ctx, read.ctx, arrived, at)
}

// Source is the deepest tier that the read has needed.
func (r *Read) Source() tier.Source { return r.ctx.Source() }

// lens applies [post.Access.VisibleTo] for one viewer, finding out what it needs to know.
type lens struct {
	reader    *Reader
	ctx       context.Context
	viewer    post.Viewer
	account   post.Account
	sanctions post.Sanctions

	follows    []int64
	hasFollows bool
}

// lens looks things up through ctx, which inside a page's build makes them parts of the page.
func (r *Reader) lens(ctx context.Context, as *session) (lens, error) {
	sanctions, _, err := r.sanctions.Get(ctx, change.SiteKey)
	return lens{reader: r, ctx: ctx, viewer: as.viewer(), account: as.account, sanctions: sanctions}, err
}

func (r *Read) lens() (lens, error) { return r.reader.lens(r.ctx, &r.session) }

func (l *lens) sees(access post.Access) (bool, error) {
	standing := l.sanctions.Standing(access.Author)
	standing.Blocked = l.account.Blocked(access.Author)
	if access.Visible == post.Followers {
		follows, err := l.followed()
		if err != nil {
			return false, err
		}
		_, standing.Followed = slices.BinarySearch(follows, access.Author)
	}
	return access.VisibleTo(l.viewer, standing), nil
}

// require is sees for a single post, which is missing or hidden alike.
func (l *lens) require(access post.Access) error {
	visible, err := l.sees(access)
	if err == nil && !visible {
		return post.ErrNoPost
	}
	return err
}

// open reports whether everyone may see a post.
func (l *lens) open(access post.Access) bool {
	return access.VisibleTo(post.Viewer{}, l.sanctions.Standing(access.Author))
}

func (l *lens) followed() (authors []int64, err error) {
	if !l.hasFollows && l.viewer.Num != 0 {
		l.follows, _, err = l.reader.follows.Get(l.ctx, l.viewer.Num)
		l.hasFollows = err == nil
	}
	return l.follows, err
}
