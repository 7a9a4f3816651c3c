package jsonl

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"

	"github.com/tierfeed/tierfeed/internal/store"
)

var errClosed = errors.New("the export's reader was closed")

// OfUser gives the records of [store.Store.DumpUser] as JSON Lines. It reads the database only as
// fast as it is itself read. The caller closes it.
func OfUser(ctx context.Context, db *store.Store, num int64, private bool) io.ReadCloser {
	r := &lineReader{}
	r.next, r.stop = iter.Pull(func(yield func([]byte) bool) {
		var encoder Encoder
		r.err = db.DumpUser(ctx, num, private, func(record *store.Record) error {
			line, err := encoder.Line(record)
			if err == nil && !yield(line) {
				return errClosed
			}
			return err
		})
	})
	return r
}

type lineReader struct {
	next func() ([]byte, bool)
	stop func()
	// rest is what has not been read of the last line, and err why the lines ended early.
	rest []byte
	err  error
}

func (r *lineReader) Read(buffer []byte) (n int, err error) {
	for n < len(buffer) {
		if len(r.rest) == 0 {
			var more bool
			if r.rest, more = r.next(); !more {
				break
			}
		}
		copied := copy(buffer[n:], r.rest)
		n, r.rest = n+copied, r.rest[copied:]
	}
	if n == 0 && len(buffer) > 0 {
		return 0, cmp.Or(r.err, io.EOF)
	}
	return n, nil
}

func (r *lineReader) Close() error {
	r.stop()
	return nil
}
