package events_test

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tierfeed/tierfeed/internal/app"
	"github.com/tierfeed/tierfeed/internal/events"
	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/test/apptest"
	"github.com/tierfeed/tierfeed/test/testenv"
	"github.com/tierfeed/tierfeed/tier"
)

var servers testenv.Servers

func TestMain(m *testing.M) {
	defer servers.Close()
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// commit stores an event for each post from first on, and returns the next post.
func commit(t testing.TB, node *apptest.Node, first, count int64) int64 {
	must(node.Store.Update(t.Context(), func(tx *store.Tx) error {
		for i := range count {
			tx.Events = append(tx.Events, model.Event{Type: model.PostUpdated, Actor: "ann", Author: "ann", Post: first + i})
		}
		return nil
	}))
	return first + count
}

// agingSite returns a site, and a function that lets days pass and has it sweep.
func agingSite(t *testing.T, url string) (*apptest.Site, func(days int)) {
	var ahead atomic.Int64
	site := apptest.New(t, apptest.Options{DB: url, Configure: func(c *app.Config) {
		c.Now = func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }
	}})
	return site, func(days int) {
		ahead.Add(int64(days) * int64(24*time.Hour))
		if err := site.Writer.SweepNow(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
}

func TestPagesOfAnySizeHoldEachEventOnce(t *testing.T) {
	servers.EachDatabase(t, func(t *testing.T, url string) {
		site := apptest.New(t, apptest.Options{DB: url})
		var total int64
		for _, count := range slices.Concat(slices.Repeat([]int64{1}, 20), []int64{3, 0, 120, 2}, slices.Repeat([]int64{1, 2}, 15)) {
			total = commit(t, site.Node, total, count)
		}
		for _, size := range []int{1, 7, 17, 100, 1000} {
			var cursor events.Cursor
			for next := int64(0); next < total; {
				page := must(site.Events.Read(t.Context(), cursor, size))
				if want := min(size, int(total-next)); len(page) != want {
					t.Fatalf("size %d: a page at %d has %d events, want %d", size, next, len(page), want)
				}
				for _, event := range page {
					if event.Post != next {
						t.Fatalf("size %d: event %d in place of %d", size, event.Post, next)
					}
					next++
				}
				cursor, _ = events.ParseCursor(page[len(page)-1].Cursor.String())
			}
			if rest := must(site.Events.Read(t.Context(), cursor, size)); len(rest) > 0 || cursor != must(site.Events.Latest(t.Context())) {
				t.Errorf("size %d: the walk ends at %v, before %d more", size, cursor, len(rest))
			}
		}
	})
}

func TestACursorIsGoneOnlyIfEventsAfterItAre(t *testing.T) {
	servers.EachDatabase(t, func(t *testing.T, url string) {
		site, pass := agingSite(t, url)
		commit(t, site.Node, commit(t, site.Node, 0, 1), 2)
		old := must(site.Events.Read(t.Context(), events.Cursor{}, 10))
		pass(8)
		commit(t, site.Node, 3, 1)
		pass(6)

		end := old[2].Cursor
		otherToken := events.Cursor{Position: tier.Position{Seq: end.Seq, Token: end.Token + 1}}
		ahead := events.Cursor{Position: tier.Position{Seq: end.Seq + 1000}}
		for _, cursor := range []events.Cursor{{}, old[0].Cursor, old[1].Cursor, otherToken, ahead} {
			if got, err := site.Events.Read(t.Context(), cursor, 10); !errors.Is(err, events.ErrGone) {
				t.Errorf("after %+v: %v, %v", cursor, got, err)
			}
		}
		if got := must(site.Events.Read(t.Context(), end, 10)); len(got) != 1 || got[0].Post != 3 {
			t.Errorf("a reader who had read all that expired gets %v", got)
		}
		if got := must(site.Events.Oldest(t.Context())); got != end {
			t.Errorf("the oldest cursor is %v, want %v", got, end)
		}
	})
}

func TestAFollowerHearsOfAnotherNodesWrite(t *testing.T) {
	site := apptest.New(t, apptest.Options{DB: servers.NewDatabase(t, testenv.Postgres), Redis: testenv.NewRedis(t).URL(), Nodes: 2})
	ann, other := site.User("ann"), site.Nodes[1]
	id := ann.Publish("First").ID
	follower := other.Events.Follow(must(other.Events.Latest(t.Context())))
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()

	for _, action := range []string{"like", "unlike", "like"} {
		heard := make(chan []events.Event)
		go func() { heard <- must(follower.Next(ctx, 10)) }()
		position := ann.React(action, id).Position()
		if got := <-heard; len(got) != 1 || got[0].Cursor.String() != position {
			t.Fatalf("after a %s at %s: %v", action, position, got)
		}
		if at := other.Cache.Stats().Position; at.Seq < follower.Cursor().Seq {
			t.Errorf("the node is at %d, behind the event that it gave", at.Seq)
		}
	}
}

func TestOnlyACursorsOwnTextIsACursor(t *testing.T) {
	at := tier.Position{Seq: 7, Token: 9}
	for _, want := range []events.Cursor{{}, {Position: at}, {Position: at, Index: 12}} {
		if got, ok := events.ParseCursor(want.String()); !ok || got != want {
			t.Errorf("%s is read as %v, %v", want, got, ok)
		}
	}
	text := at.String()
	for _, bad := range []string{"", "x", ".1", text + ".", text + ".0", text + ".-1", text + ".01", text + ".1.1", text[1:] + "!"} {
		if _, ok := events.ParseCursor(bad); ok {
			t.Errorf("%q is accepted", bad)
		}
	}
}
