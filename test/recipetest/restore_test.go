package recipetest

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tierfeed/tierfeed/test/apptest"
	"github.com/tierfeed/tierfeed/test/testenv"
)

// shell runs a script in dir, which is also its home, with no variables but PATH and these.
func shell(t *testing.T, dir, script string, variables ...string) {
	t.Helper()
	search := []string{filepath.Dir(string(binary(t)))}
	for _, server := range []string{os.Getenv("TIERFEED_TEST_POSTGRES"), os.Getenv("TIERFEED_TEST_MYSQL")} {
		if server != "" {
			search = append(search, filepath.Dir(server))
		}
	}
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	cmd.Env = append([]string{"HOME=" + dir, "PATH=" + strings.Join(append(search, os.Getenv("PATH")), ":")}, variables...)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
}

// A keptPost is one that a restore must bring back, with its image and its like.
type keptPost struct{ id, image string }

const keptTitle = "Kept: 你好 🎉 'quoted' \\"

func writeKept(ann *apptest.Client) (p keptPost) {
	p.id = ann.Publish(keptTitle).ID
	p.image = ann.AddImage(p.id)
	ann.React("like", p.id)
	return p
}

// writeAround makes a post before the backup. Afterwards it makes another, and deletes the first.
func writeAround(t *testing.T, ann *apptest.Client, images string, backUp func()) keptPost {
	t.Helper()
	p := writeKept(ann)
	backUp()
	ann.Publish("Undone")
	p.remove(t, ann, images)
	return p
}

// remove returns once the image has left the store, which only the store's owner brings about.
func (p keptPost) remove(t *testing.T, ann *apptest.Client, images string) {
	t.Helper()
	stored := func() bool {
		files, err := fs.Glob(os.DirFS(images), "*/"+path.Base(p.image))
		must(t, err)
		return len(files) > 0
	}
	equal(t, "the image is in the store", stored(), true)
	ann.Delete("knowposts/" + p.id).Want(http.StatusNoContent)
	eventually(t, "the image is deleted", func() bool { return !stored() })
}

func (p keptPost) wantRestored(t *testing.T, ann *apptest.Client, images string) {
	t.Helper()
	equal(t, "the feed", ann.List("feed").IDs(), []string{p.id})
	kept := ann.Detail(p.id)
	equal(t, "the title", kept.Title, keptTitle)
	equal(t, "the likes", kept.LikeCount, 1)
	equal(t, "the image", ann.Get(p.image).Want(http.StatusOK).Body, apptest.PNG())
	p.remove(t, ann, images)
}

func TestABackupOfSQLiteIsRestoredUnderARunningNode(t *testing.T) {
	t.Parallel()
	dir, blocks := t.TempDir(), codeBlocks(t, "docs/data.md", "Back up and restore SQLite")
	data := filepath.Join(dir, "tierfeed-data")
	images := filepath.Join(data, "images")
	node := testenv.NewNode(t, binary(t), "--data", data)
	token, err := binary(t).Run("token", "--data", data, "--user", "ann")
	must(t, err)
	ann := apptest.NewClient(t, node.URL()).WithToken(token)

	p := writeAround(t, ann, images, func() { shell(t, dir, replace(t, blocks[0], "/backups", dir)) })
	shell(t, dir, replace(t, blocks[1], "/backups", dir))
	eventually(t, "the backup is served", func() bool {
		answer, err := ann.Try(http.MethodGet, "knowposts/detail/"+p.id, nil)
		return err == nil && answer.Status == http.StatusOK
	})
	p.wantRestored(t, ann, images)

	// A node that starts reads the generated secret from the restored folder.
	must(t, node.Restart())
	signedIn := apptest.NewClient(t, node.URL()).WithToken(token)
	equal(t, "the token's user", signedIn.Me().ID, "ann")
}

func TestADumpIsRestoredIntoANewDatabase(t *testing.T) {
	t.Parallel()
	for kind, heading := range map[string]string{
		testenv.Postgres: "Back up and restore PostgreSQL",
		testenv.MySQL:    "Back up and restore MySQL or MariaDB",
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			dir, images, blocks := t.TempDir(), t.TempDir(), codeBlocks(t, "docs/data.md", heading)
			// Redis is not emptied, so it still holds what the restore undoes.
			flags := []string{"--redis", testenv.NewRedis(t).URL(), "--blobs", images, "--jwt-secret", apptest.Secret, "--db"}
			run := func(script, db string) {
				if kind == testenv.MySQL {
					script = forMySQL(t, dir, script, db)
				}
				shell(t, dir, replace(t, script, "/backups", dir), "TIERFEED_DB="+db, "TIERFEED_BLOBS="+images)
			}

			// Neither the dump nor the restore may need an administrator.
			live, err := servers.Server(t, kind).NewOrdinaryDatabase()
			must(t, err)
			node := testenv.NewNode(t, binary(t), slices.Concat(flags, []string{live})...)
			p := writeAround(t, signIn(t, node.URL(), "ann"), images, func() { run(blocks[0], live) })
			must(t, node.Stop())

			restored, err := servers.Server(t, kind).NewOrdinaryDatabase()
			must(t, err)
			run(blocks[1], restored)
			node = testenv.NewNode(t, binary(t), slices.Concat(flags, []string{restored})...)
			p.wantRestored(t, signIn(t, node.URL(), "ann"), images)
		})
	}
}

func TestASiteMovesFromSQLiteToPostgres(t *testing.T) {
	t.Parallel()
	dir, db := t.TempDir(), servers.NewDatabase(t, testenv.Postgres)
	data := filepath.Join(dir, "tierfeed-data")
	images := filepath.Join(data, "images")
	node := testenv.NewNode(t, binary(t), "--data", data)
	token, err := binary(t).Run("token", "--data", data, "--user", "ann")
	must(t, err)
	p := writeKept(apptest.NewClient(t, node.URL()).WithToken(token))
	must(t, node.Stop())

	script := codeBlocks(t, "docs/data.md", "Move to another database")[0]
	script = replace(t, script, "postgres://feed:…@db.internal/feed", db)
	// The last command's settings are saved, for a node that the test can stop.
	shell(t, dir, replace(t, script, "tierfeed serve", "printenv TIERFEED_DB TIERFEED_BLOBS TIERFEED_JWT_SECRET > settings"))
	saved, err := os.ReadFile(filepath.Join(dir, "settings"))
	must(t, err)
	settings := strings.Fields(string(saved))
	node = testenv.NewNode(t, binary(t), "--db", settings[0], "--blobs", filepath.Join(dir, settings[1]), "--jwt-secret", settings[2])
	p.wantRestored(t, apptest.NewClient(t, node.URL()).WithToken(token), images)
}

// forMySQL writes the ~/.my.cnf that the page assumes, and puts the database's name in the script.
func forMySQL(t *testing.T, home, script, db string) string {
	t.Helper()
	address, err := url.Parse(db)
	must(t, err)
	password, _ := address.User.Password()
	settings := fmt.Appendf(nil, "[client]\nprotocol=tcp\nhost=%s\nport=%s\nuser=%s\npassword=%s\n",
		address.Hostname(), address.Port(), address.User.Username(), password)
	must(t, os.WriteFile(filepath.Join(home, ".my.cnf"), settings, 0o600))
	if _, err := exec.LookPath("mariadb"); err != nil || strings.HasSuffix(os.Getenv("TIERFEED_TEST_MYSQL"), "mysqld") {
		script = strings.NewReplacer("mariadb-dump ", "mysqldump ", "mariadb ", "mysql ").Replace(script)
	}
	name := " " + path.Base(address.Path) + " "
	return strings.NewReplacer(" feed ", name, " feed_restored ", name).Replace(script)
}
