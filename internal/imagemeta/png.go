package imagemeta

import (
	"encoding/binary"
	"hash/crc32"
	"math/bits"
)

const (
	pngSignature = "\x89PNG\r\n\x1a\n"
	// The colour type that needs a palette.
	pngIndexed = 3
)

// png follows https://www.w3.org/TR/png-3/. A chunk is a length, a name, data and a checksum.
func (f *filter) png() {
	f.copy(int64(len(pngSignature)))
	var needsPalette, hasPixels bool
	for first := true; f.err == nil; first = false {
		head := [8]byte(f.peek(8))
		size, name := int64(binary.BigEndian.Uint32(head[:])), string(head[4:])
		f.require(first == (name == "IHDR"), "IHDR must be its first chunk, and come once")
		switch name {
		case "IHDR":
			f.require(size == 13, "IHDR has the wrong size")
			needsPalette = f.checkPNGHeader(f.peek(8 + 13)[8:])
		case "PLTE":
			f.require(size%3 == 0 && size > 0 && size <= 3*256, "its palette has the wrong size")
			needsPalette = false
		case "IDAT":
			f.require(!needsPalette, "it has no palette")
			hasPixels = hasPixels || size > 0
		case "fcTL":
			f.require(size == 26, "fcTL has the wrong size")
			frame := f.peek(8 + 12)[8+4:]
			f.checkSize(int64(binary.BigEndian.Uint32(frame)), int64(binary.BigEndian.Uint32(frame[4:])))
		case "IEND":
			f.require(hasPixels, "it has no pixels")
			f.skip(8 + size + 4)
			f.writePNGChunk(name, nil)
			return
		case "acTL", "fdAT", "tRNS", "bKGD", "pHYs", "iCCP", "sRGB", "gAMA", "cHRM", "sBIT", "cICP", "mDCV", "cLLI":
		case "eXIf":
			f.skip(8)
			exif := f.bareExif(size)
			f.skip(4)
			if exif != nil {
				f.writePNGChunk(name, exif)
			}
			continue
		default:
			if name[0] < 'a' || name[0] > 'z' {
				f.malformed("it needs a chunk that PNG doesn't define")
			}
			f.skip(8 + size + 4)
			continue
		}
		f.copyPNGChunk(size)
	}
}

func (f *filter) checkPNGHeader(header []byte) (needsPalette bool) {
	depth, colour := header[8], header[9]
	depths := map[byte]byte{0: 1 | 2 | 4 | 8 | 16, 2: 8 | 16, pngIndexed: 1 | 2 | 4 | 8, 4: 8 | 16, 6: 8 | 16}[colour]
	f.require(bits.OnesCount8(depth) == 1 && depth&depths != 0 && header[10] == 0 && header[11] == 0 && header[12] <= 1,
		"IHDR names a format that PNG doesn't define")
	f.checkSize(int64(binary.BigEndian.Uint32(header)), int64(binary.BigEndian.Uint32(header[4:])))
	return colour == pngIndexed
}

func (f *filter) copyPNGChunk(size int64) {
	f.copy(4)
	var sum uint32
	for left := 4 + size; left > 0 && f.err == nil; {
		piece := f.buffered(left)
		sum, left = crc32.Update(sum, crc32.IEEETable, piece), left-int64(len(piece))
		f.copy(int64(len(piece)))
	}
	f.require(binary.BigEndian.Uint32(f.peek(4)) == sum, "a checksum is wrong")
	f.copy(4)
}

func (f *filter) writePNGChunk(name string, data []byte) {
	chunk := append(append(binary.BigEndian.AppendUint32(nil, uint32(len(data))), name...), data...)
	f.write(binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:])))
}
