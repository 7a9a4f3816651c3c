//go:build linux

package load

import (
	"bytes"
	"strconv"
)

type answer struct {
	status     int
	head, body []byte
}

// parse reads only the status and the length, as tierfeed and nginx spell them: a full parser
// would make the generator slower than the servers. Anything else comes out as status zero.
func parse(received []byte) (got answer, whole bool) {
	if got.head, got.body, whole = bytes.Cut(received, []byte("\r\n\r\n")); !whole {
		return got, false
	}
	length := 0
	if _, rest, ok := bytes.Cut(got.head, []byte("Content-Length: ")); ok {
		length, _ = strconv.Atoi(string(firstLine(rest)))
	}
	if rest, ok := bytes.CutPrefix(got.head, []byte("HTTP/1.1 ")); ok && len(rest) >= 3 && len(got.body) == length {
		got.status, _ = strconv.Atoi(string(rest[:3]))
	}
	return got, len(got.body) >= length
}

func firstLine(text []byte) []byte {
	line, _, _ := bytes.Cut(text, []byte("\r"))
	return line
}
