package model

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// FuzzReactions checks that accepted kinds read back, and that each has a number and a bit of its own.
func FuzzReactions(f *testing.F) {
	for _, text := range []string{"", "like|down,🎉", " a , b|c ", "fav", "a,a", "a,,b", "a|\u200b", "a,b,c,d,e,f,g,h,i,j,k,l,m,n,o"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		groups, err := ParseReactions(text)
		if err != nil || groups == nil {
			return
		}
		var written []string
		for _, group := range groups {
			written = append(written, strings.Join(group, "|"))
		}
		if again, err := ParseReactions(strings.Join(written, ",")); err != nil || !slices.EqualFunc(again, groups, slices.Equal) {
			t.Fatalf("%q read back as %q, %v", groups, again, err)
		}
		further := slices.DeleteFunc(slices.Concat(groups...), func(name string) bool { return name == "like" })
		if len(further) > MaxShownKinds {
			t.Fatalf("accepted %d further kinds", len(further))
		}
		kinds := NewKinds(groups, append([]string{"like", "fav"}, further...))
		taken := map[Reaction]bool{Fav: true}
		for _, name := range append(further, "like") {
			kind, err := kinds.Named(name)
			if err != nil || taken[kind.Reaction] || slices.Contains(kind.Excludes, kind.Reaction) {
				t.Fatalf("%q is %+v, %v", name, kind, err)
			}
			taken[kind.Reaction] = true
			if back, num := ReactionAt(kind.Bit(7)); back != kind.Reaction || num != 7 {
				t.Fatalf("the bit of %q reads back as kind %d of thing %d", name, back, num)
			}
		}
	})
}

// FuzzUnpackEvents checks that a damaged row is refused, or else gives events that pack and read back.
func FuzzUnpackEvents(f *testing.F) {
	whole := PackEvents([]Event{{Type: ReactionCreated, Actor: "ann", Kind: "🎉", Post: 1 << 62}, {Type: SiteImported}})
	for _, packed := range [][]byte{nil, whole, whole[:len(whole)-3], PackEvents(nil), {1, 0, 1, 'a'}, {0, 0, 0}, {1, 0, 0xff, 0xff, 0x7f}} {
		f.Add(packed)
	}
	f.Fuzz(func(t *testing.T, packed []byte) {
		events, err := UnpackEvents(packed)
		if err != nil {
			return
		}
		if again, err := UnpackEvents(PackEvents(events)); err != nil || !slices.Equal(again, events) || len(events) > len(packed) {
			t.Fatalf("%+v read back as %+v, %v", events, again, err)
		}
	})
}

// FuzzCounts sets the count of one kind for each three bytes, and compares with a plain array.
func FuzzCounts(f *testing.F) {
	f.Add([]byte{})
	f.Add([]byte{0, 1, 0, 2, 1, 8, 63, 255, 24, 63, 0, 0, 2, 0, 0})
	f.Fuzz(func(t *testing.T, steps []byte) {
		var counts, direct Counts
		var want [MaxKinds]uint32
		for ; len(steps) >= 3; steps = steps[3:] {
			kind := Reaction(steps[0] % MaxKinds)
			want[kind] = uint32(steps[1]) << (steps[2] % 32)
			counts.Set(kind, want[kind])
		}
		for kind := range Reaction(MaxKinds) {
			if counts.Of(kind) != want[kind] || want[kind] != 0 && kind >= counts.Kinds() {
				t.Fatalf("kind %d of %d has %d, want %d", kind, counts.Kinds(), counts.Of(kind), want[kind])
			}
			direct.Set(kind, want[kind])
		}
		// The recount compares with ==, so equal counts must have one form.
		if back, ok := UnpackCounts(PackCounts(counts)); !ok || back != counts || direct != counts {
			t.Fatalf("%+v read back as %+v, and set directly is %+v", counts, back, direct)
		}
	})
}

// FuzzCommentFields compares the checks of a comment with a plain statement of its limits.
func FuzzCommentFields(f *testing.F) {
	f.Add("Hi", "ann,bob", `{"a": [1, {"b": "]}\\"}]}`)
	f.Add("a\x00", "", `[]`)
	f.Add("\xff", strings.Repeat("a,", MaxMentions)+"a", `{"a":"\u0000"}`)
	f.Add("字", "ann", `{"a":"\\u0000"}`)
	f.Add("", "ann", `{"a":`+strings.Repeat("[", MaxCustomDepth)+strings.Repeat("]", MaxCustomDepth)+`}`)
	f.Fuzz(func(t *testing.T, content, mentioned, custom string) {
		mentions := strings.Split(mentioned, ",")
		want := storable(content) && utf8.RuneCountInString(content) <= MaxComment && goodCustom(custom) && len(mentions) <= MaxMentions &&
			!slices.ContainsFunc(mentions, func(id string) bool { return id == "" || len(id) > MaxUserIDBytes || !storable(id) })
		if err := (CommentFields{Content: &content, Mentions: &mentions, Custom: &custom}).Check(); (err == nil) != want {
			t.Fatalf("got %v, but the fields are good: %v", err, want)
		}
	})
}

func storable(text string) bool { return utf8.ValidString(text) && !strings.Contains(text, "\x00") }

func goodCustom(text string) bool {
	var compact bytes.Buffer
	if json.Compact(&compact, []byte(text)) != nil || compact.Bytes()[0] != '{' || compact.Len() > MaxCustomBytes || !storable(text) {
		return false
	}
	decoder, depth := json.NewDecoder(&compact), 0
	decoder.UseNumber()
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		switch token {
		case json.Delim('{'), json.Delim('['):
			depth++
		case json.Delim('}'), json.Delim(']'):
			depth--
		}
		if text, _ := token.(string); !storable(text) || depth > MaxCustomDepth {
			return false
		}
	}
	return true
}
