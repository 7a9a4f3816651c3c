//go:build linux

package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"
	"golang.org/x/sync/errgroup"

	"github.com/tierfeed/tierfeed/bench/corpus"
	"github.com/tierfeed/tierfeed/bench/load"
	"github.com/tierfeed/tierfeed/test/testenv"
)

const (
	liveStreams = 10_000
	// calmOpens is how many streams are opened at once where opening is not what is measured.
	calmOpens = 32
)

func liveRows() []row {
	return []row{
		{name: "live/nchan", run: liveBesideNchan},
		{name: "live/reconnect", run: liveReconnect},
		{name: "live/never-read", run: liveNeverRead},
	}
}

// liveClusterRows go among the rows of one database server.
func liveClusterRows(database string) []row {
	if database != testenv.Postgres {
		return nil
	}
	return []row{{name: "live/other-node/" + database, run: func(b *bench) error {
		c, err := clusterRow{nodes: 2}.start(b, database)
		if err != nil {
			return err
		}
		return liveOtherNode(b, c)
	}}}
}

func (s *site) watchFeed(viewer int) call {
	return call{path: "live?watch=feed", token: s.token(viewer)}
}

// publisher returns a function that makes a post which no viewer blocks.
func (n *node) publisher() func() error {
	publish := call{method: "POST", path: "knowposts", token: n.lab.mint("publisher", ""), body: `{"title":"News"}`, status: 201}
	return func() error { return n.doAll(publish) }
}

// publishAt publishes at a rate until ctx ends, with a bound on those that are unanswered, and counts them.
func publishAt(ctx context.Context, rate int, publish func() error) (int, error) {
	var published atomic.Int64
	var group errgroup.Group
	group.SetLimit(32)
	for began, due := time.Now(), 0; ctx.Err() == nil; due++ {
		group.Go(func() error {
			published.Add(1)
			return publish()
		})
		select {
		case <-time.After(time.Until(began.Add(time.Duration(due+1) * time.Second / time.Duration(rate)))):
		case <-ctx.Done():
		}
	}
	err := group.Wait()
	return int(published.Load()), err
}

// anonymousMemory is what a process has resident now, without the files that it maps.
func anonymousMemory(server *testenv.Process) (size int64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", server.PIDs()[0]))
	_, rest, _ := bytes.Cut(status, []byte("RssAnon:"))
	_, _ = fmt.Sscan(string(rest), &size)
	return size << 10
}

// A fanOut is what one server's streams cost.
type fanOut struct {
	// calm is at 5 events a second, and busy at 100. Their rates and CPU are for deliveries.
	calm, busy figures
	// memory is what the server gained for each stream, from before the first to the end of the calm rounds.
	memory int64
}

func measureFanOut(b *bench, server *testenv.Process, watch func(int) call, publish func() error) (f fanOut, err error) {
	l, err := b.listeners(server.Addr(), liveStreams)
	if err == nil {
		err = publish()
	}
	if err != nil {
		return f, err
	}
	defer l.hangUp()
	b.settle(server)
	before := anonymousMemory(server)
	if err := l.connect(calmOpens, watch); err != nil {
		return f, err
	}
	calm, err := repeat(b.rounds, func(int) (figures, error) { return deliver(b, server, l, 5, publish) })
	if err != nil {
		return f, err
	}
	f.calm, f.memory = medians(calm), (anonymousMemory(server)-before)/liveStreams
	busy, err := repeat(b.rounds, func(int) (figures, error) { return deliver(b, server, l, 100, publish) })
	if err != nil {
		return f, err
	}
	f.busy = medians(busy)
	return f, nil
}

// deliver offers events for a round, and times until every stream has heard each that was taken.
func deliver(b *bench, server *testenv.Process, l *listeners, rate int, publish func() error) (figures, error) {
	b.settle(server)
	ctx, cancel := context.WithTimeout(b.ctx, b.round-time.Millisecond)
	defer cancel()
	l.events = 0
	began, serverCPU, ownCPU := time.Now(), meterCPU([]*testenv.Process{server}), cpuTime(os.Getpid())
	var group errgroup.Group
	var expected atomic.Int64
	group.Go(func() error {
		published, err := publishAt(ctx, rate, publish)
		expected.Store(int64(published * len(l.all)))
		return err
	})
	err := l.await("every event", func() bool { return l.ended > 0 || expected.Load() > 0 && int64(l.events) >= expected.Load() })
	took := time.Since(began)
	if err = errors.Join(err, group.Wait()); err == nil && int64(l.events) != expected.Load() {
		err = fmt.Errorf("the streams heard %d of %d events, and %d ended", l.events, expected.Load(), l.ended)
	}
	return figures{
		rate: float64(l.events) / took.Seconds(), cpu: serverCPU() / time.Duration(max(l.events, 1)),
		busy: (cpuTime(os.Getpid()) - ownCPU).Seconds() / took.Seconds(),
	}, err
}

func nchanFanOut(b *bench) (fanOut, error) {
	server, err := testenv.StartNginx(b.serverSide(), testenv.NginxConfig{
		Main: "load_module " + cmp.Or(os.Getenv("TIERFEED_TEST_NCHAN"), "/usr/lib/nginx/modules/ngx_nchan_module.so") + ";",
		Server: `nchan_channel_id feed;
			location /watch { nchan_subscriber eventsource; nchan_subscriber_first_message newest; }
			location /publish { nchan_publisher; }`,
	})
	if err != nil {
		return fanOut{}, err
	}
	defer server.Close()
	// With its id, an event is as long as one of ours.
	client, data := &fasthttp.HostClient{Addr: server.Addr()}, `{"id":"`+strings.Repeat("1", 40)+`"}`
	return measureFanOut(b, server, func(int) call { return call{path: "/watch"} }, func() error {
		var request fasthttp.Request
		var answer fasthttp.Response
		request.SetRequestURI("http://" + server.Addr() + "/publish")
		request.Header.SetMethod("POST")
		request.SetBodyString(data)
		if err := client.Do(&request, &answer); err != nil || answer.StatusCode() > 299 {
			return fmt.Errorf("publishing to nchan: status %d: %w", answer.StatusCode(), err)
		}
		return nil
	})
}

func liveBesideNchan(b *bench) error {
	nchan, err := nchanFanOut(b)
	if err != nil {
		return fmt.Errorf("nchan: %w", err)
	}
	n, err := b.small()
	if err != nil {
		return err
	}
	ours, err := measureFanOut(b, n.Process, n.watchFeed, n.publisher())
	if err != nil {
		return err
	}
	cpu, rate := float64(ours.calm.cpu)/float64(nchan.calm.cpu), ours.busy.rate/nchan.busy.rate
	kibibytes := func(size int64) string { return threeDigits(float64(size)/1024) + " KiB" }
	b.judge(count(liveStreams)+" signed-in streams, 5 events/s: CPU for a delivery", fmt.Sprintf("%s = %s nchan", duration(ours.calm.cpu), times(cpu)), "≤ 1.1×", cpu <= 1.1, ours.calm)
	b.judge("  deliveries, offered 100 events/s", fmt.Sprintf("%s = %s nchan", perSecond(ours.busy.rate), times(rate)), "≥ 3×", rate >= 3, ours.busy)
	b.judge("  memory for a stream", fmt.Sprintf("%s = %s nchan", kibibytes(ours.memory), times(float64(ours.memory)/float64(nchan.memory))),
		"≤ 0.5×", 2*ours.memory <= nchan.memory, figures{})
	b.baselines = append(b.baselines, line{
		workload: "  nchan", measured: fmt.Sprintf("%s, %s, %s", duration(nchan.calm.cpu), perSecond(nchan.busy.rate), kibibytes(nchan.memory)), cost: nchan.busy,
	})
	return nil
}

// liveOtherNode times from the sending of a write to each stream's hearing of it.
func liveOtherNode(b *bench, c *cluster) error {
	const streams, posts = 1000, 50
	l, err := b.listeners(c.nodes[1].Addr(), streams)
	if err == nil {
		err = l.connect(calmOpens, c.watchFeed)
	}
	if err != nil {
		return err
	}
	publish := c.nodes[0].publisher()
	rounds, err := repeat(b.rounds, func(int) (time.Duration, error) {
		var delays load.Latencies
		for range posts {
			sent := time.Now()
			l.events, l.heard = 0, func() { delays = append(delays, time.Since(sent)) }
			if err := publish(); err != nil {
				return 0, err
			}
			if err := l.await("the post", func() bool { return l.events == streams }); err != nil {
				return 0, err
			}
		}
		return delays.Quantile(0.99), nil
	})
	if err != nil {
		return err
	}
	b.within(count(streams)+" streams hear of another node's post, p99 ("+c.label+")", median(rounds, itself), 100*time.Millisecond, figures{})
	// Later rows expect the corpus's posts on the first page.
	return c.nodes[0].doAll(call{method: "DELETE", path: "admin/users/publisher", token: b.adminToken(), status: 204})
}

// besideHotPage asks for the hot page while some work runs, and judges that and the node's memory.
func besideHotPage(b *bench, n *node, work func() (workload, measured string, err error)) error {
	pages := requests(corpus.Viewers/10, n.hotPage)
	hot := n.under(load.Stream{Connections: connections, Rate: hotRate, MayShed: true, Script: load.Cycle(pages)})
	if err := b.sendAll(hot, warmers, pages); err != nil {
		return err
	}
	generator, err := load.Connect(hot.addressed(hot.streams...)...)
	if err != nil {
		return err
	}
	defer generator.Close()
	ctx, done := context.WithCancel(b.ctx)
	var results []load.Result
	var group errgroup.Group
	group.Go(func() (err error) {
		results, err = generator.Run(ctx, longest)
		return cmp.Or(err, generator.Check())
	})
	var visitors, refused int
	group.Go(func() (err error) {
		visitors, refused, err = n.visit(ctx)
		return err
	})
	workload, measured, err := work()
	done()
	if err = errors.Join(err, group.Wait()); err != nil {
		return err
	}
	b.note(workload, measured, figures{})
	b.judge("  hot pages meanwhile", fmt.Sprintf("%s served, %d shed", count(results[0].Counted), results[0].Shed), "none shed",
		results[0].Counted > 0 && results[0].Shed == 0, figures{p99: results[0].Latencies.Quantile(0.99)})
	b.judge("  on new connections", fmt.Sprintf("%s served, %d refused", count(visitors-refused), refused), "none refused", visitors > 0 && refused == 0, figures{})
	b.fits("  resident memory", figures{memory: peakOf(n.Process)}, memoryBound(defaultCacheSize))
	return nil
}

// visit asks for the hot page on one new connection after another, until ctx ends.
func (n *node) visit(ctx context.Context) (visitors, refused int, err error) {
	for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		var request fasthttp.Request
		var answer fasthttp.Response
		request.SetRequestURI(n.URL() + n.hotPage(anonymous).target())
		request.SetConnectionClose()
		client := fasthttp.HostClient{Addr: n.Addr(), MaxIdemponentCallAttempts: 1}
		if err := client.DoTimeout(&request, &answer, time.Minute); err != nil {
			return visitors, refused, fmt.Errorf("the hot page on a new connection: %w", err)
		}
		if visitors++; answer.StatusCode() != fasthttp.StatusOK {
			refused++
		}
	}
	return visitors, refused, nil
}

// watchPage watches what the web page does on its first screen.
func (s *site) watchPage(viewer int) call {
	c := s.watchFeed(viewer)
	c.path += "&watch=notifications"
	for _, post := range s.Newest(corpus.PageSize) {
		c.path += fmt.Sprint("&watch=post:", corpus.PostID(post))
	}
	return c
}

// liveReconnect has every stream come back in the same instant, to a node that has just started.
func liveReconnect(b *bench) error {
	n, err := b.small()
	if err != nil {
		return err
	}
	l, err := b.listeners(n.Addr(), liveStreams)
	if err == nil {
		err = l.connect(calmOpens, n.watchFeed)
	}
	if err != nil {
		return err
	}
	l.hangUp()
	if err := cmp.Or(n.publisher()(), n.chill()); err != nil {
		return err
	}
	return besideHotPage(b, n, func() (workload, measured string, err error) {
		began := time.Now()
		// Each is told the missed post, its unread count, and the counts or the removal of each watched post.
		if err = l.connect(liveStreams+1, n.watchPage); err == nil {
			err = l.await("what they missed", func() bool { return l.events == liveStreams*(2+corpus.PageSize) })
		}
		return count(liveStreams) + " streams resume at once on a cold node",
			fmt.Sprintf("all caught up in %s, after %s refusals", duration(time.Since(began)), count(l.refusals)), err
	})
}

func liveNeverRead(b *bench) error {
	n, err := b.small()
	if err != nil {
		return err
	}
	l, err := b.listeners(n.Addr(), liveStreams)
	if err != nil {
		return err
	}
	l.deaf = true
	if err := l.connect(calmOpens, n.watchFeed); err != nil {
		return err
	}
	return besideHotPage(b, n, func() (workload, measured string, err error) {
		ctx, done := context.WithCancel(b.ctx)
		var published int
		var group errgroup.Group
		group.Go(func() (err error) {
			published, err = publishAt(ctx, 300, n.publisher())
			return err
		})
		err = l.await("the node to end them", func() bool { return l.ended == liveStreams })
		done()
		err = errors.Join(err, group.Wait())
		return count(liveStreams) + " streams never read", "all ended within " + count(published) + " events", err
	})
}
