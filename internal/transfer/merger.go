package transfer

import (
	"bufio"
	"container/heap"
	"encoding/binary"
	"errors"
	"io"
	"slices"
)

// mergeBytes is shared among the runs' read buffers.
const mergeBytes = 8 << 20

// merger reads a sorter's items in order.
type merger struct {
	// key and data are the present item's. The data is valid until advance.
	key  sortKey
	data []byte
	// done is set after the last item, or with err.
	done bool
	err  error

	open runs
}

// merge returns a merger that is at the first of the items that were added before finish.
func (s *sorter) merge() *merger {
	m := &merger{}
	var start int64
	for _, end := range s.ends {
		if end > start {
			buffer := min(max(mergeBytes/len(s.ends), 4<<10), bufferSize)
			r := &run{input: bufio.NewReaderSize(io.NewSectionReader(s.file, start, end-start), buffer)}
			if err := r.readHeader(); err != nil {
				return &merger{done: true, err: scratchError(err)}
			}
			m.open = append(m.open, r)
		}
		start = end
	}
	heap.Init(&m.open)
	m.advance()
	return m
}

func (m *merger) advance() {
	if m.done = len(m.open) == 0; m.done {
		return
	}
	first := m.open[0]
	m.key, m.data = first.next, slices.Grow(m.data[:0], first.size)[:first.size]
	if _, err := io.ReadFull(first.input, m.data); err != nil {
		m.done, m.err = true, scratchError(err)
		return
	}
	switch err := first.readHeader(); {
	case err == nil:
		heap.Fix(&m.open, 0)
	case errors.Is(err, io.EOF):
		heap.Pop(&m.open)
	default:
		m.done, m.err = true, scratchError(err)
	}
}

// run is a sorted stretch of the file, read up to the data of its next item.
type run struct {
	input  *bufio.Reader
	header [headerSize]byte
	next   sortKey
	size   int
}

func (r *run) readHeader() error {
	if _, err := io.ReadFull(r.input, r.header[:]); err != nil {
		return err
	}
	r.next = sortKey{r.header[0], int64(binary.LittleEndian.Uint64(r.header[1:])), inputLine(binary.LittleEndian.Uint64(r.header[9:]))}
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
