package feed

import (
	"iter"
	"math"
	"slices"

	"github.com/tierfeed/tierfeed/internal/model"
)

type entryWalk = iter.Seq2[model.Entry, error]

// selectMoving is [selectPage] for a list whose entries move to its top.
func selectMoving[T any](v *viewpoint, newSource func() entrySource[T], list model.List, from cursor, size int) (selection[T], error) {
	def := ofList(list, nil)
	if from.kind != atStart {
		return selectPage(v, newSource(), def, from, 0, size)
	}
	return readMoving(v, list, math.MinInt64, func(walk entryWalk) (selection[T], error) {
		def.walk = func(*model.Entry) entryWalk { return walk }
		return selectPage(v, newSource(), def, from, 0, size)
	})
}

// readMoving reads such a list from its top down to a rank. A walk loads a list in parts, and passes by an
// entry that moves between two of those loads. So it then looks above its start, and reads again if anything is there.
func readMoving[R any](v *viewpoint, list model.List, downTo int64, read func(entryWalk) (R, error)) (R, error) {
	var walked []model.Entry
	walk := v.recordedWalk(list, downTo, &walked)
	result, err := read(walk)
	if err != nil || len(walked) == 0 {
		return result, err
	}
	// A load may have seen a commit that this node has not yet applied to the top.
	if err := v.reader.cache.Sync(v.ctx); err != nil {
		return result, err
	}
	arrived, err := firstOf(v.reader.lists.WalkUp(v.ctx, walked[0], list), -1)
	if err != nil || len(arrived) == 0 {
		return result, err
	}
	slices.Reverse(arrived)
	walked = slices.Concat(arrived, walked)
	return read(walk)
}

// recordedWalk yields the entries that were walked already, and then adds to them from the list, down to a rank.
func (v *viewpoint) recordedWalk(list model.List, downTo int64, walked *[]model.Entry) entryWalk {
	return func(yield func(model.Entry, error) bool) {
		var after *model.Entry
		for _, entry := range *walked {
			if after = &entry; !yield(entry, nil) {
				return
			}
		}
		for entry, err := range v.reader.lists.Walk(v.ctx, after, list) {
			if err == nil && entry.Rank <= downTo {
				return
			}
			if *walked = append(*walked, entry); !yield(entry, err) {
				return
			}
		}
	}
}
