package modeltest

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tierfeed/tierfeed/internal/app"
	"github.com/tierfeed/tierfeed/test/apptest"
	"github.com/tierfeed/tierfeed/test/testenv"
)

const (
	writesPerRound = 4
	readsPerWrite  = 3
	// keptReads is how many cursors and addresses wait for a later round.
	keptReads = 24
)

// TestModel runs rounds of random writes and reads at once, and compares every answer with the model.
// A seed fixes the writes; how they interleave is up to the machine.
func TestModel(t *testing.T) {
	seed := *seedFlag
	if seed == 0 {
		seed = rand.Uint64()
	}
	t.Logf("-seed %d -rounds %d", seed, *roundsFlag)
	for stream, setup := range []struct {
		name, database         string
		nodes                  int
		redis, tiny, onlyLikes bool
	}{
		{name: "sqlite", database: testenv.SQLite, nodes: 1},
		{name: "sqlite+redis", database: testenv.SQLite, nodes: 1, redis: true, onlyLikes: true},
		{name: "mysql", database: testenv.MySQL, nodes: 2},
		{name: "mysql+redis", database: testenv.MySQL, nodes: 2, redis: true},
		{name: "postgres", database: testenv.Postgres, nodes: 2},
		{name: "postgres+redis", database: testenv.Postgres, nodes: 2, redis: true},
		{name: "tiny cache", database: testenv.SQLite, nodes: 1, tiny: true},
	} {
		t.Run(setup.name, func(t *testing.T) {
			t.Parallel()
			options := apptest.Options{DB: servers.NewDatabase(t, setup.database), Nodes: setup.nodes}
			if setup.redis {
				options.Redis = testenv.NewRedis(t).URL()
			}
			options.Configure = func(c *app.Config) {
				if setup.tiny {
					c.CacheSize = 1 << 20
				}
				if !setup.onlyLikes {
					c.Reactions = reactionsFlag
				}
			}
			d := newDriver(t, apptest.New(t, options), seed, uint64(stream))
			if setup.tiny {
				d.padding = 3000
			}
			d.populate()
			d.play(*roundsFlag)
			d.audit()
			if setup.tiny && d.site.Cache.Stats().Evictions == 0 {
				t.Error("the cache never had to evict")
			}
			t.Log(d.tally)
		})
	}
}

func newDriver(t *testing.T, site *apptest.Site, seed, stream uint64) *driver {
	kinds := strings.FieldsFunc(site.Config.Reactions, func(r rune) bool { return r == ',' || r == '|' })
	d := &driver{
		t: t, site: site, routing: rand.New(rand.NewPCG(^seed, stream)),
		clients: map[string]*apptest.Client{}, tally: map[string]int{},
		dice: &dice{Rand: rand.New(rand.NewPCG(seed, stream)), world: newWorld(kinds), commentPosts: map[int]int{}, chosen: &chosen{
			ids: map[int]string{}, numbers: map[string]int{}, commentNumbers: map[string]int{},
			published: map[int]time.Time{}, addresses: map[upload]string{},
		}},
	}
	d.signIn(anonymous)
	return d
}

// perform runs writes with no reads beside them, as many at once as commute.
func (d *driver) perform(kind string, writes []*write) {
	for len(writes) > 0 {
		d.round = newRound(d.world)
		for len(writes) > 0 && len(d.round.writes) < writesPerRound && d.round.add(writes[0]) {
			writes[0].kind, writes = kind, writes[1:]
		}
		d.race(nil)
	}
}

func times(count int, op func(i int) *write) (writes []*write) {
	for i := range count {
		writes = append(writes, op(i))
	}
	return writes
}

// populate gives the site enough that the feed, and ann's own list, pass the cache's first span of 32.
func (d *driver) populate() {
	users := append(founders(), d.newUser(), d.newUser(), d.newUser())
	d.perform("join", times(len(users), func(i int) *write { return join(users[i]) }))
	d.perform("first spaces", times(3, func(i int) *write {
		return putSpace(admin, spaceIDs()[i], object{"read": []string{"anyone", "members", "anyone"}[i]})
	}))
	d.perform("first members", times(12, func(i int) *write {
		return putMember(admin, spaceIDs()[i%3], d.member(), pick(d.dice, "member", "member", "moderator"))
	}))
	follows := func(int) *write { return relate(d.member(), "follow", pick(d.dice, "ann", d.member())) }
	d.perform("first follows", times(10, follows))
	d.perform("first posts", times(72, func(i int) *write {
		author, fields := d.member(), d.postFields()
		if i%2 == 0 {
			author = "ann"
		} else if i%10 == 1 {
			fields["draft"] = true
		}
		if fields["space"] = nil; i%3 == 0 {
			fields["space"] = d.spaceFor(author)
		}
		return create(author, d.next(), fields, fmt.Sprint("first", i))
	}))
	d.perform("first profiles", times(2, func(i int) *write { return editProfile([]string{"Ann", "陈"}[i], object{"approveFollows": true}) }))
	d.perform("first follows", append(times(8, follows), times(4, func(int) *write { return relate(d.member(), "follow", "Ann") })...))
	for _, kind := range []string{"comment", "reply", "reply"} {
		d.perform("first comments", times(12, func(int) *write { return d.writeOf(kind) }))
	}
	d.perform("first reactions", times(32, func(int) *write {
		kind := pick(d.dice, "like", "fav", "fav")
		return d.react(pick(d.dice, "Ann", d.member()), target{post: d.post(anyPost)}, kind, kind)
	}))
	d.rank()
}

func (d *driver) rank() {
	err := d.site.Writer.RankNow(d.t.Context())
	if err == nil {
		d.settled, err = d.position(0)
	}
	if err != nil {
		d.t.Fatal(err)
	}
}

// play makes each round's reads before its writes, to fill the caches, then beside them, then after them.
func (d *driver) play(rounds int) {
	var kept []read
	for range rounds {
		d.round = newRound(d.world)
		for len(d.round.writes) < writesPerRound {
			op := d.write()
			if !d.round.add(op) {
				d.deck = append(d.deck, op.kind)
				break
			}
			// A double click. An upload has steps, and a create with no key is not safe to repeat.
			if twin := *op; d.oneIn(6) && d.repeatable(op) {
				d.round.add(&twin)
			}
		}
		reads := make([][]read, len(d.round.writes))
		for i, op := range d.round.writes {
			for range readsPerWrite {
				reads[i] = append(reads[i], d.read(op))
			}
			// Only a new body can show an address that lags behind its detail.
			if op.kind == "body" || op.kind == "edit" {
				reads[i][0], reads[i][1] = d.readDetail(op.actor, op.post), d.readDetail(op.actor, op.post)
			}
		}
		// Walks that begin just before the writes go on just after them; others wait for some rounds.
		var onward []read
		for _, c := range d.compare(slices.Concat(reads...)...) {
			onward = append(onward, c.leadsTo...)
		}
		for i := range min(len(reads), len(kept)) {
			reads[i] = append(reads[i], kept[d.routing.IntN(len(kept))])
		}
		pinning := d.compare(d.pagesBeforePins()...)
		d.race(reads)
		for _, c := range pinning {
			d.finishWalk(c)
		}
		for _, c := range d.compare(slices.Concat(append(reads, onward)...)...) {
			kept = append(kept, c.leadsTo...)
		}
		d.routing.Shuffle(len(kept), func(i, j int) { kept[i], kept[j] = kept[j], kept[i] })
		kept = kept[:min(len(kept), keptReads)]
	}
}

// pagesBeforePins starts a walk of each list in which the round pins or unpins a post.
func (d *driver) pagesBeforePins() (reads []read) {
	for _, op := range d.round.writes {
		l := list{kind: pick(d.dice, "mine", "author"), viewer: op.actor}
		switch p := d.world.posts[op.post]; {
		case op.actor == anonymous || !d.world.exists(op.post) || !strings.HasSuffix(op.kind, "pin"):
			continue
		case op.byRole && p.space() == "":
			l.kind = "public"
		case op.byRole:
			l.kind, l.subject = "space", p.space()
		case l.kind == "author":
			l.subject = op.actor
		}
		reads = append(reads, d.readPage(pageRequest{list: l, size: pick(d.dice, 4, 7), page: 1}))
	}
	return reads
}

// repeatable reports whether sending a write twice does no more than sending it once.
func (d *driver) repeatable(op *write) bool {
	once, _ := after(d.world, op)
	keyed := len(once.receipts) > len(d.world.receipts)
	return op.upload == 0 && len(once.comments) <= len(d.world.comments) && (keyed || len(once.posts) == len(d.world.posts))
}

// audit walks every list to its end, so that nothing wrong stays unseen.
func (d *driver) audit() {
	d.rank()
	for _, id := range slices.Sorted(maps.Keys(d.world.users)) {
		for _, kind := range personalKinds() {
			d.walk(list{kind: kind, viewer: id})
		}
		d.walk(list{kind: "author", subject: id, viewer: d.anyone()})
		d.compare(d.readMe(id), readUserCounter(admin, id), d.readPeople(admin, "following", id, 50, 0), d.readPeople(admin, "followers", id, 50, 0))
		d.finishWalks(d.readRelations(id, "requests", 3), d.readRelations(id, "blocks", 3), readSpaces(id, true, 2))
	}
	for _, id := range spaceIDs() {
		for _, sort := range []string{"", "active", "hot"} {
			d.walk(list{kind: "space", subject: id, sort: sort, viewer: d.usually(moderator)})
		}
		d.finishWalks(readSpace(admin, id), d.readMembers(admin, id, 3))
	}
	for _, n := range slices.Sorted(maps.Keys(d.world.posts)) {
		if len(d.world.posts[n].commented) > 0 {
			d.finishWalks(d.readThread(d.usually(service), n, "old", 4))
		}
	}
	d.compare(d.readReports(admin, "open", 50, 1), d.readReports(admin, "closed", 50, 1))
	for _, spellings := range tagSpellings() {
		d.walk(list{kind: "tag", subject: pick(d.dice, spellings...), viewer: d.anyone()})
	}
	for number := range d.world.images {
		d.compare(d.readImage(number))
	}
	for _, viewer := range []string{anonymous, d.member()} {
		public, hot := d.walk(list{kind: "public", viewer: viewer}), d.walk(list{kind: "public", sort: "hot", viewer: viewer})
		d.walk(list{kind: "public", sort: "active", viewer: viewer})
		if len(public) <= 1000 && len(hot) != len(public) {
			d.fail("%q sees %d public posts, but %d of them in a new ranking", viewer, len(public), len(hot))
		}
	}
}

func (d *driver) walk(l list) []string {
	return d.finishWalk(d.compare(d.readPage(pageRequest{list: l, size: 13, page: 1}))[0])
}

func (d *driver) finishWalks(reads ...read) {
	for _, c := range d.compare(reads...) {
		d.finishWalk(c)
	}
}

// finishWalk follows a page's cursors to the end.
func (d *driver) finishWalk(c *call) (ids []string) {
	for {
		answer, _ := c.json.(object)
		items, _ := answer["items"].([]any)
		if ids = append(ids, idsOf(items)...); answer["nextCursor"] == nil {
			return ids
		}
		c = d.compare(c.leadsTo[0])[0]
	}
}
