package write

import (
	"errors"
	"slices"

	"github.com/tierfeed/tierfeed/internal/store"
)

// Outcome is what became of a record in an import.
type Outcome uint8

const (
	Added Outcome = iota
	// AddedUnpinned is a post whose author already had all the pinned posts allowed.
	AddedUnpinned
	// AddedUnfeatured is a post whose feed already had all the moderators' pins allowed.
	AddedUnfeatured
	SkippedPresent
	// These three name what is gone: the post, the comment or the space.
	SkippedDeleted
	SkippedNoComment
	SkippedNoSpace
	SkippedErased
	SkippedBlocked
	// SkippedFollowing is a block that would end a follow.
	SkippedFollowing
	SkippedLimit
	// Outcomes is their number.
	Outcomes
)

// Tally counts records by their kind and outcome.
type Tally [store.Kinds][Outcomes]int64

func (t *Tally) addedAny() bool {
	return slices.ContainsFunc(t[:], func(of [Outcomes]int64) bool { return slices.Max(of[:SkippedPresent]) > 0 })
}

// outcomeIf gives the outcome if the condition holds. Otherwise it gives Added, which is zero, so that
// cmp.Or of several picks the first that applies.
func outcomeIf(condition bool, outcome Outcome) Outcome { return ifElse(condition, outcome, Added) }

// skipFor is what an import does where a command would get this refusal, if any.
func skipFor(refusal error) Outcome {
	if errors.Is(refusal, errBlocked) {
		return SkippedBlocked
	}
	return outcomeIf(refusal != nil, SkippedLimit)
}
