package store

import (
	"context"
	"time"

	"github.com/tierfeed/tierfeed/internal/model"
)

// Status is what a node needs to know about background work. One query gives it all, since an idle
// node asks again and again.
type Status struct {
	Site
	// Holder has the lease on the jobs for LeaseLeft more, if that is positive.
	Holder    string
	LeaseLeft time.Duration
	// Leftovers says that an erasure, a deletion, a dismissal, a move or a change to a space is not finished.
	Leftovers bool
	// Ranked is the Unix second of the latest ranking of the hot feed, or zero.
	Ranked int64
}

// Status loads the status, and sets [Store.Now].
func (s *Store) Status(ctx context.Context) (status Status, err error) {
	var now, expires, leftover int64
	query := "SELECT " + siteColumns + ", " + s.dialect.now + ", holder, expires," +
		" COALESCE((SELECT MIN(post) FROM tf_purges), (SELECT num FROM tf_users WHERE state = ? LIMIT 1)," +
		" (SELECT thing FROM tf_cases WHERE closing > 0 LIMIT 1), (SELECT num FROM tf_spaces WHERE recount > 0 LIMIT 1)," +
		" (SELECT id FROM tf_entries WHERE list = ? LIMIT 1), 0)," +
		" COALESCE((SELECT place FROM tf_entries WHERE list = ? ORDER BY place DESC LIMIT 1), 0)" +
		" FROM tf_site, tf_leases WHERE name = ?"
	found, err := s.queryRow(ctx, query, []any{Erased, string(model.MovedList), string(model.RankingList), jobsLease},
		append(status.fields(), &now, &status.Holder, &expires, &leftover, &status.Ranked)...)
	if found && err == nil {
		s.clock.set(now)
		status.LeaseLeft, status.Leftovers = time.UnixMicro(expires).Sub(time.UnixMicro(now)), leftover != 0
	}
	return status, err
}

const jobsLease = "jobs"

// Lease takes or renews the lease on the jobs, and reports whether it did. A lease that ends later
// than a new one would was given by a clock that has since been put back, and counts as free.
func (s *Store) Lease(ctx context.Context, holder string, length time.Duration) (bool, error) {
	return s.lease(ctx, "tf_leases", jobsLease, holder, length)
}

func (s *Store) lease(ctx context.Context, table, name, holder string, length time.Duration) (bool, error) {
	now := s.dialect.now
	return s.updateLease(ctx, "UPDATE "+table+" SET holder = ?, expires = "+now+" + ? WHERE name = ? AND (holder = ? OR expires NOT BETWEEN "+now+" AND "+now+" + ?)",
		holder, length.Microseconds(), name, holder, 2*length.Microseconds())
}

// Release ends a holder's lease, so that another node need not wait for it.
func (s *Store) Release(ctx context.Context, holder string) error {
	_, err := s.updateLease(ctx, "UPDATE tf_leases SET expires = 0 WHERE name = ? AND holder = ?", jobsLease, holder)
	return err
}

// updateLease does without the log's lock.
func (s *Store) updateLease(ctx context.Context, query string, args ...any) (bool, error) {
	if s.dialect.bind != nil {
		query, args = s.dialect.bind(query, args)
	}
	result, err := s.writes.ExecContext(ctx, query, args...)
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows == 1, err
}
