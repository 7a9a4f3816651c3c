package store

import (
	"math"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/tier"
)

// Rows are what one transaction has loaded of the database, with its changes so far. They are plain
// memory, on which the rules of package write run.
type Rows struct {
	Site Site
	// Missed is set when a row is read that was not loaded.
	Missed bool

	// Users, Heads and Counts are quick views of rows that are saved through Profiles, Posts and
	// KindCounts. A writer keeps each in step with its view.
	Users         Table[string, User]
	Profiles      Table[int64, UserRow]
	Erasures      Table[string, model.Erasure]
	Totals        Table[int64, model.Totals]
	Heads         Table[int64, Head]
	Posts         Table[int64, model.Post]
	Bodies        Table[int64, string]
	Deleted       Table[int64, Deletion]
	Purges        Table[int64, Purge]
	Counts        Table[int64, model.Counts]
	KindCounts    Table[CountKey, int64]
	Reactions     Table[ReactionKey, Reaction]
	Follows       Table[Pair, Follow]
	Blocks        Table[Pair, Pair]
	Reports       Table[ReportKey, model.Report]
	Cases         Table[int64, model.Case]
	Copies        Table[model.CopyKey, Copy]
	Acts          Table[int64, model.Act]
	Comments      Table[int64, model.Comment]
	Spaces        Table[int64, model.Space]
	Members       Table[Pair, Member]
	Notifications Table[model.NotificationKey, model.Notification]
	// These are views too: Reports by id, Copies and Comments without their text, and Spaces by id.
	ReportsAt    Table[int64, model.Report]
	CopyKeys     Table[model.CopyKey, model.CopyKey]
	CommentHeads Table[int64, model.Comment]
	SpaceNums    Table[string, int64]
	// ListedReports are all the reports of a list, as they were stored. Want only a list that is short.
	ListedReports Table[model.List, []model.Report]
	// ListSizes are as they were stored, without Growth.
	ListSizes Table[model.List, int64]
	Receipts  Table[ReceiptKey, Receipt]
	Uploads   Table[string, Upload]
	// StagedTexts holds the content of each [UploadText].
	StagedTexts Table[string, string]
	// Renewals holds, for an owner, the Due that all their images are yet to be given.
	Renewals Table[int64, int64]
	// TakenIDs holds, for a millisecond, the ids in use that the next posts could otherwise be given.
	TakenIDs Table[int64, []int64]

	Entries Entries
	// Gains are added to users' totals.
	Gains map[int64]model.Totals
	// Growth is added to the sizes of lists.
	Growth map[model.List]int64
	// ReleasedCopies are deleted if no report names them any more.
	ReleasedCopies map[model.CopyKey]bool
	// Renewed are images whose Due becomes RenewedDue, if they are served and that owner's.
	Renewed    map[OwnedKey]bool
	RenewedDue int64

	// Changes go to the change log, and Events beside it.
	Changes []tier.Change
	Events  []model.Event

	// stored is Site as the database has it.
	stored Site
	tables []table
	// direct are statements that go before the tables' own.
	direct []statement
}

type table interface {
	loads(r reader, to []statement) []statement
	saves(r reader, to []statement) []statement
}

// NewRows returns the rows of an empty transaction.
func NewRows() *Rows {
	r := &Rows{Gains: map[int64]model.Totals{}, Renewed: map[OwnedKey]bool{}, Growth: map[model.List]int64{}, ReleasedCopies: map[model.CopyKey]bool{}}
	r.stored.LastUser = math.MaxInt64 // Until the site's row is loaded, no user is known to be new.
	addTable(r, &r.Users, userSchema())
	addTable(r, &r.Profiles, profileSchema())
	addTable(r, &r.Erasures, erasureSchema())
	addTable(r, &r.Totals, totalsSchema())
	addTable(r, &r.Heads, headSchema())
	addTable(r, &r.Posts, postSchema())
	addTable(r, &r.Bodies, textSchema[int64]("tf_bodies", "post"))
	addTable(r, &r.Deleted, deletionSchema())
	addTable(r, &r.Purges, purgeSchema())
	addTable(r, &r.Counts, countsSchema())
	addTable(r, &r.KindCounts, kindCountSchema())
	addTable(r, &r.Reactions, reactionSchema())
	addTable(r, &r.Follows, followSchema())
	addTable(r, &r.Blocks, blockSchema())
	addTable(r, &r.Reports, reportSchema())
	addTable(r, &r.ReportsAt, reportIDSchema())
	addTable(r, &r.ListedReports, listedReportSchema())
	addTable(r, &r.Cases, caseSchema())
	addTable(r, &r.Copies, copySchema())
	addTable(r, &r.CopyKeys, copyKeySchema())
	addTable(r, &r.Acts, actSchema())
	addTable(r, &r.Comments, commentSchema())
	addTable(r, &r.CommentHeads, commentHeadSchema())
	addTable(r, &r.Spaces, spaceSchema())
	addTable(r, &r.SpaceNums, spaceNumSchema())
	addTable(r, &r.Members, memberSchema())
	addTable(r, &r.ListSizes, listSizeSchema())
	addTable(r, &r.Notifications, notificationSchema())
	addTable(r, &r.Receipts, receiptSchema())
	addTable(r, &r.Uploads, uploadSchema())
	addTable(r, &r.StagedTexts, textSchema[string]("tf_staged_texts", "name"))
	addTable(r, &r.Renewals, renewalSchema())
	addTable(r, &r.TakenIDs, takenIDSchema())

	// Nothing stored names a user whose number had not been given out.
	newUser := func(num int64) bool { return num == 0 || num > r.stored.LastUser }
	eitherNew := func(p Pair) bool { return newUser(p.Actor) || newUser(p.Target) }
	r.Profiles.absent, r.Totals.absent, r.Follows.absent, r.Blocks.absent = newUser, newUser, eitherNew, eitherNew
	r.Reactions.absent = func(k ReactionKey) bool { return newUser(k.User) }
	r.Reports.absent = func(k ReportKey) bool { return newUser(k.Reporter) }
	r.Receipts.absent = func(k ReceiptKey) bool { return newUser(k.Author) }
	r.Members.absent = func(p Pair) bool { return newUser(p.Actor) || p.Target == 0 }
	r.Notifications.absent = func(k model.NotificationKey) bool {
		return newUser(k.User) || k.Kind() == model.NotifyRequest && newUser(k.Number())
	}
	r.ListSizes.absent = func(list model.List) bool {
		user, owned := list.Owner()
		return owned && newUser(user)
	}
	// Zero stands for no space, and no comment.
	isZero := func(key int64) bool { return key == 0 }
	r.Spaces.absent, r.CommentHeads.absent = isZero, isZero
	return r
}

func addTable[K comparable, V any](r *Rows, t *Table[K, V], of schema[K, V]) {
	t.schema, t.rows = of, r
	r.tables = append(r.tables, t)
}

// Emit adds changes to the transaction's row in the log.
func (r *Rows) Emit(changes ...tier.Change) { r.Changes = append(r.Changes, changes...) }

// Exec has a statement run when the rows are next saved.
func (r *Rows) Exec(query string, args ...any) {
	r.direct = append(r.direct, statement{sql: query, args: args})
}
