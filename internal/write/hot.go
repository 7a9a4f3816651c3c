package write

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

const (
	rankingSize = 1000
	// candidates is how many of the newest listed posts are ranked.
	candidates = 10_000
	// rankingPeriod is in seconds.
	rankingPeriod = 60
	// maxRankings bounds the rankings that are read. About sixty are kept, and more only after RankNow.
	maxRankings = 200
)

// RankNow ranks the hot feed, however recently that was done.
func (w *Writer) RankNow(ctx context.Context) error { return w.rank(ctx, true) }

func (w *Writer) rankingDue(status store.Status) bool {
	now := w.now()
	return status.LastPost > 0 && (now.Unix() >= status.Ranked+rankingPeriod || status.Ranked*1e6 > futureFrom(now))
}

// rank makes a ranking if one is due, and drops those that have expired or are dated ahead.
func (w *Writer) rank(ctx context.Context, force bool) error {
	kept, err := w.store.Top(ctx, model.RankingList, maxRankings)
	for ; err == nil && !force && newest(kept)*1e6 > futureFrom(w.now()); kept = kept[1:] {
		err = w.chunk(ctx, dropRanking(kept[0]))
	}
	if err != nil || !force && w.now().Unix() < newest(kept)+rankingPeriod {
		return err
	}
	best, err := w.hottest(ctx)
	if err != nil || len(best)+len(kept) == 0 {
		// An empty site gets its first ranking as soon as it has a post.
		return err
	}
	_, err = w.submit(ctx, addRanking(best, force))
	for _, ranking := range kept {
		// The extra minute is for a request that is under way.
		if err == nil && w.now().Sub(time.Unix(ranking.Rank, 0)) > model.RankingLife+time.Minute {
			err = w.chunk(ctx, dropRanking(ranking))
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

// hottest returns the ids of the best recent posts, best first.
func (w *Writer) hottest(ctx context.Context) ([]int64, error) {
	recent, err := w.recentPosts(ctx)
	if err != nil {
		return nil, err
	}
	counts, err := w.store.Counts(ctx, idsOf(recent))
	if err != nil {
		return nil, err
	}
	type scored struct {
		model.Entry
		heat float64
	}
	now := w.now()
	posts := make([]scored, 0, len(recent))
	for _, entry := range recent {
		posts = append(posts, scored{entry, heat(counts[entry.ID], now.Sub(time.UnixMicro(entry.Rank)))})
	}
	slices.SortFunc(posts, func(a, b scored) int { return cmp.Or(cmp.Compare(b.heat, a.heat), a.Compare(b.Entry)) })
	best := make([]int64, min(len(posts), rankingSize))
	for i := range best {
		best[i] = posts[i].ID
	}
	return best, nil
}

// recentPosts returns the candidates. It reads on past the posts of suspended and erased authors,
// or a spammer's would leave nothing to rank.
func (w *Writer) recentPosts(ctx context.Context) (recent []model.Entry, err error) {
	sanctions, err := w.store.Sanctions(ctx)
	if err != nil {
		return nil, err
	}
	for next := (store.Range{List: model.PublicList, Limit: candidates}); ; {
		found, err := w.store.Entries(ctx, []store.Range{next})
		if err != nil {
			return nil, err
		}
		for _, entry := range found[0] {
			if sanctions.Standing(model.AccessOf(entry).Author) == (model.Standing{}) {
				recent = append(recent, entry)
			}
		}
		if len(recent) >= candidates || len(found[0]) < candidates {
			return recent[:min(len(recent), candidates)], nil
		}
		next.After = &found[0][candidates-1]
	}
}

// heat counts a fav as two likes. It falls with age, so that a day-old post needs about fifty times
// the reactions of a new one.
func heat(counts model.Counts, age time.Duration) float64 {
	return (1 + float64(counts.Likes) + 2*float64(counts.Favs)) / math.Pow(max(age.Hours(), 0)+2, 1.5)
}

// addRanking stores a ranking, unless another node has just made one.
func addRanking(best []int64, force bool) *command {
	var latest []model.Entry
	cmd := change(func(s *state) {
		if !force && s.now.Unix() < newest(latest)+rankingPeriod {
			return
		}
		second := max(s.now.Unix(), newest(latest)+1)
		list := model.HotList(second)
		for i, id := range best {
			s.Entries.Add(list, model.Entry{Rank: int64(len(best) - i), ID: id})
		}
		s.Emit(model.ListChanged(list))
		s.setEntry(model.RankingList, model.Entry{Rank: second, ID: second}, true)
	})
	cmd.removal = false
	cmd.query = func(ctx context.Context, db store.Reader) (err error) {
		latest, err = db.Top(ctx, model.RankingList, 1)
		return err
	}
	return cmd
}

func dropRanking(ranking model.Entry) *command {
	return change(func(s *state) {
		list := model.HotList(ranking.Rank)
		s.DeleteList(list)
		s.Emit(model.ListChanged(list))
		s.setEntry(model.RankingList, ranking, false)
	})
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
