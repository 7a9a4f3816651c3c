package faulttest

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/tierfeed/tierfeed/test/testenv"
)

// A redisSetup is the Redis that the nodes are given.
type redisSetup int

const (
	singleRedis redisSetup = iota
	sentinelRedis
	noRedis
)

// cluster is the servers of one run. Each node reaches the database and the single Redis through
// proxies of its own. Sentinel hands out its servers' real addresses, so there are none before those.
type cluster struct {
	binary testenv.Binary
	// dir holds the images, and the SQLite file if there is no database server.
	secret, dir, databaseURL string
	size                     int
	// webhook is the address of the endpoint.
	webhook string

	// database is nil for SQLite.
	database      *testenv.DatabaseServer
	redis         *testenv.Redis
	sentinel      *testenv.Sentinel
	nodes         []*testenv.Node
	databaseLinks []*testenv.Proxy
	redisLinks    []*testenv.Proxy
	// started is all but the nodes and the database.
	started []io.Closer

	setup   redisSetup
	oldDump []byte
}

// start leaves it to close to clean up, and to startNodes to start the nodes.
func (c *cluster) start(database string) (err error) {
	c.secret, c.size = rand.Text()+rand.Text(), 1
	if c.dir, err = os.MkdirTemp("", "tierfeed-soak-"); err != nil {
		return err
	}
	if database != testenv.SQLite {
		if err := c.startDatabase(database); err != nil {
			return err
		}
	}
	if c.redis, err = testenv.StartRedis(testenv.Options{}); err != nil {
		return err
	}
	c.started = append(c.started, c.redis)
	c.redisLinks, err = c.startLinks(c.redis.Addr())
	return err
}

func (c *cluster) startDatabase(kind string) (err error) {
	c.size = maxNodes
	if c.database, err = testenv.StartDatabaseServer(kind, testenv.Options{Replication: true}); err != nil {
		return err
	}
	if c.databaseURL, err = c.database.NewOrdinaryDatabase(); err != nil {
		return err
	}
	c.databaseLinks, err = c.startLinks(c.database.Addr())
	return err
}

func (c *cluster) startLinks(target string) (links []*testenv.Proxy, err error) {
	for range c.size {
		link, err := testenv.StartProxy(target)
		if err != nil {
			return nil, err
		}
		links, c.started = append(links, link), append(c.started, link)
	}
	return links, nil
}

// otherSetup is the one that takes turns with the present one.
func (c *cluster) otherSetup() redisSetup {
	switch {
	case c.setup != singleRedis:
		return singleRedis
	case c.database == nil:
		return noRedis
	default:
		return sentinelRedis
	}
}

// startNodes replaces the nodes.
func (c *cluster) startNodes(setup redisSetup) (err error) {
	if err := c.closeNodes(); err != nil {
		return err
	}
	if c.setup = setup; setup == sentinelRedis && c.sentinel == nil {
		if c.sentinel, err = testenv.StartSentinel(testenv.Options{}); err != nil {
			return err
		}
		c.started = append(c.started, c.sentinel)
	}
	for i := range c.size {
		node, err := c.binary.Serve(testenv.Options{}, c.nodeFlags(i)...)
		if err != nil {
			return err
		}
		c.nodes = append(c.nodes, node)
	}
	return nil
}

func (c *cluster) nodeFlags(node int) []string {
	flags := []string{"--jwt-secret", c.secret, "--write-limit", "0", "--webhook", c.webhook, "--webhook-secret", webhookSecret}
	if c.database == nil {
		flags = append(flags, "--data", c.dir)
	} else {
		flags = append(flags, "--db", c.databaseLinks[node].Route(c.databaseURL), "--blobs", c.dir)
	}
	switch c.setup {
	case singleRedis:
		flags = append(flags, "--redis", c.redisLinks[node].Route(c.redis.URL()))
	case sentinelRedis:
		flags = append(flags, "--redis", c.sentinel.URL())
	}
	// The last node's cache is too small for the data, so it keeps going back to Redis and SQL.
	if node == c.size-1 && c.setup != noRedis {
		return append(flags, "--cache-size", "1MiB")
	}
	return append(flags, "--cache-size", "64MiB")
}

// check runs tierfeed check.
func (c *cluster) check() (output string, err error) {
	if c.database == nil {
		return c.binary.Run("check", "--data", c.dir)
	}
	return c.binary.Run("check", "--db", c.databaseURL)
}

func (c *cluster) primary() (*testenv.Redis, error) {
	if c.setup == sentinelRedis {
		return c.sentinel.Primary()
	}
	return c.redis, nil
}

// closeNodes fails if one has panicked: a recovered panic looks like any other 503.
func (c *cluster) closeNodes() (err error) {
	for i, node := range c.nodes {
		if _, rest, found := strings.Cut(node.Logs(), "panic"); found {
			err = errors.Join(err, fmt.Errorf("node %d logged: panic%.3000s", i, rest))
		}
		err = errors.Join(err, node.Close())
	}
	c.nodes = nil
	return err
}

// logs returns the end of each node's log.
func (c *cluster) logs() string {
	var logs strings.Builder
	for i, node := range c.nodes {
		lines := strings.Split(node.Logs(), "\n")
		fmt.Fprintf(&logs, "node %d:\n%s\n", i, strings.Join(lines[max(0, len(lines)-15):], "\n"))
	}
	return logs.String()
}

func (c *cluster) close() error {
	err := c.closeNodes()
	for _, server := range slices.Backward(c.started) {
		err = errors.Join(err, server.Close())
	}
	if c.database != nil {
		err = errors.Join(err, c.database.Close())
	}
	return errors.Join(err, os.RemoveAll(c.dir))
}
