package baseline

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/test/testenv"
)

// serverConnections keeps a database server busy on one core without making it thrash.
const serverConnections = 20

// statements are those that the store's loaders don't cover, each prepared once.
type statements struct {
	db *sql.DB

	page, judge, user, ownPost, pair, unread                           *sql.Stmt
	addPost, addBody, edit, addFollow                                  *sql.Stmt
	addLike, removeLike                                                *sql.Stmt
	addToCount, addToLikesReceived                                     *sql.Stmt
	addComment, countComment, activity, markEntry, removeEntry, notify *sql.Stmt
	// These are indexed by their number of rows.
	addEntries [6]*sql.Stmt
	addTotals  [3]*sql.Stmt
}

func prepare(ctx context.Context, database store.Options) (s *statements, err error) {
	s = &statements{}
	if s.db, err = connect(database); err != nil {
		return nil, err
	}
	insertNew, orNothing := "INSERT", " ON CONFLICT DO NOTHING"
	orUpdate := func(key string) string { return " ON CONFLICT (" + key + ") DO UPDATE SET " }
	proposed := "excluded.%s"
	if strings.HasPrefix(database.URL, testenv.MySQL) {
		proposed = "VALUES(%s)"
		insertNew, orNothing = "INSERT IGNORE", ""
		orUpdate = func(string) string { return " ON DUPLICATE KEY UPDATE " }
	}
	// tierfeed would not understand these rows, so they have a table of their own.
	table := "CREATE TABLE IF NOT EXISTS plain_notifications (holder BIGINT NOT NULL, id BIGINT NOT NULL, post BIGINT NOT NULL," +
		" actor BIGINT NOT NULL, made BIGINT NOT NULL, total BIGINT NOT NULL, PRIMARY KEY (holder, id))"
	if database.URL == "" {
		table += " WITHOUT ROWID"
	}
	if _, err := s.db.ExecContext(ctx, table); err != nil {
		return nil, err
	}
	statement := func(query string) *sql.Stmt {
		for n := 1; strings.HasPrefix(database.URL, testenv.Postgres) && strings.Contains(query, "?"); n++ {
			query = strings.Replace(query, "?", "$"+strconv.Itoa(n), 1)
		}
		prepared, failure := s.db.PrepareContext(ctx, query) //nolint:sqlclosecheck // It lasts as long as the process.
		err = errors.Join(err, failure)
		return prepared
	}
	s.page = statement("SELECT id FROM tf_entries WHERE list = ? ORDER BY place DESC, id DESC LIMIT ? OFFSET ?")
	s.judge = statement(`SELECT u.num, p.num, p.author, p.visibility, p.draft, p.taken_down, p.publish_time,
		EXISTS (SELECT 1 FROM tf_blocks WHERE actor = u.num AND target = p.author)
		OR EXISTS (SELECT 1 FROM tf_blocks WHERE actor = p.author AND target = u.num)
		FROM tf_users u, tf_posts p WHERE u.id = ? AND p.id = ?`)
	s.unread = statement("SELECT COUNT(*) FROM plain_notifications WHERE holder = (SELECT num FROM tf_users WHERE id = ?)")
	s.user = statement("SELECT num, nickname FROM tf_users WHERE id = ?")
	s.ownPost = statement("SELECT author, OCTET_LENGTH(description) FROM tf_posts WHERE id = ? AND author = (SELECT num FROM tf_users WHERE id = ?)")
	s.pair = statement(`SELECT a.num, b.num, EXISTS (SELECT 1 FROM tf_blocks WHERE actor = a.num AND target = b.num)
		OR EXISTS (SELECT 1 FROM tf_blocks WHERE actor = b.num AND target = a.num) FROM tf_users a, tf_users b WHERE a.id = ? AND b.id = ?`)
	s.addPost = statement(`INSERT INTO tf_posts (id, num, author, visibility, create_time, publish_time, body_size, title, description, tags,
		draft, taken_down, pinned, revision, images, custom) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, 0, 0, 1, '', '')`)
	s.addBody = statement("INSERT INTO tf_bodies (post, content) VALUES (?, ?)")
	s.edit = statement("UPDATE tf_posts SET description = ?, edit_time = ?, revision = revision + 1 WHERE id = ?")
	s.addFollow = statement(insertNew + " INTO tf_follows (actor, target, made) VALUES (?, ?, ?)" + orNothing)
	for rows := 1; rows < len(s.addEntries); rows++ {
		s.addEntries[rows] = statement("INSERT INTO tf_entries (list, place, id, mark) VALUES " + marks(rows, 4))
	}
	sums := strings.Split(model.TotalNames, ", ")
	for i, column := range sums {
		sums[i] = column + " = tf_totals." + column + " + " + fmt.Sprintf(proposed, column)
	}
	for rows := 1; rows < len(s.addTotals); rows++ {
		s.addTotals[rows] = statement("INSERT INTO tf_totals (num, " + model.TotalNames + ") VALUES " + marks(rows, 1+len(sums)) +
			orUpdate("num") + strings.Join(sums, ", "))
	}
	s.addLike = statement(insertNew + " INTO tf_reactions (holder, slot, post, made) VALUES (?, ?, ?, ?)" + orNothing)
	s.removeLike = statement("DELETE FROM tf_reactions WHERE holder = ? AND slot = ?")
	s.addToCount = statement("INSERT INTO tf_reaction_counts (thing, kind, total) VALUES (?, 0, 1)" + orUpdate("thing, kind") + "total = tf_reaction_counts.total + ?")
	s.addToLikesReceived = statement("UPDATE tf_totals SET likes = likes + ? WHERE num = ?")
	s.addComment = statement(`INSERT INTO tf_comments (id, num, post, author, create_time, size, content,
		root, reply_to, state, edit_time, extras, custom) VALUES (?, ?, ?, ?, ?, ?, ?, 0, 0, 0, 0, '', '')`)
	s.countComment = statement(fmt.Sprintf("INSERT INTO tf_reaction_counts (thing, kind, total) VALUES (?, %d, 1), (?, %d, ?)", store.CountComments, store.CountActive) +
		orUpdate("thing, kind") + fmt.Sprintf("total = CASE tf_reaction_counts.kind WHEN %d THEN tf_reaction_counts.total ELSE 0 END + "+proposed, store.CountComments, "total"))
	s.activity = statement(fmt.Sprintf("SELECT COALESCE(MAX(total), 0) FROM tf_reaction_counts WHERE thing = ? AND kind = %d", store.CountActive))
	s.markEntry = statement("UPDATE tf_entries SET mark = ? WHERE list = ? AND place = ? AND id = ?")
	s.removeEntry = statement("DELETE FROM tf_entries WHERE list = ? AND place = ? AND id = ?")
	s.notify = statement("INSERT INTO plain_notifications (holder, id, post, actor, made, total) VALUES " + marks(1, 6) + orUpdate("holder, id") +
		fmt.Sprintf("actor = "+proposed+", made = "+proposed+", total = plain_notifications.total + "+proposed, "actor", "made", "total"))
	return s, err
}

// marks gives the placeholders of some rows.
func marks(rows, columns int) string {
	row := "(?" + strings.Repeat(", ?", columns-1) + ")"
	return row + strings.Repeat(", "+row, rows-1)
}

func connect(database store.Options) (db *sql.DB, err error) {
	connections := serverConnections
	if database.URL == "" {
		// SQLite has one writer, and a queue for it is cheaper than retrying for its lock.
		connections = 1
		db, err = sql.Open("sqlite", "file:"+filepath.Join(database.Dir, store.FileName)+
			"?_txlock=immediate&_pragma=busy_timeout(10000)&_pragma=synchronous(FULL)&_pragma=cache_size(-8192)&_pragma=wal_autocheckpoint(4000)")
	} else {
		db, err = testenv.OpenSQL(database.URL)
	}
	if err == nil {
		db.SetMaxOpenConns(connections)
		db.SetMaxIdleConns(connections)
	}
	return db, err
}
