package write

import (
	"cmp"
	"context"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

// Nothing can be added to an erased user or a deleted post. So what is left of them is found without
// the lock, and only removed under it.

// A chunk takes about ten milliseconds, which is all that it holds up other writes for.
const (
	chunkRows = 256
	// chunkRecords is for posts and uploads, which may be large and have many rows.
	chunkRecords = 20
	chunkBytes   = 1 << 20
)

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

func each[T any](ctx context.Context, items []T, do func(context.Context, T) error) error {
	for _, item := range items {
		if err := do(ctx, item); err != nil {
			return err
		}
	}
	return nil
}

// A removal finds one chunk of one sort of record, and gives the command that removes it, or nil.
type removal func() (*command, error)

func removing[T any](find func() ([]T, error), remove func([]T) *command) removal {
	return func() (*command, error) {
		found, err := find()
		if err != nil || len(found) == 0 {
			return nil, err
		}
		return remove(found), nil
	}
}

// removeChunk runs the first of the removals that finds something, and reports if none did.
func (w *Writer) removeChunk(ctx context.Context, removals ...removal) (finished bool, err error) {
	for _, find := range removals {
		if cmd, err := find(); err != nil {
			return false, err
		} else if cmd != nil {
			return false, w.runChunk(ctx, cmd)
		}
	}
	return true, nil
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

// nextComments gives the command that removes some of a deleted post's comments, or first the reactions to them.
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
	follows := func(pair func(other int64) store.Pair) func([]model.Entry) *command {
		return func(entries []model.Entry) *command {
			return forEach(entries, func(s *state, e model.Entry) { s.Follows.Want(pair(e.ID)) }, func(s *state, e model.Entry) []event {
				follow, held := s.Follows.Get(pair(e.ID))
				return eventIf(held, followEvent{before: follow})
			})
		}
	}
	outward := func(other int64) store.Pair { return store.Pair{Actor: user, Target: other} }
	inward := func(other int64) store.Pair { return store.Pair{Actor: other, Target: user} }
	finished, err := w.removeChunk(ctx,
		removing(func() ([]store.Upload, error) { return db.UploadsOf(ctx, user, chunkRecords) }, discardUploads),
		removing(top(model.AuthorList(user), chunkRecords), removePosts),
		removing(top(model.DraftList(user), chunkRecords), removePosts),
		removing(func() ([]model.Comment, error) { return db.CommentsBy(ctx, user, chunkRows/2) }, removeComments(withoutAuthor)),
		removing(func() ([]model.Report, error) { return db.ReportsAgainst(ctx, user, chunkRecords) }, removeReports),
		removing(top(model.FollowingList(user), chunkRows/2), follows(outward)),
		removing(top(model.RequestedList(user), chunkRows/2), follows(outward)),
		removing(top(model.FollowerList(user), chunkRows/2), follows(inward)),
		removing(top(model.RequestList(user), chunkRows/2), follows(inward)),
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

// removePosts stops at a megabyte of text, which takes as long to delete as many short posts.
func removePosts(entries []model.Entry) *command {
	cmd := forEach(entries, func(s *state, e model.Entry) {
		s.Posts.Want(e.ID)
		s.Counts.Want(e.ID)
	}, nil)
	cmd.decide = func(s *state) (events []event, _ error) {
		var bytes int64
		for _, entry := range entries {
			if p, found := s.Posts.Get(entry.ID); found && bytes < chunkBytes {
				events, bytes = append(events, postEvent{before: &p}), bytes+p.BodySize
			}
		}
		return events, nil
	}
	return cmd
}

// upToChunkBytes returns the first items, up to the one that passes chunkBytes.
func upToChunkBytes[T any](items []T, size func(T) int64) []T {
	var bytes int64
	for i, item := range items {
		if bytes += size(item); bytes >= chunkBytes {
			return items[:i+1]
		}
	}
	return items
}

// discardUploads stops at a megabyte of staged text too.
func discardUploads(uploads []store.Upload) *command {
	uploads = upToChunkBytes(uploads, func(u store.Upload) int64 { return ifElse(u.State == store.UploadText, u.Size, 0) })
	return forEach(uploads, func(s *state, u store.Upload) { s.Uploads.Want(u.Key) }, func(s *state, u store.Upload) []event {
		current, found := s.Uploads.Get(u.Key)
		return eventIf(found, discard(current))
	})
}

func (s *state) wantReactionRow(r store.Reaction) {
	s.Reactions.Want(r.ReactionKey)
	s.wantCounts(r.Thing)
}

func removeReactions(reactions []store.Reaction) *command {
	return forEach(reactions, (*state).wantReactionRow, func(s *state, r store.Reaction) []event {
		current, held := s.Reactions.Get(r.ReactionKey)
		return eventIf(held, reactionEvent{Reaction: current})
	})
}

func removeBlocks(blocks []store.Pair) *command {
	return forEach(blocks, func(s *state, pair store.Pair) {
		s.Blocks.Want(pair)
		s.Profiles.Want(pair.Actor)
		s.Profiles.Want(pair.Target)
	}, func(s *state, pair store.Pair) []event {
		blocker, _ := s.Profiles.Get(pair.Actor)
		blocked, _ := s.Profiles.Get(pair.Target)
		blocker.Num, blocked.Num = pair.Actor, pair.Target
		_, held := s.Blocks.Get(pair)
		return eventIf(held, blockEvent{blocker: blocker.User, blocked: blocked.User})
	})
}

func removeReceipts(unwanted func(*state, store.Receipt) bool) func([]store.ReceiptKey) *command {
	return func(keys []store.ReceiptKey) *command {
		return forEach(keys, func(s *state, key store.ReceiptKey) { s.Receipts.Want(key) }, func(s *state, key store.ReceiptKey) []event {
			receipt, found := s.Receipts.Get(key)
			return eventIf(found && unwanted(s, receipt), rowEvent(func(s *state) { s.Receipts.Delete(key) }))
		})
	}
}
