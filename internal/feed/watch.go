package feed

import (
	"context"
	"time"
	"unsafe"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/tier"
)

// Watch names a feed of posts as a [Query] does.
type Watch struct {
	Feed    Feed
	Subject string
}

// Watcher is a viewpoint that outlasts a request. It holds all that it needs of its viewer, so it
// judges without a lookup, and must be made again when one of its [Sources.Parts] changes.
type Watcher struct {
	reader  *Reader
	session session
	follows model.Follows
	feeds   []watchedFeed
}

// watchedFeed is what [viewpoint.define] made of a Watch.
type watchedFeed struct {
	admits        func(model.Access, model.Standing) bool
	memberOf      int64
	feed          Feed
	withoutPowers bool
}

// Sources say where a Watcher's news comes from.
type Sources struct {
	// Lists has those of each watch. One that the viewer may not read has none.
	Lists [][]model.List
	// Parts are the changes that outdate the Watcher.
	Parts []tier.Change
	// User is the viewer's number, or zero.
	User int64
}

// Watch makes a Watcher of some feeds, and if byID is set of single posts too. The caller may be nil.
func (r *Reader) Watch(ctx context.Context, caller *model.Caller, watches []Watch, byID bool) (w *Watcher, from Sources, err error) {
	w = &Watcher{reader: r, feeds: make([]watchedFeed, len(watches))}
	if w.session, err = r.sessionOf(ctx, caller); err != nil {
		return nil, from, err
	}
	// Follows can be large, and only these can show a post for followers.
	needsFollows := byID
	for i, watch := range watches {
		lists, err := w.define(ctx, i, watch, &from)
		if err != nil {
			return nil, from, err
		}
		from.Lists, needsFollows = append(from.Lists, lists), needsFollows || watch.Feed == Author || watch.Feed == Following
	}
	if caller == nil {
		return w, from, nil
	}
	from.User, from.Parts = w.session.num(), append(from.Parts, model.AccountChanged(caller.ID))
	if caller.Moderator || len(w.session.memberships()) > 0 {
		// A suspension ends a moderator's powers.
		from.Parts = append(from.Parts, model.StandingChanged(from.User))
	}
	if needsFollows {
		view := r.viewpoint(ctx, &w.session)
		from.Parts = append(from.Parts, model.FollowsChanged(from.User))
		w.follows, err = view.followed()
	}
	return w, from, err
}

// define fills in the i-th feed, and adds what its subject's meaning depends on to the parts.
func (w *Watcher) define(ctx context.Context, i int, watch Watch, from *Sources) ([]model.List, error) {
	switch {
	case watch.Feed == Tag:
		watch.Subject = string(model.TagList(watch.Subject))
	case watch.Feed == Author:
		// An id gets another number only after an erasure. Its account also changes with every block.
		account, _, err := w.reader.accounts.Get(ctx, watch.Subject)
		if err != nil {
			return nil, err
		}
		if from.Parts = append(from.Parts, model.StandingChanged(account.Num)); account.Num == 0 {
			from.Parts = append(from.Parts, model.AccountChanged(watch.Subject))
		}
	case watch.Subject != "":
		from.Parts = append(from.Parts, tier.Invalidate(model.TopicSpaceNums, watch.Subject))
	}
	view := w.reader.viewpoint(ctx, &w.session)
	def, err := view.define(watch.Feed, watch.Subject, 0)
	if err != nil {
		return nil, err
	}
	w.feeds[i] = watchedFeed{def.admits, view.memberOf, watch.Feed, view.withoutPowers}
	if def.guard != nil && !w.Sees(&WatchedPost{def.guard.access, def.guard.standing}) {
		return nil, nil
	}
	return def.lists, nil
}

// viewpoint needs no context, as it has the follows.
func (w *Watcher) viewpoint() viewpoint {
	return viewpoint{session: &w.session, follows: w.follows, hasFollows: true}
}

// Sees reports whether the viewer may read a post by its id.
func (w *Watcher) Sees(post *WatchedPost) bool {
	view := w.viewpoint()
	visible, _ := view.sees(post.access, post.standing) // Only a lookup can fail.
	return visible
}

// SeesComment reports whether a comment is shown with its text, to a viewer who may see its post.
func (w *Watcher) SeesComment(comment WatchedComment) bool {
	view := w.viewpoint()
	comment.standing.Blocked = w.session.blocked(comment.author) && !view.moderates(comment.space)
	return comment.published && !comment.standing.HidesComments()
}

// Gains reports whether an arrival in one of the i-th feed's lists puts a post in that feed.
func (w *Watcher) Gains(i int, a *Arrival) bool {
	f := &w.feeds[i]
	// As with pages, the verdict for everyone holds for a viewer who doesn't block the author.
	if !f.feed.personal() && a.before == nil && !w.session.blocked(a.now.access.Author) {
		shared := &a.shared[f.feed]
		if !shared.made {
			shared.made, shared.gains = true, new(Watcher).gains(f, a)
		}
		if shared.gains {
			return true
		}
	}
	return w.gains(f, a)
}

func (w *Watcher) gains(f *watchedFeed, a *Arrival) bool {
	view := w.viewpoint()
	view.memberOf, view.withoutPowers = f.memberOf, f.withoutPowers
	belongs := func(post *WatchedPost) bool {
		if post == nil || !f.admits(post.access, post.standing) {
			return false
		}
		visible, _ := view.sees(post.access, post.standing) // Only a lookup can fail.
		return visible
	}
	return belongs(&a.now) && belongs(a.after) && !belongs(a.before)
}

// Unread is the number of the viewer's unread notifications.
func (w *Watcher) Unread(ctx context.Context) (int, error) {
	var read Read
	if err := w.reader.Begin(ctx, &read, time.Now(), tier.Position{}); err != nil {
		return 0, err
	}
	read.session = w.session
	return read.Unread()
}

// Size is about the bytes that the Watcher keeps alive.
func (w *Watcher) Size() int {
	const perFeed = 2 * int(unsafe.Sizeof(watchedFeed{})) // with its function
	size := int(unsafe.Sizeof(*w)) + len(w.feeds)*perFeed + cap(w.follows)*int(unsafe.Sizeof(model.Follow{}))
	if account := w.session.account; account != nil {
		size += w.session.caller.Size() + int(unsafe.Sizeof(*account)) + 8*cap(account.Blocks) + cap(account.Memberships)*int(unsafe.Sizeof(model.Membership{}))
	}
	return size
}
