package write

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

// wantReport also chooses the report's id: the record's own, or else its time, or if that is taken the
// next that is free. Records come in that order.
func (c *importChunk) wantReport(r *store.Record, user, _ store.User) {
	thing := r.Thing()
	c.wantToReport(user, thing)
	c.wantSpaceOf(r)
	if _, present, _ := c.Reports.Peek(store.ReportKey{Thing: thing, Reporter: user.Num}); present {
		return
	}
	if r.Report.Copy != nil {
		for _, text := range copiesIn(r) {
			c.CopyKeys.Want(text.CopyKey)
		}
	} else if c.wantText(thing); thing > 0 {
		// An import can't postpone a record, as a batch does one whose body it has no room for.
		c.Bodies.Want(thing)
	}
	c.nextReport = max(c.nextReport, cmp.Or(r.Report.ID, r.Time)-1)
	for taken := true; taken; {
		c.nextReport++
		_, taken = c.ReportsAt.Want(c.nextReport)
	}
	c.reportIDs[r] = c.nextReport
}

// copiesIn names a record's copies by their text, so that the reports about a thing share them.
func copiesIn(r *store.Record) (copies []store.Copy) {
	for _, text := range []*model.Text{r.Report.Copy, r.Report.LaterCopy} {
		if text != nil {
			hash := sha256.New()
			fmt.Fprint(hash, text.Title, "\x00", text.Description, "\x00", text.Content)
			version := -1 - int64(binary.BigEndian.Uint64(hash.Sum(nil))>>1)
			copies = append(copies, store.Copy{CopyKey: model.CopyKey{Thing: r.Thing(), Version: version}, Text: *text})
		}
	}
	return copies
}

// addReport has no limit on open reports, which earlier releases didn't have.
func (c *importChunk) addReport(r *store.Record) Outcome {
	user := c.user(r.User)
	t, gone := c.targetOrSkip(r.Thing())
	if r.Report.Copy != nil {
		gone = c.skipWithCopy(r, t, gone)
	}
	_, present := c.Reports.Get(store.ReportKey{Thing: r.Thing(), Reporter: user.Num})
	if outcome := cmp.Or(c.skipErased(user), gone, outcomeIf(present, SkippedPresent)); outcome != Added {
		return outcome
	}
	report := model.Report{ID: c.reportIDs[r], Subject: t.Subject, Reporter: c.ensureUser(user).Num, Reason: r.Text, Closed: r.Report.Closed}
	c.lastReport = report.ID
	if r.Report.ID == 0 {
		r.Time = report.ID
	}
	// A later report takes its id from the time.
	report.Time, c.Site.LastTime = r.Time, max(c.Site.LastTime, report.ID)
	if t.Thing == 0 {
		space, _ := c.spaceOf(r)
		report.Subject = model.Subject{Thing: r.Thing(), Post: r.PostID, Author: c.ensureUserUnlessErased(r.Target), Space: space.Num}
	}
	reportEvent{after: &report, copies: c.copiesFor(&report, r, t)}.derive(c.state)
	return Added
}

// skipWithCopy decides on a report that has a copy of its text. It is kept even if the thing is deleted,
// but not if the thing's author is erased.
func (c *importChunk) skipWithCopy(r *store.Record, t target, gone Outcome) Outcome {
	switch {
	case t.Thing != 0:
		return outcomeIf(t.Author == 0 || t.by.State == store.Erased, SkippedErased)
	case r.Target == "" || r.PostID == 0:
		return gone
	}
	return c.skipErased(c.user(r.Target))
}

// copiesFor sets a report's versions, and gives the copies that are yet to be kept. A record without
// one gets the text as it is now, unless a moderator may not read that.
func (c *importChunk) copiesFor(report *model.Report, r *store.Record, t target) (unkept []store.Copy) {
	copies := copiesIn(r)
	if copies == nil {
		copies = []store.Copy{c.text(t.Thing)}
	}
	report.Version, report.LaterVersion = copies[0].Version, copies[len(copies)-1].Version
	readable := r.Report.Copy != nil || t.head.VisibleTo(model.Viewer{Moderator: true}, model.Standing{})
	for _, text := range copies {
		if _, kept := c.CopyKeys.Get(text.CopyKey); !kept && readable {
			unkept = append(unkept, text)
		}
	}
	return unkept
}

// addAct keeps an act that names an erased user, but leaves the user out, as an erasure does.
func (c *importChunk) addAct(r *store.Record) Outcome {
	if _, present := c.Acts.Get(r.Time); present {
		return SkippedPresent
	}
	actEvent{after: model.Act{
		Time: r.Time, Action: r.Act.Action, Actor: c.ensureUserUnlessErased(r.User), User: c.ensureUserUnlessErased(r.Target), UserHash: r.Act.UserHash,
		Post: r.PostID, Comment: r.CommentID, Space: r.Space, Reason: r.Text,
	}}.derive(c.state)
	return Added
}
