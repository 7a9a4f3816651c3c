package feed

import (
	"context"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/tier"
)

// erasures finds those that an import added by hash alone. Such an import can't name the cached
// account that it outdates, so the session of an id that is nobody's depends on its hashes too.
type erasures struct {
	salts  *tier.Items[int64, []string]
	byHash *tier.Items[string, model.Erasure]
}

func newErasures(cache *tier.Cache, db *store.Store) erasures {
	return erasures{
		salts: items(cache, model.TopicSalts, func(ctx context.Context, _ []int64) (map[int64][]string, error) {
			site, err := db.Site(ctx)
			return map[int64][]string{model.SaltsKey: site.Salts()}, err
		}),
		byHash: items(cache, model.TopicErasures, db.Erasures),
	}
}

// update brings up to date the account of an id that is nobody's.
func (e erasures) update(ctx context.Context, id string, account *model.Account) error {
	if account.Num != 0 {
		return nil
	}
	salts, _, err := e.salts.Get(ctx, model.SaltsKey)
	if err != nil || len(salts) == 0 {
		return err
	}
	hashes := make([]string, len(salts))
	for i, salt := range salts {
		hashes[i] = model.ErasureHash(salt, id)
	}
	found, err := e.byHash.GetMany(ctx, hashes)
	for _, erasure := range found {
		account.ErasedAt = max(account.ErasedAt, erasure.At)
	}
	return err
}
