package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

// clockSlack is how far ahead a time may be before it counts as future. A busy site's own times
// run slightly ahead of its clock, to stay unique.
const clockSlack = time.Second

// inputLine is a line of the input: the file's index, followed by the line's number.
type inputLine uint64

const lineBits = 40

// input is everything that an import was given, each line checked by itself and put on disk.
type input struct {
	names []string
	// records come out in the order in which to add them, and checks in that of what they name.
	records, checks sorter
	// threads holds the comments by post, until check has found their order and moved them to records.
	threads sorter
	// recordCount and idChecks are the totals of progress bars.
	recordCount, idChecks int64
	takedowns             int64
	namedSpaces           namedSpaces
	namedKinds            namedKinds
	emailID               emailID
	// offeredKinds are those of --reactions. Without any, check lists in newKinds those that the site lacks.
	offeredKinds, newKinds []string

	// check fills these. repeated holds the lines of posts and comments whose id an earlier line has,
	// and repeats counts them. takenDown and deleted hold those that another line says so of.
	repeated, deleted lineSet
	repeats           [store.Kinds]int64
	takenDown         map[inputLine]*model.Takedown

	parser parser
	// now is the database's clock.
	now func() time.Time
	// nextTime is for the next record that has none.
	nextTime int64
	packed   []byte
}

func readInput(ctx context.Context, opts ImportOptions, now func() time.Time) (*input, error) {
	format, err := newFormat(opts)
	if err != nil {
		return nil, err
	}
	reactions, err := model.ParseReactions(opts.Reactions)
	if err != nil {
		return nil, fmt.Errorf("--reactions: %w", err)
	}
	files := opts.Files
	if len(files) == 0 {
		if isTerminal(opts.Stdin) {
			return nil, errors.New("name a JSON Lines or CSV file to import, or pipe one in")
		}
		files = []string{"-"}
	}
	size, err := totalSize(files)
	if err != nil {
		return nil, err
	}
	bar := newBar(opts.Progress, "Reading", size, countBytes)
	defer bar.close()

	in := &input{
		records: sorter{runBytes: opts.runBytes}, checks: sorter{runBytes: opts.runBytes}, threads: sorter{runBytes: opts.runBytes},
		namedSpaces: namedSpaces{}, takenDown: map[inputLine]*model.Takedown{}, offeredKinds: slices.Concat(reactions...),
		parser: parser{links: opts.Links}, now: now, nextTime: now().UnixMicro(),
	}
	for _, name := range files {
		if err := in.readFile(ctx, name, opts.Stdin, format, bar); err != nil {
			return in, err
		}
	}
	return in, errors.Join(in.checks.finish(), in.threads.finish())
}

// totalSize is -1 if a file is a stream.
func totalSize(files []string) (size int64, err error) {
	streamed := false
	for _, name := range files {
		if name == "-" {
			streamed = true
			continue
		}
		info, err := os.Stat(name)
		if err != nil {
			return 0, err
		}
		if info.IsDir() {
			return 0, fmt.Errorf("%s is a folder; name the files in it", name)
		}
		size, streamed = size+info.Size(), streamed || !info.Mode().IsRegular()
	}
	if streamed {
		return -1, nil
	}
	return size, nil
}

func (in *input) close() {
	in.records.close()
	in.checks.close()
	in.threads.close()
}

func (in *input) readFile(ctx context.Context, name string, file io.Reader, format *format, bar *bar) error {
	if name == "-" {
		name = "standard input"
	} else {
		opened, err := os.Open(name)
		if err != nil {
			return err
		}
		defer opened.Close()
		file = opened
	}
	start := inputLine(len(in.names)) << lineBits
	in.names = append(in.names, name)
	source, err := newSource(name, readerFunc(func(buffer []byte) (int, error) {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		n, err := file.Read(buffer)
		bar.add(n)
		// A stream may be written as it is read, so "now" moves on.
		in.parser.latest = in.now().Add(clockSlack).UnixMicro()
		return n, err
	}), format)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	var r row
	for {
		line, err := source.next(&r)
		if errors.Is(err, io.EOF) {
			return nil
		}
		var record store.Record
		if err == nil {
			record, err = in.parser.record(&r)
		}
		if err != nil {
			return unlessCancelled(ctx, in.fault(start+inputLine(line), err))
		}
		in.emailID.note(&record, start+inputLine(line))
		if err := in.add(&record, start+inputLine(line)); err != nil {
			return err
		}
	}
}

// unlessCancelled blames an interruption, rather than the line that it cut short.
func unlessCancelled(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

type readerFunc func([]byte) (int, error)

func (read readerFunc) Read(buffer []byte) (int, error) { return read(buffer) }

func (in *input) describe(at inputLine) string {
	return fmt.Sprintf("%s, line %d", in.names[at>>lineBits], at&(1<<lineBits-1))
}

func (in *input) fault(at inputLine, err error) error {
	return fmt.Errorf("%s: %w", in.describe(at), err)
}

func (in *input) add(record *store.Record, at inputLine) error {
	// A post gets its time when it is committed, so that a reader polling for new posts sees it.
	if record.Time == store.Untimed && record.Kind != store.KindPost {
		record.Time = in.nextTime
		in.nextTime++
	}
	if err := in.addChecks(record, at); err != nil {
		return err
	}
	if record.Kind == store.KindTakedown {
		in.takedowns++
		return nil
	}
	in.recordCount++
	if record.Kind == store.KindComment {
		return in.addToThread(record, at)
	}
	in.packed = packRecord(in.packed[:0], record)
	return in.records.add(orderOf(record, at), in.packed)
}

// orderOf brings together the records that touch the same rows and pages.
func orderOf(record *store.Record, at inputLine) sortKey {
	key := sortKey{group: uint8(record.Kind), line: at}
	switch record.Kind {
	case store.KindPost:
		// Those without a time come last, in the order of their lines.
		key.key = record.PostID
		if record.Time == store.Untimed {
			key.key = math.MaxInt64
		}
	case store.KindReport:
		key.key = cmp.Or(record.Report.ID, record.Time)
	case store.KindAudit:
		key.key = record.Time
	case store.KindLike, store.KindFav, store.KindReaction:
		key.group, key.key = uint8(store.KindLike), record.Thing()
	case store.KindDeletion:
		key.key = record.PostID
	case store.KindFollow, store.KindBlock, store.KindImage, store.KindMember:
		key.key = userKey(record.User)
	default:
	}
	return key
}

func userKey(id string) int64 { return int64(xxhash.Sum64String(id)) }

// lineSet holds lines as bits, 64 neighbours to a word. Its zero value is empty.
type lineSet map[inputLine]uint64

func (s *lineSet) add(at inputLine) {
	if *s == nil {
		*s = lineSet{}
	}
	(*s)[at/64] |= 1 << (at % 64)
}

func (s *lineSet) has(at inputLine) bool { return (*s)[at/64]&(1<<(at%64)) != 0 }
