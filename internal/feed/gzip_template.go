package feed

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"sync/atomic"
	"unsafe"

	"github.com/klauspost/compress/gzip"
)

const (
	// templateLevel is the lowest at which the compressor still refers back across a short flush.
	templateLevel = 7
	// flagOn is as long as flagOff.
	flagOn = "true "
	// spareDigits lets a count grow before the template must be made again.
	spareDigits = 1
	// The trailer of a gzip stream is a checksum and a length.
	gzipTrailerSize = 8
)

// A gzipTemplate is a gzipped page with an uncompressed slot for each item's likes and flags. Filling
// it takes about a microsecond, where compressing takes fifty. Spaces pad what is short for its slot.
type gzipTemplate struct {
	// packed lacks its trailer, and plain is what it unpacks to.
	packed, plain []byte
	slots         []slot
	// fitted is the serial of the last page that was found to fit.
	fitted atomic.Uint64
}

// A slot has an offset in each of the template's forms.
type slot struct{ packed, plain, width int }

func newGzipTemplate(p *page, writer *gzip.Writer) *gzipTemplate {
	t := &gzipTemplate{plain: make([]byte, 0, len(p.json)+spareDigits*len(p.changing)), slots: make([]slot, 0, len(p.changing))}
	var packed bytes.Buffer
	writer.Reset(&packed)
	// Writing to a buffer can't fail.
	deflate := func(text []byte) {
		t.plain = append(t.plain, text...)
		_, _ = writer.Write(text)
		_ = writer.Flush()
	}
	copied := uint32(0)
	for _, changing := range p.changing {
		deflate(p.json[copied:changing.from])
		s := slot{packed: packed.Len(), plain: len(t.plain), width: int(changing.to-changing.from) + spareDigits}
		// The compressor is given zeros for the slot. JSON has none, so nothing later refers to them.
		zeros := make([]byte, s.width)
		deflate(zeros)
		// A flush ends in an empty stored block, whose last four bytes are its length and that inverted.
		packed.Truncate(s.packed - 4)
		packed.Write(binary.LittleEndian.AppendUint32(nil, uint32(s.width)|^uint32(s.width)<<16))
		packed.Write(zeros)
		t.slots, copied = append(t.slots, s), changing.to
	}
	deflate(p.json[copied:])
	_ = writer.Close()
	t.packed = bytes.Clone(packed.Bytes()[:packed.Len()-gzipTrailerSize])
	return t
}

func (t *gzipTemplate) size() int {
	return int(unsafe.Sizeof(*t)) + cap(t.packed) + cap(t.plain) + cap(t.slots)*int(unsafe.Sizeof(slot{}))
}

// fits reports whether a page differs from the template's only in the slots, and they have room for it.
func (t *gzipTemplate) fits(p *page) bool {
	if t.fitted.Load() == p.serial {
		return true
	}
	if len(p.changing) != len(t.slots) {
		return false
	}
	theirs, ours := uint32(0), 0
	for i, s := range t.slots {
		changing := p.changing[i]
		if int(changing.to-changing.from) > s.width || !bytes.Equal(p.json[theirs:changing.from], t.plain[ours:s.plain]) {
			return false
		}
		theirs, ours = changing.to, s.plain+s.width
	}
	if !bytes.Equal(p.json[theirs:], t.plain[ours:]) {
		return false
	}
	t.fitted.Store(p.serial)
	return true
}

// fill appends the gzipped answer, whose page must fit and have only boolFlags.
func (t *gzipTemplate) fill(dst []byte, answer *Answer) []byte {
	start, p := len(dst), answer.page
	// The plain text is needed only for its checksum.
	dst = append(append(dst, t.packed...), t.plain...)
	packed, plain := dst[start:][:len(t.packed)], dst[start+len(t.packed):]
	for i, s := range t.slots {
		text := plain[s.plain:][:s.width]
		for n := copy(text, p.json[p.changing[i].from:p.changing[i].to]); n < len(text); n++ {
			text[n] = ' '
		}
	}
	i := 0
	for f := range answer.setFlags {
		for p.changing[i].to <= f.at {
			i++
		}
		copy(plain[t.slots[i].plain+int(f.at-p.changing[i].from):], flagOn)
	}
	for _, s := range t.slots {
		copy(packed[s.packed:], plain[s.plain:][:s.width])
	}
	dst = binary.LittleEndian.AppendUint32(dst[:start+len(packed)], crc32.ChecksumIEEE(plain))
	return binary.LittleEndian.AppendUint32(dst, uint32(len(plain)))
}
