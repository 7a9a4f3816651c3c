//go:build linux

package main

import (
	"fmt"
	"time"

	"github.com/tierfeed/tierfeed/bench/corpus"
	"github.com/tierfeed/tierfeed/bench/load"
	"github.com/tierfeed/tierfeed/test/testenv"
)

const (
	// floodConnections lets requests pile up, as they do when clients don't wait for each other.
	// It is close to the most that a node accepts.
	floodConnections = 6000
	// hotRate is the hot pages a second that are asked for during a flood.
	hotRate       = 200
	recoveryLimit = 5 * time.Second
)

func overloadRows() []row {
	return []row{
		{name: "overload/reads", run: func(b *bench) error {
			n, err := b.read(testenv.SQLite)
			if err != nil {
				return err
			}
			return overload(b, "cold reads", n, crawling(n.site, connections), nil)
		}},
		{name: "overload/writes", run: func(b *bench) error {
			n, err := b.write(testenv.SQLite)
			if err != nil {
				return err
			}
			likes := n.spreadLiker()
			return overload(b, "writes", n, load.Stream{Connections: 256, MayShed: true, Script: likes.next}, likes.undo)
		}},
	}
}

func floodLength(b *bench) time.Duration { return 2 * b.round }

// A flood is one round of overload. Rates are a second's.
type flood struct {
	figures
	capacity, offered, shed float64
	hot                     load.Result
	recovery                time.Duration
}

// overload finds what the node can take of some work, and then offers it five times that.
func overload(b *bench, what string, n *node, work load.Stream, undo func() []*load.Request) error {
	hotPages := requests(corpus.Viewers, n.hotPage)
	steady := n.under(work)
	flooded := n.under(work, load.Stream{Connections: connections, Rate: hotRate, MayShed: true, Script: load.Cycle(hotPages)})
	flooded.warm, flooded.streams[0].Connections = hotPages, floodConnections

	rounds, err := repeat(b.rounds, func(int) (f flood, err error) {
		usual, _, err := b.measure(b.ctx, steady, leadIn, b.round/2)
		if err != nil {
			return f, err
		}
		f.capacity, flooded.streams[0].Rate = usual.rate, 5*usual.rate
		var results []load.Result
		length := floodLength(b)
		if f.figures, results, err = b.measure(b.ctx, flooded, 0, length); err != nil {
			return f, err
		}
		f.offered, f.shed, f.hot = float64(results[0].Sent)/length.Seconds(), float64(results[0].Shed)/length.Seconds(), results[1]
		// The wait for the flood's last answers is part of the recovery.
		f.recovery, err = recovery(b, steady, f.capacity, time.Now().Add(length-results[0].Elapsed))
		return f, err
	})
	if err == nil {
		err = b.profileRound(flooded)
	}
	if err == nil && undo != nil {
		err = b.sendAll(steady, connections, undo())
	}
	if err != nil {
		return err
	}
	reportFloods(b, what, rounds)
	return nil
}

// recovery waits for a burst in which nothing is shed and at least half of the capacity is back.
func recovery(b *bench, steady *contender, capacity float64, since time.Time) (time.Duration, error) {
	for {
		waited := time.Since(since)
		burst, results, err := b.measure(b.ctx, steady, 0, 200*time.Millisecond)
		if err != nil || results[0].Shed == 0 && burst.rate >= capacity/2 || waited > 2*recoveryLimit {
			return waited, err
		}
	}
}

func reportFloods(b *bench, what string, rounds []flood) {
	var (
		costs           []figures
		shedHot, served int
	)
	for _, f := range rounds {
		costs, shedHot, served = append(costs, f.figures), shedHot+f.hot.Shed, served+f.hot.Counted
	}
	cost := medians(costs)
	capacity := median(rounds, func(f flood) float64 { return f.capacity })
	kept := median(rounds, func(f flood) float64 { return f.rate / f.capacity })
	b.judge(fmt.Sprintf("Overload with %s, whose capacity is %s", what, perSecond(capacity)),
		fmt.Sprintf("%s served = %s capacity; %s shed", perSecond(cost.rate), times(kept), perSecond(median(rounds, func(f flood) float64 { return f.shed }))),
		"≥ 0.9×", kept >= 0.9, cost)
	// A node that sheds slowly holds up the connections, and so is offered less.
	offered := median(rounds, func(f flood) float64 { return f.offered / f.capacity })
	b.judge("  offered", times(offered)+" capacity", "5×, within 5%", offered >= 4.75, figures{})
	// Slow answers hold up the connections, and so show as pages that were due and never sent.
	share := min(1, float64(served)/(hotRate*floodLength(b).Seconds()*float64(len(rounds))))
	b.judge("  hot pages meanwhile", fmt.Sprintf("%.0f%% of their rate, %d shed", 100*share, shedHot), "≥ 95%, none", share >= 0.95 && shedHot == 0,
		figures{p99: median(rounds, func(f flood) time.Duration { return f.hot.Latencies.Quantile(0.99) })})
	b.fits("  resident memory", figures{memory: rounds[len(rounds)-1].memory}, memoryBound(defaultCacheSize))
	b.within("  recovery", median(rounds, func(f flood) time.Duration { return f.recovery }), recoveryLimit, figures{})
}
