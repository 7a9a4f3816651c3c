package imagemeta

import (
	"encoding/binary"
	"io"
	"slices"

	"github.com/tierfeed/tierfeed/internal/model"
)

const (
	riffHeaderSize = 12
	// The sizes of VP8X, of ANIM, and of what an ANMF chunk has before the chunks inside it.
	webpHeaderSize, webpAnimationSize, webpFrameSize = 10, 6, 16
	// The flags in VP8X.
	webpHasXMP, webpHasExif = 0x04, 0x08
)

// webp follows https://developers.google.com/speed/webp/docs/riff_container. A header gives the size
// and kinds of what comes after it, so a first pass that writes nothing finds those out.
func (f *filter) webp() {
	first := webpPass{filter: newFilter(io.Discard, f.file, f.strict)}
	first.image(0)
	second := webpPass{filter: f, ahead: newFilter(io.Discard, f.file, false), hasExif: first.hasExif}
	second.image(first.size)
	// An earlier pass may have failed to read what this one could.
	for _, earlier := range []*filter{first.filter, second.ahead} {
		if earlier.err != nil && !model.IsRefusal(earlier.err) {
			f.err = earlier.err
		}
	}
}

type webpPass struct {
	*filter
	// size is that of the chunks kept so far.
	size int64
	// ahead, in the second pass, goes through each frame first to find its new size.
	ahead            *filter
	hasExif          bool
	extended, pixels bool
	// width and height are those of the canvas, or of the frame that is being copied.
	width, height int64
}

// image copies the file, given the size of the chunks that it keeps.
func (p *webpPass) image(size int64) {
	end := 8 + int64(binary.LittleEndian.Uint32(p.take(riffHeaderSize)[4:]))
	p.write(append(riffHead("RIFF", 4+size), "WEBP"...))
	for first := true; p.at < end && p.err == nil; first = false {
		switch name, size := p.nextChunk(end); {
		case name == "VP8X" && first:
			p.header(size)
		case name == "VP8 ", name == "VP8L":
			p.require(!p.pixels, "it has more than one image")
			p.bitstream(name, size)
		case !p.extended:
			p.require(!first, "it starts with neither a header nor pixels")
			p.skip(padded(size))
		case name == "ICCP", name == "ALPH":
			p.keep(name, size)
		case name == "ANIM":
			p.require(size == webpAnimationSize, "ANIM has the wrong size")
			p.keep(name, size)
		case name == "ANMF":
			p.frame(size)
		case name == "EXIF":
			p.exif(size)
		default:
			p.skip(padded(size))
		}
	}
	p.require(p.pixels, "it has no pixels")
}

func (p *webpPass) nextChunk(end int64) (name string, size int64) {
	head := p.take(8)
	name, size = string(head[:4]), int64(binary.LittleEndian.Uint32(head[4:]))
	if p.at+size > end {
		p.malformed("a chunk has the wrong size")
	}
	return name, size
}

func (p *webpPass) header(size int64) {
	if size != webpHeaderSize {
		p.malformed("VP8X has the wrong size")
	}
	header := slices.Clone(p.take(webpHeaderSize))
	header[0] &^= webpHasXMP | webpHasExif
	if p.hasExif {
		header[0] |= webpHasExif
	}
	p.extended, p.width, p.height = true, 1+uint24At(header[4:]), 1+uint24At(header[7:])
	p.checkSize(p.width, p.height)
	p.begin("VP8X", webpHeaderSize)
	p.write(header)
}

func (p *webpPass) bitstream(name string, size int64) {
	var width, height int64
	if name == "VP8L" {
		start := p.peek(5)
		p.require(size > 5 && start[0] == 0x2f, "its pixels have no header")
		packed := int64(binary.LittleEndian.Uint32(start[1:]))
		width, height = 1+packed&0x3fff, 1+packed>>14&0x3fff
	} else {
		start := p.peek(10)
		p.require(size > 10 && string(start[3:6]) == "\x9d\x01\x2a", "its pixels have no header")
		width, height = uint16At(start[6:])&0x3fff, uint16At(start[8:])&0x3fff
	}
	p.checkSize(width, height)
	p.require(!p.extended || width == p.width && height == p.height, "its pixels are not of the size that its header gives")
	p.pixels = true
	p.keep(name, size)
}

func (p *webpPass) frame(size int64) {
	if size < webpFrameSize {
		p.malformed("ANMF has the wrong size")
	}
	if p.ahead != nil {
		measure := webpPass{filter: p.ahead}
		measure.skip(p.at - measure.at)
		measure.frame(size)
		p.write(riffHead("ANMF", measure.size-8))
	}
	start, header := p.at, p.peek(webpFrameSize)
	p.width, p.height, p.pixels = 1+uint24At(header[6:]), 1+uint24At(header[9:]), false
	p.size += 8 + webpFrameSize
	p.copy(webpFrameSize)
	for end := start + size; p.at < end && p.err == nil; {
		switch name, size := p.nextChunk(end); name {
		case "VP8 ", "VP8L":
			p.bitstream(name, size)
		case "ALPH":
			p.keep(name, size)
		default:
			p.skip(padded(size))
		}
	}
	p.require(p.pixels, "a frame has no pixels")
}

func (p *webpPass) exif(size int64) {
	exif := p.bareExif(size)
	p.skip(padded(size) - size)
	if exif != nil && p.err == nil {
		p.hasExif = true
		p.begin("EXIF", int64(len(exif)))
		p.write(exif)
	}
}

// keep copies the chunk whose head was just read.
func (p *webpPass) keep(name string, size int64) {
	p.begin(name, size)
	p.copy(padded(size))
}

func (p *webpPass) begin(name string, size int64) {
	if p.err == nil {
		p.size += 8 + padded(size)
		p.write(riffHead(name, size))
	}
}

func riffHead(name string, size int64) []byte {
	return binary.LittleEndian.AppendUint32([]byte(name), uint32(size))
}

func padded(size int64) int64 { return size + size&1 }

func uint24At(p []byte) int64 { return uint16At(p) | int64(p[2])<<16 }
