package write

import (
	"slices"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

// An event is something that has been decided. Its derive method makes all that follows from it:
// rows, list entries, counts, totals, the cache's changes and the stored event. Commands, imports and
// jobs all change the site this way. Each resource's file has its events; here is what they share.
type event interface{ derive(*state) }

// rowEvent is a change to rows from which nothing else follows.
type rowEvent func(*state)

func (e rowEvent) derive(s *state) { e(s) }

func (s *state) derive(events ...event) {
	for _, e := range events {
		e.derive(s)
	}
	if s.Missed {
		panic("a rule or its event read a row that it did not want")
	}
}

// record stores an event with the commit, for the events API and webhooks. Jobs and imports store none.
func (s *state) record(e model.Event) {
	if s.actor != nil {
		e.Actor = s.actor.ID
		s.Events = append(s.Events, e)
	}
}

// ifElse returns yes or no. Both are evaluated.
func ifElse[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

// setEntry puts an entry into a list, or takes it out.
func (s *state) setEntry(list model.List, entry model.Entry, present bool) {
	if present {
		s.Entries.Add(list, entry)
	} else {
		s.Entries.Remove(list, entry)
	}
	if list.Counted() {
		s.Growth[list] += ifElse[int64](present, 1, -1)
	}
	if !s.bulk {
		s.Emit(ifElse(present, model.EntryInserted, model.EntryRemoved)(list, entry))
	}
}

// moveEntries updates every list for a row that changed: it removes the entries that the row no longer
// has, and adds its new ones.
func (s *state) moveEntries(before, after []model.Place) {
	for _, place := range before {
		if !slices.Contains(after, place) {
			s.setEntry(place.List, place.Entry, false)
		}
	}
	for _, place := range after {
		if !slices.Contains(before, place) {
			s.setEntry(place.List, place.Entry, true)
		}
	}
}

// wantCounts wants the rows that updateCounts reads.
func (s *state) wantCounts(thing int64) {
	if thing > 0 {
		s.Heads.Want(thing)
	} else {
		s.CommentHeads.Want(model.CommentThing(thing))
	}
	s.Counts.Want(thing)
}

// updateCounts changes a thing's counts, with the places and totals that follow from them. A thing that
// is gone has no counts.
func (s *state) updateCounts(thing int64, change func(model.Counts) model.Counts) {
	before, _ := s.Counts.Get(thing)
	after := change(before)
	if thing < 0 {
		comment, exists := s.CommentHeads.Get(model.CommentThing(thing))
		if !exists {
			return
		}
		s.moveEntries(comment.Places(before), comment.Places(after))
	} else {
		head, exists := s.Heads.Get(thing)
		if !exists {
			return
		}
		if after.Active != before.Active {
			s.moveEntries(head.AppendFeedPlaces(nil, thing, before.Active), head.AppendFeedPlaces(nil, thing, after.Active))
		}
		s.addTotals(head.Author, head.Received(after).Minus(head.Received(before)))
	}
	s.setCounts(thing, before, after)
}

// addToCount adds to a count. One that has drifted stops at zero.
func addToCount(count uint32, added int64) uint32 { return uint32(max(int64(count)+added, 0)) }

// delta is 1 for false to true, -1 for true to false, and else 0.
func delta(before, after bool) int64 { return ifElse[int64](after, 1, 0) - ifElse[int64](before, 1, 0) }

// setCounts changes the rows of a thing's counts. The log gets only the batch's last.
func (s *state) setCounts(thing int64, before, after model.Counts) {
	save := func(kind model.Reaction, before, after int64) {
		if key := (store.CountKey{Thing: thing, Kind: kind}); after == 0 && before != 0 {
			s.KindCounts.Delete(key)
		} else if after != before {
			s.KindCounts.Put(key, after)
		}
	}
	for kind := range max(before.Kinds(), after.Kinds()) {
		save(kind, int64(before.Of(kind)), int64(after.Of(kind)))
	}
	save(store.CountComments, int64(before.Comments), int64(after.Comments))
	save(store.CountActive, before.Active, after.Active)
	if after != before {
		s.Counts.Put(thing, after)
	}
}

// addTotals adds to a user's totals, which are written once for the batch.
func (s *state) addTotals(user int64, gain model.Totals) {
	if gain != (model.Totals{}) {
		s.Gains[user] = s.Gains[user].Plus(gain)
	}
}

const (
	// A text that names more than maxRenewed images, or a batch that has named maxBatchRenewed, leaves
	// their renewal to a job. Any hash in hex looks like an image's key, so there may be thousands.
	maxRenewed      = 200
	maxBatchRenewed = 2000
)

// renewImages schedules the sweep to check, a day from now, the images that a write names or stops
// naming. It also keeps a sweep that is under way from deleting them: see [applyReview].
func (s *state) renewImages(owner int64, keys []string) {
	if len(keys) == 0 || s.noImages {
		return
	}
	s.RenewedDue = s.graceEnd()
	if len(keys) > maxRenewed || len(s.Renewed) > maxBatchRenewed {
		s.Renewals.Put(owner, s.RenewedDue)
		return
	}
	for _, key := range keys {
		s.Renewed[store.OwnedKey{Key: key, Owner: owner}] = true
	}
}

// graceEnd is when the sweep is to look at an upload that is touched now.
func (s *state) graceEnd() int64 { return s.now.Add(model.UploadGrace).UnixMicro() }

func (s *state) emitCounts() {
	for thing, counts := range s.Counts.Changed {
		s.Emit(model.CountsChanged(thing, counts))
	}
}

// finish adds the cache changes that are logged once for the whole batch, however many commands caused them.
func (s *state) finish() {
	s.emitCounts()
	for user, gain := range s.Gains {
		if gain.UserCounts != (model.UserCounts{}) {
			s.Emit(model.TotalsChanged(user))
		}
	}
	for _, before := range s.notified {
		after, _, _ := s.Notifications.Peek(before.NotificationKey)
		s.moveEntries(before.Places(), after.Places())
		if before.Kind().Cached() {
			s.Emit(model.NotificationChanged(before.NotificationKey))
		}
	}
	for list, growth := range s.Growth {
		if growth != 0 {
			s.Emit(model.ListSizeChanged(list))
		}
	}
	emitted := map[int64]bool{}
	for pair := range s.Follows.Changed {
		if !emitted[pair.Actor] {
			emitted[pair.Actor] = true
			s.Emit(model.FollowsChanged(pair.Actor))
		}
	}
	if !s.bulk {
		return
	}
	clear(emitted)
	for key := range s.Reactions.Changed {
		if !emitted[key.User] {
			emitted[key.User] = true
			s.Emit(model.ReactionsChanged(key.User))
		}
	}
	for list := range s.Entries.Lists {
		s.Emit(model.ListChanged(list))
	}
}
