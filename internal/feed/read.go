package feed

import (
	"context"
	"slices"

	"github.com/tierfeed/tierfeed/internal/change"
	"github.com/tierfeed/tierfeed/internal/post"
	"github.com/tierfeed/tierfeed/tier"
)

// Read is one request's view of the site.
type Read struct {
	reader *Reader
	ctx    *tier.Read
	// caller is nil for an anonymous reader.
	caller  *post.Caller
	account post.Account
}

// Begin starts a read that shows at least the given position. Caller is nil for an anonymous one.
func (r *Reader) Begin(ctx context.Context, caller *post.Caller, at tier.Position) (Read, error) {
	fresh, err := r.cache.Begin(ctx, at)
	if err != nil {
		return Read{}, err
	}
	read := Read{reader: r, ctx: fresh}
	err = read.signIn(fresh, caller)
	return read, err
}

func (r *Read) signIn(ctx context.Context, caller *post.Caller) (err error) {
	if caller == nil {
		return nil
	}
	r.caller = caller
	if r.account, _, err = r.reader.accounts.Get(ctx, caller.ID); err != nil {
		return err
	}
	return r.account.Admits(caller)
}

// Source is the deepest tier that the read has needed.
func (r *Read) Source() tier.Source { return r.ctx.Source() }

func (r *Read) viewer() post.Viewer {
	return post.Viewer{Num: r.account.Num, Admin: r.caller != nil && r.caller.Admin}
}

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
func (r *Read) lens(ctx context.Context) (lens, error) {
	sanctions, _, err := r.reader.sanctions.Get(ctx, change.SiteKey)
	return lens{reader: r.reader, ctx: ctx, viewer: r.viewer(), account: r.account, sanctions: sanctions}, err
}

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
