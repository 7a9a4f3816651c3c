package tier

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"testing"
)

func FuzzPosition(f *testing.F) {
	f.Add(Position{Seq: 7, Token: 1<<64 - 1}.String(), uint64(1), uint64(2))
	f.Add("AAAAAAAAAAAAAAAAAAAA\r\n", uint64(0), uint64(0))
	f.Fuzz(func(t *testing.T, text string, seq, token uint64) {
		for _, position := range []Position{ParsePosition(text), {seq, token}} {
			if again := ParsePosition(position.String()); again != position {
				t.Fatalf("%v came back as %v", position, again)
			}
		}
	})
}

func FuzzCursor(f *testing.F) {
	entries := []Entry[string]{{Rank: 2, ID: "b"}, {Rank: 2, ID: "a"}, {Rank: -1, ID: "𠮷"}}
	for _, cursor := range []string{"", "!", entries[0].cursor(), entries[2].cursor(), "AAD___________8B"} {
		f.Add(cursor)
	}
	cache, err := New(f.Context(), Options{})
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(cache.Close)
	lists := NewLists(cache, ListOptions[int, string]{
		Name:      "list",
		Unchecked: true,
		Load:      func(context.Context, Range[int, string]) ([]Entry[string], error) { return entries, nil },
	})
	f.Fuzz(func(t *testing.T, cursor string) {
		page, err := lists.Page(t.Context(), 0, cursor, 5)
		if errors.Is(err, ErrBadCursor) {
			return
		}
		if all := []string{"b", "a", "𠮷"}; err != nil || !slices.Equal(page.IDs, all[len(all)-len(page.IDs):]) {
			t.Fatalf("got %v, %v; want a tail of the list", page, err)
		}
	})
}

func FuzzEnvelope(f *testing.F) {
	f.Add("key", envelope{stamp: Position{1, 2}, deadline: 3, found: true, payload: []byte("x")}.encode("key"), uint(0))
	f.Add("", []byte{}, uint(70))
	f.Fuzz(func(t *testing.T, key string, data []byte, bit uint) {
		if decoded, ok := decodeEnvelope(key, data); ok && !bytes.Equal(decoded.encode(key), data) {
			t.Fatalf("%x decoded as %v", data, decoded)
		}
		encoded := envelope{stamp: Position{1, 2}, found: true, payload: data}.encode(key)
		if decoded, ok := decodeEnvelope(key, encoded); !ok || !bytes.Equal(decoded.payload, data) {
			t.Fatalf("%x came back as %v", data, decoded)
		}
		encoded[bit/8%uint(len(encoded))] ^= 1 << (bit % 8)
		if _, ok := decodeEnvelope(key, encoded); ok {
			t.Fatal("decoded with a bit flipped")
		}
	})
}

func FuzzSpan(f *testing.F) {
	texts, _ := span[string]{entries: []Entry[string]{{2, "b", 1}, {-1, "", 0}}, last: true}.encode()
	numbers, _ := span[int32]{entries: []Entry[int32]{{2, -5, 1}}, edge: Entry[int32]{2, -5, 1}}.encode()
	f.Add(texts, Insert("list", 0, Entry[string]{ID: "a"}).Patch)
	f.Add(numbers, Remove("list", 0, Entry[int32]{Rank: 2, ID: -5}).Patch)
	f.Add([]byte{}, []byte{opAdd})
	f.Fuzz(func(t *testing.T, data, patch []byte) {
		checkSpan[string](t, data, patch)
		checkSpan[int32](t, data, patch)
		checkSpan[uint64](t, data, patch)
		checkSpan[[16]byte](t, data, patch)
	})
}

func checkSpan[ID Key](t *testing.T, data, patch []byte) {
	decoded, err := decodeSpan[ID](data)
	if err != nil {
		return
	}
	if len(patch) > 0 {
		decoded, _ = topSpan[int, ID](0, 1).replay(decoded, patch)
	}
	encoded, _ := decoded.encode()
	again, err := decodeSpan[ID](encoded)
	if err != nil || !slices.Equal(again.entries, decoded.entries) || again.edge != decoded.edge || again.last != decoded.last {
		t.Fatalf("%v came back as %v, %v", decoded, again, err)
	}
}

func FuzzShard(f *testing.F) {
	for _, seed := range []shard{{split: true}, {}, {set: bitmapOf([]uint64{0, 4096, 1 << 62})}} {
		data, _ := seed.encode()
		f.Add(data, Toggle("like", 0, 4096, false).Patch)
	}
	f.Fuzz(func(t *testing.T, data, patch []byte) {
		decoded, err := decodeShard(data)
		if err != nil {
			return
		}
		if len(patch) > 0 {
			decoded, _ = shardKey[int]{}.replay(decoded, patch)
		}
		encoded, _ := decoded.encode()
		if again, err := decodeShard(encoded); err != nil || again.split != decoded.split || !slices.Equal(again.set, decoded.set) {
			t.Fatalf("%v came back as %v, %v", decoded, again, err)
		}
	})
}
