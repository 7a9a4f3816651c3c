//go:build linux

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/valyala/fasthttp"

	"github.com/tierfeed/tierfeed/bench/corpus"
	"github.com/tierfeed/tierfeed/test/testenv"
)

// A node is a running tierfeed, with one client for it.
type node struct {
	*testenv.Node
	*site
	lab    *lab
	client *fasthttp.HostClient
	// side is every server process that its requests use, itself first.
	side []*testenv.Process
}

// read starts a node on a database, for a row that changes nothing.
func (b *bench) read(database string, flags ...string) (*node, error) {
	s, err := b.site(database)
	if err != nil {
		return nil, err
	}
	return b.serve(s, flags...)
}

// write is read for a row that writes.
func (b *bench) write(database string, flags ...string) (*node, error) {
	n, err := b.read(database, flags...)
	if err != nil {
		return nil, err
	}
	if database == testenv.SQLite {
		// A node that is killed leaves the next one to read every page.
		b.onEnd.add(n.Stop)
	}
	return n, n.willWrite()
}

func (b *bench) serve(s *site, flags ...string) (*node, error) {
	flags = slices.Concat(s.flags, b.keyFlags(), []string{"--jwt-secret", b.secret, "--write-limit", "0"}, flags)
	process, err := b.start(b.tierfeed, flags...)
	if err != nil {
		return nil, err
	}
	n := &node{Node: process, site: s, lab: b.lab, side: s.with(process)}
	n.client = &fasthttp.HostClient{Addr: n.Addr(), ReadTimeout: time.Minute + b.round}
	b.settle(n.side...)
	return n, nil
}

// start runs a server until the row ends.
func (b *bench) start(program testenv.Binary, flags ...string) (*testenv.Node, error) {
	options := b.serverSide()
	if b.nodesApart {
		options.CPUs = []int{b.generatorCPU}
	}
	process, err := program.Serve(options, flags...)
	if err == nil {
		b.onEnd.add(process.Close)
	}
	return process, err
}

// with returns a server and the database that it uses.
func (s *site) with(server *testenv.Node) []*testenv.Process {
	if s.server == nil {
		return []*testenv.Process{server.Process}
	}
	return []*testenv.Process{server.Process, s.server.Process}
}

// chill restarts the node, which empties its caches.
func (n *node) chill() error {
	n.client.CloseIdleConnections()
	err := n.Restart()
	n.lab.settle(n.side...)
	return err
}

// A reply is an answer to the node's one client.
type reply struct {
	fasthttp.Response
	took time.Duration
}

func (r *reply) source() string { return string(r.Header.Peek("Tierfeed-Source")) }

// send makes a call and accepts any answer.
func (n *node) send(c call) (*reply, error) {
	if err := n.lab.ctx.Err(); err != nil {
		return nil, err
	}
	var request fasthttp.Request
	request.SetRequestURI(n.URL() + c.target())
	request.Header.SetMethod(cmp.Or(c.method, "GET"))
	for name, value := range c.headers {
		request.Header.Set(name, value)
	}
	request.SetBodyString(c.body)
	got, started := &reply{}, time.Now()
	err := n.client.Do(&request, &got.Response)
	got.took = time.Since(started)
	return got, err
}

// do makes a call and checks the answer.
func (n *node) do(c call) (*reply, error) {
	got, err := n.send(c)
	switch {
	case err != nil:
	case got.StatusCode() != c.wantStatus():
		err = fmt.Errorf("status %d, not %d: %.200s", got.StatusCode(), c.wantStatus(), got.Body())
	case c.check != nil:
		// A tiny site can't fill its pages.
		if err = c.check(got.Body()); errors.Is(err, errShortPage) && n.Posts < corpus.MinPosts {
			err = nil
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w", cmp.Or(c.method, "GET"), c.path, err)
	}
	return got, nil
}

// doAll makes the calls in order.
func (n *node) doAll(calls ...call) error {
	for _, c := range calls {
		if _, err := n.do(c); err != nil {
			return err
		}
	}
	return nil
}

// doMany makes numbered calls at once, in no order.
func (b *bench) doMany(n *node, count int, numbered func(int) call) error {
	return b.sendAll(n.under(), writerConnections, requests(count, numbered))
}

// makeMany is doMany for calls that each create something. It gives the ids, oldest first.
func (b *bench) makeMany(n *node, count int, numbered func(int) call) (ids []int64, err error) {
	all := requests(count, numbered)
	for _, request := range all {
		request.Then = func(body []byte) bool {
			var made item
			err = cmp.Or(err, json.Unmarshal(body, &made))
			ids = append(ids, made.ID)
			return true
		}
	}
	failure := b.sendAll(n.under(), writerConnections, all)
	slices.Sort(ids)
	return ids, cmp.Or(failure, err)
}

// into is a check that decodes the answer.
func into(value any) func([]byte) error {
	return func(body []byte) error { return json.Unmarshal(body, value) }
}

type nodeStats struct {
	Loads int `json:"loads"`
}

func (n *node) stats() (stats nodeStats, err error) {
	err = n.doAll(call{path: "admin/stats", token: n.lab.adminToken(), check: into(&stats)})
	return stats, err
}

// profile saves a server's CPU profile while work runs. The context that work gets ends with the profile.
func (b *bench) profile(name string, server *testenv.Process, work func(context.Context) error) error {
	ctx, done := context.WithCancel(b.ctx)
	saved := make(chan error)
	go func() {
		asker := node{Node: &testenv.Node{Process: server}, lab: b.lab, client: &fasthttp.HostClient{Addr: server.Addr()}}
		got, err := asker.do(call{path: fmt.Sprintf("/debug/pprof/profile?seconds=%.0f", max(b.round, time.Second).Seconds()), token: b.adminToken()})
		if done(); err == nil {
			folder := filepath.Join(b.profiles, name)
			err = cmp.Or(os.MkdirAll(folder, 0o750), os.WriteFile(filepath.Join(folder, strings.ReplaceAll(b.name, "/", "-")+".prof"), got.Body(), 0o600))
		}
		saved <- err
	}()
	return cmp.Or(work(ctx), <-saved)
}
