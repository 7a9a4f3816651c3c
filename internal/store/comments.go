package store

import (
	"cmp"
	"context"

	"github.com/tierfeed/tierfeed/internal/model"
)

const (
	// commentHeadColumns follow the id, and leave out the text.
	commentHeadColumns = "num, post, root, reply_to, author, state, create_time, edit_time, size, extras"
	commentColumns     = commentHeadColumns + ", content, custom"
	selectCommentHeads = "SELECT id, " + commentHeadColumns + " FROM tf_comments WHERE "
)

func commentHeadFields(c *model.Comment) []any {
	return []any{&c.ID, &c.Num, &c.Post, &c.Root, &c.ReplyTo, &c.Author, &c.State, &c.CreateTime, &c.EditTime, &c.Size, (*extras)(&c.Extras)}
}

func commentFields(c *model.Comment) []any {
	return append(commentHeadFields(c), &c.Content, &c.Custom)
}

func commentID(c model.Comment) int64 { return c.ID }

func commentSchema() schema[int64, model.Comment] {
	return schema[int64, model.Comment]{
		name: "tf_comments", key: "id", columns: commentColumns, keyArgs: appendValue[int64], compare: cmp.Compare[int64],
		args: func(args []any, c model.Comment) []any {
			return append(args, c.Num, c.Post, c.Root, c.ReplyTo, c.Author, int64(c.State), c.CreateTime, c.EditTime, c.Size,
				extras(c.Extras).encode(), c.Content, c.Custom)
		},
		fields: commentFields, keyOf: commentID,
	}
}

func commentHeadSchema() schema[int64, model.Comment] {
	return schema[int64, model.Comment]{
		query: in(selectCommentHeads + "id"), keyArgs: appendValue[int64], compare: cmp.Compare[int64], fields: commentHeadFields, keyOf: commentID,
	}
}

// Comments loads comments by id.
func (r reader) Comments(ctx context.Context, ids []int64) (map[int64]model.Comment, error) {
	return fetch(ctx, r, commentSchema(), ids)
}

// CommentHeads loads comments by id, without their text.
func (r reader) CommentHeads(ctx context.Context, ids []int64) (map[int64]model.Comment, error) {
	return fetch(ctx, r, commentHeadSchema(), ids)
}

// CommentsOn returns some of a post's comments, without their text.
func (r reader) CommentsOn(ctx context.Context, post int64, limit int) ([]model.Comment, error) {
	return collect(ctx, r, selectCommentHeads+"post = ? LIMIT ?", []any{post, limit}, commentHeadFields)
}

// ModeratedComments returns those of a post's comments that are reported or taken down, without their text.
func (r reader) ModeratedComments(ctx context.Context, post int64) ([]model.Comment, error) {
	return collect(ctx, r, selectCommentHeads+"post = ? AND (state = ? OR (SELECT MIN(reporter) FROM tf_reports WHERE thing = -id) IS NOT NULL)",
		[]any{post, int64(model.CommentDown)}, commentHeadFields)
}

// CommentsBy returns some of a user's comments, without their text.
func (r reader) CommentsBy(ctx context.Context, author int64, limit int) ([]model.Comment, error) {
	return collect(ctx, r, selectCommentHeads+"author = ? LIMIT ?", []any{author, limit}, commentHeadFields)
}

// CommentIDs returns the highest ids up to and including from, descending.
func (r reader) CommentIDs(ctx context.Context, from int64, limit int) ([]int64, error) {
	return collect(ctx, r, "SELECT id FROM tf_comments WHERE id <= ? ORDER BY id DESC LIMIT ?", []any{from, limit}, single[int64])
}
