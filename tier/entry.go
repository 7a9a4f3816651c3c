package tier

import (
	"cmp"
	"encoding/binary"
	"math"
	"reflect"
)

// Entry is an item's place in a list. Lists are ordered by Rank, then ID, both descending.
type Entry[ID Key] struct {
	// Rank is what the list is sorted by, such as a time. Negate it to sort upwards.
	Rank int64
	ID   ID
	// Mark is the caller's own: enough about the item to filter a list without loading it.
	Mark uint64
}

// Compare is negative if e comes before other in a list, zero at the same place, else positive.
func (e Entry[ID]) Compare(other Entry[ID]) int {
	if e.Rank != other.Rank {
		return cmp.Compare(other.Rank, e.Rank)
	}
	return cmp.Compare(other.ID, e.ID)
}

func (e Entry[ID]) append(dst []byte) []byte {
	dst = binary.AppendUvarint(binary.AppendUvarint(dst, uint64(e.Rank)), e.Mark)
	switch id := reflect.ValueOf(e.ID); {
	case id.CanInt():
		return binary.AppendUvarint(dst, uint64(id.Int()))
	case id.CanUint():
		return binary.AppendUvarint(dst, id.Uint())
	default:
		return append(binary.AppendUvarint(dst, uint64(id.Len())), id.String()...)
	}
}

// read fills e from the start of src and returns the rest.
func (e *Entry[ID]) read(src []byte) (rest []byte, ok bool) {
	var numbers [3]uint64
	for i := range numbers {
		number, size := binary.Uvarint(src)
		if size <= 0 {
			return nil, false
		}
		numbers[i], src = number, src[size:]
	}
	e.Rank, e.Mark = int64(numbers[0]), numbers[1]
	switch id, number := reflect.ValueOf(&e.ID).Elem(), numbers[2]; {
	case id.CanInt():
		id.SetInt(int64(number))
	case id.CanUint():
		id.SetUint(number)
	case number > uint64(len(src)):
		return nil, false
	default:
		id.SetString(string(src[:number]))
		src = src[number:]
	}
	return src, true
}

// Range asks a list's loader for consecutive entries.
type Range[K, ID Key] struct {
	List K
	// After is the place to start beyond. Nil is the top of the list.
	After *Entry[ID]
	// Upward asks for the entries that come before After, nearest first. Only [Lists.WalkUp] sets it.
	Upward bool
	// Limit is the number of entries wanted. Fewer mean that the list ends.
	Limit int
}

// Start is After, or at the top of the list an entry above all others, so that one query serves both:
//
//	WHERE (rank, id) < (?, ?) ORDER BY rank DESC, id DESC LIMIT ?
func (r Range[K, ID]) Start() Entry[ID] {
	if r.After == nil {
		return Entry[ID]{Rank: math.MaxInt64}
	}
	return *r.After
}
