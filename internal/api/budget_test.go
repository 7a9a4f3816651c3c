package api

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestBudgetWaitsForRoomAndThenRefuses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBudget(100)
		release, err := b.take(t.Context(), 1000)
		if err != nil {
			t.Fatalf("a body larger than the budget must pass alone: %v", err)
		}
		if _, err := b.take(t.Context(), 1); err == nil {
			t.Fatal("a full budget gave room")
		}
		time.AfterFunc(budgetWait/2, release)
		if _, err := b.take(t.Context(), 1); err != nil {
			t.Fatalf("room that came free was not given: %v", err)
		}
	})
}
