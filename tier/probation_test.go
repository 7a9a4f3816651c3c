package tier_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/tierfeed/tierfeed/tier"
)

func withoutSnapshots(t *testing.T, test func(*testing.T, *cluster)) {
	synctest.Test(t, func(t *testing.T) { test(t, newCluster(t, withShared)) })
}

// startResting starts a node whose next poll is 10 ms away.
func (c *cluster) startResting() *node {
	n := c.start()
	n.shows(0, absent)
	synctest.Wait()
	return n
}

func TestALoadWaitsForNoPollAndIsSharedAfterTheNext(t *testing.T) {
	withoutSnapshots(t, func(t *testing.T, c *cluster) {
		n := c.startResting()
		polls := n.log.polls.count()
		equal(t, "wait", timed(func() {
			for key := range 50 {
				n.shows(1+key, absent)
			}
		}), 0)
		synctest.Wait()
		equal(t, "values shared before the poll", len(c.shared.dump()), 1)
		elapse(10 * time.Millisecond)
		equal(t, "values shared after it", len(c.shared.dump()), 51)
		equal(t, "polls", n.log.polls.count()-polls, 1)
	})
}

func TestACommitThatOnlyALoadSawIsForgottenWhenItIsLost(t *testing.T) {
	// Each keeps the node from the log while the database is replaced, and then lets it back.
	for name, interrupt := range map[string]func(*gate){
		"a failed poll": func(polls *gate) {
			polls.down.Store(true)
			elapse(10 * time.Millisecond)
			polls.down.Store(false)
		},
		"a long silence": func(polls *gate) {
			polls.slow(1995 * time.Millisecond)
			elapse(10 * time.Millisecond)
			polls.slow(0)
		},
	} {
		for when, slowLoad := range map[string]bool{" after the load": false, " during the load": true} {
			t.Run(name+when, func(t *testing.T) {
				withoutSnapshots(t, func(t *testing.T, c *cluster) {
					n := c.startResting()
					n.shows(2, absent)
					backup := c.db.backup()
					c.db.commit(setItem(1, "lost"))
					if slowLoad {
						n.loads.slow(2500 * time.Millisecond)
					}
					read := n.startGet(1)
					n.loads.slow(0)
					c.db.restore(backup)
					interrupt(&n.log.polls)
					read.gives(t, "lost")
					elapse(3 * time.Second)
					equal(t, "resets", n.cache.Stats().Resets, 0)
					n.showsFrom(tier.FromLoader, 1, absent)
				})
			})
		}
	}
}

func TestAValueAheadOfItsStampIsNotShared(t *testing.T) {
	withoutSnapshots(t, func(t *testing.T, c *cluster) {
		c.db.commit(setItem(1, "kept"))
		n, backup := c.start(), c.db.backup()
		c.db.commit(patchItem(1, "lost"))
		n.showsFrom(tier.FromLoader, 1, "lost")
		c.db.restore(backup)
		c.start().showsFrom(tier.FromLoader, 1, "kept")
	})
}

func TestALoadIsSharedWithThePatchesThatCameDuringItsProbation(t *testing.T) {
	withoutSnapshots(t, func(t *testing.T, c *cluster) {
		c.db.commit(setItem(1, "a"), setItem(2, "a"))
		other, n := c.start(), c.startResting()
		c.db.commit(patchItem(1, "unheard"))
		n.shows(1, "unheard")
		n.shows(2, "a")
		c.db.commit(patchItem(1, "later"), setItem(2, "replaced"))
		c.settle()
		other.showsFrom(tier.FromShared, 1, "later")
		other.showsFrom(tier.FromLoader, 2, "replaced")
	})
}

func TestALoadThatEndsDuringAPollWaitsForTheNext(t *testing.T) {
	withoutSnapshots(t, func(t *testing.T, c *cluster) {
		n, backup := c.start(), c.db.backup()
		release := n.log.polls.hold()
		elapse(200 * time.Millisecond)
		c.db.commit(setItem(1, "lost"))
		n.shows(1, "lost")
		c.db.restore(backup)
		n.log.polls.down.Store(true)
		release()
		c.settle()
		n.log.polls.down.Store(false)
		equal(t, "values shared", len(c.shared.dump()), 0)
		n.showsFrom(tier.FromLoader, 1, absent)
	})
}

func TestAHotValueThatIsRenewedInAnOutageIsKept(t *testing.T) {
	inCluster(t, withShared, func(t *testing.T, c *cluster) {
		n := c.startWith(tier.Options{TTL: 2 * time.Second, ServeStale: time.Minute})
		n.showsFrom(tier.FromLoader, 1, absent)
		n.log.polls.down.Store(true)
		n.loads.down.Store(true)
		c.shared.down.Store(true)
		for range 500 {
			n.shows(1, absent)
			elapse(10 * time.Millisecond)
		}
	})
}
