package tier_test

import (
	"testing"

	"github.com/tierfeed/tierfeed/tier"
)

func TestAChangeReadsAsItWasMade(t *testing.T) {
	want := tier.Entry[int64]{Rank: -5, ID: 7, Mark: 9}
	for wantInserted, change := range map[bool]tier.Change{true: tier.Insert("list", "a:b", want), false: tier.Remove("list", "a:b", want)} {
		entry, inserted, ok := tier.EntryOf[int64](change)
		if !ok || entry != want || inserted != wantInserted || change.Collection() != "list" || tier.KeyOf[string](change) != "a:b" {
			t.Errorf("%v is read as %v, inserted %v, ok %v", change, entry, inserted, ok)
		}
	}
	dropped := tier.Invalidate("list", int64(-3))
	if _, _, ok := tier.EntryOf[int64](dropped); ok || tier.KeyOf[int64](dropped) != -3 {
		t.Errorf("%v is read as an entry, or with another key", dropped)
	}
}

func TestCommitsAfterAPosition(t *testing.T) {
	cache, err := tier.New(t.Context(), tier.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer cache.Close()
	for key := range 4 {
		if err := cache.Apply(tier.Invalidate("item", key)); err != nil {
			t.Fatal(err)
		}
	}
	commits, held := tier.AdvancedOf(cache).CommitsAfter(tier.Position{Seq: 1}, 2)
	if !held || len(commits) != 2 || commits[0].Seq != 2 || tier.KeyOf[int](commits[1].Changes[0]) != 2 {
		t.Errorf("got %v, %v", commits, held)
	}
	for _, unknown := range []tier.Position{{Seq: 5}, {Seq: 2, Token: 1}} {
		if _, held := tier.AdvancedOf(cache).CommitsAfter(unknown, 2); held {
			t.Errorf("the journal holds %+v", unknown)
		}
	}
}
