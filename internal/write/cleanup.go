package write

import (
	"cmp"
	"context"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

// Nothing can be added to an erased user or a deleted post. So what is left of them is found without
// the lock, and only removed under it.

// CleanUpNow removes all that is left of erased users, deleted posts and deleted spaces, and finishes
// closing cases, recounting spaces and moving reports. It leaves the deletion of blobs to the sweep, which it wakes.
func (w *Writer) CleanUpNow(ctx context.Context) error {
	for {
		erased, erasedErr := w.store.BeingErased(ctx)
		purges, purgesErr := w.store.Purges(ctx, chunkRows)
		cases, casesErr := w.store.ClosingCases(ctx)
		spaces, spacesErr := w.store.UnsettledSpaces(ctx)
		moves, movesErr := w.store.Top(ctx, model.MovedList, chunkRecords)
		if err := cmp.Or(erasedErr, purgesErr, casesErr, spacesErr, movesErr); err != nil || len(erased)+len(purges)+len(cases)+len(spaces)+len(moves) == 0 {
			return err
		}
		// In turn, so that a user with much to remove doesn't keep the others waiting.
		if err := cmp.Or(
			each(ctx, erased, w.eraseChunk), w.purgeChunk(ctx, purges), each(ctx, cases, w.closeChunk),
			each(ctx, spaces, w.finishSpaceChange), each(ctx, moves, w.finishMove),
		); err != nil {
			return err
		}
		w.sweepSoon.fire()
	}
}

// purgeChunk removes some of what refers to deleted posts, and ends the purges that have nothing left.
func (w *Writer) purgeChunk(ctx context.Context, purges []store.Purge) error {
	db := w.store
	var done []int64
	for _, p := range purges {
		finished, err := w.removeChunk(ctx,
			removing(func() ([]store.Upload, error) { return db.UploadsFor(ctx, p.Author, p.Post, chunkRecords) }, discardUploads),
			removing(func() ([]store.Reaction, error) { return db.ReactionsTo(ctx, []int64{p.Num}, chunkRows) }, removeReactions),
			func() (*command, error) { return w.nextComments(ctx, p.Post) },
		)
		if err != nil {
			return err
		}
		if finished {
			done = append(done, p.Post)
		}
	}
	if len(done) == 0 {
		return nil
	}
	return w.runChunk(ctx, change(func(s *state) {
		for _, id := range done {
			s.Purges.Delete(id)
		}
	}))
}

// nextComments returns the next step in removing a deleted post's comments: the reactions to some of
// them, and once those are gone the comments themselves. It is nil if none is left.
func (w *Writer) nextComments(ctx context.Context, post int64) (*command, error) {
	comments, err := w.store.CommentsOn(ctx, post, chunkRows/2)
	if err != nil || len(comments) == 0 {
		return nil, err
	}
	reactions, err := w.store.ReactionsTo(ctx, distinct(comments, func(c model.Comment) int64 { return c.Num }), chunkRows)
	if err != nil || len(reactions) > 0 {
		return removeReactions(reactions), err
	}
	return removeComments(func(*model.Comment) *model.Comment { return nil })(comments), nil
}

// eraseChunk removes some of an erased user's records, or the user's own row once none are left.
func (w *Writer) eraseChunk(ctx context.Context, user int64) error {
	db := w.store
	top := func(list model.List, limit int) func() ([]model.Entry, error) {
		return func() ([]model.Entry, error) { return db.Top(ctx, list, limit) }
	}
	outward := func(other int64) store.Pair { return store.Pair{Actor: user, Target: other} }
	inward := func(other int64) store.Pair { return store.Pair{Actor: other, Target: user} }
	finished, err := w.removeChunk(ctx,
		removing(func() ([]store.Upload, error) { return db.UploadsOf(ctx, user, chunkRecords) }, discardUploads),
		removing(top(model.AuthorList(user), chunkRecords), removePosts),
		removing(top(model.DraftList(user), chunkRecords), removePosts),
		removing(func() ([]model.Comment, error) { return db.CommentsBy(ctx, user, chunkRows/2) }, removeComments(withoutAuthor)),
		removing(func() ([]model.Report, error) { return db.ReportsAgainst(ctx, user, chunkRecords) }, removeReports),
		removing(top(model.FollowingList(user), chunkRows/2), removeFollows(outward)),
		removing(top(model.RequestedList(user), chunkRows/2), removeFollows(outward)),
		removing(top(model.FollowerList(user), chunkRows/2), removeFollows(inward)),
		removing(top(model.RequestList(user), chunkRows/2), removeFollows(inward)),
		removing(top(model.JoinedList(user), chunkRows/2), removeMembers(outward)),
		removing(func() ([]model.Notification, error) { return db.NotificationsOf(ctx, user, chunkRows) }, removeNotifications(func(*state, model.Notification) bool { return true })),
		removing(func() ([]store.Pair, error) { return db.BlocksAround(ctx, user, chunkRows/2) }, removeBlocks),
		removing(func() ([]store.Reaction, error) { return db.ReactionsBy(ctx, user, chunkRows) }, removeReactions),
		removing(func() ([]model.Report, error) { return db.ReportsBy(ctx, user, chunkRecords) }, removeReports),
		removing(func() ([]store.ReceiptKey, error) { return db.ReceiptsOf(ctx, user, chunkRows) }, removeReceipts(func(*state, store.Receipt) bool { return true })),
	)
	if !finished {
		return err
	}
	return w.runChunk(ctx, change(func(s *state) {
		s.Profiles.Delete(user)
		s.Totals.Delete(user)
		s.Emit(model.StandingChanged(user))
	}))
}
