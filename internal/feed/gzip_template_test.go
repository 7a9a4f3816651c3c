package feed

import (
	"encoding/json"
	"reflect"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/tier"
)

// Versions of one layout are asked for by many viewers, while likes grow and other counts change.
func TestAFilledTemplateIsTheViewersPage(t *testing.T) {
	cache, err := tier.New(t.Context(), tier.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer cache.Close()
	compressor, read := newCompressor(cache), new(Read)
	reader := &Reader{cache: cache, compressor: compressor}
	if err := reader.Begin(t.Context(), read, time.Now(), tier.Position{}); err != nil {
		t.Fatal(err)
	}
	filled, reused := 0, 0
	for seed := range 15 {
		failure := rapid.Custom(func(t *rapid.T) string {
			laid := &layout{sharing: sharing{layoutSerial: compressor.serials.Add(1)}}
			counts := make([]model.Counts, rapid.SampledFrom([]int{1, 20, 50}).Draw(t, "items"))
			for i := range counts {
				it, _, _ := drawItem(t, int64(i+1))
				if seed%3 > 0 {
					laid.items = append(laid.items, it)
					continue
				}
				text := model.Comment{ID: int64(i + 1), Num: int64(i + 1), Content: trickyText().Draw(t, "content")}
				laid.comments = append(laid.comments, commentItem{card: newCommentCard(text, model.Links{}), author: it.author})
			}
			reader.kinds = rapid.SampledFrom([][]model.Kind{nil, nil, {{Reaction: 2, Name: "🎉"}}}).Draw(t, "kinds")
			for range 6 {
				changed := &counts[rapid.IntRange(0, len(counts)-1).Draw(t, "changed")]
				changed.Likes = rapid.SampledFrom([]uint32{0, 7, 10, 99, 123456}).Draw(t, "likes")
				changed.Comments += rapid.SampledFrom([]uint32{0, 0, 0, 1}).Draw(t, "comments")
				version := laid.splice(reader.kinds, func(index int) model.Counts { return counts[index] })
				compressor.keepCopies(version)
				version.built = time.Now().Add(time.Hour)
				for viewer := range templateCost + 3 {
					answer := Answer{page: version, read: read}
					for _, flag := range rapid.SliceOfN(rapid.IntRange(0, len(version.flags)-1), 1, 3).Draw(t, "flags") {
						answer.set(flag)
					}
					unpacked, exact := gunzip(answer.AppendGzip([]byte("before"))[len("before"):]), answer.Append(nil)
					var got, want any
					if json.Unmarshal([]byte(unpacked), &got) != nil || json.Unmarshal(exact, &want) != nil || !reflect.DeepEqual(got, want) {
						return "gzipped " + unpacked + "\nplain " + string(exact)
					}
					if unpacked != string(exact) {
						if filled++; viewer == 0 {
							reused++
						}
					}
				}
			}
			return ""
		}).Example(seed)
		if failure != "" {
			t.Fatalf("seed %d: %s", seed, failure)
		}
	}
	if filled == 0 || reused == 0 {
		t.Errorf("%d answers came from a template, and %d versions began with an earlier one's", filled, reused)
	}
}
