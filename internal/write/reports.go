package write

import (
	"cmp"
	"context"
	"strings"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/tier"
)

var errReportLimit = model.PastLimit(model.ReasonReportLimit, "", model.MaxOpenReports, "a user can have at most %d open reports", model.MaxOpenReports)

// Report files the caller's complaint about a thing that they can see, or could but for a block. It
// keeps a copy of the text. A second one adds its reason to the first, and reopens that.
func (w *Writer) Report(ctx context.Context, c *model.Caller, thing int64, reason string) (tier.Position, error) {
	if strings.TrimSpace(reason) == "" {
		return tier.Position{}, model.Invalid(model.ReasonRequired, "reason", "reason is required")
	}
	if err := model.CheckText("reason", reason, model.MaxReason); err != nil {
		return tier.Position{}, err
	}
	return w.do(ctx, c, rule[none]{
		load: func(s *state, me store.User) {
			t := s.wantToReport(me, thing)
			s.Notifications.Want(model.NoteFollowBlocked.For(me.Num, t.head.Author))
			s.ListSizes.Want(model.FiledList(me.Num))
			s.wantText(thing)
		},
		decide: func(s *state, me actor) (none, []event, error) {
			t, err := s.visibleTarget(me, thing, true)
			if err != nil {
				return none{}, nil, err
			}
			before, filed := s.Reports.Get(store.ReportKey{Thing: thing, Reporter: me.Num})
			if (!filed || before.Closed != 0) && s.listSize(model.FiledList(me.Num)) >= model.MaxOpenReports {
				return none{}, nil, errReportLimit
			}
			text := s.text(thing)
			after := model.Report{ID: before.ID, Time: before.Time, Subject: t.Subject, Reporter: me.Num, Version: before.Version, LaterVersion: text.Version}
			after.Reason = addReason(before.Reason, reason)
			if about, _ := s.Cases.Get(thing); after == before && about.Holds(&before) {
				return none{}, nil, nil
			}
			after.Time = s.nextTime()
			if !filed {
				after.ID, after.Version = after.Time, text.Version
			}
			// A version that was not loaded is one that this batch has made.
			_, kept, _ := s.CopyKeys.Peek(text.CopyKey)
			return none{}, []event{reportEvent{before: ifElse(filed, &before, nil), after: &after, copies: ifElse(kept, nil, []store.Copy{text})}}, nil
		},
	})
}

// addReason leaves out a repeat. Past the limit, the oldest reasons make room.
func addReason(reasons, reason string) string {
	if reasons == "" {
		return reason
	} else if strings.Contains("\n"+reasons+"\n", "\n"+reason+"\n") {
		return reasons
	}
	all := []rune(reasons + "\n" + reason)
	return string(all[max(len(all)-model.MaxReasons, 0):])
}

func (s *state) wantToReport(me store.User, thing int64) target {
	t, _ := s.wantTarget(me, thing)
	s.Reports.Want(store.ReportKey{Thing: thing, Reporter: me.Num})
	s.Cases.Want(thing)
	return t
}

// wantText wants a thing's text, and whether a copy of that is kept.
func (s *state) wantText(thing int64) {
	if thing < 0 {
		if c, found := s.Comments.Want(model.CommentThing(thing)); found {
			s.CopyKeys.Want(model.CopyKey{Thing: thing, Version: c.EditTime})
		}
	} else if p, found := s.Posts.Want(thing); found {
		s.wantBody(p)
		s.CopyKeys.Want(model.CopyKey{Thing: thing, Version: textVersion(p)})
	}
}

// textVersion names what a post says now. A draft's edits leave its EditTime alone.
func textVersion(p model.Post) int64 { return ifElse(p.Draft, p.Revision, p.EditTime) }

// text gives what a thing that exists says now.
func (s *state) text(thing int64) store.Copy {
	if thing < 0 {
		c, _ := s.Comments.Get(model.CommentThing(thing))
		return store.Copy{CopyKey: model.CopyKey{Thing: thing, Version: c.EditTime}, Text: model.Text{Content: c.Content}}
	}
	p, _ := s.Posts.Get(thing)
	return store.Copy{CopyKey: model.CopyKey{Thing: thing, Version: textVersion(p)}, Text: model.Text{Title: p.Title, Description: p.Description, Content: s.bodyOf(p)}}
}

func (s *state) wantReportRow(r model.Report) {
	s.Reports.Want(store.KeyOfReport(r))
	s.Cases.Want(r.Thing)
}

// closeReport gives the event that closes a report, unless that has changed since it was read.
// The report must have been wanted, or else read under this lock.
func (s *state) closeReport(r model.Report, quiet bool) []event {
	current, _, known := s.Reports.Peek(store.KeyOfReport(r))
	closed := r
	closed.Closed = s.now.UnixMicro()
	return eventIf((!known || current == r) && r.Closed == 0, reportEvent{before: &r, after: &closed, quiet: quiet})
}

func removeReports(reports []model.Report) *command {
	return forEach(reports, (*state).wantReportRow, func(s *state, r model.Report) []event {
		current, _ := s.Reports.Get(store.KeyOfReport(r))
		return eventIf(current == r, reportEvent{before: &r})
	})
}

// reportEvent is a report that is filed (before is nil), changed, or removed (after is nil). Its case
// must have been loaded.
type reportEvent struct {
	before, after *model.Report
	// copies are those of its texts that are not yet kept.
	copies []store.Copy
	// quiet stores no event, since its case has one.
	quiet bool
}

func (e reportEvent) derive(s *state) {
	r := cmp.Or(e.after, e.before)
	if e.after == nil {
		s.Reports.Delete(store.KeyOfReport(*r))
	} else {
		s.Reports.Put(store.KeyOfReport(*r), *r)
	}
	s.moveEntries(e.before.Places(), e.after.Places())
	s.Emit(model.ReportChanged(r.ID))
	e.keepCopies(s)

	before, _ := s.Cases.Get(r.Thing)
	after, opened := before, delta(before.Holds(e.before), before.Holds(e.after))
	after.Open += opened
	if before.Holds(e.after) {
		after.Subject = r.Subject
	}
	caseEvent{before, after}.derive(s)
	if !e.quiet && e.after != nil {
		s.recordReport(ifElse(e.before == nil, model.ReportCreated, model.ReportUpdated), r.Subject)
	}
}

func (e reportEvent) keepCopies(s *state) {
	for _, text := range e.copies {
		s.Copies.Put(text.CopyKey, text)
		s.CopyKeys.Put(text.CopyKey, text.CopyKey)
		s.Emit(model.CopyChanged(text.CopyKey))
	}
	if e.before == nil {
		return
	}
	for _, key := range e.before.Copies() {
		if e.after == nil || key.Version != e.after.Version && key.Version != e.after.LaterVersion {
			s.ReleasedCopies[key] = true
			s.Emit(model.CopyChanged(key))
		}
	}
}

func (s *state) recordReport(kind model.EventType, about model.Subject) {
	recorded := s.eventAbout(kind, about.Thing)
	recorded.Post, recorded.Comment = about.Post, about.Comment()
	if author, loaded, _ := s.Profiles.Peek(about.Author); loaded {
		recorded.Author = author.ID
	}
	s.record(recorded)
}
