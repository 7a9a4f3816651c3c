//go:build linux

package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/tierfeed/tierfeed/bench/load"
	"github.com/tierfeed/tierfeed/test/testenv"
)

const (
	connections, writerConnections = 64, 256
	// warmers are few enough connections that a cold node sheds none of their reads.
	warmers = 4
	// leadIn is the untimed start of each round.
	leadIn = 150 * time.Millisecond
	// longest bounds work that has an end of its own.
	longest = 3 * time.Minute
)

// A contender is a server under a workload.
type contender struct {
	name string
	// side is every server process that the workload uses. The first gets the requests.
	side []*testenv.Process
	// node is nil for a baseline.
	node *node
	// streams go to the first server unless they say otherwise. The figures are those of the first.
	streams []load.Stream
	// warm is sent once before each round, and undo's requests after it.
	warm []*load.Request
	undo func() []*load.Request
}

// under makes the node a contender.
func (n *node) under(streams ...load.Stream) *contender {
	return &contender{name: "tierfeed", side: n.side, node: n, streams: streams}
}

// rotating makes the node a contender that is warm for the requests, and gets them in rotation.
func (n *node) rotating(all []*load.Request) *contender {
	c := n.under(rotation(all))
	c.warm = all
	return c
}

func rotation(all []*load.Request) load.Stream {
	return load.Stream{Connections: connections, Script: load.Cycle(all)}
}

// figures describe a round, or the medians of some. Zero is unknown.
type figures struct {
	name string
	rate float64
	// rates are those of each round.
	rates []float64
	p99   time.Duration
	// cpu is that of the whole server side, for one request.
	cpu time.Duration
	// memory is the peak of the server that got the requests.
	memory int64
	// busy is the share of its core that the load generator used.
	busy float64
	// bytes is the mean size of a body, and loads the node's trips to SQL for one request.
	bytes, loads float64
	// pace is the share of its rate that the slowest paced stream kept up.
	pace float64
}

func median[T any, V cmp.Ordered](rounds []T, of func(T) V) V {
	values := make([]V, len(rounds))
	for i, round := range rounds {
		values[i] = of(round)
	}
	slices.Sort(values)
	return values[len(values)/2]
}

func itself[V any](value V) V { return value }

// ratio is the median of the rounds' own ratios, since the machine's speed drifts between rounds.
func (f figures) ratio(base figures) float64 {
	ratios := make([]float64, len(f.rates))
	for round := range ratios {
		ratios[round] = f.rates[round] / base.rates[round]
	}
	return median(ratios, itself)
}

func medians(rounds []figures) figures {
	rates := make([]float64, len(rounds))
	for i, round := range rounds {
		rates[i] = round.rate
	}
	return figures{
		rates:  rates,
		name:   rounds[0].name,
		rate:   median(rounds, func(f figures) float64 { return f.rate }),
		p99:    median(rounds, func(f figures) time.Duration { return f.p99 }),
		cpu:    median(rounds, func(f figures) time.Duration { return f.cpu }),
		memory: median(rounds, func(f figures) int64 { return f.memory }),
		busy:   median(rounds, func(f figures) float64 { return f.busy }),
		bytes:  median(rounds, func(f figures) float64 { return f.bytes }),
		loads:  median(rounds, func(f figures) float64 { return f.loads }),
		pace:   median(rounds, func(f figures) float64 { return f.pace }),
	}
}

// repeat gives the results of some rounds of an experiment.
func repeat[T any](rounds int, experiment func(round int) (T, error)) ([]T, error) {
	results := make([]T, rounds)
	for round := range results {
		var err error
		if results[round], err = experiment(round); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// race has the contenders take turns, and gives each one's medians. The first is tierfeed.
func (b *bench) race(contenders ...*contender) ([]figures, error) {
	return b.raceIn(b.rounds, b.round, contenders)
}

// sprint is race for a steady workload whose targets are a few percent from its baseline's. A
// shared machine drifts by more than that within seconds, so the same time goes into shorter rounds.
func (b *bench) sprint(contenders ...*contender) ([]figures, error) {
	const split = 7
	return b.raceIn(b.rounds*split, b.round/split, contenders)
}

func (b *bench) raceIn(count int, length time.Duration, contenders []*contender) ([]figures, error) {
	var servers []*testenv.Process
	for _, c := range contenders {
		servers = append(servers, c.side...)
	}
	rounds := make([][]figures, len(contenders))
	for round := range count {
		for turn := range contenders {
			// Another goes first each time.
			i := (round + turn) % len(contenders)
			b.settle(servers...)
			measured, _, err := b.measure(b.ctx, contenders[i], min(leadIn, length/4), length)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", contenders[i].name, err)
			}
			rounds[i] = append(rounds[i], measured)
		}
	}
	results := make([]figures, len(contenders))
	for i, c := range contenders {
		if results[i] = medians(rounds[i]); c.node == nil {
			b.baselines = append(b.baselines, line{workload: "  " + c.name, measured: perSecond(results[i].rate), cost: results[i]})
		}
	}
	if len(contenders) > 1 && contenders[1].name == "floor" {
		if err := b.profileRound(contenders[1]); err != nil {
			return nil, err
		}
	}
	return results, b.profileRound(contenders[0])
}

func (b *bench) profileRound(c *contender) error {
	if b.profiles == "" {
		return nil
	}
	if err := b.sendAll(c, warmers, c.warm); err != nil {
		return err
	}
	// Warming again could take the whole of the profile.
	warmed := *c
	warmed.warm = nil
	return b.profile(c.name, c.side[0], func(ctx context.Context) error {
		_, _, err := b.measure(ctx, &warmed, 0, longest)
		return err
	})
}

// measure runs one round, which ends early if ctx does.
func (b *bench) measure(ctx context.Context, c *contender, untimed, length time.Duration) (figures, []load.Result, error) {
	if err := b.sendAll(c, warmers, c.warm); err != nil {
		return figures{}, nil, err
	}
	generator, err := load.Connect(c.addressed(c.streams...)...)
	if err != nil {
		return figures{}, nil, err
	}
	defer generator.Close()
	if _, err := generator.Run(ctx, untimed); err != nil {
		return figures{}, nil, err
	}
	measured, results, err := c.time(ctx, generator, length)
	if err == nil {
		err = cmp.Or(b.ctx.Err(), generator.Check())
	}
	if err == nil && c.undo != nil {
		err = b.sendAll(c, connections, c.undo())
	}
	return measured, results, err
}

func (c *contender) time(ctx context.Context, generator *load.Generator, length time.Duration) (figures, []load.Result, error) {
	loadsBefore, err := c.loads()
	if err != nil {
		return figures{}, nil, err
	}
	serverCPU, ownCPU := meterCPU(c.side), cpuTime(os.Getpid())
	results, err := generator.Run(ctx, length)
	if err != nil {
		return figures{}, nil, err
	}
	ownCPU = cpuTime(os.Getpid()) - ownCPU
	first, answers := results[0], max(results[0].Counted, 1)
	measured := figures{
		name: c.name, cpu: serverCPU() / time.Duration(answers), memory: peakOf(c.side[0]),
		rate: first.Rate(), p99: first.Latencies.Quantile(0.99), busy: ownCPU.Seconds() / first.Elapsed.Seconds(),
		bytes: float64(first.Bytes) / float64(answers), pace: 1,
	}
	for i, stream := range c.streams {
		if stream.Rate > 0 {
			measured.pace = min(measured.pace, float64(results[i].Counted)/length.Seconds()/stream.Rate)
		}
	}
	loads, err := c.loads()
	measured.loads = float64(loads-loadsBefore) / float64(answers)
	return measured, results, err
}

func (c *contender) loads() (int, error) {
	if c.node == nil {
		return 0, nil
	}
	stats, err := c.node.stats()
	return stats.Loads, err
}

func (c *contender) addressed(streams ...load.Stream) []load.Stream {
	for i := range streams {
		if streams[i].Addrs == nil {
			streams[i].Addrs = []string{c.side[0].Addr()}
		}
	}
	return streams
}

// sendAll sends each request once.
func (b *bench) sendAll(c *contender, connections int, all []*load.Request) error {
	generator, err := load.Connect(c.addressed(load.Stream{Connections: connections, Script: load.Once(all)})...)
	if err != nil {
		return err
	}
	defer generator.Close()
	_, err = generator.Run(b.ctx, longest)
	return err
}
