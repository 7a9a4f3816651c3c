package store

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"time"
)

// site holds the last of each series of numbers that the database hands out. A transaction reads
// them from tf_site once, and writes them back once.
type site struct{ user, post, time, id int64 }

// NextUser returns a user number that was never used.
func (tx *Tx) NextUser(ctx context.Context) (int64, error) {
	return tx.advance(ctx, func(s *site) *int64 { return &s.user }, 0)
}

// NextPost returns a post number that was never used.
func (tx *Tx) NextPost(ctx context.Context) (int64, error) {
	return tx.advance(ctx, func(s *site) *int64 { return &s.post }, 0)
}

// NextTime returns now in Unix microseconds, or the site's previous time plus one if that is later.
// So times are unique and in the order of commits, whatever the nodes' clocks say.
func (tx *Tx) NextTime(ctx context.Context, now time.Time) (int64, error) {
	return tx.advance(ctx, func(s *site) *int64 { return &s.time }, now.UnixMicro())
}

// NextPostID returns an id that no post has or had: a millisecond later than the last id's,
// followed by random bits.
func (tx *Tx) NextPostID(ctx context.Context, now time.Time) (int64, error) {
	const randomBits = 20
	for {
		millisecond, err := tx.advance(ctx, func(s *site) *int64 { return &s.id }, now.UnixMilli())
		if err != nil {
			return 0, err
		}
		var random [4]byte
		_, _ = rand.Read(random[:]) // It never fails.
		id := millisecond<<randomBits | int64(binary.BigEndian.Uint32(random[:])>>(32-randomBits))
		// An import may have brought any id.
		taken, err := tx.number(ctx, "SELECT id FROM tf_posts WHERE id = ? UNION ALL SELECT id FROM tf_deleted WHERE id = ?", id, id)
		if err != nil || taken == 0 {
			return id, err
		}
	}
}

// advance returns the next number of a series, skipping ahead to atLeast if need be.
func (tx *Tx) advance(ctx context.Context, series func(*site) *int64, atLeast int64) (int64, error) {
	if tx.site == nil {
		var s site
		const query = "SELECT last_user, last_post, last_time, last_id FROM tf_site"
		if _, err := tx.queryRow(ctx, query, nil, &s.user, &s.post, &s.time, &s.id); err != nil {
			return 0, err
		}
		tx.site, tx.loaded = &s, s
	}
	last := series(tx.site)
	*last = max(*last+1, atLeast)
	return *last, nil
}

func (tx *Tx) saveSite(ctx context.Context) error {
	s := tx.site
	if s == nil || *s == tx.loaded {
		return nil
	}
	return tx.Exec(ctx, "UPDATE tf_site SET last_user = ?, last_post = ?, last_time = ?, last_id = ?", s.user, s.post, s.time, s.id)
}
