package store

// Outcome is what became of a record in an import.
type Outcome uint8

const (
	Added Outcome = iota
	// AddedUnpinned is a post whose author already had all the pinned posts allowed.
	AddedUnpinned
	SkippedPresent
	SkippedDeleted
	SkippedErased
	SkippedBlocked
	// SkippedFollowing is a block that would end a follow.
	SkippedFollowing
	SkippedLimit
	// Outcomes is their number.
	Outcomes
)

// Tally counts records by their kind and outcome.
type Tally [Kinds][Outcomes]int64

// when gives the outcome if the condition holds. Otherwise it gives Added, which is zero, so that
// cmp.Or of several picks the first that applies.
func when(condition bool, outcome Outcome) Outcome {
	if condition {
		return outcome
	}
	return Added
}
