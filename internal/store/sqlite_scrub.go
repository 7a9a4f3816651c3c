package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"modernc.org/sqlite"
)

const (
	// scrubInterval leaves time within a minute for a second try.
	scrubInterval = 20 * time.Second
	scrubRetry    = 2 * time.Second
	// lastScrubLimit bounds the scrub with which a node stops.
	lastScrubLimit = 4 * time.Second
	// scrubPages are written in one transaction, which holds up other writes for a few milliseconds.
	scrubPages = 256
	// searchPages are read in one snapshot.
	searchPages = 2048
	// readerWait is how long writes are held up for readers to leave the write-ahead log.
	readerWait = 25 * time.Millisecond
)

var errLongRead = errors.New("a long read, such as an export or a backup, is using the write-ahead log")

// scrubber takes what was deleted out of the SQLite file and its write-ahead log, and gives the space back.
type scrubber struct {
	file    *sqliteFile
	writes  *sql.DB
	reserve *reserve
	stop    context.CancelFunc
	running sync.WaitGroup

	// turn is held for a whole scrub, and guards dataVersion, which changes when another process writes.
	turn        sync.Mutex
	dataVersion int64

	mu  sync.Mutex
	wal walReader
	// suspects are pages that had leftovers. They are all such pages only if searched is set.
	suspects map[int64]bool
	searched bool
}

// Maintain has a SQLite store keep a reserve of disk space, and call [Store.Scrub] three times a
// minute and when it is closed. It is for a node.
func (s *Store) Maintain(logger *slog.Logger) error {
	if s.sqlite == nil {
		return nil
	}
	wal, err := os.Open(s.sqlite.walPath)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(context.Background())
	c := &scrubber{
		file: s.sqlite, writes: s.writes, reserve: &reserve{path: s.file + reserveSuffix, logger: logger}, stop: stop,
		wal: walReader{file: wal}, suspects: map[int64]bool{},
	}
	if err := c.resume(ctx); err != nil {
		stop()
		return errors.Join(err, wal.Close())
	}
	c.reserve.fill()
	s.scrubber.Store(c)
	c.running.Go(func() { c.run(ctx, logger) })
	return nil
}

// Scrub removes every trace of what has been deleted from a store that is maintained.
func (s *Store) Scrub(ctx context.Context) error {
	if c := s.scrubber.Load(); c != nil {
		return c.scrub(ctx)
	}
	return nil
}

func (c *scrubber) run(ctx context.Context, logger *slog.Logger) {
	lastDone, warned := time.Now(), false
	for wait := scrubInterval; sleep(ctx, wait) == nil; {
		err := c.scrub(ctx)
		if wait = scrubRetry; err == nil {
			wait, lastDone, warned = scrubInterval, time.Now(), false
		} else if !warned && time.Since(lastDone) > time.Minute && ctx.Err() == nil {
			logger.Warn("deleted text can't be cleared out of the SQLite file yet", "error", err)
			warned = true
		}
	}
}

func (c *scrubber) close() error {
	c.stop()
	c.running.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), lastScrubLimit)
	defer cancel()
	_ = c.scrub(ctx) // If it fails, the next start searches the whole file.
	return c.wal.file.Close()
}

// noteWrites must be called before each write, which may start the write-ahead log afresh.
func (c *scrubber) noteWrites() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.wal.read(c.note); err != nil {
		c.searched = false
	}
}

// forgetWAL is for a commit that failed, whose frames the next will write over.
func (c *scrubber) forgetWAL() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.wal.next, c.searched = 0, false
}

// note needs the lock.
func (c *scrubber) note(number int64, page []byte) {
	if leftovers(page, number, 0) != nil {
		c.suspects[number] = true
	}
}

// loseTrack is for when pages may have been written unnoticed.
func (c *scrubber) loseTrack() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.searched = false
}

func (c *scrubber) scrub(ctx context.Context) error {
	c.turn.Lock()
	defer c.turn.Unlock()
	var version int64
	if err := c.writes.QueryRowContext(ctx, "PRAGMA data_version").Scan(&version); err != nil {
		return err
	}
	if version != c.dataVersion {
		c.dataVersion = version
		c.loseTrack()
	}
	if err := c.search(ctx); err != nil {
		c.loseTrack()
		return fmt.Errorf("searching the pages: %w", err)
	}
	err := c.withReserve(ctx, func() error {
		if err := c.shrink(ctx); err != nil {
			return fmt.Errorf("freeing pages: %w", err)
		}
		if err := c.cleanSuspects(ctx); err != nil {
			return fmt.Errorf("clearing pages: %w", err)
		}
		return c.emptyWAL(ctx)
	})
	if err == nil {
		c.reserve.fill()
		_ = c.stamp(ctx) // It only saves time.
	}
	return err
}

// search reads every page, unless all that were written have been noted.
func (c *scrubber) search(ctx context.Context) error {
	c.mu.Lock()
	searched := c.searched
	c.searched = true
	c.mu.Unlock()
	for first, more := int64(1), !searched; more; first += searchPages {
		var err error
		if more, err = c.searchFrom(ctx, first); err != nil {
			return err
		}
	}
	return nil
}

// searchingDriver gives SQL the function has_leftovers(pgno, data), so that a search copies no page.
func searchingDriver() *sqlite.Driver {
	searching := &sqlite.Driver{}
	searching.MustRegisterFunction("has_leftovers", &sqlite.FunctionImpl{
		NArgs: 2, VolatileArgs: true,
		Scalar: func(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
			return leftovers(args[1].([]byte), args[0].(int64), 0) != nil, nil
		},
	})
	return searching
}

func (c *scrubber) searchFrom(ctx context.Context, first int64) (more bool, err error) {
	// The last page is given in any case, to show that the file goes on.
	const query = `WITH RECURSIVE wanted (n) AS (SELECT ?1 UNION ALL SELECT n + 1 FROM wanted WHERE n < ?2)
		SELECT pgno FROM wanted CROSS JOIN sqlite_dbpage ON pgno = n WHERE n = ?2 OR has_leftovers(pgno, data)`
	last := first + searchPages - 1
	rows, err := c.file.keeper.QueryContext(ctx, query, first, last)
	if err != nil {
		return false, err
	}
	defer rows.Close()
	var number int64
	for rows.Next() {
		if err := rows.Scan(&number); err != nil {
			return false, err
		}
		c.mu.Lock()
		c.suspects[number] = true
		c.mu.Unlock()
	}
	return number == last, rows.Err()
}

// shrink cuts the free pages off the file.
func (c *scrubber) shrink(ctx context.Context) error {
	var free int
	err := c.writes.QueryRowContext(ctx, "PRAGMA freelist_count").Scan(&free)
	for ; err == nil && free > 0; free -= scrubPages {
		err = c.update(ctx, func(tx *sql.Tx) error {
			// It frees one page for each row that is read.
			rows, err := tx.QueryContext(ctx, fmt.Sprintf("PRAGMA incremental_vacuum(%d)", scrubPages))
			if err != nil {
				return err
			}
			defer rows.Close()
			for rows.Next() { //nolint:revive // The rows are empty.
			}
			return rows.Err()
		})
	}
	return err
}

func (c *scrubber) cleanSuspects(ctx context.Context) error {
	if err := c.writes.PingContext(ctx); err != nil { // Taking the connection notes its last write.
		return err
	}
	c.mu.Lock()
	suspects := slices.Sorted(maps.Keys(c.suspects))
	clear(c.suspects)
	c.mu.Unlock()
	for numbers := range slices.Chunk(suspects, scrubPages) {
		if err := c.update(ctx, func(tx *sql.Tx) error { return cleanPages(ctx, tx, numbers) }); err != nil {
			c.loseTrack()
			return err
		}
	}
	return nil
}

func cleanPages(ctx context.Context, tx *sql.Tx, numbers []int64) error {
	var pages int64
	if err := tx.QueryRowContext(ctx, "PRAGMA page_count").Scan(&pages); err != nil {
		return err
	}
	for _, number := range numbers {
		if number > pages {
			break
		}
		var page []byte
		if err := tx.QueryRowContext(ctx, "SELECT data FROM sqlite_dbpage WHERE pgno = ?", number).Scan(&page); err != nil {
			return err
		}
		if gap := leftovers(page, number, pages); gap != nil {
			clear(gap)
			if _, err := tx.ExecContext(ctx, "UPDATE sqlite_dbpage SET data = ? WHERE pgno = ?", page, number); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *scrubber) update(ctx context.Context, change func(*sql.Tx) error) error {
	conn, err := c.writes.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	// Cancelling the transaction would close the connection.
	tx, err := conn.BeginTx(context.WithoutCancel(ctx), nil)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	if err := change(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// emptyWAL copies the write-ahead log to the file, and cuts it to nothing.
func (c *scrubber) emptyWAL(ctx context.Context) error {
	if info, err := c.wal.file.Stat(); err != nil || info.Size() == 0 {
		return err
	}
	if err := c.file.check(); err != nil {
		return err
	}
	// This does most of the work while writes go on.
	if _, err := c.file.keeper.ExecContext(ctx, "PRAGMA wal_checkpoint(PASSIVE)"); err != nil {
		return err
	}
	conn, err := c.writes.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	for limit := time.Now().Add(readerWait); time.Now().Before(limit); time.Sleep(busyPoll) {
		var busy bool
		if err := conn.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, new(int), new(int)); err != nil || !busy {
			return err
		}
	}
	return errLongRead
}
