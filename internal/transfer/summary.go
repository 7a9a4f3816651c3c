package transfer

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/internal/write"
)

// Summary counts what an import did with each kind of record.
type Summary struct {
	write.Tally
	// NewKinds names the kinds of reaction that neither the site nor the options had.
	NewKinds string
}

// String gives a line for each outcome that some record had.
func (s Summary) String() string {
	forms := [write.Outcomes]string{
		write.Added:            "Imported %s.",
		write.AddedUnpinned:    "Imported %s unpinned, past the author's limit of pinned posts.",
		write.AddedUnfeatured:  "Imported %s without a moderator's pin, past the feed's limit of pinned posts.",
		write.SkippedPresent:   "Skipped %s, for which the site already has a record.",
		write.SkippedDeleted:   "Skipped %s, as the post was deleted.",
		write.SkippedNoComment: "Skipped %s, as the comment was deleted.",
		write.SkippedNoSpace:   "Skipped %s, as the space was deleted.",
		write.SkippedErased:    "Skipped %s naming an erased user.",
		write.SkippedBlocked:   "Skipped %s crossing a block.",
		write.SkippedFollowing: "Skipped %s that would end a follow.",
		write.SkippedLimit:     "Skipped %s past a user's limit.",
	}
	var lines []string
	for outcome, form := range forms {
		var counts []string
		for kind := range store.Kinds {
			if n := s.Tally[kind][outcome]; n > 0 {
				counts = append(counts, english.Plural(int(n), kind.String(), ""))
			}
		}
		if len(counts) > 0 {
			lines = append(lines, fmt.Sprintf(form, strings.Join(counts, ", ")))
		}
		if len(lines) == 0 && write.Outcome(outcome) == write.SkippedPresent-1 {
			lines = append(lines, "Imported nothing.")
		}
	}
	if s.NewKinds != "" {
		lines = append(lines, "These kinds of reaction are new, and are shown once serve's --reactions has them: "+s.NewKinds)
	}
	return strings.Join(lines, "\n")
}
