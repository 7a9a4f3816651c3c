//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/tierfeed/tierfeed/bench/corpus"
	"github.com/tierfeed/tierfeed/bench/load"
	"github.com/tierfeed/tierfeed/test/testenv"
)

// A contrast compares a cold read that could be slow with an ordinary one.
type contrast struct {
	name string
	most float64
	// calls also names the workload.
	calls func(n *node) (workload string, odd, ordinary call, err error)
}

func coldRows() (rows []row) {
	for _, c := range []contrast{
		{"depth", 1.5, deepAndShallow},
		{"rare-tag", 2, func(n *node) (string, call, call, error) {
			return "A rare tag against a common one, cold", full(n.tagPage(0, corpus.RareTag, "")), full(n.tagPage(1, n.Tag(10), "")), nil
		}},
		{"famous-post", 2, func(n *node) (string, call, call, error) {
			workload := fmt.Sprintf("A post with %s likes against an ordinary one, cold", count(n.Users))
			return workload, n.detail(0, n.Famous()), n.detail(1, n.Famous()/2/10*10), nil
		}},
	} {
		rows = append(rows, row{name: "cold/" + c.name, run: c.run, short: c.name == "depth"})
	}
	return append(rows, crawlerRow(testenv.SQLite), row{name: "cold/viewer", run: newViewers})
}

func crawlerRow(database string) row {
	return row{name: "cold/crawler/" + database, run: func(b *bench) error {
		n, err := b.read(database)
		if err != nil {
			return err
		}
		plain, err := b.plain(n.site, crawling(n.site, connections), nil)
		if err != nil {
			return err
		}
		results, err := b.race(n.under(crawling(n.site, connections)), plain)
		if err == nil {
			b.versus("A crawler that repeats no URL ("+n.label+")", results[0], results[1], 1)
		}
		return err
	}}
}

// newViewers sends each RS256 token once to a node that has only the page.
func newViewers(b *bench) error {
	// This is twice the rate of release 9f4cbca.
	const least = 21_000
	n, err := b.read(testenv.SQLite)
	if err != nil {
		return err
	}
	all := requests(corpus.Viewers, n.hotPage)
	rounds, err := repeat(b.rounds, func(int) (figures, error) {
		c := n.under(load.Stream{Connections: connections, Script: load.Once(all)})
		c.warm = []*load.Request{n.hotPage(anonymous).request()}
		if err := n.chill(); err != nil {
			return figures{}, err
		}
		measured, _, err := b.measure(b.ctx, c, 0, longest)
		return measured, err
	})
	if err != nil {
		return err
	}
	got := medians(rounds)
	b.judge("Hot page for viewers whose RS256 tokens are new to the node", perSecond(got.rate), "≥ "+perSecond(least), got.rate >= least, got)
	if b.profiles == "" {
		return nil
	}
	if err := n.chill(); err != nil {
		return err
	}
	return b.profileRound(n.under(load.Stream{Connections: connections, Script: load.Once(all)}))
}

func (c contrast) run(b *bench) error {
	n, err := b.read(testenv.SQLite)
	if err != nil {
		return err
	}
	workload, odd, ordinary, err := c.calls(n)
	if err != nil {
		return err
	}
	return b.compareCold(n, workload, odd, ordinary, c.most)
}

// compareCold times both calls after each of some restarts, since a page is cold once for each start.
// Other reads first open the node's connections, prepare its statements and load what all pages need.
func (b *bench) compareCold(n *node, workload string, odd, ordinary call, most float64, others ...call) error {
	for i := range 20 {
		others = append(others, n.tagPage(i, n.Tag(n.Tags/2+i), ""), n.detail(i, n.somePost(i)), n.authorPage(i, corpus.Prolific, ""))
	}
	var took [2][]time.Duration
	for round := range 4 * b.rounds {
		if err := n.chill(); err != nil {
			return err
		}
		if err := n.doAll(others...); err != nil {
			return err
		}
		for turn := range took {
			i := (round + turn) % 2
			got, err := n.doCold([]call{odd, ordinary}[i])
			if err != nil {
				return err
			}
			took[i] = append(took[i], got)
		}
	}
	b.noSlower(workload, took[0], took[1], most)
	return nil
}

func deepAndShallow(n *node) (workload string, deep, shallow call, err error) {
	depth := n.Posts / 10 * 9
	if deep, err = n.pageAt(depth); err == nil {
		shallow, err = n.pageAt(100)
	}
	return fmt.Sprintf("Cold page by cursor at depth %s against depth 100", count(depth)), deep, shallow, err
}

// pageAt walks the public feed to a depth. The cursor is kept with the site, since the walk is long.
func (n *node) pageAt(depth int) (call, error) {
	file := filepath.Join(n.folder, fmt.Sprint("cursor-", depth))
	// The last post that is walked past tells whether a kept cursor still leads to the right page.
	above := n.Newest(depth)[depth-1]
	at := func(cursor string) call {
		return full(n.list(anonymous, "feed?cursor="+cursor, func(it item) bool {
			post, _ := n.Number(it.ID)
			return post < above && post > above-2*corpus.PageSize-50
		}))
	}
	if kept, err := os.ReadFile(file); err == nil && n.doAll(at(string(kept))) == nil {
		return at(string(kept)), nil
	}
	cursor, err := n.walk("knowposts/feed?", depth)
	if err != nil {
		return call{}, err
	}
	return at(cursor), os.WriteFile(file, []byte(cursor), 0o600)
}

// walk gives the cursor that follows some items of a list. The path has a "?".
func (n *node) walk(path string, depth int) (cursor string, err error) {
	var got struct {
		NextCursor string `json:"nextCursor"`
	}
	for walked := 0; walked < depth && err == nil; walked += 50 {
		err = n.doAll(call{path: fmt.Sprintf("%s&size=%d&cursor=%s", path, min(50, depth-walked), got.NextCursor), check: into(&got)})
	}
	return got.NextCursor, err
}
