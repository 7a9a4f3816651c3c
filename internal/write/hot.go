package write

import (
	"context"
	"slices"
	"time"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

const (
	rankingSize = 1000
	// rankingPeriod is in seconds.
	rankingPeriod = 60
	// maxRankings bounds the rankings that are read. About sixty are kept, and more only after RankNow.
	maxRankings = 200
)

// RankNow ranks the hot feed, however recently that was done, and the spaces that have changed.
func (w *Writer) RankNow(ctx context.Context) error { return w.rank(ctx, true) }

func (w *Writer) rankingDue(status store.Status) bool {
	now := w.now()
	return status.LastPost > 0 && (now.Unix() >= status.Ranked+rankingPeriod || status.Ranked*1e6 > latestTrusted(now))
}

func (w *Writer) rank(ctx context.Context, force bool) error {
	w.ranking.Lock()
	defer w.ranking.Unlock()
	if err := w.rankSite(ctx, force); err != nil {
		return err
	}
	return w.rankSpaces(ctx)
}

// rankSite makes a ranking if one is due, and drops those that have expired or are dated ahead.
func (w *Writer) rankSite(ctx context.Context, force bool) error {
	kept, err := w.store.Top(ctx, model.RankingList, maxRankings)
	for ; err == nil && !force && newest(kept)*1e6 > latestTrusted(w.now()); kept = kept[1:] {
		err = w.runChunk(ctx, dropRanking(kept[0]))
	}
	if err != nil || !force && w.now().Unix() < newest(kept)+rankingPeriod {
		return err
	}
	r, err := w.newRanker(ctx)
	if err != nil {
		return err
	}
	best, err := r.hottest(ctx, 0, rankingSize)
	if err != nil || len(best)+len(kept) == 0 {
		// An empty site gets its first ranking as soon as it has a post.
		return err
	}
	_, err = w.submit(ctx, addRanking(best, force))
	for _, ranking := range kept {
		// The extra minute is for a request that is under way.
		if err == nil && w.now().Sub(time.Unix(ranking.Rank, 0)) > model.RankingLife+time.Minute {
			err = w.runChunk(ctx, dropRanking(ranking))
		}
	}
	return err
}

// newest is the Unix second of the first of some rankings, or zero.
func newest(rankings []model.Entry) int64 {
	if len(rankings) == 0 {
		return 0
	}
	return rankings[0].Rank
}

// addRanking stores a ranking, unless another node has just made one.
func addRanking(best []int64, force bool) *command {
	return withLatestRanking(model.RankingList, func(s *state, latest []model.Entry) {
		if !force && s.now.Unix() < newest(latest)+rankingPeriod {
			return
		}
		second := max(s.now.Unix(), newest(latest)+1)
		s.storeRanking(model.HotList(second), best)
		s.setEntry(model.RankingList, model.Entry{Rank: second, ID: second}, true)
	})
}

// withLatestRanking makes the command that stores a ranking, given the newest entry, if any, of a list of rankings.
func withLatestRanking(rankings model.List, derive func(*state, []model.Entry)) *command {
	cmd := changeAfter(func(ctx context.Context, db store.Reader) ([]model.Entry, error) { return db.Top(ctx, rankings, 1) }, derive)
	cmd.removal = false
	return cmd
}

func dropRanking(ranking model.Entry) *command {
	return change(func(s *state) {
		s.dropList(model.HotList(ranking.Rank))
		s.setEntry(model.RankingList, ranking, false)
	})
}

func (s *state) storeRanking(list model.List, best []int64) {
	for i, id := range best {
		s.Entries.Add(list, model.Entry{Rank: int64(len(best) - i), ID: id})
	}
	s.Emit(model.ListChanged(list))
}

func (s *state) dropList(list model.List) {
	s.DeleteList(list)
	s.Emit(model.ListChanged(list))
}

func idsOf(entries []model.Entry) []int64 {
	return distinct(entries, func(entry model.Entry) int64 { return entry.ID })
}

// distinct returns each number that the items have, once.
func distinct[T any](items []T, number func(T) int64) []int64 {
	numbers := make([]int64, len(items))
	for i, item := range items {
		numbers[i] = number(item)
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}
