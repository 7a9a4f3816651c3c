package events

import (
	"strconv"
	"strings"

	"github.com/tierfeed/tierfeed/tier"
)

// Cursor is a place among the events: the end of a commit, or a place inside one. The zero Cursor
// comes before the first event that the site ever had.
type Cursor struct {
	tier.Position
	// Index is how many of the commit's events are behind the cursor, or zero if all are.
	Index int
}

// String gives the position's text, followed inside a commit by a dot and the index.
func (c Cursor) String() string {
	if c.Index == 0 {
		return c.Position.String()
	}
	return c.Position.String() + "." + strconv.Itoa(c.Index)
}

// ParseCursor reads what [Cursor.String] wrote.
func ParseCursor(text string) (c Cursor, ok bool) {
	position, index, _ := strings.Cut(text, ".")
	c.Position = tier.ParsePosition(position)
	c.Index, _ = strconv.Atoi(index) // The comparison finds every fault.
	return c, c.Index >= 0 && c.String() == text
}
