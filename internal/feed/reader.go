// Package feed answers reads: lists, single posts and people, from the cache's three tiers, with
// each viewer's state laid on top.
package feed

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/tier"
)

// format must rise when a type that is cached in Redis changes.
const format = "4"

// Version is the cache's [tier.Options.Version]. Cards hold finished addresses, so nodes share
// them only under the same public URL.
func Version(links model.Links) string {
	return format + "." + strconv.FormatUint(xxhash.Sum64String(links.PublicURL)>>32, 36)
}

// Reader holds the cached collections.
type Reader struct {
	// now is the clock by which signed addresses and the hot feed's cursors expire.
	now        func() time.Time
	cache      *tier.Cache
	links      model.Links
	signingKey model.SigningKey
	compressor *compressor
	// membersOnly leaves no post's body or images open.
	membersOnly bool
	// kinds are the reactions that pages show by name.
	kinds []model.Kind
	// holders loads those who hold a reaction, which is too seldom asked to be worth a change in the log for each like.
	holders func(ctx context.Context, bit uint64, after model.Entry, limit int) ([]model.Entry, error)

	// Finished pages, in this process.
	pages   *tier.Views[pageKey, *page]
	layouts *tier.Views[pageKey, *layout]
	details *tier.Views[int64, *detail]
	// Skeletons: the ids of every list, in order.
	lists *tier.Lists[model.List, int64]
	// Fragments. Authors and counts stand apart from cards, so a rename or a like touches one entry.
	cards         *tier.Items[int64, *card]
	authors       *tier.Items[int64, *author]
	counts        *tier.Items[int64, model.Counts]
	bodies        *tier.Items[int64, model.Body]
	userCounts    *tier.Items[int64, model.UserCounts]
	uploads       *tier.Items[string, model.Upload]
	standings     *tier.Items[int64, model.Standing]
	comments      *tier.Items[int64, *commentCard]
	spaces        *tier.Items[int64, model.Space]
	spaceNums     *tier.Items[string, int64]
	listSizes     *tier.Items[model.List, int64]
	notifications *tier.Items[model.PackedPair, model.Notification]
	senders       *tier.Items[model.PackedPair, []sender]
	// Moderation.
	reports *tier.Items[int64, model.Report]
	copies  *tier.Items[model.PackedPair, store.Copy]
	cases   *tier.Items[int64, model.Case]
	acts    *tier.Items[int64, model.Act]
	// Viewers.
	sessions  *tier.Memo[model.Fingerprint, session]
	accounts  *tier.Items[string, model.Account]
	follows   *tier.Items[int64, model.Follows]
	erasures  erasures
	reactions *tier.Overlay[int64]
}

// New adds the feed's collections to the cache.
func New(cache *tier.Cache, db *store.Store, links model.Links, kinds model.Kinds, now func() time.Time, membersOnly bool) *Reader {
	return &Reader{
		now:        now,
		cache:      cache,
		links:      links,
		signingKey: db.SigningKey(),
		compressor: newCompressor(cache),

		membersOnly: membersOnly,
		kinds:       kinds.Shown,
		holders:     db.Holders,

		pages:   tier.NewViews[pageKey](cache, "page", (*page).size),
		layouts: tier.NewViews[pageKey](cache, "layout", (*layout).size),
		details: tier.NewViews[int64](cache, "detail", (*detail).size),
		lists:   tier.NewLists(cache, tier.ListOptions[model.List, int64]{Name: model.TopicLists, LoadMany: fromDatabase(db.Entries), Unchecked: true}),

		cards:   items(cache, model.TopicPosts, rendered(db.Posts, links, newCard)),
		authors: items(cache, model.TopicProfiles, rendered(db.Profiles, links, newAuthor)),
		counts: tier.NewItems(cache, tier.ItemOptions[int64, model.Counts]{
			Name:   model.TopicCounts,
			Load:   fromDatabase(orZero(db.Counts)),
			Replay: func(_ model.Counts, packed []byte) (model.Counts, bool) { return model.UnpackCounts(packed) },
			Size:   func(counts model.Counts) int { return len(counts.Others) },
			Codec:  packedCounts(),
		}),
		bodies:     items(cache, model.TopicBodies, db.Bodies),
		userCounts: items(cache, model.TopicUserCounts, db.UserCounts),
		uploads:    items(cache, model.TopicUploads, db.Uploads),
		standings: tier.NewItems(cache, tier.ItemOptions[int64, model.Standing]{
			Name: model.TopicStandings,
			Load: fromDatabase(orZero(db.Standings)),
			Size: func(model.Standing) int { return 0 },
		}),
		comments:      items(cache, model.TopicComments, rendered(db.Comments, links, newCommentCard)),
		spaces:        items(cache, model.TopicSpaces, db.Spaces),
		spaceNums:     items(cache, model.TopicSpaceNums, db.SpaceNums),
		listSizes:     items(cache, model.TopicListSizes, db.ListSizes),
		notifications: items(cache, model.TopicNotifications, byPair(db.Notifications)),
		senders:       items(cache, "sender", byPair(loadSenders(db))),

		reports: items(cache, model.TopicReports, db.Reports),
		copies:  items(cache, model.TopicCopies, byPair(db.Copies)),
		cases:   items(cache, model.TopicCases, db.Cases),
		acts:    items(cache, model.TopicAudit, db.Acts),

		erasures:  newErasures(cache, db),
		sessions:  tier.NewMemo[model.Fingerprint, session](cache, "session"),
		accounts:  items(cache, model.TopicAccounts, db.Accounts),
		follows:   items(cache, model.TopicFollows, db.Follows),
		reactions: tier.NewOverlay(cache, tier.OverlayOptions[int64]{Name: model.TopicReactions, LoadMany: fromDatabase(db.Reactions)}),
	}
}

type loader[K comparable, V any] = func(context.Context, []K) (map[K]V, error)

func items[K tier.Key, V any](cache *tier.Cache, name string, load loader[K, V]) *tier.Items[K, V] {
	return tier.NewItems(cache, tier.ItemOptions[K, V]{Name: name, Load: fromDatabase(load)})
}

// fromDatabase marks a loader's errors as outages. A panic in it stays a fault.
func fromDatabase[In, Out any](load func(context.Context, In) (Out, error)) func(context.Context, In) (Out, error) {
	return func(ctx context.Context, keys In) (Out, error) {
		found, err := load(ctx, keys)
		return found, model.Outage(model.ReasonDatabaseUnavailable, err)
	}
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

// pairKey is a key of two numbers.
type pairKey[K any] interface {
	comparable
	Packed() model.PackedPair
	Unpack(model.PackedPair) K
}

// byPair lets the cache, whose keys are simple, name what two numbers do.
func byPair[K pairKey[K], V any](load loader[K, V]) loader[model.PackedPair, V] {
	return func(ctx context.Context, packed []model.PackedPair) (map[model.PackedPair]V, error) {
		found, err := load(ctx, keysOf(packed, (*new(K)).Unpack))
		all := make(map[model.PackedPair]V, len(found))
		for key, value := range found {
			all[key.Packed()] = value
		}
		return all, err
	}
}

// rendered encodes rows as they are loaded, so that pages are spliced from finished JSON.
func rendered[Row, V any](load loader[int64, Row], links model.Links, render func(Row, model.Links) V) loader[int64, V] {
	return func(ctx context.Context, keys []int64) (map[int64]V, error) {
		rows, err := load(ctx, keys)
		fragments := make(map[int64]V, len(rows))
		for key, row := range rows {
			fragments[key] = render(row, links)
		}
		return fragments, err
	}
}

func packedCounts() *tier.Codec[model.Counts] {
	return &tier.Codec[model.Counts]{
		Encode: func(counts model.Counts) ([]byte, error) { return model.PackCounts(counts), nil },
		Decode: func(packed []byte) (model.Counts, error) {
			counts, ok := model.UnpackCounts(packed)
			if !ok {
				return counts, errors.New("not packed counts")
			}
			return counts, nil
		},
	}
}
