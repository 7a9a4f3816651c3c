package api

import (
	"testing"
	"time"

	"github.com/tierfeed/tierfeed/tier"
)

func TestOnlyALargeCachesHotKeysAreReused(t *testing.T) {
	searches, start := 0, time.Now()
	search := func(int) []tier.HotKey {
		searches++
		return []tier.HotKey{{Hits: searches}}
	}
	var keys hotKeys
	for _, step := range []struct{ entries, second, search int }{{100, 0, 1}, {100, 0, 2}, {500_000, 4, 2}, {500_000, 5, 3}, {500_000, 6, 3}} {
		if got := keys.get(search, step.entries, start.Add(time.Duration(step.second)*time.Second))[0].Hits; got != step.search {
			t.Errorf("%+v gave the keys of search %d", step, got)
		}
	}
}
