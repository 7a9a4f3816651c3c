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

// Shared returns the JSON if the viewer's is everyone's, else nil. It must not be modified.
func (a *Answer) Shared() []byte {
	if a.flags != (flagSet{}) || a.more != nil {
		return nil
	}
	return a.page.json
}

// Append appends the viewer's JSON.
func (a *Answer) Append(dst []byte) []byte {
	copied := uint32(0)
	for i, word := range append(a.flags[:], a.more...) {
		for ; word != 0; word &= word - 1 {
			f := a.page.flags[i*64+bits.TrailingZeros64(word)]
			if dst, copied = append(dst, a.page.json[copied:f.at]...), f.at; f.kind == boolFlag {
				dst, copied = append(dst, "true"...), copied+uint32(len(flagOff))
				continue
			}
			if dst[len(dst)-1] != '[' {
				dst = append(dst, ',')
			}
			dst = appendText(dst, a.read.reader.kinds[f.kind].Name)
		}
	}
	return append(dst, a.page.json[copied:]...)
}

// Gzip returns the viewer's JSON compressed. It must not be modified.
func (a *Answer) Gzip() []byte { return a.read.reader.compressor.gzip(a) }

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
