package feed

import (
	"cmp"
	"math"
	"strconv"

	"github.com/tierfeed/tierfeed/internal/model"
)

// Report is a report as answers give it.
type Report struct {
	ID        ID       `json:"id"`
	PostID    ID       `json:"postId"`
	CommentID ID       `json:"commentId"`
	AuthorID  Nullable `json:"authorId"`
	// UserID is the reporter's, which a space's moderator doesn't get.
	UserID    Nullable `json:"userId"`
	Reason    string   `json:"reason"`
	Time      string   `json:"time"`
	Status    string   `json:"status"`
	Copy      *Text    `json:"copy"`
	LaterCopy *Text    `json:"laterCopy"`

	report model.Report
}

// reports leaves out those by or about an erased user, which are removed only later. The copies are
// left to addCopies, so that passing over a report doesn't load them.
func (v *viewpoint) reports(entries []model.Entry) ([]*Report, error) {
	r := v.reader
	reports, _, err := r.reports.GetEach(v.ctx, idsOf(entries))
	if err != nil {
		return nil, err
	}
	// A report that is gone names user 0, who doesn't exist.
	authors := r.authors.Want(keysOf(reports, func(r model.Report) int64 { return r.Author }))
	reporters := r.authors.Want(keysOf(reports, func(r model.Report) int64 { return r.Reporter }))
	posts := r.cards.Want(keysOf(reports, func(r model.Report) int64 { return r.Post }))
	cases := r.cases.Want(keysOf(reports, func(r model.Report) int64 { return r.Thing }))
	if err := r.cache.Fetch(v.ctx, authors, reporters, posts, cases); err != nil {
		return nil, err
	}
	items := make([]*Report, len(reports))
	for i, report := range reports {
		item := &Report{
			ID: ID(report.ID), PostID: ID(report.Post), CommentID: ID(report.Comment()), AuthorID: idOf(authors.Value(i)), UserID: idOf(reporters.Value(i)),
			Reason: report.Reason, Time: model.FormatTime(report.Time), Status: "closed", report: report,
		}
		if post, _ := posts.Value(i); item.AuthorID == "" || item.UserID == "" || !v.judges(report.Subject, post) {
			continue
		}
		if about, _ := cases.Value(i); about.Holds(&report) {
			item.Status = "open"
		}
		if items[i] = item; !v.session.moderator {
			item.UserID = ""
		}
	}
	return items, nil
}

// openReports leaves out those too that a job is about to close.
func (v *viewpoint) openReports(entries []model.Entry) ([]*Report, error) {
	items, err := v.reports(entries)
	for i, item := range items {
		if item != nil && item.Status != "open" {
			items[i] = nil
		}
	}
	return items, err
}

// addCopies gives a report whose copy is missing, as from an earlier release, an empty one.
func (v *viewpoint) addCopies(reports []Report, limit int) error {
	var keys []model.PackedPair
	for _, r := range reports {
		both := r.report.Copies()
		keys = append(keys, both[0].Packed(), both[1].Packed())
	}
	copies, _, err := v.reader.copies.GetEach(v.ctx, keys)
	if err != nil {
		return err
	}
	for i := range reports {
		first, last := copies[2*i].Text, copies[2*i+1].Text
		if reports[i].Copy = showText(first, limit); last != first {
			reports[i].LaterCopy = showText(last, limit)
		}
	}
	return nil
}

// ReportPage is a page of reports, newest first.
type ReportPage struct {
	Page[Report]
	Number  int  `json:"page"`
	Size    int  `json:"size"`
	HasMore bool `json:"hasMore"`
}

// Reports answers a moderator a page of the open reports, or the closed. A cursor is the time of the last one shown.
func (r *Read) Reports(open bool, paging Paging) (ReportPage, error) {
	def, err := r.moderated(func(space int64) model.List { return model.ReportList(space, open) })
	if err != nil {
		return ReportPage{}, err
	}
	paging.normalise()
	var from cursor
	if paging.Cursor != "" {
		last, err := strconv.ParseInt(paging.Cursor, 36, 64)
		if err != nil || last <= 0 {
			return ReportPage{}, ErrBadCursor
		}
		from = cursor{kind: downward, after: model.Entry{Rank: last, ID: math.MinInt64}}
	}
	view := r.viewpoint()
	source := sourceOf(view.reports)
	if open {
		source.items = view.openReports
	}
	found, err := selectPage(&view, source, def, from, max(paging.Page-1, 0)*paging.Size, paging.Size)
	if err != nil {
		return ReportPage{}, err
	}
	page := ReportPage{Page: Page[Report]{Items: found.items}, Number: paging.Page, Size: paging.Size, HasMore: found.next != nil}
	if page.HasMore {
		page.Next = new(strconv.FormatInt(found.next.after.Rank, 36))
	}
	return page, view.addCopies(page.Items, maxListedText)
}

// Report answers a moderator one report, with the whole of its copies.
func (r *Read) Report(id int64) (Report, error) {
	if _, err := r.moderated(model.CaseList); err != nil {
		return Report{}, err
	}
	view := r.viewpoint()
	found, err := view.reports([]model.Entry{{ID: id}})
	if err != nil || found[0] == nil {
		return Report{}, cmp.Or(err, model.ErrNoReport)
	}
	one := []Report{*found[0]}
	err = view.addCopies(one, math.MaxInt)
	return one[0], err
}
