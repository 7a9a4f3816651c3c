package model_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tierfeed/tierfeed/internal/model"
)

func TestFieldsAtAndPastTheirLimits(t *testing.T) {
	nested := func(levels int) *string {
		return new(strings.Repeat(`{"a":`, levels) + "1" + strings.Repeat("}", levels))
	}
	images := func(addresses ...string) model.Fields { return model.Fields{Images: &addresses} }
	for name, c := range map[string]struct {
		fields model.Fields
		names  string
	}{
		"title of 256":         {model.Fields{Title: new(strings.Repeat("知", 256))}, ""},
		"title of 257":         {model.Fields{Title: new(strings.Repeat("知", 257))}, "title is longer than 256"},
		"NUL":                  {model.Fields{Description: new("a\x00b")}, "description holds a NUL"},
		"bad UTF-8":            {model.Fields{Content: new("\xff")}, "content is not valid UTF-8"},
		"content of 1 MiB":     {model.Fields{Content: new(strings.Repeat("a", 1<<20))}, ""},
		"content past it":      {model.Fields{Content: new(strings.Repeat("a", 1<<20+1))}, "content is larger"},
		"21 tags":              {model.Fields{Tags: new(slices.Repeat([]string{"a"}, 21))}, "more than 20 tags"},
		"empty tag":            {model.Fields{Tags: &[]string{""}}, "tags must not be empty"},
		"16 levels":            {model.Fields{Custom: nested(16)}, ""},
		"17 levels":            {model.Fields{Custom: nested(17)}, "16 levels"},
		"brackets in a string": {model.Fields{Custom: new(`{"a":"\"` + strings.Repeat("[", 40) + `"}`)}, ""},
		"escaped NUL":          {model.Fields{Custom: new(`{"a":"\u0000"}`)}, "NUL"},
		"a backslash, u0000":   {model.Fields{Custom: new(`{"a":"\\u0000"}`)}, ""},
		"custom array":         {model.Fields{Custom: new(`[]`)}, "JSON object"},
		"custom empty":         {model.Fields{Custom: new(``)}, "JSON object"},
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
		if a, b := model.TagList(same[0]), model.TagList(same[1]); a != b || len(a) > model.MaxListBytes {
			t.Errorf("%q and %q give the lists %q and %q", same[0], same[1], a, b)
		}
	}
	for _, other := range [][2]string{{"😀", "😎"}, {"cafe", "café"}, {"go", "g o"}, {long, long[:126] + "Ж"}} {
		if model.TagList(other[0]) == model.TagList(other[1]) {
			t.Errorf("%q and %q share a list", other[0], other[1])
		}
	}
}

func TestAPostIsInEachListOnce(t *testing.T) {
	p := model.Post{Access: model.Access{Author: 7, Visible: model.Public, PublishTime: 2}, Tags: []string{"Go", "go"}, Pinned: true, CreateTime: 1}
	expect := func(rank int64, want ...model.List) {
		t.Helper()
		var lists []model.List
		for _, place := range p.Places(0) {
			if place.Mark == 0 {
				continue
			}
			access := p.Access
			if lists, access.PublishTime = append(lists, place.List), rank; model.AccessOf(place.Entry) != access {
				t.Errorf("the entry of %+v reads as %+v", access, model.AccessOf(place.Entry))
			}
		}
		if !slices.Equal(lists, want) {
			t.Errorf("%+v is in %v, want %v", p.Access, lists, want)
		}
	}
	expect(2, model.AuthorList(7), model.PinnedList(7), model.TagList("go"), model.PublicList)
	p.Space = model.MaxSpaceNum
	expect(2, model.AuthorList(7), model.PinnedList(7), model.TagList("go"), model.PublicList, model.FeedList(p.Space))
	p.TakenDown = true
	expect(2, model.AuthorList(7), model.PinnedList(7))
	p.Draft, p.Visible = true, model.Private
	expect(1, model.DraftList(7))
}

func TestOurImagesFollowThePublicURL(t *testing.T) {
	key := strings.Repeat("0f", 16)
	before, after := model.Links{PublicURL: "https://old.example"}, model.Links{PublicURL: "https://new.example"}
	for address, want := range map[string]string{
		before.File(key):                                after.File(key),
		before.File(key) + "?ticket=1":                  after.File(key),
		model.FilesPath + key:                           after.File(key),
		"https://other.example" + model.FilesPath + key: "https://other.example" + model.FilesPath + key,
		model.FilesPath + "../x":                        model.FilesPath + "../x",
	} {
		if got := after.Resolve(before.Store(address)); got != want {
			t.Errorf("%s became %s, want %s", address, got, want)
		}
	}
}
