package faulttest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tierfeed/tierfeed/test/testenv"
)

// A fault breaks something, keeps it broken for a while and mends it.
type fault struct {
	name   string
	inject func(*injection) error
}

// An injection is one use of a fault.
type injection struct {
	*run
	rng *rand.Rand
	// node is the one that it strikes, if it strikes only one.
	node int
}

// hold waits for between once and twice this long.
func (in *injection) hold(least time.Duration) {
	sleep(in.ctx, least+time.Duration(in.rng.Int64N(int64(least))))
}

func (in *injection) outage(least time.Duration, begin, end func() error) error {
	if err := begin(); err != nil {
		return err
	}
	in.hold(least)
	return end()
}

// onLinks breaks one node's link, or at times all of them.
func (in *injection) onLinks(links []*testenv.Proxy, least time.Duration, steps ...func(*testenv.Proxy)) error {
	if in.rng.IntN(4) > 0 {
		links = links[in.node : in.node+1]
	}
	for _, step := range steps {
		for _, link := range links {
			step(link)
		}
		in.hold(least)
	}
	for _, link := range links {
		link.Heal()
	}
	return nil
}

func (in *injection) delay(most time.Duration) func(*testenv.Proxy) {
	delay := time.Duration(in.rng.Int64N(int64(most)))
	return func(link *testenv.Proxy) { link.Delay(delay) }
}

const (
	brief = 300 * time.Millisecond
	// pastLag outlasts what a node may lag, and at times the database's patience with a frozen writer.
	pastLag = 1200 * time.Millisecond
)

// redisFaults must never make a request fail.
func redisFaults(setup redisSetup) []fault {
	if setup == noRedis {
		return nil
	}
	onPrimary := func(name string, inject func(*injection, *testenv.Redis) error) fault {
		return fault{name, func(in *injection) error {
			primary, err := in.cluster.primary()
			if err != nil {
				return err
			}
			return inject(in, primary)
		}}
	}
	either := []fault{
		onPrimary("freeze Redis", func(in *injection, r *testenv.Redis) error { return in.outage(brief, r.Freeze, r.Thaw) }),
		onPrimary("fill Redis", func(in *injection, r *testenv.Redis) error { return in.outage(brief, r.Fill, r.Unfill) }),
	}
	if setup == sentinelRedis {
		return append(either,
			fault{"fail Redis over", func(in *injection) error { return in.cluster.sentinel.Failover() }},
			onPrimary("kill Redis under Sentinel", func(in *injection, r *testenv.Redis) error {
				return in.outage(pastLag, r.Kill, r.Restart)
			}))
	}
	return append(either,
		onPrimary("kill Redis", func(in *injection, r *testenv.Redis) error { return in.outage(brief, r.Kill, r.Restart) }),
		onPrimary("flush Redis", func(_ *injection, r *testenv.Redis) error { return r.Flush() }),
		onPrimary("restore Redis", (*injection).restore),
		fault{"cut Redis link", func(in *injection) error { return in.onLinks(in.cluster.redisLinks, brief, (*testenv.Proxy).Cut) }},
		fault{"hold up Redis link", func(in *injection) error {
			return in.onLinks(in.cluster.redisLinks, brief, (*testenv.Proxy).Blackhole)
		}},
		fault{"delay Redis link", func(in *injection) error {
			return in.onLinks(in.cluster.redisLinks, brief, in.delay(80*time.Millisecond))
		}})
}

// restore goes back a second or two, or to the dump of the time before.
func (in *injection) restore(redis *testenv.Redis) error {
	dump, err := redis.Dump()
	if err != nil {
		return err
	}
	older := in.cluster.oldDump
	if in.cluster.oldDump = dump; older != nil && in.rng.IntN(2) == 0 {
		dump = older
	}
	in.hold(time.Second)
	return redis.RestoreDump(dump)
}

// outageFaults excuse a 503. SQLite dies with its node, so there it is struck twice as often instead.
func (c *cluster) outageFaults() []fault {
	if c.database == nil {
		return slices.Repeat(nodeFaults(), 2)
	}
	return append(nodeFaults(), databaseFaults()...)
}

func nodeFaults() []fault {
	return []fault{
		{"kill node", func(in *injection) error { return in.restartNode((*testenv.Node).Kill) }},
		{"restart node", func(in *injection) error { return in.restartNode((*testenv.Node).Stop) }},
		{"pause node", func(in *injection) error {
			node := in.cluster.nodes[in.node]
			return in.outage(pastLag, node.Freeze, node.Thaw)
		}},
	}
}

func databaseFaults() []fault {
	onLinks := func(name string, least time.Duration, steps ...func(*testenv.Proxy)) fault {
		return fault{name, func(in *injection) error { return in.onLinks(in.cluster.databaseLinks, least, steps...) }}
	}
	return []fault{
		{"kill database", func(in *injection) error { return in.restartDatabase(in.cluster.database.Kill) }},
		{"restart database", func(in *injection) error { return in.restartDatabase(in.cluster.database.Stop) }},
		{"fail database over", (*injection).failOver},
		{"limit database connections", (*injection).limitConnections},
		onLinks("cut database link", brief, (*testenv.Proxy).Cut),
		onLinks("hold up database link", pastLag, (*testenv.Proxy).Blackhole),
		{"delay database link", func(in *injection) error {
			return in.onLinks(in.cluster.databaseLinks, 2*brief, in.delay(150*time.Millisecond))
		}},
		// With slow replies, the cut is likely to fall between a commit and its answer.
		onLinks("lose database replies", brief/2,
			func(link *testenv.Proxy) { link.Delay(20 * time.Millisecond) }, (*testenv.Proxy).HoldReplies, (*testenv.Proxy).Cut),
	}
}

func (in *injection) restartNode(end func(*testenv.Node) error) error {
	node := in.cluster.nodes[in.node]
	in.locked(func() { in.excuses.silent[in.node] = time.Now().Add(forever) })
	defer in.locked(func() { in.excuses.silent[in.node] = time.Now().Add(recovery) })
	return in.outage(brief/3, func() error { return end(node) }, node.Restart)
}

func (in *injection) restartDatabase(end func() error) error {
	if err := errors.Join(end(), in.cluster.database.Restart()); err != nil {
		return err
	}
	return in.awaitNodes()
}

func (in *injection) awaitNodes() (err error) {
	for i := 0; i < in.cluster.size && err == nil; i++ {
		err = in.cluster.nodes[i].WaitReady()
	}
	return err
}

// failOver promotes a replica, and leaves the old primary answering reads that grow stale. One
// node's address moves before the promotion, and the others' one by one after it.
func (in *injection) failOver() (err error) {
	c, old := &in.cluster, in.cluster.database
	replica, err := old.StartReplica()
	if err != nil {
		return err
	}
	c.database, c.databaseURL = replica, replica.Route(c.databaseURL)
	defer func() { err = errors.Join(err, old.Close()) }()
	c.databaseLinks[in.node].Move(replica.Addr())
	in.hold(brief)
	if err := errors.Join(old.Demote(), replica.Promote()); err != nil {
		return err
	}
	for i := 1; i < c.size; i++ {
		in.hold(pastLag)
		c.databaseLinks[(in.node+i)%c.size].Move(replica.Addr())
	}
	return in.awaitNodes()
}

// limitConnections restarts the database with room for a quarter of what the nodes may open. One
// node comes late, when slow replies have made the others want all that they can get.
func (in *injection) limitConnections() error {
	const few, plenty = 15, 300
	c := &in.cluster
	for _, link := range c.databaseLinks {
		link.Delay(30 * time.Millisecond)
	}
	c.databaseLinks[in.node].Cut()
	c.database.LimitConnections(few)
	if err := c.database.Restart(); err != nil {
		return err
	}
	in.hold(pastLag)
	for _, link := range c.databaseLinks {
		link.Heal()
	}
	if err := in.awaitNodes(); err != nil {
		return err
	}
	in.locked(in.awaitWrites)
	c.database.LimitConnections(plenty)
	return in.restartDatabase(c.database.Stop)
}

// inject runs the faults one after another, in a random order, while goOn says so.
func (r *run) inject(rng *rand.Rand, faults []fault, goOn func() bool) {
	for _, f := range shuffled(rng, faults) {
		if r.ctx.Err() != nil || !goOn() {
			return
		}
		in := &injection{run: r, rng: rng, node: rng.IntN(r.cluster.size)}
		note := func(what string) {
			r.history.add(event{at: time.Now(), text: fmt.Sprintf("FAULT %s %s (node %d, if one)", f.name, what, in.node), fault: true})
		}
		r.locked(func() { note("begins") })
		if err := f.inject(in); err != nil {
			r.stop(fmt.Errorf("%s: %w", f.name, err))
			return
		}
		r.locked(func() {
			note("ends")
			r.report.Faults[f.name]++
		})
		r.locked(r.awaitWrites)
	}
}

// awaitWrites lets some writes through, so that the next fault strikes a cluster that is at work.
func (r *run) awaitWrites() {
	want, deadline := r.report.Writes+10, time.Now().Add(2*time.Second)
	for r.report.Writes < want && time.Now().Before(deadline) {
		if !r.pause(retryPause / 5) {
			return
		}
	}
}
