package transfer

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

const twoPosts = `{"type":"post","id":1,"author":"a","title":"One","content":"Body","publishTime":"2025-01-01"}
{"type":"post","id":2,"author":"a","title":"Two","visible":"private","publishTime":"2025-01-01"}
`

// comment is a line by b, which answers nothing if replyTo is zero.
func comment(id, post, replyTo int) string {
	line := fmt.Sprintf(`{"type":"comment","id":%d,"post":%d,"author":"b","content":"Text %[1]d","createTime":"2025-02-01"`, id, post)
	if replyTo != 0 {
		line += fmt.Sprintf(`,"replyTo":%d`, replyTo)
	}
	return line + "}"
}

// only returns the exported lines of one type.
func only(kind, text string) string {
	return strings.Join(slices.DeleteFunc(slices.Collect(strings.Lines(text)), func(line string) bool {
		return !strings.HasPrefix(line, `{"type":"`+kind+`"`)
	}), "")
}

func TestBadReferenceIsNamedAndNothingIsImported(t *testing.T) {
	db := newStore(t)
	mustImport(t, db, fromText(twoPosts+comment(1, 1, 0)))
	before := export(t, db)
	const post, report = `{"type":"post","id":3,"author":"a","title":"t",`, `{"type":"report","post":1,"user":"b",`
	for bad, want := range map[string]string{
		comment(3, 2, 1): "comment 1 is under post 1, not under this line's post 2",
		comment(3, 2, 2): "comment 2 is under post 1, not under this line's post 2",
		comment(3, 1, 9): "comment 9 is neither",
		comment(3, 9, 0): "post 9 is neither",
		comment(3, 1, 3): "cycle",
		comment(2, 2, 0): "already under another post, 1 (standard input, line 1)",
		comment(1, 2, 0): "already under another post, 1, in the database",
		lines(comment(3, 1, 5), comment(4, 1, 3), comment(5, 1, 4), comment(6, 1, 5)): "comment 3 is in a cycle",

		`{"type":"comment","id":1,"post":1,"author":"c","content":"x"}`:                                   `another author, "b", in the database`,
		`{"type":"comment","id":2,"post":1,"author":"c","content":"x"}`:                                   `another author, "b" (`,
		`{"type":"comment","id":3,"post":1,"content":"x"}`:                                                "author is required",
		`{"type":"comment","id":3,"post":1,"author":"c","content":"\u200b"}`:                              "visible character",
		`{"type":"comment","id":3,"post":1,"author":"c","content":"x","status":"hidden"}`:                 "taken_down or deleted",
		`{"type":"comment","id":3,"post":1,"author":"c","content":"x","mentions":["c@example.com"]}`:      "--public-emails",
		`{"type":"comment","id":3,"post":1,"author":"c","content":"` + strings.Repeat("字", 30_001) + `"}`: "30000",

		`{"type":"like","comment":9,"user":"a"}`:                                     "comment 9 is neither",
		`{"type":"like","comment":1,"post":2,"user":"a"}`:                            "comment 1 is under post 1",
		`{"type":"like","user":"a"}`:                                                 "post is required",
		`{"type":"reaction","post":1,"user":"a"}`:                                    "kind is required",
		`{"type":"reaction","post":1,"user":"a","kind":"a b"}`:                       "kind must be",
		`{"type":"reaction","comment":1,"user":"a","kind":"fav"}`:                    "only a post",
		`{"type":"takedown","comment":9}`:                                            "comment 9 is neither",
		`{"type":"space","id":"go"}`:                                                 "read is required",
		`{"type":"space","id":"go","read":"moderators"}`:                             "read must be",
		`{"type":"member","space":"go","user":"a"}`:                                  `space "go" is neither`,
		`{"type":"member","space":"go","user":"a","role":"owner"}`:                   "member or moderator",
		`{"type":"follow","user":"a","target":"b","approved":true,"requested":true}`: "not both",
		`{"type":"audit","action":"ban","time":"2025-01-01"}`:                        "takedown, restore",
		post + `"space":"go"}`:                                                       `space "go" is neither`,
		post + `"lockedBy":"moderator"}`:                                             "locked is not true",
		post + `"visible":"private","pinTime":"2025-01-01"}`:                         "public post",
		report + `"copy":{"text":"x"}}`:                                              "title, description and content",
		report + `"laterCopy":{}}`:                                                   "needs a copy",
		report + `"status":"open","closeTime":"2025-01-01"}`:                         "no closeTime",
		report + `"id":"9000000000000000"}`:                                          "no more than",
		report + `"reason":"` + strings.Repeat("字", 5001) + `"}`:                     "5000",
	} {
		_, err := Import(t.Context(), db, fromText(lines(comment(2, 1, 1), bad)))
		wantError(t, err, "standard input, line 2: ", want, "Nothing was imported")
	}
	for text, want := range map[string]string{
		repeat(70, `{"type":"reaction","post":1,"user":"a","kind":"k%d"}`):                                                       `line 63: "k63" would be one kind of reaction too many`,
		repeat(2001, `{"type":"member","user":"a","space":"s%d"}`) + repeat(2001, `{"type":"space","read":"anyone","id":"s%d"}`): `line 2001: user "a" is a member of more than 2000`,
	} {
		_, err := Import(t.Context(), db, fromText(text))
		wantError(t, err, want)
	}
	wantText(t, "export", export(t, db), before)
}

func TestChainOfRepliesJoinsOneThreadFromItsLastLine(t *testing.T) {
	const length = 500
	var chain []string
	for id := length; id > 2; id-- {
		chain = append(chain, comment(id, 1, id-1))
	}
	eachStore(t, func(t *testing.T, db *store.Store) {
		mustImport(t, db, fromText(twoPosts+lines(comment(2, 1, 1), comment(1, 1, 0))))
		opts := fromText(lines(chain...))
		opts.runBytes, opts.maxChunk = 4096, 150
		wantText(t, "summary", mustImport(t, db, opts), "Imported 498 comments.")
		replies, err := db.Top(t.Context(), model.ReplyList(1), 2*length)
		if err != nil || len(replies) != length-1 {
			t.Errorf("the first comment has %d replies: %v", len(replies), err)
		}
		last, err := db.Comments(t.Context(), []int64{length})
		if c := last[length]; err != nil || c.Root != 1 || c.ReplyTo != length-1 {
			t.Errorf("the last is %+v: %v", c, err)
		}
		wantExact(t, db)
	})
}

func TestAnOldFileBringsNoCommentBack(t *testing.T) {
	db := newStore(t)
	const deleted, createTime = `{"type":"comment","id":%d,"post":1,"status":"deleted","createTime":"2025-02-01"}`, `"createTime":"2025-02-01T00:00:00Z"}`
	mustImport(t, db, fromText(twoPosts+lines(fmt.Sprintf(deleted, 1), `{"type":"erasure","user":"gone"}`, `{"type":"deletion","post":3}`)))
	wantText(t, "summary", mustImport(t, db, fromText(lines(
		comment(1, 1, 0), comment(2, 1, 0), fmt.Sprintf(deleted, 2),
		`{"type":"comment","id":3,"post":1,"author":"gone","content":"Erased",`+createTime,
		`{"type":"comment","id":4,"post":1,"author":"b","content":"Kept","replyTo":3,"mentions":["gone","new","new"],`+createTime,
		comment(5, 3, 0), comment(6, 3, 5),
		`{"type":"like","comment":1,"user":"a"}`, `{"type":"like","comment":5,"user":"a"}`, `{"type":"report","comment":2,"user":"a"}`,
	)))+"\n", lines(
		"Imported 2 users, 2 comments.",
		"Skipped 2 comments, for which the site already has a record.",
		"Skipped 2 comments, 1 like, as the post was deleted.",
		"Skipped 1 like, 1 report, as the comment was deleted.",
		"Skipped 1 comment naming an erased user.",
	))
	wantText(t, "export", only("comment", export(t, db)), lines(
		`{"type":"comment","id":"1","post":"1","status":"deleted",`+createTime,
		`{"type":"comment","id":"2","post":"1","author":"b","status":"deleted",`+createTime,
		`{"type":"comment","id":"3","post":"1","status":"deleted",`+createTime,
		`{"type":"comment","id":"4","post":"1","author":"b","content":"Kept","replyTo":"3","createTime":"2025-02-01T00:00:00Z","mentions":["new"]}`,
	))
	wantExact(t, db)
}

func TestReportWithoutACopyGetsTheTextThatAModeratorMayRead(t *testing.T) {
	db := newStore(t)
	// These are more than the import holds the texts of at once.
	const many = 150
	mustImport(t, db, fromText(twoPosts+lines(comment(1, 1, 0),
		`{"type":"report","post":2,"user":"c","time":"2025-03-02"}`,
		`{"type":"report","comment":1,"user":"c","time":"2025-03-03","reason":"`+strings.Repeat("字", model.MaxReasons)+`"}`,
		`{"type":"erasure","user":"gone"}`, `{"type":"report","post":9,"user":"c","author":"gone","copy":{"title":"Erased"}}`,
	)+repeat(many, `{"type":"report","post":1,"user":"u%d","time":"2025-03-01"}`)))
	reports := only("report", export(t, db))
	for end, want := range map[string]int{
		`"author":"a","copy":{"title":"One","content":"Body"}}`: many, `"author":"a","copy":{}}`: 1, `"author":"b","copy":{"content":"Text 1"}}`: 1, "\n": many + 2,
	} {
		if got := strings.Count(reports, end); got != want {
			t.Errorf("%d reports end with %s, want %d", got, end, want)
		}
	}
	if cases, err := db.Cases(t.Context(), []int64{1}); err != nil || cases[1].Open != many {
		t.Errorf("the case is %+v: %v", cases[1], err)
	}
	wantExact(t, db)
}

func TestModeratorsPinsStopAtTheFeedsLimit(t *testing.T) {
	text := repeat(model.MaxPinned+1, `{"type":"post","id":%d,"author":"a","title":"t","pinTime":"2025-01-01"}`)
	wantText(t, "summary", mustImport(t, newStore(t), fromText(text)),
		"Imported 1 user, 20 posts.\nImported 1 post without a moderator's pin, past the feed's limit of pinned posts.")
}

func TestTablesOfTheOtherTypes(t *testing.T) {
	db := newStore(t)
	mustImport(t, db, fromText(twoPosts))
	for _, c := range []struct{ kind, text, want string }{
		{"space", "id,Read\n7,Members\n", `{"type":"space","id":"7","name":"7","read":"members","write":"members"}`},
		{"space", `{"id":" ","read":"anyone"}`, `{"type":"space","id":" ","read":"anyone","write":"anyone"}`},
		{"member", "space,user,role,time\n7,a,,2025-01-01\n", `{"type":"member","space":"7","user":"a","role":"member","time":"2025-01-01T00:00:00Z"}`},
		{"user", "id;approve_follows\nb;yes\n", `{"type":"user","id":"b","nickname":"b","approveFollows":true}`},
		{
			"comment", "id,post,author,content,reply_to,create_time,mentions\n2,1,b,\"Yes,\nso\",1.0,2025-02-01,\"[7, 8]\"\n1,1,a,Why,,2025-02-01,\n",
			`{"type":"comment","id":"2","post":"1","author":"b","content":"Yes,\nso","replyTo":"1","createTime":"2025-02-01T00:00:00Z","mentions":["7","8"]}`,
		},
		{
			"comment", `{"id":3,"post":1,"author":7,"content":"No type","replyTo":null,"createTime":"2025-02-01"}`,
			`{"type":"comment","id":"3","post":"1","author":"7","content":"No type","createTime":"2025-02-01T00:00:00Z"}`,
		},
		{"like", "comment,user,time\n2,a,2025-03-01\n", `{"type":"like","comment":"2","user":"a","time":"2025-03-01T00:00:00Z"}`},
		{"reaction", "post,user,kind,time\n1,b, 🎉,2025-03-01\n", `{"type":"reaction","post":"1","user":"b","kind":"🎉","time":"2025-03-01T00:00:00Z"}`},
		{"reaction", "post,user,kind,time\n1,b,Fav,2025-03-01\n", `{"type":"fav","post":"1","user":"b","time":"2025-03-01T00:00:00Z"}`},
		{
			"follow", "user,target,requested,time\na,b,t,2025-03-01\n",
			`{"type":"follow","user":"a","target":"b","time":"2025-03-01T00:00:00Z","approved":false,"requested":true}`,
		},
	} {
		opts := fromText(c.text)
		opts.Type = c.kind
		if mustImport(t, db, opts); !strings.Contains(export(t, db), c.want+"\n") {
			t.Errorf("after %q the export lacks %s:\n%s", c.text, c.want, export(t, db))
		}
	}
}

func TestDoubtfulTableOfCommentsIsRefused(t *testing.T) {
	db := newStore(t)
	mustImport(t, db, fromText(twoPosts))
	for _, c := range []struct{ kind, mentions, want string }{
		{"", "a", "pass --type comment"},
		{"comment", "7.0", `line 2: mentions is "7.0", which may stand for the id 7`},
		{"comment", "1.2E+18", "was rounded"},
	} {
		opts := fromText("id,post,author,content,mentions\n1,1,b,Hi," + c.mentions + "\n")
		opts.Type = c.kind
		_, err := Import(t.Context(), db, opts)
		wantError(t, err, c.want)
	}
}

func TestUnknownKindIsRefusedOrNamed(t *testing.T) {
	db := newStore(t)
	text := twoPosts + lines(`{"type":"reaction","post":1,"user":"b","kind":"down"}`, `{"type":"reaction","post":1,"user":"b","kind":"dwon"}`)
	strict := fromText(text)
	strict.Reactions = "like|down"
	_, err := Import(t.Context(), db, strict)
	wantError(t, err, `line 4: kind "dwon" is neither`)
	wantText(t, "export", export(t, db), "")

	wantText(t, "summary", mustImport(t, db, fromText(text)),
		"Imported 2 users, 2 posts, 2 reactions.\nThese kinds of reaction are new, and are shown once serve's --reactions has them: down, dwon")
	// The site has both now.
	strict.Stdin = strings.NewReader(text)
	mustImport(t, db, strict)
}
