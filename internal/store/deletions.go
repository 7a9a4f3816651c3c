package store

import (
	"cmp"
	"context"
)

// Deletion keeps a deleted post's id from being used again. Author is zero if unknown.
type Deletion struct{ Post, Author int64 }

func deletionSchema() schema[int64, Deletion] {
	return schema[int64, Deletion]{
		name: "tf_deleted", key: "id", columns: "author", keyArgs: appendValue[int64], compare: cmp.Compare[int64],
		args:   func(args []any, d Deletion) []any { return append(args, d.Author) },
		fields: func(d *Deletion) []any { return []any{&d.Post, &d.Author} }, keyOf: func(d Deletion) int64 { return d.Post },
	}
}

// Deletions loads the deletions of posts by id.
func (r reader) Deletions(ctx context.Context, ids []int64) (map[int64]Deletion, error) {
	return fetch(ctx, r, deletionSchema(), ids)
}

// Purge is a deleted post whose comments, reactions and uploads are yet to be removed.
type Purge struct{ Post, Num, Author int64 }

func purgeSchema() schema[int64, Purge] {
	return schema[int64, Purge]{
		name: "tf_purges", key: "post", columns: "num, author", keyArgs: appendValue[int64], compare: cmp.Compare[int64],
		args: func(args []any, p Purge) []any { return append(args, p.Num, p.Author) },
	}
}

// Purges returns some of the purges that are not done.
func (r reader) Purges(ctx context.Context, limit int) ([]Purge, error) {
	return collect(ctx, r, "SELECT post, num, author FROM tf_purges ORDER BY post LIMIT ?", []any{limit},
		func(p *Purge) []any { return []any{&p.Post, &p.Num, &p.Author} })
}
