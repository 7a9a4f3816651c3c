package api

import (
	"sync"
	"time"

	"github.com/tierfeed/tierfeed/internal/live"
	"github.com/tierfeed/tierfeed/internal/metrics"
	"github.com/tierfeed/tierfeed/internal/webhook"
	"github.com/tierfeed/tierfeed/tier"
)

const hotKeysShown = 20

// statsRoute is left out of the totals, so that watching a node doesn't add to its figures.
const statsRoute = "GET " + prefix + "admin/stats"

type statsOutput struct {
	Time          time.Time `json:"time"`
	UptimeSeconds float64   `json:"uptimeSeconds"`
	Demo          bool      `json:"demo"`
	metrics.Totals
	Loads      uint64 `json:"loads"`
	LoadsSaved uint64 `json:"loadsSaved"`
	LoadsShed  uint64 `json:"loadsShed"`
	Cache      struct {
		Bytes   int64 `json:"bytes"`
		Budget  int64 `json:"budget"`
		Entries int   `json:"entries"`
	} `json:"cache"`
	HotKeys []hotKeyOutput `json:"hotKeys"`
	Log     struct {
		Position  uint64  `json:"position"`
		LagMillis float64 `json:"lagMillis"`
	} `json:"log"`
	Redis    string           `json:"redis"`
	Database string           `json:"database"`
	Live     live.Stats       `json:"live"`
	Webhooks []webhook.Status `json:"webhooks"`
}

type hotKeyOutput struct {
	Key        string  `json:"key"`
	Hits       int     `json:"hits"`
	Level      int     `json:"level"`
	TTLSeconds float64 `json:"ttlSeconds"`
}

// hotKeys keeps the last search for the hottest keys, which looks at every entry of the cache.
type hotKeys struct {
	mu    sync.Mutex
	found []tier.HotKey
	until time.Time
}

// get searches a large cache again only after 5 s, so that a console which asks each second costs little.
func (h *hotKeys) get(search func(count int) []tier.HotKey, entries int, now time.Time) []tier.HotKey {
	const largeCache, life = 20_000, 5 * time.Second
	h.mu.Lock()
	defer h.mu.Unlock()
	if entries < largeCache || !now.Before(h.until) {
		h.found, h.until = search(hotKeysShown), now.Add(life)
	}
	return h.found
}

func (s *Server) stats(x *exchange) error {
	if err := s.refuseErased(x); err != nil {
		return err
	}
	cache := s.Cache.Stats()
	out := statsOutput{
		Time: time.Now().UTC(), UptimeSeconds: s.Uptime(time.Now()).Seconds(), Demo: s.Demo, Totals: s.requests.Totals(statsRoute),
		Loads: cache.Loads, LoadsSaved: cache.LoadsSaved, LoadsShed: cache.LoadsShed,
		Redis: "none", Database: upOrDown(!cache.LogDown), Live: s.Live.Stats(), Webhooks: s.Webhooks.Status(),
	}
	out.Cache.Bytes, out.Cache.Budget, out.Cache.Entries = cache.Bytes, cache.MaxBytes, cache.Entries
	out.Log.Position, out.Log.LagMillis = cache.Position.Seq, cache.Lag.Seconds()*1000
	for _, key := range s.hotKeys.get(s.Cache.HotKeys, cache.Entries, time.Now()) {
		out.HotKeys = append(out.HotKeys, hotKeyOutput{key.Key, key.Hits, key.Level, key.TTL.Seconds()})
	}
	if s.Redis != nil {
		out.Redis = upOrDown(s.Redis.Healthy())
	}
	err := s.sendValue(x, tier.FromMemory, out)
	// Watching the hits must not add to them.
	x.counted = false
	return err
}

func upOrDown(up bool) string {
	if up {
		return "up"
	}
	return "down"
}
