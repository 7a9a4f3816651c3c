package feed

import (
	"bytes"
	"strings"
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
	// templateCost is about how many compressions of a page take as long as making its template.
	templateCost = 16
)

// compressor keeps one gzipped copy of a cached page for each set of flags that is asked for. Until a
// page has settled, a template serves the viewers who have flags, and outlasts changes to its likes.
type compressor struct {
	copies *tier.Memo[copyKey, []byte]
	// templates are keyed by the serial of a layout.
	templates *tier.Memo[uint64, *gzipTemplate]
	texts     *tier.Memo[textKey, []byte]
	serials   atomic.Uint64
	workers   sync.Pool
}

type copyKey struct {
	serial uint64
	flags  flagSet
}

// textKey names a post's gzipped text. The hash alone won't do: it is not cryptographic, so an author
// could craft a text to be served in place of another's.
type textKey struct {
	post string
	hash uint64
}

type gzipWorker struct {
	writer *gzip.Writer
	// templateWriter is large, and so is made when it is first needed.
	templateWriter *gzip.Writer
	scratch        [32 << 10]byte
	packed         bytes.Buffer
}

func newCompressor(cache *tier.Cache) *compressor {
	c := &compressor{
		copies:    tier.NewMemo[copyKey, []byte](cache, "gzip"),
		templates: tier.NewMemo[uint64, *gzipTemplate](cache, "template"),
		texts:     tier.NewMemo[textKey, []byte](cache, "text"),
	}
	c.workers.New = func() any {
		writer, _ := gzip.NewWriterLevel(nil, gzipLevel) // It fails only for an unknown level.
		return &gzipWorker{writer: writer}
	}
	return c
}

// keepCopies marks a page as cached, so that its gzipped copies are worth keeping too.
func (c *compressor) keepCopies(p *page) { p.serial, p.built = c.serials.Add(1), time.Now() }

func (c *compressor) cached(answer *Answer) []byte {
	if answer.more != nil {
		return nil
	}
	packed, _ := c.copies.Cached(&answer.read.ctx, copyKey{answer.page.serial, answer.flags})
	return packed
}

func (c *compressor) appendGzip(dst []byte, answer *Answer) []byte {
	p := answer.page
	// A copy is smaller than a filled template, and quicker to send.
	keep := p.serial != 0 && answer.more == nil && (!answer.personal() || time.Since(p.built) > settledAge)
	// More kinds of reaction have counts and flags outside the slots.
	if !keep && p.layoutSerial != 0 && len(answer.read.reader.kinds) == 0 {
		if template := c.template(answer); template != nil {
			return template.fill(dst, answer)
		}
	}
	packed := c.pack(answer.Append)
	if keep {
		c.copies.Put(copyKey{p.serial, answer.flags}, packed, cap(packed), gzipTTL)
	}
	return append(dst, packed...)
}

// template returns one that fits the answer's page, or nil if it is not yet worth making.
func (c *compressor) template(answer *Answer) *gzipTemplate {
	p := answer.page
	if template, ok := c.templates.Cached(&answer.read.ctx, p.layoutSerial); ok && template.fits(p) {
		return template
	}
	if p.compressions.Add(1)%templateCost != 0 {
		return nil
	}
	worker := c.workers.Get().(*gzipWorker)
	defer c.workers.Put(worker)
	if worker.templateWriter == nil {
		worker.templateWriter, _ = gzip.NewWriterLevel(nil, templateLevel) // It fails only for an unknown level.
	}
	template := newGzipTemplate(p, worker.templateWriter)
	c.templates.Put(p.layoutSerial, template, template.size(), gzipTTL)
	return template
}

// Gzip compresses an answer that is not a page. Given the id of the post that it is about, it keeps
// the result for the next answer with that id and hash. The result must not be modified.
func (r *Reader) Gzip(answer []byte, postID string, hash uint64) []byte {
	c := r.compressor
	packed, ok := c.texts.Get(textKey{postID, hash})
	if ok {
		return packed
	}
	if packed = c.pack(func([]byte) []byte { return answer }); postID != "" {
		c.texts.Put(textKey{strings.Clone(postID), hash}, packed, len(postID)+cap(packed), gzipTTL)
	}
	return packed
}

// pack compresses what plain returns, which it may put in the scratch space that it is given.
func (c *compressor) pack(plain func(scratch []byte) []byte) []byte {
	worker := c.workers.Get().(*gzipWorker)
	defer c.workers.Put(worker)
	worker.packed.Reset()
	worker.writer.Reset(&worker.packed)
	// Writing to a buffer can't fail.
	_, _ = worker.writer.Write(plain(worker.scratch[:0]))
	_ = worker.writer.Close()
	return bytes.Clone(worker.packed.Bytes())
}
