package transfer

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
)

const nameDialect = `pass --dialect postgres for psql's \copy, --dialect mysql for mariadb -B, or --dialect csv for a spreadsheet or pandas`

// dialectCheck watches a table with tabs that is being read as CSV. psql and mariadb write tabs too, but
// there "a" has its quotes and \n is a line break. The table is refused if a cell reads both ways
// and no other shows that it is CSV.
type dialectCheck struct {
	rows  *csvRows
	isCSV bool
	// cell is the first that reads both ways, as it was written, and line is where.
	cell string
	line int
}

// inspect takes the row that was just read. columns is nil for the header.
func (d *dialectCheck) inspect(cells []string, columns []field, line int) {
	if d.isCSV || !bytes.ContainsAny(d.rows.written, `"\`) && columns != nil {
		return
	}
	if columns == nil {
		d.isCSV = cells[0] == "" || bytes.Contains(d.rows.written, []byte(`"`))
		return
	}
	rest := string(d.rows.written)
	for i, cell := range cells {
		quoted := strings.HasPrefix(rest, `"`)
		// With a row's worth of tabs inside, the quotes may belong to two rows.
		twoRows := strings.Contains(cell, "\n") && strings.Count(cell, "\t") >= len(columns)-1
		_, err := unescape(cell)
		if !twoRows && (strings.ContainsAny(cell, "\"\t\n") || err != nil && cell != escapedNull) {
			d.isCSV = true
			return
		}
		written := cell
		if quoted {
			written = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
		}
		rest = rest[min(len(written)+1, len(rest)):]

		unused := i >= len(columns) || columns[i] >= ignored
		// Quotes around a whole list are no part of its items.
		list := !unused && (columns[i] == fieldTags || columns[i] == fieldImages)
		differs := quoted && !list || strings.Contains(cell, `\`) && cell != escapedNull
		if d.line == 0 && (twoRows || differs && !unused) {
			d.cell, d.line = written, line
		}
	}
}

// explain turns the end of a table that reads both ways into a fault, and adds a likely cause to other faults.
func (d *dialectCheck) explain(line int, err error) (int, error) {
	switch {
	case d.isCSV, errors.Is(err, errNotUnicode):
	case !errors.Is(err, io.EOF):
		err = fmt.Errorf("%w\nPrograms write tables with tabs in different ways: %s", err, nameDialect)
	case d.line != 0:
		line, err = d.line, fmt.Errorf("the quotes or backslashes in %s may be text or not, depending on what wrote the file; %s", quote(d.cell), nameDialect)
	}
	return line, err
}
