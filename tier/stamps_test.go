package tier_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/tierfeed/tierfeed/tier"
)

// flood is a commit that pushes everything, itself included, out of a small cache's journal.
func flood(edits ...edit) []edit {
	for key := range 200 {
		edits = append(edits, setItem(1000+key, "x"))
	}
	return edits
}

const smallBudget = 64 << 10

func TestASlowLoadDoesNotPutBackWhatAWriteRemoved(t *testing.T) {
	onEveryTopology(t, func(t *testing.T, writer, reader *node) {
		writer.writeFor(reader, setItem(1, "old"))
		release := reader.loads.hold()
		slow := reader.startGet(1)
		writer.writeFor(reader, deleteItem(1))
		release()
		slow.gives(t, "old")
		synctest.Wait()
		writer.shows(1, absent)
		reader.shows(1, absent)
	})
}

func TestASlowLoadIsBroughtUpToDateByPatches(t *testing.T) {
	onEveryTopology(t, func(t *testing.T, writer, reader *node) {
		writer.writeFor(reader, setItem(1, "a"), listItem("all", 1, true), setLike(7, 1, true))
		release := reader.loads.hold()
		item := reader.startGet(1)
		list := launch(func() (tier.Page[int], error) { return reader.lists.Page(t.Context(), "all", "", 5) })
		likes := launch(func() ([]bool, error) { return reader.likes.Has(t.Context(), 7, []uint64{1, 2}) })
		writer.writeFor(reader, patchItem(1, "b"), listItem("all", 2, true), setLike(7, 2, true))
		writer.writeFor(reader, patchItem(1, "c"), listItem("all", 1, false), setLike(7, 1, false))
		release()
		item.gives(t, "c")
		list.gives(t, tier.Page[int]{IDs: []int{2}})
		likes.gives(t, []bool{false, true})
		reader.shows(1, "c")
		reader.loaded(3)
	})
}

func TestALoadOlderThanTheJournalIsNeitherJoinedNorCached(t *testing.T) {
	for _, s := range []setup{alone, withLog, withShared} {
		inCluster(t, s, func(t *testing.T, c *cluster) {
			n := c.startWith(tier.Options{MaxBytes: smallBudget})
			n.write(setItem(1, "old"))
			release := n.loads.hold()
			slow := n.startGet(1)
			n.loads.admit()
			n.write(flood(setItem(1, "new"))...)
			n.shows(1, "new")
			release()
			slow.gives(t, "old")
			n.shows(1, "new")
		})
	}
}

func TestAReadDoesNotJoinALoadFromBeforeAChange(t *testing.T) {
	onEveryTopology(t, func(t *testing.T, writer, reader *node) {
		writer.writeFor(reader, setItem(1, "old"))
		release := reader.loads.hold()
		before := reader.startGet(1)
		writer.writeFor(reader, setItem(2, "another key"))
		joined := reader.startGet(1)
		writer.writeFor(reader, setItem(1, "new"))
		after := reader.startGet(1)
		release()
		before.gives(t, "old")
		joined.gives(t, "old")
		after.gives(t, "new")
		reader.shows(1, "new")
		reader.loaded(2)
	})
}

func TestAFinishedLoadLeavesItsSuccessorInPlace(t *testing.T) {
	onEveryTopology(t, func(t *testing.T, writer, reader *node) {
		releaseFirst := reader.loads.hold()
		first := reader.startGet(1)
		writer.writeFor(reader, setItem(1, "new"))
		releaseSecond := reader.loads.hold()
		second := reader.startGet(1)
		releaseFirst()
		first.gives(t, absent)
		third := reader.startGet(1)
		releaseSecond()
		second.gives(t, "new")
		third.gives(t, "new")
		equal(t, "lookups that joined", reader.cache.Stats().LoadsSaved, 1)
	})
}

func TestAKeyThatChangesDuringEveryLoadHoldsNoReader(t *testing.T) {
	onEveryTopology(t, func(t *testing.T, writer, reader *node) {
		writer.writeFor(reader, setItem(1, "0"))
		for round := range 5 {
			release := reader.loads.hold()
			read := reader.startGet(1)
			writer.writeFor(reader, setItem(1, fmt.Sprint(round+1)))
			release()
			read.gives(t, fmt.Sprint(round))
			reader.loaded(round + 1)
			synctest.Wait()
		}
	})
}

func TestASnapshotAheadOfTheNodeIsCachedOnceItHasCaughtUp(t *testing.T) {
	for _, s := range []setup{withLog, withShared} {
		withSnapshots(t, s, func(t *testing.T, c *cluster) {
			reader := c.start()
			reader.db.commit(setItem(1, "a"))
			reader.shows(1, "a")
			equal(t, "position", reader.cache.Stats().Position, reader.db.head().Position)
			reader.showsFrom(tier.FromMemory, 1, "a")
		})
	}
}

func TestALoadAheadOfANodeThatCannotCatchUpIsNotCached(t *testing.T) {
	onEveryLoggedTopology(t, func(t *testing.T, _, reader *node) {
		reader.db.commit(setItem(1, "a"))
		reader.log.polls.down.Store(true)
		reader.showsFrom(tier.FromLoader, 1, "a")
		reader.showsFrom(tier.FromLoader, 1, "a")
	})
}

func TestASharedValueAheadOfTheNodeIsAMissUntilItHasCaughtUp(t *testing.T) {
	inCluster(t, withShared, func(t *testing.T, c *cluster) {
		ahead, cutOff, behind := c.start(), c.start(), c.start()
		c.shared.deaf.Store(true)
		ahead.write(setItem(1, "a"))
		ahead.showsFrom(tier.FromLoader, 1, "a")
		behind.showsFrom(tier.FromShared, 1, "a")
		cutOff.log.polls.down.Store(true)
		cutOff.showsFrom(tier.FromLoader, 1, "a")
	})
}

func TestAViewIsNotCachedIfAPartChangesWhileItIsBuilt(t *testing.T) {
	for name, change := range map[string]edit{"dropped": setItem(1, "new"), "patched": patchItem(1, "new")} {
		t.Run(name, func(t *testing.T) {
			onEveryTopology(t, func(t *testing.T, writer, reader *node) {
				writer.writeFor(reader, setItem(1, "old"), listItem("all", 1, true))
				built, err := reader.pages.Build(t.Context(), "all", func(ctx context.Context) (string, error) {
					defer writer.writeFor(reader, change)
					return reader.get(ctx, 1)
				})
				noError(t, err)
				equal(t, "the builder's own page", built, "old")
				reader.showsPage("all", "new")
			})
		})
	}
}

func TestAChangeEmptiesExactlyTheViewsMadeFromIt(t *testing.T) {
	onEveryTopology(t, func(t *testing.T, writer, reader *node) {
		writer.writeFor(reader, setItem(1, "a"), setItem(2, "b"), listItem("one", 1, true), listItem("two", 2, true))
		_, err := reader.pages.Build(t.Context(), "nested", func(ctx context.Context) (string, error) {
			return reader.page(ctx, "one")
		})
		noError(t, err)
		reader.showsPage("two", "b")
		cached := func(want string) {
			t.Helper()
			var held []string
			for _, key := range []string{"one", "two", "nested"} {
				if _, ok := reader.pages.Cached(t.Context(), key); ok {
					held = append(held, key)
				}
			}
			equal(t, "cached views", strings.Join(held, " "), want)
		}
		writer.writeFor(reader, setItem(3, "c"), listItem("one", 1, true))
		cached("one two nested")
		writer.writeFor(reader, patchItem(1, "x"))
		cached("two")
	})
}

func TestTheWriterMayReuseItsSliceOfChanges(t *testing.T) {
	cache := openCache(t, tier.Options{MaxBytes: smallBudget})
	changes := make([]tier.Change, 1)
	for key := range 500 {
		changes[0] = tier.Invalidate("item", key)
		noError(t, cache.Apply(changes...))
	}
	between(t, "bytes", cache.Stats().Bytes, 1, smallBudget/8)
}
