package transfer

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"

	"github.com/tierfeed/tierfeed/internal/store"
)

// unnamed stands for a column without a name, as a separator at the end of each row makes.
const unnamed = ignored + 1

const quoteSeparators = "a cell that holds the separator or a line break must be in quotes"

// csvSource reads posts from a table.
type csvSource struct {
	names *naming
	input *rowReader
	rows  *csv.Reader
	// above is the number of lines before the header.
	above int
	// columns is nil until the header has been read.
	columns []field
}

// newCSVSource looks in head, the start of the text, for the header, which also shows the separator.
func newCSVSource(text io.Reader, head []byte, names *naming) (source, error) {
	// Every line end becomes \n, and each line keeps its length.
	head = bytes.ReplaceAll(head, []byte("\r\n"), []byte(" \n"))
	head = bytes.ReplaceAll(head, []byte("\r"), []byte("\n"))
	offset, above := 0, 0
	for line := range bytes.Lines(head) {
		for _, separator := range ",;\t" {
			// Spaces after separators are padding only in a file whose header has them too.
			padded := separator != '\t' && bytes.Contains(bytes.TrimSpace(line), []byte{byte(separator), ' '})
			if cells, _ := newRows(bytes.NewReader(bytes.TrimRight(line, " \n")), separator, padded).Read(); isHeader(cells, names) {
				_, err := io.CopyN(io.Discard, text, int64(offset))
				input := &rowReader{text: text}
				return &csvSource{names: names, input: input, rows: newRows(input, separator, padded), above: above}, err
			}
		}
		offset, above = offset+len(line), above+1
	}
	if bytes.IndexByte(head, 0) >= 0 {
		return nil, errors.New(`this is not text; save a workbook as "CSV UTF-8", and unpack a compressed file`)
	}
	return nil, errors.New("this is neither JSON Lines nor CSV with a header that names id and author; name other columns with --map, as in --map author=Writer")
}

func newRows(text io.Reader, separator rune, padded bool) *csv.Reader {
	rows := csv.NewReader(text)
	rows.Comma, rows.TrimLeadingSpace, rows.FieldsPerRecord, rows.ReuseRecord = separator, padded, -1, true
	return rows
}

func isHeader(cells []string, names *naming) bool {
	holds := func(f field) bool {
		return slices.ContainsFunc(cells, func(cell string) bool { return names.columns[loosen(cell)] == f })
	}
	return holds(fieldID) && holds(fieldAuthor)
}

func (s *csvSource) next(r *row) (int, error) {
	for {
		s.input.rowBytes = 0
		cells, err := s.rows.Read()
		if fault, ok := errors.AsType[*csv.ParseError](err); ok {
			return s.above + fault.StartLine, fmt.Errorf(`%w; a cell that holds a " must be in quotes, with each " inside doubled`, fault.Err)
		}
		line := s.above + s.input.lines + 1
		if len(cells) > 0 {
			line, _ = s.rows.FieldPos(0)
			line += s.above
		}
		switch {
		case err != nil:
			return line, err
		case slices.ContainsFunc(cells, func(cell string) bool { return !utf8.ValidString(cell) }):
			return line, errNotUnicode
		case s.columns == nil:
			if err := s.readHeader(cells); err != nil {
				return line, err
			}
		case slices.ContainsFunc(cells, filled):
			return line, s.read(cells, r)
		}
	}
}

func filled(cell string) bool { return strings.TrimSpace(cell) != "" }

func (s *csvSource) readHeader(cells []string) error {
	for _, name := range cells {
		f, known := s.names.columns[loosen(name)]
		switch {
		case !known && !filled(name):
			f = unnamed
		case !known:
			return unknownField(store.KindPost, strings.TrimSpace(name))
		case f != ignored && slices.Contains(s.columns, f):
			return fmt.Errorf("two columns hold %s", f)
		}
		s.columns = append(s.columns, f)
	}
	return nil
}

func (s *csvSource) read(cells []string, r *row) error {
	*r = row{kind: store.KindPost}
	for i, cell := range cells {
		switch {
		case !filled(cell):
		case i >= len(s.columns) || s.columns[i] == unnamed:
			return fmt.Errorf("cell %d holds %s, but its column has no name; %s", i+1, quote(cell), quoteSeparators)
		case s.columns[i] != ignored:
			r.values[s.columns[i]] = value{formCell, cell}
		}
	}
	// A long row has its cells in the wrong columns, even if its last is empty. A short one may have
	// been cut off before the cell that makes it private.
	if len(cells) > len(s.columns) || slices.ContainsFunc(s.columns[len(cells):], func(f field) bool { return f != unnamed }) {
		return fmt.Errorf("the row has %s, but the header has %d; %s", english.Plural(len(cells), "cell", ""), len(s.columns), quoteSeparators)
	}
	if r.has(fieldType) && r.keyword(fieldType) != store.KindPost.String() {
		r.refuse(fieldType, "but a CSV file holds only posts")
	}
	return r.err
}

// rowReader bounds a row, so that a quote left open can't pull the whole file into memory. It also
// lets a lone carriage return end a row, as Excel's "CSV (Macintosh)" does.
type rowReader struct {
	text            io.Reader
	rowBytes, lines int
	quoted, afterCR bool
}

func (r *rowReader) Read(buffer []byte) (int, error) {
	if r.rowBytes > maxLineBytes {
		return 0, fmt.Errorf("%w; is a quote left open?", errLongLine)
	}
	n, err := r.text.Read(buffer)
	r.rowBytes += n
	kept := buffer[:0]
	for _, c := range buffer[:n] {
		endsCRLF := r.afterCR && c == '\n'
		r.quoted = r.quoted != (c == '"')
		if r.afterCR = c == '\r' && !r.quoted; r.afterCR {
			c = '\n'
		}
		if !endsCRLF {
			kept = append(kept, c)
		}
	}
	r.lines += bytes.Count(kept, []byte("\n"))
	return len(kept), err
}
