package write

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/tier"
)

// After each batch of random commands, what is derived must equal what the rows imply, and the log
// must lead from every loader's old answer to its new one.
func TestRandomCommands(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		g := &game{site: s, random: rand.New(rand.NewPCG(1, uint64(len(t.Name())))), names: []string{"ann", "Ann", "bo", "cy", "admin"}, ids: []int64{1}, comments: []int64{1}}
		succeeded := map[string]int{}
		before := g.loadAll()
		for round := range 70 {
			head := s.head()
			var moves []string
			var writes []func() error
			for range 1 + g.random.IntN(24) {
				name, write := g.moveEntries()
				moves, writes = append(moves, name), append(writes, write)
			}
			for i, err := range s.together(writes...) {
				if err == nil {
					succeeded[moves[i]]++
				} else if !model.IsRefusal(err) {
					t.Fatalf("round %d, %s: %v", round, moves[i], err)
				}
			}
			if round%3 == 0 {
				s.wait(5 * time.Hour)
				s.check(s.CleanUpNow(s.ctx))
				s.check(s.SweepNow(s.ctx))
				s.check(s.rank(s.ctx, false))
			}
			after := g.loadAll()
			s.wantExplained(before, after, s.commitsAfter(head))
			s.wantConsistent()
			if before = after; t.Failed() {
				t.Fatalf("round %d: %v", round, moves)
			}
		}
		if len(succeeded) != 24 {
			t.Errorf("some kind of move never succeeded: %v", succeeded)
		}
	})
}

type game struct {
	*site
	random *rand.Rand
	names  []string
	// These are all that ever were.
	ids, comments, reports []int64
	copies                 []model.CopyKey
	notifications          []model.NotificationKey
	lists                  []model.List
	keys                   []string
}

func oneOf[T any](g *game, choices ...T) T { return choices[g.random.IntN(len(choices))] }

// maybe is nil two times in three.
func maybe[T any](g *game, choices ...T) *T { return oneOf(g, nil, nil, new(oneOf(g, choices...))) }

func (g *game) moveEntries() (name string, write func() error) {
	ctx, on := g.ctx, g.random.IntN(3) > 0
	who, whom := user(oneOf(g, g.names...)), oneOf(g, g.names[:4]...)
	who.IssuedAt = g.now().Unix()
	id := oneOf(g, g.ids[max(0, len(g.ids)-6):]...)
	author := *who
	if p := g.load(id); p != nil && g.random.IntN(5) > 0 {
		author.ID = must(g.store.Profiles(ctx, []int64{p.Author}))[p.Author].ID
		if author.ID == "" {
			author = *who
		}
	}
	fields := model.Fields{
		Title: new(oneOf(g, "one", "two")), Content: maybe(g, "", "text", "more"), Pinned: maybe(g, true, false),
		Tags: maybe(g, []string{}, []string{"Go", "go"}, []string{"GO", "sql"}), Visible: maybe(g, model.Public, model.Public, model.Unlisted, model.Followers, model.Private),
		Space: maybe(g, "", "go", "club"), Locked: maybe(g, false, false, true), Mentions: maybe(g, []string{}, []string{"bo", "cy", "nobody"}),
	}
	commentID, space := oneOf(g, g.comments[max(0, len(g.comments)-8):]...), oneOf(g, "go", "club")
	comment, commenter := must(g.store.Comments(ctx, []int64{commentID}))[commentID], *who
	if by := must(g.store.Profiles(ctx, []int64{comment.Author}))[comment.Author]; by.ID != "" {
		commenter.ID = by.ID
	}
	thing, text := oneOf(g, id, model.CommentThing(commentID)), model.CommentFields{Content: fields.Title, Mentions: fields.Mentions}
	moderator := oneOf(g, admin(), admin(), who)
	action := oneOf(g, model.ActTakeDown, model.ActRestore, model.ActRestore, model.ActDismiss, ifElse(thing > 0, model.ActPin, model.ActRestore))
	spaceFields := model.SpaceFields{Read: new(oneOf(g, "anyone", "members")), Write: maybe(g, "anyone", "members")}
	role := maybe(g, model.NoRole, model.SpaceMember, model.SpaceModerator)
	kind, key := oneOf(g, "like", "like", "fav", "down", "🎉"), oneOf(g, "", "", "key")
	switch n := g.random.IntN(170); {
	case n < 8:
		return "create", func() error { return failure(g.CreatePost(ctx, who, fields, !on, key)) }
	case n < 22:
		return "edit", func() error { return failure(g.EditPost(ctx, &author, id, fields)) }
	case n < 26:
		return "publish", func() error { return failure(g.PublishPost(ctx, &author, id, nil)) }
	case n < 28:
		return "delete", func() error { return failure(g.DeletePost(ctx, &author, id)) }
	case n < 66:
		return "react", func() error { return failure(g.React(ctx, who, thing, kind, on)) }
	case n < 78:
		return "follow", func() error { return failure(g.Follow(ctx, who, whom, on)) }
	case n < 84:
		return "block", func() error { return failure(g.Block(ctx, who, whom, !on)) }
	case n < 86:
		return "profile", func() error {
			return failure(g.EditProfile(ctx, who, model.ProfileFields{Bio: fields.Title, ApproveFollows: &on}))
		}
	case n < 88:
		return "avatar", func() error { return failure(g.SetAvatar(ctx, who, bytes.NewReader(png("face")))) }
	case n < 91:
		return "report", func() error { return failure(g.Report(ctx, who, thing, *fields.Title)) }
	case n < 95:
		return "moderate", func() error { return failure(g.Moderate(ctx, moderator, thing, action, "why")) }
	case n < 99:
		return "suspend", func() error { return failure(g.EditUser(ctx, admin(), whom, model.ProfileFields{}, new(!on), "")) }
	case n < 112:
		return "comment", func() error { return failure(g.CreateComment(ctx, who, id, 0, text, key)) }
	case n < 124:
		return "reply", func() error { return failure(g.CreateComment(ctx, who, comment.Post, commentID, text, "")) }
	case n < 129:
		return "edit comment", func() error { return failure(g.EditComment(ctx, &commenter, commentID, text)) }
	case n < 134:
		return "delete comment", func() error { return failure(g.DeleteComment(ctx, &commenter, commentID)) }
	case n < 138:
		return "space", func() error { return failure(g.PutSpace(ctx, admin(), space, spaceFields)) }
	case n < 140:
		return "delete space", func() error { return failure(g.DeleteSpace(ctx, admin(), space)) }
	case n < 148:
		return "member", func() error { return failure(g.SetMember(ctx, moderator, space, whom, role)) }
	case n < 154:
		return "approve", func() error { return failure(g.Approve(ctx, who, whom, on)) }
	case n < 157:
		return "move", func() error {
			return failure(g.EditPost(ctx, moderator, id, model.Fields{Space: &space, Locked: fields.Locked}))
		}
	case n < 160:
		return "read", func() error { return failure(g.ReadNotifications(ctx, who, math.MaxInt64)) }
	case n < 169:
		return "report again", func() error { return failure(g.Report(ctx, who, thing, *fields.Title)) }
	default:
		return "erase", func() error { return failure(g.EraseUser(ctx, admin(), whom, "")) }
	}
}

type listEntry struct {
	List model.List
	model.Entry
}

// answers are what the loaders say.
type answers struct {
	// items are by topic. A missing one is zero.
	items   map[string]any
	counts  map[int64]model.Counts
	entries map[listEntry]bool
	held    map[store.ReactionKey]bool
}

func (g *game) loadAll() answers {
	first := func(row []int64) int64 { return row[0] }
	g.ids = addNew(g.ids, g.rows("SELECT id FROM tf_posts ORDER BY id"), first)
	g.comments = addNew(g.comments, g.rows("SELECT id FROM tf_comments ORDER BY id"), first)
	g.reports = addNew(g.reports, g.rows("SELECT made FROM tf_reports"), first)
	g.copies = addNew(g.copies, g.rows("SELECT thing, version FROM tf_report_copies"), func(row []int64) model.CopyKey {
		return model.CopyKey{Thing: row[0], Version: row[1]}
	})
	g.notifications = addNew(g.notifications, g.rows(fmt.Sprint("SELECT holder, id FROM tf_notifications WHERE id % 16 <= ", int(model.NoteRead))), notificationKey)
	g.lists = addNew(g.lists, must(g.store.SizedLists(g.ctx, "", 1000)), func(list model.List) model.List { return list })
	things := slices.Clone(g.ids)
	for _, id := range g.comments {
		things = append(things, model.CommentThing(id))
	}
	for _, upload := range must(g.store.DueUploads(g.ctx, store.NeverDue, 1000)) {
		if !slices.Contains(g.keys, upload.Key) {
			g.keys = append(g.keys, upload.Key)
		}
	}
	db, ctx := g.store, g.ctx
	a := answers{items: map[string]any{}, counts: must(db.Counts(ctx, things)), entries: g.storedEntries(), held: map[store.ReactionKey]bool{}}
	var nums []int64
	for num := range g.rows("SELECT last_user FROM tf_site")[0][0] {
		nums = append(nums, num+1)
		for _, bit := range must(db.Reactions(ctx, []store.BitRange{{Viewer: num + 1, Last: math.MaxInt64, Limit: 1000}}))[0] {
			a.held[store.ReactionKey{User: num + 1, Bit: bit}] = true
		}
	}
	note(a, model.TopicPosts, must(db.Posts(ctx, g.ids)))
	note(a, model.TopicBodies, must(db.Bodies(ctx, g.ids)))
	note(a, model.TopicAccounts, must(db.Accounts(ctx, g.names)))
	note(a, model.TopicProfiles, must(db.Profiles(ctx, nums)))
	note(a, model.TopicUserCounts, must(db.UserCounts(ctx, nums)))
	note(a, model.TopicFollows, must(db.Follows(ctx, nums)))
	note(a, model.TopicUploads, must(db.Uploads(ctx, g.keys)))
	note(a, model.TopicStandings, must(db.Standings(ctx, nums)))
	note(a, model.TopicComments, must(db.Comments(ctx, g.comments)))
	note(a, model.TopicReports, must(db.Reports(ctx, g.reports)))
	note(a, model.TopicCases, must(db.Cases(ctx, things)))
	note(a, model.TopicListSizes, must(db.ListSizes(ctx, g.lists)))
	note(a, model.TopicSpaceNums, must(db.SpaceNums(ctx, []string{"go", "club"})))
	for num, space := range must(db.Spaces(ctx, g.column("SELECT num FROM tf_spaces"))) {
		if space.Recount = 0; space.ID != "" { // Readers have no use for the rest.
			a.items[tier.Invalidate(model.TopicSpaces, num).Topic] = space
		}
	}
	for key, text := range must(db.Copies(ctx, g.copies)) {
		a.items[model.CopyChanged(key).Topic] = text
	}
	for key, n := range must(db.Notifications(ctx, g.notifications)) {
		a.items[model.NotificationChanged(key).Topic] = n
	}
	return a
}

func addNew[Row any, T comparable](all []T, rows []Row, key func(Row) T) []T {
	for _, row := range rows {
		if !slices.Contains(all, key(row)) {
			all = append(all, key(row))
		}
	}
	return all
}

func note[K tier.Key, V any](a answers, collection string, values map[K]V) {
	for key, value := range values {
		a.items[tier.Invalidate(collection, key).Topic] = value
	}
}

func keysOfBoth[K comparable, V any](a, b map[K]V) []K {
	both := maps.Clone(a)
	maps.Copy(both, b)
	return slices.Collect(maps.Keys(both))
}

func (s *site) wantExplained(before, after answers, commits []tier.Commit) {
	var changes []tier.Change
	for _, commit := range commits {
		changes = append(changes, commit.Changes...)
	}
	last := func(wanted tier.Change) int {
		for i, c := range slices.Backward(changes) {
			if c.Topic == wanted.Topic && bytes.Equal(c.Patch, wanted.Patch) {
				return i
			}
		}
		return -1
	}
	// replay says whether something is there after the changes.
	replay := func(was bool, add, remove tier.Change) bool {
		return last(add) > last(remove) || was && last(remove) < 0
	}
	for _, topic := range keysOfBoth(before.items, after.items) {
		if !reflect.DeepEqual(before.items[topic], after.items[topic]) && last(tier.Change{Topic: topic}) < 0 {
			s.t.Errorf("%s went from %+v to %+v in silence", topic, before.items[topic], after.items[topic])
		}
	}
	for _, id := range keysOfBoth(before.counts, after.counts) {
		counts := before.counts[id]
		for _, c := range changes {
			if c.Topic == model.CountsChanged(id, counts).Topic {
				counts, _ = model.UnpackCounts(c.Patch)
			}
		}
		if counts != after.counts[id] {
			s.t.Errorf("the log gives post %d the counts %v, not %v", id, counts, after.counts[id])
		}
	}
	for _, e := range keysOfBoth(before.entries, after.entries) {
		if e.List == model.RankedEventsList || e.List == model.ReplacedRankingList || e.List == model.MovedList {
			continue // Only jobs read these, and not through the cache.
		}
		if last(model.ListChanged(e.List)) < 0 && replay(before.entries[e], model.EntryInserted(e.List, e.Entry), model.EntryRemoved(e.List, e.Entry)) != after.entries[e] {
			s.t.Errorf("the log is wrong about the entry %+v", e)
		}
	}
	for _, k := range keysOfBoth(before.held, after.held) {
		kind, num := model.ReactionAt(k.Bit)
		toggle := func(held bool) tier.Change { return model.ReactionChanged(k.User, num, kind, held) }
		if replay(before.held[k], toggle(true), toggle(false)) != after.held[k] {
			s.t.Errorf("the log is wrong about the reaction %+v", k)
		}
	}
}
