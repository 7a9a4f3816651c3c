package upgradetest

import (
	"net/http"
	"slices"
	"strings"
)

// amend changes the recorded answers that this release is meant to change. Both changes are about
// posts for followers, which dee could read, as she follows their authors.
func (s *site) amend(recorded map[question]answer) {
	batch := "knowposts/batch?ids=" + strings.Join(s.posts, ",")
	bodyOf := func(q question) map[string]any { return recorded[q]["body"].(map[string]any) }
	for author, id := range s.forFollowers {
		detail, counter := "knowposts/detail/"+id, "counter/knowpost/"+id
		seen := bodyOf(question{"dee", batch})["items"].([]any)
		item := seen[slices.IndexFunc(seen, func(item any) bool { return idOf(item) == id })]

		// An author's page shows them to those who may see them. Each is the oldest post there.
		for q := range recorded {
			if strings.Contains(q.path, "author="+author) && !strings.Contains(q.path, "since=") && recorded[question{q.viewer, detail}]["status"] == http.StatusOK {
				appendToLastPage(bodyOf(q), item)
			}
		}
		// An admin reads them by id.
		for _, path := range []string{detail, counter} {
			recorded[question{"admin", path}] = recorded[question{"dee", path}]
		}
		admins := bodyOf(question{"admin", batch})
		admins["items"] = slices.SortedFunc(slices.Values(append(admins["items"].([]any), item)), func(a, b any) int {
			return slices.Index(s.posts, idOf(a)) - slices.Index(s.posts, idOf(b))
		})
	}
}

func idOf(item any) string { return item.(map[string]any)["id"].(string) }

func appendToLastPage(page map[string]any, item any) {
	if page["hasMore"] == true {
		return
	}
	if items := page["items"].([]any); len(items) < int(page["size"].(float64)) {
		page["items"] = append(items, item)
	} else {
		page["hasMore"], page["nextCursor"] = true, true
	}
}
