// Package recipetest follows the manual's recipes for operators on real servers. It reads the commands
// from docs/ and the files from deploy/, and fills in its own addresses and passwords.
package recipetest

import (
	"os"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tierfeed/tierfeed/test/apptest"
	"github.com/tierfeed/tierfeed/test/testenv"
)

var (
	servers testenv.Servers
	build   func() (testenv.Binary, error)
)

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "recipetest")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	defer servers.Close()
	build = sync.OnceValues(func() (testenv.Binary, error) { return testenv.Build(dir) })
	m.Run()
}

func binary(t *testing.T) testenv.Binary {
	t.Helper()
	built, err := build()
	must(t, err)
	return built
}

// readFile reads a file of the repository.
func readFile(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("../../" + name)
	must(t, err)
	return string(text)
}

// codeBlocks returns the code blocks between a page's heading and the next heading.
func codeBlocks(t *testing.T, page, heading string) (blocks []string) {
	t.Helper()
	_, section, found := strings.Cut(readFile(t, page), "# "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n##")
	for _, match := range regexp.MustCompile("(?s)```\\w*\n(.*?)```").FindAllStringSubmatch(section, -1) {
		blocks = append(blocks, match[1])
	}
	if !found || len(blocks) == 0 {
		t.Fatalf("%s has no code under %q", page, heading)
	}
	return blocks
}

// replace fails if there is nothing to replace, so that no example address is ever used.
func replace(t *testing.T, text, old, replacement string) string {
	t.Helper()
	if !strings.Contains(text, old) {
		t.Fatalf("there is no %q in:\n%s", old, text)
	}
	return strings.ReplaceAll(text, old, replacement)
}

// signIn returns a client of a site whose secret is [apptest.Secret].
func signIn(t *testing.T, siteURL, user string) *apptest.Client {
	return apptest.NewClient(t, siteURL).WithToken(apptest.Token(t, user, ""))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
