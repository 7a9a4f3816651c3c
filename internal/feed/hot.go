package feed

import (
	"time"

	"github.com/tierfeed/tierfeed/internal/model"
)

// defineHot finds the lists of the hot feed of a space, or for zero of the site.
func (v *viewpoint) defineHot(space, ranked int64) (definition, error) {
	rankings := model.RankingList
	if space != 0 {
		rankings = model.SpaceRankingList(space)
	}
	if ranked == 0 {
		latest, err := v.reader.lists.Page(v.ctx, rankings, "", 1)
		if err != nil || len(latest.IDs) == 0 {
			return definition{}, err
		}
		return definition{lists: []model.List{hotList(space, latest.IDs[0])}, ranked: latest.IDs[0]}, nil
	}
	def := definition{lists: []model.List{hotList(space, ranked)}, ranked: ranked}
	if space == 0 {
		return def, nil
	}
	// A space's ranking may be of any age, so its cursors last until it is removed.
	kept, err := v.reader.lists.Page(v.ctx, def.lists[0], "", 1)
	if err == nil && len(kept.IDs) == 0 {
		err = ErrCursorExpired
	}
	return def, err
}

func hotList(space, ranked int64) model.List {
	if space == 0 {
		return model.HotList(ranked)
	}
	return model.SpaceHotList(space, ranked)
}

// checkRanking refuses a cursor of the site's hot feed by its age, even if its page is cached.
func (r *Reader) checkRanking(key pageKey) error {
	from, err := parseCursor(key)
	if err == nil && key.subject == "" && r.now().Sub(time.Unix(from.ranked, 0)) > model.RankingLife {
		return ErrCursorExpired
	}
	return err
}
