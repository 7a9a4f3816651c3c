//go:build !tier_nostamps

package tier

const stampsEnabled = true
