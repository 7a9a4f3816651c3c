package write

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/tier"
)

// inParallel makes many writes quickly.
func (s *site) inParallel(count int, write func(i int) error) {
	s.t.Helper()
	const clients = 64
	errs := make([]error, count)
	var running sync.WaitGroup
	for first := range clients {
		running.Go(func() {
			for i := first; i < count; i += clients {
				errs[i] = write(i)
			}
		})
	}
	running.Wait()
	s.check(errors.Join(errs...))
}

func (s *site) wantChunks(since tier.Position) {
	s.t.Helper()
	for _, commit := range s.commitsAfter(since) {
		// A fav is a reaction, an entry, a count and a total.
		if len(commit.Changes) > 4*chunkRows {
			s.t.Errorf("one commit has %d changes", len(commit.Changes))
		}
	}
}

func TestErasureHidesAtOnceAndAnyNodeRemovesInChunks(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		const many = 2*chunkRows + 1
		ids := make([]int64, many)
		s.inParallel(many, func(i int) error { ids[i] = s.publish(fmt.Sprint(i % 150)); return nil })
		own := s.publish("gone")
		s.inParallel(2*many, func(i int) error {
			return failure(s.React(s.ctx, user("gone"), ids[i/2], ifElse(i%2 == 0, "like", "fav"), true))
		})
		s.inParallel(150, func(i int) error {
			name := fmt.Sprint(i)
			return errors.Join(failure(s.Follow(s.ctx, user(name), "gone", true)), failure(s.React(s.ctx, user(name), own, "fav", true)))
		})
		s.inParallel(2*chunkRecords, func(i int) error {
			return failure(s.CreatePost(s.ctx, user("gone"), model.Fields{Title: new("Mine"), Content: new("text")}, i == 0, fmt.Sprint(i)))
		})
		s.uploadImage("gone", own)
		s.check(s.SetAvatar(s.ctx, user("gone"), bytes.NewReader(png(""))))
		s.check(s.Follow(s.ctx, user("gone"), "0", true))
		s.check(s.Report(s.ctx, user("gone"), ids[0], "spam"))
		s.check(s.Report(s.ctx, user("0"), own, "spam"))
		s.check(s.Block(s.ctx, user("gone"), "1", true))
		s.check(s.Block(s.ctx, user("2"), "gone", true))
		s.check(s.React(s.ctx, user("0"), ids[1], "like", true))
		num, head := s.num("gone"), s.head()

		s.check(s.EraseUser(s.ctx, admin(), "gone", ""))
		if erased := must(s.store.Sanctions(s.ctx)).Erased; !slices.Equal(erased, []int64{num}) || len(must(s.store.Profiles(s.ctx, erased))) != 0 {
			t.Errorf("the erased users are %v", erased)
		}
		s.wantRefusal(s.liking("3", own, true)(), model.CodeNotFound, "no such post")
		returned := &model.Caller{ID: "gone", IssuedAt: s.now().Unix()}
		s.wantRefusal(failure(s.EnsureUser(s.ctx, returned)), model.CodeUnauthorized, "erased")
		// A service's older token can't bring the user back, but acts for them once they are.
		byService := &model.Caller{ID: "gone", Delegated: true}
		s.wantRefusal(failure(s.EnsureUser(s.ctx, byService)), model.CodeUnauthorized, "erased")
		s.check(s.EraseUser(s.ctx, admin(), "gone", ""))
		returned.IssuedAt++
		if fresh := value(s.EnsureUser(s.ctx, returned)); fresh.Num <= num || fresh.Avatar != "" {
			t.Errorf("the user came back as %+v", fresh)
		}
		s.wantRefusal(failure(s.EnsureUser(s.ctx, user("gone"))), model.CodeUnauthorized, "erased")
		s.check(s.EnsureUser(s.ctx, byService))

		// The node dies partway, and two others take up the work unasked.
		for range 3 {
			s.check(s.eraseChunk(s.ctx, num))
		}
		s.wantConsistent()
		s.Close()
		s.open(s.url, New)
		s.open(s.url, New)
		s.eventually("nothing is left", func() bool {
			return len(s.rows("SELECT 1 FROM tf_users WHERE id IS NULL UNION SELECT 1 FROM tf_purges UNION SELECT 1 FROM tf_uploads")) == 0
		})
		for table, rows := range map[string]int64{
			"tf_posts": many, "tf_reactions": 1, "tf_bodies": 0, "tf_follows": 0, "tf_blocks": 0, "tf_reports": 0, "tf_receipts": 0,
			fmt.Sprint("tf_totals WHERE num = ", num): 0,
		} {
			s.wantRows(table, rows)
		}
		s.wantImages()
		s.wantConsistent()
		s.wantChunks(head)
	})
}

func TestDeletingAPopularPostLeavesItsReactionsForLater(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		const fans = 3 * chunkRows
		id := s.publish("a")
		s.inParallel(fans, func(i int) error { return failure(s.React(s.ctx, user(fmt.Sprint(i)), id, "fav", true)) })
		head := s.head()
		deleted := must(s.DeletePost(s.ctx, user("a"), id))
		s.wantRows("tf_reactions", fans)
		s.wantConsistent()
		if value(s.React(s.ctx, user("0"), id, "fav", false)) {
			t.Error("an unfav changed a deleted post")
		}
		if again := must(s.DeletePost(s.ctx, user("a"), id)); again != deleted {
			t.Error("deleting again made a commit")
		}
		s.wantRefusal(failure(s.DeletePost(s.ctx, user("0"), id)), model.CodeNotFound, "no such post")
		s.wantRefusal(failure(s.DeletePost(s.ctx, user("newcomer"), id+1)), model.CodeNotFound, "no such post")

		s.check(s.CleanUpNow(s.ctx))
		s.wantRows("tf_reactions", 0)
		s.wantRows("tf_entries", 0)
		s.wantChunks(head)
	})
}

func TestTheHotFeedIsRankedOnceAMinuteAndKeptForAnHour(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		other := s.otherNode()
		rankings := func() []int64 { return idsOf(must(s.store.Top(s.ctx, model.RankingList, 10))) }
		rankAfter := func(d time.Duration, want int) {
			t.Helper()
			s.wait(d)
			s.check(s.rank(s.ctx, false))
			s.check(other.rank(s.ctx, false))
			// As a node would that had looked just before those.
			s.check(other.submit(s.ctx, addRanking(nil, false)))
			if got := rankings(); len(got) != want {
				t.Fatalf("the rankings are %v, want %d", got, want)
			}
		}
		stale := s.publish("a")
		s.check(s.liking("fan", stale, true)())
		s.wait(48 * time.Hour)
		faved, liked, plain, hidden := s.publish("a"), s.publish("a"), s.publish("a"), s.publish("a")
		s.check(s.React(s.ctx, user("fan"), faved, "fav", true))
		s.check(s.liking("fan", liked, true)())
		s.check(s.Moderate(s.ctx, admin(), hidden, model.ActTakeDown, ""))
		s.publish("suspended")
		s.check(s.EditUser(s.ctx, admin(), "suspended", model.ProfileFields{}, new(true), ""))

		rankAfter(0, 1)
		first := model.HotList(rankings()[0])
		var order []int64
		for _, entry := range must(s.store.Top(s.ctx, first, 10)) {
			order = append(order, entry.ID)
		}
		if want := []int64{faved, liked, plain, stale}; !slices.Equal(order, want) {
			t.Errorf("the order is %v, want %v", order, want)
		}
		rankAfter(59*time.Second, 1)
		rankAfter(time.Second, 2)
		rankAfter(model.RankingLife-time.Minute, 3)
		rankAfter(90*time.Second, 3)
		if left := must(s.store.Entries(s.ctx, []store.Range{{List: first, Limit: 1}}))[0]; len(left) != 0 {
			t.Error("the expired ranking's entries are still there")
		}
	})
}

func TestASuspendedAuthorsFloodLeavesTheHotFeedToOthers(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		honest, spam := s.publish("a"), s.load(s.publish("spammer"))
		s.check(s.submit(s.ctx, change(func(s *state) {
			for i := range int64(newestCandidates) {
				s.Entries.Add(model.PublicList, model.Entry{Rank: spam.PublishTime + 1, ID: i + 1, Mark: spam.Mark()})
			}
		})))
		s.check(s.EditUser(s.ctx, admin(), "spammer", model.ProfileFields{}, new(true), ""))
		if best := must(must(s.newRanker(s.ctx)).hottest(s.ctx, 0, rankingSize)); !slices.Equal(best, []int64{honest}) {
			t.Errorf("the ranking is %v, want only %d", best, honest)
		}
	})
}

func TestDriftIsFoundAndMended(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		id := s.publish("a")
		s.inParallel(recountPage, func(i int) error { return failure(s.CreatePost(s.ctx, user(fmt.Sprint(i)), model.Fields{}, true, "")) })
		s.check(s.liking("b", id, true)())
		s.check(s.Follow(s.ctx, user("b"), "a", true))
		damage := func() {
			s.exec("UPDATE tf_reaction_counts SET total = 7")
			s.exec("UPDATE tf_totals SET followers = 3 WHERE followers = 1")
		}
		damage()
		want := []Drift{{Post: id, Field: "likes", Stored: 7, Actual: 1}, {User: "a", Field: "followers", Stored: 3, Actual: 1}}
		for _, repair := range []bool{false, true} {
			head := s.head()
			var got []Drift
			if checked := must(Check(s.ctx, s.store, repair, func(d Drift) { got = append(got, d) })); checked != recountPage+1 || !slices.Equal(got, want) {
				t.Errorf("with repair %v, %d posts gave %v", repair, checked, got)
			}
			if commits := len(s.commitsAfter(head)); repair && commits != len(want) || !repair && commits != 0 {
				t.Errorf("with repair %v there were %d commits", repair, commits)
			}
		}
		s.wantConsistent()
		damage()
		s.check(s.recount(s.ctx, 0))
		s.wantConsistent()
	})
}
