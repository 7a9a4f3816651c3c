//go:build linux

package main

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/tierfeed/tierfeed/bench/corpus"
	"github.com/tierfeed/tierfeed/bench/load"
	"github.com/tierfeed/tierfeed/test/testenv"
)

// A feed is a kind of page, signed in.
type feed struct {
	name, title string
	// warm gives each timed viewer's call, which must reach a share of the hot page's rate.
	warm  func(s *site, viewer int) call
	share float64
	// cold gives calls that have neither page nor viewer in common, whose p99 has a limit.
	cold  func(s *site, i int) call
	limit time.Duration
	// pages, if set, bounds the number of cold calls.
	pages func(s *site) int
}

func feeds() []feed {
	const ms = time.Millisecond
	// Below full size, fewer viewers have posts, favourites, follows and blocks.
	active := func(s *site, viewer int) int { return viewer % s.Scaled(corpus.Viewers) }
	own := func(s *site, viewer int) call { return full(s.ownPage(active(s, viewer))) }
	favorites := func(s *site, viewer int) call { return s.favoritesPage(active(s, viewer)) }
	following := func(s *site, viewer int) call { return s.followingPage(active(s, viewer)) }
	return []feed{{
		name: "tag", title: "Tag", share: 0.8, limit: 10 * ms,
		warm: func(s *site, viewer int) call { return full(s.tagPage(viewer, s.Tag(0), "")) },
		cold: func(s *site, i int) call { return full(s.tagPage(i, s.Tag(i), "")) },
	}, {
		name: "author", title: "Author", share: 0.8, limit: 10 * ms,
		warm: func(s *site, viewer int) call { return full(s.authorPage(viewer, corpus.FirstAuthor, "")) },
		cold: func(s *site, i int) call { return s.authorPage(i, corpus.FirstAuthor+i, "") },
	}, {
		name: "hot", title: "Hot ranking", share: 0.8, limit: 10 * ms,
		warm:  func(s *site, viewer int) call { return s.publicPage(viewer, "sort=hot") },
		cold:  func(s *site, i int) call { return s.publicPage(i, "sort=hot&page="+strconv.Itoa(i+1)) },
		pages: func(*site) int { return 1000 / corpus.PageSize },
	}, {
		name: "detail", title: "Detail", share: 0.8, limit: 10 * ms,
		warm: func(s *site, viewer int) call { return s.detail(viewer, s.Newest(1)[0]) },
		cold: func(s *site, i int) call { return s.detail(i, s.somePost(i)) },
	}, {
		name: "favorites", title: "Favourites", share: 0.4, limit: 10 * ms, warm: favorites, cold: favorites,
	}, {
		name: "mine", title: "My posts", share: 0.4, limit: 10 * ms, warm: own, cold: own,
	}, {
		name: "blocker", title: "Public feed, blocking 50", share: 0.4, limit: 10 * ms,
		warm: func(s *site, viewer int) call { return s.publicPage(corpus.FirstBlocker+active(s, viewer), "") },
		cold: func(s *site, i int) call { return s.publicPage(corpus.FirstBlocker+i, "page="+strconv.Itoa(i+1)) },
	}, {
		name: "following", title: "Following 200", share: 0.25, limit: 25 * ms, warm: following, cold: following,
	}, {
		name: "following-2000", title: "Following 2,000", limit: 100 * ms,
		cold:  func(s *site, i int) call { return s.followingPage(corpus.FirstFan + i) },
		pages: func(s *site) int { return s.Scaled(corpus.Fans) },
	}}
}

func feedRows() (rows []row) {
	for _, f := range feeds() {
		if f.warm != nil {
			rows = append(rows, row{name: "warm/" + f.name, run: f.raceWarm, short: f.name == "following"})
		}
	}
	for _, f := range feeds() {
		rows = append(rows, row{name: "cold/" + f.name, run: f.timeCold, short: f.name == "following"})
	}
	return rows
}

func (f feed) raceWarm(b *bench) error {
	n, err := b.read(testenv.SQLite)
	if err != nil {
		return err
	}
	return b.againstHotPage(n, f.title+", warm", f.share, func(viewer int) call { return f.warm(n.site, viewer) })
}

// againstHotPage races each timed viewer's call against their hot page on the same node.
func (b *bench) againstHotPage(n *node, workload string, share float64, form func(viewer int) call) error {
	reference := n.rotating(requests(corpus.Viewers, n.hotPage))
	reference.name = "hot page"
	results, err := b.race(n.rotating(requests(corpus.Viewers, form)), reference)
	if err == nil {
		b.versus(workload, results[0], results[1], share)
	}
	return err
}

func (f feed) timeCold(b *bench) error {
	n, err := b.read(testenv.SQLite)
	if err != nil {
		return err
	}
	pages := min(200, n.Scaled(corpus.Viewers))
	if f.pages != nil {
		pages = f.pages(n.site)
	}
	pass := func() (latencies load.Latencies, err error) {
		for i := range pages {
			got, err := n.doCold(f.cold(n.site, i))
			if err != nil {
				return nil, err
			}
			latencies = append(latencies, got)
		}
		return latencies, nil
	}
	rounds, err := repeat(b.rounds, func(int) (figures, error) {
		if err := n.chill(); err != nil {
			return figures{}, err
		}
		cpu := meterCPU(n.side)
		latencies, err := pass()
		return figures{p99: latencies.Quantile(0.99), cpu: cpu() / time.Duration(pages), memory: peakOf(n.Process)}, err
	})
	if err != nil {
		return err
	}
	cost := medians(rounds)
	b.within(f.title+", cold, p99 of one client", cost.p99, f.limit, cost)
	if b.profiles == "" {
		return nil
	}
	if err := n.chill(); err != nil {
		return err
	}
	return b.profile("tierfeed", n.Process, func(context.Context) error {
		time.Sleep(leadIn) // until the profile has begun
		_, err := pass()
		return err
	})
}

// doCold times a call that must reach the database.
func (n *node) doCold(c call) (time.Duration, error) {
	got, err := n.do(c)
	if err != nil {
		return 0, err
	}
	if got.source() != "sql" {
		return 0, errors.New(c.path + " was not cold: it came from " + got.source())
	}
	return got.took, nil
}
