package imagemeta

import (
	"bufio"
	"errors"
	"io"

	"github.com/tierfeed/tierfeed/internal/model"
)

// bufferSize is also the most that can be peeked at.
const bufferSize = 32 << 10

// filter moves through a file once. After its first error it reads zeros and writes nothing, so the
// code for each format checks for one only where it loops.
type filter struct {
	file *io.SectionReader
	in   *bufio.Reader
	out  *bufio.Writer
	// at is the offset in the file of the next byte.
	at     int64
	strict bool
	// sawExif is set after the first EXIF block, which is the one that viewers obey.
	sawExif bool

	err error
	// cutShort says that the error is only the file's early end, with nothing skipped to reach it.
	cutShort bool
	zeros    [32]byte
}

func newFilter(w io.Writer, file *io.SectionReader, strict bool) *filter {
	return &filter{
		file: file, strict: strict,
		in:  bufio.NewReaderSize(io.NewSectionReader(file, 0, file.Size()), bufferSize),
		out: bufio.NewWriterSize(w, bufferSize),
	}
}

// malformed stops at something that can't be followed.
func (f *filter) malformed(why string) {
	if f.err == nil {
		f.err = model.Refuse(model.ReasonBadImage, "the image is not well formed: %s", why)
	}
}

// require refuses a flaw in a new image that a stored one may keep.
func (f *filter) require(ok bool, why string) {
	if !ok && f.strict {
		f.malformed(why)
	}
}

func (f *filter) checkSize(width, height int64) {
	f.require(width > 0 && height > 0, "its width or height is zero")
	if f.strict && f.err == nil && width > model.MaxImagePixels/height {
		f.err = model.PastLimit(model.ReasonTooManyPixels, "", model.MaxImagePixels,
			"the image is %d × %d, which is more than 150 million pixels", width, height)
	}
}

func (f *filter) readFailed(err error) {
	f.err = err
	if errors.Is(err, io.EOF) {
		f.err, f.cutShort = nil, true
		f.malformed("it is cut short")
	}
}

// peek returns the next n bytes, at most 32, which are good until the filter next reads.
func (f *filter) peek(n int) []byte {
	if f.err == nil {
		next, err := f.in.Peek(n)
		if err == nil {
			return next
		}
		f.readFailed(err)
	}
	return f.zeros[:n]
}

// startsWith reports whether the part of this size that comes next has the prefix.
func (f *filter) startsWith(size int64, prefix string) bool {
	return size >= int64(len(prefix)) && string(f.peek(len(prefix))) == prefix
}

// take is peek, and moves on.
func (f *filter) take(n int) []byte {
	next := f.peek(n)
	f.skip(int64(n))
	return next
}

// buffered returns up to limit of the next bytes, and at least one unless it fails.
func (f *filter) buffered(limit int64) []byte {
	f.peek(1)
	if f.err != nil {
		return nil
	}
	next, _ := f.in.Peek(int(min(limit, int64(f.in.Buffered()))))
	return next
}

func (f *filter) skip(n int64) {
	if f.err != nil {
		return
	}
	if n > f.file.Size()-f.at {
		f.malformed("it is cut short")
		return
	}
	skipped, err := f.in.Discard(int(n))
	f.at += int64(skipped)
	if err != nil {
		f.readFailed(err)
	}
}

// write leaves its error to the final flush.
func (f *filter) write(p []byte) {
	if f.err == nil {
		_, _ = f.out.Write(p)
	}
}

func (f *filter) copy(n int64) {
	for n > 0 && f.err == nil {
		piece := f.buffered(n)
		f.write(piece)
		f.skip(int64(len(piece)))
		n -= int64(len(piece))
	}
}

// pass copies n bytes or skips them.
func (f *filter) pass(n int64, keep bool) {
	if keep {
		f.copy(n)
	} else {
		f.skip(n)
	}
}
