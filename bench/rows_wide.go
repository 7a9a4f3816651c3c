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
	"github.com/tierfeed/tierfeed/internal/model"
)

const (
	// wideSamples is the number of different calls that time a route.
	wideSamples = 20
	wideViewers = 1_000_000
	// crowd is the size of whatever is oddly large: a thread, the open reports, a spammer's posts, a star's followers.
	crowd = 100_000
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

// lopsided times a small site with some users who are oddly large.
func lopsided(b *bench) error {
	var odd []byte
	for i := range crowd {
		// Posts without a time are the newest.
		odd = fmt.Appendf(odd, `{"type":"post","id":"%d","author":"spammer","title":"Spam"}`+"\n", i+1)
		odd = fmt.Appendf(odd, `{"type":"follow","user":"fan%d","target":"star"}`+"\n", i)
	}
	for i := range model.MaxJoined {
		odd = fmt.Appendf(odd, `{"type":"space","id":"s%d","read":"members"}
{"type":"member","space":"s%[1]d","user":"joiner"}
{"type":"post","id":"%d","author":"joiner","space":"s%[1]d","title":"Ours","publishTime":"2020-01-01"}
`, i, crowd+1+i)
	}
	s, err := b.smallSite(odd)
	if err != nil {
		return err
	}
	n, err := b.serve(s)
	if err != nil {
		return err
	}
	const talker = 0
	if err := b.doMany(n, crowd, func(i int) call {
		return n.comment(talker, corpus.PostID(i%100*10), "Look", `,"mentions":["star"]`)
	}); err != nil {
		return err
	}
	if err := n.doAll(b.suspending("spammer", true), b.suspending(corpus.UserID(talker), true)); err != nil {
		return err
	}
	// Each size is a page of its own, so all but the first are built from cached parts.
	sized := func(userID, path string) func(int) call {
		return func(i int) call { return call{path: fmt.Sprint(path, i+1), token: b.mint(userID, "")} }
	}
	return b.timeSteps(n, "Lopsided shapes", []step{
		{"Public feed under " + count(crowd) + " posts of a suspended author", sized("star", "knowposts/feed?size=")},
		{count(crowd) + " notifications from a suspended user", sized("star", "notifications?size=")},
		{"Following, for a user in " + count(model.MaxJoined) + " spaces", sized("joiner", "knowposts/following?size=")},
		{count(crowd) + " followers, at the highest offsets", sized("star", "relation/followers?userId=star&offset=10000&limit=")},
	})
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
