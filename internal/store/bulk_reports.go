package store

import (
	"cmp"
	"context"
)

// addReports takes reports in the order of their times.
func (c *bulkChunk) addReports(ctx context.Context) error {
	a, err := c.loadAudience(ctx)
	if err != nil {
		return err
	}
	for i := range c.records {
		r := &c.records[i]
		present, err := c.tx.HasReported(ctx, c.users[r.User].Num, r.PostID)
		if err != nil {
			return err
		}
		if _, outcome := a.judge(c, r); !c.accept(r, cmp.Or(outcome, when(present, SkippedPresent))) {
			continue
		}
		user, err := c.mention(ctx, r.User)
		if err != nil {
			return err
		}
		// A report's time is its key, so one that shares a time moves on by a microsecond.
		c.lastReport = max(c.lastReport, r.Time-1)
		for taken := int64(1); taken > 0; {
			c.lastReport++
			if taken, err = c.tx.number(ctx, "SELECT COUNT(*) FROM tf_reports WHERE made = ?", c.lastReport); err != nil {
				return err
			}
		}
		c.latest = max(c.latest, c.lastReport)
		if err := c.tx.InsertReport(ctx, user, r.PostID, r.Text, c.lastReport); err != nil {
			return err
		}
	}
	return nil
}
