package live

import (
	"math/bits"
	"math/rand/v2"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/tierfeed/tierfeed/tier"
)

// maxEvents is as many as [stream.pending] has bits.
const maxEvents = 64

// An event without a name is a comment, which also moves the client's last id on.
type event struct {
	name, data string
	told       cursor
}

func postEvent(name string, id int64, told cursor) event {
	return event{name, `{"id":"` + strconv.FormatInt(id, 10) + `"}`, told}
}

func resetEvent(told cursor) event { return event{"reset", "{}", told} }

// append writes the event with the position that the node had reached when it chose the recipients.
func (e event) append(dst []byte, shown tier.Position) []byte {
	if e.name == "" {
		dst = append(dst, ":\n"...)
	}
	dst = append(append(dst, "id: "...), eventID{shown, e.told}.String()...)
	if e.name != "" {
		dst = append(append(dst, "\nevent: "...), e.name...)
		dst = append(append(dst, "\ndata: "...), e.data...)
	}
	return append(dst, "\n\n"...)
}

// appendRetry writes how long a client waits to reconnect: 1 to 3 s at random, and up to 1 ms more for
// each of the streams that end together.
func appendRetry(dst []byte, streams int) []byte {
	const least, spread = 1000, 2000
	return append(strconv.AppendInt(append(dst, "retry: "...), int64(least+rand.IntN(spread+streams)), 10), '\n')
}

// outbox gathers events, encodes each once, and gives each stream all of its own in one write.
type outbox struct {
	cache    *tier.Cache
	registry *registry
	sent     atomic.Uint64

	events     []event
	recipients []*stream
	// current is the event that [outbox.addRecipient] gives. Its bit is zero until it has a recipient.
	current event
	bit     uint64
	// encoded holds the events, and joined those of one stream.
	encoded, joined []byte
}

// begin makes an event the current one.
func (o *outbox) begin(e event) { o.current, o.bit = e, 0 }

// addRecipient gives a stream the current event, once however often it is called.
func (o *outbox) addRecipient(s *stream) {
	if o.bit == 0 {
		if len(o.events) == maxEvents {
			o.flush()
		}
		o.bit, o.events = 1<<len(o.events), append(o.events, o.current)
	}
	if s.pending == 0 {
		o.recipients = append(o.recipients, s)
	}
	s.pending |= o.bit
}

func (o *outbox) flush() {
	if len(o.events) == 0 {
		return
	}
	var ends [maxEvents + 1]int
	var named, joinedFor uint64
	shown, _ := tier.AdvancedOf(o.cache).Head()
	o.encoded = o.encoded[:0]
	for i, e := range o.events {
		if shown.Seq < e.told.Seq {
			shown = e.told.Position // The cache has started afresh, and a reset is on its way.
		}
		o.encoded = e.append(o.encoded, shown)
		ends[i+1] = len(o.encoded)
		if e.name != "" {
			named |= 1 << i
		}
	}
	now, sent := time.Now(), 0
	for _, s := range o.recipients {
		if s.pending != joinedFor {
			o.joined, joinedFor = o.joined[:0], s.pending
			for rest := s.pending; rest != 0; rest &= rest - 1 {
				i := bits.TrailingZeros64(rest)
				o.joined = append(o.joined, o.encoded[ends[i]:ends[i+1]]...)
			}
		}
		if s.expired(now) {
			o.registry.end(s)
		} else if o.registry.send(s, o.joined) {
			sent += bits.OnesCount64(s.pending & named)
		}
		s.pending = 0
	}
	o.sent.Add(uint64(sent))
	clear(o.recipients)
	o.events, o.recipients, o.bit = o.events[:0], o.recipients[:0], 0
}
