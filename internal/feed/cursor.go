package feed

import (
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"math"

	"github.com/tierfeed/tierfeed/internal/model"
)

// The kinds of cursor. Clients keep cursors across releases, so the numbers never change.
const (
	// atStart is no cursor at all: the walk begins.
	atStart = 0
	// downward is a nextCursor.
	downward = 1
	// amongPinned is a nextCursor that has not yet left the pinned posts.
	amongPinned = 2
	// atHead is a headCursor.
	atHead = 3
	// upward is the nextCursor of an answer to since.
	upward = 4

	maxCursorLength = 512
)

// cursor is all the state of a walk, so that it goes on on any node.
type cursor struct {
	kind int64
	// head is the newest post when the walk began.
	head model.Entry
	// after is the last post handed out.
	after model.Entry
	// ranked is the [definition.ranked] that the walk began with.
	ranked int64
	// pinned are the ids that the walk put first, and passed how many of them it has handed out.
	pinned []int64
	passed int64
}

// belowEverything is the head of an empty list.
func belowEverything() model.Entry { return model.Entry{Rank: math.MinInt64} }

// numbers are the fields that this kind of cursor holds before its pinned ids.
func (c *cursor) numbers() []*int64 {
	if c.kind == atHead || c.kind == upward {
		return []*int64{&c.head.Rank, &c.head.ID}
	}
	return []*int64{&c.head.Rank, &c.head.ID, &c.after.Rank, &c.after.ID, &c.ranked, &c.passed}
}

// encode ends the cursor with a checksum that ties it to its list.
func (c *cursor) encode(list string) string {
	raw := append(make([]byte, 0, 64), byte(c.kind))
	for _, number := range c.numbers() {
		raw = binary.AppendVarint(raw, *number)
	}
	for _, id := range c.pinned {
		raw = binary.AppendVarint(raw, id)
	}
	return base64.RawURLEncoding.EncodeToString(binary.BigEndian.AppendUint32(raw, checksum(list, raw)))
}

func checksum(list string, raw []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE([]byte(list)), crc32.IEEETable, raw)
}

// parseCursor reads the key's cursor or since, which must come from the same list.
func parseCursor(key pageKey) (cursor, error) {
	if key.cursor == "" {
		return cursor{}, nil
	}
	c, ok := decodeCursor(key.cursor, key.list())
	if !ok || key.since != (c.kind == atHead) {
		return c, ErrBadCursor
	}
	return c, nil
}

func decodeCursor(text, list string) (c cursor, ok bool) {
	if len(text) > maxCursorLength {
		return c, false
	}
	raw, err := base64.RawURLEncoding.DecodeString(text)
	end := len(raw) - crc32.Size
	if err != nil || end < 1 || binary.BigEndian.Uint32(raw[end:]) != checksum(list, raw[:end]) {
		return c, false
	}
	c.kind = int64(raw[0])
	fixed := c.numbers()
	for rest := raw[1:end]; len(rest) > 0; {
		number, size := binary.Varint(rest)
		if size <= 0 {
			return c, false
		}
		if rest = rest[size:]; len(fixed) > 0 {
			*fixed[0], fixed = number, fixed[1:]
		} else {
			c.pinned = append(c.pinned, number)
		}
	}
	return c, len(fixed) == 0 && c.kind >= downward && c.kind <= upward && c.passed >= 0 && c.passed <= int64(len(c.pinned))
}
