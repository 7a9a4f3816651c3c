package tier

import (
	"maps"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestABitmapEqualsAMap(t *testing.T) {
	// Dense ids share words, and sparse ones make the search gallop.
	anyID := rapid.OneOf(rapid.Uint64Max(200), rapid.Uint64Max(20_000), rapid.Uint64Range(math.MaxInt64-200, math.MaxInt64))
	rapid.Check(t, func(t *rapid.T) {
		seen := rapid.SliceOfN(anyID, 0, 300).Draw(t, "ids")
		set, model := bitmapOf(seen), map[uint64]bool{}
		for _, id := range seen {
			model[id] = true
		}
		flip := func(id uint64) {
			old, before := set, slices.Clone(set)
			if set, model[id] = set.flipped(id), !model[id]; !model[id] {
				delete(model, id)
			}
			if seen = append(seen, id); !slices.Equal(old, before) {
				t.Fatalf("flipping %d changed the original", id)
			}
		}
		seen = append(seen, 0)
		t.Repeat(map[string]func(*rapid.T){
			"flip any":   func(t *rapid.T) { flip(anyID.Draw(t, "id")) },
			"flip again": func(t *rapid.T) { flip(rapid.SampledFrom(seen).Draw(t, "id")) },
			"": func(t *rapid.T) {
				if want := bitmapOf(slices.Collect(maps.Keys(model))); !slices.Equal(set, want) || set.count() != len(model) {
					t.Fatalf("got %v with %d ids, want %v with %d", set, set.count(), want, len(model))
				}
				asked := append(rapid.SliceOf(anyID).Draw(t, "asked"), seen...)
				top, rest, matched := word{}, set, make([]int, len(asked))
				if len(set) > 0 {
					top, rest = set[0], set[1:]
				}
				NewProbe(asked).match(top, rest, func(index int) { matched[index]++ })
				for i, id := range asked {
					if set.has(id) != model[id] || (matched[i] == 1) != model[id] || matched[i] > 1 {
						t.Fatalf("%d: has gives %v and %d matches, want %v", id, set.has(id), matched[i], model[id])
					}
				}
			},
		})
	})
}
