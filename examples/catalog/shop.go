package main

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	_ "modernc.org/sqlite"

	"github.com/tierfeed/tierfeed/tier"
	"github.com/tierfeed/tierfeed/tier/sqllog"
)

// An aisle lists its cheapest product first. Lists run downwards, so the rank is the price negated.
const schema = `
CREATE TABLE IF NOT EXISTS products (id INTEGER PRIMARY KEY, aisle TEXT NOT NULL, name TEXT NOT NULL,
	cents INTEGER NOT NULL, rank INTEGER AS (-cents));
CREATE INDEX IF NOT EXISTS products_by_aisle ON products (aisle, rank, id);
CREATE TABLE IF NOT EXISTS wishes (shopper TEXT NOT NULL, product INTEGER NOT NULL, PRIMARY KEY (shopper, product))`

type product struct {
	ID    uint64 `json:"id"`
	Aisle string `json:"aisle"`
	Name  string `json:"name"`
	Cents int64  `json:"cents"`
}

type entry = tier.Entry[uint64]

// shop is one node.
type shop struct {
	db    *sql.DB
	log   *sqllog.Log
	cache *tier.Cache

	products *tier.Items[uint64, product]
	aisles   *tier.Lists[string, uint64]
	wishes   *tier.Overlay[string]
}

func openShop(ctx context.Context, file string, shared tier.Shared) (s *shop, err error) {
	s = &shop{}
	if s.db, err = sql.Open("sqlite", file+"?_pragma=busy_timeout(5000)&_pragma=journal_mode(WAL)"); err != nil {
		return nil, err
	}
	if _, err = s.db.ExecContext(ctx, schema); err != nil {
		return nil, errors.Join(err, s.db.Close())
	}
	if s.log, err = sqllog.Open(ctx, s.db, sqllog.Options{Dialect: sqllog.SQLite}); err != nil {
		return nil, errors.Join(err, s.db.Close())
	}
	if s.cache, err = tier.New(ctx, tier.Options{Log: s.log, Shared: shared}); err != nil {
		return nil, errors.Join(err, s.log.Close(), s.db.Close())
	}
	s.products = tier.NewItems(s.cache, tier.ItemOptions[uint64, product]{Name: "products", Load: s.loadProducts})
	s.aisles = tier.NewLists(s.cache, tier.ListOptions[string, uint64]{Name: "aisles", Load: s.loadAisle})
	s.wishes = tier.NewOverlay(s.cache, tier.OverlayOptions[string]{Name: "wishes", Load: s.loadWishes})
	return s, nil
}

func (s *shop) close() {
	s.cache.Close()
	_, _ = s.log.Close(), s.db.Close() // every write is already committed
}

func (s *shop) loadProducts(ctx context.Context, ids []uint64) (map[uint64]product, error) {
	args := make([]any, len(ids))
	for i, id := range ids {
		args[i] = id
	}
	rows, err := sqllog.Select(ctx, s.log, func(p *product) []any { return []any{&p.ID, &p.Aisle, &p.Name, &p.Cents} },
		`SELECT id, aisle, name, cents FROM products WHERE id IN (?`+strings.Repeat(", ?", len(ids)-1)+`)`, args...)
	found := make(map[uint64]product, len(rows))
	for _, p := range rows {
		found[p.ID] = p
	}
	return found, err
}

func (s *shop) loadAisle(ctx context.Context, wanted tier.Range[string, uint64]) ([]entry, error) {
	return sqllog.Select(ctx, s.log, func(e *entry) []any { return []any{&e.Rank, &e.ID} },
		`SELECT rank, id FROM products WHERE aisle = ? AND (rank, id) < (?, ?) ORDER BY rank DESC, id DESC LIMIT ?`,
		wanted.List, wanted.Start().Rank, int64(wanted.Start().ID), wanted.Limit)
}

func (s *shop) loadWishes(ctx context.Context, shopper string, first, last uint64, limit int) ([]uint64, error) {
	return sqllog.Select(ctx, s.log, func(id *uint64) []any { return []any{id} },
		`SELECT product FROM wishes WHERE shopper = ? AND product BETWEEN ? AND ? LIMIT ?`, shopper, first, last, limit)
}

// replace takes a product off its shelf, and puts next in its place unless that is nil.
func (s *shop) replace(ctx context.Context, id uint64, next *product) (tier.Position, error) {
	return s.log.Update(ctx, s.cache, func(tx *sql.Tx) ([]tier.Change, error) {
		changes := []tier.Change{s.products.Changed(id)}
		aisle, place := "", entry{ID: id}
		err := tx.QueryRowContext(ctx, `DELETE FROM products WHERE id = ? RETURNING aisle, rank`, id).Scan(&aisle, &place.Rank)
		if err == nil {
			changes = append(changes, s.aisles.Removed(aisle, place))
		} else if !errors.Is(err, sql.ErrNoRows) {
			return nil, err
		}
		if next == nil {
			return changes, nil
		}
		err = tx.QueryRowContext(ctx, `INSERT INTO products (id, aisle, name, cents) VALUES (?, ?, ?, ?) RETURNING rank`,
			id, next.Aisle, next.Name, next.Cents).Scan(&place.Rank)
		return append(changes, s.aisles.Inserted(next.Aisle, place)), err
	})
}

func (s *shop) wish(ctx context.Context, shopper string, id uint64, on bool) (tier.Position, error) {
	statement := `DELETE FROM wishes WHERE shopper = ? AND product = ?`
	if on {
		statement = `INSERT OR IGNORE INTO wishes VALUES (?, ?)`
	}
	return s.log.Update(ctx, s.cache, func(tx *sql.Tx) ([]tier.Change, error) {
		_, err := tx.ExecContext(ctx, statement, shopper, id)
		return []tier.Change{s.wishes.Toggled(shopper, id, on)}, err
	})
}

type listing struct {
	Products []product `json:"products"`
	// Wished says, for each product, whether the shopper wants it.
	Wished []bool `json:"wished"`
	Next   string `json:"next,omitempty"`
}

const pageSize = 20

// list returns a page of an aisle that shows at least the write at the given position.
func (s *shop) list(ctx context.Context, aisle, cursor, shopper string, atLeast tier.Position) (listing, error) {
	read, err := s.cache.Begin(ctx, atLeast)
	if err != nil {
		return listing{}, err
	}
	page, err := s.aisles.Page(read, aisle, cursor, pageSize)
	if err != nil {
		return listing{}, err
	}
	products, err := s.products.GetMany(read, page.IDs)
	if err != nil {
		return listing{}, err
	}
	ids := make([]uint64, len(products)) // fewer than the page's, if one was deleted just now
	for i, p := range products {
		ids[i] = p.ID
	}
	wished, err := s.wishes.Has(read, shopper, ids)
	return listing{products, wished, page.Next}, err
}
