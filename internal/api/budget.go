package api

import (
	"context"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/tierfeed/tierfeed/internal/post"
)

const (
	incomingBytes = 16 << 20
	outgoingBytes = 32 << 20
	budgetWait    = 2 * time.Second
)

// budget is memory that large bodies share, so that it doesn't grow with the number of clients.
type budget struct {
	free *semaphore.Weighted
	size int64
}

func newBudget(size int64) budget { return budget{semaphore.NewWeighted(size), size} }

// take waits briefly for room, and returns the function that gives it back.
func (b budget) take(ctx context.Context, bytes int64) (release func(), err error) {
	bytes = min(bytes, b.size)
	if !b.free.TryAcquire(bytes) {
		ctx, cancel := context.WithTimeout(ctx, budgetWait)
		defer cancel()
		if b.free.Acquire(ctx, bytes) != nil {
			return nil, post.Refuse(post.CodeUnavailable, "the server is busy with other large transfers: try again")
		}
	}
	return func() { b.free.Release(bytes) }, nil
}
