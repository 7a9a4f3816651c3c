package migrations

import "slices"

// changes lists every step, oldest first. A step is a file with a function that returns its
// changes. The schema's version is the number of changes applied, so add only at the end, and never
// alter a step that was released.
func changes() []change {
	return slices.Concat(
		initial(),
		stopOldNodes(),
		tellCopiesApart(),
		moveTagEntries(),
		oneWritePath(),
		markStrippedImages(),
		conversations(),
		addWebhooks(),
	)
}
