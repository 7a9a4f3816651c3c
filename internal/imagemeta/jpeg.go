package imagemeta

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// The markers of ITU-T T.81, each of which follows a byte of 0xff.
const (
	markerSOF0, markerSOF15 = 0xc0, 0xcf // A frame's header, but for the three below.
	markerDHT, markerJPG    = 0xc4, 0xc8
	markerDAC               = 0xcc
	markerRST0, markerRST7  = 0xd0, 0xd7
	markerEOI, markerSOS    = 0xd9, 0xda
	markerDQT, markerDNL    = 0xdb, 0xdc
	markerDRI               = 0xdd
	markerAPP0, markerAPP15 = 0xe0, 0xef
	markerExif, markerICC   = markerAPP0 + 1, markerAPP0 + 2
	markerAdobe             = markerAPP0 + 14
	markerCOM               = 0xfe
)

// jpeg copies one image. What follows its end goes: phones put previews, depth maps and videos there.
func (f *filter) jpeg() {
	f.copy(2)
	var hasFrame, hasPixels, inScan bool
	for f.err == nil {
		marker := f.nextMarker(inScan)
		inScan = marker == markerSOS
		if marker == markerEOI {
			f.require(hasPixels, "it has no pixels")
			f.copy(2)
			return
		}
		size := int64(binary.BigEndian.Uint16(f.peek(4)[2:])) - 2
		switch {
		case size < 0:
			f.malformed("a segment has the wrong size")
		case marker >= markerAPP0 && marker <= markerAPP15, marker == markerCOM:
			f.skip(4)
			f.jpegExtra(marker, size)
			continue
		case marker == markerDHT, marker == markerDAC, marker == markerDQT, marker == markerDNL, marker == markerDRI:
		case marker == markerSOS:
			f.require(hasFrame, "its pixels come before their size")
			hasPixels = true
		case marker >= markerSOF0 && marker <= markerSOF15 && marker != markerJPG:
			frame := f.peek(4 + 6)[4:]
			f.require(!hasFrame && frame[5] > 0 && size == 6+3*int64(frame[5]), "its frame header is wrong or repeated")
			f.checkSize(int64(binary.BigEndian.Uint16(frame[3:])), int64(binary.BigEndian.Uint16(frame[1:])))
			hasFrame = true
		default:
			f.malformed("it has a marker that JPEG viewers don't know")
		}
		f.copy(4 + size)
	}
}

// nextMarker stops before the next segment. What comes first is pixels in a scan, and elsewhere
// padding, which some cameras write and viewers ignore.
func (f *filter) nextMarker(inScan bool) byte {
	for f.err == nil {
		ahead := f.buffered(bufferSize)
		if plain := bytes.IndexByte(ahead, 0xff); plain != 0 {
			if plain < 0 {
				plain = len(ahead)
			}
			f.pass(int64(plain), inScan)
			continue
		}
		switch marker := f.peek(2)[1]; {
		case marker == 0xff:
			f.skip(1)
		case marker == 0, marker >= markerRST0 && marker <= markerRST7:
			f.pass(2, inScan)
		default:
			return marker
		}
	}
	return 0
}

// jpegExtra moves past the data of an application's segment or a comment, and writes what of it
// affects colours, orientation or the shape of a pixel.
func (f *filter) jpegExtra(marker byte, size int64) {
	const jfifSize, adobeSize = 14, 12
	switch {
	case marker == markerAPP0 && size >= jfifSize && f.startsWith(size, "JFIF\x00"):
		// Its last two bytes are the size of a thumbnail.
		jfif := append(slices.Clone(f.peek(jfifSize-2)), 0, 0)
		f.skip(size)
		f.writeJPEGSegment(marker, jfif)
	case marker == markerExif && f.startsWith(size, exifPrefix):
		if exif := f.bareExif(size); exif != nil {
			f.writeJPEGSegment(marker, append([]byte(exifPrefix), exif...))
		}
	case marker == markerICC && f.startsWith(size, "ICC_PROFILE\x00"):
		f.write(jpegSegmentHead(marker, size))
		f.copy(size)
	case marker == markerAdobe && size >= adobeSize && f.startsWith(size, "Adobe"):
		adobe := slices.Clone(f.peek(adobeSize))
		f.skip(size)
		f.writeJPEGSegment(marker, adobe)
	default:
		f.skip(size)
	}
}

func (f *filter) writeJPEGSegment(marker byte, data []byte) {
	f.write(append(jpegSegmentHead(marker, int64(len(data))), data...))
}

func jpegSegmentHead(marker byte, size int64) []byte {
	return binary.BigEndian.AppendUint16([]byte{0xff, marker}, uint16(size+2))
}
