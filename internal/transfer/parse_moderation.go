package transfer

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/internal/transfer/jsonl"
)

func (p parser) report(r *row, record *store.Record) {
	thing(r, record)
	record.User, record.Target, record.Space = r.userID(fieldUser), r.optionalUserID(fieldAuthor), r.spaceID(fieldSpace)
	record.Text, record.Time = r.reason(model.MaxReasons), r.time(fieldTime, p.latest)
	report := &store.ReportRecord{
		ID: r.optionalID(fieldID), Closed: r.optionalTime(fieldCloseTime, p.latest), Copy: copyIn(r, fieldCopy), LaterCopy: copyIn(r, fieldLaterCopy),
	}
	switch closed := r.choice(fieldStatus, "open", "closed") == 1; {
	case report.ID > p.latest:
		r.refuse(fieldID, "but must be no more than the present Unix time in microseconds, from which later reports take theirs")
	case report.LaterCopy != nil && report.Copy == nil:
		r.check(errors.New("a report with a laterCopy needs a copy"))
	case r.has(fieldCloseTime) && r.has(fieldStatus) && !closed:
		r.check(errors.New("an open report has no closeTime"))
	case closed || r.has(fieldCloseTime):
		report.Closed = max(cmp.Or(report.Closed, p.latest-clockSlack.Microseconds()), 1)
	}
	record.Report = report
}

func copyIn(r *row, f field) *model.Text {
	if !r.has(f) {
		return nil
	}
	var text jsonl.Copy
	if json.Unmarshal([]byte(r.object(f)), &text, json.RejectUnknownMembers(true)) != nil {
		r.refuse(f, "but must be a JSON object with only the strings title, description and content")
	} else if err := (model.Fields{Title: &text.Title, Description: &text.Description, Content: &text.Content}).Check(); err != nil {
		r.check(fmt.Errorf("in %s, %w", f, err))
	}
	return (*model.Text)(&text)
}

func (p parser) act(r *row, record *store.Record) {
	r.require(fieldAction)
	r.require(fieldTime)
	actions := []string{
		string(model.ActTakeDown), string(model.ActRestore), string(model.ActDismiss), string(model.ActPin), string(model.ActUnpin),
		string(model.ActEdit), string(model.ActSuspend), string(model.ActLift), string(model.ActEditUser), string(model.ActErase),
		string(model.ActPutSpace), string(model.ActDeleteSpace), string(model.ActPutMember), string(model.ActRemoveMember),
	}
	record.Act = &model.Act{Action: model.Action(actions[r.choice(fieldAction, actions...)]), UserHash: erasureHash(r)}
	record.Time, record.User, record.Target = r.time(fieldTime, p.latest), r.optionalUserID(fieldActor), r.optionalUserID(fieldUser)
	record.PostID, record.CommentID, record.Space = r.optionalID(fieldPost), r.optionalID(fieldComment), r.spaceID(fieldSpace)
	record.Text = r.reason(model.MaxReason)
}
