package write

import (
	"maps"
	"strings"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

func (s *site) storedEntries() map[listEntry]bool {
	rows, err := s.db.QueryContext(s.ctx, "SELECT list, place, id, mark FROM tf_entries")
	s.check(err)
	defer rows.Close()
	entries := map[listEntry]bool{}
	for rows.Next() {
		var e listEntry
		s.check(rows.Scan(&e.List, &e.Rank, &e.ID, &e.Mark))
		entries[e] = true
	}
	s.check(rows.Err())
	return entries
}

func (s *site) column(query string) (values []int64) {
	for _, row := range s.rows(query) {
		values = append(values, row[0])
	}
	return values
}

func notificationKey(row []int64) model.NotificationKey {
	return model.NotificationKey{User: row[0], ID: row[1]}
}

// impliedEntries works out every list from the rows as they now are.
func (s *site) impliedEntries() map[listEntry]bool {
	db, entries := s.store, map[listEntry]bool{}
	enter := func(places ...model.Place) {
		for _, place := range places {
			entries[listEntry(place)] = true
		}
	}
	counts := must(db.Counts(s.ctx, s.column("SELECT DISTINCT thing FROM tf_reaction_counts")))
	for id, p := range must(db.Posts(s.ctx, s.column("SELECT id FROM tf_posts"))) {
		enter(p.Places(counts[id].Active)...)
	}
	for _, c := range must(db.Comments(s.ctx, s.column("SELECT id FROM tf_comments"))) {
		enter(c.Places(counts[c.Thing()])...)
	}
	for _, r := range must(db.Reports(s.ctx, s.column("SELECT made FROM tf_reports"))) {
		enter(r.Places()...)
	}
	for _, c := range must(db.Cases(s.ctx, s.column("SELECT thing FROM tf_cases"))) {
		enter(c.Places()...)
	}
	for _, a := range must(db.Acts(s.ctx, s.column("SELECT made FROM tf_audit"))) {
		enter(a.Places()...)
	}
	for _, space := range must(db.Spaces(s.ctx, s.column("SELECT num FROM tf_spaces"))) {
		enter(space.Places()...)
	}
	for _, row := range s.rows("SELECT holder, id, made, total, post FROM tf_notifications") {
		enter(model.Notification{NotificationKey: notificationKey(row), Time: row[2], Count: row[3], Post: row[4]}.Places()...)
	}
	for _, row := range s.rows("SELECT actor, target, made, state FROM tf_follows") {
		enter(store.Follow{Pair: store.Pair{Actor: row[0], Target: row[1]}, Time: row[2], State: model.FollowState(row[3])}.Places()...)
	}
	for _, row := range s.rows("SELECT holder, space, role, made FROM tf_members") {
		enter(store.Member{Pair: store.Pair{Actor: row[0], Target: row[1]}, Role: model.Role(row[2]), Time: row[3]}.Places()...)
	}
	for _, row := range s.rows("SELECT holder, slot, post, made FROM tf_reactions") {
		if kind, _ := model.ReactionAt(uint64(row[1])); kind == model.Fav {
			enter(model.Place{List: model.FavoriteList(row[0]), Entry: model.Entry{Rank: row[3], ID: row[2]}})
		}
	}
	for _, row := range s.rows("SELECT actor, target FROM tf_blocks") {
		enter(model.Place{List: model.BlockList(row[0]), Entry: model.Entry{ID: row[1]}})
	}
	for _, num := range s.column("SELECT num FROM tf_users WHERE state = 1") {
		enter(model.Place{List: model.SuspendedList, Entry: model.Entry{ID: num}})
	}
	return entries
}

// wantConsistent works out entries, counts and totals from the rows, and compares them with what is stored.
func (s *site) wantConsistent() {
	s.t.Helper()
	stored, implied, sizes := s.storedEntries(), s.impliedEntries(), map[model.List]int64{}
	for _, e := range keysOfBoth(stored, implied) {
		if ranking := strings.ContainsAny(string(e.List[:1]), "hHrM"); !ranking && stored[e] != implied[e] {
			s.t.Errorf("the entry %+v is stored: %v", e, stored[e])
		}
		if e.List.Counted() {
			sizes[e.List]++
		}
	}
	if got := must(s.store.ListSizes(s.ctx, must(s.store.SizedLists(s.ctx, "", 10_000)))); !maps.Equal(got, sizes) {
		s.t.Errorf("the sizes of lists are %v, want %v", got, sizes)
	}
	const counted = " p.author = t.num AND visibility = 1 AND draft = 0 AND taken_down = 0 AND uncounted = 0"
	const received = "(SELECT COUNT(*) FROM tf_reactions r JOIN tf_posts p ON p.id = r.post WHERE" + counted + " AND r.slot = 2 * p.num"
	for _, none := range []string{
		"tf_totals t WHERE posts <> (SELECT COUNT(*) FROM tf_posts p WHERE" + counted + ")",
		"tf_totals t WHERE likes <> " + received + ") OR favs <> " + received + " + 1)",
		"tf_totals t WHERE followings <> (SELECT COUNT(*) FROM tf_follows WHERE actor = t.num AND state < 2)",
		"tf_totals t WHERE followers <> (SELECT COUNT(*) FROM tf_follows WHERE target = t.num AND state < 2)",
		"tf_posts p WHERE (SELECT COUNT(*) FROM tf_reactions r WHERE r.post = p.id) + (SELECT COUNT(*) FROM tf_comments c WHERE c.post = p.id AND state = 0)" +
			" <> (SELECT COALESCE(SUM(total), 0) FROM tf_reaction_counts WHERE thing = p.id AND kind <= 100)",
		"tf_reaction_counts WHERE thing NOT IN (SELECT id FROM tf_posts UNION SELECT -id FROM tf_comments)",
		"tf_follows f JOIN tf_blocks b ON f.actor = b.actor AND f.target = b.target OR f.actor = b.target AND f.target = b.actor",
		"tf_reactions WHERE holder NOT IN (SELECT num FROM tf_users) OR post NOT IN (SELECT id FROM tf_posts UNION SELECT post FROM tf_purges UNION SELECT -id FROM tf_comments)",
		"tf_comments WHERE author <> 0 AND author NOT IN (SELECT num FROM tf_users) OR post NOT IN (SELECT id FROM tf_posts UNION SELECT post FROM tf_purges)",
		"tf_members WHERE holder NOT IN (SELECT num FROM tf_users) OR space NOT IN (SELECT num FROM tf_spaces)",
		"tf_notifications WHERE holder NOT IN (SELECT num FROM tf_users)",
		"tf_reports WHERE author NOT IN (SELECT num FROM tf_users) OR reporter NOT IN (SELECT num FROM tf_users)",
		"tf_reports r JOIN tf_posts p ON p.id = r.post WHERE p.space <> r.space AND p.id NOT IN (SELECT id FROM tf_entries WHERE list = 'M')",
		"tf_reports r WHERE closed = 0 AND thing NOT IN (SELECT thing FROM tf_cases)",
		"tf_cases c WHERE total <> (SELECT COUNT(*) FROM tf_reports r WHERE r.thing = c.thing AND closed = 0 AND updated > closing)",
		"tf_report_copies c WHERE NOT EXISTS (SELECT 1 FROM tf_reports r WHERE r.thing = c.thing AND c.version IN (r.version, r.later_version))",
		"tf_reports r WHERE NOT EXISTS (SELECT 1 FROM tf_report_copies c WHERE r.thing = c.thing AND c.version = r.later_version)",
		"tf_posts p JOIN tf_spaces s ON s.num = p.space WHERE s.id IS NULL OR recount = 0 AND visibility = 1 AND draft = 0 AND taken_down = 0 AND uncounted <> readers",
		"tf_posts LEFT JOIN tf_bodies ON post = id WHERE body_size <> COALESCE(OCTET_LENGTH(content), 0)",
		"tf_blocks JOIN tf_users ON num = actor WHERE has_blocked = 0 AND id IS NOT NULL",
	} {
		s.wantRows(none, 0)
	}
	s.check(Check(s.ctx, s.store, false, func(d Drift) { s.t.Errorf("the check found %v", d) }))
}
