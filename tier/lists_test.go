package tier_test

import (
	"context"
	"fmt"
	"iter"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tierfeed/tierfeed/tier"
)

func listItems(list string, ids []int) (edits []edit) {
	for _, id := range ids {
		edits = append(edits, listItem(list, id, true))
	}
	return edits
}

func (n *node) listPage(cursor string, size int) tier.Page[int] {
	n.t.Helper()
	page, err := n.lists.Page(n.t.Context(), "all", cursor, size)
	noError(n.t, err)
	return page
}

func take[ID tier.Key](t tester, walk iter.Seq2[tier.Entry[ID], error], count int) (taken []tier.Entry[ID]) {
	for entry, err := range walk {
		noError(t, err)
		if taken = append(taken, entry); len(taken) == count {
			break
		}
	}
	return taken
}

func TestACursorNeitherRepeatsNorSkipsWhileTheListChanges(t *testing.T) {
	onEveryTopology(t, func(t *testing.T, writer, reader *node) {
		writer.writeFor(reader, listItems("all", upTo(100))...)
		page := reader.listPage("", 10)
		got := page.IDs
		for added := 200; page.Next != ""; added++ {
			writer.writeFor(reader, listItem("all", added, true), listItem("all", got[len(got)-1], false))
			page = reader.listPage(page.Next, 10)
			equal(t, "size", len(page.IDs), 10)
			got = append(got, page.IDs...)
		}
		slices.Reverse(got)
		equal(t, "ids", got, upTo(100))
	})
}

func TestAWindowIgnoresAdditionsBelowIt(t *testing.T) {
	onEveryTopology(t, func(t *testing.T, writer, reader *node) {
		writer.writeFor(reader, listItems("all", upTo(100))...)
		reader.listPage("", 5)
		writer.writeFor(reader, listItem("all", 0, true))
		got := reader.listPage("", 200).IDs
		slices.Reverse(got)
		equal(t, "ids", got, append([]int{0}, upTo(100)...))
	})
}

func TestAPageIsFullAfterItsWholeWindowWasRemoved(t *testing.T) {
	onEveryTopology(t, func(t *testing.T, writer, reader *node) {
		writer.writeFor(reader, listItems("all", upTo(100))...)
		reader.listPage("", 5)
		for id := 41; id <= 100; id++ {
			writer.writeFor(reader, listItem("all", id, false))
		}
		equal(t, "ids", reader.listPage("", 3).IDs, []int{40, 39, 38})
	})
}

func (n *node) startWalkUp(from int, lists ...string) *pending[[]int] {
	return launch(func() (ids []int, _ error) {
		for entry, err := range n.lists.WalkUp(n.t.Context(), tier.Entry[int]{Rank: int64(from), ID: from}, lists...) {
			if err != nil {
				return nil, err
			}
			ids = append(ids, entry.ID)
		}
		return ids, nil
	})
}

func TestAMergedWalkReadsItsListsAtOnePosition(t *testing.T) {
	onEveryTopology(t, func(t *testing.T, writer, reader *node) {
		reader.startWalkUp(0, "a").gives(t, nil)
		release := reader.loads.hold()
		walk := reader.startWalkUp(0, "a", "b")
		writer.writeFor(reader, listItem("a", 1, true))
		writer.writeFor(reader, listItem("b", 2, true))
		release()
		walk.gives(t, []int{1, 2})
	})
}

func TestAMergedWalkUpEndsAtWhatWasNewestWhenItBegan(t *testing.T) {
	onEveryTopology(t, func(t *testing.T, writer, reader *node) {
		writer.writeFor(reader, listItems("b", upTo(50))...)
		reader.startWalkUp(50, "a", "b").gives(t, nil)
		release := reader.loads.hold()
		walk := reader.startWalkUp(0, "a", "b")
		writer.writeFor(reader, listItem("a", 51, true))
		writer.writeFor(reader, listItem("b", 52, true))
		release()
		walk.gives(t, upTo(50))
		reader.startWalkUp(50, "a", "b").gives(t, []int{51, 52})
	})
}

func TestACursorCostsOneLoadAtAnyDepth(t *testing.T) {
	n := newCluster(t, alone).start()
	n.write(listItems("all", upTo(1000))...)
	n.listPage("", 5)
	for i, id := range []int{900, 50} {
		got := take(t, n.lists.Walk(t.Context(), &tier.Entry[int]{Rank: int64(id), ID: id}, "all"), 20)
		equal(t, "first id", got[0].ID, id-1)
		n.loaded(2 + i)
	}
}

func TestAWalkOverManyListsLoadsThemInOneCall(t *testing.T) {
	calls := 0
	lists := tier.NewLists(openCache(t, tier.Options{}), tier.ListOptions[int, int]{
		Name:      "list",
		Unchecked: true,
		LoadMany: func(_ context.Context, wanted []tier.Range[int, int]) (results [][]tier.Entry[int], _ error) {
			calls++
			for _, r := range wanted {
				results = append(results, []tier.Entry[int]{{ID: r.List}})
			}
			return results, nil
		},
	})
	equal(t, "entries", take(t, lists.Walk(t.Context(), nil, upTo(500)...), 2), []tier.Entry[int]{{ID: 500}, {ID: 499}})
	equal(t, "calls", calls, 1)
}

func TestAListLoaderThatBreaksItsContractIsRefused(t *testing.T) {
	for says, results := range map[string][][]tier.Entry[int]{
		"in order":               {{{Rank: 1}, {Rank: 2}}},
		"more entries than":      {make([]tier.Entry[int], 33)},
		"0 results for 1 ranges": {},
	} {
		lists := tier.NewLists(openCache(t, tier.Options{}), tier.ListOptions[int, int]{
			Name:     "list",
			LoadMany: func(context.Context, []tier.Range[int, int]) ([][]tier.Entry[int], error) { return results, nil },
		})
		_, err := lists.Page(t.Context(), 1, "", 5)
		errorSays(t, err, says)
	}
}

func TestPageRefusesBadInput(t *testing.T) {
	n := newCluster(t, alone).start()
	for _, cursor := range []string{"!", "AA", "AAAAAA"} {
		_, err := n.lists.Page(t.Context(), "all", cursor, 5)
		isError(t, err, tier.ErrBadCursor)
	}
	_, err := n.lists.Page(t.Context(), "all", "", 0)
	errorSays(t, err, "at least 1")
	n.loaded(0)
}

func TestListsEqualASortedSlice(t *testing.T) {
	t.Run("integer ids", rapid.MakeCheck(func(t *rapid.T) {
		checkLists(t, func(n int) int64 { return int64(n-500) << 40 })
	}))
	t.Run("UUIDs", rapid.MakeCheck(func(t *rapid.T) {
		checkLists(t, func(n int) uuid { return uuid{0: byte(n * 37), 14: byte(n >> 8), 15: byte(n)} })
	}))
	t.Run("string ids", rapid.MakeCheck(func(t *rapid.T) {
		checkLists(t, func(n int) string { return fmt.Sprint("𠮷", n) })
	}))
}

func checkLists[ID tier.Key](t *rapid.T, idOf func(int) ID) {
	var model [3][]tier.Entry[ID]
	// The smaller budget holds a few spans, so that they are evicted all the time.
	cache := openCache(t, tier.Options{MaxBytes: rapid.SampledFrom([]int64{16 << 10, 8 << 20}).Draw(t, "budget")})
	lists := tier.NewLists(cache, tier.ListOptions[int, ID]{
		Name: "list",
		Load: func(_ context.Context, r tier.Range[int, ID]) ([]tier.Entry[ID], error) {
			return beyond(model[r.List], r.After, r.Upward, r.Limit), nil
		},
	})
	// Seven entries share each rank, and half the ranks are negative.
	entryOf := func(n int) tier.Entry[ID] { return tier.Entry[ID]{Rank: int64(n/7 - 70), ID: idOf(n)} }
	number, anyList := rapid.IntRange(0, 1000), rapid.IntRange(0, len(model)-1)
	change := func(in bool) func(*rapid.T) {
		return func(t *rapid.T) {
			list, first, mark := anyList.Draw(t, "list"), number.Draw(t, "first"), rapid.Uint64().Draw(t, "mark")
			// The longest run takes a span past its slack.
			for n := range rapid.SampledFrom([]int{1, 32, 160, 600}).Draw(t, "run") {
				entry := entryOf((first+n)*len(model) + list)
				entry.Mark = mark
				if model[list] = withEntry(model[list], entry, in); in {
					noError(t, cache.Apply(lists.Inserted(list, entry)))
				} else {
					noError(t, cache.Apply(lists.Removed(list, entry)))
				}
			}
		}
	}
	t.Repeat(map[string]func(*rapid.T){
		"insert": change(true),
		"remove": change(false),
		"drop":   func(t *rapid.T) { noError(t, cache.Apply(lists.Changed(anyList.Draw(t, "list")))) },
		"walk": func(t *rapid.T) {
			chosen := rapid.SliceOfDistinct(anyList, rapid.ID).Draw(t, "lists")
			var merged []tier.Entry[ID]
			for _, list := range chosen {
				merged = append(merged, model[list]...)
			}
			slices.SortFunc(merged, tier.Entry[ID].Compare)
			drawn := entryOf(rapid.IntRange(-1, 5000).Draw(t, "place"))
			place := &drawn
			// These are the edges of a window's first two spans, and their neighbours.
			if at := rapid.SampledFrom([]int{math.MaxInt, 0, 30, 31, 32, 159, 160}).Draw(t, "at"); at < len(merged) {
				place = &merged[at]
			}
			count := rapid.SampledFrom([]int{1, 40, 200, 5000}).Draw(t, "count")
			equal(t, "from the top", take(t, lists.Walk(t.Context(), nil, chosen...), count), beyond(merged, nil, false, count))
			equal(t, "down", take(t, lists.Walk(t.Context(), place, chosen...), 200), beyond(merged, place, false, 200))
			equal(t, "up", take(t, lists.WalkUp(t.Context(), *place, chosen...), 200), beyond(merged, place, true, 200))
		},
		"page": func(t *rapid.T) {
			list, size := anyList.Draw(t, "list"), rapid.IntRange(20, 200).Draw(t, "size")
			rest, cursor := model[list], ""
			for more := true; more; more = cursor != "" {
				page, err := lists.Page(t.Context(), list, cursor, size)
				noError(t, err)
				want := []ID{}
				for ; len(want) < size && len(rest) > 0; rest = rest[1:] {
					want = append(want, rest[0].ID)
				}
				equal(t, "ids", page.IDs, want)
				equal(t, "has more", page.Next != "", len(rest) > 0)
				cursor = page.Next
			}
		},
	})
}

func TestAWalkOverManyListsLoadsLittleOfEachAndFewTimes(t *testing.T) {
	const count, length = 1000, 40
	loads, loaded := 0, 0
	lists := tier.NewLists(openCache(t, tier.Options{}), tier.ListOptions[int, int]{
		Name: "list", Unchecked: true,
		LoadMany: func(_ context.Context, ranges []tier.Range[int, int]) (results [][]tier.Entry[int], _ error) {
			loads++
			for _, wanted := range ranges {
				var all []tier.Entry[int]
				for id := (length-1)*count + wanted.List; id > 0; id -= count {
					all = append(all, tier.Entry[int]{Rank: int64(id), ID: id})
				}
				some := beyond(all, wanted.After, wanted.Upward, wanted.Limit)
				results, loaded = append(results, some), loaded+len(some)
			}
			return results, nil
		},
	})
	take(t, lists.Walk(t.Context(), nil, upTo(count)...), 20)
	if loads != 1 || loaded > 4*count {
		t.Errorf("the first 20 entries took %d loads of %d entries", loads, loaded)
	}
	all := take(t, lists.Walk(t.Context(), nil, upTo(count)...), -1)
	equal(t, "entries", len(all), count*length)
	for i, entry := range all {
		equal(t, "id", entry.ID, count*length-i)
	}
	if loads > 10 {
		t.Errorf("the whole walk took %d loads", loads)
	}
}
