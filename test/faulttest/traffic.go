package faulttest

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/tierfeed/tierfeed/internal/auth"
)

const (
	userCount, spaceCount = 14, 3
	// Between these, the public feed is longer than a page and the model stays small.
	minPosts, maxPosts = 100, 160
	maxOperations      = 600
	writePercent       = 40
)

// traffic starts operations at the run's rate whether or not earlier ones have ended, so that a
// paused node wakes up to reads that were sent long after it stopped.
type traffic struct {
	*run
	ctx           context.Context
	rng           *rand.Rand
	reads, writes deck
	running       sync.WaitGroup
	inFlight      int
	// allowed is how many requests may have been sent by now.
	allowed int
}

// startTraffic returns a function that ends it and waits for every operation.
func (r *run) startTraffic(rng *rand.Rand) (stop func()) {
	ctx, cancel := context.WithCancel(r.ctx)
	t := &traffic{run: r, ctx: ctx, rng: rng}
	t.reads, t.writes = deck{kinds: readKinds(), rng: fork(rng)}, deck{kinds: writeKinds(), rng: fork(rng)}
	reader := &operation{run: r, rng: fork(rng), traffic: ctx}
	r.locked(func() { r.trafficCtx, t.allowed = ctx, r.requests })
	t.running.Go(func() { t.locked(reader.followEvents) })
	t.running.Go(func() {
		ticker := time.NewTicker(time.Second / time.Duration(r.Rate))
		defer ticker.Stop()
		for ; ctx.Err() == nil; <-ticker.C {
			t.locked(t.turn)
		}
	})
	return func() {
		cancel()
		t.running.Wait()
	}
}

func (t *traffic) turn() {
	// When writes queue up everywhere, most turns are dropped, or reads would starve them on a busy machine.
	congested := slices.Min(t.writing) >= maxWrites/t.cluster.size
	if congested && t.rng.IntN(4) > 0 {
		return
	}
	// An operation's later requests use up the turns of the next ones.
	if t.allowed++; t.requests >= t.allowed || t.inFlight == maxOperations {
		return
	}
	from := &t.reads
	if t.rng.IntN(100) < writePercent && !congested && len(t.freeUsers()) > 0 {
		from = &t.writes
	}
	next, o := from.draw(), &operation{run: t.run, rng: fork(from.rng), traffic: t.ctx}
	t.inFlight++
	t.running.Go(func() {
		t.locked(func() {
			if next.do(o) {
				t.report.Operations[next.name]++
			} else if t.report.Operations[next.name] == 0 {
				from.cards = slices.Insert(from.cards, max(0, len(from.cards)-len(from.kinds)), next)
			}
			t.inFlight--
		})
	})
}

// A deck deals each kind as often as its weight. Every kind comes early, so that a short run has them all.
type deck struct {
	kinds, cards []kind
	rng          *rand.Rand
}

func (d *deck) draw() kind {
	if len(d.cards) == 0 {
		for _, k := range d.kinds {
			d.cards = append(d.cards, slices.Repeat([]kind{k}, k.weight-1)...)
		}
		d.cards = append(shuffled(d.rng, d.cards), shuffled(d.rng, d.kinds)...)
	}
	last := len(d.cards) - 1
	next := d.cards[last]
	d.cards = d.cards[:last]
	return next
}

func shuffled[T any](rng *rand.Rand, list []T) []T {
	rng.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	return list
}

func fork(rng *rand.Rand) *rand.Rand { return rand.New(rand.NewPCG(rng.Uint64(), rng.Uint64())) }

// populate makes the users and spaces, and the first posts, comments, reactions and follows.
func (o *operation) populate() {
	others := []func(*operation) bool{func(o *operation) bool { return o.react(fav) }, (*operation).follow, (*operation).comment}
	o.signUp(o.admin, auth.RoleAdmin)
	o.signUp(o.service, auth.RoleService)
	for range userCount {
		o.join()
	}
	for range spaceCount {
		s := o.addSpace()
		o.setClosed(s, s == o.spaces[0])
	}
	for range userCount {
		o.withActor((*operation).switchMembership)
		o.withActor((*operation).switchApproval)
	}
	for i := 0; i < minPosts && o.ctx.Err() == nil; i++ {
		o.withActor((*operation).create)
		o.withActor(others[i%len(others)])
	}
}
