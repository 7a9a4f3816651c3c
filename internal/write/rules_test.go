package write

import (
	"errors"
	"slices"
	"testing"
	"testing/cryptotest"
	"time"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

// Rules need no database: a test puts in the rows that a batch would have loaded.
func TestEachCommandSeesThoseBeforeIt(t *testing.T) {
	s := &state{Rows: store.NewRows()}
	s.begin(time.Now())
	author, fan := store.User{ID: "author", Num: 1}, store.User{ID: "fan", Num: 2}
	s.putUser(store.UserRow{User: author})
	s.putUser(store.UserRow{User: fan})
	p := model.Post{ID: 7, Num: 1, Access: model.Access{Author: 1, Visible: model.Public}, Title: "Hello"}
	s.Posts.Put(7, p)
	s.Heads.Put(7, store.Head{ID: 7, Num: 1, Access: p.Access, By: author})
	s.Counts.AssumeAbsent(7)
	s.Reactions.AssumeAbsent(store.ReactionKey{User: 2, Bit: model.Like.Bit(1)})
	s.Notifications.AssumeAbsent(model.NotifyReaction.For(1, 1))
	s.Notifications.AssumeAbsent(model.NoteUnreacted.For(2, 1))

	batch := []*command{
		react(7, model.Kind{Reaction: model.Like}, nil, true).command(user("fan"), new(bool)),
		react(7, model.Kind{Reaction: model.Fav}, nil, true).command(user("fan"), new(bool)), // Its row was not loaded.
		editPost(7, model.Fields{}, func(p *model.Post) { p.Visible = model.Private }).command(user("author"), new(none)),
		react(7, model.Kind{Reaction: model.Like}, nil, true).command(user("fan"), new(bool)),
	}
	_, postponed := s.decideAll(batch)
	if batch[0].err != nil || batch[2].err != nil || !errors.Is(batch[3].err, model.ErrNoPost) || !slices.Equal(postponed, batch[1:2]) {
		t.Errorf("got %v, %v and %v, with %d postponed", batch[0].err, batch[2].err, batch[3].err, len(postponed))
	}
	if counts, _ := s.Counts.Get(7); counts.Likes != 1 || s.Gains[1] != (model.Totals{UserCounts: model.UserCounts{Posts: -1}}) {
		t.Errorf("the counts are %v, and the author gains %+v", counts, s.Gains[1])
	}
}

func TestOneCallersTextLeavesRoomForOthers(t *testing.T) {
	var waiting []*command
	for range maxBatch {
		waiting = append(waiting, &command{user: "flood", size: 16 << 10})
	}
	other := &command{user: "other", size: 100}
	batch, later := nextBatch(append(waiting, other))
	if len(batch) > 20 || !slices.Contains(batch, other) || len(batch)+len(later) != maxBatch+1 {
		t.Errorf("the batch has %d commands, and %d wait", len(batch), len(later))
	}
}

func TestANewPostIDAvoidsImportedOnes(t *testing.T) {
	s := newSite(t, "")
	draw := func() int64 {
		s.exec("UPDATE tf_site SET last_id = 0")
		cryptotest.SetGlobalRandom(t, 1)
		return s.publish("a")
	}
	id := draw()
	s.exec("DELETE FROM tf_posts")
	if draw() != id {
		t.Fatal("the same state gave another id")
	}
	if draw() == id {
		t.Error("a post's id was given out again")
	}
	s.check(s.DeletePost(s.ctx, user("a"), id))
	if draw() == id {
		t.Error("a deleted post's id was given out again")
	}
}

func TestEachCommitStoresItsEvents(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		id := value(s.CreatePost(s.ctx, user("a"), model.Fields{Title: new("Title")}, true, "")).ID
		s.together(
			func() error { return failure(s.PublishPost(s.ctx, user("a"), id, nil)) },
			s.liking("b", id, true),
			s.liking("b", id, true),
			s.liking("refused", id+1, true),
			func() error { return failure(s.Follow(s.ctx, user("b"), "a", true)) },
		)
		s.check(s.Block(s.ctx, user("a"), "b", true))
		s.check(s.Moderate(s.ctx, admin(), id, model.ActTakeDown, ""))
		erased := must(s.EraseUser(s.ctx, admin(), "a", ""))
		s.check(s.CleanUpNow(s.ctx))

		commits := must(s.store.EventsAfter(s.ctx, 0, 100))
		var got []model.Event
		for _, commit := range commits {
			got = append(got, commit.Events...)
		}
		want := []model.Event{
			{Type: model.UserCreated, Actor: "a", User: "a"},
			{Type: model.PostCreated, Actor: "a", Author: "a", Post: id},
			{Type: model.PostPublished, Actor: "a", Author: "a", Post: id},
			{Type: model.UserCreated, Actor: "b", User: "b"},
			{Type: model.ReactionCreated, Actor: "b", Author: "a", Post: id, Kind: "like"},
			{Type: model.FollowCreated, Actor: "b", Author: "b", User: "a"},
			{Type: model.BlockCreated, Actor: "a", User: "b"},
			{Type: model.FollowDeleted, Actor: "a", Author: "b", User: "a"},
			{Type: model.UserCreated, Actor: "admin", User: "admin"},
			{Type: model.PostTakenDown, Actor: "admin", Author: "a", Post: id},
			{Type: model.UserDeleted, Actor: "admin", User: "a"},
		}
		if !slices.Equal(got, want) || len(commits) != 5 || commits[4].Position != erased {
			t.Errorf("%d commits have the events\n%v, want\n%v", len(commits), got, want)
		}
		s.sweepAfter(eventLife - time.Hour)
		s.wantRows("tf_events", 5)
		s.sweepAfter(2 * time.Hour)
		s.wantRows("tf_events", 1)
	})
}

func TestOneNodeAtATimeHasTheLeaseOnJobs(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		holds := func(name string) bool {
			_, held := s.holdLease(name)
			return held
		}
		for _, end := range []func(){
			func() { s.check(s.store.Release(s.ctx, "first")) },
			func() { s.exec("UPDATE tf_leases SET expires = expires - ?", leaseLength.Microseconds()) },
			func() { s.exec("UPDATE tf_leases SET expires = expires + ?", time.Hour.Microseconds()) },
		} {
			if !holds("first") || holds("second") || must(s.store.Lease(s.ctx, "second", leaseLength)) || !holds("first") {
				t.Fatal("the first node to ask does not have the lease to itself")
			}
			if end(); !holds("second") || holds("first") {
				t.Fatal("the lease did not pass on")
			}
			s.check(s.store.Release(s.ctx, "second"))
		}
	})
}

func TestAClockThatIsSlowNowRedatesNothing(t *testing.T) {
	s := newSite(t, "")
	p := s.load(s.publish("a"))
	s.exec("UPDATE tf_site SET steady_time = ?", s.now().Add(-steadyTime).UnixMicro())
	for _, by := range []time.Duration{clockTolerance + time.Second, 24 * time.Hour, 50 * 365 * 24 * time.Hour} {
		s.wait(-by)
		s.check(s.redate(s.ctx))
		if s.wait(by); s.load(p.ID).PublishTime != p.PublishTime {
			t.Errorf("a clock that was %v slow changed a post's time", by)
		}
	}
}

func TestACommandThatNobodyAwaitsIsNotDecided(t *testing.T) {
	ran := false
	cmd := change(func(*state) { ran = true })
	cmd.abandoned.Store(true)
	if (&state{Rows: store.NewRows()}).decideAll([]*command{cmd}); ran {
		t.Error("it ran, and so might undo a later write")
	}
}
