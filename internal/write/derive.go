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

// record stores an event with the commit.
func (s *state) record(e model.Event) {
	if s.actor != nil {
		e.Actor = s.actor.ID
		s.Events = append(s.Events, e)
	}
}

// pick returns yes or no.
func pick[T any](condition bool, yes, no T) T {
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
		s.Growth[list] += pick[int64](present, 1, -1)
	}
	if !s.bulk {
		s.Emit(pick(present, model.EntryInserted, model.EntryRemoved)(list, entry))
	}
}

// move takes a row from the places that it had to those that it has.
func (s *state) move(before, after []model.Place) {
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

// wantCounts wants what recount reads.
func (s *state) wantCounts(thing int64) {
	if thing > 0 {
		s.Heads.Want(thing)
	} else {
		s.CommentHeads.Want(model.CommentThing(thing))
	}
	s.Counts.Want(thing)
}

// recount changes a thing's counts, with the places and totals that follow from them. A thing that
// is gone has no counts.
func (s *state) recount(thing int64, change func(model.Counts) model.Counts) {
	before, _ := s.Counts.Get(thing)
	after := change(before)
	if thing < 0 {
		comment, exists := s.CommentHeads.Get(model.CommentThing(thing))
		if !exists {
			return
		}
		s.move(comment.Places(before), comment.Places(after))
	} else {
		head, exists := s.Heads.Get(thing)
		if !exists {
			return
		}
		if after.Active != before.Active {
			s.move(head.AppendFeedPlaces(nil, thing, before.Active), head.AppendFeedPlaces(nil, thing, after.Active))
		}
		s.gain(head.Author, head.Received(after).Minus(head.Received(before)))
	}
	s.setCounts(thing, before, after)
}

// plus adds to a count. One that has drifted stops at zero.
func plus(count uint32, added int64) uint32 { return uint32(max(int64(count)+added, 0)) }

// step is 1 for what begins to hold, -1 for what ceases to, and else 0.
func step(before, after bool) int64 { return pick[int64](after, 1, 0) - pick[int64](before, 1, 0) }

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

// gain adds to a user's totals, which are written once for the batch.
func (s *state) gain(user int64, gain model.Totals) {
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

// renewImages has the sweep look again, a day from now, at the images that a write names or stops
// naming. That also makes a sweep in progress leave them alone: see [settle].
func (s *state) renewImages(owner int64, keys []string) {
	if len(keys) == 0 || s.noImages {
		return
	}
	if s.RenewedDue = s.graceEnd(); len(keys) > maxRenewed || len(s.Renewed) > maxBatchRenewed {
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

// finish adds to the log what is named once for the whole batch.
func (s *state) finish() {
	s.emitCounts()
	for user, gain := range s.Gains {
		if gain.UserCounts != (model.UserCounts{}) {
			s.Emit(model.TotalsChanged(user))
		}
	}
	for _, before := range s.notified {
		after, _, _ := s.Notifications.Peek(before.NotificationKey)
		s.move(before.Places(), after.Places())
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
