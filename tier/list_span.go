package tier

import (
	"encoding/base64"
	"errors"
	"slices"
	"strconv"
	"unsafe"
)

const (
	// A list's window is a chain of spans, each spanGrowth times the last, up to longestSpan.
	firstSpan   = 32
	spanGrowth  = 4
	longestSpan = 4096
	// A walk over more than manyLists takes little from each, so it starts them with a shortSpan.
	manyLists = 256
	shortSpan = 4
	// spanSlack is how far patches may lengthen a span before it is cut back.
	spanSlack = 512
)

// spanKey names a stretch of a list by where it starts.
type spanKey[K, ID Key] struct {
	list  K
	after Entry[ID]
	limit int32
	// below is false at the top of the list, where after means nothing.
	below  bool
	upward bool
}

// span is every entry of a list from its key's start up to and including its edge, in walking order.
// Because it knows both ends, it can take in or ignore any change without asking the database.
type span[ID Key] struct {
	entries []Entry[ID]
	edge    Entry[ID]
	// last is set if the span runs to the end of the list, and so has no edge.
	last bool
}

// topSpan names the first span of a list that is one of count in a walk.
func topSpan[K, ID Key](list K, count int) spanKey[K, ID] {
	if count > manyLists {
		return spanKey[K, ID]{list: list, limit: shortSpan}
	}
	return spanKey[K, ID]{list: list, limit: firstSpan}
}

// from names the span of the same list that starts beyond a place.
func (k spanKey[K, ID]) from(place Entry[ID], limit int32) spanKey[K, ID] {
	place.Mark = 0
	k.after, k.below, k.limit = place, true, limit
	return k
}

func (k spanKey[K, ID]) next(current span[ID]) spanKey[K, ID] {
	return k.from(current.edge, min(k.limit*spanGrowth, longestSpan))
}

// compare orders entries in the span's walking order.
func (k spanKey[K, ID]) compare(a, b Entry[ID]) int {
	if k.upward {
		return b.Compare(a)
	}
	return a.Compare(b)
}

func (k spanKey[K, ID]) variant() string {
	if !k.below && k.limit == firstSpan {
		return ""
	}
	if !k.below {
		return "top" + strconv.Itoa(int(k.limit))
	}
	direction := "down"
	if k.upward {
		direction = "up"
	}
	return direction + strconv.Itoa(int(k.limit)) + "." + k.after.cursor()
}

func (k spanKey[K, ID]) asRange() Range[K, ID] {
	wanted := Range[K, ID]{List: k.list, Upward: k.upward, Limit: int(k.limit)}
	if k.below {
		wanted.After = &k.after
	}
	return wanted
}

func (k spanKey[K, ID]) newSpan(entries []Entry[ID]) span[ID] {
	made := span[ID]{entries: slices.Clone(entries[:min(len(entries), int(k.limit))]), edge: k.after, last: len(entries) < int(k.limit)}
	if len(made.entries) > 0 {
		made.edge = made.entries[len(made.entries)-1]
	}
	return made
}

// checkAndReplay gives up a span that has the patch's id only at another rank. Either the writer
// did not report the old rank, or the span was loaded after a later move, or the list holds the id
// twice. Only the database knows which.
func (k spanKey[K, ID]) checkAndReplay(old span[ID], patch []byte) (span[ID], outcome) {
	var entry Entry[ID]
	if _, ok := entry.read(patch[1:]); ok {
		_, present := slices.BinarySearchFunc(old.entries, entry, k.compare)
		if !present && slices.ContainsFunc(old.entries, func(other Entry[ID]) bool { return other.ID == entry.ID }) {
			return old, unusable
		}
	}
	return k.replay(old, patch)
}

func (k spanKey[K, ID]) replay(old span[ID], patch []byte) (span[ID], outcome) {
	var entry Entry[ID]
	if _, ok := entry.read(patch[1:]); !ok {
		return old, unusable
	}
	if k.below && k.compare(entry, k.after) <= 0 || !old.last && k.compare(entry, old.edge) > 0 {
		return old, untouched
	}
	start, present := slices.BinarySearchFunc(old.entries, entry, k.compare)
	end := start
	if present {
		end++
	}
	var added []Entry[ID]
	if patch[0] == opAdd {
		added = []Entry[ID]{entry}
	}
	if slices.Equal(old.entries[start:end], added) {
		return old, untouched
	}
	next := old
	next.entries = slices.Concat(old.entries[:start], added, old.entries[end:])
	if limit := int(k.limit); len(next.entries) > limit+spanSlack {
		next = span[ID]{entries: slices.Clone(next.entries[:limit]), edge: next.entries[limit-1]}
	}
	return next, patched
}

func (s span[ID]) size() int {
	size := int(unsafe.Sizeof(s)) + cap(s.entries)*int(unsafe.Sizeof(s.edge))
	if len(s.entries) > 0 {
		// Ids that are text are taken to be about as long as the first.
		size += len(s.entries) * (sizeOr[ID](nil)(s.entries[0].ID) - int(unsafe.Sizeof(s.edge.ID)))
	}
	return size
}

func (s span[ID]) encode() ([]byte, error) {
	data := []byte{0}
	if s.last {
		data[0] = 1
	}
	data = s.edge.append(data)
	for _, entry := range s.entries {
		data = entry.append(data)
	}
	return data, nil
}

var errBadSpan = errors.New("tier: not a span of a list")

func decodeSpan[ID Key](data []byte) (span[ID], error) {
	if len(data) == 0 {
		return span[ID]{}, errBadSpan
	}
	decoded := span[ID]{last: data[0] == 1}
	rest, ok := decoded.edge.read(data[1:])
	for ok && len(rest) > 0 {
		decoded.entries = append(decoded.entries, Entry[ID]{})
		rest, ok = decoded.entries[len(decoded.entries)-1].read(rest)
	}
	if !ok {
		return span[ID]{}, errBadSpan
	}
	return decoded, nil
}

func (e Entry[ID]) cursor() string {
	e.Mark = 0
	return base64.RawURLEncoding.EncodeToString(e.append(nil))
}
