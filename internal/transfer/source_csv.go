package transfer

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
)

// csvRows splits a table whose cells are put in quotes when they need it.
type csvRows struct {
	input *rowReader
	rows  *csv.Reader
	// written is the last row as it was written. It is valid until the next is read.
	written []byte
}

func newCSVRows(text io.Reader, separator rune, padded bool) *csvRows {
	input := &rowReader{text: text}
	return &csvRows{input: input, rows: newCSVReader(input, separator, padded)}
}

func newCSVReader(text io.Reader, separator rune, padded bool) *csv.Reader {
	rows := csv.NewReader(text)
	rows.Comma, rows.TrimLeadingSpace, rows.FieldsPerRecord, rows.ReuseRecord = separator, padded, -1, true
	return rows
}

func (c *csvRows) read() (cells []string, line int, err error) {
	start := c.rows.InputOffset()
	cells, err = c.rows.Read()
	if fault, ok := errors.AsType[*csv.ParseError](err); ok {
		return nil, fault.StartLine, fmt.Errorf(`%w; a cell that holds a " must be in quotes, with each " inside doubled`, fault.Err)
	}
	c.written = bytes.Trim(c.input.pending.Next(int(c.rows.InputOffset()-start)), "\n")
	line = c.input.lines + 1
	if len(cells) > 0 {
		line, _ = c.rows.FieldPos(0)
	}
	return cells, line, err
}

// rowReader bounds a row, so that a quote left open can't pull the whole file into memory. It also
// lets a lone carriage return end a row, as Excel's "CSV (Macintosh)" does.
type rowReader struct {
	text io.Reader
	// err is what ended the text.
	err error
	// pending is what was read and is not yet part of a finished row. Its last unsent bytes are still to be handed on.
	pending bytes.Buffer
	unsent  int
	lines   int
	last    byte
	quoted  bool
	// unixEnds is set while rows end in \n alone, which shows that a \r\n in a cell is the text's own.
	unixEnds bool
}

func (r *rowReader) Read(buffer []byte) (int, error) {
	if r.unsent == 0 && r.err == nil {
		if r.pending.Len() > maxLineBytes {
			return 0, fmt.Errorf("%w; is a quote left open?", errLongLine)
		}
		var n int
		n, r.err = r.text.Read(buffer)
		r.take(buffer[:n])
	}
	if r.unsent == 0 {
		return 0, r.err
	}
	n := copy(buffer, r.pending.Bytes()[r.pending.Len()-r.unsent:])
	r.unsent -= n
	return n, nil
}

func (r *rowReader) take(text []byte) {
	r.pending.Grow(len(text))
	kept := r.pending.AvailableBuffer()
	for _, c := range text {
		endsCRLF := r.last == '\r' && c == '\n'
		r.last, r.quoted = c, r.quoted != (c == '"')
		switch {
		case r.quoted && endsCRLF && r.unixEnds:
			kept = append(kept, '\r', c) // encoding/csv drops one \r before each \n.
		case r.quoted || c != '\r' && c != '\n':
			kept = append(kept, c)
		case !endsCRLF:
			kept, r.unixEnds = append(kept, '\n'), c == '\n'
		}
	}
	r.lines += bytes.Count(kept, []byte("\n"))
	r.pending.Write(kept)
	r.unsent = len(kept)
}
