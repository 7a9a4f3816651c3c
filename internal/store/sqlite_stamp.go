package store

import (
	"context"
	"fmt"
	"os"
	"time"
)

// A stamp is a file that holds the size and time that the database had when no page of it had leftovers.
// Whoever writes to the database changes its time. So a node that starts on one which still matches need
// not search it, which takes seconds for each gigabyte and pushes all else out of the system's cache.

const (
	// StampName is the stamp's name in the data folder.
	StampName   = FileName + stampSuffix
	stampSuffix = "-scrubbed"
	// timeGrain is coarser than any file system's times.
	timeGrain = 3 * time.Second
)

// currentStamp also reports whether the stored stamp is the same.
func (f *sqliteFile) currentStamp() (stamp string, stored bool, err error) {
	info, err := os.Stat(f.path)
	if err != nil {
		return "", false, err
	}
	stamp = fmt.Sprintln(info.Size(), info.ModTime().UnixNano())
	text, _ := os.ReadFile(f.path + stampSuffix)
	return stamp, string(text) == stamp, nil
}

// resume goes on from the last scrub of an earlier node, if all that came after is still in the write-ahead log.
func (c *scrubber) resume(ctx context.Context) error {
	// In this order, another process's write is noticed whenever it comes.
	if err := c.writes.QueryRowContext(ctx, "PRAGMA data_version").Scan(&c.dataVersion); err != nil {
		return err
	}
	if err := c.wal.read(c.note); err != nil {
		return err
	}
	_, c.searched, _ = c.file.currentStamp()
	return nil
}

// stamp follows a scrub, and does nothing if a write since then may have left something.
func (c *scrubber) stamp(ctx context.Context) error {
	conn, err := c.writes.Conn(ctx) // This notes the node's last write, and holds up its next.
	if err != nil {
		return err
	}
	defer conn.Close()
	if _, stored, err := c.file.currentStamp(); stored || err != nil {
		return err
	}
	// A write that follows at once must still change the time.
	if err := os.Chtimes(c.file.path, time.Time{}, time.Now().Add(-timeGrain)); err != nil {
		return err
	}
	stamp, _, err := c.file.currentStamp()
	if err != nil {
		return err
	}
	var version int64
	if err := conn.QueryRowContext(ctx, "PRAGMA data_version").Scan(&version); err != nil {
		return err
	}
	// Suspects that are only in the write-ahead log would be found again, but they can't be told apart.
	c.mu.Lock()
	clean := c.searched && len(c.suspects) == 0 && version == c.dataVersion
	c.mu.Unlock()
	if !clean {
		return nil
	}
	return os.WriteFile(c.file.path+stampSuffix, []byte(stamp), 0o600)
}
