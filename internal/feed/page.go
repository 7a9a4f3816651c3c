package feed

import (
	"strconv"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/cespare/xxhash/v2"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/tier"
)

const (
	// flagOff is how liked and faved stand in a page, until a viewer's are laid over it.
	flagOff = "false"
	// itemOverhead is room for what an item holds beside its fragments.
	itemOverhead = 240
	// pageOverhead is room for the text around the items.
	pageOverhead = 64
)

// page is an answer as an anonymous reader gets it, and where in it a viewer's flags go.
type page struct {
	json []byte
	// flags are in the order of the probe's bits.
	flags []flag
	probe *tier.Probe
	// changing has, for each item, the text from its count of likes to the end of its last boolFlag.
	changing []span
	// hash is of json, and so the same on every node.
	hash string
	// serial names a cached page in the keys of its gzipped copies. It is zero if the page isn't cached.
	serial uint64
	built  time.Time
	// compressions counts those that a gzip template would have saved.
	compressions atomic.Int32
	sharing
}

type span struct{ from, to uint32 }

// flag is a place in a page that depends on one of the viewer's reactions.
type flag struct {
	at uint32
	// kind is boolFlag where a flagOff stands. Else it is an index into the reader's kinds, whose name goes into an array.
	kind int32
}

const boolFlag = -1

// item is the fragments of one post on a page.
type item struct {
	card   *card
	author *author
	status string
	// space is the id of its space, or empty.
	space string
	// coverQuery signs the cover's address, if that needs it.
	coverQuery string
}

// pageWriter splices fragments into a page.
type pageWriter struct {
	json     []byte
	flags    []flag
	changing []span
	kinds    []model.Kind
	bits     []uint64
}

func newPageWriter(kinds []model.Kind, items []item, extra int) *pageWriter {
	size := pageOverhead + extra
	for _, it := range items {
		size += itemOverhead + len(it.card.Members) + len(it.card.Cover) + len(it.coverQuery) + len(it.author.Members) + len(it.author.Tags)
	}
	return &pageWriter{
		json: make([]byte, 0, size), kinds: kinds,
		flags: make([]flag, 0, 2*len(items)), bits: make([]uint64, 0, 2*len(items)), changing: make([]span, 0, len(items)),
	}
}

func (w *pageWriter) write(pieces ...string) {
	for _, piece := range pieces {
		w.json = append(w.json, piece...)
	}
}

// post opens a post's object and writes what an item and a detail have in common.
func (w *pageWriter) post(it item, counts model.Counts) {
	w.write("{", it.card.Members, ",", it.author.Members, `,"status":"`, it.status, `","likeCount":`)
	likes := len(w.json)
	w.json = strconv.AppendUint(w.json, uint64(counts.Likes), 10)
	w.json = strconv.AppendUint(append(w.json, `,"favoriteCount":`...), uint64(counts.Favs), 10)
	w.flag(`,"liked":`, model.Like.Bit(it.card.Num))
	w.flag(`,"faved":`, model.Fav.Bit(it.card.Num))
	w.changesFrom(likes)
	w.json = appendTextOrNull(append(w.json, `,"space":`...), it.space)
	w.json = strconv.AppendUint(append(w.json, `,"commentCount":`...), uint64(counts.Comments), 10)
	if w.write(`,"activityTime":`); counts.Active > it.card.Access.PublishTime && !it.card.Access.Draft {
		w.json = appendTimeOrNull(w.json, counts.Active)
	} else {
		w.write(it.card.Published)
	}
	w.reactions(it.card.Num, counts)
}

// reactions writes the members that a site has if it offers more kinds. Nobody holds a reaction to number zero.
func (w *pageWriter) reactions(num int64, counts model.Counts) {
	if len(w.kinds) == 0 {
		return
	}
	before := `,"reactions":{`
	for _, kind := range w.kinds {
		w.json = append(appendText(append(w.json, before...), kind.Name), ':')
		w.json, before = strconv.AppendUint(w.json, uint64(counts.Of(kind.Reaction)), 10), ","
	}
	w.write(`},"myReactions":[`)
	for i, kind := range w.kinds {
		w.flags, w.bits = append(w.flags, flag{uint32(len(w.json)), int32(i)}), append(w.bits, kind.Bit(num))
	}
	w.write("]")
}

// signed writes JSON text with the query, if there is one, added to the addresses that end at these offsets.
func (w *pageWriter) signed(text, query string, ends ...int) {
	written := 0
	if query != "" {
		for _, end := range ends {
			w.write(text[written:end], "?", query)
			written = end
		}
	}
	w.write(text[written:])
}

func (w *pageWriter) flag(name string, bit uint64) {
	w.write(name)
	w.flags, w.bits = append(w.flags, flag{uint32(len(w.json)), boolFlag}), append(w.bits, bit)
	w.write(flagOff)
}

func (w *pageWriter) changesFrom(from int) {
	w.changing = append(w.changing, span{uint32(from), uint32(len(w.json))})
}

func (w *pageWriter) finish() *page {
	w.write("}")
	return &page{json: w.json, flags: w.flags, changing: w.changing, probe: tier.NewProbe(w.bits), hash: hashOf(w.json)}
}

func hashOf(json []byte) string { return strconv.FormatUint(xxhash.Sum64(json), 36) }

func (p *page) size() int {
	return int(unsafe.Sizeof(*p)) + len(p.hash) + p.keyText + cap(p.json) + 8*cap(p.flags) + 8*cap(p.changing) + p.probe.Size()
}
