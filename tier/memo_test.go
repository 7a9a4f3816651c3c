package tier_test

import (
	"context"
	"testing"
	"time"

	"github.com/tierfeed/tierfeed/tier"
)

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
