package tier_test

import (
	"context"
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tierfeed/tierfeed/tier"
)

func TestAMemoLastsForItsTTLHoweverHotOrLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		memo := tier.NewMemo[time.Duration, bool](openCache(t, tier.Options{}), "memo")
		memo.Put(time.Minute, true, 0, time.Minute)
		memo.Put(math.MaxInt64, true, 0, math.MaxInt64)
		for second := range 90 {
			brief, _ := memo.Get(time.Minute)
			endless, _ := memo.Get(math.MaxInt64)
			equal(t, "held", []bool{brief, endless}, []bool{second < 60, true})
			elapse(time.Second)
		}
	})
}

func TestABuiltMemoGoesWithItsPartAndIsNotKeptIfThatChangedMeanwhile(t *testing.T) {
	cache := openCache(t, tier.Options{})
	stored := 1
	items := tier.NewItems(cache, tier.ItemOptions[int, int]{
		Name: "item",
		Load: func(context.Context, []int) (map[int]int, error) { return map[int]int{0: stored}, nil },
	})
	memo := tier.NewMemo[string, int](cache, "memo")
	read, err := cache.Begin(t.Context(), tier.Position{})
	equal(t, "error", err, nil)
	change := func() {
		stored++
		equal(t, "error", cache.Apply(items.Changed(0)), nil)
	}
	build := func(meanwhile func()) {
		_, err := memo.Build(read, "key", 0, time.Minute, func(ctx context.Context) (int, error) {
			defer meanwhile()
			value, _, err := items.Get(ctx, 0)
			return value, err
		})
		equal(t, "error", err, nil)
	}
	holds := func(want int) {
		t.Helper()
		got, _ := memo.Cached(read, "key")
		equal(t, "memo", got, want)
	}

	build(func() {})
	holds(1)
	change()
	holds(0)
	equal(t, "entries", cache.Stats().Entries, 0)
	build(change)
	holds(0)
	build(func() {})
	holds(3)
}

func TestAScanLeavesBuiltMemosUntilTheyPassTheirShare(t *testing.T) {
	cache := openCache(t, tier.Options{MaxBytes: 1 << 20})
	items := tier.NewItems(cache, tier.ItemOptions[int, int]{
		Name: "item",
		Load: func(context.Context, []int) (map[int]int, error) { return nil, nil },
	})
	memo := tier.NewMemo[int, int](cache, "memo")
	read, err := cache.Begin(t.Context(), tier.Position{})
	equal(t, "error", err, nil)
	survivors := func(viewers int) (kept int) {
		for viewer := range viewers {
			_, err := memo.Build(read, viewer, 0, time.Minute, func(ctx context.Context) (int, error) {
				_, _, err := items.Get(ctx, -viewer)
				return 0, err
			})
			equal(t, "error", err, nil)
		}
		_, err := items.GetMany(read, upTo(20_000))
		equal(t, "error", err, nil)
		for viewer := range viewers {
			if _, ok := memo.Cached(read, viewer); ok {
				kept++
			}
		}
		return kept
	}
	equal(t, "of a few viewers", survivors(200), 200)
	if kept := survivors(5000); kept < 200 || kept > 600 {
		t.Errorf("%d of many viewers were kept, which is not about a third of the cache", kept)
	}
}
