package tier

import (
	"encoding/binary"
	"errors"
	"strconv"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
)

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

// shard is part of a viewer's set. A whole set that is too large to hold has a nil set.
type shard struct {
	set *roaring64.Bitmap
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
	case old.set == nil, k.number != wholeSet && k.number != shardOf(id), old.set.Contains(id) == on:
		return old, untouched
	case k.number == wholeSet && on && old.set.GetCardinality() >= maxWholeSet:
		return shard{}, patched
	}
	next := old.set.Clone()
	if on {
		next.Add(id)
	} else {
		next.Remove(id)
	}
	return shard{next}, patched
}

func (s shard) size() int {
	const setOverhead, bitmapOverhead, containerOverhead = 80, 112, 56
	if s.set == nil || s.set.IsEmpty() {
		return setOverhead
	}
	// A set has a bitmap for each upper half of an id, and a container for each 65,536 ids in that.
	containers := s.set.Stats().Containers
	bitmaps := min(containers, s.set.Maximum()>>32-s.set.Minimum()>>32+1)
	return int(setOverhead + bitmapOverhead*bitmaps + containerOverhead*containers + s.set.GetSizeInBytes())
}

// encode writes the gaps between ids. The bitmap's own decoder allocates whatever its input claims.
func (s shard) encode() ([]byte, error) {
	if s.set == nil {
		return nil, nil
	}
	data, previous := []byte{opAdd}, uint64(0)
	for _, id := range s.set.ToArray() {
		data, previous = binary.AppendUvarint(data, id-previous), id
	}
	return data, nil
}

func decodeShard(data []byte) (shard, error) {
	if len(data) == 0 {
		return shard{}, nil
	}
	var ids []uint64
	for rest, id := data[1:], uint64(0); len(rest) > 0; {
		gap, size := binary.Uvarint(rest)
		if size <= 0 {
			return shard{}, errors.New("tier: not a shard of an overlay")
		}
		id += gap
		ids, rest = append(ids, id), rest[size:]
	}
	return shard{roaring64.BitmapOf(ids...)}, nil
}
