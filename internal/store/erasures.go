package store

import (
	"context"

	"github.com/tierfeed/tierfeed/internal/model"
)

// Erasures loads erasures by their hashes.
func (r reader) Erasures(ctx context.Context, hashes []string) (map[string]model.Erasure, error) {
	return fetch(ctx, r, erasureSchema(), hashes)
}
