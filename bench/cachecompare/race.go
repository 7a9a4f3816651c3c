package main

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tierfeed/tierfeed/tier"
)

const (
	raceLoad    = 5 * time.Millisecond
	racePause   = 20 * time.Millisecond // between writes
	raceGrace   = 50 * time.Millisecond
	raceReaders = 4 // on each node
)

// judge says which reads of a race count, and which writes they must show.
type judge struct {
	// writersNode counts the reads on the writer's node, instead of those on the others.
	writersNode   bool
	carryPosition bool
	// grace is how long before a read a write must have been acknowledged.
	grace time.Duration
}

type write struct {
	version  int64
	position tier.Position
	at       time.Time
	previous *write
}

// race has the first node update one product while all nodes read it through slow loads. It returns
// the share of the judged nodes' reads that missed a write that they owed.
func (j judge) race(s *site) ([]float64, error) {
	s.db.delay.Store(int64(raceLoad))
	defer s.db.delay.Store(0)
	var (
		ctx, id      = context.Background(), s.db.unread(1)[0]
		acknowledged atomic.Pointer[write]
		reads, stale atomic.Int64
		done         atomic.Bool
		group        errgroup.Group
	)
	acknowledged.Store(&write{version: 1})
	for _, n := range slices.Repeat(s.nodes, raceReaders) {
		group.Go(func() error {
			for more := true; more; time.Sleep(time.Millisecond) {
				more = !done.Load()
				last := acknowledged.Load()
				for last.previous != nil && time.Since(last.at) < j.grace {
					last = last.previous
				}
				if j.carryPosition {
					if err := n.await(ctx, last.position); err != nil {
						return err
					}
				}
				version, err := n.one(ctx, id)
				if err != nil {
					return err
				}
				if (n == s.nodes[0]) == j.writersNode {
					if reads.Add(1); version < last.version {
						stale.Add(1)
					}
				}
			}
			return nil
		})
	}
	group.Go(func() error {
		defer done.Store(true)
		for i := range s.writes {
			// Every other write comes while the load after the one before is still under way.
			time.Sleep([]time.Duration{racePause, raceLoad / 2}[i%2])
			position, err := s.nodes[0].update(ctx, id)
			if err != nil {
				return err
			}
			acknowledged.Store(&write{int64(i) + 2, position, time.Now(), acknowledged.Load()})
		}
		time.Sleep(racePause)
		return nil
	})
	err := group.Wait()
	return []float64{100 * float64(stale.Load()) / float64(reads.Load())}, err
}
