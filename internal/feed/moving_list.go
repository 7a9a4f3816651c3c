package feed

import (
	"iter"
	"slices"

	"github.com/tierfeed/tierfeed/internal/model"
)

// selectMoving is [selectPage] for a list whose entries move to its top. A walk loads a list in parts,
// and passes by an entry that moves between two of those loads. So a first page then looks above its start.
func selectMoving[T any](v *viewpoint, newSource func() entrySource[T], list model.List, from cursor, size int) (selection[T], error) {
	def := ofList(list, nil)
	if from.kind != atStart {
		return selectPage(v, newSource(), def, from, 0, size)
	}
	var walked []model.Entry
	def.walk = func(*model.Entry) iter.Seq2[model.Entry, error] { return v.recordedWalk(list, &walked) }
	found, err := selectPage(v, newSource(), def, from, 0, size)
	if err != nil || len(walked) == 0 {
		return found, err
	}
	// A load may have seen a commit that this node has not yet applied to the top.
	if err := v.reader.cache.Sync(v.ctx); err != nil {
		return found, err
	}
	arrived, err := firstOf(v.reader.lists.WalkUp(v.ctx, walked[0], list), -1)
	if err != nil || len(arrived) == 0 {
		return found, err
	}
	slices.Reverse(arrived)
	walked = slices.Concat(arrived, walked)
	return selectPage(v, newSource(), def, from, 0, size)
}

// recordedWalk yields the entries that were walked already, and then adds to them from the list.
func (v *viewpoint) recordedWalk(list model.List, walked *[]model.Entry) iter.Seq2[model.Entry, error] {
	return func(yield func(model.Entry, error) bool) {
		var after *model.Entry
		for _, entry := range *walked {
			if after = &entry; !yield(entry, nil) {
				return
			}
		}
		for entry, err := range v.reader.lists.Walk(v.ctx, after, list) {
			if *walked = append(*walked, entry); !yield(entry, err) {
				return
			}
		}
	}
}
