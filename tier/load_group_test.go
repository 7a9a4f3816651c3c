package tier_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/tierfeed/tierfeed/tier"
)

const hangingKey = -9

// waitTogether has each key's read wait behind one load, and gives their errors and the loader's later calls.
func waitTogether(t *testing.T, keys ...int) (errs []error, calls [][]int) {
	var mu sync.Mutex
	release := make(chan struct{})
	items := tier.NewItems(openCache(t, tier.Options{MaxLoads: 1}), tier.ItemOptions[int, int]{
		Name: "item",
		Load: func(ctx context.Context, keys []int) (map[int]int, error) {
			if keys[0] == 0 {
				<-release
			} else {
				mu.Lock()
				calls = append(calls, keys)
				mu.Unlock()
			}
			if slices.Contains(keys, hangingKey) {
				<-ctx.Done()
			}
			if slices.Min(keys) < 0 {
				return nil, errors.New("a bad key")
			}
			values := map[int]int{}
			for _, key := range keys {
				values[key] = 10 * key
			}
			return values, nil
		},
	})
	var reads sync.WaitGroup
	errs = make([]error, 1+len(keys))
	for i, key := range append([]int{0}, keys...) {
		reads.Go(func() {
			var value int
			if value, _, errs[i] = items.Get(t.Context(), key); errs[i] == nil {
				equal(t, "value", value, 10*key)
			}
		})
		synctest.Wait()
	}
	close(release)
	reads.Wait()
	// A read doesn't wait for a loader that timed out.
	synctest.Wait()
	return errs[1:], calls
}

func TestLoadsThatWaitAreJoined(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		errs, calls := waitTogether(t, 1, 2, 3)
		if errors.Join(errs...) != nil || len(calls) != 1 || !slices.Equal(calls[0], []int{1, 2, 3}) {
			t.Errorf("the loader got %v, and the reads %v", calls, errs)
		}
	})
}

func TestOneCallersBadKeyFailsNobodyElseInItsGroup(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if errs, _ := waitTogether(t, 1, -2, 3); errs[0] != nil || errs[1] == nil || errs[2] != nil {
			t.Errorf("the reads got %v", errs)
		}
	})
}

func TestOneCallersHangingKeyFailsNobodyElseInItsGroup(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// The one permit may go to the hanging key again, and then the others are refused as busy.
		errs, _ := waitTogether(t, 1, hangingKey)
		if errs[0] != nil && !errors.Is(errs[0], tier.ErrBusy) || errs[1] == nil {
			t.Errorf("the reads got %v", errs)
		}
	})
}
