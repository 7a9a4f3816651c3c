package store

import (
	"cmp"
	"context"

	"github.com/tierfeed/tierfeed/internal/model"
)

const actColumns = "action, actor, target, target_hash, post, comment, space, reason"

func actFields(a *model.Act) []any {
	return []any{&a.Time, (*string)(&a.Action), &a.Actor, &a.User, &a.UserHash, &a.Post, &a.Comment, &a.Space, &a.Reason}
}

func actSchema() schema[int64, model.Act] {
	return schema[int64, model.Act]{
		name: "tf_audit", key: "made", columns: actColumns, keyArgs: appendValue[int64], compare: cmp.Compare[int64],
		args: func(args []any, a model.Act) []any {
			return append(args, string(a.Action), a.Actor, a.User, a.UserHash, a.Post, a.Comment, a.Space, a.Reason)
		},
		fields: actFields, keyOf: func(a model.Act) int64 { return a.Time },
	}
}

// Acts loads entries of the audit log by their times.
func (r reader) Acts(ctx context.Context, times []int64) (map[int64]model.Act, error) {
	return fetch(ctx, r, actSchema(), times)
}
