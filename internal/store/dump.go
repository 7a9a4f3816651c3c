package store

import (
	"context"
	"database/sql"
	"time"

	"github.com/tierfeed/tierfeed/internal/model"
)

// Dump visits every record of the site as of one snapshot. A record is valid only during its
// visit. Of a user who is still being erased, it gives only what will be left afterwards.
func (s *Store) Dump(ctx context.Context, visit func(*Record) error) error {
	return s.View(ctx, func(ctx context.Context) error {
		site, err := s.Site(ctx)
		if err != nil {
			return err
		}
		// The ids are kept in memory, since rows also name users in their JSON, where no join reaches.
		userIDs := make([]string, site.LastUser+1)
		d := dump{reader: s.reader, salts: site.Salts(), userIDs: userIDs, erasedPosts: map[int64]bool{}, recorder: recorder{
			userID: func(num int64) string { return userIDs[num] }, spaceIDs: map[int64]string{}, kinds: site.Kinds(), visit: visit,
		}}
		if !site.ClockIsSlow(s.Now()) {
			// A fast clock may have dated rows ahead, and an import takes nothing from the future.
			latest := s.Now().Add(time.Second / 2).UnixMicro()
			d.visit = func(r *Record) error {
				if r.Kind == KindAudit && r.Time > latest {
					latest++ // Its time is its key.
				}
				return visit(r.noLaterThan(latest))
			}
		}
		for _, part := range []func(context.Context) error{
			d.users, d.spaces, d.members, d.deletions, d.posts, d.comments, d.images, d.reactions, d.reports, d.blocks, d.follows, d.acts,
		} {
			if err := part(ctx); err != nil {
				return err
			}
		}
		return nil
	})
}

// EstimateRecords says roughly how many records Dump will give, without reading the large tables.
func (s *Store) EstimateRecords(ctx context.Context) (int64, error) {
	return s.number(ctx, "SELECT last_user + last_post + (SELECT COALESCE(SUM(total), 0) FROM tf_reaction_counts WHERE kind < ?)"+
		" + (SELECT COALESCE(SUM(followings), 0) FROM tf_totals) FROM tf_site", int64(CountComments))
}

// dump's queries use left joins so that no database chooses an order that it would have to sort.
type dump struct {
	reader
	recorder
	salts []string
	// userIDs is by number.
	userIDs []string
	// erasedPosts are those that an erasure is yet to delete.
	erasedPosts map[int64]bool
}

// each scans every row of the query into the targets, and then calls use.
func (d *dump) each(ctx context.Context, query string, into []any, use func() error, args ...any) error {
	return d.query(ctx, query, args, func(rows row) error {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		return use()
	})
}

// users keeps the order of their numbers, which breaks ties in lists of people. Erasures follow: by
// id for a user who has come back, and by hash alone for the rest.
func (d *dump) users(ctx context.Context) error {
	erasures, err := collect(ctx, d.reader, selectErasures+" ORDER BY hash", nil, erasureFields)
	if err != nil {
		return err
	}
	gone := map[string]bool{}
	for _, erasure := range erasures {
		gone[erasure.Hash] = true
	}
	var u UserRow
	err = d.each(ctx, "SELECT "+userColumns+", nickname, avatar, bio, tags FROM tf_users u WHERE u.id IS NOT NULL ORDER BY num", userRowFields(&u), func() error {
		for _, salt := range d.salts {
			delete(gone, model.ErasureHash(salt, u.ID))
		}
		d.userIDs[u.Num] = u.ID
		return d.user(u)
	})
	for _, erasure := range erasures {
		if err == nil && gone[erasure.Hash] {
			err = d.record(Record{Kind: KindErasure, Text: erasure.Hash, Time: erasure.At * 1e6, Suspended: erasure.Suspended})
		}
	}
	return err
}

func (d *dump) spaces(ctx context.Context) error {
	var s model.Space
	return d.each(ctx, selectSpaces+"id IS NOT NULL ORDER BY num", spaceFields(&s), func() error {
		d.spaceIDs[s.Num] = s.ID
		return d.record(Record{Kind: KindSpace, Space: s.ID, Settings: &s})
	})
}

func (d *dump) members(ctx context.Context) error {
	var m Member
	return d.each(ctx, selectAllMembers+" ORDER BY holder, space", memberFields(&m), func() error { return d.member(m) })
}

func (d *dump) deletions(ctx context.Context) error {
	var deleted Deletion
	return d.each(ctx, "SELECT id, author FROM tf_deleted ORDER BY id", []any{&deleted.Post, &deleted.Author}, func() error {
		return d.record(Record{Kind: KindDeletion, PostID: deleted.Post, User: d.userID(deleted.Author)})
	})
}

func (d *dump) posts(ctx context.Context) error {
	var (
		p       model.Post
		content sql.NullString
		active  sql.NullInt64
	)
	const query = "SELECT id, " + postColumns + ", content, (SELECT c.total FROM tf_reaction_counts c WHERE c.thing = id AND c.kind = ?)" +
		" FROM tf_posts LEFT JOIN tf_bodies ON post = id ORDER BY tf_posts.id"
	return d.each(ctx, query, append(postFields(&p), &content, &active), func() error {
		if d.userID(p.Author) == "" {
			d.erasedPosts[p.ID] = true
		}
		return d.post(&p, content.String, active.Int64)
	}, int64(CountActive))
}

// comments leaves out those that are yet to go with their post.
func (d *dump) comments(ctx context.Context) error {
	var (
		c          model.Comment
		postAuthor sql.NullInt64
	)
	const query = "SELECT id, " + commentColumns + ", (SELECT p.author FROM tf_posts p WHERE p.id = c.post) FROM tf_comments c ORDER BY c.id"
	return d.each(ctx, query, append(commentFields(&c), &postAuthor), func() error {
		if d.userID(postAuthor.Int64) == "" {
			return nil
		}
		return d.comment(&c)
	})
}

// unpurged leaves out the rows, called r, that a deleted post has not yet taken with it.
const unpurged = " WHERE NOT EXISTS (SELECT 1 FROM tf_purges g WHERE g.post = r.post)"

func (d *dump) images(ctx context.Context) error {
	var u Upload
	return d.each(ctx, "SELECT "+uploadColumns+" FROM tf_uploads r"+unpurged+" ORDER BY name", uploadFields(&u), func() error { return d.image(&u) })
}

// reactions leaves out those to a post or comment that is exported as deleted, or not at all.
func (d *dump) reactions(ctx context.Context) error {
	var r Reaction
	const query = "SELECT r.holder, r.slot, r.post, r.made FROM tf_reactions r" + unpurged + " AND (r.post > 0 OR 1 = (SELECT 1 FROM tf_comments c" +
		" JOIN tf_users a ON a.num = c.author JOIN tf_posts p ON p.id = c.post JOIN tf_users b ON b.num = p.author" +
		" WHERE c.id = -r.post AND c.state <> ? AND a.id IS NOT NULL AND b.id IS NOT NULL)) ORDER BY r.holder, r.slot"
	return d.each(ctx, query, reactionFields(&r), func() error {
		if d.erasedPosts[r.Thing] {
			return nil
		}
		return d.reaction(r)
	}, int64(model.CommentGone))
}

func (d *dump) reports(ctx context.Context) error {
	var (
		r            model.Report
		closing      sql.NullInt64
		first, later [3]sql.NullString
	)
	const query = "SELECT r.thing, r.reporter, r.made, r.updated, r.post, r.author, r.space, r.closed, r.version, r.later_version, r.reason, k.closing," +
		" a.title, a.description, a.content, b.title, b.description, b.content FROM tf_reports r LEFT JOIN tf_cases k ON k.thing = r.thing" +
		" LEFT JOIN tf_report_copies a ON a.thing = r.thing AND a.version = r.version" +
		" LEFT JOIN tf_report_copies b ON b.thing = r.thing AND b.version = r.later_version AND r.later_version <> r.version ORDER BY r.made"
	into := append(reportFields(&r), &closing, &first[0], &first[1], &first[2], &later[0], &later[1], &later[2])
	textOf := func(columns [3]sql.NullString) *model.Text {
		return &model.Text{Title: columns[0].String, Description: columns[1].String, Content: columns[2].String}
	}
	return d.each(ctx, query, into, func() error {
		record := d.filed(r)
		if record.Target, record.Space = d.userID(r.Author), d.spaceIDs[r.Space]; record.User == "" || record.Target == "" {
			return nil
		}
		if record.Report.Closed = r.Closed; r.Closed == 0 && !(model.Case{Closing: closing.Int64}).Holds(&r) {
			record.Report.Closed = closing.Int64
		}
		// Even a copy that is missing is written, or an import would make one of today's text.
		if record.Report.Copy = textOf(first); later[0].Valid && *textOf(later) != *record.Report.Copy {
			record.Report.LaterCopy = textOf(later)
		}
		return d.record(record)
	})
}

func (d *dump) blocks(ctx context.Context) error {
	var p Pair
	return d.each(ctx, "SELECT actor, target FROM tf_blocks ORDER BY actor, target", []any{&p.Actor, &p.Target}, func() error {
		return d.relation(KindBlock, Follow{Pair: p, Time: Untimed})
	})
}

func (d *dump) follows(ctx context.Context) error {
	var f Follow
	return d.each(ctx, "SELECT actor, target, made, state FROM tf_follows ORDER BY actor, target", followFields(&f), func() error {
		return d.relation(KindFollow, f)
	})
}

func (d *dump) acts(ctx context.Context) error {
	var a model.Act
	return d.each(ctx, "SELECT made, "+actColumns+" FROM tf_audit ORDER BY made", actFields(&a), func() error {
		return d.record(Record{
			Kind: KindAudit, Act: &a, Time: a.Time, User: d.userID(a.Actor), Target: d.userID(a.User),
			PostID: a.Post, CommentID: a.Comment, Space: a.Space, Text: a.Reason,
		})
	})
}
