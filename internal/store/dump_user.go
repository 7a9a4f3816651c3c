package store

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/tierfeed/tierfeed/internal/model"
)

// A user's dump loads this many rows at a time, and fewer posts and reports, which may be large.
// It loads about userDumpText bytes of comments or bodies at a time.
const (
	userDumpRows      = 1000
	userDumpLargeRows = 100
	userDumpText      = 2 << 20
)

// fittingText counts the items up to and including the one that passes userDumpText.
func fittingText(ids []int64, sizeOf func(id int64) int64) int {
	var size int64
	for i, id := range ids {
		if size += sizeOf(id); size > userDumpText {
			return i + 1
		}
	}
	return len(ids)
}

// DumpUser visits the records of what one user has written and done, as [Store.Dump] does, finding
// each by an index. Without private, it leaves out their favs, private posts and drafts, and all that
// they did to anyone's private post.
//
// It is no snapshot: it holds no connection during a visit, which may wait for a slow client.
func (s *Store) DumpUser(ctx context.Context, num int64, private bool, visit func(*Record) error) error {
	rows, err := fetch(ctx, s.reader, profileSchema(), []int64{num})
	if err != nil {
		return err
	}
	if rows[num].ID == "" {
		return model.ErrNoUser
	}
	site, err := s.Site(ctx)
	if err != nil {
		return err
	}
	d := &userDump{reader: s.reader, self: rows[num].User, private: private}
	d.recorder = recorder{userID: d.idOf, kinds: site.Kinds(), visit: visit}
	if err := d.user(rows[num]); err != nil {
		return err
	}
	for _, part := range []func(context.Context) error{d.members, d.posts, d.comments, d.images, d.reactions, d.reports, d.relations} {
		if err := part(ctx); err != nil {
			return err
		}
	}
	return nil
}

type userDump struct {
	reader
	recorder
	self    User
	private bool
	// others are the users whom the rows in hand name.
	others map[int64]model.Profile
}

func (d *userDump) idOf(num int64) string {
	if num == d.self.Num {
		return d.self.ID
	}
	return d.others[num].ID
}

// loadNames loads the ids of the users and spaces that the rows in hand name.
func (d *userDump) loadNames(ctx context.Context, users, spaces []int64) error {
	found, err := d.Spaces(ctx, distinct(spaces))
	if err != nil {
		return err
	}
	d.spaceIDs = map[int64]string{}
	for num, space := range found {
		d.spaceIDs[num] = space.ID
	}
	d.others, err = d.Profiles(ctx, distinct(users))
	return err
}

// distinct leaves out repeats and zero, which names nothing.
func distinct(nums []int64) []int64 {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(nums))), func(num int64) bool { return num == 0 })
}

func (d *userDump) includes(post model.Access) bool {
	return d.private || !post.Draft && post.Visible != model.Private
}

// visitUnder visits the rows whose post exists and is included. A row's post may be zero, for none.
func visitUnder[T any](ctx context.Context, d *userDump, rows []T, postOf func(T) int64, visit func(T) error) error {
	ids := make([]int64, len(rows))
	for i, row := range rows {
		ids[i] = postOf(row)
	}
	heads, err := d.Heads(ctx, distinct(ids))
	for i, row := range rows {
		if head, found := heads[ids[i]]; err == nil && (ids[i] == 0 || found && d.includes(head.Access)) {
			err = visit(row)
		}
	}
	return err
}

func (d *userDump) members(ctx context.Context) error {
	members, err := collect(ctx, d.reader, selectAllMembers+" WHERE holder = ? ORDER BY space", []any{d.self.Num}, memberFields)
	if err != nil {
		return err
	}
	var spaces []int64
	for _, m := range members {
		spaces = append(spaces, m.Target)
	}
	err = d.loadNames(ctx, nil, spaces)
	for _, m := range members {
		if err == nil {
			err = d.member(m)
		}
	}
	return err
}

// posts takes the drafts first, so that one which is published meanwhile is not missed.
func (d *userDump) posts(ctx context.Context) error {
	for _, list := range []model.List{model.DraftList(d.self.Num), model.AuthorList(d.self.Num)} {
		for next := (Range{List: list, Limit: userDumpLargeRows}); ; {
			pages, err := d.Entries(ctx, []Range{next})
			if err != nil {
				return err
			}
			if len(pages[0]) == 0 {
				break
			}
			done, err := d.somePosts(ctx, pages[0])
			if err != nil {
				return err
			}
			next.After = &pages[0][done-1]
		}
	}
	return nil
}

// somePosts visits the posts of as many of the entries as it can hold the bodies of.
func (d *userDump) somePosts(ctx context.Context, entries []model.Entry) (done int, err error) {
	var ids, users, spaces []int64
	for _, entry := range entries {
		ids = append(ids, entry.ID)
	}
	posts, err := d.Posts(ctx, ids)
	if err != nil {
		return 0, err
	}
	ids = ids[:fittingText(ids, func(id int64) int64 { return cmp.Or(posts[id], new(model.Post)).BodySize })]
	bodies, err := d.Bodies(ctx, ids)
	if err != nil {
		return 0, err
	}
	counts, err := d.Counts(ctx, ids)
	if err != nil {
		return 0, err
	}
	for _, p := range posts {
		users, spaces = append(users, p.Mentions...), append(spaces, p.Space)
	}
	err = d.loadNames(ctx, users, spaces)
	for _, id := range ids {
		// The post may have become private since its row was read.
		body, found := bodies[id]
		if p := posts[id]; err == nil && p != nil && found && d.includes(p.Access) && d.includes(body.Access) {
			err = d.post(p, body.Content, counts[id].Active)
		}
	}
	return len(ids), err
}

// inBatches selects the ids of some of the user's rows, and hands them to use in order, which says
// how many it has dealt with. An index by user alone gives no order to page by.
func (d *userDump) inBatches(ctx context.Context, query string, size int, use func(ids []int64) (done int, err error)) error {
	rest, err := collect(ctx, d.reader, query, []any{d.self.Num}, single[int64])
	slices.Sort(rest)
	for done := 0; err == nil && len(rest) > 0; rest = rest[done:] {
		done, err = use(rest[:min(size, len(rest))])
	}
	return err
}

func (d *userDump) comments(ctx context.Context) error {
	return d.inBatches(ctx, "SELECT id FROM tf_comments WHERE author = ?", userDumpRows, func(ids []int64) (int, error) {
		sizes, err := fetch(ctx, d.reader, schema[int64, int64]{
			query: in("SELECT id, size FROM tf_comments WHERE id"), keyArgs: appendValue[int64], scan: scanKeyed[int64](single[int64]),
		}, ids)
		if err != nil {
			return 0, err
		}
		ids = ids[:fittingText(ids, func(id int64) int64 { return sizes[id] })]
		return len(ids), d.someComments(ctx, ids)
	})
}

func (d *userDump) someComments(ctx context.Context, ids []int64) error {
	found, err := d.Comments(ctx, ids)
	if err != nil {
		return err
	}
	var comments []*model.Comment
	var users []int64
	for _, id := range ids {
		if c, present := found[id]; present && c.State != model.CommentGone {
			comments, users = append(comments, &c), append(users, c.Mentions...)
		}
	}
	if err := d.loadNames(ctx, users, nil); err != nil {
		return err
	}
	return visitUnder(ctx, d, comments, func(c *model.Comment) int64 { return c.Post }, d.comment)
}

// images needs no pages, since the quota bounds their number.
func (d *userDump) images(ctx context.Context) error {
	uploads, err := d.UploadsOf(ctx, d.self.Num, math.MaxInt32)
	if err != nil {
		return err
	}
	return visitUnder(ctx, d, uploads, func(u Upload) int64 { return u.Post }, func(u Upload) error { return d.image(&u) })
}

func (d *userDump) reactions(ctx context.Context) error {
	const query = selectReactions + "holder = ? AND slot > ? ORDER BY slot LIMIT ?"
	for after := int64(-1); ; {
		held, err := collect(ctx, d.reader, query, []any{d.self.Num, after, userDumpRows}, reactionFields)
		if err != nil || len(held) == 0 {
			return err
		}
		after = int64(held[len(held)-1].Bit)
		if err := d.someReactions(ctx, held); err != nil {
			return err
		}
	}
}

func (d *userDump) someReactions(ctx context.Context, held []Reaction) error {
	var ids []int64
	for _, r := range held {
		if r.Thing < 0 {
			ids = append(ids, model.CommentThing(r.Thing))
		}
	}
	comments, err := d.CommentHeads(ctx, ids)
	if err != nil {
		return err
	}
	held = slices.DeleteFunc(held, func(r Reaction) bool {
		// A kind without a name was added after the dump began.
		return r.Kind() == model.Fav && !d.private || int(r.Kind()) >= len(d.kinds)
	})
	return visitUnder(ctx, d, held, func(r Reaction) int64 {
		if c, found := comments[model.CommentThing(r.Thing)]; found && c.State != model.CommentGone {
			return c.Post
		}
		return r.Thing
	}, d.reaction)
}

func (d *userDump) reports(ctx context.Context) error {
	return d.inBatches(ctx, "SELECT made FROM tf_reports WHERE reporter = ?", userDumpLargeRows, func(ids []int64) (int, error) {
		found, err := d.Reports(ctx, ids)
		for _, id := range ids {
			if r, present := found[id]; present && err == nil {
				err = d.record(d.filed(r))
			}
		}
		return len(ids), err
	})
}

// relations gives those whom the user blocks and follows, and not those who block or follow them.
func (d *userDump) relations(ctx context.Context) error {
	blocked, err := collect(ctx, d.reader, "SELECT target FROM tf_blocks WHERE actor = ? ORDER BY target", []any{d.self.Num}, single[int64])
	if err != nil {
		return err
	}
	follows, err := collect(ctx, d.reader, selectFollows+"actor = ? ORDER BY target", []any{d.self.Num}, followFields)
	if err != nil {
		return err
	}
	users := slices.Clone(blocked)
	for _, f := range follows {
		users = append(users, f.Target)
	}
	err = d.loadNames(ctx, users, nil)
	for _, target := range blocked {
		if err == nil {
			err = d.relation(KindBlock, Follow{Pair: Pair{d.self.Num, target}, Time: Untimed})
		}
	}
	for _, f := range follows {
		if err == nil {
			err = d.relation(KindFollow, f)
		}
	}
	return err
}
