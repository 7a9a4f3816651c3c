package transfer

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

// fuzzSite has whatever fuzzLines refer to.
const fuzzSite = `{"type":"space","id":"s1","read":"anyone"}
{"type":"space","id":"s2","read":"members"}
{"type":"post","id":1,"author":"u1","title":"One","space":"s1","publishTime":"2025-01-01"}
{"type":"post","id":2,"author":"u2","title":"Two","visible":"private","publishTime":"2025-01-02"}
{"type":"comment","id":1,"post":1,"author":"u2","content":"Root","createTime":"2025-01-02"}
{"type":"comment","id":2,"post":1,"author":"u1","content":"Reply","replyTo":1,"createTime":"2025-01-02"}
`

// fuzzLines have a # wherever a 1 or a 2 goes, so that lines often meet.
var fuzzLines = []string{
	`{"type":"comment","id":1#,"post":1,"author":"u#","content":"x","replyTo":#,"mentions":["u#"],"createTime":"2025-01-0#"}`,
	`{"type":"comment","id":2#,"post":#,"author":"u#","content":"x","status":"taken_down"}`,
	`{"type":"comment","id":#,"post":1,"status":"deleted"}`,
	`{"type":"comment","id":3#,"post":1,"author":"u#","content":"x","replyTo":1#}`,
	`{"type":"post","id":1#,"author":"u#","title":"t","space":"s#","pinTime":"2025-01-0#","locked":true,"mentions":["u#"],"activityTime":"2025-01-0#"}`,
	`{"type":"takedown","comment":#,"reason":"r","time":"2025-01-0#"}`,
	`{"type":"takedown","post":#}`,
	`{"type":"deletion","post":#,"author":"u#"}`,
	`{"type":"like","comment":#,"user":"u#"}`,
	`{"type":"reaction","post":#,"user":"u#","kind":"k#"}`,
	`{"type":"reaction","comment":#,"user":"u#","kind":"k#"}`,
	`{"type":"member","space":"s#","user":"u#","role":"moderator"}`,
	`{"type":"report","comment":#,"user":"u#","reason":"r","time":"2025-01-0#"}`,
	`{"type":"report","post":#,"user":"u#","status":"closed"}`,
	`{"type":"report","post":9#,"user":"u#","author":"u#","space":"s#","id":#,"copy":{"title":"#"},"laterCopy":{"title":"#"}}`,
	`{"type":"audit","action":"takedown","time":"2025-01-0#","actor":"u#","user":"u#","post":#}`,
	`{"type":"follow","user":"u#","target":"u3","requested":true}`,
	`{"type":"block","user":"u3","target":"u#"}`,
	`{"type":"suspension","user":"u#"}`,
	`{"type":"erasure","user":"u#","time":"2025-01-0#"}`,
}

// FuzzImport checks records against each other, where [FuzzRead] checks each alone. Each two bytes
// choose a line and its digits. The import adds nothing, or else a site whose counts are exact, to
// which a repeat adds nothing, and whose export makes the same site.
func FuzzImport(f *testing.F) {
	f.Add([]byte{0, 0, 3, 0, 2, 0, 5, 1, 8, 3, 10, 2, 12, 1})
	f.Add([]byte{4, 9, 6, 0, 9, 5, 11, 1, 13, 1, 14, 77, 15, 3, 16, 0, 17, 1, 18, 0})
	f.Add([]byte{19, 1, 0, 5, 12, 0, 7, 1})
	f.Add([]byte{3, 0})
	digit := regexp.MustCompile("#")
	f.Fuzz(func(t *testing.T, choices []byte) {
		input := fuzzSite
		for choice := range slices.Chunk(choices[:min(len(choices)/2*2, 64)], 2) {
			bits := choice[1]
			input += digit.ReplaceAllStringFunc(fuzzLines[int(choice[0])%len(fuzzLines)], func(string) string {
				defer func() { bits >>= 1 }()
				return string('1' + rune(bits&1))
			}) + "\n"
		}
		t.Log(input)
		db := newStore(t)
		if _, err := Import(t.Context(), db, fromText(input)); err != nil {
			wantError(t, err, "standard input, line ", "Nothing was imported")
			wantText(t, "the site", export(t, db), "")
			return
		}
		wantExact(t, db)
		exported := export(t, db)
		if summary := mustImport(t, db, fromText(input)); !strings.HasPrefix(summary, "Imported nothing.") {
			t.Errorf("a repeat says: %s", summary)
		}
		other := newStore(t)
		mustImport(t, other, fromText(exported))
		wantText(t, "the second site", sortedLines(export(t, other)), sortedLines(exported))
	})
}
