// Package apptest runs whole sites in process for tests, and calls them over HTTP as users do.
//
//	site := apptest.New(t, apptest.Options{DB: url, Redis: redis.URL(), Nodes: 2})
//	id := site.User("ann").Publish("Hello").ID
//	site.User("bob").On(site.Nodes[1]).Get("knowposts/detail/" + id).Want(200)
//
// Every answer, and every request that is accepted, is checked against /openapi.json.
package apptest

import (
	"bytes"
	"cmp"
	"log/slog"
	"net/http"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/tierfeed/tierfeed/internal/app"
	"github.com/tierfeed/tierfeed/internal/auth"
)

// Secret signs the tokens of every test site.
const Secret = "a-secret-for-tests-of-32-bytes-or-more"

// Options describe a site. The zero value is one node on SQLite.
type Options struct {
	// DB is a URL from package testenv. Empty is SQLite.
	DB    string
	Redis string
	Nodes int
	// Configure changes each node's settings. They start with no write limit, and with a Redis
	// timeout long enough for a busy machine; set RedisTimeout to 0 for the real one.
	Configure func(*app.Config)
}

// Site is some nodes over one database and one image folder. It ends with the test.
type Site struct {
	// Node is the first node.
	*Node
	Nodes []*Node

	t       testing.TB
	options Options
	dir     string
}

// Node is one running app, whose Cache, Writer, Reader, Store and Redis a test may use.
type Node struct {
	*app.App
	Config app.Config

	t    testing.TB
	http *http.Client
	log  logBuffer
}

// New starts a site.
func New(t testing.TB, options Options) *Site {
	t.Helper()
	s := &Site{t: t, options: options, dir: t.TempDir()}
	for range cmp.Or(options.Nodes, 1) {
		s.AddNode()
	}
	s.Node = s.Nodes[0]
	return s
}

// AddNode starts one more node, with a cold cache. Changes apply after [Options.Configure].
func (s *Site) AddNode(changes ...func(*app.Config)) *Node {
	s.t.Helper()
	n := &Node{t: s.t, http: newHTTPClient()}
	n.Config = app.Config{
		Addr: "127.0.0.1:0", Data: filepath.Join(s.dir, "data"), DB: s.options.DB, Redis: s.options.Redis,
		CacheSize: 64 << 20, JWTSecret: Secret, RedisTimeout: 5 * time.Second, Version: "test",
		Logger: slog.New(slog.NewTextHandler(&n.log, nil)),
	}
	if s.options.DB != "" {
		n.Config.Blobs = filepath.Join(s.dir, "images")
	}
	if s.options.Configure != nil {
		s.options.Configure(&n.Config)
	}
	for _, change := range changes {
		change(&n.Config)
	}
	n.start()
	s.Nodes = append(s.Nodes, n)
	number := len(s.Nodes) - 1
	s.t.Cleanup(func() {
		n.Stop()
		if s.t.Failed() {
			s.t.Logf("log of node %d:\n%s", number, n.Logs())
		}
	})
	return n
}

func (n *Node) start() {
	n.t.Helper()
	started, err := app.Start(n.t.Context(), n.Config)
	if err != nil {
		n.t.Fatalf("starting a node: %v", err)
	}
	n.App = started
}

// Stop drains the node.
func (n *Node) Stop() {
	n.t.Helper()
	n.http.CloseIdleConnections()
	if err := n.Close(); err != nil {
		n.t.Errorf("stopping a node: %v", err)
	}
}

// Restart replaces the node with a cold one, set up by n.Config, on another port. Its clients
// follow it, but must not be in use meanwhile.
func (n *Node) Restart() {
	n.t.Helper()
	n.Stop()
	n.start()
}

// Logs returns all that the node has logged.
func (n *Node) Logs() string { return n.log.String() }

// Sync brings every node up to all that has been written.
func (s *Site) Sync() {
	s.t.Helper()
	for _, n := range s.Nodes {
		if err := n.Cache.Sync(s.t.Context()); err != nil {
			s.t.Fatalf("catching up: %v", err)
		}
	}
}

// Anonymous returns a client of this node with no token.
func (n *Node) Anonymous() *Client { return (&Client{t: n.t}).On(n) }

// User returns a client of this node that is signed in. The user comes into being at their
// first write or [Client.Me].
func (n *Node) User(id string) *Client { return n.Anonymous().WithToken(Token(n.t, id, "")) }

// Admin returns a client of this node that is signed in as the admin with the id "admin".
func (n *Node) Admin() *Client { return n.Anonymous().WithToken(Token(n.t, "admin", auth.RoleAdmin)) }

// Moderator returns a client of this node that is signed in as the moderator with the id "moderator".
func (n *Node) Moderator() *Client {
	return n.Anonymous().WithToken(Token(n.t, "moderator", auth.RoleModerator))
}

// Service returns a client of this node that is signed in as the service with the id "service".
func (n *Node) Service() *Client {
	return n.Anonymous().WithToken(Token(n.t, "service", auth.RoleService))
}

// Token makes a token that is signed with [Secret] and lasts a day. The role may be empty.
func Token(t testing.TB, userID, role string) string {
	t.Helper()
	token, err := auth.Mint([]byte(Secret), userID, role, 24*time.Hour)
	if err != nil {
		t.Fatal(err)
	}
	return token
}

type logBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}
