package promisetest

import (
	"bytes"
	"encoding/base64"
	varint "encoding/binary"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tierfeed/tierfeed/test/apptest"
)

// everyRead makes a path of each GET in the API's description with each of the ids. The stream is
// left out, since it does not end, and is watched instead.
func everyRead(t *testing.T, ids ...string) (paths []string) {
	document, err := apptest.Description()
	must(t, err)
	wildcard := regexp.MustCompile(`\{\w+\}`)
	for path, item := range document.Paths.Map() {
		if item.Get != nil && path != "/api/v1/live" && strings.HasPrefix(path, "/api/") {
			for _, id := range ids {
				paths = append(paths, wildcard.ReplaceAllLiteralString(path, id))
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

var cursorField = regexp.MustCompile(`Cursor":"([\w-]+)"`)

// cursorHolds reports whether an id is packed in one of an answer's cursors.
func cursorHolds(body []byte, id string) bool {
	number, _ := strconv.ParseInt(id, 10, 64) // The site made the id.
	return slices.ContainsFunc(cursorField.FindAllSubmatch(body, -1), func(field [][]byte) bool {
		packed, err := base64.RawURLEncoding.DecodeString(string(field[1]))
		return err == nil && bytes.Contains(packed, varint.AppendVarint(nil, number))
	})
}

func TestAClosedSpaceIsInNoAnswerToOutsiders(t *testing.T) {
	eachSite(t, databaseServers(), func(t *testing.T, s *site) {
		s.AddNode()
		c := newCast(t, s, 0)
		author, outsider, member := c.ann, c.bob, c.cat
		space := c.admin.PutSpace("secret-space", fields{"read": "anyone", "name": "secret-name", "description": "secret-purpose"}).ID
		c.admin.PutMember(space, member.id, "member")
		outsider.Relate("follow", author.id)
		// Older posts that stay public give the lists cursors, also among the pins.
		marker := author.Create(fields{"title": "Marker", "tags": []string{"go"}, "isTop": true}).ID
		author.Create(fields{"title": "Public", "tags": []string{"go"}, "isTop": true})
		post := author.Create(fields{
			"title": "secret-title", "description": "secret-description", "content": "secret-body", "custom": fields{"a": "secret-custom"},
			"tags": []string{"go"}, "space": space, "isTop": true, "mentions": []string{outsider.id},
		})
		image := author.AddImage(post.ID)
		top := outsider.Comment(post.ID, "secret-comment")
		reply := member.Reply(top, "secret-reply")
		outsider.React("fav", post.ID)
		act(t, c.moderator, "admin/posts/"+post.ID+"/pin", nil)
		must(t, s.Writer.RankNow(t.Context()))

		paths := append(everyRead(t, post.ID, top.ID, reply.ID, space, author.id), post.ContentURL, image,
			"knowposts/batch?ids="+post.ID, "spaces?mine=true", "knowposts/"+post.ID+"/comments?around="+reply.ID, "knowposts/"+post.ID+"/comments?sort=top")
		for _, query := range []string{"", "tag=go", "author=" + author.id, "sort=hot", "sort=active", "space=" + space, "sort=hot&space=" + space, "sort=active&space=" + space} {
			paths = append(paths, "knowposts/feed?"+query, "knowposts/feed?size=1&"+query)
		}
		marks := regexp.MustCompile(fmt.Sprintf(`secret-|PNG\r|"(%s|%s|%s)"`, post.ID, top.ID, reply.ID))
		tells := func(body []byte) bool { return marks.Match(body) || cursorHolds(body, post.ID) }
		telling := func(viewer *client) []string {
			return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !tells(viewer.Unchecked().Get(path).Body) })
		}
		s.Sync()
		told := telling(outsider.client)
		if len(told) < 20 || !cursorHolds(outsider.Get("knowposts/feed").Body, post.ID) {
			t.Fatalf("while the space is open, the search finds it only in %v", told)
		}

		var streams []*apptest.Stream
		for _, n := range s.Nodes {
			watches := []string{"feed", "tag:go", "author:" + author.id, "space:" + space, "post:" + post.ID, "post:" + marker}
			streams = append(streams, c.anonymous.On(n).Watch(watches...), outsider.On(n).Watch(append(watches, "following")...))
		}

		var (
			closedAt atomic.Pointer[string]
			reads    atomic.Int64
		)
		stop := loop(6, func(i int) {
			n, viewer, position := s.Nodes[i%3], []*client{outsider.client, c.anonymous}[i%2], closedAt.Load()
			if viewer = viewer.On(n).Unchecked(); position != nil && n != s.Node {
				viewer = viewer.At(*position)
			}
			path := told[int(reads.Add(1))%len(told)]
			answer, err := viewer.Try(http.MethodGet, path, nil)
			if err != nil || answer.Status >= http.StatusInternalServerError {
				t.Errorf("GET %s failed: %v %v", path, answer, err)
			} else if position != nil && tells(answer.Body) {
				t.Errorf("after the space was closed, GET %s gives %s", path, answer.Body)
			}
		})
		defer stop()
		readOn := func() {
			enough := reads.Load() + int64(6*len(told))
			eventually(t, "the readers have looked", func() bool { return reads.Load() >= enough })
		}
		readOn()
		position := c.admin.Put("spaces/"+space, fields{"read": "members"}).Want(http.StatusOK).Position()
		closedAt.Store(&position)
		readOn()
		stop()

		s.everywhere(func(n *node) {
			equal(t, "the routes that tell an outsider", telling(outsider.On(n)), []string{})
			equal(t, "the routes that tell anyone", telling(c.anonymous.On(n)), []string{})
		})
		s.wantNotified(outsider)
		s.wantList(member.client, "following", post.ID)

		// An outsider's own data has their comment, and nobody else's text.
		own := outsider.Get("users/" + outsider.id + "/export").Want(http.StatusOK).Body
		equal(t, "the texts in an outsider's export", regexp.MustCompile(`secret-\w+`).FindAllString(string(own), -1), []string{"secret-comment"})

		for _, stream := range streams {
			equal(t, "the event at the closing", stream.Next().String(), "removed "+post.ID)
		}
		author.Edit(post.ID, fields{"title": "secret-edit"})
		member.Reply(top, "secret-answer")
		member.React("like", post.ID)
		member.Create(fields{"title": "secret-news", "tags": []string{"go"}, "space": space})
		author.Edit(marker, fields{"title": "The streams have come this far"})
		for _, stream := range streams {
			equal(t, "the next event", stream.Next().String(), "changed "+marker)
		}
		s.wantNoDrift()
		s.everywhere(func(n *node) {
			equal(t, "the author's counters", totals(outsider.On(n), author.id), apptest.UserCounts{Followers: 1, Posts: 2})
		})
	})
}
