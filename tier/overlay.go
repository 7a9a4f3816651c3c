package tier

import (
	"context"
	"math"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

// OverlayOptions describe an [Overlay].
type OverlayOptions[K Key] struct {
	// Name is unique in the cache and the same on every node.
	Name string
	// Load returns the viewer's ids from first to last inclusive, in any order, and may stop at
	// limit. No bound is above math.MaxInt64. Its context is as for [ItemOptions.Load].
	Load func(ctx context.Context, viewer K, first, last uint64, limit int) ([]uint64, error)
}

// Overlay is each viewer's set of ids, such as the items they liked, to lay over pages that all
// viewers share. A page costs one lookup however many items it has and however popular they are.
// Sets are bitmaps, so dense ids take the least room. Ids go up to math.MaxInt64.
type Overlay[K Key] struct {
	table *table[shardKey[K], shard]
}

// NewOverlay adds an overlay to the cache. It panics if the name is taken or Load is nil.
func NewOverlay[K Key](cache *Cache, options OverlayOptions[K]) *Overlay[K] {
	if options.Load == nil {
		panic("tier: OverlayOptions.Load is required")
	}
	return &Overlay[K]{newTable(cache, options.Name, kind[shardKey[K], shard]{
		topic:   func(key shardKey[K]) string { return topicOf(options.Name, key.viewer) },
		variant: shardKey[K].variant,
		load:    options.loadShards,
		replay:  shardKey[K].replay,
		size:    shard.size,
		codec:   &Codec[shard]{Encode: shard.encode, Decode: decodeShard},
	})}
}

func (o OverlayOptions[K]) loadShards(ctx context.Context, keys []shardKey[K]) (map[shardKey[K]]shard, error) {
	shards := make(map[shardKey[K]]shard, len(keys))
	for _, key := range keys {
		first, last, limit := uint64(0), uint64(math.MaxInt64), maxWholeSet+1
		if key.number != wholeSet {
			first, last, limit = (key.number-1)*shardWidth, key.number*shardWidth-1, shardWidth
		}
		ids, err := o.Load(ctx, key.viewer, first, last, limit)
		if err != nil {
			return nil, err
		}
		if key.number == wholeSet && len(ids) > maxWholeSet {
			shards[key] = shard{}
		} else {
			shards[key] = shard{roaring64.BitmapOf(ids...)}
		}
	}
	return shards, nil
}

// Probe is a page's ids, prepared once to be matched against many viewers.
type Probe struct {
	ids []uint64
	set *roaring64.Bitmap
}

// NewProbe prepares ids, and keeps the slice.
func NewProbe(ids []uint64) *Probe { return &Probe{ids: ids, set: roaring64.BitmapOf(ids...)} }

// Size is about the bytes that the probe holds.
func (p *Probe) Size() int { return 8*cap(p.ids) + shard{p.set}.size() }

// Match calls held with the index of each of the probe's ids that is in the viewer's set.
// A hit allocates nothing.
func (o *Overlay[K]) Match(ctx context.Context, viewer K, probe *Probe, held func(index int)) error {
	s, err := o.table.cache.enter(ctx)
	if err != nil {
		return err
	}
	whole, err := o.table.get(ctx, s, shardKey[K]{viewer, wholeSet})
	if err != nil {
		return err
	}
	s.use(whole.origin)
	if set := whole.value.set; set != nil {
		if set.Intersects(probe.set) {
			for i, id := range probe.ids {
				if set.Contains(id) {
					held(i)
				}
			}
		}
		return nil
	}
	return o.matchShards(ctx, s, viewer, probe.ids, held)
}

// matchShards is Match for a large set. Its first miss fetches all the shards that the ids need.
func (o *Overlay[K]) matchShards(ctx context.Context, s scope, viewer K, ids []uint64, matched func(index int)) (err error) {
	var fetched []*held[shard]
	for i, id := range ids {
		got := o.table.look(shardKey[K]{viewer, shardOf(id)}, s.now)
		if got == nil {
			if fetched == nil {
				if fetched, err = o.table.getMany(ctx, s, shardKeys(viewer, ids)); err != nil {
					return err
				}
			}
			got = fetched[i]
		}
		if s.use(got.origin); got.value.set.Contains(id) {
			matched(i)
		}
	}
	return nil
}

// Has reports for each id whether it is in the viewer's set.
func (o *Overlay[K]) Has(ctx context.Context, viewer K, ids []uint64) ([]bool, error) {
	has := make([]bool, len(ids))
	return has, o.Match(ctx, viewer, NewProbe(ids), func(index int) { has[index] = true })
}

// Toggled says that an id went into a viewer's set, or out of it.
func (o *Overlay[K]) Toggled(viewer K, id uint64, on bool) Change {
	return Toggle(o.table.name, viewer, id, on)
}

// Changed says that anything in a viewer's set may have changed.
func (o *Overlay[K]) Changed(viewer K) Change { return Invalidate(o.table.name, viewer) }
