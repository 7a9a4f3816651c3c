package tier

import (
	"cmp"
	"errors"
	"log/slog"
	"slices"
	"time"
)

// Options configure a [Cache]. The zero value is a cache for one process.
type Options struct {
	// MaxBytes is the budget of all collections and the journal together. The default is 64 MiB.
	MaxBytes int64

	// Log carries changes between nodes. Without one, report changes to [Cache.Apply].
	Log Log
	// Snapshots runs each load in a snapshot of the Log's database, which the loader must read from,
	// and brings the node up to it. No value is then ahead of the node, so that all collections
	// show one state of the database. It costs a load three round trips. A loader that finds
	// values without the snapshot gets an error.
	Snapshots bool
	// Shared lets nodes share loads and hear of changes sooner. It needs a Log.
	Shared Shared
	// Version is part of every key in Shared. Change it when a cached value's meaning changes.
	Version string
	// ServeStale is how long reads go on from the cache while the Log can't be reached, and so
	// may be stale. The default is not at all: they fail with [ErrUnavailable].
	ServeStale time.Duration

	// TTL is how long a loaded value is kept, plus up to half as long again at random.
	// The default is a minute.
	TTL time.Duration
	// ViewTTL is the same for [Views]. The default is 15 seconds.
	ViewTTL time.Duration
	// HotLevels extend the life of what is read often, in rising order. The default gives 50, 200
	// and 500 hits another 20, 60 and 120 seconds. An empty slice that is not nil gives none.
	HotLevels []HotLevel
	// Slot bounds those extensions: a value is loaded anew at the first end of a slot after its
	// TTL. Slots are staggered by key. The default is an hour.
	Slot time.Duration

	// MaxLoads caps the loads that run at once. Those that must wait are joined into one, so a loader
	// may get the keys of several callers. One that cannot start within half a second fails
	// with [ErrBusy], and behind a long queue a read's first load fails at once. The default is 16.
	MaxLoads int
	// LoadTimeout is how long callers wait for a loader. The default is 3 seconds.
	LoadTimeout time.Duration

	// Now is the clock for ages and expiry. The default is the system's monotonic clock.
	Now func() time.Time
	// Logger hears when the Log fails, recovers or starts afresh. The default discards.
	Logger *slog.Logger
}

// HotLevel gives a value that expires with at least Hits in the last minute Extra time.
type HotLevel struct {
	Hits  int
	Extra time.Duration
}

func (o Options) complete() (Options, error) {
	switch {
	case o.Shared != nil && o.Log == nil:
		return o, errors.New("tier: Shared needs a Log, because a shared cache alone cannot keep nodes fresh")
	case o.Snapshots && o.Log == nil:
		return o, errors.New("tier: Snapshots needs a Log")
	case o.MaxBytes < 0 || o.MaxLoads < 0 || min(o.ServeStale, o.TTL, o.ViewTTL, o.Slot, o.LoadTimeout) < 0:
		return o, errors.New("tier: sizes and durations in Options must not be negative")
	case slices.ContainsFunc(o.HotLevels, func(level HotLevel) bool { return level.Hits <= 0 || level.Extra <= 0 }),
		!slices.IsSortedFunc(o.HotLevels, func(a, b HotLevel) int { return a.Hits - b.Hits }):
		return o, errors.New("tier: HotLevels must be positive and in rising order")
	}
	o.MaxBytes = cmp.Or(o.MaxBytes, 64<<20)
	o.TTL = cmp.Or(o.TTL, time.Minute)
	o.ViewTTL = cmp.Or(o.ViewTTL, 15*time.Second)
	o.Slot = cmp.Or(o.Slot, time.Hour)
	o.MaxLoads = cmp.Or(o.MaxLoads, 16)
	o.LoadTimeout = cmp.Or(o.LoadTimeout, 3*time.Second)
	o.Logger = cmp.Or(o.Logger, slog.New(slog.DiscardHandler))
	if o.HotLevels == nil {
		o.HotLevels = []HotLevel{{50, 20 * time.Second}, {200, time.Minute}, {500, 2 * time.Minute}}
	}
	return o, nil
}

// longestTTL is the longest that a value stays in the shared tier without being stamped again.
func (o Options) longestTTL() time.Duration {
	var extra time.Duration
	for _, level := range o.HotLevels {
		extra = max(extra, level.Extra)
	}
	return o.TTL*3/2 + extra
}
