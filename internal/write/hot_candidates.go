package write

import (
	"context"
	"slices"
	"time"

	"github.com/tierfeed/tierfeed/internal/model"
)

const (
	// The candidates are the newest posts, and the most liked of those published in likedPeriod.
	newestCandidates, likedCandidates = 10_000, 1000
	likedPeriod                       = 7 * 24 * time.Hour
	// maxScanned bounds the search for other authors' posts behind a flood.
	maxScanned = 100_000
)

// ranker ranks the site and its spaces. It loads the suspended users and the closed spaces once for all.
type ranker struct {
	*Writer
	sanctions model.Sanctions
	closed    []int64
}

func (w *Writer) newRanker(ctx context.Context) (r ranker, err error) {
	r.Writer = w
	if r.sanctions, err = w.store.Sanctions(ctx); err == nil {
		r.closed, err = w.store.ClosedSpaces(ctx)
	}
	return r, err
}

// hottest returns the ids of the best posts of a space, or for zero of the site, best first.
func (r ranker) hottest(ctx context.Context, space int64, places int) ([]int64, error) {
	entries, err := r.candidates(ctx, space, places)
	if err != nil {
		return nil, err
	}
	counts, err := r.store.Counts(ctx, idsOf(entries))
	if err != nil {
		return nil, err
	}
	now, heat := r.now(), r.hotFormula.heats(r.kinds)
	posts := make([]candidate, len(entries))
	for i, entry := range entries {
		posts[i] = candidate{entry, heat(counts[entry.ID], now.Sub(time.UnixMicro(entry.Rank)).Hours())}
	}
	return arrange(posts, places), nil
}

// eligible leaves out the posts of suspended and erased authors, and from the site those of members' spaces.
func (r ranker) eligible(space int64, entry model.Entry) bool {
	access := model.AccessOf(entry)
	_, closed := slices.BinarySearch(r.closed, access.Space)
	return r.sanctions.Standing(access.Author) == model.Standing{} && (space != 0 || !closed)
}

func (r ranker) candidates(ctx context.Context, space int64, places int) ([]model.Entry, error) {
	entries, all, err := r.newest(ctx, space, places)
	if err != nil || all {
		return entries, err
	}
	liked, err := r.store.MostLiked(ctx, space, r.now().Add(-likedPeriod).UnixMicro(), likedCandidates)
	entries = append(entries, slices.DeleteFunc(liked, func(entry model.Entry) bool { return !r.eligible(space, entry) })...)
	slices.SortFunc(entries, model.Entry.Compare)
	return slices.CompactFunc(entries, func(a, b model.Entry) bool { return a.ID == b.ID }), err
}

// newest returns the newest posts, and whether those are all that there are. One author's flood must not
// push out the others, so their posts count toward the limit only up to the share of the ranking that
// one author can hold.
func (r ranker) newest(ctx context.Context, space int64, places int) (entries []model.Entry, all bool, err error) {
	share, byAuthor := places*authorPlaces/windowPlaces, map[int64]int{}
	var counted, scanned int
	all = true
	err = r.scan(ctx, model.FeedList(space), func(entry model.Entry) bool {
		if counted == newestCandidates || scanned == maxScanned {
			all = false
			return false
		}
		scanned++
		if !r.eligible(space, entry) {
			return true
		}
		if byAuthor[authorOf(entry)]++; byAuthor[authorOf(entry)] <= share {
			counted++
		} else if len(entries) >= newestCandidates {
			all = false
			return true
		}
		entries = append(entries, entry)
		return true
	})
	return entries, all, err
}
