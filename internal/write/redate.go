package write

import (
	"context"
	"time"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

// [state.nextTime] never goes back, so once the database's clock has jumped ahead, every later write
// is dated in the future, even after the clock is corrected. This job sets nextTime back to the
// present, and then gives those rows the present time, in their order.
//
// To a clock that is slow, correct rows look dated ahead too. So the site stores the latest time that
// the clock has reached by running steadily, and nothing is redated while the clock is behind that.
const (
	steadyTime = 10 * time.Minute
	// clockTolerance is how far ahead a row may be dated. It exceeds steadyTime, so a clock that is
	// slow enough to matter is always behind the noted time.
	clockTolerance = 15 * time.Minute
)

// latestTrusted is the last time, in Unix microseconds, that does not count as dated ahead.
func latestTrusted(now time.Time) int64 { return now.Add(clockTolerance).UnixMicro() }

// watchClock returns a job, to be run every steadyTime, that notes the time if the database's clock
// has kept pace with this process's timers since its last run.
func (w *Writer) watchClock() func(context.Context) error {
	var database, local time.Time
	return func(ctx context.Context) error {
		elapsed, now := time.Since(local), w.now()
		steady := elapsed >= steadyTime && (now.Sub(database)-elapsed).Abs() < time.Minute
		database, local = now, time.Now()
		if !steady {
			return nil
		}
		return w.runChunk(ctx, change(func(s *state) { s.Site.SteadyTime = max(s.Site.SteadyTime, now.UnixMicro()) }))
	}
}

func (w *Writer) redatingDue(status store.Status) bool { return needsRedating(status.Site, w.now()) }

func needsRedating(site store.Site, now time.Time) bool {
	return !site.ClockIsSlow(now) && (site.Redating || site.LastTime > latestTrusted(now))
}

func (w *Writer) redate(ctx context.Context) error {
	for first := true; ; first = false {
		var due bool
		if err := w.runChunk(ctx, change(func(s *state) {
			if due = needsRedating(s.Site, s.now); due && s.Site.LastTime > latestTrusted(s.now) {
				s.Site.LastTime, s.Site.Redating = s.now.UnixMicro(), true
			}
		})); err != nil || !due {
			return err
		}
		if first {
			w.logger.Warn("rows are dated ahead of the database's clock, and are being given the present time")
		}
		future, err := w.store.FutureRows(ctx, latestTrusted(w.now()), 16*chunkRows)
		if err != nil {
			return err
		}
		commands := redating(future)
		if len(commands) == 0 {
			return w.runChunk(ctx, change(func(s *state) { s.Site.Redating = false }))
		}
		if err := each(ctx, commands, w.runChunk); err != nil {
			return err
		}
	}
}

func redating(future store.Future) (commands []*command) {
	isFuture := func(s *state, micros int64) bool { return micros > latestTrusted(s.now) }
	commands = inChunks(commands, future.Posts, func(s *state, p model.Post) {
		s.Posts.Want(p.ID)
		s.wantCounts(p.ID)
	}, func(s *state, p model.Post) []event {
		before, found := s.Posts.Get(p.ID)
		after, now := before, s.nextTime()
		for _, micros := range []*int64{&after.CreateTime, &after.PublishTime, &after.EditTime} {
			*micros = ifElse(isFuture(s, *micros), now, *micros)
		}
		return ifElse(found, []event{postEvent{before: &before, after: &after}, rowEvent(func(s *state) {
			s.updateCounts(p.ID, func(counts model.Counts) model.Counts {
				counts.Active = ifElse(isFuture(s, counts.Active), now, counts.Active)
				return counts
			})
		})}, nil)
	})
	commands = inChunks(commands, future.Comments, func(s *state, c model.Comment) { s.wantWholeComment(c.ID) }, func(s *state, c model.Comment) []event {
		before, found := s.Comments.Get(c.ID)
		after, now := before, s.nextTime()
		for _, micros := range []*int64{&after.CreateTime, &after.EditTime} {
			*micros = ifElse(isFuture(s, *micros), now, *micros)
		}
		return eventIf(found, commentEvent{&before, &after})
	})
	commands = inChunks(commands, future.Acts, func(s *state, a model.Act) { s.Acts.Want(a.Time) }, func(s *state, a model.Act) []event {
		before, found := s.Acts.Get(a.Time)
		a.Time = s.nextTime()
		return eventIf(found, actEvent{before, a})
	})
	commands = inChunks(commands, future.Notifications, (*state).wantNotificationRow, func(s *state, n model.Notification) []event {
		n, found := s.Notifications.Get(n.NotificationKey)
		n.Time = s.nextTime()
		return eventIf(found, notificationEvent{Notification: n})
	})
	commands = inChunks(commands, future.Reactions, (*state).wantReactionRow, func(s *state, r store.Reaction) []event {
		before, held := s.Reactions.Get(r.ReactionKey)
		r.Time = s.nextTime()
		return ifElse(held, []event{reactionEvent{before, false}, reactionEvent{r, true}}, nil)
	})
	commands = inChunks(commands, future.Follows, func(s *state, f store.Follow) { s.Follows.Want(f.Pair) }, func(s *state, f store.Follow) []event {
		before, held := s.Follows.Get(f.Pair)
		after := before
		after.Time = s.nextTime()
		return eventIf(held, followEvent{before: before, after: after})
	})
	commands = inChunks(commands, future.Reports, (*state).wantReportRow, func(s *state, r model.Report) []event {
		before, held := s.Reports.Get(store.KeyOfReport(r))
		after := before
		after.Time = s.nextTime()
		return eventIf(held, reportEvent{before: &before, after: &after})
	})
	commands = inChunks(commands, future.Erasures, func(s *state, e model.Erasure) { s.Erasures.Want(e.Hash) }, func(s *state, e model.Erasure) []event {
		erasure, found := s.Erasures.Get(e.Hash)
		erasure.At = min(erasure.At, s.now.Unix())
		return eventIf(found, rowEvent(func(s *state) { s.Erasures.Put(e.Hash, erasure) }))
	})
	return inChunks(commands, future.Returned, func(s *state, num int64) { s.Profiles.Want(num) }, func(s *state, num int64) []event {
		before, found := s.Profiles.Get(num)
		after := before
		after.ErasedAt = min(before.ErasedAt, s.now.Unix())
		return eventIf(found, ifElse[event](before.State == store.Erased, rowEvent(func(s *state) { s.putUser(after) }), userEvent{before, after}))
	})
}
