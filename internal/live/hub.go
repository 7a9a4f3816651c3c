// Package live tells open streams what has changed, as server-sent events.
//
// A stream has no goroutine and no buffer. One loop follows the commits that the node's cache has
// applied, finds the streams that watch what they name, and writes to each socket without blocking.
package live

import (
	"context"
	"log/slog"
	"time"

	"golang.org/x/time/rate"

	"github.com/tierfeed/tierfeed/internal/feed"
	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/tier"
)

const (
	// tickInterval is how often counts and unread counts are looked at, and a failed pass is repeated.
	tickInterval = 100 * time.Millisecond
	// minPause between passes lets commits gather, so that each write carries several events.
	minPause = 2 * time.Millisecond
)

// Options are the parts that a Hub reads.
type Options struct {
	Reader *feed.Reader
	Cache  *tier.Cache
	Store  *store.Store
	Logger *slog.Logger
}

// Hub holds a node's streams.
type Hub struct {
	Options
	registry *registry
	history  *history
	limiter  openLimiter

	ctx     context.Context
	stop    context.CancelFunc
	stopped chan struct{}

	// The rest belongs to the loop.
	index  index
	outbox outbox
	// told is how far every stream in the index has been told.
	told cursor
	// pendingCounts are the watched posts whose counts are yet to be told.
	pendingCounts map[int64]struct{}
	unread        unreadQueue
	lastTick      time.Time
	lastSweep     time.Time
	faultLog      rate.Sometimes
}

// New starts a Hub. While it has no streams it reads nothing.
func New(options Options) *Hub {
	memory := options.Cache.Stats().MaxBytes
	h := &Hub{
		Options:       options,
		registry:      newRegistry(memory / 2),
		history:       newHistory(options.Cache, options.Store, memory/64),
		limiter:       openLimiter{permits: make(chan struct{}, maxOpening)},
		stopped:       make(chan struct{}),
		index:         newIndex(),
		pendingCounts: map[int64]struct{}{},
		faultLog:      rate.Sometimes{Interval: 10 * time.Second},
	}
	h.outbox = outbox{cache: options.Cache, registry: h.registry}
	h.ctx, h.stop = context.WithCancel(context.Background())
	go h.run()
	return h
}

// Close ends every stream, each with its own time to wait before it reconnects.
func (h *Hub) Close() {
	h.stop()
	<-h.stopped
}

func (h *Hub) run() {
	defer close(h.stopped)
	for h.ctx.Err() == nil {
		began := time.Now()
		_, moved := tier.AdvancedOf(h.Cache).Head()
		if err := h.pass(began); err != nil && h.ctx.Err() == nil {
			h.faultLog.Do(func() { h.Logger.Warn("live streams are held up", "error", err) })
			moved = nil
		}
		// Resting for half as long as it worked leaves requests their share of a core.
		select {
		case <-time.After(min(max(time.Since(began)/2, minPause), tickInterval)):
		case <-h.ctx.Done():
		}
		var tick <-chan time.Time
		if len(h.index.streams) > 0 {
			tick = time.After(time.Until(h.lastTick.Add(tickInterval)))
		} else {
			moved = nil
		}
		select {
		case <-moved:
		case <-tick:
		case <-h.registry.wake:
		case <-h.ctx.Done():
		}
	}
	for _, s := range h.registry.close() {
		h.registry.reject(s)
	}
	h.endAll(false)
}

// pass does all that is due. After an error the next pass carries on where it stopped.
func (h *Hub) pass(now time.Time) error {
	defer h.outbox.flush()
	// They are taken first, so that the pass reaches any position that they resume from.
	joining, ended := h.registry.take()
	for _, s := range ended {
		h.index.remove(s)
	}
	h.registry.setShared(h.index.bytes)
	if len(joining)+len(h.index.streams) == 0 {
		return nil
	}
	ticked := now.Sub(h.lastTick) >= tickInterval
	var counts map[int64]model.Counts
	var err error
	if ticked {
		h.lastTick = now
		h.sweep(now)
		counts, err = h.readCounts(now)
	}
	if err == nil {
		err = h.follow()
	}
	if err != nil {
		for _, s := range joining {
			h.registry.reject(s)
		}
		return err
	}
	h.sendCounts(counts, now)
	if err := h.join(joining); err != nil || !ticked {
		return err
	}
	return h.sendUnread()
}

// Stats describe a node's streams.
type Stats struct {
	// Streams are those that are open, and Bytes is their memory.
	Streams int   `json:"streams"`
	Bytes   int64 `json:"bytes"`
	// Sent counts events, once for each stream. Refused counts the streams that found the node full,
	// and Behind those that were ended for not reading.
	Sent    uint64 `json:"sent"`
	Refused uint64 `json:"refused"`
	Behind  uint64 `json:"behind"`
}

// Stats returns the figures since the Hub started.
func (h *Hub) Stats() Stats {
	streams, bytes := h.Usage()
	return Stats{streams, bytes, h.outbox.sent.Load(), h.registry.refused.Load(), h.registry.behind.Load()}
}

// Usage is how many streams are open, and the memory that they take.
func (h *Hub) Usage() (streams int, bytes int64) { return h.registry.usage() }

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
	h.unread.queueStale(&h.index)
	h.outbox.begin(event{told: h.told})
	for s := range h.index.streams {
		if s.expired(now) {
			h.registry.end(s)
		} else if now.Sub(s.heartbeat) >= heartbeatInterval-sweepInterval-tickInterval {
			s.heartbeat = now
			h.outbox.addRecipient(s)
		}
	}
}
