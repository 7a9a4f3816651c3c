//go:build linux

package main

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tierfeed/tierfeed/bench/corpus"
	"github.com/tierfeed/tierfeed/bench/load"
	"github.com/tierfeed/tierfeed/test/testenv"
)

// loneGap keeps a write from being held for others to join it.
const loneGap = 30 * time.Millisecond

// writeRows come last on their database, since the posts and follows that they make stay.
func writeRows(database string) (rows []row) {
	for _, kind := range writeKinds() {
		rows = append(rows, row{name: "writes/" + kind.name + "/" + database, run: func(b *bench) error { return writeRate(b, database, kind, false) }})
	}
	if database == testenv.SQLite {
		return rows
	}
	for _, kind := range writeKinds() {
		rows = append(rows, row{name: "far/" + kind.name + "/" + database, run: func(b *bench) error { return writeRate(b, database, kind, true) }})
	}
	return append(rows,
		row{name: "far/lone/" + database, run: func(b *bench) error { return loneWrite(b, database) }},
		row{name: "far/nodes/" + database, run: func(b *bench) error { return sixteenNodes(b, database) }})
}

// far returns the site as it is through a proxy that adds 1 ms to each round trip.
func (b *bench) far(s *site) (*site, *testenv.Proxy, error) {
	proxy, err := testenv.StartProxy(s.server.Addr())
	if err != nil {
		return nil, nil, err
	}
	b.onEnd.add(proxy.Close)
	proxy.Delay(time.Millisecond)
	far := *s
	far.label, far.flags = s.label+", 1 ms away", []string{"--db", proxy.Route(s.flags[1])}
	return &far, proxy, nil
}

func writeRate(b *bench, database string, kind writeKind, far bool) error {
	s, err := b.site(database)
	least := 3.0
	if err == nil && far {
		s, _, err = b.far(s)
		least = 2
	}
	if err != nil {
		return err
	}
	n, err := b.serve(s)
	if err != nil {
		return err
	}
	w := b.newWriters(s)
	stream := load.Stream{Connections: writerConnections, Script: kind.script(w)}
	ours := n.under(stream)
	// A like of nothing fills the cache of tokens, and reaches no database.
	ours.warm, ours.undo = requests(corpus.Viewers, func(viewer int) call {
		return call{method: "POST", path: "action/like", token: s.token(viewer), body: "{}", status: 400}
	}), w.likes.undo
	plain, err := b.plain(s, stream, w.likes.undo)
	if err := cmp.Or(err, s.willWrite()); err != nil {
		return err
	}
	// There are many of these rows, and their targets are multiples, so their rounds are short.
	results, err := b.raceIn(b.rounds, b.round/3, []*contender{ours, plain})
	if err == nil {
		b.versus(kind.label+" ("+s.label+")", results[0], results[1], least)
	}
	return err
}

// loneWrite gives the dearest kind's counts. The median leaves out the writes that a poll fell in.
func loneWrite(b *bench, database string) error {
	s, err := b.site(database)
	if err != nil {
		return err
	}
	s, proxy, err := b.far(s)
	if err != nil {
		return err
	}
	n, err := b.serve(s)
	if err != nil {
		return err
	}
	var atCommit atomic.Int64
	commit := regexp.MustCompile(`COMMIT\b`)
	proxy.Observe(func(request []byte) {
		if commit.Match(request) {
			atCommit.Store(int64(proxy.RoundTrips()))
		}
	})
	type trips struct{ toCommit, toAnswer int }
	w, most := b.newWriters(s), trips{}
	for _, kind := range writeKinds() {
		script := kind.script(w)
		counts, err := repeat(15, func(int) (trips, error) {
			time.Sleep(loneGap)
			before := proxy.RoundTrips()
			err := b.sendAll(n.under(), 1, []*load.Request{script()})
			got := trips{int(atCommit.Load()) - before, proxy.RoundTrips() - before}
			if err == nil && got.toCommit < 1 {
				err = errors.New("no COMMIT passed the proxy")
			}
			return got, err
		})
		if err != nil {
			return err
		}
		most.toCommit = max(most.toCommit, median(counts, func(t trips) int { return t.toCommit }))
		most.toAnswer = max(most.toAnswer, median(counts, func(t trips) int { return t.toAnswer }))
	}
	b.judge("A lone write, to its commit ("+s.label+")", fmt.Sprint(most.toCommit, " round trips"), "≤ 5", most.toCommit <= 5, figures{})
	b.note("  to its answer", fmt.Sprint(most.toAnswer, " round trips"), figures{})
	return b.sendAll(n.under(), 1, w.likes.undo())
}

func sixteenNodes(b *bench, database string) error {
	const rate = 1000
	// On one core with sixteen nodes, the database would wait for the processor while it holds the lock.
	b.nodesApart = true
	c, err := clusterRow{nodes: 16, far: true}.start(b, database)
	b.nodesApart = false
	if err != nil {
		return err
	}
	w := b.newWriters(c.site)
	// There are enough connections to keep up the rate when every answer takes twice its target.
	all := c.under(load.Stream{Connections: 320, Rate: rate, Script: w.mixed(), MayShed: true})
	all.undo = w.likes.undo
	shed := 0
	rounds, err := repeat(b.rounds, func(int) (figures, error) {
		measured, results, err := b.measure(b.ctx, all, 4*leadIn, b.round)
		if err == nil {
			shed += results[0].Shed
		}
		return measured, err
	})
	if err != nil {
		return err
	}
	got := medians(rounds)
	b.judge("Mixed writes on 16 nodes, p99 ("+c.nodes[0].label+")", duration(got.p99)+" at "+perSecond(got.pace*rate),
		"≤ 150 ms at "+perSecond(rate), got.p99 <= 150*time.Millisecond && got.pace >= 0.98, got)
	b.judge("  answered 503", count(shed), "none", shed == 0, figures{})

	// This is long enough to hold one of each node's checks of its address.
	const idle = 10 * time.Second
	b.settle(all.side...)
	queries := make([]atomic.Int64, len(c.links))
	for i, link := range c.links {
		link.Observe(func(request []byte) {
			if isQuery(database, request) {
				queries[i].Add(1)
			}
		})
	}
	time.Sleep(idle)
	var mean, busiest float64
	for i := range queries {
		rate := float64(queries[i].Load()) / idle.Seconds()
		mean, busiest = mean+rate/float64(len(queries)), max(busiest, rate)
	}
	if mean == 0 {
		return errors.New("no poll passed the proxies")
	}
	b.judge("  queries of an idle node", fmt.Sprintf("%.1f/s; the busiest %.1f/s", mean, busiest), "≤ 6/s", mean <= 6, figures{})
	return nil
}

// isQuery tells a query or a ping from the messages that open and close a connection.
func isQuery(database string, request []byte) bool {
	if database == testenv.Postgres {
		const simple, parse, bind = 'Q', 'P', 'B'
		return slices.Contains([]byte{simple, parse, bind}, request[0])
	}
	// A command is the first packet of its exchange, and follows the packet's length and number.
	const query, ping, execute = 0x03, 0x0e, 0x17
	return len(request) > 4 && request[3] == 0 && slices.Contains([]byte{query, ping, execute}, request[4])
}

func suspensionRows() []row { return []row{{name: "suspension", run: suspension}} }

// suspension suspends authors who have no post on the hot page, and then lets them back.
func suspension(b *bench) error {
	n, err := b.write(testenv.SQLite)
	if err != nil {
		return err
	}
	const tries = 10
	pages := []call{n.hotPage(anonymous), n.hotPage(unreacted)}
	var onPage struct {
		Items []item `json:"items"`
	}
	if err := n.doAll(call{path: pages[0].path, check: into(&onPage)}); err != nil {
		return err
	}
	var authors []string
	for step := 0; len(authors) < tries; step++ {
		author := n.Author(n.somePost(step))
		id := corpus.UserID(author)
		if author >= corpus.FirstAuthor && !slices.ContainsFunc(onPage.Items, func(it item) bool { return it.AuthorID == id }) {
			authors = append(authors, id)
		}
	}
	fromMemory := 0
	for _, author := range authors {
		if err := n.doAll(append(pages, b.suspending(author, true))...); err != nil {
			return err
		}
		for _, page := range pages {
			got, err := n.do(page)
			if err != nil {
				return errors.Join(err, n.doAll(b.suspending(author, false)))
			}
			if got.source() == "memory" {
				fromMemory++
			}
		}
		if err := n.doAll(b.suspending(author, false)); err != nil {
			return err
		}
	}
	b.judge("Hot page after suspending a user with no post on it", fmt.Sprintf("%d of %d from memory", fromMemory, tries*len(pages)),
		"all", fromMemory == tries*len(pages), figures{})
	return nil
}

func (l *lab) suspending(userID string, on bool) call {
	return call{method: "PUT", path: "admin/users/" + userID, token: l.adminToken(), body: fmt.Sprintf(`{"suspended":%t}`, on)}
}
