package transfer

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// maxLineBytes has room for a report with two copies of the largest post, with every character escaped.
	maxLineBytes = 16 << 20
	// headBytes is how far into a file its format and header are looked for.
	headBytes = 64 << 10
)

var errLongLine = errors.New("the line is longer than 16 MiB")

// source reads the rows of one file.
type source interface {
	// next fills r and gives the number of the line on which it starts. At the end it gives io.EOF.
	next(r *row) (line int, err error)
}

// newSource picks the format by the file's name, or else by its first character.
func newSource(name string, file io.Reader, f *format) (source, error) {
	// The UTF-16 decoder has no strict mode: it reads half of a surrogate pair as U+FFFD.
	text := bufio.NewReaderSize(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), headBytes)
	head, err := text.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	start := bytes.TrimSpace(head)
	isJSON := len(start) == 0 || start[0] == '{' || start[0] == '['
	switch strings.ToLower(filepath.Ext(name)) {
	case ".jsonl", ".ndjson", ".json":
		isJSON = true
	case ".csv", ".tsv":
		isJSON = len(start) == 0
	}
	if isJSON {
		return newJSONSource(text, f), nil
	}
	return newTableSource(text, head, f)
}

func newLineScanner(text io.Reader) *bufio.Scanner {
	lines := bufio.NewScanner(text)
	lines.Buffer(make([]byte, headBytes), maxLineBytes)
	return lines
}

// endOfLines says why a scanner stopped.
func endOfLines(lines *bufio.Scanner) error {
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return errLongLine
	}
	return cmp.Or(lines.Err(), io.EOF)
}
