//go:build linux

package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/tierfeed/tierfeed/bench/corpus"
	"github.com/tierfeed/tierfeed/bench/load"
)

const (
	// wideSamples is the number of different calls that time a route.
	wideSamples = 20
	wideViewers = 1_000_000
)

func wideRows() []row {
	wide := func(name string, run func(*bench, *node) error) row {
		return row{name: "wide/" + name, optIn: "wide", run: func(b *bench) error {
			n, err := b.write(b.wideDatabase, "--blobs", filepath.Join(b.scratch, "images"))
			if err != nil {
				return err
			}
			return run(b, n)
		}}
	}
	return []row{
		wide("routes", everyRoute), wide("viewers", manyViewers), wide("crawler", crawl),
		{name: "wide/lopsided", optIn: "wide", run: lopsided},
	}
}

// A step is a route or an odd use of one. It gives a call for each sample.
type step struct {
	name string
	call func(i int) call
}

type timing struct {
	name       string
	cold, warm load.Latencies
}

func everyRoute(b *bench, n *node) error {
	return b.timeSteps(n, "Every route", slices.Concat(readSteps(n), writeSteps(n)))
}

// timeSteps times each read on a fresh node and then again, and each write once.
func (b *bench) timeSteps(n *node, title string, steps []step) error {
	var timings []timing
	for _, s := range steps {
		t := timing{name: s.name}
		if s.call(0).method == "" {
			if err := n.chill(); err != nil {
				return err
			}
		}
		for i := range wideSamples {
			c := s.call(i)
			got, err := n.do(c)
			if err != nil {
				return err
			}
			if t.cold = append(t.cold, got.took); c.method == "" {
				if got, err = n.do(c); err != nil {
					return err
				}
				t.warm = append(t.warm, got.took)
			}
		}
		timings = append(timings, t)
	}
	slices.SortFunc(timings, func(x, y timing) int { return cmp.Compare(y.cold.Quantile(0.5), x.cold.Quantile(0.5)) })
	b.note(title+", one client ("+n.label+")", fmt.Sprintf("medians of %d calls", wideSamples), figures{})
	for _, t := range timings {
		measured := duration(t.cold.Quantile(0.5))
		if t.warm != nil {
			measured += " cold, " + duration(t.warm.Quantile(0.5)) + " warm"
		}
		b.note("  "+t.name, measured, figures{p99: t.cold.Quantile(0.99)})
	}
	return nil
}

// manyViewers gives every request a user who was never seen. Their tokens are HS256, because a
// million RS256 ones would take a quarter of an hour to sign.
func manyViewers(b *bench, n *node) error {
	viewers, hot := 0, n.hotPage(anonymous)
	measured, _, err := b.measure(b.ctx, n.under(load.Stream{Connections: connections, Script: func() *load.Request {
		if viewers == wideViewers {
			return nil
		}
		viewers++
		hot.token = b.mint("stranger"+strconv.Itoa(viewers), "")
		return hot.request()
	}}), 0, longest)
	if err != nil {
		return err
	}
	b.note(fmt.Sprintf("Hot page for %s distinct viewers (%s)", count(viewers), n.label), perSecond(measured.rate), measured)
	b.fits("  resident memory", figures{memory: measured.memory}, memoryBound(defaultCacheSize))
	return nil
}

func crawl(b *bench, n *node) error {
	hot := requests(corpus.Viewers, n.hotPage)
	crawled := n.under(crawling(n.site, connections), load.Stream{Connections: 8, Rate: 200, Script: load.Cycle(hot)})
	crawled.warm = hot
	measured, results, err := b.measure(b.ctx, crawled, 0, 5*time.Duration(b.rounds)*b.round)
	if err != nil {
		return err
	}
	b.note("A crawler that repeats no URL ("+n.label+")", fmt.Sprintf("%s, %d shed", perSecond(measured.rate), results[0].Shed), measured)
	b.note("  hot pages meanwhile", perSecond(results[1].Rate()), figures{p99: results[1].Latencies.Quantile(0.99)})
	b.fits("  resident memory", figures{memory: measured.memory}, memoryBound(defaultCacheSize))
	return b.profileRound(crawled)
}
