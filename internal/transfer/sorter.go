package transfer

import (
	"bufio"
	"cmp"
	"container/heap"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/tierfeed/tierfeed/internal/disk"
)

const (
	// runBytes is how much a sorter holds before it writes a sorted run to disk.
	runBytes = 16 << 20
	// mergeBytes is shared among the runs' read buffers.
	mergeBytes = 8 << 20
	headerSize = 1 + 8 + 8 + 4
)

// sortKey orders items by group, then key, then place.
type sortKey struct {
	group uint8
	key   int64
	place place
}

func (a sortKey) compare(b sortKey) int {
	switch {
	case a.group != b.group:
		return cmp.Compare(a.group, b.group)
	case a.key != b.key:
		return cmp.Compare(a.key, b.key)
	default:
		return cmp.Compare(a.place, b.place)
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
	s.items = append(s.items, item{key, uint32(len(s.data)), uint32(len(data))})
	s.data = append(s.data, data...)
	if len(s.data)+len(s.items)*32 < cmp.Or(s.runBytes, runBytes) {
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
	out := bufio.NewWriterSize(s.file, 256<<10)
	for _, it := range s.items {
		header := append(out.AvailableBuffer(), it.group)
		header = binary.LittleEndian.AppendUint64(header, uint64(it.key))
		header = binary.LittleEndian.AppendUint64(header, uint64(it.place))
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

// seal ends the adding, and gives back the memory that it took.
func (s *sorter) seal() error {
	err := s.spill()
	s.items, s.data = nil, nil
	return err
}

// each visits what was added before seal, in order. The data is valid only during the visit.
func (s *sorter) each(visit func(key sortKey, data []byte) error) error {
	var open runs
	var start int64
	for _, end := range s.ends {
		if end > start {
			r := &run{input: bufio.NewReaderSize(io.NewSectionReader(s.file, start, end-start), min(max(mergeBytes/len(s.ends), 4<<10), 256<<10))}
			if err := r.advance(); err != nil {
				return scratchError(err)
			}
			open = append(open, r)
		}
		start = end
	}
	heap.Init(&open)
	var data []byte
	for len(open) > 0 {
		first := open[0]
		data = slices.Grow(data[:0], first.size)[:first.size]
		if _, err := io.ReadFull(first.input, data); err != nil {
			return scratchError(err)
		}
		if err := visit(first.next, data); err != nil {
			return err
		}
		switch err := first.advance(); {
		case err == nil:
			heap.Fix(&open, 0)
		case errors.Is(err, io.EOF):
			heap.Pop(&open)
		default:
			return scratchError(err)
		}
	}
	return nil
}

// run is a sorted stretch of the file, read up to the data of its next item.
type run struct {
	input  *bufio.Reader
	header [headerSize]byte
	next   sortKey
	size   int
}

func (r *run) advance() error {
	if _, err := io.ReadFull(r.input, r.header[:]); err != nil {
		return err
	}
	r.next = sortKey{r.header[0], int64(binary.LittleEndian.Uint64(r.header[1:])), place(binary.LittleEndian.Uint64(r.header[9:]))}
	r.size = int(binary.LittleEndian.Uint32(r.header[17:]))
	return nil
}

// runs is a heap, by next key.
type runs []*run

func (h runs) Len() int           { return len(h) }
func (h runs) Less(i, j int) bool { return h[i].next.compare(h[j].next) < 0 }
func (h runs) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *runs) Push(r any)        { *h = append(*h, r.(*run)) }

func (h *runs) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
