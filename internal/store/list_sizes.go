package store

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/tierfeed/tierfeed/internal/model"
)

func scanListSizes(found func(model.List, int64)) func(row) error {
	return scanKeyed[string](single[int64])(func(list string, size int64) { found(model.List(list), size) })
}

func listSizeSchema() schema[model.List, int64] {
	return schema[model.List, int64]{
		name: "tf_list_sizes", key: "list", columns: "total", keyArgs: appendValue[model.List], compare: cmp.Compare[model.List], scan: scanListSizes,
	}
}

// ListSizes loads the stored lengths of lists that are [model.List.Counted]. Empty ones are left out.
func (r reader) ListSizes(ctx context.Context, lists []model.List) (map[model.List]int64, error) {
	return fetch(ctx, r, listSizeSchema(), lists)
}

// CountEntries counts the entries of lists. Empty ones are left out.
func (r reader) CountEntries(ctx context.Context, lists []model.List) (map[model.List]int64, error) {
	return fetch(ctx, r, schema[model.List, int64]{
		query:   in("SELECT list, COUNT(*) FROM tf_entries e WHERE e.list").followedBy(" GROUP BY e.list"),
		keyArgs: appendValue[model.List], scan: scanListSizes,
	}, lists)
}

// SizedLists returns the first lists after a name that have a stored length.
func (r reader) SizedLists(ctx context.Context, after model.List, limit int) (lists []model.List, err error) {
	err = r.query(ctx, "SELECT list, total FROM tf_list_sizes WHERE list > ? ORDER BY list LIMIT ?", []any{string(after), limit},
		scanListSizes(func(list model.List, _ int64) { lists = append(lists, list) }))
	return lists, err
}

func (tx *Tx) saveGrowth(to []statement) []statement {
	var grown, shrunk []any
	for _, list := range slices.Sorted(maps.Keys(tx.Growth)) {
		if growth := tx.Growth[list]; growth != 0 {
			if grown = append(grown, string(list), growth); growth < 0 {
				shrunk = append(shrunk, string(list))
			}
		}
	}
	if len(grown) == 0 {
		return to
	}
	to = tx.reader.expand(to, tx.reader.dialect.addition("tf_list_sizes", "list", "total"), grown, nil)
	return tx.reader.expand(to, in("DELETE FROM tf_list_sizes WHERE total <= 0 AND list"), shrunk, nil)
}
