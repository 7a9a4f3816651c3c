package store

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/tierfeed/tierfeed/internal/change"
	"github.com/tierfeed/tierfeed/internal/post"
	"github.com/tierfeed/tierfeed/tier"
)

// Outcome is what became of a record.
type Outcome uint8

const (
	Added Outcome = iota
	// AddedUnpinned is a post whose author already had all the pinned posts allowed.
	AddedUnpinned
	SkippedPresent
	SkippedDeleted
	SkippedErased
	SkippedBlocked
	// SkippedFollowing is a block that would end a follow.
	SkippedFollowing
	SkippedLimit
	// Outcomes is their number.
	Outcomes
)

// Tally counts records by their kind and outcome.
type Tally [Kinds][Outcomes]int64

const (
	// nodeSilence is longer than a running node goes without ranking the hot feed.
	nodeSilence = 3 * time.Minute
	// maxKnownUsers bounds the users remembered from one chunk to the next.
	maxKnownUsers = 250_000
	// A chunk changes pages all over the lists. These let SQLite write each just once, and
	// copy it from its log to the file once for several chunks.
	bulkSettings = "PRAGMA cache_size = -32768; PRAGMA wal_autocheckpoint = 50000"
)

// Bulk adds records to a site a chunk at a time, beside any running nodes. It never changes what
// is there, so a chunk that is given again adds nothing. After an error it can't be used.
type Bulk struct {
	// Tally counts the records of the chunks that were committed. Mentioned users count as users.
	Tally Tally

	store *Store
	// restore undoes bulkSettings.
	restore string
	// users holds for as long as nobody else has committed since last.
	users map[string]User
	last  tier.Position
	// company is when someone else was last seen writing.
	company time.Time
	// returned holds the erasures, by user and second, that the input knows its user came back from.
	returned   map[string]int64
	lastReport int64
	// entries is kept from chunk to chunk for its room.
	entries []chainedEntry
}

// NewBulk starts an import. The caller closes it.
func (s *Store) NewBulk(ctx context.Context) (*Bulk, error) {
	b := &Bulk{store: s, users: map[string]User{}, returned: map[string]int64{}}
	var rankings []change.Entry
	var err error
	b.last, err = s.log.Snapshot(ctx, func(ctx context.Context) (err error) {
		rankings, err = s.Top(ctx, post.RankingList, 1)
		return err
	})
	if len(rankings) > 0 {
		b.company = time.Unix(rankings[0].Rank, 0)
	}
	if err != nil || s.file == "" || !b.Alone() {
		return b, err
	}
	for _, setting := range []string{"cache_size", "wal_autocheckpoint"} {
		value, err := reader{dialect: s.dialect, pool: s.writes}.number(ctx, "PRAGMA "+setting)
		if err != nil {
			return nil, err
		}
		b.restore += fmt.Sprintf("PRAGMA %s = %d;", setting, value)
	}
	_, err = s.writes.ExecContext(ctx, bulkSettings)
	return b, err
}

// Close gives back the memory that the import took from the store.
func (b *Bulk) Close() error { return b.restoreSettings() }

func (b *Bulk) restoreSettings() (err error) {
	if b.restore != "" {
		_, err = b.store.writes.Exec(b.restore)
		b.restore = ""
	}
	return err
}

// Alone reports that there is no sign of a running node or another import, which long chunks
// would hold up.
func (b *Bulk) Alone() bool { return time.Since(b.company) > nodeSilence }

// MaxBytes bounds a chunk. Its row in the change log may be as large, and must fit a server's packet.
func (b *Bulk) MaxBytes() int {
	if b.store.file == "" {
		return 8 << 20
	}
	return 32 << 20
}

// Add commits checked records in one transaction. They are all of one kind, but that likes and
// favs may be mixed. A takedown is given as its post's TakenDown.
func (b *Bulk) Add(ctx context.Context, records []Record) error {
	b.entries = b.entries[:0]
	c := &bulkChunk{
		Bulk: b, records: records, tally: b.Tally,
		lists: make(map[post.List]int, len(records)), gains: make(map[int64]post.UserCounts, len(records)),
	}
	commit, err := b.store.UpdateAndYield(ctx, func(tx *Tx) error {
		c.tx, tx.changes = tx, make([]tier.Change, 0, 5*len(records))
		if err := c.loadUsers(ctx); err != nil {
			return err
		}
		add := [Kinds]func(context.Context) error{
			KindErasure: c.addErasures, KindUser: c.addUsers, KindSuspension: c.addSuspensions, KindDeletion: c.addDeletions,
			KindPost: c.addPosts, KindImage: c.addImages, KindLike: c.addReactions, KindFav: c.addReactions,
			KindReport: c.addReports, KindBlock: c.addBlocks, KindFollow: c.addFollows,
		}[records[0].Kind]
		if err := add(ctx); err != nil {
			return err
		}
		return c.finish(ctx)
	})
	if err != nil {
		return err
	}
	if b.last, b.Tally = commit.Position, c.tally; b.Alone() {
		return nil
	}
	// A node's next write would have to copy a long write-ahead log to the file.
	return b.restoreSettings()
}

// bulkChunk is one transaction of an import. It gathers what many records touch, so that each
// list and each user's totals are written, and named in the log, once.
type bulkChunk struct {
	*Bulk
	tx      *Tx
	records []Record
	tally   Tally

	newUsers []NewUser
	// lists says where in entries each list's last entry is, counting from one.
	lists map[post.List]int
	gains map[int64]post.UserCounts
	// latest is the latest time that was added.
	latest int64
}

// chainedEntry spares the tens of thousands of lists in a chunk a slice each.
type chainedEntry struct {
	change.Entry
	previous int
}

// accept counts the record, and reports whether it is to be added.
func (c *bulkChunk) accept(r *Record, outcome Outcome) bool {
	c.tally[r.Kind][outcome]++
	if outcome > AddedUnpinned {
		return false
	}
	if r.Time != Untimed {
		c.latest = max(c.latest, r.Time)
	}
	return true
}

// when gives the outcome if the condition holds. cmp.Or picks the first reason to skip a record.
func when(condition bool, outcome Outcome) Outcome {
	if condition {
		return outcome
	}
	return Added
}

func (c *bulkChunk) enlist(list post.List, entry change.Entry) {
	c.entries = append(c.entries, chainedEntry{entry, c.lists[list]})
	c.lists[list] = len(c.entries)
}

func (c *bulkChunk) gain(user int64, add func(*post.UserCounts)) {
	gain := c.gains[user]
	add(&gain)
	c.gains[user] = gain
}

func (c *bulkChunk) finish(ctx context.Context) error {
	for num := range c.gains {
		c.tx.Emit(change.UserCount(num))
	}
	if err := c.flushUsers(ctx); err != nil {
		return err
	}
	if err := c.tx.AddUserCounts(ctx, c.gains); err != nil {
		return err
	}
	if err := c.insertLists(ctx); err != nil || c.latest == 0 {
		return err
	}
	// Whatever its node's clock says, a later post must come after these, or `since` would miss it.
	_, err := c.tx.NextTime(ctx, time.UnixMicro(c.latest))
	return err
}

// insertLists writes in the order of the table's key, so that each page is visited once.
func (c *bulkChunk) insertLists(ctx context.Context) error {
	lists := slices.Sorted(maps.Keys(c.lists))
	rows := c.inserter("tf_entries", "list, place, id, mark")
	var entries []change.Entry
	for _, list := range lists {
		c.tx.Emit(change.List(list))
		entries = entries[:0]
		for at := c.lists[list]; at > 0; at = c.entries[at-1].previous {
			entries = append(entries, c.entries[at-1].Entry)
		}
		slices.SortFunc(entries, change.Entry.Compare)
		name := any(string(list))
		for _, entry := range slices.Backward(entries) {
			if err := rows.add(ctx, name, entry.Rank, entry.ID, int64(entry.Mark)); err != nil {
				return err
			}
		}
	}
	return rows.flush(ctx)
}

func distinct[T cmp.Ordered](values []T) []T {
	slices.Sort(values)
	return slices.Compact(values)
}
