package api

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/valyala/fasthttp"
)

func TestBudgetWaitsForRoomAndThenRefuses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBudget(0)
		release := b.takeNow(maxPostBytes)
		if release == nil || b.takeNow(minBudget-maxPostBytes) == nil {
			t.Fatal("the smallest budget has no room for the largest body")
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

func TestAnAnswerWithNoRoomIsMadeAgainOnceThereIs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &Server{ctx: t.Context(), outgoing: newBudget(0)}
		var size, shrunk, made int
		e := &endpoint{route: route{access: open, handle: func(x *exchange) error {
			if made++; made == 2 {
				size = shrunk
			}
			return s.sendBytes(x, make([]byte, size))
		}}}
		// By the second time, the answer may have shrunk and need no room.
		for _, later := range []int{1 << 20, 1} {
			size, shrunk, made = 1<<20, later, 0
			release := s.outgoing.takeNow(minBudget)
			if release == nil {
				t.Fatal("room was not given back")
			}
			time.AfterFunc(time.Second, release)
			x := &exchange{http: new(fasthttp.RequestCtx)}
			if err := s.run(x, e); err != nil || made != 2 || len(x.http.Response.Body()) != later {
				t.Fatalf("the answer was made %d times, with the error %v", made, err)
			}
		}
		if s.outgoing.takeNow(minBudget) == nil {
			t.Fatal("room was not given back")
		}
		if err := s.run(&exchange{http: new(fasthttp.RequestCtx)}, e); err != nil {
			t.Fatalf("a small answer must pass a full budget: %v", err)
		}
		size = 1 << 20
		if err := s.run(&exchange{http: new(fasthttp.RequestCtx)}, e); !errors.Is(err, errNoRoom) {
			t.Fatalf("a large answer passed a full budget: %v", err)
		}
	})
}
