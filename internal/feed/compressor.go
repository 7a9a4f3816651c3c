package feed

import (
	"bytes"
	"sync"
	"sync/atomic"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/tierfeed/tierfeed/tier"
)

const (
	gzipLevel = 3
	// gzipTTL only frees memory: a changed page has another serial, and so other copies.
	gzipTTL = time.Minute
	// settledAge is when a page starts to keep personal copies. Those of a page that changes more
	// often would be outdated before their viewers came back, and only push other things out.
	settledAge = 500 * time.Millisecond
)

// compressor keeps one gzipped copy of a cached page for each set of flags that is asked for.
type compressor struct {
	copies  *tier.Memo[copyKey, []byte]
	serials atomic.Uint64
	workers sync.Pool
}

type copyKey struct {
	serial uint64
	flags  flagSet
}

type gzipWorker struct {
	writer *gzip.Writer
	plain  []byte
	packed bytes.Buffer
}

func newCompressor(cache *tier.Cache) *compressor {
	c := &compressor{copies: tier.NewMemo[copyKey, []byte](cache, "gzip")}
	c.workers.New = func() any {
		writer, _ := gzip.NewWriterLevel(nil, gzipLevel) // It fails only for an unknown level.
		return &gzipWorker{writer: writer}
	}
	return c
}

// keepCopies marks a page as one that will be asked for again.
func (c *compressor) keepCopies(p *page) { p.serial, p.built = c.serials.Add(1), time.Now() }

func (c *compressor) gzip(answer *Answer) []byte {
	key := copyKey{answer.page.serial, answer.flags}
	if packed, ok := c.copies.Get(key); ok {
		return packed
	}
	worker := c.workers.Get().(*gzipWorker)
	defer c.workers.Put(worker)
	worker.plain = answer.Append(worker.plain[:0])
	worker.packed.Reset()
	worker.writer.Reset(&worker.packed)
	// Writing to a buffer can't fail.
	_, _ = worker.writer.Write(worker.plain)
	_ = worker.writer.Close()
	packed := bytes.Clone(worker.packed.Bytes())
	if key.serial != 0 && (answer.Shared() != nil || time.Since(answer.page.built) > settledAge) {
		c.copies.Put(key, packed, cap(packed), gzipTTL)
	}
	return packed
}
