package store

import (
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/tier/sqllog"
)

const manyRows = 6000

type ListEntry struct {
	List model.List
	model.Entry
}

func addEntries(tx *Tx, entries []ListEntry) error {
	for _, e := range entries {
		tx.Entries.Add(e.List, e.Entry)
	}
	return nil
}

// longList has manyRows entries, best first, of which each half shares one rank.
func longList() (entries []ListEntry) {
	for id := int64(manyRows); id > 0; id-- {
		entries = append(entries, ListEntry{model.PublicList, model.Entry{Rank: id * 2 / (manyRows + 1), ID: id, Mark: uint64(id)}})
	}
	return entries
}

func TestEntriesLoadsEachRange(t *testing.T) {
	var all []model.Entry
	for _, e := range longList() {
		all = append(all, e.Entry)
	}
	ranges := []Range{
		{List: model.PublicList, Limit: 3},
		{List: "P", Limit: 3},
		{List: model.PublicList, After: &model.Entry{Rank: math.MinInt64}, Upward: true, Limit: 1},
	}
	want := [][]model.Entry{all[:3], nil, all[manyRows-1:]}
	for i := 0; i < manyRows; i += 23 {
		above := slices.Clone(all[max(i-4, 0):i])
		slices.Reverse(above)
		ranges = append(ranges, Range{List: model.PublicList, After: &all[i], Limit: 4}, Range{List: model.PublicList, After: &all[i], Upward: true, Limit: 4})
		want = append(want, all[i+1:min(i+5, manyRows)], above)
	}
	eachStore(t, func(t *testing.T, s *Store) {
		mustUpdate(t, s, func(ctx context.Context, tx *Tx) error { return addEntries(tx, longList()) })
		got, err := s.Entries(t.Context(), ranges)
		if err != nil {
			t.Fatal(err)
		}
		for i := range ranges {
			if !slices.Equal(got[i], want[i]) {
				t.Fatalf("range %d gave %v, want %v", i, got[i], want[i])
			}
		}
	})
}

// No request's query may cost more as the tables grow, or as a page gets deeper.
func TestQueriesUseTheirKeys(t *testing.T) {
	list := longList()
	few, names := []int64{2, 3000, 5999}, []string{"2", "3000", "nobody"}
	keys := []ReactionKey{{1, model.Like.Bit(2000)}, {2000, model.Fav.Bit(1)}, {1, model.Like.Bit(4500)}}
	page := func(from int, upward bool) []Range {
		return []Range{{List: model.PublicList, After: &list[from].Entry, Upward: upward, Limit: 5}}
	}
	eachStore(t, func(t *testing.T, s *Store) {
		mustUpdate(t, s, func(_ context.Context, tx *Tx) error {
			for n := int64(1); n <= manyRows; n++ {
				name := fmt.Sprint(n)
				tx.Profiles.Put(n, UserRow{User: User{ID: name}})
				tx.Posts.Put(n, model.Post{Num: n, Access: model.Access{Author: n, Visible: model.Public}})
				// One user likes every post, and every user favs one.
				tx.Reactions.Put(ReactionKey{1, model.Like.Bit(n)}, Reaction{Thing: n})
				tx.Reactions.Put(ReactionKey{n, model.Fav.Bit(1)}, Reaction{Thing: 1})
				tx.Follows.Put(Pair{n, 1}, Follow{})
				tx.Blocks.AssumeAbsent(Pair{n, n + 1})
				tx.Blocks.Put(Pair{n, n + 1}, Pair{})
				tx.Reports.Put(ReportKey{n, n}, model.Report{ID: n, Subject: model.Subject{Author: n}, Closed: n})
				tx.Entries.Add(model.CaseReportList(n), model.Entry{Rank: n, ID: n})
				tx.Copies.Put(model.CopyKey{Thing: n}, Copy{})
				tx.Comments.Put(n, model.Comment{Post: n % 2, Author: n % 2})
				tx.Members.Put(Pair{n, 1}, Member{})
				tx.Notifications.Put(model.NotificationKey{User: n % 2, ID: n}, model.Notification{})
				tx.Growth[model.FiledList(n)] = 1
				tx.Uploads.Put(name, Upload{Upload: model.Upload{Owner: 1}, State: UploadImage})
				tx.KindCounts.Put(CountKey{n, model.Like}, 1)
				tx.Gains[n] = model.Totals{Pinned: 1}
			}
			tx.Site.LastUser = manyRows
			return addEntries(tx, list)
		})
		analyze(t, s)
		mustUpdate(t, s, func(ctx context.Context, tx *Tx) error {
			measure, db := meter(t, tx), tx.Reader()
			// load and save have a writer take one row, which has a statement of its own, and then two.
			each := func(flush func() error) func(func(n int64)) func() error {
				return func(touch func(n int64)) func() error {
					return func() error {
						touch(70)
						err := flush()
						touch(4000)
						touch(5000)
						return errors.Join(err, flush())
					}
				}
			}
			load, save := each(func() error { return second(tx.Load(ctx)) }), each(func() error {
				statements, err := tx.saveEntries(ctx, tx.saves(nil))
				tx.Entries = Entries{}
				return errors.Join(err, tx.reader.send(ctx, statements...))
			})
			for name, run := range map[string]func() error{
				"top":            func() error { return second(db.Top(ctx, model.PublicList, 5)) },
				"shallow page":   func() error { return second(db.Entries(ctx, page(100, false))) },
				"deep page":      func() error { return second(db.Entries(ctx, page(5500, false))) },
				"upward page":    func() error { return second(db.Entries(ctx, page(500, true))) },
				"posts":          func() error { return errors.Join(second(db.Posts(ctx, few)), second(db.Bodies(ctx, few))) },
				"heads":          func() error { return errors.Join(second(db.Heads(ctx, few)), second(db.Counts(ctx, few))) },
				"accounts":       func() error { return second(db.Accounts(ctx, names)) },
				"profiles":       func() error { return errors.Join(second(db.Profiles(ctx, few)), second(db.UserCounts(ctx, few))) },
				"sanctions":      func() error { return errors.Join(second(db.Sanctions(ctx)), second(db.BeingErased(ctx))) },
				"follows":        func() error { return second(db.Follows(ctx, few)) },
				"blocks around":  func() error { return second(db.BlocksAround(ctx, 9, 5)) },
				"held reactions": func() error { return second(db.HeldReactions(ctx, keys)) },
				"bits": func() error {
					return second(db.Reactions(ctx, []BitRange{{Viewer: 1, First: 9000, Last: math.MaxInt64, Limit: 5}}))
				},
				"reactions by":       func() error { return second(db.ReactionsBy(ctx, 1, 5)) },
				"reactions to":       func() error { return second(db.ReactionsTo(ctx, []int64{1, 7}, 5)) },
				"recount":            func() error { return errors.Join(second(db.CountReactions(ctx, few)), recount(ctx, tx, few)) },
				"recount neighbours": func() error { return second(db.CountReactions(ctx, []int64{3000, 3002})) },
				"likers":             func() error { return second(db.Holders(ctx, model.Fav.Bit(1), model.Entry{Rank: 1}, 5)) },
				"comments":           func() error { return errors.Join(second(db.CommentsOn(ctx, 1, 5)), second(db.CommentsBy(ctx, 0, 5))) },
				"reports": func() error {
					return errors.Join(second(db.ReportsAgainst(ctx, 9, 5)), second(db.ReportsClosedBy(ctx, 4000, 5)))
				},
				"notifications":      func() error { return second(db.NotificationsAfter(ctx, model.NotificationKey{ID: 4000}, 5)) },
				"sizes":              func() error { return second(db.ListSizes(ctx, []model.List{model.FiledList(9), model.CaseList(0)})) },
				"load notifications": load(func(n int64) { tx.Notifications.Want(model.NotificationKey{User: 1, ID: n + 1}) }),
				"load a case":        load(func(n int64) { tx.ListedReports.Want(model.CaseReportList(n)) }),
				"drop copies":        save(func(n int64) { tx.ReleasedCopies[model.CopyKey{Thing: n}] = true }),
				"load follows":       load(func(n int64) { tx.Follows.Want(Pair{n + 1, 1}) }),
				"load blocks":        load(func(n int64) { tx.Blocks.Want(Pair{n + 1, n + 2}) }),
				"load reports":       load(func(n int64) { tx.Reports.Want(ReportKey{n + 1, n + 1}) }),
				"load totals":        load(func(n int64) { tx.Totals.Want(n) }),
				"load taken ids":     func() error { tx.TakenIDs.Want(1); return second(tx.Load(ctx)) },
				"drop reactions":     save(func(n int64) { tx.Reactions.Delete(ReactionKey{1, model.Like.Bit(n)}) }),
				"drop entries":       save(func(n int64) { tx.Entries.Remove(model.PublicList, list[n].Entry) }),
				"drop posts":         save(func(n int64) { tx.Posts.Delete(n) }),
				"drop counts":        save(func(n int64) { tx.KindCounts.Delete(CountKey{n, model.Like}) }),
				"drop follows":       save(func(n int64) { tx.Follows.Delete(Pair{n, 1}) }),
				"drop blocks":        save(func(n int64) { tx.Blocks.Delete(Pair{n, n + 1}) }),
				"drop reports":       save(func(n int64) { tx.Reports.Delete(ReportKey{n, n}) }),
				"renew images":       save(func(n int64) { tx.Renewed[OwnedKey{fmt.Sprint(n), 1}] = true }),
			} {
				// A case's list is read whole, and only when it is short.
				if complaint := measure(run); complaint != "" && (name != "load a case" || complaint != "tf_entries USING PRIMARY KEY (list=?)") {
					t.Errorf("%s: %s", name, complaint)
				}
			}
			return nil
		})
	})
}

// PostgreSQL overestimates short lists when others are long, and would then read every list for a few.
func TestARecountReadsOnlyItsUsersLists(t *testing.T) {
	var (
		entries []ListEntry
		idle    []int64
	)
	for n := range int64(manyRows) {
		entries = append(entries, ListEntry{model.AuthorList(n % 200), model.Entry{Rank: n, ID: n, Mark: 1}})
	}
	for n := range int64(30) {
		idle = append(idle, manyRows+n)
	}
	eachStore(t, func(t *testing.T, s *Store) {
		mustUpdate(t, s, func(ctx context.Context, tx *Tx) error { return addEntries(tx, entries) })
		analyze(t, s)
		mustUpdate(t, s, func(ctx context.Context, tx *Tx) error {
			if complaint := meter(t, tx)(func() error { return recount(ctx, tx, idle) }); complaint != "" {
				t.Error(complaint)
			}
			return nil
		})
	})
}

func recount(ctx context.Context, tx *Tx, users []int64) error {
	return tx.Reader().VisitHoldings(ctx, users, []model.List{model.FollowerList(users[0])}, Holdings{
		Post: func(*model.Post, model.Counts) {}, Upload: func(Upload) {}, List: func(model.List, int64) {}, Blocks: func(_, _ int64) {},
		Comment: func(_, _ int64) {},
	})
}

func second[T any](_ T, err error) error { return err }

// analyze does what a server soon does by itself.
func analyze(t *testing.T, s *Store) {
	query, needed := map[sqllog.Dialect]string{
		sqllog.MySQL: "ANALYZE TABLE tf_users, tf_posts, tf_reactions, tf_follows, tf_blocks, tf_reaction_counts, tf_totals, tf_entries, tf_reports, tf_uploads," +
			" tf_comments, tf_members, tf_notifications, tf_report_copies, tf_list_sizes",
		sqllog.PostgreSQL: "ANALYZE",
	}[s.dialect.kind]
	if !needed {
		return
	}
	if _, err := s.reads.Exec(query); err != nil {
		t.Fatal(err)
	}
}

// meter returns a function that runs queries and complains if they read much. Servers count the
// rows that they read; SQLite only shows its plans.
func meter(t *testing.T, tx *Tx) func(run func() error) (complaint string) {
	ctx, plain := t.Context(), tx.reader
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	if tx.reader.dialect.kind == sqllog.SQLite {
		var steps []string
		watched := *tx.reader.dialect
		watched.bind = func(query string, args []any) (string, []any) {
			check(plain.query(ctx, "EXPLAIN QUERY PLAN "+query, args, func(rows row) error {
				steps = append(steps, "")
				return rows.Scan(new(int), new(int), new(int), &steps[len(steps)-1])
			}))
			return query, args
		}
		tx.reader.conn = sequence{&watched, tx.embedded}
		wide := regexp.MustCompile(`SCAN (tf_\w+|[a-z])\b|TEMP B-TREE FOR ORDER|tf_entries .*\(list=\?( AND place.\?)?\)|tf_reactions .*\((holder|slot)=\?\)\n(.*\n)?.*SUBQUERY`)
		return func(run func() error) string {
			steps = nil
			check(run())
			return wide.FindString(strings.Join(steps, "\n"))
		}
	}
	counters := "SHOW SESSION STATUS LIKE 'Handler_read%'"
	if tx.reader.dialect.kind == sqllog.PostgreSQL {
		counters = "SELECT relname, pg_stat_get_xact_tuples_returned(oid) FROM pg_class WHERE relname LIKE 'tf_%'"
	}
	rowsRead := func() (sum int64) {
		check(plain.query(ctx, counters, nil, scanEach(func(n *int64) []any { return []any{new(string), n} }, func(n int64) { sum += n })))
		return sum
	}
	return func(run func() error) string {
		before := rowsRead()
		check(run())
		if read := rowsRead() - before; read > manyRows/50 || read == 0 && tx.reader.dialect.kind == sqllog.MySQL {
			return fmt.Sprintf("read %d rows", read)
		}
		return ""
	}
}
