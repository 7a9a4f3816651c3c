package tier_test

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/tierfeed/tierfeed/tier"
)

func TestAllCollectionsStayWithinOneBudget(t *testing.T) {
	n := newCluster(t, alone).startWith(tier.Options{MaxBytes: smallBudget})
	memo := tier.NewMemo[int, int](n.cache, "memo")
	n.write(setItem(1, "a"), listItem("all", 1, true))
	n.showsPage("all", "a")
	for key := 2; key < 1000; key++ {
		n.shows(key, absent)
		n.showsPage(fmt.Sprint(key), "")
		_, err := n.likes.Has(t.Context(), key, []uint64{1})
		noError(t, err)
		memo.Put(key, key, 100, time.Hour)
		noError(t, n.cache.Apply(n.items.Changed(-key)))
		between(t, "bytes", n.cache.Stats().Bytes, 1, smallBudget)

		_, cached := n.pages.Cached(t.Context(), "all")
		equal(t, "the page in use is cached", cached, true)
	}
	between(t, "bytes at the end", n.cache.Stats().Bytes, smallBudget*9/10, smallBudget)
	between(t, "evictions", int(n.cache.Stats().Evictions), 4000, 5000)
}

func TestTheJournalTakesAnEighthAtMost(t *testing.T) {
	cache := openCache(t, tier.Options{MaxBytes: smallBudget})
	for key := range 1000 {
		noError(t, cache.Apply(tier.Patch("item", key, make([]byte, key))))
		between(t, "bytes", cache.Stats().Bytes, 1, smallBudget/8)
	}
}

func TestAnOversizeValueIsServedButPushesNothingOut(t *testing.T) {
	n := newCluster(t, alone).startWith(tier.Options{MaxBytes: smallBudget})
	huge := strings.Repeat("x", smallBudget)
	n.write(setItem(1, "small"), setItem(2, huge))
	n.shows(1, "small")
	n.shows(2, huge)
	equal(t, "entries", n.cache.Stats().Entries, 1)
}

func TestWhatExpiredIsGivenBackBeforeTheCacheIsFull(t *testing.T) {
	inCluster(t, alone, func(t *testing.T, c *cluster) {
		n := c.start()
		for key := range 100 {
			n.hit(key, 2)
		}
		elapse(2 * time.Minute)
		for range 100 {
			noError(t, n.cache.Apply())
		}
		equal(t, "entries", n.cache.Stats().Entries, 0)
		equal(t, "evictions", n.cache.Stats().Evictions, 0)
	})
}

func TestAValueThatRefersToItselfIsMeasured(t *testing.T) {
	type ring struct {
		next  *ring
		notes map[string][]string
	}
	cache := openCache(t, tier.Options{})
	value := &ring{notes: map[string][]string{"a": {strings.Repeat("x", 10_000)}}}
	value.next = value
	_, err := tier.NewViews[int, *ring](cache, "ring", nil).Build(t.Context(), 1, func(context.Context) (*ring, error) { return value, nil })
	noError(t, err)
	between(t, "bytes", cache.Stats().Bytes, 10_000, 200_000)
}

func heapInUse() int64 {
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestAccountedBytesAreCloseToTheHeap(t *testing.T) {
	// Each case prepares a collection and returns what adds one entry to it.
	for name, prepare := range map[string]func(*tier.Cache) (add func(key int) error){
		"small items":     fillItems(func(key int) int { return key }, 16),
		"items by text":   fillItems(func(key int) string { return fmt.Sprintf("user-%030d", key) }, 16),
		"large items":     fillItems(func(key int) int { return key }, 1000),
		"empty spans":     fillSpans(0, func(id int) int { return id }),
		"full spans":      fillSpans(32, func(id int) int { return id }),
		"spans of text":   fillSpans(32, func(id int) string { return fmt.Sprintf("%024d", id) }),
		"empty overlays":  fillOverlay(0, 1),
		"dense overlays":  fillOverlay(50, 3),
		"spread overlays": fillOverlay(20, 1<<16),
		"sparse overlays": fillOverlay(10, 1<<32),
		"views":           fillViews,
		"journal": func(cache *tier.Cache) func(int) error {
			return func(key int) error { return cache.Apply(tier.Patch("item", key, make([]byte, 8))) }
		},
		"journal of few keys": func(cache *tier.Cache) func(int) error {
			return func(key int) error { return cache.Apply(tier.Patch("item", key%20, make([]byte, 8))) }
		},
	} {
		t.Run(name, func(t *testing.T) {
			cache := openCache(t, tier.Options{MaxBytes: 1 << 30})
			add, before := prepare(cache), heapInUse()
			const entries = 2500
			for key := range entries {
				noError(t, add(key))
			}
			heap, accounted := heapInUse()-before, cache.Stats().Bytes
			t.Logf("each takes %d bytes and counts as %d", heap/entries, accounted/entries)
			between(t, "accounted over real", float64(accounted)/float64(heap), 0.8, 1.25)
		})
	}
}

func fillItems[K tier.Key](keyOf func(int) K, size int) func(*tier.Cache) func(int) error {
	return func(cache *tier.Cache) func(int) error {
		items := tier.NewItems(cache, tier.ItemOptions[K, string]{
			Name: "item",
			Load: func(_ context.Context, keys []K) (map[K]string, error) {
				return map[K]string{keys[0]: strings.Repeat("x", size)}, nil
			},
		})
		return func(key int) error {
			_, _, err := items.Get(context.Background(), keyOf(key))
			return err
		}
	}
}

func fillSpans[ID tier.Key](length int, idOf func(int) ID) func(*tier.Cache) func(int) error {
	return func(cache *tier.Cache) func(int) error {
		lists := tier.NewLists(cache, tier.ListOptions[int, ID]{
			Name: "list",
			Load: func(context.Context, tier.Range[int, ID]) (entries []tier.Entry[ID], _ error) {
				for id := range length {
					entries = append(entries, tier.Entry[ID]{Rank: int64(-id), ID: idOf(id)})
				}
				return entries, nil
			},
		})
		return func(key int) error {
			_, err := lists.Page(context.Background(), key, "", 1)
			return err
		}
	}
}

func fillOverlay(count, gap uint64) func(*tier.Cache) func(int) error {
	return func(cache *tier.Cache) func(int) error {
		overlay := tier.NewOverlay(cache, tier.OverlayOptions[int]{
			Name: "like",
			Load: func(context.Context, int, uint64, uint64, int) (ids []uint64, _ error) {
				for id := range count {
					ids = append(ids, id*gap)
				}
				return ids, nil
			},
		})
		return func(key int) error {
			_, err := overlay.Has(context.Background(), key, nil)
			return err
		}
	}
}

func fillViews(cache *tier.Cache) func(int) error {
	items := tier.NewItems(cache, tier.ItemOptions[int, int]{
		Name: "item",
		Load: func(context.Context, []int) (map[int]int, error) { return nil, nil },
	})
	views := tier.NewViews[int, string](cache, "view", nil)
	return func(key int) error {
		_, err := views.Build(context.Background(), key, func(ctx context.Context) (string, error) {
			_, err := items.GetMany(ctx, upTo(20))
			return strings.Repeat("x", 100), err
		})
		return err
	}
}
