package feed

import "github.com/tierfeed/tierfeed/internal/model"

// shownReports is how many of its reports a case brings with it.
const shownReports = 5

// Case is a thing with its open reports, as answers give it.
type Case struct {
	Subject
	OpenCount int64    `json:"openCount"`
	Reports   []Report `json:"reports"`

	thing int64
}

// CasePage is a page of cases, with the number of all.
type CasePage struct {
	Page[Case]
	OpenCount int64 `json:"openCount"`
}

// Cases answers a moderator the things that have open reports, those with the most first.
func (r *Read) Cases(paging Paging) (page CasePage, err error) {
	def, err := r.moderated(model.CaseList)
	if err != nil {
		return page, err
	}
	view := r.viewpoint()
	page.Page, err = view.casePage(def, paging)
	if paging.Size = fittingCases(page.Items); err == nil && paging.Size < len(page.Items) {
		page.Page, err = view.casePage(def, paging)
	}
	if err == nil {
		page.OpenCount, err = view.countCases(def.lists)
	}
	return page, err
}

func (v *viewpoint) casePage(def definition, paging Paging) (Page[Case], error) {
	page, err := listPage(v, sourceOf(v.cases), def, "cases", paging)
	if err != nil {
		return page, err
	}
	return page, v.addReports(page.Items)
}

// fittingCases counts the cases up to and including the one whose texts reach maxPageText.
func fittingCases(cases []Case) int {
	size := 0
	for i, c := range cases {
		size += c.Current.size()
		for _, report := range c.Reports {
			size += report.Copy.size() + report.LaterCopy.size()
		}
		if size >= maxPageText {
			return i + 1
		}
	}
	return len(cases)
}

func (v *viewpoint) cases(entries []model.Entry) ([]*Case, error) {
	cases, _, err := v.reader.cases.GetEach(v.ctx, idsOf(entries))
	if err != nil {
		return nil, err
	}
	subjects, err := v.subjects(keysOf(cases, func(c model.Case) model.Subject { return c.Subject }))
	items := make([]*Case, len(subjects))
	for i, s := range subjects {
		if s != nil && cases[i].Open > 0 {
			items[i] = &Case{Subject: *s, OpenCount: cases[i].Open, thing: cases[i].Thing}
		}
	}
	return items, err
}

func (v *viewpoint) addReports(cases []Case) error {
	entries, err := v.heads(keysOf(cases, func(c Case) model.List { return model.CaseReportList(c.thing) }), shownReports)
	if err != nil {
		return err
	}
	found, err := v.openReports(entries)
	if err != nil {
		return err
	}
	var reports []Report
	for _, report := range found {
		if report != nil {
			reports = append(reports, *report)
		}
	}
	if err := v.addCopies(reports, maxListedText); err != nil {
		return err
	}
	for i := range cases {
		for ; len(reports) > 0 && reports[0].report.Thing == cases[i].thing; reports = reports[1:] {
			cases[i].Reports = append(cases[i].Reports, reports[0])
		}
	}
	return nil
}

// countCases has to walk a space's list, so as to leave out its moderator's own text. It stops at [MaxDepth].
func (v *viewpoint) countCases(lists []model.List) (count int64, err error) {
	if v.session.moderator {
		count, _, err = v.reader.listSizes.Get(v.ctx, lists[0])
		return count, err
	}
	entries, err := firstOf(v.reader.lists.Walk(v.ctx, nil, lists...), MaxDepth)
	for _, entry := range entries {
		if int64(entry.Mark) != v.session.num() {
			count++
		}
	}
	return count, err
}
