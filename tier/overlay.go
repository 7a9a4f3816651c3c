package tier

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"strconv"
)

// OverlayOptions describe an [Overlay].
type OverlayOptions[K Key] struct {
	// Name is unique in the cache and the same on every node.
	Name string
	// Load returns the viewer's ids from first to last inclusive, in any order, and may stop at
	// limit. No bound is above math.MaxInt64. Its context is as for [ItemOptions.Load].
	Load func(ctx context.Context, viewer K, first, last uint64, limit int) ([]uint64, error)
	// LoadMany may be given instead, since a page for a viewer with thousands of ids can need many
	// ranges of them. It returns one result for each range.
	LoadMany func(ctx context.Context, wanted []IDRange[K]) ([][]uint64, error)
}

// IDRange asks an overlay's loader for a viewer's ids. Its fields are the arguments of [OverlayOptions.Load].
type IDRange[K Key] struct {
	Viewer      K
	First, Last uint64
	Limit       int
}

// Overlay is each viewer's set of ids, such as the items they liked, to lay over pages that all
// viewers share. A page costs one lookup however many items it has and however popular they are.
// Sets are bitmaps, so dense ids take the least room. Ids go up to math.MaxInt64.
type Overlay[K Key] struct {
	table *table[shardKey[K], shard]
}

// NewOverlay adds an overlay to the cache. It panics if the name is taken, or unless exactly one
// of Load and LoadMany is set.
func NewOverlay[K Key](cache *Cache, options OverlayOptions[K]) *Overlay[K] {
	if (options.Load == nil) == (options.LoadMany == nil) {
		panic("tier: OverlayOptions needs one of Load and LoadMany")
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
	ranges := make([]IDRange[K], len(keys))
	for i, key := range keys {
		if ranges[i] = (IDRange[K]{key.viewer, 0, math.MaxInt64, maxWholeSet + 1}); key.number != wholeSet {
			ranges[i] = IDRange[K]{key.viewer, (key.number - 1) * shardWidth, key.number*shardWidth - 1, shardWidth}
		}
	}
	results, err := loadRanges(ctx, ranges, o.LoadMany, func(ctx context.Context, r IDRange[K]) ([]uint64, error) {
		return o.Load(ctx, r.Viewer, r.First, r.Last, r.Limit)
	})
	if err != nil {
		return nil, err
	}
	shards := make(map[shardKey[K]]shard, len(keys))
	for i, key := range keys {
		if key.number == wholeSet && len(results[i]) > maxWholeSet {
			shards[key] = shard{split: true}
		} else {
			shards[key] = shard{set: bitmapOf(results[i])}
		}
	}
	return shards, nil
}

// Set is one viewer's ids as they were when [Overlay.Of] was called. Keep it only in a view.
type Set[K Key] struct {
	// The bitmap's highest word is at hand, since it settles the newest page for most viewers.
	top  word
	rest bitmap
	// sharded is set if the viewer has too many ids to hold in one piece.
	sharded *Overlay[K]
	viewer  K
}

// Of returns a viewer's set. The zero Set is empty.
func (o *Overlay[K]) Of(ctx context.Context, viewer K) (Set[K], error) {
	s, err := o.table.cache.enter(ctx)
	if err != nil {
		return Set[K]{}, err
	}
	got, err := o.table.get(ctx, s, shardKey[K]{viewer, wholeSet})
	if err != nil {
		return Set[K]{}, err
	}
	s.use(got.origin)
	switch whole := got.value.set; {
	case got.value.split:
		return Set[K]{sharded: o, viewer: viewer}, nil
	case len(whole) == 0:
		return Set[K]{}, nil
	default:
		return Set[K]{top: whole[0], rest: whole[1:]}, nil
	}
}

// Match calls held with the index of each of the probe's ids that is in the set, in no set order.
// A hit allocates nothing.
func (s *Set[K]) Match(ctx context.Context, probe *Probe, held func(index int)) error {
	if s.sharded != nil {
		return s.sharded.matchShards(ctx, s.viewer, probe.ids, held)
	}
	probe.match(s.top, s.rest, held)
	return nil
}

// Match is [Overlay.Of] and then [Set.Match].
func (o *Overlay[K]) Match(ctx context.Context, viewer K, probe *Probe, held func(index int)) error {
	set, err := o.Of(ctx, viewer)
	if err != nil {
		return err
	}
	return set.Match(ctx, probe, held)
}

// matchShards is Match for a large set. Its first miss fetches all the shards that the ids need.
func (o *Overlay[K]) matchShards(ctx context.Context, viewer K, ids []uint64, matched func(index int)) error {
	s, err := o.table.cache.enter(ctx)
	if err != nil {
		return err
	}
	var fetched []*version[shard]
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
		if s.use(got.origin); got.value.set.has(id) {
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

const (
	// A viewer's set is one shard until it passes maxWholeSet ids, and then one for each shardWidth.
	maxWholeSet = 2048
	shardWidth  = 4096
	wholeSet    = 0
)

type shardKey[K Key] struct {
	viewer K
	number uint64
}

// shard is part of a viewer's set.
type shard struct {
	set bitmap
	// split stands for a whole set that is too large to hold.
	split bool
}

func shardOf(id uint64) uint64 { return id/shardWidth + 1 }

func shardKeys[K Key](viewer K, ids []uint64) []shardKey[K] {
	keys := make([]shardKey[K], len(ids))
	for i, id := range ids {
		keys[i] = shardKey[K]{viewer, shardOf(id)}
	}
	return keys
}

func (k shardKey[K]) variant() string {
	if k.number == wholeSet {
		return ""
	}
	return "shard" + strconv.FormatUint(k.number, 10)
}

func (k shardKey[K]) replay(old shard, patch []byte) (shard, outcome) {
	id, size := binary.Uvarint(patch[1:])
	on := patch[0] == opAdd
	switch {
	case size <= 0:
		return old, unusable
	case old.split, k.number != wholeSet && k.number != shardOf(id), old.set.has(id) == on:
		return old, untouched
	case k.number == wholeSet && on && old.set.count() >= maxWholeSet:
		return shard{split: true}, patched
	default:
		return shard{set: old.set.flipped(id)}, patched
	}
}

func (s shard) size() int { return s.set.size() }

// encode writes nothing for a split set, and else a marker and the words.
func (s shard) encode() ([]byte, error) {
	if s.split {
		return nil, nil
	}
	data := []byte{opAdd}
	for _, w := range s.set {
		data = binary.AppendUvarint(binary.AppendUvarint(data, w.index), w.bits)
	}
	return data, nil
}

func decodeShard(data []byte) (shard, error) {
	if len(data) == 0 {
		return shard{split: true}, nil
	}
	var set bitmap
	for rest := bytes.NewReader(data[1:]); rest.Len() > 0; {
		index, badIndex := binary.ReadUvarint(rest)
		bits, badBits := binary.ReadUvarint(rest)
		if badIndex != nil || badBits != nil || bits == 0 || len(set) > 0 && index >= set[len(set)-1].index {
			return shard{}, errors.New("tier: not a shard of an overlay")
		}
		set = append(set, word{index, bits})
	}
	return shard{set: slices.Clone(set)}, nil
}
