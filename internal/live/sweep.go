package live

import "time"

const (
	sweepInterval = time.Second
	// heartbeatInterval keeps proxies from taking a quiet stream for a dead one.
	heartbeatInterval = 20 * time.Second
	probeInterval     = 5 * time.Second
)

// sweep does what depends on the clock alone, and so goes on in an outage.
func (h *Hub) sweep(now time.Time) {
	if now.Sub(h.lastSweep) < sweepInterval {
		return
	}
	h.lastSweep = now
	h.registry.probe(probeInterval)
	h.unread.raiseDoubts(&h.index)
	h.outbox.begin(event{told: h.told})
	for s := range h.index.streams {
		if s.expired(now) {
			h.registry.end(s)
		} else if now.Sub(s.heartbeat) >= heartbeatInterval-sweepInterval-tickInterval {
			s.heartbeat = now
			h.outbox.to(s)
		}
	}
}
