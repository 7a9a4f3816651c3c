// Package imagemeta takes the metadata out of PNG, JPEG, GIF and WebP files. It copies only the parts
// that are known to affect how an image looks, and never decodes pixels, so they stay as they were and
// memory does not depend on the file.
package imagemeta

import (
	"bytes"
	"cmp"
	"errors"
	"io"

	"github.com/tierfeed/tierfeed/internal/model"
)

// Strip writes the image without its metadata, and refuses one that is not well formed or has too many
// pixels. The result is never larger, and stripping it again changes nothing.
func Strip(w io.Writer, file *io.SectionReader) error {
	f := newFilter(w, file, true)
	f.run()
	return cmp.Or(f.out.Flush(), f.err)
}

// Salvage is Strip for an image that was never checked, and refuses none. It stops where it can't
// follow the file's structure, and then reports that pixels may have been left behind.
func Salvage(w io.Writer, file *io.SectionReader) (whole bool, err error) {
	f := newFilter(w, file, false)
	f.run()
	if model.IsRefusal(f.err) {
		return f.cutShort, f.out.Flush()
	}
	return f.err == nil, cmp.Or(f.out.Flush(), f.err)
}

func (f *filter) run() {
	switch start, err := f.in.Peek(riffHeaderSize); {
	case err != nil && !errors.Is(err, io.EOF):
		f.err = err
	case bytes.HasPrefix(start, []byte(pngSignature)):
		f.png()
	case bytes.HasPrefix(start, []byte("\xff\xd8\xff")):
		f.jpeg()
	case bytes.HasPrefix(start, []byte("GIF87a")), bytes.HasPrefix(start, []byte("GIF89a")):
		f.gif()
	case bytes.HasPrefix(start, []byte("RIFF")) && bytes.HasSuffix(start, []byte("WEBP")):
		f.webp()
	default:
		f.malformed("it is not a PNG, JPEG, GIF or WebP file")
	}
}
