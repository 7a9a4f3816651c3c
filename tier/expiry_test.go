package tier_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/tierfeed/tierfeed/tier"
)

// longSlot keeps slots out of tests that are about something else.
const longSlot = 100 * 365 * 24 * time.Hour

func (n *node) hit(key, times int) {
	for range times {
		n.shows(key, absent)
	}
}

func (n *node) hitPage(want string, times int) {
	for range times {
		n.showsPage("all", want)
	}
}

func TestTTLsAreSpreadOverHalfAsLongAgain(t *testing.T) {
	inCluster(t, alone, func(t *testing.T, c *cluster) {
		n := c.start()
		var items, views []time.Duration
		for key := range 200 {
			n.hit(key, 2)
			items = append(items, n.hotKey(fmt.Sprint("item:", key)).TTL)
			n.showsPage(fmt.Sprint(key), "")
			n.showsPage(fmt.Sprint(key), "")
			views = append(views, n.hotKey(fmt.Sprint("page:", key)).TTL)
		}
		between(t, "an item's shortest", slices.Min(items), 60*time.Second, 65*time.Second)
		between(t, "an item's longest", slices.Max(items), 85*time.Second, 90*time.Second)
		between(t, "a view's shortest", slices.Min(views), 15*time.Second, 16*time.Second)
		between(t, "a view's longest", slices.Max(views), 21*time.Second, 22500*time.Millisecond)
	})
}

func TestHeatExtendsALifeByItsLevel(t *testing.T) {
	for hits, extra := range map[int]time.Duration{49: 0, 50: 20, 199: 20, 200: 60, 499: 60, 500: 120, 5000: 120} {
		t.Run(fmt.Sprint(hits), func(t *testing.T) {
			inCluster(t, alone, func(t *testing.T, c *cluster) {
				n := c.startWith(tier.Options{Slot: longSlot})
				n.hit(1, 1)
				elapse(45 * time.Second)
				n.hit(1, hits)
				elapse(n.hotKey("item:1").TTL)
				// Writes sweep out what has expired, which must spare what is hot.
				for range 5 {
					n.write(setItem(2, "another key"))
				}
				if extra == 0 {
					n.showsFrom(tier.FromLoader, 1, absent)
					return
				}
				n.showsFrom(tier.FromMemory, 1, absent)
				equal(t, "TTL", n.hotKey("item:1").TTL, extra*time.Second)
			})
		})
	}
}

func TestHeatIsASlidingMinute(t *testing.T) {
	inCluster(t, alone, func(t *testing.T, c *cluster) {
		n := c.startWith(tier.Options{TTL: time.Hour})
		n.hit(1, 1)
		var got []int
		for slice := range 14 {
			if slice < 8 {
				n.hit(1, 10)
			}
			got = append(got, n.hotKey("item:1").Hits)
			elapse(10 * time.Second)
		}
		equal(t, "hits", got, []int{10, 20, 30, 40, 50, 60, 60, 60, 50, 40, 30, 20, 10, 0})
	})
}

func TestHotKeysAreTheHottestFirst(t *testing.T) {
	inCluster(t, alone, func(t *testing.T, c *cluster) {
		n := c.start()
		for key, hits := range []int{5, 200, 1, 50, 500} {
			n.hit(key, hits+1)
		}
		var got []string
		for _, hot := range n.cache.HotKeys(3) {
			got = append(got, fmt.Sprint(hot.Key, " ", hot.Hits, " ", hot.Level))
		}
		equal(t, "hot keys", got, []string{"item:4 500 3", "item:1 200 2", "item:3 50 1"})
	})
}

func TestSlotsEndHotLivesAtStaggeredTimes(t *testing.T) {
	inCluster(t, alone, func(t *testing.T, c *cluster) {
		n := c.startWith(tier.Options{HotLevels: []tier.HotLevel{{Hits: 1, Extra: time.Hour}}})
		keys, reloads, byMinute := upTo(120), map[int]int{}, map[int]int{}
		for _, key := range keys {
			n.hit(key, 2)
		}
		n.takeAsked()
		for step := range 62 * 2 {
			elapse(30 * time.Second)
			_, err := n.items.GetMany(t.Context(), keys)
			noError(t, err)
			for _, key := range slices.Concat(n.takeAsked()...) {
				reloads[key]++
				byMinute[step/2]++
			}
		}
		equal(t, "keys loaded anew", len(reloads), len(keys))
		between(t, "most loads of one key", slices.Max(slices.Collect(maps.Values(reloads))), 1, 2)
		between(t, "most loads in a minute", slices.Max(slices.Collect(maps.Values(byMinute))), 1, 15)
	})
}

func TestAHotViewKeepsItsPartsAndTheirSharedCopies(t *testing.T) {
	inCluster(t, withShared, func(t *testing.T, c *cluster) {
		n := c.startWith(tier.Options{Slot: longSlot})
		n.write(setItem(1, "a"), setItem(2, "b"), listItem("all", 1, true), listItem("all", 2, true))
		elapse(2 * time.Second)
		for range 30 {
			n.hitPage("b a", 20)
			elapse(10 * time.Second)
		}
		later := c.start()
		later.showsPage("all", "b a")
		later.loaded(0)
		n.write(patchItem(2, "c"))
		n.hitPage("c a", 1)
		n.loaded(2)
	})
}

// The window's laps wrap around every 256 minutes, so this runs in both halves of that.
func TestAViewPassesItsHeatToItsPartsWithoutCoolingThem(t *testing.T) {
	for _, start := range []time.Duration{0, 128 * time.Minute} {
		inCluster(t, alone, func(t *testing.T, c *cluster) {
			elapse(start)
			n := c.startWith(tier.Options{TTL: 30 * time.Second, Slot: longSlot})
			n.write(listItem("all", 1, true))
			n.hit(1, 31)
			elapse(10 * time.Second)
			n.hitPage("", 101)
			elapse(n.hotKey("page:all").TTL)
			n.hitPage("", 1)
			equal(t, "the part's hits", n.hotKey("item:1").Hits, 130)
		})
	}
}

func TestAViewKeepsItsTTLWhenAPartIsPatched(t *testing.T) {
	onEveryTopology(t, func(t *testing.T, writer, reader *node) {
		writer.writeFor(reader, setItem(1, "a"), listItem("all", 1, true))
		reader.hitPage("a", 2)
		ttl := reader.hotKey("page:all").TTL
		elapse(10 * time.Second)
		writer.writeFor(reader, patchItem(1, "b"))
		reader.hitPage("b", 1)
		equal(t, "TTL", reader.hotKey("page:all").TTL, ttl-10*time.Second)
		reader.loaded(2)
		elapse(ttl - 10*time.Second)
		_, cached := reader.pages.Cached(t.Context(), "all")
		equal(t, "cached past its TTL", cached, false)
	})
}
