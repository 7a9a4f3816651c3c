package modeltest

import (
	"net/http"
	"slices"
	"strings"
)

func (w *world) report(actor string, t target, reason string) outcome {
	c := w.comments[t.comment]
	if !w.admits(actor, t.post) && !w.seesToWrite(actor, t.post) || t.comment != 0 && (!c.live() || w.suspended(c.author)) {
		return outcome{status: http.StatusNotFound}
	}
	filed := report{target: t, user: actor, reason: reason, author: w.authorOf(t), copy: w.posts[t.post].fields["content"]}
	if t.comment != 0 {
		filed.copy = c.fields["content"]
	}
	if i := slices.IndexFunc(w.reports, func(r report) bool { return r.target == t && r.user == actor }); i >= 0 {
		filed = w.reports[i]
		w.reports = slices.Delete(w.reports, i, i+1)
		if !strings.HasSuffix(filed.reason, reason) {
			filed.reason += "\n" + reason
		}
		filed.closed = false
	}
	w.reports = append(w.reports, filed)
	return done()
}

// closeReports reports whether any was picked, open or not.
func (w *world) closeReports(picked func(report) bool) (found bool) {
	for i, r := range w.reports {
		if picked(r) {
			w.reports[i].closed, found = true, true
		}
	}
	return found
}

// moderate does a takedown, restore, dismiss, pin or unpin.
func (w *world) moderate(actor string, t target, action, reason string) outcome {
	if !w.moderatesPost(actor, t.post) || t.comment != 0 && w.comments[t.comment] == nil && !w.moderates(actor, "") {
		return outcome{status: http.StatusForbidden}
	}
	about := func(r report) bool { return r.target == t }
	// Reports outlive what they are about.
	if action == "dismiss" && w.closeReports(about) {
		return done()
	}
	if c := w.comments[t.comment]; !w.exists(t.post) || t.comment != 0 && (c == nil || c.deleted) {
		if action == "dismiss" {
			return outcome{status: http.StatusNotFound, also: []int{http.StatusNoContent}}
		}
		if !w.moderates(actor, "") {
			return outcome{status: http.StatusNotFound, also: []int{http.StatusForbidden}}
		}
		return outcome{status: http.StatusNotFound}
	}
	if !w.moderates(actor, "") && action == "restore" && w.authorOf(t) == actor {
		return outcome{status: http.StatusForbidden}
	}
	switch action {
	case "takedown":
		w.closeReports(about)
		w.setTakedown(t, reason)
	case "restore":
		w.setTakedown(t, nil)
	case "pin":
		p := w.posts[t.post]
		if p.draft || !p.is("public") || p.takedown != nil {
			return outcome{status: http.StatusBadRequest}
		}
		if p.featured == 0 {
			w.clock++
			w.editPost(t.post).featured = w.clock
		}
	case "unpin":
		w.editPost(t.post).featured = 0
	}
	return done()
}

func (w *world) setTakedown(t target, reason any) {
	if t.comment != 0 {
		w.editComment(t.comment).takedown = reason
		return
	}
	p := w.editPost(t.post)
	if p.takedown = reason; reason != nil {
		p.featured = 0
	}
}
