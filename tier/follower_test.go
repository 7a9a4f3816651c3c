package tier_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tierfeed/tierfeed/tier"
)

func TestPublishReadsOtherNodesCommitsBeforeItReturns(t *testing.T) {
	onEveryLoggedTopology(t, func(t *testing.T, _, n *node) {
		n.shared.deaf.Store(true)
		n.shows(1, absent)
		n.shows(2, absent)
		for range 20 {
			n.db.commit(setItem(1, "theirs"))
		}
		n.write(setItem(2, "ours"))
		n.shows(1, "theirs")
		n.shows(2, "ours")
	})
}

func TestPublishOfTheNextCommitNeedsNoQuery(t *testing.T) {
	inCluster(t, withLog, func(t *testing.T, c *cluster) {
		n := c.start()
		polls := n.log.polls.count()
		n.write(setItem(1, "a"))
		// Counted before the read, whose load brings a poll of its own.
		synctest.Wait()
		equal(t, "polls", n.log.polls.count(), polls)
		n.shows(1, "a")
	})
}

func TestAWriteThatChangedNothingStillCatchesUp(t *testing.T) {
	onEveryLoggedTopology(t, func(t *testing.T, _, n *node) {
		n.shows(1, absent)
		first := n.db.commit(setItem(1, "a"))
		noError(t, n.cache.Await(t.Context(), first.Position))
		n.shows(1, "a")
	})
}

func TestAPollOvertakenByLargeCommitsIsNoDivergence(t *testing.T) {
	inCluster(t, withLog, func(t *testing.T, c *cluster) {
		n := c.startWith(tier.Options{MaxBytes: smallBudget})
		first, second := c.db.commit(flood()...), c.db.commit(flood()...)
		release := n.log.polls.hold()
		elapse(200 * time.Millisecond)
		noError(t, n.cache.Publish(t.Context(), first))
		noError(t, n.cache.Publish(t.Context(), second))
		release()
		synctest.Wait()
		equal(t, "resets", n.cache.Stats().Resets, 0)
	})
}

func TestANoticeBringsAChangeAtOnceAndAPollWithoutOne(t *testing.T) {
	// Without snapshots, the reader's own loads would bring polls.
	withSnapshots(t, withShared, func(t *testing.T, c *cluster) {
		writer, reader := c.start(), c.start()
		reader.shows(1, absent)
		writer.write(setItem(1, "heard"))
		synctest.Wait()
		reader.shows(1, "heard")

		c.shared.deaf.Store(true)
		writer.write(setItem(1, "unheard"))
		elapse(100 * time.Millisecond)
		reader.shows(1, "heard")
		elapse(100 * time.Millisecond)
		reader.shows(1, "unheard")
	})
}

func TestNoticesWakeAtMostOnePollIn10ms(t *testing.T) {
	inCluster(t, withShared, func(t *testing.T, c *cluster) {
		n := c.start()
		n.showsFrom(tier.FromLoader, 1, absent)
		polls := n.log.polls.count()
		for range 100 {
			noError(t, c.shared.Notify(t.Context(), ""))
			elapse(time.Millisecond)
		}
		between(t, "polls", n.log.polls.count()-polls, 10, 11)
		n.showsFrom(tier.FromMemory, 1, absent)
	})
}

func TestAPollVouchesFromWhenItWasSent(t *testing.T) {
	onEveryLoggedTopology(t, func(t *testing.T, _, reader *node) {
		reader.shows(1, absent)
		release := reader.log.polls.hold()
		elapse(200 * time.Millisecond)
		reader.log.polls.admit()
		reader.db.commit(setItem(1, "a"))
		elapse(time.Second)
		waiting := reader.startGet(1)
		releaseNext := reader.log.polls.hold()
		release()
		synctest.Wait()
		late := reader.startGet(1)
		releaseNext()
		waiting.gives(t, "a")
		late.gives(t, "a")
	})
}

func TestReadsThatCarryAPositionShareOnePoll(t *testing.T) {
	onEveryLoggedTopology(t, func(t *testing.T, _, reader *node) {
		reader.write(setItem(1, "old"))
		reader.showsFrom(tier.FromLoader, 1, "old")
		// A poll from before the commit is still under way, and must not satisfy them.
		release := reader.log.polls.hold()
		elapse(200 * time.Millisecond)
		position, polls := reader.db.commit(patchItem(1, "a")).Position, reader.log.polls.count()
		var reads []*pending[string]
		for range 20 {
			reads = append(reads, launch(func() (string, error) {
				read, err := reader.cache.Begin(t.Context(), position)
				if err != nil {
					return "", err
				}
				return reader.get(read, 1)
			}))
		}
		release()
		for _, read := range reads {
			read.gives(t, "a")
		}
		equal(t, "polls", reader.log.polls.count()-polls, 1)
	})
}

func TestAPositionBeyondTheHeadCostsOnePollAndIsThenIgnored(t *testing.T) {
	onEveryLoggedTopology(t, func(t *testing.T, _, reader *node) {
		polls := reader.log.polls.count()
		for range 10 {
			reader.begin(tier.Position{Seq: 1 << 60, Token: 1})
		}
		equal(t, "polls", reader.log.polls.count()-polls, 1)
	})
}

func TestARestoredBackupEmptiesEveryTier(t *testing.T) {
	// The new history may be shorter than the lost one, as long, or longer.
	for name, commits := range map[string]int{"shorter": 0, "as long": 1, "longer": 5} {
		t.Run(name, func(t *testing.T) {
			onEveryLoggedTopology(t, func(t *testing.T, writer, reader *node) {
				writer.writeFor(reader, setItem(1, "kept"), listItem("all", 1, true))
				backup := writer.db.backup()
				writer.writeFor(reader, setItem(1, "lost"))
				writer.writeFor(reader, setItem(2, "lost"))
				reader.showsPage("all", "lost")
				synctest.Wait()
				writer.db.restore(backup)
				for range commits {
					writer.db.commit(setItem(3, "new"))
				}
				writer.writeFor(reader, setItem(4, "new"))
				reader.showsPage("all", "kept")
				writer.shows(1, "kept")
				equal(t, "resets", reader.cache.Stats().Resets, 1)
			})
		})
	}
}

func TestAReplyFromBeforeARestoreDoesNotOutliveIt(t *testing.T) {
	onEveryLoggedTopology(t, func(t *testing.T, _, n *node) {
		backup := n.db.backup()
		n.db.commit(setItem(1, "lost"))
		releasePoll, releaseLoad := n.log.polls.hold(), n.loads.hold()
		slow := n.startGet(1)
		elapse(200 * time.Millisecond)
		n.db.restore(backup)
		commit := n.db.commit(setItem(2, "new"))
		awaited := launch(func() (bool, error) { return true, n.cache.Await(t.Context(), commit.Position) })
		releasePoll()
		awaited.gives(t, true)
		releaseLoad()
		slow.gives(t, "lost")
		n.shows(1, absent)
		n.shows(2, "new")
	})
}

func TestACommitPublishedWhileTheNodeStartsAfreshIsNotLost(t *testing.T) {
	inCluster(t, withShared, func(t *testing.T, c *cluster) {
		n := c.start()
		c.shared.deaf.Store(true)
		n.showsFrom(tier.FromLoader, 1, absent)
		n.log.damaged.Store(true)
		releaseStart := n.log.starts.hold()
		elapse(200 * time.Millisecond)
		releasePoll := n.log.polls.hold()
		releaseStart()
		synctest.Wait()
		commit := c.db.commit(setItem(1, "a"))
		published := launch(func() (bool, error) { return true, n.cache.Publish(t.Context(), commit) })
		releasePoll()
		published.gives(t, true)
		synctest.Wait()
		n.shows(1, "a")
	})
}

func TestAnOutageStopsReadsWithinASecondAndEndsByItself(t *testing.T) {
	for name, cut := range map[string]func(*gate) (mend func()){
		"refused": func(g *gate) func() { g.down.Store(true); return func() { g.down.Store(false) } },
		"frozen":  (*gate).hold,
	} {
		t.Run(name, func(t *testing.T) {
			onEveryLoggedTopology(t, func(t *testing.T, _, reader *node) {
				reader.showsPage("all", "")
				reader.showsFrom(tier.FromLoader, 1, absent)
				noError(t, reader.cache.Sync(t.Context()))
				mend := cut(&reader.log.polls)
				reader.db.commit(setItem(1, "a"))
				elapse(900 * time.Millisecond)
				reader.shows(1, absent)
				elapse(time.Millisecond)
				between(t, "wait", timed(func() { isError(t, reader.startGet(1).failure(), tier.ErrUnavailable) }), 0, 2*time.Second)
				elapse(5 * time.Second)
				equal(t, "wait in a known outage", timed(func() {
					_, err := reader.page(t.Context(), "all")
					isError(t, err, tier.ErrUnavailable)
					isError(t, reader.cache.Ready(t.Context()), tier.ErrUnavailable)
				}), 0)
				equal(t, "down", reader.cache.Stats().LogDown, true)
				between(t, "lag", reader.cache.Stats().Lag, 5*time.Second, 8*time.Second)

				mend()
				elapse(400 * time.Millisecond)
				reader.shows(1, "a")
				equal(t, "down", reader.cache.Stats().LogDown, false)
			})
		})
	}
}

func TestServeStaleKeepsCachedReadsGoingForThatLong(t *testing.T) {
	inCluster(t, withLog, func(t *testing.T, c *cluster) {
		n := c.startWith(tier.Options{ServeStale: 10 * time.Second})
		n.showsFrom(tier.FromLoader, 1, absent)
		n.log.polls.down.Store(true)
		position := c.db.commit(setItem(1, "a")).Position
		isError(t, n.cache.Await(t.Context(), position), tier.ErrUnavailable)
		elapse(10 * time.Second)
		n.begin(position)
		n.shows(1, absent)
		elapse(time.Second)
		isError(t, n.startGet(1).failure(), tier.ErrUnavailable)
	})
}

func TestPositionsSurviveAsText(t *testing.T) {
	position := tier.Position{Seq: 1<<64 - 1, Token: 12345}
	equal(t, "position", tier.ParsePosition(position.String()), position)
	for _, text := range []string{"", "1", position.String() + "A", strings.Repeat("!", 22), strings.Repeat("A", 20) + "\n\n"} {
		equal(t, text, tier.ParsePosition(text), tier.Position{})
	}
}
