package write

import (
	"cmp"
	"context"
	"math"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/tier"
)

// chunkReports is how many reports one write closes. Each has four or five entries.
const chunkReports = chunkRows / 2

// caseEvent is a case that changes. One that is zero, or has nothing left to count, has no row.
type caseEvent struct{ before, after model.Case }

func (e caseEvent) derive(s *state) {
	if e.before == e.after {
		return
	}
	thing := cmp.Or(e.after.Thing, e.before.Thing)
	if e.after.Open == 0 && e.after.Closing == 0 {
		s.Cases.Delete(thing)
	} else {
		s.Cases.Put(thing, e.after)
	}
	s.moveEntries(e.before.Places(), e.after.Places())
	s.Emit(model.CaseChanged(thing))
}

// wantToClose wants a case's reports, if one write can close them all.
func (s *state) wantToClose(about model.Case) {
	if about.Open > 0 && about.Open <= chunkReports && about.Closing == 0 {
		s.ListedReports.Want(model.CaseReportList(about.Thing))
	}
}

// closeCase closes a case's reports if wantToClose loaded them. A larger case is only marked as closing:
// its reports stop counting at once, and a job closes them. So the write is short however many there are.
func (s *state) closeCase(about model.Case) (events []event) {
	if about.Open == 0 {
		return nil
	}
	some, _, _ := s.ListedReports.Peek(model.CaseReportList(about.Thing))
	for _, r := range some {
		events = append(events, s.closeReport(r, true)...)
	}
	return append(events, rowEvent(func(s *state) {
		if before, _ := s.Cases.Get(about.Thing); before.Open > 0 {
			caseEvent{before, model.Case{Subject: before.Subject, Closing: s.nextTime()}}.derive(s)
		}
		s.recordReport(model.ReportUpdated, about.Subject)
	}))
}

// closeChunk closes some of the reports that closeCase left, or notes that none is left.
func (w *Writer) closeChunk(ctx context.Context, closing model.Case) error {
	left, err := w.store.ReportsIn(ctx, model.CaseReportList(closing.Thing), &model.Entry{Rank: closing.Closing, ID: math.MaxInt64}, chunkReports)
	if err != nil {
		return err
	} else if len(left) > 0 {
		return w.runChunk(ctx, forEach(left, (*state).wantReportRow, func(s *state, r model.Report) []event { return s.closeReport(r, true) }))
	}
	return w.runChunk(ctx, forEach([]int64{closing.Thing}, func(s *state, thing int64) { s.Cases.Want(thing) }, func(s *state, thing int64) []event {
		before, _ := s.Cases.Get(thing)
		return eventIf(before.Closing == closing.Closing, caseEvent{before, model.Case{Subject: before.Subject, Open: before.Open}})
	}))
}

// closeFiled closes the reports that a suspended user filed. It returns the position of its last write,
// or the given one if it wrote nothing. Only earlier releases and imports leave more than one chunk.
func (w *Writer) closeFiled(ctx context.Context, c *model.Caller, reporter int64, position tier.Position) (tier.Position, error) {
	for {
		reading, cancel := context.WithTimeout(ctx, writeTimeout)
		some, err := w.store.ReportsIn(reading, model.FiledList(reporter), nil, chunkReports)
		cancel()
		if err != nil || len(some) == 0 {
			return position, outage(err)
		}
		position, err = w.do(ctx, c, rule[none]{
			removal: true,
			load: func(s *state, _ store.User) {
				for _, r := range some {
					s.wantReportRow(r)
					s.Profiles.Want(r.Author)
				}
			},
			decide: func(s *state, _ actor) (_ none, events []event, _ error) {
				for _, r := range some {
					events = append(events, s.closeReport(r, false)...)
				}
				return none{}, events, nil
			},
		})
		if err != nil || len(some) < chunkReports {
			return position, err
		}
	}
}
