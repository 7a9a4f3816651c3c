//go:build linux

package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"strconv"

	"github.com/tierfeed/tierfeed/bench/corpus"
	"github.com/tierfeed/tierfeed/bench/floor"
	"github.com/tierfeed/tierfeed/bench/load"
	"github.com/tierfeed/tierfeed/test/testenv"
)

const (
	mixPages = 500
	// mixReads is how many reads are drawn, to be sent in rotation.
	mixReads = 100_000
	// mixComments are written before the community mix begins.
	mixComments = 20_000
	// meanThread is the rank of a post whose page of comments is about as long as the mean of those read.
	meanThread = 200
)

func mixRows(database string) []row {
	mixRow := func(name string, draw func(*bench, *mix) error, least float64) row {
		return row{name: "mix/" + name + database, short: database == testenv.SQLite, run: func(b *bench) error { return raceMix(b, database, draw, least) }}
	}
	return map[string][]row{
		testenv.SQLite:   {mixRow("", readersMix, 0.4), mixRow("community/", communityMix, 1.0/3)},
		testenv.MySQL:    {mixRow("", readersMix, 10)},
		testenv.Postgres: {mixRow("community/", communityMix, 20)},
	}[database]
}

// A mix is what signed-in viewers do on the first 500 pages. Pages and posts are chosen by Zipf's law.
type mix struct {
	*node
	random *rand.Rand
	posts  []int

	title string
	reads []*load.Request
	// One request in likeEvery is a like or an unlike, and one in writeEvery the next of writes.
	likeEvery, writeEvery int
	writes                []call
	// kinds has a read of each kind for floor to repeat, by what their addresses hold.
	kinds map[string]call
	// maxLoads, if set, bounds the loads from SQL for 100 requests.
	maxLoads float64
}

func (m *mix) post() int { return m.posts[corpus.Zipf(m.random, len(m.posts))] }

func (m *mix) page(viewer int) call {
	return m.publicPage(viewer, "page="+strconv.Itoa(1+corpus.Zipf(m.random, mixPages)))
}

// readersMix has 5% likes and 0.1% edits. Of its reads, 70% are pages, 25% details and 5% the viewer's own posts.
func readersMix(_ *bench, m *mix) error {
	m.title, m.likeEvery, m.writeEvery, m.maxLoads = "Mix of pages, details, my posts, likes and edits", 20, 1000, 1
	m.reads = requests(mixReads, func(i int) call {
		switch viewer, choice := i%corpus.Viewers, m.random.IntN(100); {
		case choice < 70:
			return m.page(viewer)
		case choice < 95:
			return m.detail(viewer, m.post())
		default:
			return full(m.ownPage(viewer % m.Scaled(corpus.Viewers)))
		}
	})
	for len(m.writes) < 1000 {
		post := m.post()
		if author := m.Author(post); author < corpus.FirstAuthor {
			m.writes = append(m.writes, call{
				method: "PATCH", path: fmt.Sprint("knowposts/", corpus.PostID(post)), token: m.token(author),
				body: fmt.Sprintf(`{"description":%q}`, m.Text(m.random, 64)), status: 204,
			})
		}
	}
	m.kinds = map[string]call{"/feed": m.hotPage(unreacted), "/detail/": m.detail(unreacted, m.posts[0]), "/mine": m.ownPage(unreacted)}
	return nil
}

// communityMix asks for gzip. It has 45% pages, 20% details and bodies, 20% threads, 10% unread counts, 4% likes and 1% comments.
func communityMix(b *bench, m *mix) error {
	m.title, m.likeEvery, m.writeEvery = "Community mix, gzip", 25, 100
	for i := range mixComments {
		m.writes = append(m.writes, m.comment(i%corpus.Viewers, corpus.PostID(m.post()), m.Text(m.random, commentSize), ""))
	}
	body := func(viewer, post int) call {
		return gzipped(call{path: fmt.Sprintf("knowposts/%d/content", corpus.PostID(post)), token: m.token(viewer), check: func(body []byte) error {
			return want("that there is a body", len(body) > 0, true)
		}})
	}
	thread := func(viewer, post int) call { return gzipped(m.commentsOn(viewer, corpus.PostID(post))) }
	unread := func(viewer int) call { return call{path: "notifications/unread", token: m.token(viewer), gzip: true} }
	m.reads = requests(mixReads, func(i int) call {
		switch viewer, choice := i%corpus.Viewers, m.random.IntN(95); {
		case choice < 45:
			return gzipped(m.page(viewer))
		case choice < 55:
			return gzipped(m.detail(viewer, m.post()))
		case choice < 65:
			return body(viewer, m.post())
		case choice < 85:
			return thread(viewer, m.post())
		default:
			return unread(viewer)
		}
	})
	m.kinds = map[string]call{
		"/feed": gzipped(m.hotPage(unreacted)), "/detail/": gzipped(m.detail(unreacted, m.posts[0])), "/content": body(unreacted, m.posts[0]),
		"/comments": thread(unreacted, m.posts[meanThread]), "/unread": unread(unreacted),
	}
	return b.doMany(m.node, len(m.writes), func(i int) call { return m.writes[i] })
}

func (m *mix) stream() (stream load.Stream, undo func() []*load.Request) {
	likes := m.newLiker(connections, func() int64 { return corpus.PostID(m.post()) })
	step, reads := 0, load.Cycle(m.reads)
	writes := load.Cycle(requests(len(m.writes), func(i int) call { return m.writes[i] }))
	return load.Stream{Connections: connections, Script: func() *load.Request {
		switch step++; {
		case step%m.likeEvery == 0:
			return likes.next()
		case step%m.writeEvery == 1:
			return writes()
		default:
			return reads()
		}
	}}, likes.undo
}

// floor repeats an answer of each kind.
func (m *mix) floor(b *bench, stream load.Stream) (_ *contender, err error) {
	var answers []floor.Answer
	add := func(match string, c call) {
		answer, failure := m.record(c, match)
		answers, err = append(answers, answer), cmp.Or(err, failure)
	}
	liked := like{unreacted, corpus.PostID(m.posts[0])}
	add("/like", m.react("like", liked))
	add("/unlike", m.react("unlike", liked))
	add("/knowposts/", m.writes[0])
	for match, c := range m.kinds {
		add(match, c)
	}
	if err != nil {
		return nil, err
	}
	return b.floor(stream, answers...)
}

// raceMix has floor as its baseline on SQLite, and else plain.
func raceMix(b *bench, database string, draw func(*bench, *mix) error, least float64) error {
	n, err := b.write(database)
	if err != nil {
		return err
	}
	m := &mix{node: n, random: seeded(), posts: n.Newest(mixPages * corpus.PageSize)}
	if err := draw(b, m); err != nil {
		return err
	}
	stream, undo := m.stream()
	ours := n.under(stream)
	ours.warm, ours.undo = m.reads, undo
	var base *contender
	if stream, undo = m.stream(); database == testenv.SQLite {
		base, err = m.floor(b, stream)
	} else {
		base, err = b.plain(n.site, stream, undo)
	}
	if err != nil {
		return err
	}
	results, err := b.race(ours, base)
	if err != nil {
		return err
	}
	b.versus(m.title+" ("+n.label+")", results[0], results[1], least)
	if loads := 100 * results[0].loads; m.maxLoads > 0 {
		b.judge("  cache loads from SQL", threeDigits(loads)+" per 100 requests", fmt.Sprint("≤ ", m.maxLoads), loads <= m.maxLoads, figures{})
	} else {
		b.note("  cache loads from SQL", threeDigits(loads)+" per 100 requests", figures{})
	}
	return nil
}
