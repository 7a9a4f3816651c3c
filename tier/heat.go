package tier

import (
	"math/rand/v2"
	"sync/atomic"
	"time"
)

const (
	heatSlices  = 6
	sliceLength = 10 * time.Second

	countBits = 24
	countMask = 1<<countBits - 1
	// Past exactHits in a slice, one hit in sampleRate is counted, so that cores don't fight over a hot key.
	exactHits  = 512
	sampleRate = 64
)

// instant is a time with its place in the sliding window, worked out once for many hits.
type instant struct {
	nanos int64
	slice uint32
	// lap tells this turn of the window from earlier ones. It is in the bits above the count.
	lap uint32
}

func instantAt(nanos int64) instant {
	slices := uint64(nanos) / uint64(sliceLength)
	return instant{nanos: nanos, slice: uint32(slices % heatSlices), lap: uint32(slices/heatSlices) << countBits}
}

// heat counts a key's hits over a sliding window. A race at the turn of a slice may lose a few.
type heat [heatSlices]atomic.Uint32

func (h *heat) hit(now instant) {
	slice := &h[now.slice]
	switch value := slice.Load(); {
	case value&^countMask != now.lap:
		slice.Store(now.lap | 1)
	case value&countMask < exactHits:
		slice.Add(1)
	case rand.Uint32()%sampleRate == 0 && value&countMask < countMask/2:
		slice.Add(sampleRate)
	}
}

func (h *heat) hits(now instant) int {
	total := 0
	for i := range h {
		total += h.hitsIn(i, now)
	}
	return total
}

// hitsIn is one slice's count, or zero if that is from before the window.
func (h *heat) hitsIn(slice int, now instant) int {
	lap := now.lap
	if uint32(slice) > now.slice {
		lap -= 1 << countBits
	}
	if value := h[slice].Load(); value&^countMask == lap {
		return int(value & countMask)
	}
	return 0
}

// raise makes the key at least as hot as another, slice by slice.
func (h *heat) raise(to *heat, now instant) {
	for i := range h {
		if to.hitsIn(i, now) > h.hitsIn(i, now) {
			h[i].Store(to[i].Load())
		}
	}
}

// level returns how many of the hot levels the hits reach, and the time that they earn.
func (o *Options) level(hits int) (level int, extra time.Duration) {
	for level < len(o.HotLevels) && hits >= o.HotLevels[level].Hits {
		extra = o.HotLevels[level].Extra
		level++
	}
	return level, extra
}
