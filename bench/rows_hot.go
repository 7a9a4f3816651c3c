//go:build linux

package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strconv"

	"github.com/go-json-experiment/json"

	"github.com/tierfeed/tierfeed/bench/corpus"
	"github.com/tierfeed/tierfeed/bench/load"
	"github.com/tierfeed/tierfeed/test/testenv"
)

// unreacted is a viewer with no reaction on the hot page.
const unreacted = 1

// A hotRow races a form of the hot page against floor, which gets the same requests, and nginx, which
// gets anonymous ones. Its targets are multiples of their rates, and of the size from gzip -6. Zero is no target.
type hotRow struct {
	name, title     string
	anonymous, gzip bool
	// likes and posts are made each second meanwhile.
	likes, posts       float64
	floor, nginx, size float64
}

func hotRows() (rows []row) {
	for _, h := range []hotRow{
		{name: "anonymous", title: "anonymous", anonymous: true, floor: 0.95},
		{name: "signed-in", title: "signed in", floor: 0.9, nginx: 1.15},
		{name: "gzip", title: "signed in, gzip", gzip: true, floor: 0.8, nginx: 1.2, size: 1.3},
		{name: "live", title: "signed in, gzip, with 100 likes/s", gzip: true, likes: 100, floor: 0.8, nginx: 1.15, size: 1.5},
		{name: "live-churn", title: "signed in, gzip, with 2,000 likes/s and 20 posts/s", gzip: true, likes: 2000, posts: 20, floor: 0.6},
	} {
		rows = append(rows, row{name: "hot/" + h.name, run: h.run, short: true})
	}
	return append(rows, row{name: "hot/churn", run: hotChurn})
}

func (h hotRow) run(b *bench) error {
	start, race := b.read, b.sprint
	if h.likes > 0 {
		start = b.write
	}
	if h.posts > 0 {
		// It takes a whole round for the page to turn over.
		race = b.race
	}
	n, err := start(testenv.SQLite)
	if err != nil {
		return err
	}
	form := func(viewer int) call {
		if h.anonymous {
			viewer = anonymous
		}
		if h.gzip {
			return gzipped(n.hotPage(viewer))
		}
		return n.hotPage(viewer)
	}
	all := requests(corpus.Viewers, form)
	fixed, err := b.floorOf(n, form(unreacted), all)
	if err != nil {
		return err
	}
	contenders := []*contender{n.disturbed(all, h.likes, h.posts), fixed}
	if h.nginx > 0 {
		proxy, err := b.nginxOf(n, form(anonymous))
		if err != nil {
			return err
		}
		contenders = append(contenders, proxy)
	}
	results, err := race(contenders...)
	if err != nil {
		return err
	}
	ours := results[0]
	b.versus("Hot page, "+h.title, ours, results[1], h.floor)
	if h.nginx > 0 {
		b.versus("  against anonymous nginx", figures{rate: ours.rate, rates: ours.rates}, results[2], h.nginx)
	}
	switch {
	case h.likes > 0:
		b.keptPace(ours)
	case !h.anonymous && !h.gzip:
		tail := float64(ours.p99) / float64(results[1].p99)
		b.judge("  p99", times(tail)+" floor's", "≤ 2×", tail <= 2, figures{})
	}
	if h.size == 0 {
		return nil
	}
	return b.againstGzip(n, ours.bytes, h.size)
}

func (b *bench) againstGzip(n *node, mean, most float64) error {
	whole, err := n.do(n.hotPage(anonymous))
	if err != nil {
		return err
	}
	gzip := exec.CommandContext(b.ctx, "gzip", "-6")
	gzip.Stdin = bytes.NewReader(whole.Body())
	reference, err := gzip.Output()
	if err != nil {
		return err
	}
	size := mean / float64(len(reference))
	b.judge(fmt.Sprintf("  mean size, of %.1f kB", float64(len(whole.Body()))/1000), fmt.Sprintf("%.0f bytes = %s gzip -6", mean, times(size)),
		fmt.Sprintf("≤ %g×", most), size <= most, figures{})
	return nil
}

func (b *bench) keptPace(ours figures) {
	b.judge("  those writes", fmt.Sprintf("%.0f%% of their rate", 100*ours.pace), "≥ 95%", ours.pace >= 0.95, figures{})
}

// disturbed is rotating, while the hot page gets some likes and new posts each second.
func (n *node) disturbed(all []*load.Request, likeRate, postRate float64) *contender {
	c, posts, standing := n.rotating(all), newPublisher(n.site), 0
	if postRate > 0 {
		// These keep about a fifth of the viewers reacting as the page turns over.
		standing = corpus.Viewers / 5
		c.streams = append(c.streams, load.Stream{Connections: 8, Rate: postRate, Script: posts.next})
	}
	if likeRate > 0 {
		likes := n.newLiker(standing, posts.onPage)
		c.streams = append(c.streams, load.Stream{Connections: writerConnections, Rate: likeRate, Script: likes.next})
		c.undo = func() []*load.Request { return append(likes.undo(), posts.undo()...) }
	}
	return c
}

func hotChurn(b *bench) error {
	n, err := b.write(testenv.SQLite)
	if err != nil {
		return err
	}
	all := requests(corpus.Viewers, n.hotPage)
	calm := n.rotating(all)
	calm.name = "undisturbed"
	results, err := b.race(n.disturbed(all, 2000, 20), calm)
	if err != nil {
		return err
	}
	b.versus("Hot page, signed in, with 2,000 likes/s and 20 posts/s", results[0], results[1], 0.6)
	b.keptPace(results[0])
	return nil
}

// A publisher makes posts, and knows which are on the hot page.
type publisher struct {
	site      *site
	random    *rand.Rand
	original  []int
	published []int64
}

func newPublisher(s *site) *publisher {
	return &publisher{site: s, random: seeded(), original: s.Newest(corpus.PageSize)}
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// create is a call that publishes a post like those of the corpus.
func (s *site) create(r *rand.Rand, contentSize int) call {
	body := fmt.Sprintf(`{"title":%q,"description":%q,"content":%q,"tags":[%q],"imgUrls":["https://img.example.com/p/%016x.jpg"]}`,
		s.Text(r, 24), s.Text(r, 64), s.Text(r, contentSize), s.Tag(corpus.Zipf(r, s.Tags)), r.Uint64())
	return call{method: "POST", path: "knowposts", token: s.token(corpus.Prolific), body: body, status: 201}
}

func (s *site) remove(id int64) call {
	return call{method: "DELETE", path: "knowposts/" + strconv.FormatInt(id, 10), token: s.token(corpus.Prolific), status: 204}
}

func (p *publisher) next() *load.Request {
	request := p.site.create(p.random, 2000).request()
	request.Then = func(body []byte) bool {
		var made item
		err := json.Unmarshal(body, &made)
		p.published = append(p.published, made.ID)
		return err == nil
	}
	return request
}

func (p *publisher) onPage() int64 {
	place := p.random.IntN(corpus.PageSize)
	if place < len(p.published) {
		return p.published[len(p.published)-1-place]
	}
	return corpus.PostID(p.original[place-len(p.published)])
}

func (p *publisher) undo() []*load.Request {
	removals := requests(len(p.published), func(i int) call { return p.site.remove(p.published[i]) })
	p.published = nil
	return removals
}
