package store

import (
	"cmp"
	"context"
	"database/sql"
	"slices"

	"github.com/tierfeed/tierfeed/internal/model"
)

const (
	accessColumns = "author, space, publish_time, visibility, draft, taken_down, uncounted"
	// postColumns follow the id.
	postColumns = "num, " + accessColumns + ", pinned, locked, revision, access_revision, create_time, edit_time, body_size, title, description, tags, images, custom, extras"
)

func accessFields(a *model.Access) []any {
	return []any{&a.Author, &a.Space, &a.PublishTime, &a.Visible, &a.Draft, &a.TakenDown, &a.Uncounted}
}

// postFields are the targets for the id and postColumns.
func postFields(p *model.Post) []any {
	return []any{
		&p.ID, &p.Num, &p.Author, &p.Space, &p.PublishTime, &p.Visible, &p.Draft, &p.TakenDown, &p.Uncounted,
		&p.Pinned, &p.Lock, &p.Revision, &p.AccessRevision, &p.CreateTime, &p.EditTime, &p.BodySize,
		&p.Title, &p.Description, (*textList)(&p.Tags), (*textList)(&p.Images), &p.Custom, (*extras)(&p.Extras),
	}
}

func postSchema() schema[int64, model.Post] {
	return schema[int64, model.Post]{
		name: "tf_posts", key: "id", columns: postColumns, keyArgs: appendValue[int64], compare: cmp.Compare[int64],
		args: func(args []any, p model.Post) []any {
			return append(args, p.Num, p.Author, p.Space, p.PublishTime, int64(p.Visible), p.Draft, p.TakenDown, p.Uncounted,
				p.Pinned, int64(p.Lock), p.Revision, p.AccessRevision, p.CreateTime, p.EditTime, p.BodySize,
				p.Title, p.Description, textList(p.Tags).encode(), textList(p.Images).encode(), p.Custom, extras(p.Extras).encode())
		},
		fields: postFields, keyOf: func(p model.Post) int64 { return p.ID },
	}
}

// textSchema is for a table that keeps long texts apart from their owners' rows.
func textSchema[K cmp.Ordered](name, key string) schema[K, string] {
	return schema[K, string]{
		name: name, key: key, columns: "content", keyArgs: appendValue[K], args: appendValue[string], compare: cmp.Compare[K],
		scan: scanKeyed[K](single[string]),
	}
}

// Posts loads posts by id.
func (r reader) Posts(ctx context.Context, ids []int64) (map[int64]*model.Post, error) {
	posts := make(map[int64]*model.Post, len(ids))
	return posts, r.send(ctx, postSchema().load(r, nil, ids, func(id int64, p model.Post) { posts[id] = &p })...)
}

// Bodies loads the body of each post, even of one that has no text.
func (r reader) Bodies(ctx context.Context, ids []int64) (map[int64]model.Body, error) {
	bodies := make(map[int64]model.Body, len(ids))
	const query = "SELECT " + accessColumns + ", id, revision, content FROM tf_posts LEFT JOIN tf_bodies ON post = id WHERE id"
	return bodies, r.queryEach(ctx, in(query), anys(ids), func(rows row) error {
		var (
			id      int64
			body    model.Body
			content sql.NullString
		)
		err := rows.Scan(append(accessFields(&body.Access), &id, &body.Revision, &content)...)
		body.Content = content.String
		bodies[id] = body
		return err
	})
}

// Head is a post without its text, and with its author: what a writer needs to decide who may see it.
// It has nothing to do with the log's head.
type Head struct {
	ID, Num int64
	model.Access
	Lock model.Lock
	By   User
}

func headSchema() schema[int64, Head] {
	return schema[int64, Head]{
		query:   in("SELECT p.id, p.num, locked, " + accessColumns + ", " + userColumns + " FROM tf_posts p JOIN tf_users u ON u.num = p.author WHERE p.id"),
		keyArgs: appendValue[int64], compare: cmp.Compare[int64], keyOf: func(h Head) int64 { return h.ID },
		fields: func(h *Head) []any {
			return slices.Concat([]any{&h.ID, &h.Num, &h.Lock}, accessFields(&h.Access), userFields(&h.By))
		},
	}
}

// Heads loads the heads of posts by id.
func (r reader) Heads(ctx context.Context, ids []int64) (map[int64]Head, error) {
	return fetch(ctx, r, headSchema(), ids)
}

// PostIDs returns the highest ids up to and including from, descending.
func (r reader) PostIDs(ctx context.Context, from int64, limit int) ([]int64, error) {
	return collect(ctx, r, "SELECT id FROM tf_posts WHERE id <= ? ORDER BY id DESC LIMIT ?", []any{from, limit}, single[int64])
}

// The ids of posts and comments are a millisecond followed by IDRandomBits. One batch uses at most IDSpan milliseconds.
const (
	IDRandomBits = 20
	IDSpan       = 1024
)

// takenIDSchema finds the ids that an import brought. It takes one key at a time.
func takenIDSchema() schema[int64, []int64] {
	var from int64
	return schema[int64, []int64]{
		query: repeated{row: "SELECT id FROM tf_posts WHERE id BETWEEN ? AND ? UNION ALL SELECT id FROM tf_deleted WHERE id BETWEEN ? AND ?" +
			" UNION ALL SELECT id FROM tf_comments WHERE id BETWEEN ? AND ?", most: 1},
		keyArgs: func(args []any, millisecond int64) []any {
			from = millisecond
			low, high := from<<IDRandomBits, (from+IDSpan)<<IDRandomBits
			return append(args, low, high, low, high, low, high)
		},
		scan: func(found func(int64, []int64)) func(row) error {
			var ids []int64
			return scanEach(single[int64], func(id int64) {
				ids = append(ids, id)
				found(from, ids)
			})
		},
	}
}

// FirstPostFrom returns the lowest id from this one on that a post has or had, or zero.
func (r reader) FirstPostFrom(ctx context.Context, from int64) (int64, error) {
	return r.number(ctx, "SELECT COALESCE(MIN(id), 0) FROM (SELECT MIN(id) AS id FROM tf_posts WHERE id >= ?"+
		" UNION ALL SELECT MIN(id) FROM tf_deleted WHERE id >= ?) found", from, from)
}
