package recipetest

import (
	"net/url"
	"path"
	"strings"
	"testing"

	"github.com/tierfeed/tierfeed/test/apptest"
	"github.com/tierfeed/tierfeed/test/testenv"
)

func TestASiteSharesTheApplicationsDatabase(t *testing.T) {
	t.Parallel()
	for kind, recipe := range map[string]struct{ heading, tables, prefix string }{
		testenv.Postgres: {
			"Sharing on PostgreSQL",
			"SELECT schemaname || '.' || tablename FROM pg_tables WHERE schemaname NOT IN ('pg_catalog', 'information_schema')",
			"feed.tf_",
		},
		testenv.MySQL: {"Sharing on MySQL or MariaDB", "SHOW TABLES", "tf_"},
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			admin := servers.NewDatabase(t, kind)
			db, err := testenv.OpenSQL(admin)
			must(t, err)
			defer db.Close()
			exec := func(script string) {
				for statement := range strings.SplitSeq(strings.TrimSuffix(strings.TrimSpace(script), ";"), ";") {
					_, err := db.Exec(statement)
					must(t, err)
				}
			}
			// These are names that tierfeed, or its library for migrations, might have wanted.
			theirs := []string{"users", "posts", "comments", "goose_db_version"}
			for _, table := range theirs {
				exec("CREATE TABLE " + table + " (id INT PRIMARY KEY); INSERT INTO " + table + " VALUES (7)")
			}

			address, err := url.Parse(admin)
			must(t, err)
			name := path.Base(address.Path)
			blocks := codeBlocks(t, "docs/deployment.md", recipe.heading)
			exec(strings.NewReplacer("…", "secret", " app.", " "+name+".").Replace(blocks[0]))
			site := strings.TrimSpace(replace(t, blocks[1], "tierfeed serve --db", ""))
			site = replace(t, site, "…@db.internal/app", "secret@"+address.Host+"/"+name)

			// The application is in the middle of a transaction from before the migration to the end.
			tx, err := db.Begin()
			must(t, err)
			defer tx.Rollback()
			_, err = tx.Exec("UPDATE users SET id = 8")
			must(t, err)

			node := testenv.NewNode(t, binary(t), "--db", site, "--jwt-secret", apptest.Secret)
			ann := signIn(t, node.URL(), "ann")
			id := ann.Publish("Hello").ID
			ann.Comment(id, "First")
			ann.React("like", id)
			equal(t, "the feed", ann.List("feed").IDs(), []string{id})
			for _, command := range []string{"check", "export"} {
				_, err = binary(t).Run(command, "--db", site)
				must(t, err)
			}
			must(t, tx.Rollback())

			for _, table := range theirs {
				var sum int
				must(t, db.QueryRow("SELECT SUM(id) FROM "+table).Scan(&sum))
				equal(t, "the application's rows in "+table, sum, 7)
			}
			rows, err := db.Query(recipe.tables)
			must(t, err)
			defer rows.Close()
			var others []string
			for rows.Next() {
				var table string
				must(t, rows.Scan(&table))
				if !strings.HasPrefix(table, recipe.prefix) {
					others = append(others, table)
				}
			}
			must(t, rows.Err())
			equal(t, "tables outside "+recipe.prefix+" among "+strings.Join(others, " "), len(others), len(theirs))

			if kind == testenv.Postgres {
				_, err := servers.Server(t, kind).Client(site, "--command=SELECT * FROM public.users")
				equal(t, "tierfeed's role is denied the application's tables", err != nil && strings.Contains(err.Error(), "permission denied"), true)
			}
		})
	}
}
