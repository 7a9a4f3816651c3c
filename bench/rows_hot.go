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

func hotRows() []row {
	return []row{
		{name: "hot/anonymous", run: hotAnonymous, short: true},
		{name: "hot/signed-in", run: hotSignedIn, short: true},
		{name: "hot/gzip", run: hotGzip, short: true},
		{name: "hot/churn", run: hotChurn, short: true},
	}
}

// raceHotPage races a form of the hot page against floor, which gets the same requests, and
// nginx, which gets anonymous ones.
func raceHotPage(b *bench, n *node, viewers int, form func(viewer int) call) (ours, floor, nginx figures, err error) {
	all := requests(viewers, form)
	fixed, err := b.floorOf(n, form(unreacted), all)
	if err != nil {
		return ours, floor, nginx, err
	}
	proxy, err := b.nginxOf(n, form(anonymous))
	if err != nil {
		return ours, floor, nginx, err
	}
	results, err := b.sprint(n.rotating(all), fixed, proxy)
	if err != nil {
		return ours, floor, nginx, err
	}
	return results[0], results[1], results[2], nil
}

func hotAnonymous(b *bench) error {
	n, err := b.read(testenv.SQLite)
	if err != nil {
		return err
	}
	ours, floor, _, err := raceHotPage(b, n, 1, func(int) call { return n.hotPage(anonymous) })
	if err != nil {
		return err
	}
	b.versus(fmt.Sprintf("Hot page of %.1f kB, anonymous", ours.bytes/1000), ours, floor, 0.95)
	return nil
}

func hotSignedIn(b *bench) error {
	n, err := b.read(testenv.SQLite)
	if err != nil {
		return err
	}
	ours, floor, nginx, err := raceHotPage(b, n, corpus.Viewers, n.hotPage)
	if err != nil {
		return err
	}
	b.versus("Hot page, signed in", ours, floor, 0.9)
	b.versus("  against anonymous nginx", figures{rate: ours.rate, rates: ours.rates}, nginx, 1.15)
	tail := float64(ours.p99) / float64(floor.p99)
	b.judge("  p99", times(tail)+" floor's", "≤ 2×", tail <= 2, figures{})
	return nil
}

func hotGzip(b *bench) error {
	n, err := b.read(testenv.SQLite)
	if err != nil {
		return err
	}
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
	ours, floor, nginx, err := raceHotPage(b, n, corpus.Viewers, func(viewer int) call { return gzipped(n.hotPage(viewer)) })
	if err != nil {
		return err
	}
	b.versus("Hot page, signed in, gzip", ours, floor, 0.8)
	b.versus("  against anonymous nginx", figures{rate: ours.rate, rates: ours.rates}, nginx, 1.2)
	size := ours.bytes / float64(len(reference))
	b.judge("  size", fmt.Sprintf("%.0f bytes = %s gzip -6", ours.bytes, times(size)), "≤ 1.3×", size <= 1.3, figures{})
	return nil
}

func hotChurn(b *bench) error {
	n, err := b.write(testenv.SQLite)
	if err != nil {
		return err
	}
	all := requests(corpus.Viewers, n.hotPage)
	calm, churning := n.rotating(all), n.rotating(all)
	calm.name = "undisturbed"

	posts := newPublisher(n.site)
	// A thousand standing likes keep about a fifth of the viewers reacting as the page turns over.
	likes := n.newLiker(corpus.Viewers/5, posts.onPage)
	churning.streams = append(churning.streams,
		load.Stream{Connections: writerConnections, Rate: 2000, Script: likes.next},
		load.Stream{Connections: 8, Rate: 20, Script: posts.next})
	churning.undo = func() []*load.Request { return append(likes.undo(), posts.undo()...) }

	results, err := b.race(churning, calm)
	if err != nil {
		return err
	}
	b.versus("Hot page, signed in, with 2,000 likes/s and 20 posts/s", results[0], results[1], 0.6)
	pace := results[0].pace
	b.judge("  those writes", fmt.Sprintf("%.0f%% of their rate", 100*pace), "≥ 95%", pace >= 0.95, figures{})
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
