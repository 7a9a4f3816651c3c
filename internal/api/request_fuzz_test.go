package api_test

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/tierfeed/tierfeed/internal/app"
	"github.com/tierfeed/tierfeed/internal/write"
	"github.com/tierfeed/tierfeed/test/apptest"
)

// hiddenText is in all that ann may not read.
const hiddenText = "not for ann"

// fuzzSite has at least two items in each of its lists.
type fuzzSite struct {
	*apptest.Site
	post, comment string
	lists         []fuzzList
}

type fuzzList struct {
	reader *apptest.Client
	// path ends in ? or &.
	path string
}

type anyPage struct {
	Items      []json.RawMessage
	NextCursor string
}

func newFuzzSite(f *testing.F) *fuzzSite {
	s := &fuzzSite{Site: apptest.New(f, apptest.Options{Configure: func(c *app.Config) { c.Reactions = "like|down,🎉" }})}
	ann, admin := s.User("ann"), s.Admin()
	admin.PutSpace("open", fields{"read": "anyone"})
	admin.PutSpace("other", fields{"read": "anyone"})
	admin.PutSpace("club", fields{"read": "members"})
	s.post = ann.Publish("Open").ID
	root := ann.Comment(s.post, "Root")
	s.comment = root.ID
	for _, id := range []string{"bob", "cy"} {
		user := s.User(id)
		user.React("like", s.post).Want(200)
		user.Relate("follow", "ann").Want(200)
		user.Reply(root, "Reply")
		admin.PutMember("open", id, "member")
		admin.PutMember("club", id, "member")
		user.Comment(user.Create(fields{"title": "In a space", "space": "open"}).ID, "Active")
		user.CreateComment(user.Create(fields{"title": hiddenText, "space": "club"}).ID, fields{"content": hiddenText, "mentions": []string{"ann"}})
		liked, rude := user.Comment(s.post, "Liked"), user.Comment(s.post, hiddenText)
		ann.Post("action/like", apptest.CommentEntity(liked.ID)).Want(200)
		ann.Post("comments/"+liked.ID+"/report", fields{"reason": "Dull"}).Want(204)
		admin.Post("admin/comments/"+rude.ID+"/takedown", nil).Want(204)
		admin.Suspend("rude-"+id, true)
		ann.Relate("block", s.User("blocked-"+id).Me().ID).Want(200)
	}
	if err := s.Writer.RankNow(f.Context()); err != nil {
		f.Fatal(err)
	}
	thread := "knowposts/" + s.post + "/comments?"
	for _, path := range []string{
		thread, thread + "sort=new&", thread + "sort=top&", "comments/" + s.comment + "/replies?", "knowposts/" + s.post + "/likes?",
		"notifications?", "relation/blocks?", "spaces?", "spaces/open/members?",
		"knowposts/feed?space=open&", "knowposts/feed?sort=active&", "knowposts/feed?space=open&sort=hot&",
	} {
		s.lists = append(s.lists, fuzzList{ann.Unchecked(), path})
	}
	for _, path := range []string{"admin/cases?", "admin/reports?", "admin/takedowns?", "admin/audit?", "admin/users?suspended=true&"} {
		s.lists = append(s.lists, fuzzList{admin.Unchecked(), path})
	}
	return s
}

// wantPageOrRefusal fails on an answer that is a fault, repeats an item or shows hidden text.
func (l fuzzList) wantPageOrRefusal(t *testing.T, query string) (page anyPage) {
	answer := l.reader.For(t).Get(l.path + query)
	if answer.Status != http.StatusOK {
		wantRefusal(t, answer)
		return page
	}
	page = apptest.As[anyPage](answer)
	seen := map[string]bool{}
	for _, item := range page.Items {
		seen[string(item)] = true
	}
	leaks := !strings.HasPrefix(l.path, "admin/") && bytes.Contains(answer.Body, []byte(hiddenText))
	if leaks || len(seen) != len(page.Items) {
		t.Fatalf("%s%s gave %s", l.path, query, answer.Body)
	}
	return page
}

func wantRefusal(t *testing.T, answer *apptest.Response) {
	if answer.Status/100 != 4 || apptest.As[apptest.Problem](answer).Reason == "" {
		t.Fatalf("status %d: %s", answer.Status, answer.Body)
	}
}

// FuzzListQuery sends any query to each list.
func FuzzListQuery(f *testing.F) {
	site := newFuzzSite(f)
	for list := range site.lists {
		for _, query := range []string{"size=1&page=2", "around=" + site.comment, "space=club&status=closed&userId=bob&mine=true", "cursor=x&size=-9e9", "tag=%00&since=%ff"} {
			f.Add(uint8(list), query)
		}
	}
	f.Fuzz(func(t *testing.T, list uint8, query string) {
		// A request's line has no room for spaces and control characters.
		escaped := strings.NewReplacer("%26", "&", "%3D", "=", "%25", "%").Replace(url.QueryEscape(query))
		site.lists[int(list)%len(site.lists)].wantPageOrRefusal(t, escaped[:min(len(escaped), 2000)])
	})
}

// FuzzListCursor changes the numbers in each list's cursor, and mends the checksum, which is no
// secret. Whatever walk that begins must end.
func FuzzListCursor(f *testing.F) {
	site := newFuzzSite(f)
	var listSums []uint32
	for i, list := range site.lists {
		raw, err := base64.RawURLEncoding.DecodeString(apptest.As[anyPage](list.reader.Get(list.path + "size=1").Want(200)).NextCursor)
		if err != nil || len(raw) <= crc32.Size {
			f.Fatalf("%s gave no cursor: %v", list.path, err)
		}
		numbers, sum := raw[:len(raw)-crc32.Size], binary.BigEndian.Uint32(raw[len(raw)-crc32.Size:])
		listSums = append(listSums, checksumBefore(numbers, sum))
		f.Add(uint8(i), numbers)
		f.Add(uint8(i), append([]byte{numbers[0]}, bytes.Repeat(binary.AppendVarint(nil, -1<<63), 5)...))
		f.Add(uint8(i), append(append([]byte{numbers[0]}, bytes.Repeat(binary.AppendVarint(nil, 1<<63-1), 5)...), 0))
		f.Add(uint8(i), append(append([]byte{numbers[0]}, bytes.Repeat(binary.AppendVarint(nil, -1<<63), 5)...), 0))
	}
	f.Fuzz(func(t *testing.T, list uint8, numbers []byte) {
		i := int(list) % len(site.lists)
		numbers = slices.Clone(numbers[:min(len(numbers), 1000)])
		cursor := base64.RawURLEncoding.EncodeToString(binary.BigEndian.AppendUint32(numbers, crc32.Update(listSums[i], crc32.IEEETable, numbers)))
		for pages := 0; cursor != ""; pages++ {
			if pages == 100 {
				t.Fatalf("the walk of %s does not end", site.lists[i].path)
			}
			cursor = site.lists[i].wantPageOrRefusal(t, "size=3&cursor="+cursor).NextCursor
		}
	})
}

// checksumBefore runs a CRC-32 backwards over its last bytes.
func checksumBefore(last []byte, sum uint32) uint32 {
	sum = ^sum
	for _, b := range slices.Backward(last) {
		for range 8 {
			if sum>>31 == 1 {
				sum = (sum^crc32.IEEE)<<1 | 1
			} else {
				sum <<= 1
			}
		}
		sum ^= uint32(b)
	}
	return ^sum
}

// FuzzWriteBody sends any body to the routes for comments, reactions, spaces and moderation. A write
// that is accepted must leave exact counts, and answers that agree with /openapi.json.
func FuzzWriteBody(f *testing.F) {
	site := newFuzzSite(f)
	ann, admin := site.User("ann"), site.Admin()
	writes := []struct {
		writer                   *apptest.Client
		method, path, body, read string
	}{
		{ann, "POST", "knowposts/" + site.post + "/comments", `{"content":"Hi","replyTo":"` + site.comment + `","mentions":["bob","nobody"],"custom":{"a":[1]}}`, "knowposts/" + site.post + "/comments?sort=new&size=1"},
		{ann, "PATCH", "comments/" + site.comment, `{"content":"\u5b57","mentions":["cy","cy"],"custom":null}`, "comments/" + site.comment},
		{ann, "PATCH", "knowposts/" + site.post, `{"space":"open","locked":false,"mentions":["bob"]}`, "knowposts/detail/" + site.post},
		{ann, "POST", "action/react", `{"entityType":"comment","entityId":` + site.comment + `,"kind":"🎉"}`, "comments/" + site.comment},
		{ann, "POST", "notifications/read", `{"upTo":"` + apptest.As[apptest.Page](ann.Get("notifications")).HeadCursor + `"}`, "notifications/unread"},
		{ann, "POST", "comments/" + site.comment + "/report", `{"reason":"Dull"}`, "comments/" + site.comment},
		{admin, "PUT", "spaces/other", `{"name":"Other","description":"d","read":"members","write":"moderators","custom":{"a":"b"}}`, "spaces/other"},
		{admin, "PUT", "spaces/other/members/bob", `{"role":"moderator"}`, "spaces/other/members"},
		{admin, "PUT", "admin/users/dee", `{"nickname":"Dee","tagJson":"[\"a\"]","suspended":true,"reason":"r"}`, "admin/users/dee"},
	}
	for i, w := range writes {
		for _, body := range []string{w.body, w.body[:len(w.body)/2], "null", `{"content":"\ud800","mentions":[1]}`} {
			f.Add(uint8(i), body)
		}
	}
	f.Fuzz(func(t *testing.T, route uint8, body string) {
		w := writes[int(route)%len(writes)]
		answer := w.writer.For(t).Unchecked().Do(w.method, w.path, body[:min(len(body), 32<<10)])
		if answer.Status/100 != 2 {
			wantRefusal(t, answer)
			return
		}
		w.writer.For(t).Get(w.read).Want(200)
		if _, err := write.Check(t.Context(), site.Store, false, func(drift write.Drift) { t.Error(drift) }); err != nil {
			t.Fatal(err)
		}
	})
}
