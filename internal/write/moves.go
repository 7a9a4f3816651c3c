package write

import (
	"context"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

// The reports and takedowns under a post are listed for the moderators of its space, and follow it
// to another. There may be any number, so a job moves them. Until then the old space's moderators
// have already lost sight of them, since readers judge by where the post is now.

// moveCase gives the events that move a post's own case to a space at once, and queue the rest for the job.
func (s *state) moveCase(post, space int64) []event {
	before, found := s.Cases.Get(post)
	after := before
	after.Space = space
	move := model.Entry{Rank: -s.nextTime(), ID: post, Mark: uint64(space)}
	return append(eventIf(found, caseEvent{before, after}), rowEvent(func(s *state) { s.Entries.Add(model.MovedList, move) }))
}

// finishMove moves the reports and takedowns under the post that an entry of [model.MovedList] names.
func (w *Writer) finishMove(ctx context.Context, move model.Entry) error {
	comments, err := w.store.ModeratedComments(ctx, move.ID)
	if err != nil {
		return err
	}
	space := int64(move.Mark)
	if err := w.moveReports(ctx, move.ID, space); err != nil {
		return err
	}
	for _, c := range comments {
		if err := w.moveReports(ctx, c.Thing(), space); err != nil {
			return err
		}
		if c.State == model.CommentDown {
			if err := w.runChunk(ctx, moveTakedown(c.ID, space)); err != nil {
				return err
			}
		}
	}
	return w.runChunk(ctx, change(func(s *state) { s.Entries.Remove(model.MovedList, move) }))
}

// moveReports moves a thing's reports, and with the open ones its case.
func (w *Writer) moveReports(ctx context.Context, thing, space int64) error {
	for after := (store.ReportKey{Thing: thing}); ; {
		some, err := w.store.ReportsAfter(ctx, after, chunkReports)
		if err != nil || len(some) == 0 {
			return err
		}
		after = store.KeyOfReport(some[len(some)-1])
		if err := w.runChunk(ctx, forEach(some, (*state).wantReportRow, func(s *state, r model.Report) []event {
			before, found := s.Reports.Get(store.KeyOfReport(r))
			moved := before
			moved.Space = space
			return eventIf(found && moved != before, reportEvent{before: &before, after: &moved})
		})); err != nil {
			return err
		}
	}
}

func moveTakedown(comment, space int64) *command {
	return forEach([]int64{comment}, (*state).wantWholeComment, func(s *state, id int64) []event {
		before, _ := s.Comments.Get(id)
		after := before
		after.Takedown.Space = space
		return eventIf(before.State == model.CommentDown, commentEvent{&before, &after})
	})
}
