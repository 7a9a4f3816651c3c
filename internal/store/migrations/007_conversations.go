package migrations

import (
	"context"
	"slices"
	"strconv"
)

// conversations adds comments, spaces, requests to follow, moderation and notifications.
func conversations() []change {
	return slices.Concat(newColumns(), newTables(), reportsWithCopies(), listsOfOldRows())
}

func newColumns() []change {
	return []change{
		addColumn("tf_site", "last_space {int} NOT NULL DEFAULT 0"),
		addColumn("tf_site", "reaction_kinds {text}"),
		exec("UPDATE tf_site SET reaction_kinds = ?", ""),
		addColumn("tf_users", "approve_follows {small} NOT NULL DEFAULT 0"),
		// Zero is approved, as every follow made so far is.
		addColumn("tf_follows", "state {small} NOT NULL DEFAULT 0"),
		addColumn("tf_posts", "space {int} NOT NULL DEFAULT 0"),
		addColumn("tf_posts", "uncounted {small} NOT NULL DEFAULT 0"),
		addColumn("tf_posts", "locked {small} NOT NULL DEFAULT 0"),
		addColumn("tf_posts", "extras {text}"),
		// This one also gives a post's likers in order, so that a like needs no entry in a list.
		createIndex("tf_reactions", "tf_reactions_made", "slot, made, holder"),
		dropIndex("tf_reactions", "tf_reactions_slot"),
	}
}

func newTables() []change {
	return []change{together(
		createTable("tf_comments", wide, `id {int} NOT NULL PRIMARY KEY, num {int} NOT NULL, post {int} NOT NULL, root {int} NOT NULL,
			reply_to {int} NOT NULL, author {int} NOT NULL, state {small} NOT NULL, create_time {int} NOT NULL, edit_time {int} NOT NULL,
			size {int} NOT NULL, extras {text} NOT NULL, content {text} NOT NULL, custom {text} NOT NULL`),
		createIndex("tf_comments", "tf_comments_post", "post"),
		createIndex("tf_comments", "tf_comments_author", "author"),
		// A deleted space keeps a row, without an id, until its members are removed.
		createTable("tf_spaces", wide, `num {int} NOT NULL PRIMARY KEY, id {name}, readers {small} NOT NULL, writers {small} NOT NULL,
			recount {int} NOT NULL, name {text} NOT NULL, description {text} NOT NULL, custom {text} NOT NULL, UNIQUE (id)`),
		createIndex("tf_spaces", "tf_spaces_recount", "recount"),
		createTable("tf_members", narrow, "holder {int} NOT NULL, space {int} NOT NULL, role {small} NOT NULL, made {int} NOT NULL, PRIMARY KEY (holder, space)"),
		// No row means an empty list.
		createTable("tf_list_sizes", narrow, "list {name} NOT NULL PRIMARY KEY, total {int} NOT NULL"),
		createTable("tf_report_copies", wide, `thing {int} NOT NULL, version {int} NOT NULL,
			title {text} NOT NULL, description {text} NOT NULL, content {text} NOT NULL, PRIMARY KEY (thing, version)`),
		createTable("tf_cases", wide, `thing {int} NOT NULL PRIMARY KEY, post {int} NOT NULL, author {int} NOT NULL, space {int} NOT NULL,
			total {int} NOT NULL, closing {int} NOT NULL`),
		createIndex("tf_cases", "tf_cases_closing", "closing"),
		createTable("tf_audit", wide, `made {int} NOT NULL PRIMARY KEY, action {name} NOT NULL, actor {int} NOT NULL, target {int} NOT NULL,
			target_hash {name} NOT NULL, post {int} NOT NULL, comment {int} NOT NULL, space {name} NOT NULL, reason {text} NOT NULL`),
		createTable("tf_notifications", narrow, `holder {int} NOT NULL, id {int} NOT NULL, post {int} NOT NULL, comment {int} NOT NULL,
			since {int} NOT NULL, made {int} NOT NULL, total {int} NOT NULL, actors {name} NOT NULL, PRIMARY KEY (holder, id)`),
	)}
}

// reportsWithCopies gives each report the text that its post has now, unless that is private.
func reportsWithCopies() []change {
	changes := []change{
		// These were hidden, and about to be removed.
		exec("DELETE FROM tf_entries WHERE list = ? AND id IN (SELECT made FROM tf_reports WHERE post NOT IN (SELECT id FROM tf_posts))", "c"),
		exec("DELETE FROM tf_reports WHERE post NOT IN (SELECT id FROM tf_posts)"),
		renameColumn("tf_reports", "post", "thing"),
	}
	for _, column := range []string{"post", "author", "space", "updated", "closed", "version", "later_version"} {
		changes = append(changes, addColumn("tf_reports", column+" {int} NOT NULL DEFAULT 0"))
	}
	const version = "(SELECT p.edit_time FROM tf_posts p WHERE p.id = thing)"
	return append(changes,
		createIndex("tf_reports", "tf_reports_author", "author"),
		createIndex("tf_reports", "tf_reports_closed", "closed"),
		createIndex("tf_reports", "tf_reports_version", "thing, version"),
		createIndex("tf_reports", "tf_reports_later_version", "thing, later_version"),
		exec("UPDATE tf_reports SET post = thing, updated = made, author = (SELECT p.author FROM tf_posts p WHERE p.id = thing),"+
			" version = "+version+", later_version = "+version),
		exec("INSERT INTO tf_report_copies (thing, version, title, description, content) SELECT id, edit_time, title, description, COALESCE(content, ?)"+
			" FROM tf_posts LEFT JOIN tf_bodies ON post = id WHERE draft = 0 AND visibility <> 4 AND id IN (SELECT thing FROM tf_reports)", ""),
		exec("INSERT INTO tf_cases (thing, post, author, space, total, closing) SELECT thing, thing, MAX(author), 0, COUNT(*), 0 FROM tf_reports GROUP BY thing"),
	)
}

func listsOfOldRows() []change {
	const intoEntries, entryColumns = "INSERT INTO tf_entries (list, place, id, mark) ", "list, place, id, mark"
	type report struct{ made, thing, reporter int64 }
	name := func(kind string, number int64) string { return kind + strconv.FormatInt(number, 10) }
	return []change{
		exec(intoEntries+"SELECT ?, 0, num, 0 FROM tf_users WHERE state = 1", "u"),
		exec(intoEntries+"SELECT ?, create_time, id, 0 FROM tf_posts WHERE taken_down = 1", "w"),
		exec(intoEntries+"SELECT ?, total, thing, author FROM tf_cases", "k"),
		backfill("tf_reports", "made, thing, reporter", "", func(r *report) []any { return []any{&r.made, &r.thing, &r.reporter} },
			func(ctx context.Context, tx *tx, reports []report) error {
				var args []any
				for _, r := range reports {
					args = append(args, name("K", r.thing), r.made, r.made, 0, name("O", r.reporter), r.made, r.made, 0)
				}
				return tx.insert(ctx, "tf_entries", entryColumns, args)
			}),
		exec("INSERT INTO tf_list_sizes (list, total) SELECT list, COUNT(*) FROM tf_entries WHERE list > ? AND list < ? OR list = ? GROUP BY list", "O", "P", "k"),
		backfill("tf_users", "num", "has_blocked = 1", func(num *int64) []any { return []any{num} },
			func(ctx context.Context, tx *tx, users []int64) error {
				for _, user := range users {
					if err := tx.exec(ctx, intoEntries+"SELECT ?, 0, target, 0 FROM tf_blocks WHERE actor = ?", name("b", user), user); err != nil {
						return err
					}
				}
				return nil
			}),
	}
}
