package model

import "github.com/tierfeed/tierfeed/tier"

// The cached collections of erasures, by hash, and of the site's salts, under [SaltsKey].
const (
	TopicErasures = "erasure"
	TopicSalts    = "salt"

	SaltsKey int64 = 1
)

// ErasureChanged says that the erasure with this hash was stored. It is for a writer that doesn't
// know the id, and so can't say [AccountChanged].
func ErasureChanged(hash string) tier.Change { return tier.Invalidate(TopicErasures, hash) }

// SaltsChanged says that the site may have a new salt.
func SaltsChanged() tier.Change { return tier.Invalidate(TopicSalts, SaltsKey) }
