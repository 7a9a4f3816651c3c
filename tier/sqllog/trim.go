package sqllog

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"time"
)

const (
	// Each delete is small and followed by a pause, since on SQLite it holds up every writer.
	trimChunk = 500
	trimPause = 5 * time.Millisecond

	minTrimInterval = 10 * time.Millisecond
	maxTrimInterval = 30 * time.Second
	// trimTimeout ends a pass that hangs on a dead connection. The next takes up what is left.
	trimTimeout = time.Minute
)

func (l *Log) keepTrimmed(ctx context.Context, retention time.Duration, logger *slog.Logger) {
	interval := min(max(retention/4, minTrimInterval), maxTrimInterval)
	// The jitter keeps nodes that started together from deleting the same rows.
	for pause(ctx, interval+rand.N(interval)) {
		if err := l.trim(ctx, retention); err != nil && ctx.Err() == nil {
			logger.Warn("trimming the change log failed", "error", err)
		}
	}
}

// trim deletes the commits that were superseded more than retention ago. So the head stays, and
// after a long lull so does the commit that the other nodes are still at.
func (l *Log) trim(ctx context.Context, retention time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, trimTimeout)
	defer cancel()
	var from, keep int64
	if err := l.search(ctx, func(s *search) { from, keep = s.oldest, s.aged(retention) }); err != nil {
		return err
	}
	for query := l.sql(deleteRows); from < keep && pause(ctx, trimPause); from += trimChunk {
		if _, err := l.db.ExecContext(ctx, query, from, min(from+trimChunk, keep)); err != nil {
			return err
		}
	}
	return nil
}

// pause waits for d, and reports whether the context is still live.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
