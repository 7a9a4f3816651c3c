// Package tutorialtest types the manual's examples into a shell, and compares the answers with those
// that the pages show.
package tutorialtest

import (
	"image"
	"image/png"
	"net"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tierfeed/tierfeed/test/testenv"
)

const (
	defaultAddr = "127.0.0.1:8080"
	secret      = "a secret of at least thirty-two bytes"
)

func TestManual(t *testing.T) {
	binary, err := testenv.Build(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}

	t.Run("tutorial", func(t *testing.T) {
		t.Parallel()
		feed, app, hooks := freePorts(t)
		page := strings.NewReplacer("8080", feed, "3000", app, "3001", hooks).Replace(readPage(t, "tutorial"))
		sh := newShell(t, binary, "TIERFEED_ADDR=127.0.0.1:"+feed)
		for _, b := range codeBlocks(page) {
			switch b.language {
			case "console":
				sh.follow(b)
			case "js":
				name, _, _ := strings.Cut(strings.TrimPrefix(b.text, "// "), "\n")
				sh.save(name, b.text)
			default:
				t.Fatalf("line %d: a %q block, which this test can't run", b.line, b.language)
			}
		}
	})

	// The other pages begin with a new site, and the function that api.md defines in its first sh block.
	_, call, _ := strings.Cut(readPage(t, "api"), "```sh\n")
	call, _, _ = strings.Cut(call, "```")
	for name, flags := range map[string][]string{
		"api": nil, "tokens": nil, "people": nil, "spaces": nil, "moderation": nil, "notifications": nil, "live": nil, "events": nil,
		"comments": {"--reactions", "like|down,🎉"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			node := testenv.NewNode(t, binary, append(flags, "--jwt-secret", secret)...)
			sh := newShell(t, binary, "TIERFEED_JWT_SECRET="+secret)
			sh.save("photo.png", photo(t))
			sh.run(strings.ReplaceAll(call, defaultAddr, node.Addr()))
			page := strings.ReplaceAll(readPage(t, name), defaultAddr, node.Addr())
			examples := slices.DeleteFunc(codeBlocks(page), func(b block) bool { return b.language != "console" })
			if len(examples) == 0 {
				t.Fatal("the page has no console block")
			}
			for _, b := range examples {
				sh.follow(b)
			}
		})
	}
}

func photo(t *testing.T) string {
	t.Helper()
	var file strings.Builder
	if err := png.Encode(&file, image.NewGray(image.Rect(0, 0, 8, 8))); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func readPage(t *testing.T, name string) string {
	t.Helper()
	page, err := os.ReadFile("../../docs/" + name + ".md")
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

// freePorts gives three ports for servers that a page starts itself.
func freePorts(t *testing.T) (a, b, c string) {
	t.Helper()
	for _, port := range []*string{&a, &b, &c} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close() // only at the end, so that the three differ
		_, *port, _ = net.SplitHostPort(listener.Addr().String())
	}
	return a, b, c
}
