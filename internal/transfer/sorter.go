package transfer

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/tierfeed/tierfeed/internal/disk"
)

const (
	// runBytes is how much a sorter holds before it writes a sorted run to disk.
	runBytes = 16 << 20
	// itemBytes is the size of an item in memory.
	itemBytes = 32
	// On disk an item's data follows its group, key, line and size.
	headerSize = 1 + 8 + 8 + 4
	bufferSize = 256 << 10
)

// sortKey orders items by group, then key, then line.
type sortKey struct {
	group uint8
	key   int64
	line  inputLine
}

func (a sortKey) compare(b sortKey) int {
	switch {
	case a.group != b.group:
		return cmp.Compare(a.group, b.group)
	case a.key != b.key:
		return cmp.Compare(a.key, b.key)
	default:
		return cmp.Compare(a.line, b.line)
	}
}

// sorter sorts any amount of data in little memory, by merging runs kept in a temporary file.
type sorter struct {
	runBytes int
	file     *disk.Scratch
	// ends holds where each run ends in the file.
	ends  []int64
	items []item
	data  []byte
}

type item struct {
	sortKey
	start, size uint32
}

func (s *sorter) close() {
	if s.file != nil {
		_ = s.file.Close()
	}
}

func (s *sorter) add(key sortKey, data []byte) error {
	full := cmp.Or(s.runBytes, runBytes)
	if s.data == nil {
		s.data = make([]byte, 0, full) // Growing to this size would copy it several times over.
	}
	s.items = append(s.items, item{key, uint32(len(s.data)), uint32(len(data))})
	s.data = append(s.data, data...)
	if len(s.data)+len(s.items)*itemBytes < full {
		return nil
	}
	return s.spill()
}

func (s *sorter) spill() (err error) {
	if s.file == nil {
		if s.file, err = disk.NewScratch(); err != nil {
			return scratchError(err)
		}
	}
	slices.SortFunc(s.items, func(a, b item) int { return a.compare(b.sortKey) })
	// A failed write fails Flush too.
	out := bufio.NewWriterSize(s.file, bufferSize)
	for _, it := range s.items {
		header := append(out.AvailableBuffer(), it.group)
		header = binary.LittleEndian.AppendUint64(header, uint64(it.key))
		header = binary.LittleEndian.AppendUint64(header, uint64(it.line))
		_, _ = out.Write(binary.LittleEndian.AppendUint32(header, it.size))
		_, _ = out.Write(s.data[it.start:][:it.size])
	}
	if err := out.Flush(); err != nil {
		return scratchError(err)
	}
	end, err := s.file.Seek(0, io.SeekCurrent)
	s.ends, s.items, s.data = append(s.ends, end), s.items[:0], s.data[:0]
	return scratchError(err)
}

func scratchError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("sorting the input in the temporary folder, which TMPDIR names: %w", err)
}

// finish ends the adding, and gives back the memory that it took.
func (s *sorter) finish() error {
	err := s.spill()
	s.items, s.data = nil, nil
	return err
}
