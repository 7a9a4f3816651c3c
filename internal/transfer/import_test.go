package transfer

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/internal/write"
)

// everything holds each kind of record, as an export writes it. The hash is of the id "gone".
const everything = `{"type":"user","id":"Ann","nickname":"𠮷 🙂","avatar":"/api/v1/files/0123456789abcdef0123456789abcdef","bio":"a\nb","tags":["Go"]}
{"type":"user","id":"ann","nickname":"","tagJson":"[ \"a\" ]","approveFollows":true}
{"type":"erasure","user":"back","time":"2025-01-01T00:00:00Z","returned":true}
{"type":"user","id":"back"}
{"type":"user","id":"rude ","nickname":"'); DROP TABLE tf_users; --"}
{"type":"suspension","user":"rude "}
{"type":"erasure","hash":"SALT:6b9823b1b90205d962215be07df1e3c70eaf8aea319c4f6df35f839a0529376f","time":"2025-01-02T00:00:00Z","suspended":true}
{"type":"space","id":"go","name":"Go","description":"缓存","read":"anyone","write":"moderators","custom":{"n":1}}
{"type":"space","id":"隐","name":"隐","read":"members","write":"members"}
{"type":"member","space":"go","user":"Ann","role":"moderator","time":"2025-01-03T00:00:00Z"}
{"type":"member","space":"隐","user":"ann","role":"member","time":"2025-01-04T00:00:00Z"}
{"type":"deletion","post":"7","author":"ann"}
{"type":"deletion","post":"8"}
{"type":"post","id":"1","author":"Ann","title":"One","description":"d","content":"# \\x00 \"?\" $1\r\n","tags":["Go","go","缓存"],"imgUrls":["https://example.com/a.png"],"visible":"public","isTop":true,"publishTime":"1969-07-20T20:17:40.000001Z","custom":{"n":1.50,"big":12345678901234567890},"space":"go","locked":true,"lockedBy":"moderator","pinTime":"2025-02-03T00:00:00Z","activityTime":"2025-02-09T00:00:00Z","mentions":["back","ann"]}
{"type":"post","id":"2","author":"ann","visible":"private","status":"draft","createTime":"2025-02-01T00:00:00Z"}
{"type":"takedown","post":"2","time":"2025-02-04T00:00:00Z"}
{"type":"post","id":"3","author":"back","title":"Three","visible":"followers","publishTime":"2025-02-01T00:00:00Z","editTime":"2025-02-02T00:00:00Z","revision":4,"space":"隐","locked":true}
{"type":"post","id":"9007199254740993","author":"rude ","title":"Four","visible":"public","publishTime":"2025-02-01T00:00:00Z"}
{"type":"takedown","post":"9007199254740993","reason":"Rude","time":"2025-02-05T00:00:00Z"}
{"type":"comment","id":"1","post":"1","author":"ann","content":"To a reply","replyTo":"2","createTime":"2025-02-08T00:00:00Z","editTime":"2025-02-09T00:00:00Z","mentions":["Ann"],"custom":{"n":2}}
{"type":"comment","id":"2","post":"1","replyTo":"3","status":"deleted","createTime":"2025-02-07T00:00:00Z"}
{"type":"comment","id":"3","post":"1","author":"back","status":"deleted","createTime":"2025-02-06T00:00:00Z"}
{"type":"comment","id":"4","post":"3","author":"rude ","content":"Down\r\n","createTime":"2025-01-31T00:00:00Z"}
{"type":"takedown","comment":"4","reason":"Off topic","time":"2025-02-06T00:00:00Z"}
{"type":"image","key":"0123456789abcdef0123456789abcdef","user":"Ann","contentType":"image/png","size":70,"sha256":"0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"}
{"type":"like","post":"1","user":"ann","time":"2025-03-01T00:00:00Z"}
{"type":"fav","post":"1","user":"ann","time":"2025-03-02T00:00:00Z"}
{"type":"like","comment":"1","user":"ann","time":"2025-03-02T00:00:00Z"}
{"type":"reaction","post":"1","user":"ann","kind":"🎉","time":"2025-03-02T00:00:00Z"}
{"type":"reaction","comment":"4","user":"ann","kind":"🎉","time":"2025-03-02T00:00:00Z"}
{"type":"like","post":"1","user":"rude ","time":"2025-03-03T00:00:00Z"}
{"type":"report","post":"3","user":"ann","reason":"spam","time":"2025-04-01T00:00:00Z","author":"back","space":"隐","copy":{"title":"3"},"laterCopy":{"title":"Three"}}
{"type":"report","post":"7","user":"Ann","reason":"a\nb","time":"2025-04-03T00:00:00Z","id":"1743552000000000","author":"ann","copy":{"title":"Gone","description":"d","content":"c"}}
{"type":"report","post":"3","comment":"4","user":"ann","time":"2025-04-04T00:00:00Z","status":"closed","closeTime":"2025-04-05T00:00:00Z","author":"rude ","space":"隐","copy":{}}
{"type":"block","user":"Ann","target":"rude "}
{"type":"follow","user":"Ann","target":"ann","time":"2025-05-01T00:00:00Z","approved":false,"requested":true}
{"type":"follow","user":"ann","target":"back","time":"2025-05-01T00:00:00Z","approved":true,"requested":false}
{"type":"follow","user":"back","target":"Ann","time":"2025-05-01T00:00:00Z","approved":false,"requested":false}
{"type":"audit","action":"takedown","time":"2025-06-01T00:00:00Z","actor":"Ann","user":"rude ","post":"3","comment":"4","space":"old","reason":"Off topic"}
{"type":"audit","action":"erase","time":"2025-06-02T00:00:00Z","hash":"SALT:6b9823b1b90205d962215be07df1e3c70eaf8aea319c4f6df35f839a0529376f"}
`

func sortedLines(text string) string {
	return strings.Join(slices.Sorted(strings.Lines(text)), "")
}

func TestEveryRecordReadsBackAndImportsOnce(t *testing.T) {
	eachStore(t, func(t *testing.T, db *store.Store) {
		const all = "2 erasures, 4 users, 1 suspension, 2 spaces, 2 members, 2 deletions, 4 posts, 4 comments, 3 takedowns, 1 image, " +
			"3 likes, 1 fav, 2 reactions, 3 reports, 1 block, 3 follows, 2 audits"
		wantText(t, "summary", mustImport(t, db, fromText(everything)), "Imported "+all+".\n"+
			"These kinds of reaction are new, and are shown once serve's --reactions has them: 🎉")
		wantText(t, "export", export(t, db), everything)
		wantExact(t, db)

		head, _ := db.Log().Start(t.Context(), 0, 0)
		if again := mustImport(t, db, fromText(everything)); !strings.HasPrefix(again, "Imported nothing.") {
			t.Errorf("a second import says %q", again)
		}
		if now, _ := db.Log().Start(t.Context(), 0, 0); now != head {
			t.Error("a second import wrote to the log")
		}
		wantText(t, "export after a second import", export(t, db), everything)
	})
}

func TestLinesComeInAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	each := slices.Collect(strings.Lines(everything))
	for range 5 {
		random.Shuffle(len(each), func(i, j int) { each[i], each[j] = each[j], each[i] })
		db := newStore(t)
		opts := fromFile(t, "first.jsonl", strings.Join(each[:10], ""))
		opts.Files, opts.Stdin, opts.runBytes = append(opts.Files, "-"), strings.NewReader(strings.Join(each[10:], "")), 200
		mustImport(t, db, opts)
		wantText(t, "export", sortedLines(export(t, db)), sortedLines(everything))
	}
}

// busySite has posts with ids from 101, and repeats some of its reactions and follows.
func busySite(posts int) string {
	random := rand.New(rand.NewPCG(2, 2))
	var text strings.Builder
	for id := 1; id <= posts; id++ {
		fmt.Fprintf(&text, `{"type":"post","id":%d,"author":"u%d","title":"t","content":"c","tags":["t%d"],"visible":%q,"publishTime":"2025-01-01T00:00:%02dZ"}`+"\n",
			100+id, random.IntN(10), random.IntN(5), model.Visibility(1+random.IntN(4)), random.IntN(60))
		for _, kind := range []string{"like", "like", "fav"} {
			fmt.Fprintf(&text, `{"type":%q,"post":%d,"user":"u%d","time":"2025-02-01"}`+"\n", kind, 101+random.IntN(id), random.IntN(12))
		}
		fmt.Fprintf(&text, `{"type":"follow","user":"u%d","target":"u%d","time":"2025-03-01"}`+"\n", random.IntN(5), 5+random.IntN(10))
	}
	return text.String()
}

func TestInterruptedImportIsFinishedByRunningItAgain(t *testing.T) {
	text := everything + busySite(30)
	whole := newStore(t)
	mustImport(t, whole, fromText(text))
	eachStore(t, func(t *testing.T, db *store.Store) {
		// Each run gets a few chunks further than the one before.
		for allowed := 1; ; allowed += 3 {
			ctx, cancel := context.WithCancel(t.Context())
			opts, left := fromText(text), allowed
			opts.maxChunk, opts.committed = 20, func() {
				if left--; left == 0 {
					cancel()
				}
			}
			_, err := Import(ctx, db, opts)
			cancel()
			wantExact(t, db)
			if err == nil && allowed > 10 {
				break
			}
			if wantError(t, err, "Run it again"); t.Failed() {
				return
			}
		}
		wantText(t, "export", export(t, db), export(t, whole))
	})
}

func TestLargeChunksAgreeOnEveryDatabase(t *testing.T) {
	text := busySite(1200) + lines(`{"type":"post","id":5000,"author":"u1","title":"t","publishTime":"2025-01-01","content":"`+strings.Repeat(`\u0001`, model.MaxContentBytes)+`"}`)
	var first string
	eachStore(t, func(t *testing.T, db *store.Store) {
		mustImport(t, db, fromText(text))
		wantExact(t, db)
		got := export(t, db)
		if first == "" {
			first = got
		}
		if posts := strings.Count(got, `"type":"post"`); posts != 1201 || got != first {
			t.Errorf("the export has %d posts, and is the same as SQLite's: %t", posts, got == first)
		}
	})
}

func TestImportOnlyAdds(t *testing.T) {
	eachStore(t, func(t *testing.T, db *store.Store) {
		mustImport(t, db, fromText(everything))
		wantText(t, "summary", mustImport(t, db, fromText(lines(
			`{"type":"user","id":"Ann","nickname":"Another"}`,
			`{"type":"user","id":"gone","nickname":"Ghost"}`,
			`{"type":"post","id":"1","author":"Ann","title":"Another"}`,
			`{"type":"post","id":"7","author":"new","title":"Deleted"}`,
			`{"type":"post","id":"20","author":"gone","title":"Erased"}`,
			`{"type":"post","id":"21","author":"back","title":"From before the erasure"}`,
			`{"type":"like","post":"20","user":"new"}`,
			`{"type":"like","post":"7","user":"new"}`,
			`{"type":"like","post":"1","user":"gone"}`,
			`{"type":"fav","post":"1","user":"rude "}`,
			`{"type":"follow","user":"rude ","target":"Ann"}`,
			`{"type":"follow","user":"new","target":"gone"}`,
			`{"type":"deletion","post":"1"}`,
			`{"type":"takedown","post":"1"}`,
			`{"type":"erasure","user":"Ann"}`,
		)))+"\n", lines(
			"Imported nothing.",
			"Skipped 1 erasure, 1 user, 1 deletion, 1 post, 1 takedown, for which the site already has a record.",
			"Skipped 1 post, 2 likes, as the post was deleted.",
			"Skipped 1 user, 2 posts, 1 like, 1 follow naming an erased user.",
			"Skipped 1 fav, 1 follow crossing a block.",
		))
		wantText(t, "export", export(t, db), everything)
	})
}

func TestMentionedUserGetsAProfileOnce(t *testing.T) {
	db := newStore(t)
	mustImport(t, db, fromText(`{"type":"follow","user":"a","target":"b","time":"2025-01-01"}`))
	for _, name := range []string{"First", "Second"} {
		mustImport(t, db, fromText(lines(
			`{"type":"user","id":"c"}`,
			`{"type":"user","id":"a","nickname":"`+name+`"}`, `{"type":"user","id":"a","nickname":"Third"}`,
			`{"type":"user","id":"c","bio":"`+name+`"}`,
		)))
	}
	wantText(t, "block", mustImport(t, db, fromText(`{"type":"block","user":"b","target":"a"}`)), "Imported nothing.\nSkipped 1 block that would end a follow.")
	wantText(t, "export", export(t, db), lines(
		`{"type":"user","id":"a","nickname":"First"}`,
		`{"type":"user","id":"b"}`,
		`{"type":"user","id":"c","nickname":"c","bio":"First"}`,
		`{"type":"follow","user":"a","target":"b","time":"2025-01-01T00:00:00Z","approved":true,"requested":false}`,
	))
}

func TestFirstOfRepeatedLinesWinsAndReportsKeepUniqueTimes(t *testing.T) {
	db := newStore(t)
	mustImport(t, db, fromText(lines(
		`{"type":"post","id":1,"author":"a","title":"First","publishTime":"2025-02-01"}`,
		`{"type":"post","id":1,"author":"a","title":"Second","publishTime":"2025-01-01"}`,
		`{"type":"report","post":1,"user":"a","time":"2025-03-01"}`,
		`{"type":"report","post":1,"user":"b","time":"2025-03-01"}`,
	)))
	mustImport(t, db, fromText(`{"type":"report","post":1,"user":"c","time":"2025-03-01"}`))
	if got := export(t, db); !strings.Contains(got, "First") || !strings.Contains(got, `"user":"c","time":"2025-03-01T00:00:00.000002Z"`) {
		t.Error(got)
	}
}

func repeat(n int, format string) string {
	var text strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&text, format+"\n", i)
	}
	return text.String()
}

func TestLimitsCountWhatTheSiteAlreadyHolds(t *testing.T) {
	db := newStore(t)
	const pin, follow = `{"type":"post","id":%d,"author":"a","title":"t","isTop":true}`, `{"type":"follow","user":"a","target":"u%d"}`
	full := repeat(model.MaxPinned, pin) + repeat(model.MaxFollows, follow)
	mustImport(t, db, fromText(full+full))
	wantText(t, "summary", mustImport(t, db, fromText(lines(fmt.Sprintf(pin, 99), fmt.Sprintf(follow, 0))))+"\n", lines(
		"Imported 1 post unpinned, past the author's limit of pinned posts.",
		"Skipped 1 follow past a user's limit.",
	))
	if got := strings.Count(export(t, db), "isTop"); got != model.MaxPinned {
		t.Errorf("%d posts are pinned", got)
	}
}

func TestPinsAreCountedAcrossALongChunk(t *testing.T) {
	db := newStore(t)
	importer, err := write.NewImporter(t.Context(), db)
	if err != nil {
		t.Fatal(err)
	}
	defer importer.Close(t.Context())
	// More posts than the store holds in memory at once, with pins spread among them.
	const posts, pinEvery = 4400, 200
	err = importer.Add(t.Context(), func(yield func(store.Record) bool) {
		for id := int64(1); id <= posts; id++ {
			p := &model.Post{Access: model.Access{Visible: model.Public}, Title: "t", Pinned: id%pinEvery == 0}
			if !yield(store.Record{Kind: store.KindPost, PostID: id, User: "a", Time: id, Post: p}) {
				return
			}
		}
	})
	if unpinned := importer.Tally[store.KindPost][write.AddedUnpinned]; err != nil || unpinned != posts/pinEvery-model.MaxPinned {
		t.Errorf("%d posts were unpinned: %v", unpinned, err)
	}
	if got := strings.Count(export(t, db), `"type":"post"`); got != posts {
		t.Errorf("the site has %d posts", got)
	}
	wantExact(t, db)
}

// A sweep deletes an image that it has found unused only if the image's row has not changed since.
func TestImportRenewsTheImagesThatItNames(t *testing.T) {
	eachStore(t, func(t *testing.T, db *store.Store) {
		key := func(n int) string { return fmt.Sprintf("%032x", n) }
		address := func(n int) string { return model.FilesPath + key(n) }
		mustImport(t, db, fromText(repeat(6, `{"type":"image","key":"%032x","user":"a","contentType":"image/png","size":1,"sha256":"%064[1]x"}`)))
		if _, err := db.Update(t.Context(), func(tx *store.Tx) error { tx.Exec("UPDATE tf_uploads SET due = 1"); return nil }); err != nil {
			t.Fatal(err)
		}
		mustImport(t, db, fromText(lines(
			`{"type":"post","id":1,"author":"a","title":"t","imgUrls":["`+address(1)+`"]}`,
			`{"type":"post","id":2,"author":"a","status":"draft","content":"![](`+address(2)+`)"}`,
			`{"type":"user","id":"a","avatar":"`+address(3)+`","bio":"`+address(4)+`"}`,
			`{"type":"post","id":3,"author":"not the owner","title":"t","imgUrls":["`+address(5)+`"]}`,
		)))
		due, err := db.DueUploads(t.Context(), time.Now().Add(model.UploadGrace-time.Hour).UnixMicro(), 10)
		var keys []string
		for _, upload := range due {
			keys = append(keys, upload.Key)
		}
		if slices.Sort(keys); err != nil || !slices.Equal(keys, []string{key(5), key(6)}) {
			t.Errorf("the sweep may still delete %v: %v", keys, err)
		}
	})
}

func TestTinyImagesFillTheQuotaWhateverTheChunks(t *testing.T) {
	image := func(key, size int) string {
		return fmt.Sprintf(`{"type":"image","key":"%032x","user":"a","contentType":"image/png","size":%d,"sha256":"%064x"}`+"\n", key, size, key)
	}
	var text strings.Builder
	for key, room := 10, model.MaxUploadBytes-2*model.MinUploadCharge; room > 0; key, room = key+1, room-model.MaxImageBytes {
		text.WriteString(image(key, min(room, model.MaxImageBytes)))
	}
	text.WriteString(image(1, 1) + image(2, 1) + image(3, 1))
	for _, chunk := range []int{1, 1000} {
		opts := fromText(text.String())
		opts.maxChunk = chunk
		wantText(t, "summary", mustImport(t, newStore(t), opts), "Imported 1 user, 105 images.\nSkipped 1 image past a user's limit.")
	}
}

func TestBadLineIsNamedAndNothingIsImported(t *testing.T) {
	db := newStore(t)
	mustImport(t, db, fromText(`{"type":"post","id":"5","author":"old","title":"t"}`))
	before := export(t, db)
	const good, start = `{"type":"post","id":"1","author":"a","title":"t"}`, `{"type":"post","id":"2","author":"a",`
	for bad, want := range map[string]string{
		start + `"title":"t","visable":"private"}`:                       `--ignore "visable"`,
		start + `"title":"t","visible":"friends"}`:                       `not "friends"`,
		start + `"title":"t","visible":""}`:                              "visible must be",
		start + `"title":"t","visible":"public","visible":"private"}`:    "duplicate",
		start + `"title":"t","status":"hidden"}`:                         "published, draft",
		start + `"title":"t","publishTime":"2099-01-01T00:00:00Z"}`:      "future",
		start + `"title":"t","publishTime":"0000-01-01T00:00:00Z"}`:      "must be a time",
		start + `"title":"t","tags":"go"}`:                               "JSON array",
		start + `"title":"t","tags":[null]}`:                             "must not be empty",
		start + `"title":"t","custom":[]}`:                               "JSON object",
		start + `"title":"t","isTop":"maybe"}`:                           "true or false",
		start + `"title":"t","imgUrls":["javascript:alert(1)"]}`:         "http(s)",
		start + `"title":" "}`:                                           "title is required",
		start + `"title":7}`:                                             "must be a string",
		start + `"title":"` + strings.Repeat("字", 257) + `"}`:            "256",
		start + `"title":"a\u0000"}`:                                     "NUL",
		start + `"title":"\ud800"}`:                                      "surrogate",
		start + "\"title\":\"caf\xe9\"}":                                 "not Unicode",
		start + `"title":"t"`:                                            "one JSON object",
		start + `"content":"` + strings.Repeat("x", maxLineBytes) + `"}`: "16 MiB",
		good + good:      "goes on",
		"[" + good + "]": "jq",
		"// a comment":   "starts with",
		`{"id":"2"}`:     "type is missing",
		`{"type":"post","id":"0","author":"a","title":"t"}`:     "must be an id",
		`{"type":"post","id":1.2e+18,"author":"a","title":"t"}`: "rounded",
		`{"type":"post","id":"2","title":"t"}`:                  "author is required",
		`{"type":"post","id":"2","author":{},"title":"t"}`:      "string or a whole number",
		`{"type":"post","id":"1","author":"b","title":"t"}`:     "in.jsonl, line 1)",
		`{"type":"post","id":"5","author":"b","title":"t"}`:     `another author, "old"`,
		`{"type":"like","post":"404","user":"a"}`:               "post 404 is neither",
		`{"type":"follow","user":"a","target":"a"}`:             "themselves",
		`{"type":"user","id":"a","avatar":"data:,"}`:            "avatar",
		`{"type":"image","key":"../secret","user":"a"}`:         "hex digits",
	} {
		_, err := Import(t.Context(), db, fromFile(t, "in.jsonl", lines(good, "", bad, `{"type":"like","post":"1","user":"b"}`)))
		wantError(t, err, "in.jsonl, line 3: ", want, "Nothing was imported")
	}
	for text, want := range map[string]string{
		repeat(30, `{"type":"post","id":1%d,"author":"a","title":"t","isTop":true}`):      `line 21: user "a" pins more than 20`,
		repeat(2001, `{"type":"follow","user":"a","target":"u%d"}`):                       `line 2001: user "a" follows more than 2000`,
		repeat(2001, `{"type":"block","user":"a","target":"u%d"}`):                        `line 2001: user "a" blocks more than 2000`,
		lines(`{"type":"fav","post":9,"user":"a"}`, `{"type":"fav","post":8,"user":"a"}`): "standard input, line 1: post 9",
	} {
		_, err := Import(t.Context(), db, fromText(text))
		wantError(t, err, want)
	}
	wantText(t, "export", export(t, db), before)
}

func TestMapAndIgnore(t *testing.T) {
	db := newStore(t)
	opts := fromText(lines(
		`{"kind":"post","id":1,"user":7,"Subject":"Hi","views":3,"content":"dropped","publishTime":1735689600,"description":null}`,
		`{"kind":"like","post":1,"user":"7","time":"2025-01-02 03:04"}`,
	))
	opts.Map, opts.Ignore = map[string]string{"type": "kind", "title": "Subject", "author": "user"}, []string{"views", "content"}
	mustImport(t, db, opts)
	wantText(t, "export", export(t, db), lines(
		`{"type":"user","id":"7"}`,
		`{"type":"post","id":"1","author":"7","title":"Hi","visible":"public","publishTime":"2025-01-01T00:00:00Z"}`,
		`{"type":"like","post":"1","user":"7","time":"2025-01-02T03:04:00Z"}`,
	))
	_, err := Import(t.Context(), db, ImportOptions{Map: map[string]string{"Subject": "title"}})
	wantError(t, err, "the field comes first")
}

func TestChunksAreBriefOnceAnyoneElseWrites(t *testing.T) {
	db := newStore(t)
	importer, err := write.NewImporter(t.Context(), db)
	if err != nil {
		t.Fatal(err)
	}
	defer importer.Close(t.Context())
	add := func(id string) {
		if err := importer.Add(t.Context(), slices.Values([]store.Record{{Kind: store.KindUser, User: id, Time: time.Now().UnixMicro()}})); err != nil {
			t.Fatal(err)
		}
	}
	add("a")
	if add("b"); !importer.Alone() {
		t.Error("the import took itself for company")
	}
	mustImport(t, db, fromText(`{"type":"user","id":"c"}`))
	if add("d"); importer.Alone() {
		t.Error("the import missed another writer")
	}
}
