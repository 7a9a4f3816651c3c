package events_test

import (
	"testing"

	"github.com/tierfeed/tierfeed/internal/events"
	"github.com/tierfeed/tierfeed/tier"
)

// FuzzCursor checks that every cursor reads back, and has one spelling: receivers drop repeats by an event's id.
func FuzzCursor(f *testing.F) {
	position := tier.Position{Seq: 12, Token: 1 << 63}.String()
	for _, text := range []string{"", ".", position, position + ".3", position + ".0", position + ".03", position + ".-1", position + ".1.1"} {
		f.Add(text, uint32(12), uint64(99), uint16(3))
	}
	f.Fuzz(func(t *testing.T, text string, seq uint32, token uint64, index uint16) {
		if c, ok := events.ParseCursor(text); ok && (c.Index < 0 || c.String() != text) {
			t.Fatalf("%q was accepted as %+v", text, c)
		}
		want := events.Cursor{Position: tier.Position{Seq: uint64(seq) + 1, Token: token}, Index: int(index)}
		if got, ok := events.ParseCursor(want.String()); !ok || got != want {
			t.Fatalf("%+v read back as %+v, %v", want, got, ok)
		}
	})
}
