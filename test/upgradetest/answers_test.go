package upgradetest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tierfeed/tierfeed/test/apptest"
)

// A question is a read by one of the site's viewers.
type question struct{ viewer, path string }

func (q question) byCursor() bool {
	return strings.Contains(q.path, "cursor=") || strings.Contains(q.path, "since=")
}

// An answer is decoded JSON, with the bodies and images that it leads to in place of their addresses.
type answer = map[string]any

// record reads everything as every viewer, and follows the cursors that it is given.
func (s *site) record(old node) map[question]answer {
	paths := []string{"auth/me", "knowposts/batch?ids=" + strings.Join(s.posts, ",")}
	lists := []string{"admin/reports?size=2", "relation/followers?userId=ann&limit=2", "relation/following?userId=ann&limit=2"}
	for _, list := range []string{"feed?", "feed?tag=cache&", "feed?tag=sql&", "feed?author=ann&", "mine?", "mine?status=draft&", "favorites?", "following?"} {
		paths, lists = append(paths, "knowposts/"+list+"size=50", "knowposts/"+list+"size=2&page=2"), append(lists, "knowposts/"+list+"size=4")
	}
	for _, id := range s.users {
		id = url.QueryEscape(id)
		paths = append(paths, "knowposts/feed?author="+id, "relation/status?toUserId="+id,
			"relation/counter?userId="+id, "relation/following?userId="+id, "relation/followers?userId="+id)
	}
	for _, id := range s.posts {
		paths = append(paths, "knowposts/detail/"+id, "counter/knowpost/"+id)
	}

	answers := map[question]answer{}
	for _, viewer := range []string{"a visitor", "admin", "ann", "Cy", "dee", "rude", "gone", "going", "back", "back again", "a@example.com"} {
		asked := paths
		if s.as(old, viewer).Get("knowposts/feed").Status != http.StatusOK {
			asked = paths[:2] // An erased user's token is refused everywhere alike.
		}
		for _, path := range asked {
			answers[question{viewer, path}] = s.ask(old, question{viewer, path})
		}
		for _, list := range append(lists, "knowposts/feed?sort=hot&size=2") {
			for path := list; path != ""; {
				// The hot feed's first page changes with the clock, but a walk keeps its ranking.
				if q := (question{viewer, path}); q.byCursor() || !strings.Contains(path, "hot") {
					answers[q] = s.ask(old, q)
				}
				response := s.as(old, viewer).Get(path)
				var page apptest.Page
				if json.Unmarshal(response.Body, &page) != nil {
					page.NextCursor = response.Header.Get("Tierfeed-Next-Cursor")
				}
				if path = ""; page.NextCursor != "" {
					path = list + "&cursor=" + url.QueryEscape(page.NextCursor)
				}
				if page.HeadCursor != "" {
					q := question{viewer, list + "&since=" + url.QueryEscape(page.HeadCursor)}
					answers[q] = s.ask(old, q)
				}
			}
		}
	}
	for _, kind := range []string{"reports", "followers", "following", "hot", "favorites", "mine", "tag="} {
		found := false
		for q, a := range answers {
			found = found || q.byCursor() && strings.Contains(q.path, kind) && a["status"] == http.StatusOK
		}
		if !found {
			old.t.Errorf("no cursor of %s was given", kind)
		}
	}
	return answers
}

func (s *site) as(n node, viewer string) *client {
	if token := s.tokens[viewer]; token != "" {
		return n.anonymous.WithToken(token)
	}
	return n.anonymous
}

var signature = regexp.MustCompile(`(/api/v1/files/\w+)\?[^"]*`)

func (s *site) ask(n node, q question) answer {
	response := s.as(n, q.viewer).Get(q.path)
	var body any
	check(n.t, json.Unmarshal(signature.ReplaceAll(response.Body, []byte("$1")), &body))
	if object, ok := body.(map[string]any); ok {
		// A message may be worded anew, and a cursor spelt anew.
		delete(object, "message")
		for _, cursor := range []string{"nextCursor", "headCursor"} {
			object[cursor] = object[cursor] != nil
		}
		if object["contentUrl"] != nil {
			detail := apptest.As[apptest.Detail](response)
			object["contentUrl"] = string(n.anonymous.Get(detail.ContentURL).Want(http.StatusOK).Body)
			for _, address := range append(detail.Images, detail.AuthorAvatar) {
				if !strings.HasPrefix(address, "/") {
					continue
				}
				if image := n.anonymous.Get(address); image.Status == http.StatusOK {
					object[signature.ReplaceAllString(address, "$1")] = string(image.Body)
				}
			}
		}
	}
	return answer{"status": response.Status, "body": body}
}

// wantAnswers asks a node the recorded questions. Its answers may have more fields.
func (s *site) wantAnswers(t *testing.T, n node, recorded map[question]answer, cursors bool) {
	t.Helper()
	differences := 0
	for q, want := range recorded {
		if q.byCursor() && !cursors {
			continue
		}
		if difference := differ("", s.ask(n, q), want); difference != "" {
			t.Errorf("%s as %s: %s", q.path, q.viewer, difference)
			if differences++; differences == 10 {
				t.FailNow()
			}
		}
	}
	s.wantNewLists(t, n)
	// The first release matched only the first of these, and the fourth by its first tag.
	if got := n.anonymous.List("feed?tag=go").IDs(); fmt.Sprint(got) != fmt.Sprint(reversed(s.oddTags)) {
		t.Errorf("the tag go has %v, want %v", got, reversed(s.oddTags))
	}
}

func reversed(ids []string) []string {
	ids = slices.Clone(ids)
	slices.Reverse(ids)
	return ids
}

// differ describes the first place where got lacks what want has.
func differ(at string, got, want any) string {
	switch want := want.(type) {
	case map[string]any:
		if got, ok := got.(map[string]any); ok {
			for name, value := range want {
				if _, has := got[name]; !has {
					return at + " lacks " + name
				}
				if difference := differ(at+"."+name, got[name], value); difference != "" {
					return difference
				}
			}
			return ""
		}
	case []any:
		if got, ok := got.([]any); ok && len(got) == len(want) {
			for i := range want {
				if difference := differ(fmt.Sprintf("%s[%d]", at, i), got[i], want[i]); difference != "" {
					return difference
				}
			}
			return ""
		}
	default:
		if got == want {
			return ""
		}
	}
	return fmt.Sprintf("%s is %.600s, and was %.600s", at, fmt.Sprint(got), fmt.Sprint(want))
}
