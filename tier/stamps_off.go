//go:build tier_nostamps

package tier

// The fault test builds this to show that its checker catches the stale fills that deleting twice
// lets through. It is wrong on purpose: never ship it.
const stampsEnabled = false
