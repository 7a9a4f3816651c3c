package post_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tierfeed/tierfeed/internal/post"
)

func TestFieldsAtAndPastTheirLimits(t *testing.T) {
	nested := func(levels int) *string {
		return new(strings.Repeat(`{"a":`, levels) + "1" + strings.Repeat("}", levels))
	}
	images := func(addresses ...string) post.Fields { return post.Fields{Images: &addresses} }
	for name, c := range map[string]struct {
		fields post.Fields
		names  string
	}{
		"title of 256":         {post.Fields{Title: new(strings.Repeat("知", 256))}, ""},
		"title of 257":         {post.Fields{Title: new(strings.Repeat("知", 257))}, "title is longer than 256"},
		"NUL":                  {post.Fields{Description: new("a\x00b")}, "description holds a NUL"},
		"bad UTF-8":            {post.Fields{Content: new("\xff")}, "content is not valid UTF-8"},
		"content of 1 MiB":     {post.Fields{Content: new(strings.Repeat("a", 1<<20))}, ""},
		"content past it":      {post.Fields{Content: new(strings.Repeat("a", 1<<20+1))}, "content is larger"},
		"21 tags":              {post.Fields{Tags: new(slices.Repeat([]string{"a"}, 21))}, "more than 20 tags"},
		"empty tag":            {post.Fields{Tags: &[]string{""}}, "tags must not be empty"},
		"16 levels":            {post.Fields{Custom: nested(16)}, ""},
		"17 levels":            {post.Fields{Custom: nested(17)}, "16 levels"},
		"brackets in a string": {post.Fields{Custom: new(`{"a":"\"` + strings.Repeat("[", 40) + `"}`)}, ""},
		"escaped NUL":          {post.Fields{Custom: new(`{"a":"\u0000"}`)}, "NUL"},
		"a backslash, u0000":   {post.Fields{Custom: new(`{"a":"\\u0000"}`)}, ""},
		"custom array":         {post.Fields{Custom: new(`[]`)}, "JSON object"},
		"custom empty":         {post.Fields{Custom: new(``)}, "JSON object"},
		"web and rooted URLs":  {images("https://example.com/a.png", "/a.png"), ""},
		"script URL":           {images("javascript:alert(1)"), "imgUrls"},
		"another host, //":     {images("//example.com/a.png"), "imgUrls"},
		"another host, /\\":    {images(`/\example.com/a.png`), "imgUrls"},
		"the stored form":      {images("upload:" + strings.Repeat("a", 32)), "imgUrls"},
	} {
		err := c.fields.Check()
		if (err == nil) != (c.names == "") || err != nil && !strings.Contains(err.Error(), c.names) {
			t.Errorf("%s: got %v, want %q", name, err, c.names)
		}
	}
}

func TestTagsMatchAcrossCaseAndNormalisation(t *testing.T) {
	long := strings.Repeat("Я", 64)
	for _, same := range [][2]string{{"Go", "gO"}, {"Ｇｏ", "go"}, {"Stra\u00dfe", "STRASSE"}, {"caf\u00e9", "CAFE\u0301"}, {long, strings.ToLower(long)}} {
		if a, b := post.TagList(same[0]), post.TagList(same[1]); a != b || len(a) > post.MaxListBytes {
			t.Errorf("%q and %q give the lists %q and %q", same[0], same[1], a, b)
		}
	}
	for _, other := range [][2]string{{"😀", "😎"}, {"cafe", "café"}, {"go", "go "}, {long, long[:126] + "Ж"}} {
		if post.TagList(other[0]) == post.TagList(other[1]) {
			t.Errorf("%q and %q share a list", other[0], other[1])
		}
	}
}

func TestAPostIsInEachListOnce(t *testing.T) {
	p := post.Post{Access: post.Access{Author: 7, Visible: post.Public}, Tags: []string{"Go", "go"}, Pinned: true, CreateTime: 1, PublishTime: 2}
	expect := func(rank int64, want ...post.List) {
		t.Helper()
		if lists, got := p.Lists(); !slices.Equal(lists, want) || got != rank {
			t.Errorf("%+v is in %v at %d, want %v at %d", p.Access, lists, got, want, rank)
		}
		if unpacked := post.AccessOf(p.Mark()); unpacked != p.Access {
			t.Errorf("the mark of %+v reads as %+v", p.Access, unpacked)
		}
	}
	expect(2, post.AuthorList(7), post.PinnedList(7), post.PublicList, post.TagList("go"))
	p.TakenDown = true
	expect(2, post.AuthorList(7), post.PinnedList(7))
	p.Draft, p.Visible = true, post.Private
	expect(1, post.DraftList(7))
}

func TestOurImagesFollowThePublicURL(t *testing.T) {
	key := strings.Repeat("0f", 16)
	before, after := post.Links{PublicURL: "https://old.example"}, post.Links{PublicURL: "https://new.example"}
	for address, want := range map[string]string{
		before.File(key):                               after.File(key),
		before.File(key) + "?ticket=1":                 after.File(key),
		post.FilesPath + key:                           after.File(key),
		"https://other.example" + post.FilesPath + key: "https://other.example" + post.FilesPath + key,
		post.FilesPath + "../x":                        post.FilesPath + "../x",
	} {
		if got := after.Resolve(before.Store(address)); got != want {
			t.Errorf("%s became %s, want %s", address, got, want)
		}
	}
}
