package transfer

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"
)

const (
	escapedNull = `\N`
	// escapeLetters follow a backslash in what psql and mariadb write, and stand for escapedBytes.
	escapeLetters = `\bfnrtv0`
	escapedBytes  = "\\\b\f\n\r\t\v\x00"
)

// escapedRows splits the text form of psql's \copy, and what mariadb -B prints: tabs between cells,
// no quotes, and backslash escapes. A null becomes an empty cell.
type escapedRows struct {
	dialect string
	lines   *bufio.Scanner
	line    int
	// ending is that of the header, since mariadb leaves a carriage return in a cell as it is.
	ending string
}

func newEscapedRows(text io.Reader, dialect string) *escapedRows {
	lines := newLineScanner(text)
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if end := bytes.IndexByte(data, '\n'); end >= 0 {
			return end + 1, data[:end], nil
		}
		return bufio.ScanLines(data, atEOF)
	})
	return &escapedRows{dialect: dialect, lines: lines}
}

func (e *escapedRows) read() (cells []string, line int, err error) {
	e.line++
	if !e.lines.Scan() {
		return nil, e.line, endOfLines(e.lines)
	}
	text := e.lines.Text()
	if e.line == 1 && strings.HasSuffix(text, "\r") {
		e.ending = "\r"
	}
	cells = strings.Split(strings.TrimSuffix(text, e.ending), "\t")
	for i, cell := range cells {
		if cell == escapedNull || cell == "NULL" && e.dialect == dialectMySQL {
			cells[i] = ""
		} else if cells[i], err = unescape(cell); err != nil {
			return nil, e.line, err
		}
	}
	return cells, e.line, nil
}

func unescape(text string) (string, error) {
	var plain strings.Builder
	for {
		before, after, found := strings.Cut(text, `\`)
		if !found && plain.Len() == 0 {
			return text, nil
		}
		plain.WriteString(before)
		if !found {
			return plain.String(), nil
		}
		if after == "" || strings.IndexByte(escapeLetters, after[0]) < 0 {
			return "", fmt.Errorf("the backslash before %s starts no escape that psql or mariadb writes; is --dialect right?", quote(after))
		}
		plain.WriteByte(escapedBytes[strings.IndexByte(escapeLetters, after[0])])
		text = after[1:]
	}
}
