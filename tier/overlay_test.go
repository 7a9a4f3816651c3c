package tier_test

import (
	"context"
	"math"
	"testing"
	"testing/synctest"

	"pgregory.net/rapid"

	"github.com/tierfeed/tierfeed/tier"
)

func TestAnOverlayEqualsASet(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		model := [2]map[uint64]bool{{}, {}}
		// A set is sharded once it passes 2,048 ids.
		for id := range rapid.SampledFrom([]uint64{0, 2046, 2048, 2049}).Draw(t, "ids") {
			model[0][id*5] = true
		}
		cache := openCache(t, tier.Options{MaxBytes: rapid.SampledFrom([]int64{20 << 10, 8 << 20}).Draw(t, "budget")})
		overlay := tier.NewOverlay(cache, tier.OverlayOptions[int]{
			Name: "like",
			Load: func(_ context.Context, viewer int, first, last uint64, limit int) (ids []uint64, _ error) {
				for id, on := range model[viewer] {
					if on {
						ids = append(ids, id)
					}
				}
				return within(ids, first, last, limit), nil
			},
		})
		anyViewer := rapid.IntRange(0, 1)
		ids := []uint64{0, 1, 5, 4095, 4096, 4097, 8191, 8192, 1 << 32, math.MaxInt64}
		t.Repeat(map[string]func(*rapid.T){
			"toggle": func(t *rapid.T) {
				viewer, id, on := anyViewer.Draw(t, "viewer"), rapid.SampledFrom(ids).Draw(t, "id"), rapid.Bool().Draw(t, "on")
				model[viewer][id] = on
				noError(t, cache.Apply(overlay.Toggled(viewer, id, on)))
			},
			"drop": func(t *rapid.T) { noError(t, cache.Apply(overlay.Changed(anyViewer.Draw(t, "viewer")))) },
			"match": func(t *rapid.T) {
				viewer, asked := anyViewer.Draw(t, "viewer"), rapid.SliceOf(rapid.SampledFrom(ids)).Draw(t, "asked")
				has, err := overlay.Has(t.Context(), viewer, asked)
				noError(t, err)
				for i, id := range asked {
					equal(t, "held", has[i], model[viewer][id])
				}
			},
		})
	})
}

// likeMany gives a viewer the first 3,000 even ids, enough to be sharded.
func likeMany(viewer int) edit {
	return func(t tables) tier.Change {
		t.likes[viewer] = nil
		for id := range uint64(3000) {
			t.likes[viewer] = append(t.likes[viewer], 2*id)
		}
		return tier.Invalidate("like", viewer)
	}
}

func TestALargeSetIsLoadedAndSharedByShard(t *testing.T) {
	inCluster(t, withShared, func(t *testing.T, c *cluster) {
		first, second := c.start(), c.start()
		first.writeFor(second, likeMany(7))
		for _, n := range []*node{first, second} {
			has, err := n.likes.Has(t.Context(), 7, []uint64{2, 3, 5000})
			noError(t, err)
			equal(t, "likes", has, []bool{true, false, true})
			synctest.Wait()
		}
		equal(t, "trips to the database", first.cache.Stats().Loads, 2)
		second.loaded(0)
	})
}
