package write

import (
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

const (
	// recountPage is how many posts or users are compared in one snapshot.
	recountPage = 256
	// checkPage takes its place for the posts and comments of [Check], which has someone waiting for it.
	checkPage = 4096
	// recountPause between pages makes the background recount cover a million posts in about an hour.
	recountPause = time.Second
)

// Drift is a stored number that differs from what it counts.
type Drift struct {
	// Post, Comment, List or User says what the number belongs to.
	Post, Comment int64
	List          model.List
	User          string
	// Field is likes, favs, comments, another reaction's name, size, or for a user any of [model.TotalNames].
	Field          string
	Stored, Actual int64
}

func (d Drift) String() string {
	subject := fmt.Sprintf("user %q", d.User)
	switch {
	case d.Post != 0:
		subject = fmt.Sprintf("post %d", d.Post)
	case d.Comment != 0:
		subject = fmt.Sprintf("comment %d", d.Comment)
	case d.List != "":
		subject = fmt.Sprintf("list %s", d.List)
	}
	return fmt.Sprintf("%s: %s is stored as %d, but is %d", subject, d.Field, d.Stored, d.Actual)
}

// Check recounts every thing's counts, every user's totals and the stored sizes of lists. It reports
// each drift, and with repair corrects it. It returns the number of posts. It is safe beside running nodes.
func Check(ctx context.Context, s *store.Store, repair bool, report func(Drift)) (checked int, err error) {
	c := checker{store: s, thingPage: checkPage, report: report}
	if repair {
		c.repair = func(ctx context.Context, cmd *command) error {
			defer time.Sleep(yieldTime)
			_, _, _, err := transact(ctx, s, nil, []*command{cmd})
			return err
		}
	}
	return c.run(ctx)
}

// recount is Check for the background.
func (w *Writer) recount(ctx context.Context, pause time.Duration) error {
	c := checker{store: w.store, thingPage: recountPage, repair: w.runChunk, pause: pause, report: func(d Drift) { w.logger.Warn("correcting a count", "drift", d.String()) }}
	_, err := c.run(ctx)
	return err
}

// A checker compares in snapshots, and takes the lock only for what it has found wrong.
type checker struct {
	store  *store.Store
	report func(Drift)
	// thingPage is the size of a page of posts or comments.
	thingPage int
	// repair is nil if nothing is to be changed.
	repair func(context.Context, *command) error
	pause  time.Duration
	// unrepaired holds, for each author, the error in their posts' counts that was found and left. It
	// is taken off the sum of those counts, so that one wrong count is not blamed on the totals too.
	unrepaired map[int64]model.Totals
}

// counter is what a snapshot and a transaction both can count.
type counter interface {
	Heads(ctx context.Context, ids []int64) (map[int64]store.Head, error)
	CommentHeads(ctx context.Context, ids []int64) (map[int64]model.Comment, error)
	CountComments(ctx context.Context, posts []int64) (map[int64]int64, error)
	CountEntries(ctx context.Context, lists []model.List) (map[model.List]int64, error)
	ListSizes(ctx context.Context, lists []model.List) (map[model.List]int64, error)
	CountReactions(ctx context.Context, nums []int64) (map[int64]model.Counts, error)
	Counts(ctx context.Context, ids []int64) (map[int64]model.Counts, error)
	Profiles(ctx context.Context, nums []int64) (map[int64]model.Profile, error)
	Totals(ctx context.Context, nums []int64) (map[int64]model.Totals, error)
	VisitHoldings(ctx context.Context, nums []int64, lists []model.List, visit store.Holdings) error
}

// run takes posts first, because totals are sums of their counts.
func (c *checker) run(ctx context.Context) (posts int, err error) {
	c.unrepaired = map[int64]model.Totals{}
	if posts, err = c.walk(ctx, c.store.PostIDs, c.thingPage, c.checkThings(postMiscounts)); err != nil {
		return posts, err
	}
	if _, err = c.walk(ctx, c.store.CommentIDs, c.thingPage, c.checkThings(commentMiscounts)); err != nil {
		return posts, err
	}
	if _, err = c.walk(ctx, c.store.UserNums, recountPage, c.checkUsers); err != nil {
		return posts, err
	}
	return posts, c.checkSizes(ctx)
}

// walk checks all keys, a page at a time. It takes the newest first, where a drift is most likely to be seen.
func (c *checker) walk(ctx context.Context, page func(context.Context, int64, int) ([]int64, error), size int, check func(context.Context, []int64) error) (checked int, err error) {
	for from := int64(math.MaxInt64); ; {
		keys, err := page(ctx, from, size)
		if err != nil || len(keys) == 0 {
			return checked, err
		}
		if err := check(ctx, keys); err != nil {
			return checked, err
		}
		checked, from = checked+len(keys), keys[len(keys)-1]-1
		if err := sleep(ctx, c.pause); err != nil {
			return checked, err
		}
	}
}

// repairTotals, like each command that repairs, counts again under the lock.
func repairTotals(user int64) *command {
	count := func(ctx context.Context, db store.Reader) ([]userTotals, error) {
		return recountUsers(ctx, db, []int64{user})
	}
	return changeAfter(count, func(s *state, found []userTotals) {
		for _, u := range found {
			s.addTotals(user, u.actual.Minus(u.stored))
		}
	})
}

type userTotals struct {
	model.Profile
	stored, actual model.Totals
}

// recountUsers derives the totals of those users who are not erased afresh, as events do one change at a time.
func recountUsers(ctx context.Context, db counter, nums []int64) (users []userTotals, err error) {
	profiles, err := db.Profiles(ctx, nums)
	if err != nil {
		return nil, err
	}
	stored, err := db.Totals(ctx, nums)
	if err != nil {
		return nil, err
	}
	actual, lengths := map[int64]model.Totals{}, map[model.List]int64{}
	var lists []model.List
	for _, num := range nums {
		lists = append(lists, model.FollowingList(num), model.FollowerList(num))
	}
	err = db.VisitHoldings(ctx, nums, lists, store.Holdings{
		Post:    func(p *model.Post, counts model.Counts) { actual[p.Author] = actual[p.Author].Plus(p.Totals(counts)) },
		Upload:  func(u store.Upload) { actual[u.Owner] = actual[u.Owner].Plus(uploadTotals(u)) },
		Blocks:  func(user, count int64) { actual[user] = actual[user].Plus(model.Totals{Blocks: count}) },
		Comment: func(user, size int64) { actual[user] = actual[user].Plus(model.Totals{TextBytes: size}) },
		List:    func(list model.List, length int64) { lengths[list] = length },
	})
	for _, num := range nums {
		if profile, exists := profiles[num]; exists {
			totals := actual[num]
			totals.Followings, totals.Followers = lengths[model.FollowingList(num)], lengths[model.FollowerList(num)]
			users = append(users, userTotals{profile, stored[num], totals})
		}
	}
	return users, err
}

func (c *checker) checkUsers(ctx context.Context, nums []int64) error {
	var users []userTotals
	if err := c.store.View(ctx, func(ctx context.Context) (err error) {
		users, err = recountUsers(ctx, c.store, nums)
		return err
	}); err != nil {
		return err
	}
	for _, u := range users {
		actual := u.actual.Minus(c.unrepaired[u.Num])
		if actual == u.stored {
			continue
		}
		for i, name := range strings.Split(model.TotalNames, ", ") {
			c.compare(Drift{User: u.ID, Field: name, Stored: *u.stored.Numbers()[i], Actual: *actual.Numbers()[i]})
		}
		if c.repair != nil {
			if err := c.repair(ctx, repairTotals(u.Num)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *checker) compare(d Drift) {
	if d.Stored != d.Actual {
		c.report(d)
	}
}
