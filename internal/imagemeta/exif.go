package imagemeta

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
)

const (
	exifPrefix     = "Exif\x00\x00"
	orientationTag = 0x0112
	shortType      = 3
	exifEntrySize  = 12
	// bareExifSize is that of a header and a directory with one entry.
	bareExifSize = 26
)

// bareExif moves past an EXIF block of this size, and returns one that holds only its orientation.
// That is nil for an upright image, and for a block that viewers would ignore.
func (f *filter) bareExif(size int64) []byte {
	if f.startsWith(size, exifPrefix) {
		f.skip(int64(len(exifPrefix)))
		size -= int64(len(exifPrefix))
	}
	start, first := f.at, !f.sawExif
	f.sawExif = true
	f.skip(size)
	if f.err != nil || !first || size < bareExifSize {
		return nil
	}
	orientation, err := readOrientation(io.NewSectionReader(f.file, start, size))
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		f.err = err
	}
	if orientation < 2 || orientation > 8 {
		return nil
	}
	return []byte{
		'M', 'M', 0, 42, 0, 0, 0, 8, // Big-endian, with the directory next.
		0, 1, // One entry.
		orientationTag >> 8, orientationTag & 0xff, 0, shortType, 0, 0, 0, 1, 0, byte(orientation), 0, 0,
		0, 0, 0, 0, // No further directory.
	}
}

// readOrientation searches the first directory of a TIFF structure. It returns 0 if the tag is not there.
func readOrientation(tiff *io.SectionReader) (uint16, error) {
	var entry [exifEntrySize]byte
	if _, err := tiff.ReadAt(entry[:8], 0); err != nil {
		return 0, err
	}
	var order binary.ByteOrder
	switch string(entry[:4]) {
	case "II*\x00":
		order = binary.LittleEndian
	case "MM\x00*":
		order = binary.BigEndian
	default:
		return 0, nil
	}
	directory := bufio.NewReader(io.NewSectionReader(tiff, int64(order.Uint32(entry[4:])), tiff.Size()))
	if _, err := io.ReadFull(directory, entry[:2]); err != nil {
		return 0, err
	}
	for range order.Uint16(entry[:]) {
		if _, err := io.ReadFull(directory, entry[:]); err != nil {
			return 0, err
		}
		if order.Uint16(entry[:]) == orientationTag && order.Uint16(entry[2:]) == shortType {
			return order.Uint16(entry[8:]), nil
		}
	}
	return 0, nil
}
