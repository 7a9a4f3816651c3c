package tier_test

import (
	"testing"

	"github.com/tierfeed/tierfeed/tier"
)

func TestHeadTellsOfEachMove(t *testing.T) {
	cache, err := tier.New(t.Context(), tier.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer cache.Close()
	for seq := range uint64(2) {
		head, moved := tier.AdvancedOf(cache).Head()
		if head.Seq != seq {
			t.Errorf("the head is at %d, not %d", head.Seq, seq)
		}
		select {
		case <-moved:
			t.Fatal("it moved before a change")
		default:
		}
		if err := cache.Apply(tier.Invalidate("item", 1)); err != nil {
			t.Fatal(err)
		}
		select {
		case <-moved:
		default:
			t.Fatal("it did not move with a change")
		}
	}
}
