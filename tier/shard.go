package tier

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"strconv"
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
