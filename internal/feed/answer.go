package feed

import (
	"math/bits"
	"strconv"
)

// flagSet has a bit for each of a page's first flags that is true. That is all of them, unless the
// site has more kinds of reaction: a batch has two for each post, and a page of comments one for each.
type flagSet [(2*MaxBatch + 63) / 64]uint64

// Answer is a page with one viewer's flags.
type Answer struct {
	page  *page
	flags flagSet
	// more goes on where flags ends. It is nil if none of those is true.
	more []uint64
	read *Read
}

// answer lays the viewer's reactions over a page.
func (r *Read) answer(p *page) (Answer, error) {
	answer := Answer{page: p, read: r}
	err := r.reactions.Match(&r.ctx, p.probe, answer.set)
	return answer, err
}

func (a *Answer) set(index int) {
	if index < 64*len(a.flags) {
		a.flags[index/64] |= 1 << (index % 64)
		return
	}
	if a.more == nil {
		a.more = make([]uint64, len(a.page.flags)/64)
	}
	a.more[index/64-len(a.flags)] |= 1 << (index % 64)
}

// personal reports whether the viewer's JSON differs from the page's.
func (a *Answer) personal() bool { return a.flags != (flagSet{}) || a.more != nil }

// setFlags yields the flags that are true for the viewer, in order.
func (a *Answer) setFlags(yield func(flag) bool) {
	for i, word := range append(a.flags[:], a.more...) {
		for ; word != 0; word &= word - 1 {
			if !yield(a.page.flags[i*64+bits.TrailingZeros64(word)]) {
				return
			}
		}
	}
}

// Cached returns the viewer's JSON in one of its two encodings if the cache holds those very bytes,
// else nil. They must not be modified.
func (a *Answer) Cached(gzip bool) []byte {
	switch {
	case gzip:
		return a.read.reader.compressor.cached(a)
	case a.personal():
		return nil
	}
	return a.page.json
}

// Append appends the viewer's JSON.
func (a *Answer) Append(dst []byte) []byte {
	copied := uint32(0)
	for f := range a.setFlags {
		if dst, copied = append(dst, a.page.json[copied:f.at]...), f.at; f.kind == boolFlag {
			dst, copied = append(dst, "true"...), copied+uint32(len(flagOff))
			continue
		}
		if dst[len(dst)-1] != '[' {
			dst = append(dst, ',')
		}
		dst = appendText(dst, a.read.reader.kinds[f.kind].Name)
	}
	return append(dst, a.page.json[copied:]...)
}

// AppendGzip appends the viewer's JSON, compressed. It may have spaces between its tokens.
func (a *Answer) AppendGzip(dst []byte) []byte { return a.read.reader.compressor.appendGzip(dst, a) }

// wordNames number the words of flags in a tag. The fullest page has 3,200 flags.
const wordNames = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

// AppendETag appends the quoted tag of the viewer's JSON in one of its two encodings.
func (a *Answer) AppendETag(dst []byte, gzip bool) []byte {
	dst = append(append(dst, '"'), a.page.hash...)
	for i, word := range append(a.flags[:], a.more...) {
		if word != 0 {
			dst = strconv.AppendUint(append(dst, '.', wordNames[i]), word, 32)
		}
	}
	if gzip {
		dst = append(dst, "-gz"...)
	}
	return append(dst, '"')
}
