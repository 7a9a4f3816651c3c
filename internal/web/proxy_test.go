package web_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tierfeed/tierfeed/test/apptest"
)

// A faultKind is what a proxy does to a request.
type faultKind string

const (
	loseAnswer   faultKind = "lose answer"   // the server acts, and the connection closes with no answer
	delayAnswer  faultKind = "delay answer"  // the server acts, and its answer arrives when the fault ends
	hangAnswer   faultKind = "hang answer"   // the server acts, and its answer never arrives
	loseRequest  faultKind = "lose request"  // the connection closes, and the server sees nothing
	delayRequest faultKind = "delay request" // the server sees the request when the fault ends
	hangRequest  faultKind = "hang request"  // the server sees nothing, and no answer ever arrives
	badGateway   faultKind = "bad gateway"   // the server sees nothing, and the proxy answers 502
	spoilToken   faultKind = "spoil token"   // the server refuses the token, as it does an expired one
)

// A proxy stands between the browser and a site, sends requests to its nodes in turn, and spoils the chosen ones.
//
//	proxy := newProxy(t, site.Nodes...)
//	p := newTab(t, browser, proxy.URL)
//	fault := proxy.inject(loseAnswer, `^POST /api/v1/action/like`)
//	p.click(".like")
//	fault.wait()
//	fault.end()
type proxy struct {
	*httptest.Server
	t      testing.TB
	nodes  []*apptest.Node
	turn   atomic.Int64
	closed chan struct{}
	// streams counts the live streams that are open.
	streams atomic.Int64

	mu     sync.Mutex
	faults []*fault
	seen   []string
}

// A fault applies to every matching request until it ends.
type fault struct {
	t       testing.TB
	kind    faultKind
	pattern *regexp.Regexp
	left    int // requests still to spoil, or -1 for all; under the proxy's lock
	hits    atomic.Int64
	ended   chan struct{}
	// end lets later requests pass, and delivers delayed answers. What hangs stays hung.
	end func()
}

func newProxy(t testing.TB, nodes ...*apptest.Node) *proxy {
	p := &proxy{t: t, nodes: nodes, closed: make(chan struct{})}
	p.Server = httptest.NewUnstartedServer(p)
	// Chromium silently repeats a request that fails on a connection that it has used before.
	p.Config.SetKeepAlivesEnabled(false)
	p.Start()
	t.Cleanup(func() {
		close(p.closed)
		p.Close()
	})
	return p
}

// inject spoils each request whose "METHOD /path?query" matches the regular expression.
func (p *proxy) inject(kind faultKind, pattern string) *fault { return p.add(kind, pattern, -1) }

// injectOnce spoils only the first such request.
func (p *proxy) injectOnce(kind faultKind, pattern string) *fault { return p.add(kind, pattern, 1) }

func (p *proxy) add(kind faultKind, pattern string, requests int) *fault {
	f := &fault{t: p.t, kind: kind, pattern: regexp.MustCompile(pattern), left: requests, ended: make(chan struct{})}
	f.end = sync.OnceFunc(func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		f.left = 0
		close(f.ended)
	})
	p.mu.Lock()
	defer p.mu.Unlock()
	p.faults = append(p.faults, f)
	return f
}

// wait returns once a request has met the fault. If the fault is in the answer, the server has acted by then.
func (f *fault) wait() {
	f.t.Helper()
	eventually(f.t, "a request matched "+f.pattern.String(), func() bool { return f.hits.Load() > 0 })
}

// requests counts the requests so far that match, spoilt or not.
func (p *proxy) requests(pattern string) (count int) {
	matcher := regexp.MustCompile(pattern)
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, line := range p.seen {
		if matcher.MatchString(line) {
			count++
		}
	}
	return count
}

// faultFor records a request, and returns the fault that applies to it or nil.
func (p *proxy) faultFor(r *http.Request) *fault {
	line := r.Method + " " + r.URL.RequestURI()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.seen = append(p.seen, line)
	for _, f := range p.faults {
		if f.left != 0 && f.pattern.MatchString(line) {
			f.left = max(f.left-1, -1)
			return f
		}
	}
	return nil
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f := p.faultFor(r)
	if f == nil {
		if strings.HasSuffix(r.URL.Path, "/live") {
			p.streams.Add(1)
			defer p.streams.Add(-1)
		}
		p.forward(w, r)
		return
	}
	answer := httptest.NewRecorder()
	switch f.kind {
	case loseAnswer, delayAnswer, hangAnswer:
		p.forward(answer, r.WithContext(context.WithoutCancel(r.Context())))
	case spoilToken:
		r.Header.Set("Authorization", "Bearer spoilt")
		p.forward(answer, r)
	case badGateway:
		http.Error(answer, "<h1>502 Bad Gateway</h1>", http.StatusBadGateway)
	case loseRequest, delayRequest, hangRequest:
	}
	f.hits.Add(1)

	var release chan struct{}
	switch f.kind {
	case loseAnswer, loseRequest:
		panic(http.ErrAbortHandler)
	case delayAnswer, delayRequest:
		release = f.ended
		fallthrough
	case hangAnswer, hangRequest:
		select {
		case <-release:
		case <-r.Context().Done():
			panic(http.ErrAbortHandler)
		case <-p.closed:
			panic(http.ErrAbortHandler)
		}
	case badGateway, spoilToken:
	}
	if f.kind == delayRequest {
		p.forward(answer, r)
	}
	for name, values := range answer.Header() {
		w.Header()[name] = values
	}
	w.WriteHeader(answer.Code)
	_, _ = answer.Body.WriteTo(w) // the browser may have given up
}

func (p *proxy) forward(w http.ResponseWriter, r *http.Request) {
	target, err := url.Parse(p.nodes[int(p.turn.Add(1))%len(p.nodes)].URL())
	if err != nil {
		p.t.Error(err)
		return
	}
	(&httputil.ReverseProxy{
		Transport: &http.Transport{DisableKeepAlives: true, DisableCompression: true},
		Rewrite: func(request *httputil.ProxyRequest) {
			request.SetURL(target)
			request.Out.Host = request.In.Host
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			if !errors.Is(err, context.Canceled) {
				w.WriteHeader(http.StatusBadGateway)
			}
		},
	}).ServeHTTP(w, r)
}

func TestProxySpoilsOnlyWhatItIsTold(t *testing.T) {
	site := apptest.New(t, apptest.Options{})
	proxy := newProxy(t, site.Nodes...)
	direct := site.User("ann")
	through := apptest.NewClient(t, proxy.URL).WithToken(apptest.Token(t, "ann", "")).Unchecked()

	for kind, wantPosts := range map[faultKind]int{
		loseAnswer: 1, delayAnswer: 1, hangAnswer: 1, loseRequest: 0, hangRequest: 0, badGateway: 0,
	} {
		before := len(direct.List("mine").Items)
		fault := proxy.injectOnce(kind, `^POST /api/v1/knowposts$`)
		created := make(chan bool, 1)
		go func() {
			answer, err := through.Try("POST", "knowposts", apptest.Fields{"title": "Hello"})
			created <- err == nil && answer.Status == 201
		}()
		fault.wait()
		if made := len(through.List("mine").Items) - before; made != wantPosts {
			t.Errorf("%s: %d posts were made", kind, made)
		}
		fault.end()
		if kind == hangAnswer || kind == hangRequest {
			proxy.CloseClientConnections()
		}
		if got := <-created; got != (kind == delayAnswer) {
			t.Errorf("%s: the answer arrived: %v", kind, got)
		}
	}
	if count := proxy.requests(`^POST `); count != 6 {
		t.Errorf("the proxy saw %d writes", count)
	}
}
