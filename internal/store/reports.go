package store

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/tierfeed/tierfeed/internal/model"
)

// ReportKey names one user's report of one thing.
type ReportKey struct{ Thing, Reporter int64 }

// KeyOfReport returns a report's key.
func KeyOfReport(r model.Report) ReportKey { return ReportKey{r.Thing, r.Reporter} }

const (
	reportColumns = "made, updated, post, author, space, closed, version, later_version, reason"
	selectReports = "SELECT thing, reporter, " + reportColumns + " FROM tf_reports WHERE"
)

func reportFields(r *model.Report) []any {
	return []any{&r.Thing, &r.Reporter, &r.ID, &r.Time, &r.Post, &r.Author, &r.Space, &r.Closed, &r.Version, &r.LaterVersion, &r.Reason}
}

func reportIDSchema() schema[int64, model.Report] {
	return schema[int64, model.Report]{
		query: in(selectReports + " made"), keyArgs: appendValue[int64], fields: reportFields, keyOf: func(r model.Report) int64 { return r.ID },
	}
}

func reportSchema() schema[ReportKey, model.Report] {
	return schema[ReportKey, model.Report]{
		name: "tf_reports", key: "thing, reporter", columns: reportColumns, secondaryKey: true,
		keyArgs: func(args []any, k ReportKey) []any { return append(args, k.Thing, k.Reporter) },
		args: func(args []any, r model.Report) []any {
			return append(args, r.ID, r.Time, r.Post, r.Author, r.Space, r.Closed, r.Version, r.LaterVersion, r.Reason)
		},
		compare: func(a, b ReportKey) int { return comparePairs(Pair{a.Thing, a.Reporter}, Pair{b.Thing, b.Reporter}) },
		fields:  reportFields, keyOf: KeyOfReport,
	}
}

func listedReportSchema() schema[model.List, []model.Report] {
	type listed struct {
		list model.List
		model.Report
	}
	return schema[model.List, []model.Report]{
		query:   in("SELECT list, thing, reporter, " + reportColumns + " FROM tf_entries JOIN tf_reports ON made = id WHERE list"),
		keyArgs: func(args []any, list model.List) []any { return append(args, string(list)) },
		scan: func(found func(model.List, []model.Report)) func(row) error {
			lists := map[model.List][]model.Report{}
			return scanEach(func(r *listed) []any { return append([]any{(*string)(&r.list)}, reportFields(&r.Report)...) }, func(r listed) {
				lists[r.list] = append(lists[r.list], r.Report)
				found(r.list, lists[r.list])
			})
		},
	}
}

// Reports loads reports by id.
func (r reader) Reports(ctx context.Context, ids []int64) (map[int64]model.Report, error) {
	return fetch(ctx, r, reportIDSchema(), ids)
}

// ReportsIn returns the first reports of a list, from after a place if that is set.
func (r reader) ReportsIn(ctx context.Context, list model.List, after *model.Entry, limit int) ([]model.Report, error) {
	entries, err := r.Entries(ctx, []Range{{List: list, After: after, Limit: limit}})
	if err != nil {
		return nil, err
	}
	ids := make([]int64, len(entries[0]))
	for i, entry := range entries[0] {
		ids[i] = entry.ID
	}
	reports, err := r.Reports(ctx, ids)
	return slices.Collect(maps.Values(reports)), err
}

// ReportsAfter returns the first reports about a key's thing that come after it.
func (r reader) ReportsAfter(ctx context.Context, after ReportKey, limit int) ([]model.Report, error) {
	return collect(ctx, r, selectReports+" thing = ? AND reporter > ? ORDER BY reporter LIMIT ?", []any{after.Thing, after.Reporter, limit}, reportFields)
}

// ReportsBy returns some of a user's reports.
func (r reader) ReportsBy(ctx context.Context, user int64, limit int) ([]model.Report, error) {
	return collect(ctx, r, selectReports+" reporter = ? LIMIT ?", []any{user, limit}, reportFields)
}

// ReportsAgainst returns some of the reports about what a user wrote.
func (r reader) ReportsAgainst(ctx context.Context, user int64, limit int) ([]model.Report, error) {
	return collect(ctx, r, selectReports+" author = ? LIMIT ?", []any{user, limit}, reportFields)
}

// ReportsClosedBy returns some of the reports that were closed by a time.
func (r reader) ReportsClosedBy(ctx context.Context, time int64, limit int) ([]model.Report, error) {
	return collect(ctx, r, selectReports+" closed BETWEEN 1 AND ? LIMIT ?", []any{time, limit}, reportFields)
}

const caseColumns = "post, author, space, total, closing"

func caseFields(c *model.Case) []any {
	return []any{&c.Thing, &c.Post, &c.Author, &c.Space, &c.Open, &c.Closing}
}

func caseSchema() schema[int64, model.Case] {
	return schema[int64, model.Case]{
		name: "tf_cases", key: "thing", columns: caseColumns, keyArgs: appendValue[int64], compare: cmp.Compare[int64],
		args: func(args []any, c model.Case) []any {
			return append(args, c.Post, c.Author, c.Space, c.Open, c.Closing)
		},
		fields: caseFields, keyOf: func(c model.Case) int64 { return c.Thing },
	}
}

// Cases loads the cases about things.
func (r reader) Cases(ctx context.Context, things []int64) (map[int64]model.Case, error) {
	return fetch(ctx, r, caseSchema(), things)
}

// ClosingCases returns the cases that were closed, and whose reports are yet to be.
func (r reader) ClosingCases(ctx context.Context) ([]model.Case, error) {
	return collect(ctx, r, "SELECT thing, "+caseColumns+" FROM tf_cases WHERE closing > 0", nil, caseFields)
}
