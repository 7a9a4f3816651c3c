//go:build linux

package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/tierfeed/tierfeed/bench/corpus"
	"github.com/tierfeed/tierfeed/bench/load"
	"github.com/tierfeed/tierfeed/test/testenv"
)

func likeRows(database string) []row {
	least, short := 10.0, false
	if database == testenv.SQLite {
		least, short = 4, true
	}
	return []row{{name: "likes/" + database, short: short, run: func(b *bench) error { return likesOnOnePost(b, database, least) }}}
}

func erasureRows() []row { return []row{{name: "erasure", run: erasure}} }

func likesOnOnePost(b *bench, database string, least float64) error {
	n, err := b.write(database)
	if err != nil {
		return err
	}
	id, ours := corpus.PostID(n.Newest(1)[0]), n.likedByAll()
	plain, err := b.plain(n.site, load.Stream{Connections: writerConnections, Script: ours.streams[0].Script}, ours.undo)
	if err != nil {
		return err
	}
	before, err := n.likeCount(id)
	if err != nil {
		return err
	}
	results, err := b.race(ours, plain)
	if err != nil {
		return err
	}
	// A fresh node reads the count from the database that both wrote to.
	if err := n.chill(); err != nil {
		return err
	}
	if after, err := n.likeCount(id); after != before {
		return cmp.Or(err, fmt.Errorf("the post had %d likes, and has %d after all new ones were taken back", before, after))
	}
	b.versus("Durable likes on one post ("+n.label+")", results[0], results[1], least)
	return nil
}

// likedByAll makes the node a contender whose newest post gets likes and unlikes.
func (n *node) likedByAll() *contender {
	id := corpus.PostID(n.Newest(1)[0])
	likes := n.newLiker(0, func() int64 { return id })
	c := n.under(load.Stream{Connections: writerConnections, Script: likes.next})
	c.warm, c.undo = requests(corpus.Viewers, n.hotPage), likes.undo
	return c
}

func (n *node) likeCount(id int64) (int, error) {
	var got struct {
		Counts map[string]int `json:"counts"`
	}
	err := n.doAll(call{path: fmt.Sprint("counter/knowpost/", id), check: into(&got)})
	return got.Counts["like"], err
}

// erasure can't be undone, but only counts change for the rows after it.
func erasure(b *bench) error {
	n, err := b.write(testenv.SQLite)
	if err != nil {
		return err
	}
	return b.writesDuring(n, fmt.Sprintf("erasing a user with %s reactions", count(n.Posts/10)), min(b.rounds, corpus.Addicts),
		func(round int) error { return n.erase(corpus.FirstAddict + round) })
}

// writesDuring judges the slowest of a few writers' requests while some long work is done.
func (b *bench) writesDuring(n *node, what string, rounds int, work func(round int) error) error {
	// The writers keep to a post that no addict liked.
	id := corpus.PostID(n.Famous() + 1)
	likes := n.newLiker(0, func() int64 { return id })
	writers := n.under(load.Stream{Connections: 8, Rate: 500, Script: likes.next})
	writers.undo = likes.undo

	type outcome struct {
		figures
		slowest, took time.Duration
	}
	outcomes, err := repeat(rounds, func(round int) (outcome, error) {
		ctx, done := context.WithCancel(b.ctx)
		worked := make(chan error)
		go func() {
			time.Sleep(leadIn) // until the writers are under way
			err := work(round)
			done()
			worked <- err
		}()
		measured, results, err := b.measure(ctx, writers, 0, longest)
		if err = cmp.Or(err, <-worked); err != nil {
			return outcome{}, err
		}
		return outcome{measured, results[0].Latencies.Quantile(1), results[0].Elapsed}, nil
	})
	if err != nil {
		return err
	}
	b.within("Slowest write while "+what, median(outcomes, func(o outcome) time.Duration { return o.slowest }), 100*time.Millisecond,
		figures{p99: median(outcomes, func(o outcome) time.Duration { return o.p99 }), memory: outcomes[rounds-1].memory})
	b.note("  until it is done", duration(median(outcomes, func(o outcome) time.Duration { return o.took })), figures{})
	return nil
}

// await asks until the answer is yes.
func await(done func() (bool, error)) error {
	for started := time.Now(); time.Since(started) < longest; time.Sleep(10 * time.Millisecond) {
		if ok, err := done(); ok || err != nil {
			return err
		}
	}
	return fmt.Errorf("the work was not done in %v", longest)
}

func (l *lab) erasing(user int) call {
	return call{method: "DELETE", path: "admin/users/" + corpus.UserID(user), token: l.adminToken(), status: 204}
}

// erase returns once the counts have dropped on posts from one end of the user's likes to the other.
func (n *node) erase(user int) error {
	const samples = 10
	liked, before := n.Reactions(user)[1:], map[int64]int{}
	for i := range samples + 1 {
		id := corpus.PostID(liked[i*(len(liked)-1)/samples].Post)
		var err error
		if before[id], err = n.likeCount(id); err != nil {
			return err
		}
	}
	err := n.doAll(n.lab.erasing(user))
	for id, was := range before {
		if err == nil {
			err = await(func() (bool, error) {
				now, err := n.likeCount(id)
				return now < was, err
			})
		}
	}
	return err
}
