package api_test

import (
	"strings"
	"testing"

	"github.com/tierfeed/tierfeed/test/apptest"
)

func TestBadQueriesNameTheParameter(t *testing.T) {
	site := newSite(t)
	for path, word := range map[string]string{
		"knowposts/feed?size=ten":                             "size",
		"knowposts/feed?page=1.5":                             "page",
		"knowposts/feed?page=0":                               "page",
		"knowposts/feed?page=501":                             "cursor",
		"knowposts/feed?page=99999999999999999999":            "cursor",
		"knowposts/feed?page=1&cursor=a":                      "only one",
		"knowposts/feed?cursor=junk":                          "cursor",
		"knowposts/feed?since=junk":                           "since",
		"knowposts/feed?tag=a&author=b":                       "only one",
		"knowposts/feed?sort=hot&tag=a":                       "only one",
		"knowposts/feed?sort=cold":                            "sort",
		"knowposts/feed?tag=":                                 "tag",
		"knowposts/feed?tag=%ff":                              "UTF-8",
		"knowposts/feed?author=%00":                           "NUL",
		"knowposts/mine?status=deleted":                       "status",
		"knowposts/batch?ids=1,x":                             "ids",
		"knowposts/batch?ids=" + strings.Repeat("1,", 101):    "100",
		"knowposts/detail/0":                                  "id",
		"knowposts/detail/9223372036854775808":                "id",
		"relation/status":                                     "toUserId",
		"relation/counter?userId=" + strings.Repeat("a", 129): "128",
		"relation/followers?userId=a&limit=x":                 "limit",
		"relation/followers?userId=a&offset=-1":               "offset",
		"relation/followers?userId=a&cursor=junk":             "cursor",
		"admin/reports?since=a":                               "since",
		"admin/reports?page=1&cursor=a":                       "only one",
		"admin/reports?cursor=!":                              "cursor",
		"admin/reports?page=501":                              "cursor",
	} {
		site.Admin().Get(path).WantError(400, word)
	}
	for query, size := range map[string]int{"": 20, "size=0": 1, "size=-3": 1, "size=51": 50, "size=99999999999999999999": 50, "cursor=&other=x": 20} {
		equal(t, "the size for "+query, site.Anonymous().Unchecked().List("feed?"+query).Size, size)
	}
}

func TestBadPostsNameTheFieldAndChangeNothing(t *testing.T) {
	site := newSite(t)
	ann := site.User("ann")
	id := ann.Publish("Hello").ID
	before := string(ann.Get("knowposts/mine").Body)
	for body, words := range map[string][]string{
		`{"title":"a","visibel":"private"}`: {"unknown", "visibel"},
		`{"title":"a","Visible":"private"}`: {"unknown", "Visible"},
		`{"title":"a","visible":"school"}`:  {"visible"},
		`{"title":5}`:                       {"title", "a string"},
		`{"title":"a","isTop":"yes"}`:       {"isTop", "true or false"},
		`{"title":"a","tags":"go"}`:         {"tags", "an array"},
		`{"title":"a","tags":["go",5]}`:     {"tags/1", "a string"},
		`{"title":"a","tags":["go"`:         {"tags", "JSON"},
		`{"title":"a","custom":[]}`:         {"custom", "object"},
		`{"title":"a","title":"b"}`:         {"title", "duplicate"},
		`{"title":"\ud800"}`:                {"title", "surrogate"},
		"{\"title\":\"\xff\"}":              {"title", "UTF-8"},
		`{"title":"\u0000"}`:                {"title", "NUL"},
		`{"title":"a"} x`:                   {"JSON"},
		`[]`:                                {"the body", "object"},

		`{"title":"` + strings.Repeat("字", 257) + `"}`:                                               {"title", "256"},
		`{"title":"a","tags":[` + strings.Repeat(`"a",`, 5000) + `"a"]}`:                             {"tags", "20"},
		`{"title":"a","content":"` + strings.Repeat("a", 1<<20+1) + `"}`:                             {"content", "1 MiB"},
		`{"title":"a","custom":` + strings.Repeat(`{"a":`, 20000) + "1" + strings.Repeat("}", 20001): {"custom"},
	} {
		ann.Post("knowposts", body).WantError(400, words...)
		ann.Patch("knowposts/"+id, body).WantError(400, words...)
	}
	ann.Patch("knowposts/"+id, `{"draft":true}`).WantError(400, "draft")
	ann.Patch("knowposts/"+id+"/top", `{}`).WantError(400, "isTop")
	ann.Patch("knowposts/"+id+"/visibility", nil).WantError(400, "visible")
	ann.Post("action/like", fields{"entityType": "photo", "entityId": id}).WantError(400, "entityType")
	for _, bad := range []string{`1.5`, `1e3`, `-1`, `null`, `{}`, `""`} {
		ann.Post("action/like", `{"entityType":"knowpost","entityId":`+bad+`}`).WantError(400, "entityId")
	}
	equal(t, "her posts", string(ann.Get("knowposts/mine").Body), before)
}

func TestLenientInput(t *testing.T) {
	site := newSite(t)
	ann := site.User("ann")
	id := ann.Create(fields{"title": "Hello", "tags": []string{"go"}, "custom": fields{"n": 1}}).ID
	before := string(ann.Get("knowposts/feed").Body)
	ann.Patch("knowposts/"+id, nil).Want(204)
	ann.Patch("knowposts/"+id, `{"title":null,"tags":null,"custom":null,"visible":null,"tagId":null}`).Want(204)
	equal(t, "the feed after empty edits", string(ann.Get("knowposts/feed").Body), before)

	ann.Edit(id, fields{"tags": []string{}})
	equal(t, "tags", len(ann.Detail(id).Tags), 0)

	ann.Patch("knowposts/"+id, `{"custom":{"big":9007199254740993}}`).Want(204)
	equal(t, "custom", string(ann.Detail(id).Custom), `{"big":9007199254740993}`)

	// A new id is far past what a float holds exactly.
	liked := ann.Unchecked().Post("action/like", `{"entityType":"knowpost","entityId":`+id+`,"extra":1}`).Want(200)
	equal(t, "the like", apptest.As[apptest.Reaction](liked), apptest.Reaction{Changed: true, Liked: true})
}

func TestTheLargestContentFitsHoweverItIsEscaped(t *testing.T) {
	ann := newSite(t).User("ann").Unchecked()
	created := apptest.As[apptest.Detail](ann.Post("knowposts", `{"title":"a","content":"`+strings.Repeat(`\u003c`, 1<<20)+`"}`).Want(201))
	equal(t, "the body is whole", ann.Content(created.ID) == strings.Repeat("<", 1<<20), true)
}
