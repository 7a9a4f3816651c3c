package live

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/tierfeed/tierfeed/tier"
)

// cursor says how far a stream has been told: every commit up to Position, and the first skip news of the next.
type cursor struct {
	tier.Position
	skip int
}

func (c cursor) compare(other cursor) int {
	return cmp.Or(cmp.Compare(c.Seq, other.Seq), cmp.Compare(c.skip, other.skip))
}

// eventID is the id of a server-sent event, which a client sends back as Last-Event-ID. Who may see an
// event is decided by the node's present state, which may be ahead of the event's commit. So the id holds
// two places: shown, which the client's reads must wait for, and told, from which a stream resumes.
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
	id.told.Position = id.shown
	if long {
		told, skip, _ := strings.Cut(rest, ".")
		id.told.Position = tier.ParsePosition(told)
		id.told.skip, _ = strconv.Atoi(skip) // The comparison with the text finds every fault.
	}
	return id, id.told.Seq > 0 && id.told.skip >= 0 && id.told.compare(cursor{Position: id.shown}) <= 0 && id.String() == text
}
