package feed

import (
	"context"

	"github.com/tierfeed/tierfeed/internal/model"
)

// These are looked up once, and then judged by any number of Watchers.

// WatchedPost is what decides who may see a post.
type WatchedPost struct {
	access   model.Access
	standing model.Standing
}

// WatchedPosts looks up some posts. Nobody sees one that is missing.
func (r *Reader) WatchedPosts(ctx context.Context, ids []int64) ([]WatchedPost, error) {
	cards, found, err := r.cards.GetEach(ctx, ids)
	if err != nil {
		return nil, err
	}
	var authors, spaces []int64
	for i, post := range cards {
		if found[i] {
			authors, spaces = appendNamed(authors, spaces, post.Access)
		}
	}
	view := r.viewpoint(ctx, new(session))
	if err := view.loadStandings(authors, spaces); err != nil {
		return nil, err
	}
	posts := make([]WatchedPost, len(ids))
	for i, post := range cards {
		if posts[i].standing = guardMissing(nil).standing; found[i] {
			posts[i] = WatchedPost{post.Access, view.standingOf(post.Access)}
		}
	}
	return posts, nil
}

// WatchedCounts looks up some posts' counts, whoever may see them.
func (r *Reader) WatchedCounts(ctx context.Context, ids []int64) ([]model.Counts, error) {
	counts, _, err := r.counts.GetEach(ctx, ids)
	return counts, err
}

// Arrival is a change to a post's entry in one list. It is not safe for concurrent use.
type Arrival struct {
	// before is nil if the list lacked the post. It may have changed again by now.
	before, after *WatchedPost
	now           WatchedPost
	// shared holds the verdicts for everyone that have been made, by the kind of feed.
	shared [Mine]struct{ made, gains bool }
}

// Arrival takes a post's entries before and after a commit. The first has no mark if there was none.
func (r *Reader) Arrival(ctx context.Context, before, after model.Entry) (*Arrival, error) {
	now, err := r.WatchedPosts(ctx, []int64{after.ID})
	if err != nil {
		return nil, err
	}
	a := &Arrival{now: now[0]}
	if a.after, err = r.entryAsPost(ctx, after); err == nil && before.Mark != 0 {
		a.before, err = r.entryAsPost(ctx, before)
	}
	return a, err
}

func (r *Reader) entryAsPost(ctx context.Context, entry model.Entry) (*WatchedPost, error) {
	access := model.AccessOf(entry)
	standing, err := r.standingOf(ctx, access)
	return &WatchedPost{access, standing}, err
}

// WatchedComment is what decides who is shown a comment, beside its post.
type WatchedComment struct {
	published     bool
	author, space int64
	standing      model.Standing
}

// WatchedComment looks up a comment.
func (r *Reader) WatchedComment(ctx context.Context, id int64) (WatchedComment, error) {
	card, found, err := r.comments.Get(ctx, id)
	if !found {
		return WatchedComment{}, err
	}
	post, found, err := r.cards.Get(ctx, card.Post)
	if !found {
		return WatchedComment{}, err
	}
	standing, err := r.standing(ctx, card.Author)
	return WatchedComment{card.State == model.CommentPublic, card.Author, post.Access.Space, standing}, err
}

// Preload fetches together what [Reader.Arrival] and [Reader.WatchedComment] would fetch one by one.
func (r *Reader) Preload(ctx context.Context, posts, comments []int64) error {
	if _, err := r.WatchedPosts(ctx, posts); err != nil {
		return err
	}
	cards, err := r.comments.GetMany(ctx, comments)
	if err == nil {
		_, err = r.standings.GetMany(ctx, keysOf(cards, func(card *commentCard) int64 { return card.Author }))
	}
	return err
}

// SpaceOpen reports whether anyone may read a space.
func (r *Reader) SpaceOpen(ctx context.Context, id string) (bool, error) {
	view := r.viewpoint(ctx, new(session))
	_, gate, err := view.spaceByID(id)
	if err != nil {
		return false, err
	}
	return view.sees(gate.access, gate.standing)
}
