package store

import (
	"context"

	"github.com/tierfeed/tierfeed/internal/model"
)

// Copy is a text as it was reported.
type Copy struct {
	model.CopyKey
	model.Text
}

func appendCopyKey(args []any, k model.CopyKey) []any { return append(args, k.Thing, k.Version) }

func copySchema() schema[model.CopyKey, Copy] {
	return schema[model.CopyKey, Copy]{
		name: "tf_report_copies", key: "thing, version", columns: "title, description, content", keyArgs: appendCopyKey,
		args:    func(args []any, c Copy) []any { return append(args, c.Title, c.Description, c.Content) },
		compare: func(a, b model.CopyKey) int { return comparePairs(Pair{a.Thing, a.Version}, Pair{b.Thing, b.Version}) },
		fields:  func(c *Copy) []any { return []any{&c.Thing, &c.Version, &c.Title, &c.Description, &c.Content} },
		keyOf:   func(c Copy) model.CopyKey { return c.CopyKey },
	}
}

func copyKeySchema() schema[model.CopyKey, model.CopyKey] {
	return schema[model.CopyKey, model.CopyKey]{
		name: "tf_report_copies", key: "thing, version", keyArgs: appendCopyKey,
		fields: func(k *model.CopyKey) []any { return []any{&k.Thing, &k.Version} }, keyOf: func(k model.CopyKey) model.CopyKey { return k },
	}
}

// Copies loads reported texts.
func (r reader) Copies(ctx context.Context, keys []model.CopyKey) (map[model.CopyKey]Copy, error) {
	return fetch(ctx, r, copySchema(), keys)
}

func (tx *Tx) saveUnusedCopies(to []statement) []statement {
	defer clear(tx.ReleasedCopies)
	const query = "DELETE FROM tf_report_copies WHERE thing = ? AND version = ?" +
		" AND NOT EXISTS (SELECT 1 FROM tf_reports r WHERE r.thing = ? AND r.version = ?)" +
		" AND NOT EXISTS (SELECT 1 FROM tf_reports r WHERE r.thing = ? AND r.later_version = ?)"
	for key := range tx.ReleasedCopies {
		to = append(to, statement{sql: query, args: flatten([]model.CopyKey{key, key, key}, appendCopyKey)})
	}
	return to
}
