package feed

import (
	"time"

	"github.com/tierfeed/tierfeed/internal/model"
)

// defineHot finds the lists of the hot feed of a space, or for zero of the site.
func (v *viewpoint) defineHot(_, ranked int64) (definition, error) {
	if ranked == 0 {
		latest, err := v.reader.lists.Page(v.ctx, model.RankingList, "", 1)
		if err != nil || len(latest.IDs) == 0 {
			return definition{}, err
		}
		ranked = latest.IDs[0]
	}
	return definition{lists: []model.List{model.HotList(ranked)}, ranked: ranked}, nil
}

func (r *Reader) checkRanking(key pageKey) error {
	from, err := parseCursor(key)
	if err == nil && r.now().Sub(time.Unix(from.ranked, 0)) > model.RankingLife {
		return ErrCursorExpired
	}
	return err
}
