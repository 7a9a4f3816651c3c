package feed

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"reflect"
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/tier"
)

// Text that imitates a flag must never be taken for one.
func trickyText() *rapid.Generator[string] {
	return rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{`","liked":false,"`, `\`, "</script>\u2028", "𠮷😀"}))
}

func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}

// drawItem returns an item's fragments and, worked out apart from them, its plain form.
func drawItem(t *rapid.T, num int64) (item, model.Counts, map[string]any) {
	p := &model.Post{
		ID: rapid.Int64Min(1).Draw(t, "id"), Num: num, Access: model.Access{Author: 1, Visible: model.Unlisted, PublishTime: 1_500_000},
		Title: trickyText().Draw(t, "title"), Description: trickyText().Draw(t, "description"),
		Tags: rapid.SliceOfN(trickyText(), 0, 2).Draw(t, "tags"), Pinned: rapid.Bool().Draw(t, "pinned"),
		Custom: `{"liked":false}`,
	}
	cover := rapid.SampledFrom([]string{"", `/a"b.png`}).Draw(t, "cover")
	if cover != "" {
		p.Images = []string{cover, "/second.png"}
	}
	by := model.Profile{ID: trickyText().Draw(t, "author"), Nickname: trickyText().Draw(t, "nickname"), Avatar: cover, TagJSON: trickyText().Draw(t, "tagJson")}
	counts := model.Counts{Likes: rapid.Uint32().Draw(t, "likes"), Favs: rapid.Uint32().Draw(t, "favs")}
	return item{card: newCard(p, model.Links{}), author: newAuthor(by, model.Links{}), status: "published"}, counts, map[string]any{
		"id": strconv.FormatInt(p.ID, 10), "title": p.Title, "description": p.Description, "tags": append([]string{}, p.Tags...),
		"isTop": p.Pinned, "visible": "unlisted", "publishTime": "1970-01-01T00:00:01.5Z", "custom": map[string]bool{"liked": false},
		"coverImage": orNull(cover), "authorId": by.ID, "authorNickname": by.Nickname, "authorAvatar": orNull(cover),
		"tagJson": orNull(by.TagJSON), "status": "published", "likeCount": counts.Likes, "favoriteCount": counts.Favs,
		"space": nil, "commentCount": 0, "activityTime": "1970-01-01T00:00:01.5Z", "locked": false,
	}
}

func TestASplicedPageEqualsThePlainlyEncodedOne(t *testing.T) {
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
	for seed := range 60 {
		// Example draws from a fixed seed.
		failure := rapid.Custom(func(t *rapid.T) string {
			items := make([]item, rapid.SampledFrom([]int{0, 1, 20, 33, MaxBatch}).Draw(t, "items"))
			plain := make([]map[string]any, len(items))
			counts := make([]model.Counts, len(items))
			for i := range items {
				items[i], counts[i], plain[i] = drawItem(t, int64(i+1))
			}
			reader.kinds = rapid.SampledFrom([][]model.Kind{nil, {{Name: "like"}, {Reaction: 2, Name: `["`}, {Reaction: 9, Name: "🎉"}}}).Draw(t, "kinds")
			for i := range len(items) * min(len(reader.kinds), 1) {
				counts[i].Set(9, 256)
				plain[i]["reactions"] = map[string]uint32{"like": counts[i].Likes, `["`: 0, "🎉": 256}
			}
			shared := (&layout{items: items}).splice(reader.kinds, func(index int) model.Counts { return counts[index] })
			compressor.keepCopies(shared)
			shared.built = shared.built.Add(-2 * settledAge)
			tags := map[string]string{}
			for viewer := range 3 {
				answer := Answer{page: shared, read: read}
				each := 2 + len(reader.kinds)
				for flag := range each * len(items) {
					set, it := viewer > 0 && rapid.Bool().Draw(t, "flag"), plain[flag/each]
					if nth := flag % each; nth < 2 {
						it[[]string{"liked", "faved"}[nth]] = set
					} else if nth == 2 {
						it["myReactions"] = []string{}
					}
					if set && flag%each >= 2 {
						it["myReactions"] = append(it["myReactions"].([]string), reader.kinds[flag%each-2].Name)
					}
					if set {
						answer.set(flag)
					}
				}
				if failure := compare(&answer, plain, tags); failure != "" {
					return failure
				}
			}
			return ""
		}).Example(seed)
		if failure != "" {
			t.Fatalf("seed %d: %s", seed, failure)
		}
	}
}

func compare(answer *Answer, items []map[string]any, tags map[string]string) (failure string) {
	spliced := answer.Append(nil)
	plain, _ := json.Marshal(map[string]any{"items": items})
	var got, want any
	if json.Unmarshal(spliced, &got) != nil || json.Unmarshal(plain, &want) != nil || !reflect.DeepEqual(got, want) {
		return "spliced " + string(spliced) + "\nplain " + string(plain)
	}
	if shared := answer.Cached(false); shared != nil && !bytes.Equal(shared, spliced) {
		return "the shared bytes are not the viewer's"
	}
	made := answer.AppendGzip(nil)
	if unpacked := gunzip(made); unpacked != string(spliced) {
		return "gzipped " + unpacked
	}
	if cached := answer.Cached(true); answer.more == nil && !bytes.Equal(cached, made) {
		return "the cached copy is " + gunzip(cached)
	}
	tag := string(answer.AppendETag(nil, false))
	if earlier, seen := tags[tag]; seen && earlier != string(spliced) || tag == string(answer.AppendETag(nil, true)) {
		return "two representations share the tag " + tag
	}
	tags[tag] = string(spliced)
	return ""
}

// gunzip gives the text, or what is wrong with the stream.
func gunzip(packed []byte) string {
	unpacker, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return err.Error()
	}
	unpacked, err := io.ReadAll(unpacker)
	if err != nil {
		return err.Error()
	}
	return string(unpacked)
}
