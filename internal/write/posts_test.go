package write

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/tierfeed/tierfeed/internal/model"
)

func TestTimesAndIDsRiseWhateverTheClockDoes(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		first := s.load(s.publish("author"))
		s.wait(-time.Hour)
		second := s.load(s.otherNode().publish("author"))
		draft := value(s.CreatePost(s.ctx, user("author"), model.Fields{Title: new("Old")}, true, "")).ID
		if second.PublishTime != first.PublishTime+1 || second.ID <= first.ID || draft <= second.ID {
			t.Errorf("%+v came after %+v", second, first)
		}
		s.wait(7 * 24 * time.Hour)
		published := s.now().UnixMicro()
		for range 2 {
			s.check(s.PublishPost(s.ctx, user("author"), draft, nil))
			if got := s.load(draft).PublishTime; got != published {
				t.Errorf("the draft was published at %d, want %d", got, published)
			}
			s.wait(time.Hour)
		}
	})
}

func TestAnEditThatChangesNothingAppendsNothing(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		fields := model.Fields{Title: new("Same"), Content: new("same"), Tags: &[]string{}, Images: &[]string{}, Custom: new(`{"a": 1}`)}
		id := value(s.CreatePost(s.ctx, user("author"), fields, false, "")).ID
		if head := s.head(); must(s.EditPost(s.ctx, user("author"), id, fields)) != head || s.load(id).Revision != 1 {
			t.Error("the edit made a commit")
		}
	})
}

func TestIdempotencyKeys(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		create := func(author, title string) (int64, error) {
			created, _, err := s.CreatePost(s.ctx, user(author), model.Fields{Title: &title}, false, "key")
			return created.ID, err
		}
		ids := make([]int64, 5)
		var creates []func() error
		for i := range ids {
			creates = append(creates, func() (err error) { ids[i], err = create("a", "one"); return err })
		}
		s.check(errors.Join(s.together(creates...)...))
		s.wait(receiptLife - time.Second)
		s.check(s.SweepNow(s.ctx))
		if ids = slices.Compact(append(ids, must(create("a", "one")))); len(ids) != 1 {
			t.Errorf("one key made the posts %v", ids)
		}
		s.wantRefusal(failure(create("a", "two")), model.CodeConflict, "Idempotency-Key")
		s.check(create("b", "two"))
		s.wait(time.Second)
		s.check(create("a", "two"))
		s.wantRows("tf_posts", 3)
		s.wait(receiptLife)
		s.check(s.SweepNow(s.ctx))
		s.wantRows("tf_receipts", 0)
	})
}

func TestARepeatedCreateDoesNotBringADeletedPostBack(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		create := func() int64 { return value(s.CreatePost(s.ctx, user("a"), model.Fields{}, true, "key")).ID }
		id := create()
		s.check(s.DeletePost(s.ctx, user("a"), id))
		s.check(s.CleanUpNow(s.ctx))
		if again := create(); again != id {
			t.Errorf("the repeat gave post %d, want %d", again, id)
		}
		s.wantRows("tf_posts", 0)
	})
}

func TestLimitsForEachUser(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		pinned := model.Fields{Title: new("Pinned"), Pinned: new(true)}
		for range model.MaxPinned {
			s.check(s.CreatePost(s.ctx, user("a"), pinned, false, ""))
		}
		draft := value(s.CreatePost(s.ctx, user("a"), pinned, true, "")).ID
		s.wantRefusal(failure(s.CreatePost(s.ctx, user("a"), pinned, false, "")), model.CodeBadRequest, "20 pinned")
		s.wantRefusal(failure(s.EditPost(s.ctx, user("a"), s.publish("a"), pinned)), model.CodeBadRequest, "20 pinned")
		s.wantRefusal(failure(s.PublishPost(s.ctx, user("a"), draft, nil)), model.CodeBadRequest, "20 pinned")

		me := s.num("a")
		s.check(s.submit(s.ctx, change(func(s *state) {
			s.addTotals(me, model.Totals{UserCounts: model.UserCounts{Followings: model.MaxFollows - 1}, Blocks: model.MaxBlocks - 1})
		})))
		s.num("friend")
		s.num("foe")
		s.num("another")
		for range 2 {
			s.check(s.Follow(s.ctx, user("a"), "friend", true))
			s.check(s.Block(s.ctx, user("a"), "foe", true))
		}
		s.wantRefusal(failure(s.Follow(s.ctx, user("a"), "another", true)), model.CodeBadRequest, "2000")
		s.wantRefusal(failure(s.Block(s.ctx, user("a"), "another", true)), model.CodeBadRequest, "2000")
	})
}
