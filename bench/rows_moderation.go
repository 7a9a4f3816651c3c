//go:build linux

package main

import (
	"cmp"
	"fmt"
	"time"

	"github.com/tierfeed/tierfeed/bench/corpus"
)

const (
	reportsInCase = 5
	// fewReports fill one page of cases.
	fewReports = reportsInCase * corpus.PageSize
)

func moderationRows() []row { return []row{{name: "moderation", run: moderation}} }

// A reportedSite has open reports on its newest posts.
type reportedSite struct {
	*node
	posts []int
	// acts are a moderator's, and keep to the cases of the first [fewReports].
	acts []step
}

func (b *bench) reportedSite(reports int) (*reportedSite, error) {
	n, err := b.small()
	if err != nil {
		return nil, err
	}
	s := &reportedSite{node: n, posts: n.Newest(reports / reportsInCase)}
	s.acts = moderatorsActs(n, s.posts)
	return s, b.doMany(n, reports, s.numberedReport)
}

func (s *reportedSite) numberedReport(i int) call {
	return s.report(reporter(i), s.posts[i/reportsInCase])
}

// moderation does the same to the same cases on two sites by turns. Only their other reports differ.
func moderation(b *bench) error {
	many, err := b.reportedSite(crowd)
	if err != nil {
		return err
	}
	few, err := b.reportedSite(fewReports)
	if err != nil {
		return err
	}
	took := make([][2][]time.Duration, len(few.acts))
	for sample := range corpus.PageSize {
		for side, s := range []*reportedSite{many, few} {
			// This opens again what the last sample closed, and so outdates the cached pages.
			if err := b.sendAll(s.under(), connections, requests(fewReports, s.numberedReport)); err != nil {
				return err
			}
			for i, act := range s.acts {
				time.Sleep(loneGap)
				got, err := s.do(act.call(sample))
				if err != nil {
					return err
				}
				took[i][side] = append(took[i][side], got.took)
			}
		}
	}
	b.note(fmt.Sprintf("With %s open reports against %d (%s)", count(crowd), fewReports, few.label), "", figures{})
	for i, act := range few.acts {
		b.noSlower("  "+act.name, took[i][0], took[i][1], 2)
	}
	return nil
}

// reporter has the same five users file all the reports of twenty cases.
func reporter(report int) int {
	return corpus.FirstBlocker + report/fewReports*reportsInCase + report%reportsInCase
}

func (s *site) report(user, post int) call {
	return call{method: "POST", path: fmt.Sprintf("knowposts/%d/report", corpus.PostID(post)), token: s.token(user), body: `{"reason":"Spam"}`, status: 204}
}

func moderatorsActs(n *node, posts []int) []step {
	admin := n.lab.adminToken()
	onPost := func(name, action string, offset int) step {
		return step{name, func(i int) call {
			id := corpus.PostID(posts[(i+offset)%corpus.PageSize])
			return call{method: "POST", path: fmt.Sprintf("admin/posts/%d/%s", id, action), token: admin, status: 204}
		}}
	}
	type openCase struct {
		OpenCount int `json:"openCount"`
	}
	checkCases := func(body []byte) error {
		var all openCase
		err := into(&all)(body)
		return cmp.Or(err, want("the number of cases", all.OpenCount, len(posts)),
			listOf(func(c openCase) error { return want("a case's reports", c.OpenCount, reportsInCase) })(body))
	}
	return []step{
		{"a page of cases", func(int) call { return call{path: "admin/cases", token: admin, check: checkCases} }},
		{"a page of reports", func(int) call { return full(call{path: "admin/reports", token: admin, check: into(new(struct{}))}) }},
		{"report", func(i int) call { return n.report(corpus.FirstFan+i, posts[i]) }},
		onPost("dismiss", "dismiss", 0), onPost("pin", "pin", 0), onPost("unpin", "unpin", 0),
		onPost("take down", "takedown", 1), onPost("restore", "restore", 1),
		{"suspend a reporter", func(i int) call { return n.lab.suspending(corpus.UserID(reporter(i)), true) }},
		{"lift that", func(i int) call { return n.lab.suspending(corpus.UserID(reporter(i)), false) }},
	}
}
