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
		d := dump{s.reader, site.Salts(), visit}
		if !site.ClockIsSlow(s.Now()) {
			// A fast clock may have dated rows ahead, and an import takes nothing from the future.
			latest := s.Now().Add(time.Second / 2).UnixMicro()
			d.visit = func(r *Record) error { return visit(r.noLaterThan(latest)) }
		}
		for _, part := range []func(context.Context) error{d.users, d.deletions, d.posts, d.images, d.reactions, d.reports, d.blocks, d.follows} {
			if err := part(ctx); err != nil {
				return err
			}
		}
		return nil
	})
}

// EstimateRecords says roughly how many records Dump will give, without reading the large tables.
func (s *Store) EstimateRecords(ctx context.Context) (int64, error) {
	return s.number(ctx, "SELECT last_user + last_post + (SELECT COALESCE(SUM(total), 0) FROM tf_reaction_counts WHERE kind < 100)"+
		" + (SELECT COALESCE(SUM(followings), 0) FROM tf_totals) FROM tf_site")
}

// dump's queries use left joins so that no database chooses an order that it would have to sort.
type dump struct {
	reader
	salts []string
	visit func(*Record) error
}

// each scans every row of the query into the targets, and then calls use.
func (d dump) each(ctx context.Context, query string, into []any, use func() error) error {
	return d.query(ctx, query, nil, func(rows row) error {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		return use()
	})
}

// visitUnlessErased leaves out a record that names a user who is being erased.
func (d dump) visitUnlessErased(r *Record) error {
	if r.User == "" || r.Target == "" && (r.Kind == KindBlock || r.Kind == KindFollow) {
		return nil
	}
	return d.visit(r)
}

// users keeps the order of their numbers, which breaks ties in lists of people. Erasures follow: by
// id for a user who has come back, and by hash alone for the rest.
func (d dump) users(ctx context.Context) error {
	erasures, err := collect(ctx, d.reader, selectErasures+" ORDER BY hash", nil, erasureFields)
	if err != nil {
		return err
	}
	gone := map[string]bool{}
	for _, erasure := range erasures {
		gone[erasure.Hash] = true
	}
	var u UserRow
	err = d.each(ctx, "SELECT "+userColumns+", nickname, avatar, bio, tags FROM tf_users u ORDER BY num", userRowFields(&u), func() error {
		for _, salt := range d.salts {
			delete(gone, model.ErasureHash(salt, u.ID))
		}
		return d.user(u)
	})
	for _, erasure := range erasures {
		if err == nil && gone[erasure.Hash] {
			err = d.visit(&Record{Kind: KindErasure, Text: erasure.Hash, Time: erasure.At * 1e6, Suspended: erasure.Suspended})
		}
	}
	return err
}

func (d dump) user(u UserRow) (err error) {
	r := Record{Kind: KindUser, User: u.ID}
	if !u.Placeholder {
		r.Profile = new(u.Profile())
	}
	if u.ErasedAt != 0 {
		err = d.visitUnlessErased(&Record{Kind: KindErasure, User: u.ID, Time: u.ErasedAt * 1e6, Returned: true})
	}
	if err == nil {
		err = d.visitUnlessErased(&r)
	}
	if err != nil || u.State != Suspended {
		return err
	}
	return d.visit(&Record{Kind: KindSuspension, User: u.ID})
}

func (d dump) deletions(ctx context.Context) error {
	r := Record{Kind: KindDeletion}
	const query = "SELECT d.id, u.id FROM tf_deleted d LEFT JOIN tf_users u ON u.num = d.author ORDER BY d.id"
	return d.each(ctx, query, []any{&r.PostID, (*userID)(&r.User)}, func() error { return d.visit(&r) })
}

func (d dump) posts(ctx context.Context) error {
	var p model.Post
	var content sql.NullString
	r := Record{Kind: KindPost, Post: &p}
	const query = "SELECT id, " + postColumns + ", content, (SELECT u.id FROM tf_users u WHERE u.num = author)" +
		" FROM tf_posts LEFT JOIN tf_bodies ON post = id ORDER BY tf_posts.id"
	return d.each(ctx, query, append(postFields(&p), &content, (*userID)(&r.User)), func() error {
		if r.User == "" {
			return d.visit(&Record{Kind: KindDeletion, PostID: p.ID})
		}
		if r.PostID, r.Text, r.Time = p.ID, content.String, p.PublishTime; p.Draft {
			r.Time = p.CreateTime
		}
		if err := d.visit(&r); err != nil || !p.TakenDown {
			return err
		}
		return d.visit(&Record{Kind: KindTakedown, PostID: p.ID})
	})
}

// unpurged leaves out the rows, called r, that a deleted post has not yet taken with it.
const unpurged = " WHERE NOT EXISTS (SELECT 1 FROM tf_purges g WHERE g.post = r.post)"

func (d dump) images(ctx context.Context) error {
	var u Upload
	r := Record{Kind: KindImage, Upload: &u.Upload}
	const query = "SELECT " + uploadColumns + ", (SELECT u.id FROM tf_users u WHERE u.num = owner) FROM tf_uploads r" + unpurged + " ORDER BY name"
	return d.each(ctx, query, append(uploadFields(&u), (*userID)(&r.User)), func() error {
		if r.PostID = u.Post; u.State != UploadImage {
			return nil
		}
		return d.visitUnlessErased(&r)
	})
}

func (d dump) reactions(ctx context.Context) error {
	var r Record
	var key ReactionKey
	const query = "SELECT u.id, r.slot, r.post, r.made FROM tf_reactions r LEFT JOIN tf_users u ON u.num = r.holder" + unpurged + " ORDER BY r.holder, r.slot"
	return d.each(ctx, query, []any{(*userID)(&r.User), &key.Bit, &r.PostID, &r.Time}, func() error {
		if r.Kind = KindLike; key.Kind() == model.Fav {
			r.Kind = KindFav
		}
		return d.visitUnlessErased(&r)
	})
}

func (d dump) reports(ctx context.Context) error {
	r := Record{Kind: KindReport}
	const query = "SELECT u.id, r.thing, r.reason, r.made FROM tf_reports r LEFT JOIN tf_users u ON u.num = r.reporter" + unpurged + " ORDER BY r.made"
	return d.each(ctx, query, []any{(*userID)(&r.User), &r.PostID, &r.Text, &r.Time}, func() error { return d.visitUnlessErased(&r) })
}

const betweenUsers = " r LEFT JOIN tf_users a ON a.num = r.actor LEFT JOIN tf_users b ON b.num = r.target ORDER BY r.actor, r.target"

func (d dump) blocks(ctx context.Context) error {
	r := Record{Kind: KindBlock, Time: Untimed}
	const query = "SELECT a.id, b.id FROM tf_blocks" + betweenUsers
	return d.each(ctx, query, []any{(*userID)(&r.User), (*userID)(&r.Target)}, func() error { return d.visitUnlessErased(&r) })
}

func (d dump) follows(ctx context.Context) error {
	r := Record{Kind: KindFollow}
	const query = "SELECT a.id, b.id, r.made FROM tf_follows" + betweenUsers
	return d.each(ctx, query, []any{(*userID)(&r.User), (*userID)(&r.Target), &r.Time}, func() error { return d.visitUnlessErased(&r) })
}
