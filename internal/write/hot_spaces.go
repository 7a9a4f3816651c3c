package write

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/tierfeed/tierfeed/internal/model"
)

// A space is ranked again only after an event about something in it, so a quiet one costs nothing.
// Its ranking lasts until it is replaced, and then for as long as one of the site's.
const spaceRankingSize = 200

func (w *Writer) rankSpaces(ctx context.Context) error {
	if site, err := w.store.Site(ctx); err != nil || site.LastSpace == 0 {
		return err
	}
	changes, err := w.readChanges(ctx)
	if err != nil {
		return err
	}
	if changes.any {
		if err := w.rankChanged(ctx, changes); err != nil {
			return err
		}
	}
	return w.dropReplaced(ctx)
}

// spaceChanges is what the events up to a commit say of spaces.
type spaceChanges struct {
	seq uint64
	// any is set if there were events, and all if any space may have changed.
	any, all, deletions bool
	// spaces are ids, and users are those whose posts were hidden or shown by a suspension.
	spaces, users map[string]bool
}

func (c *spaceChanges) add(e model.Event) {
	switch e.Type {
	case model.SiteImported:
		c.all = true
	case model.SpaceDeleted:
		c.deletions = true
	case model.UserTakenDown, model.UserRestored:
		c.users[e.User] = true
	case model.ReportCreated, model.ReportUpdated:
	default:
		if e.Space != "" && e.Post != 0 {
			c.spaces[e.Space] = true
		}
	}
}

// readChanges reads the events since the last ranking.
func (w *Writer) readChanges(ctx context.Context) (c spaceChanges, err error) {
	last, err := w.store.Top(ctx, model.RankedEventsList, 1)
	if err != nil {
		return c, err
	}
	if len(last) == 0 {
		latest, err := w.store.LatestEvents(ctx, math.MaxInt64)
		return spaceChanges{seq: latest.Seq, any: true, all: true}, err
	}
	c = spaceChanges{seq: uint64(last[0].Rank), spaces: map[string]bool{}, users: map[string]bool{}}
	for {
		commits, err := w.store.EventsAfter(ctx, c.seq, chunkRows)
		for _, commit := range commits {
			c.seq, c.any, c.all = commit.Seq, true, c.all || commit.Expired()
			for _, e := range commit.Events {
				c.add(e)
			}
		}
		if err != nil || len(commits) < chunkRows {
			return c, err
		}
	}
}

// rankChanged ranks the spaces that changed. Only then does it store how far it has read the events, so
// that a node which takes over misses nothing.
func (w *Writer) rankChanged(ctx context.Context, changes spaceChanges) error {
	spaces, err := w.changedSpaces(ctx, changes)
	if err != nil {
		return err
	}
	if changes.all || changes.deletions {
		deleted, err := w.store.DeletedRankedSpaces(ctx)
		if err != nil {
			return err
		}
		spaces = append(spaces, deleted...)
	}
	r, err := w.newRanker(ctx)
	if err != nil {
		return err
	}
	if err := each(ctx, spaces, r.rankSpace); err != nil {
		return err
	}
	return w.runChunk(ctx, change(func(s *state) {
		s.DeleteList(model.RankedEventsList)
		s.Entries.Add(model.RankedEventsList, model.Entry{Rank: int64(changes.seq)})
	}))
}

func (w *Writer) changedSpaces(ctx context.Context, changes spaceChanges) ([]int64, error) {
	if changes.all {
		return w.store.AllSpaces(ctx)
	}
	named, err := w.store.SpaceNums(ctx, slices.Collect(maps.Keys(changes.spaces)))
	if err != nil {
		return nil, err
	}
	users, err := w.store.Users(ctx, slices.Collect(maps.Keys(changes.users)))
	if err != nil {
		return nil, err
	}
	spaces := map[int64]bool{}
	for _, space := range named {
		spaces[space] = true
	}
	for _, user := range users {
		if err := w.scan(ctx, model.AuthorList(user.Num), func(entry model.Entry) bool {
			spaces[model.AccessOf(entry).Space] = true
			return true
		}); err != nil {
			return nil, err
		}
	}
	delete(spaces, 0)
	return slices.Sorted(maps.Keys(spaces)), nil
}

// rankSpace writes nothing if the order is as it was.
func (r ranker) rankSpace(ctx context.Context, space int64) error {
	best, err := r.hottest(ctx, space, spaceRankingSize)
	if err != nil {
		return err
	}
	present, err := r.store.Top(ctx, model.SpaceRankingList(space), 1)
	if err != nil {
		return err
	}
	ranked, err := r.store.Top(ctx, model.SpaceHotList(space, newest(present)), spaceRankingSize)
	if err != nil || slices.EqualFunc(ranked, best, func(entry model.Entry, id int64) bool { return entry.ID == id }) {
		return err
	}
	return r.runChunk(ctx, replaceRanking(space, best))
}

// replaceRanking stores a space's ranking. An empty one is stored as none.
func replaceRanking(space int64, best []int64) *command {
	rankings := model.SpaceRankingList(space)
	return withLatestRanking(rankings, func(s *state, present []model.Entry) {
		second := s.now.Unix()
		for _, old := range present {
			if old.Rank*1e6 <= latestTrusted(s.now) {
				second = max(second, old.Rank+1)
			}
			s.setEntry(rankings, old, false)
			s.Entries.Add(model.ReplacedRankingList, model.Entry{Rank: second, ID: space, Mark: uint64(old.Rank)})
		}
		if len(best) > 0 {
			s.storeRanking(model.SpaceHotList(space, second), best)
			s.setEntry(rankings, model.Entry{Rank: second, ID: second, Mark: uint64(space)}, true)
		}
	})
}

// dropReplaced removes the replaced rankings whose cursors have expired, or that are dated ahead.
func (w *Writer) dropReplaced(ctx context.Context) error {
	var due []model.Entry
	err := w.scan(ctx, model.ReplacedRankingList, func(replaced model.Entry) bool {
		if w.now().Sub(time.Unix(replaced.Rank, 0)) > model.RankingLife || replaced.Rank*1e6 > latestTrusted(w.now()) {
			due = append(due, replaced)
		}
		return true
	})
	if err != nil {
		return err
	}
	return each(ctx, due, func(ctx context.Context, replaced model.Entry) error {
		return w.runChunk(ctx, change(func(s *state) {
			s.dropList(model.SpaceHotList(replaced.ID, int64(replaced.Mark)))
			s.Entries.Remove(model.ReplacedRankingList, replaced)
		}))
	})
}
