package live

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/tierfeed/tierfeed/tier"
)

// cursor is a place among the news: after a commit, and after the first skip news of the next.
type cursor struct {
	tier.Position
	skip int
}

func (c cursor) compare(other cursor) int {
	return cmp.Or(cmp.Compare(c.Seq, other.Seq), cmp.Compare(c.skip, other.skip))
}

// eventID is what a client sends back. An event is judged by the node's present state, which may be
// ahead of the commit that it tells of. So a read must reach one position, and a resume begin at another.
type eventID struct {
	shown tier.Position
	told  cursor
}

// String begins with the position for reads, and is only that when the two are the same.
func (id eventID) String() string {
	if id.told == (cursor{Position: id.shown}) {
		return id.shown.String()
	}
	return id.shown.String() + "." + id.told.String() + "." + strconv.Itoa(id.told.skip)
}

func parseEventID(text string) (id eventID, ok bool) {
	shown, rest, long := strings.Cut(text, ".")
	id.shown = tier.ParsePosition(shown)
	if id.told.Position = id.shown; long {
		told, skip, _ := strings.Cut(rest, ".")
		id.told.Position = tier.ParsePosition(told)
		id.told.skip, _ = strconv.Atoi(skip) // The comparison with the text finds every fault.
	}
	return id, id.told.Seq > 0 && id.told.skip >= 0 && id.told.compare(cursor{Position: id.shown}) <= 0 && id.String() == text
}
