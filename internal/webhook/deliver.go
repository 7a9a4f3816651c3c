package webhook

import (
	"context"
	"slices"
	"time"

	"github.com/tierfeed/tierfeed/internal/events"
	"github.com/tierfeed/tierfeed/internal/store"
)

const (
	batchSize = 100
	readSize  = 10 * batchSize
	// gatherPause lets a busy site's commits share a query and a delivery.
	gatherPause = 20 * time.Millisecond
	// idleTime without an event ends a node's turn.
	idleTime = 5 * time.Second

	firstRetry = 250 * time.Millisecond
	maxRetry   = time.Minute
)

// deliver sends the events after the sender's cursor, until none has come for a while.
func (s *sender) deliver(ctx context.Context) error {
	follower, size := s.events.Follow(cursorOf(s.snapshot())), readSize
	for {
		waiting, cancel := context.WithTimeout(ctx, idleTime)
		read, err := follower.Next(waiting, size)
		over := waiting.Err() != nil
		cancel()
		if err != nil && !over {
			return err
		} else if len(read) == 0 {
			return nil
		}
		if refused := s.postAll(ctx, read); refused > 0 {
			// Reading the batch again finds whether it has expired, or a restore has undone it.
			follower, size = s.events.Follow(cursorOf(s.snapshot())), refused
			continue
		}
		size = readSize
		if len(read) < readSize {
			sleep(ctx, gatherPause)
		}
	}
}

// postAll stops at the first batch that fails, and returns its size when it is time to try again.
func (s *sender) postAll(ctx context.Context, read []events.Event) (refused int) {
	for batch := range slices.Chunk(read, batchSize) {
		began := time.Now()
		if err := s.endpoint.post(ctx, batch); err != nil {
			if ctx.Err() == nil {
				s.noteFailure(err)
				sleep(ctx, s.retryDelay-time.Since(began))
			}
			return len(batch)
		}
		if s.snapshot().Failure != "" {
			s.logger.Info("a webhook accepts deliveries again")
		}
		s.retryDelay = 0
		s.moveTo(batch[len(batch)-1].Cursor)
	}
	return 0
}

func (s *sender) noteFailure(err error) {
	if s.retryDelay == 0 {
		s.logger.Warn("a webhook's delivery failed and will be tried again", "error", err)
	}
	s.retryDelay = min(max(2*s.retryDelay, firstRetry), maxRetry)
	s.update(func(p *store.WebhookProgress) { p.Failure = err.Error() })
}
