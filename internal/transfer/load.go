package transfer

import (
	"context"
	"time"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/internal/write"
)

const (
	// A chunk holds up every other write, so beside a running node it is brief. Alone, a longer
	// one is much quicker, since each page of a list is then written for many records at once.
	sharedChunkTime = 50 * time.Millisecond
	aloneChunkTime  = 1500 * time.Millisecond

	// A chunk's weight is the bytes of its records, plus this for each record and again for each post or comment.
	recordWeight = 200
	// Below minChunkWeight the time is mostly the commit's, which no smaller chunk would save.
	minChunkWeight = 64 << 10
	maxGrowth      = 4
	// A chunk's row in the change log may be as large as the chunk, and must fit a server's packet.
	maxServerWeight = 8 << 20
	maxSQLiteWeight = 32 << 20

	// On SQLite a chunk of posts rewrites a page for nearly every author in it, unless it is so large that
	// they share pages. So while an import is alone, its chunks grow with the site, up to these bounds.
	siteShare      = 24
	maxGrownPosts  = 300_000
	maxGrownWeight = 512 << 20
)

// load commits the records in chunks that it sizes by how long the last one took.
func load(ctx context.Context, in *input, db *store.Store, importer *write.Importer, opts ImportOptions) error {
	bar := newBar(opts.Progress, "Importing", in.recordCount, countItems)
	defer bar.close()
	items := in.records.merge()
	for limit := minChunkWeight; !items.done; {
		c := chunk{in: in, items: items, group: items.key.group, maxWeight: limit, maxItems: opts.maxChunk}
		began := time.Now()
		if err := importer.Add(ctx, c.records); err != nil {
			return err
		}
		if items.key.group == c.group {
			limit = nextLimit(importer, db.Embedded(), &c, time.Since(began))
		} else {
			limit = minChunkWeight // Another kind of record takes another time.
		}
		bar.add(c.itemCount)
		if opts.committed != nil {
			opts.committed()
		}
	}
	return items.err
}

func nextLimit(importer *write.Importer, embedded bool, last *chunk, took time.Duration) int {
	wanted, least, most := sharedChunkTime, minChunkWeight, maxServerWeight
	if importer.Alone() {
		wanted = aloneChunkTime
	}
	if embedded {
		most = maxSQLiteWeight
	}
	if embedded && importer.Alone() && last.group == uint8(store.KindPost) {
		posts := int(min(importer.SitePosts/siteShare, maxGrownPosts))
		least = max(least, min(posts*(last.weight/last.itemCount), maxGrownWeight))
	}
	scaled := int(float64(last.weight) * min(float64(wanted)/float64(took+1), maxGrowth))
	return max(min(scaled, most), least)
}

// chunk takes items of one group, until it is full.
type chunk struct {
	in    *input
	items *merger
	group uint8
	// A maxItems of zero is no limit.
	maxWeight, maxItems int
	weight, itemCount   int
}

func (c *chunk) ended() bool {
	return c.items.done || c.items.key.group != c.group || c.weight >= c.maxWeight || c.maxItems > 0 && c.itemCount == c.maxItems
}

func (c *chunk) records(yield func(store.Record) bool) {
	for ; !c.ended(); c.items.advance() {
		c.itemCount++
		c.weight += recordWeight + len(c.items.data)
		record, at := unpackRecord(c.items.data), c.items.key.line
		if record.Kind == store.KindPost || record.Kind == store.KindComment {
			if c.in.repeated.has(at) {
				continue
			}
			c.in.complete(&record, at)
			c.weight += recordWeight
		}
		if !yield(record) {
			return
		}
	}
}

// complete applies to a post or a comment any takedown or deletion from another line, so that it is
// never public even for a moment.
func (in *input) complete(record *store.Record, at inputLine) {
	switch takedown := in.takenDown[at]; {
	case in.deleted.has(at):
		record.Comment.State = model.CommentGone
	case takedown == nil:
	case record.Post != nil:
		record.Post.TakenDown, record.Post.Takedown = true, *takedown
	default:
		record.Comment.State, record.Comment.Takedown = model.CommentDown, *takedown
	}
}
