package store

import (
	"context"
	"database/sql"

	"github.com/tierfeed/tierfeed/tier/sqllog"
)

// A dialect is all that differs between databases once they are connected.
type dialect struct {
	kind sqllog.Dialect

	// lockSchema, if set, keeps other nodes from migrating until unlock is called.
	lockSchema func(ctx context.Context, db *sql.DB) (unlock func(), err error)
	// syncsCommits asks a server whether its commits are durable.
	syncsCommits string

	// bind, if set, rewrites a query and its arguments for the driver.
	bind func(query string, args []any) (string, []any)
	// begin starts a writer's transaction on a server.
	begin []string
	// now is the database's time in Unix microseconds.
	now string
	// insert is how an INSERT starts.
	insert string
	// chunk says how many of the remaining rows go into the next statement.
	chunk func(rows int) int
	// unionParts is how many SELECTs a server gets in one UNION, to save round trips.
	unionParts int
	// openTuples and closeTuples surround the rows in "(a, b) IN …", so that it uses the key.
	openTuples, closeTuples string
	// byKey is a hint, put after a table's name, that forces the use of its primary key.
	byKey string
	// keysOnly, if set, is a query that keeps the rest of its transaction from scanning tables.
	keysOnly string
	// onConflict starts the assignments that turn an INSERT into an update of the row with this key.
	onConflict func(key string) string
	// proposed names, in those assignments, the value that the INSERT brought.
	proposed func(column string) string
	// keyset selects (n, place, id, mark) from several ranges of lists at once, where n is the range's
	// index. keysetArgs appends the arguments for one range.
	keyset     func(compare, order string) repeated
	keysetArgs func(args []any, n int, list string, place, id int64, limit int) []any
	// tops, if set, is quicker than keyset for ranges that start at the top. It takes n, the list and the limit.
	tops repeated
}

// serverChunk spends few round trips.
func serverChunk(rows int) int { return min(rows, 1000) }

func standardOnConflict(key string) string { return " ON CONFLICT (" + key + ") DO UPDATE SET " }

func standardProposed(column string) string { return "excluded." + column }

func standardKeysetArgs(args []any, n int, list string, place, id int64, limit int) []any {
	return append(args, n, list, place, id, limit)
}
