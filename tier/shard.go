package tier

import (
	"encoding/binary"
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
	const bitmapOverhead, containerOverhead = 256, 56
	if s.set == nil {
		return 0
	}
	return bitmapOverhead + int(s.set.GetSizeInBytes()) + containerOverhead*int(s.set.Stats().Containers)
}

func (s shard) encode() ([]byte, error) {
	if s.set == nil {
		return nil, nil
	}
	return s.set.MarshalBinary()
}

func decodeShard(data []byte) (shard, error) {
	if len(data) == 0 {
		return shard{}, nil
	}
	set := roaring64.New()
	return shard{set}, set.UnmarshalBinary(data)
}
