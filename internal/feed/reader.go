// Package feed answers reads: lists, single posts and people, from the cache's three tiers, with
// each viewer's state laid on top.
package feed

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/tierfeed/tierfeed/internal/change"
	"github.com/tierfeed/tierfeed/internal/post"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/tier"
)

// format must rise when a type that is cached in Redis changes.
const format = "1"

// Version is the cache's [tier.Options.Version]. Cards hold finished addresses, so nodes share
// them only under the same public URL.
func Version(links post.Links) string {
	return format + "." + strconv.FormatUint(xxhash.Sum64String(links.PublicURL)>>32, 36)
}

// Reader holds the cached collections.
type Reader struct {
	// now is the clock by which signed addresses and the hot feed's cursors expire.
	now        func() time.Time
	cache      *tier.Cache
	db         *store.Store
	links      post.Links
	signingKey post.SigningKey
	compressor *compressor

	// Finished pages, in this process.
	pages   *tier.Views[pageKey, *page]
	layouts *tier.Views[pageKey, *layout]
	details *tier.Views[int64, *detail]
	// Skeletons: the ids of every list, in order.
	lists *tier.Lists[post.List, int64]
	// Fragments. Authors and counts stand apart from cards, so a rename or a like touches one entry.
	cards      *tier.Items[int64, *card]
	authors    *tier.Items[int64, *author]
	counts     *tier.Items[int64, post.Counts]
	bodies     *tier.Items[int64, post.Body]
	userCounts *tier.Items[int64, post.UserCounts]
	uploads    *tier.Items[string, post.Upload]
	sanctions  *tier.Items[string, post.Sanctions]
	// Viewers.
	sessions  *tier.Memo[post.Fingerprint, session]
	accounts  *tier.Items[string, post.Account]
	follows   *tier.Items[int64, []int64]
	reactions *tier.Overlay[int64]
}

// New adds the feed's collections to the cache.
func New(cache *tier.Cache, db *store.Store, links post.Links, now func() time.Time) *Reader {
	return &Reader{
		now:        now,
		cache:      cache,
		db:         db,
		links:      links,
		signingKey: db.SigningKey(),
		compressor: newCompressor(cache),

		pages:   tier.NewViews[pageKey](cache, "page", (*page).size),
		layouts: tier.NewViews[pageKey](cache, "layout", (*layout).size),
		details: tier.NewViews[int64](cache, "detail", (*detail).size),
		lists:   tier.NewLists(cache, tier.ListOptions[post.List, int64]{Name: change.Lists, LoadMany: db.Entries}),

		cards:   items(cache, change.Posts, rendered(db.Posts, links, newCard)),
		authors: items(cache, change.Profiles, rendered(db.Profiles, links, newAuthor)),
		counts: tier.NewItems(cache, tier.ItemOptions[int64, post.Counts]{
			Name:   change.Counts,
			Load:   orZero(db.Counts),
			Replay: func(_ post.Counts, packed []byte) (post.Counts, bool) { return change.UnpackCounts(packed) },
			Size:   func(post.Counts) int { return 0 }, // They refer to no other memory.
			Codec:  packedCounts(),
		}),
		bodies:     items(cache, change.Bodies, db.Bodies),
		userCounts: items(cache, change.UserCounts, db.UserCounts),
		uploads:    items(cache, change.Uploads, db.Uploads),
		sanctions: items(cache, change.Sanctions, func(ctx context.Context, _ []string) (map[string]post.Sanctions, error) {
			sanctions, err := db.Sanctions(ctx)
			return map[string]post.Sanctions{change.SiteKey: sanctions}, err
		}),

		sessions:  tier.NewMemo[post.Fingerprint, session](cache, "session"),
		accounts:  items(cache, change.Accounts, db.Accounts),
		follows:   items(cache, change.Follows, db.Follows),
		reactions: tier.NewOverlay(cache, tier.OverlayOptions[int64]{Name: change.Reactions, Load: db.Reactions}),
	}
}

type loader[K comparable, V any] = func(context.Context, []K) (map[K]V, error)

func items[K tier.Key, V any](cache *tier.Cache, name string, load loader[K, V]) *tier.Items[K, V] {
	return tier.NewItems(cache, tier.ItemOptions[K, V]{Name: name, Load: load})
}

// orZero gives the missing keys the zero value. A cached zero can be patched, as by a post's first
// like, while a cached absence would have to be loaded again.
func orZero[V any](load loader[int64, V]) loader[int64, V] {
	return func(ctx context.Context, keys []int64) (map[int64]V, error) {
		found, err := load(ctx, keys)
		all := make(map[int64]V, len(keys))
		for _, key := range keys {
			all[key] = found[key]
		}
		return all, err
	}
}

// rendered encodes rows as they are loaded, so that pages are spliced from finished JSON.
func rendered[Row, V any](load loader[int64, Row], links post.Links, render func(Row, post.Links) V) loader[int64, V] {
	return func(ctx context.Context, keys []int64) (map[int64]V, error) {
		rows, err := load(ctx, keys)
		fragments := make(map[int64]V, len(rows))
		for key, row := range rows {
			fragments[key] = render(row, links)
		}
		return fragments, err
	}
}

func packedCounts() *tier.Codec[post.Counts] {
	return &tier.Codec[post.Counts]{
		Encode: func(counts post.Counts) ([]byte, error) { return change.PackCounts(counts), nil },
		Decode: func(packed []byte) (post.Counts, error) {
			counts, ok := change.UnpackCounts(packed)
			if !ok {
				return counts, errors.New("not packed counts")
			}
			return counts, nil
		},
	}
}
