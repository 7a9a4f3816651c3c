package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"slices"
)

// This file reads SQLite's pages and write-ahead log, as https://www.sqlite.org/fileformat2.html
// lays them out.
//
// secure_delete clears a row where it lies. But when SQLite rearranges a page it may leave old
// copies of rows in the unused gap in the middle, and those outlast the rows' deletion.

const (
	interiorIndex, interiorTable, leafIndex, leafTable = 2, 5, 10, 13

	walHeaderSize, frameHeaderSize = 32, 24
	framesAtOnce                   = 16
)

// leftovers returns the part of a page's gap that may hold old rows, or nil if it is clean. The
// database has this many pages, and pointer maps.
func leftovers(page []byte, number, pages int64) []byte {
	var header int
	switch page[0] {
	case interiorIndex, interiorTable:
		header = 12
	case leafIndex, leafTable:
		header = 8
	default:
		return nil
	}
	// Other pages start with a page's number, which in a huge database can start like a tree's page.
	if int64(page[0]) <= pages>>24 || isPointerMap(number, len(page)) {
		return nil
	}
	start := header + 2*int(binary.BigEndian.Uint16(page[3:]))
	end := int(binary.BigEndian.Uint16(page[5:])-1) + 1 // Zero stands for 65,536.
	if start > end || end > len(page) {
		return nil
	}
	// The offsets of removed rows are in most pages, and tell nothing. Text has no such low bytes.
	for start+2 <= end && page[start] < min(byte((len(page)-1)>>8)+1, ' ') {
		start += 2
	}
	if gap := page[start:end]; bytes.Count(gap, []byte{0}) < len(gap) {
		return gap
	}
	return nil
}

func isPointerMap(number int64, pageSize int) bool {
	nearest := number - (number-2)%int64(pageSize/5+1)
	if lockPage := int64(1<<30/pageSize + 1); nearest == lockPage {
		nearest++
	}
	return number == nearest
}

// clearLeftovers cleans every page of a database file that nothing has open.
func clearLeftovers(file *os.File, pageSize int) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	pages, buffer := info.Size()/int64(pageSize), make([]byte, 256*pageSize)
	for number := int64(1); number <= pages; {
		read, err := file.ReadAt(buffer, (number-1)*int64(pageSize))
		if err != nil && (read == 0 || !errors.Is(err, io.EOF)) {
			return err
		}
		for page := range slices.Chunk(buffer[:read], pageSize) {
			if gap := leftovers(page, number, pages); gap != nil {
				clear(gap)
				if _, err := file.WriteAt(page, (number-1)*int64(pageSize)); err != nil {
					return err
				}
			}
			number++
		}
	}
	return nil
}

// walReader follows the write-ahead log.
type walReader struct {
	file *os.File
	// salt changes when the log starts again from its beginning.
	salt [8]byte
	// next is the offset after the last commit that was read.
	next   int64
	frames []byte
}

// read hands use the pages that were written since the last call.
func (r *walReader) read(use func(number int64, page []byte)) error {
	var header [walHeaderSize]byte
	if _, err := r.file.ReadAt(header[:], 0); err != nil {
		return unlessEOF(err)
	}
	if salt := [8]byte(header[16:24]); salt != r.salt || r.next == 0 {
		r.salt, r.next = salt, walHeaderSize
	}
	size := frameHeaderSize + int(binary.BigEndian.Uint32(header[8:]))
	// Reads grow, so that a large commit takes few of them and a small one copies little.
	for offset, count := r.next, 2; ; count = min(2*count, framesAtOnce) {
		r.frames = slices.Grow(r.frames[:0], count*size)
		read, err := r.file.ReadAt(r.frames[:count*size], offset)
		for frame := range slices.Chunk(r.frames[:read-read%size], size) {
			if [8]byte(frame[8:16]) != r.salt {
				return nil
			}
			use(int64(binary.BigEndian.Uint32(frame)), frame[frameHeaderSize:])
			// Frames after the last commit may be undone and written over.
			if offset += int64(size); binary.BigEndian.Uint32(frame[4:]) != 0 {
				r.next = offset
			}
		}
		if err != nil {
			return unlessEOF(err)
		}
	}
}

func unlessEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
