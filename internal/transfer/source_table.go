package transfer

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"

	"github.com/tierfeed/tierfeed/internal/store"
)

// unnamed stands for a column without a name, as a separator at the end of each row makes.
const unnamed = ignored + 1

// savedIndex is the name that pandas gives an unnamed column when it reads one.
var savedIndex = regexp.MustCompile(`^Unnamed: 0(\.\d+)*$`)

// cellReader splits a table into rows.
type cellReader interface {
	// read gives a row and the number of the line on which it starts. At the end it gives io.EOF.
	read() (cells []string, line int, err error)
}

// tableSource reads records of one kind from a table with a header.
type tableSource struct {
	*format
	rows cellReader
	// above is the number of lines before the header.
	above int
	// columns is nil until the header has been read.
	columns []field
	// tabs is set if the table has tabs and no --dialect.
	tabs *dialectCheck
}

// newTableSource looks in head, the start of the text, for the header, which also shows the separator.
func newTableSource(text io.Reader, head []byte, f *format) (source, error) {
	// Every line end becomes \n, and each line keeps its length.
	head = bytes.ReplaceAll(head, []byte("\r\n"), []byte(" \n"))
	head = bytes.ReplaceAll(head, []byte("\r"), []byte("\n"))
	separators := ",;\t"
	if f.escaped() {
		separators = "\t"
	}
	offset, above := 0, 0
	for line := range bytes.Lines(head) {
		for _, separator := range separators {
			// Spaces after separators are padding only in a file whose header has them too.
			padded := separator != '\t' && bytes.Contains(bytes.TrimSpace(line), []byte{byte(separator), ' '})
			if cells, _ := newCSVReader(bytes.NewReader(bytes.TrimRight(line, " \n")), separator, padded).Read(); f.isHeader(cells) {
				_, err := io.CopyN(io.Discard, text, int64(offset))
				s := &tableSource{format: f, above: above}
				s.split(text, separator, padded)
				return s, err
			}
		}
		offset, above = offset+len(line), above+1
	}
	if bytes.IndexByte(head, 0) >= 0 {
		return nil, errors.New(`this is not text; save a workbook as "CSV UTF-8", and unpack a compressed file`)
	}
	return nil, f.noHeader()
}

func (s *tableSource) split(text io.Reader, separator rune, padded bool) {
	if s.escaped() {
		s.rows = newEscapedRows(text, s.dialect)
		return
	}
	rows := newCSVRows(text, separator, padded)
	s.rows = rows
	if separator == '\t' && s.dialect == "" {
		s.tabs = &dialectCheck{rows: rows}
	}
}

func (s *tableSource) next(r *row) (int, error) {
	line, err := s.nextRow(r)
	if s.tabs != nil && err != nil {
		line, err = s.tabs.explain(line, err)
	}
	return s.above + line, err
}

func (s *tableSource) nextRow(r *row) (int, error) {
	for {
		cells, line, err := s.rows.read()
		switch {
		case err != nil:
			return line, err
		case slices.ContainsFunc(cells, func(cell string) bool { return !utf8.ValidString(cell) }):
			return line, errNotUnicode
		case s.tabs != nil:
			s.tabs.inspect(cells, s.columns, line)
		}
		if s.columns == nil {
			if err := s.readHeader(cells); err != nil {
				return line, err
			}
		} else if slices.ContainsFunc(cells, filled) {
			return line, s.read(cells, r)
		}
	}
}

func filled(cell string) bool { return strings.TrimSpace(cell) != "" }

func (s *tableSource) readHeader(cells []string) error {
	for i, name := range cells {
		f, known := s.names.column(s.kind, name)
		switch {
		case !known && (i == 0 && !filled(name) || savedIndex.MatchString(name)):
			// pandas and R number their rows there.
			f = ignored
		case !known && !filled(name):
			f = unnamed
		case !known:
			return s.unknownColumn(cells, strings.TrimSpace(name))
		case f != ignored && slices.Contains(s.columns, f):
			return fmt.Errorf("two columns hold %s", f)
		}
		s.columns = append(s.columns, f)
	}
	return nil
}

// unknownColumn tells a table of comments from one of posts, since both have an id and an author.
func (s *tableSource) unknownColumn(header []string, name string) error {
	if !s.typed && (&format{names: s.names, kind: store.KindComment}).isHeader(header) {
		return fmt.Errorf("%w. If the rows are comments, pass --type comment", unknownField(s.kind, name))
	}
	return unknownField(s.kind, name)
}

func (s *tableSource) read(cells []string, r *row) error {
	*r = row{kind: s.kind}
	for i, cell := range cells {
		switch {
		case !filled(cell):
		case i >= len(s.columns) || s.columns[i] == unnamed:
			return fmt.Errorf("cell %d holds %s, but its column has no name; %s", i+1, quote(cell), s.separatorRule())
		case s.columns[i] != ignored:
			s.setCell(r, s.columns[i], cell)
		}
	}
	// A long row has its cells in the wrong columns, even if its last is empty. A short one may have
	// been cut off before the cell that makes it private.
	if len(cells) > len(s.columns) || slices.ContainsFunc(s.columns[len(cells):], func(f field) bool { return f != unnamed }) {
		return fmt.Errorf("the row has %s, but the header has %d; %s", english.Plural(len(cells), "cell", ""), len(s.columns), s.separatorRule())
	}
	if r.has(fieldType) && r.keyword(fieldType) != s.kind.String() {
		r.refuse(fieldType, fmt.Sprintf("but this table holds only %ss; --type names another kind of record", s.kind))
	}
	return r.err
}

// setCell leaves out a cell that stands for no value, and refuses one that may or may not.
func (s *tableSource) setCell(r *row, f field, cell string) {
	if cell == s.null || cell == escapedNull && s.dialect == "" {
		return
	}
	r.values[f] = value{formCell, cell}
	if s.dialect != "" || s.null != "" {
		return
	}
	switch cell {
	case "NULL", "NA", "NaN", "<NA>":
		if f.holdsText(s.kind) {
			r.refuse(f, "which may be text or stand for no value; pass --dialect csv for text, or --null "+cell+" for no value")
		}
		r.values[f] = value{}
	}
}
