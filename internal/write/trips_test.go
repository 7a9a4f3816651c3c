package write

import (
	"crypto/md5"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/test/testenv"
)

// eachFarSite gives a test a function that counts the round trips of some writes, made as one batch.
func eachFarSite(t *testing.T, test func(t *testing.T, s *site, trips func(...func() error) int)) {
	t.Parallel()
	for _, kind := range []string{testenv.MySQL, testenv.Postgres} {
		t.Run(kind, func(t *testing.T) {
			proxy := testenv.NewProxy(t, servers.Server(t, kind).Addr())
			url := servers.NewDatabase(t, kind)
			s := newSite(t, proxy.Route(url))
			// A cache that polls past the proxy.
			s.cache.Close()
			s.cache = newSite(t, url).cache
			test(t, s, func(writes ...func() error) int {
				t.Helper()
				head := s.head()
				s.num("warm")
				before := proxy.RoundTrips()
				s.check(errors.Join(s.together(writes...)...))
				trips := proxy.RoundTrips() - before
				if commits := s.commitsAfter(head); len(commits) == 0 {
					t.Fatal("nothing was committed")
				}
				return trips
			})
		})
	}
}

// fewest takes the best of three counts, since the store also checks its connections now and then.
func fewest(count func(round int) int) int { return min(count(0), count(1), count(2)) }

func TestABatchTakesThreeRoundTripsWhateverItHolds(t *testing.T) {
	eachFarSite(t, func(t *testing.T, s *site, trips func(...func() error) int) {
		const users = 50
		ids := make([]int64, 3*users)
		s.inParallel(len(ids), func(i int) error { ids[i] = s.publish(fmt.Sprint(i % users)); return nil })
		s.num("admin")
		s.num("warm")
		s.inParallel(users, func(i int) error { return failure(s.Block(s.ctx, user(fmt.Sprint(i)), "warm", true)) })
		mixed := fewest(func(round int) int {
			var writes []func() error
			for i := range users {
				name, own, other := fmt.Sprint(i), ids[round*users+i], ids[round*users+(i+1)%users]
				me, text := user(name), fmt.Sprintf("%032x", round*users+i)
				fields := model.Fields{Title: &text, Content: &text, Tags: &[]string{name}}
				writes = append(writes,
					func() error { return failure(s.CreatePost(s.ctx, me, fields, false, text)) },
					func() error { return failure(s.CreatePost(s.ctx, user(text), fields, true, "")) },
					func() error { return failure(s.EditPost(s.ctx, me, own, fields)) },
					s.liking(name, other, true),
					func() error { return failure(s.React(s.ctx, me, other, "fav", true)) },
					func() error { return failure(s.Report(s.ctx, me, other, "spam")) },
					func() error { return failure(s.Follow(s.ctx, me, fmt.Sprint((i+1+round)%users), true)) },
					func() error { return failure(s.EditProfile(s.ctx, me, model.ProfileFields{Bio: &text})) },
					func() error { return failure(s.Block(s.ctx, me, "warm", round%2 != 0)) },
				)
			}
			for i := range users {
				id := ids[round*users+i]
				writes = append(writes, ifElse(i%2 == 0,
					func() error { return failure(s.Moderate(s.ctx, admin(), id, model.ActTakeDown, "")) },
					func() error { return failure(s.DeletePost(s.ctx, user(fmt.Sprint(i)), id)) }))
			}
			return trips(writes...)
		})
		lone := fewest(func(int) int { return trips(func() error { s.publish("0"); return nil }) })
		if mixed != 3 || lone != 3 {
			t.Errorf("500 mixed commands took %d round trips, and one took %d", mixed, lone)
		}
		s.wantConsistent()
	})
}

func manySums() string {
	var sums strings.Builder
	for i := 0; sums.Len()+33 <= model.MaxContentBytes-64; i++ {
		fmt.Fprintf(&sums, "%x\n", md5.Sum(fmt.Append(nil, i)))
	}
	return sums.String()
}

// Each sum looks like an image's key.
func TestAMegabyteOfHashesCostsWhatAnyTextDoes(t *testing.T) {
	eachFarSite(t, func(t *testing.T, s *site, trips func(...func() error) int) {
		id, sums := s.publish("a"), manySums()
		image := s.uploadImage("a", id)
		edit := func(content string) func() error {
			return func() error { return failure(s.EditPost(s.ctx, user("a"), id, model.Fields{Content: &content})) }
		}
		if got := fewest(func(round int) int { return trips(edit(fmt.Sprint(round, "\n", sums, image))) }); got != 3 {
			t.Errorf("the edit took %d round trips", got)
		}
		// The image among them is kept while it is named, and for a day more.
		s.sweepAfter(model.UploadGrace)
		s.sweepAfter(model.UploadGrace)
		s.wantImages(image)
		s.check(edit(sums)())
		s.sweepAfter(0)
		s.sweepAfter(model.UploadGrace - time.Second)
		s.wantImages(image)
		s.sweepAfter(renewalSlack + time.Second)
		s.wantImages()
	})
}
