package main

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/tierfeed/tierfeed/tier"
	"github.com/tierfeed/tierfeed/tier/redistier"
	"github.com/tierfeed/tierfeed/tier/sqllog"
)

// Nothing expires or is evicted during a run.
const (
	ttl      = 10 * time.Minute
	capacity = 100_000
)

// node is one process's cache. Reads return the sum of the versions that they saw.
type node interface {
	one(ctx context.Context, id string) (int64, error)
	page(ctx context.Context, ids []string) (int64, error)
	// update raises a product's version, and tells the cache as its documentation says to.
	update(ctx context.Context, id string) (tier.Position, error)
	// await is what a node does with the position of a write. Only tier has any.
	await(ctx context.Context, position tier.Position) error
	close()
}

type contender struct {
	name, module string
	start        func(db *database, redisAddr string) (node, error)
}

func contenders() []contender {
	return []contender{
		{"tier", "", startTier(false)},
		{"sturdyc", "github.com/viccon/sturdyc", startSturdyc},
		{"rueidisaside", "github.com/redis/rueidis/rueidisaside", startAside},
		{"go-redis/cache", "github.com/go-redis/cache/v9", startRedisCache},
		{"tier with snapshots", "", startTier(true)},
	}
}

type tierNode struct {
	log      *sqllog.Log
	shared   *redistier.Tier
	cache    *tier.Cache
	products *tier.Items[string, *product]
}

func startTier(snapshots bool) func(*database, string) (node, error) {
	return func(db *database, redisAddr string) (node, error) { return newTierNode(db, redisAddr, snapshots) }
}

func newTierNode(db *database, redisAddr string, snapshots bool) (_ node, err error) {
	ctx, n := context.Background(), &tierNode{}
	if n.log, err = sqllog.Open(ctx, db.DB, sqllog.Options{Dialect: sqllog.PostgreSQL}); err != nil {
		return nil, err
	}
	if n.shared, err = redistier.Open("redis://"+redisAddr, redistier.Options{}); err != nil {
		return nil, errors.Join(err, n.log.Close())
	}
	if n.cache, err = tier.New(ctx, tier.Options{Log: n.log, Snapshots: snapshots, Shared: n.shared, TTL: ttl}); err != nil {
		return nil, errors.Join(err, n.log.Close(), n.shared.Close())
	}
	n.products = tier.NewItems(n.cache, tier.ItemOptions[string, *product]{Name: "products", Load: db.load})
	return n, nil
}

func (n *tierNode) one(ctx context.Context, id string) (int64, error) {
	p, _, err := n.products.Get(ctx, id)
	return versionOf(p), err
}

func (n *tierNode) page(ctx context.Context, ids []string) (sum int64, err error) {
	products, err := n.products.GetMany(ctx, ids)
	for _, p := range products {
		sum += versionOf(p)
	}
	return sum, err
}

func (n *tierNode) update(ctx context.Context, id string) (tier.Position, error) {
	return n.log.Update(ctx, n.cache, func(tx *sql.Tx) ([]tier.Change, error) {
		_, err := tx.ExecContext(ctx, raiseVersion, id)
		return []tier.Change{n.products.Changed(id)}, err
	})
}

func (n *tierNode) await(ctx context.Context, position tier.Position) error {
	return n.cache.Await(ctx, position)
}

func (n *tierNode) close() {
	n.cache.Close()
	_, _ = n.shared.Close(), n.log.Close()
}

func versionOf(p *product) int64 {
	if p == nil {
		return 0
	}
	return p.Version
}
