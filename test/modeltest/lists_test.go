package modeltest

import (
	"errors"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
)

// tagSpellings has the spellings of each tag that must find each other.
func tagSpellings() [][]string {
	return [][]string{{"go", "Go", "GO"}, {"caf\u00e9", "cafe\u0301", "CAF\u00c9"}, {"缓存"}, {"a&b %_'"}}
}

// list is one of the lists of posts, as one viewer sees it.
// Sort is hot, active or empty, and is for the public feed and spaces.
type list struct{ kind, subject, sort, viewer string }

func personalKinds() []string { return []string{"mine", "drafts", "favorites", "following"} }

func (l list) path() string {
	path := "knowposts/" + map[string]string{"mine": "mine?", "drafts": "mine?status=draft&", "favorites": "favorites?", "following": "following?"}[l.kind]
	if !l.personal() {
		path += "feed?"
	}
	if l.subject != "" {
		path += l.kind + "=" + url.QueryEscape(l.subject) + "&"
	}
	if l.sort != "" {
		path += "sort=" + l.sort + "&"
	}
	return path
}

func (l list) personal() bool { return slices.Contains(personalKinds(), l.kind) }

func (l list) holds(w *world, n int) bool {
	p := w.posts[n]
	switch l.kind {
	case "mine", "drafts":
		return w.exists(n) && p.author == l.viewer && p.draft == (l.kind == "drafts")
	case "favorites":
		return w.sees(l.viewer, n) && p.reactions.has(l.viewer, "fav")
	case "space":
		return w.listed(n) && p.space() == l.subject && !w.blocked(l.viewer, p.author)
	}
	if !w.seesInFeeds(l.viewer, n) || p.draft || w.down(p) {
		return false
	}
	shared := p.is("public") || p.is("followers")
	switch l.kind {
	case "tag":
		return w.public(n) && slices.ContainsFunc(tagSpellings(), func(spellings []string) bool {
			return slices.Contains(spellings, l.subject) &&
				slices.ContainsFunc(p.fields["tags"].([]any), func(tag any) bool { return slices.Contains(spellings, tag.(string)) })
		})
	case "author":
		return shared && p.author == l.subject && !w.closed(p.space())
	case "following":
		return shared && w.following(l.viewer, p.author) || p.is("public") && w.role(l.viewer, p.space()) != ""
	}
	return w.public(n)
}

// entries are in no order.
func (l list) entries(w *world, c *chosen) (entries []entry) {
	for n, p := range w.posts {
		if !l.holds(w, n) {
			continue
		}
		e := entry{id: c.ids[n], rank: c.published[n].UnixNano()}
		switch l.kind {
		case "public", "space":
			if l.sort == "active" {
				e.rank = c.activity(p, n).UnixNano()
			} else if l.sort == "" && p.space() == l.subject {
				e.pin = p.featured
			}
		case "author", "mine":
			if p.pinned() {
				e.pin = 1
			}
		case "drafts":
			e.rank = p.drafted
		case "favorites":
			e.rank = p.reactions[reaction{l.viewer, "fav"}]
		}
		entries = append(entries, e)
	}
	return entries
}

// pageRequest asks for a page by number, or from a place that an earlier answer handed out.
type pageRequest struct {
	list
	size, page int
	// parameter is cursor or since, and token its value.
	parameter, token string
	// upward is set for what was published after head. Otherwise a cursor goes on below last.
	upward bool
	head   int64
	last   entry
	// pins are as they were when the walk began, and seen have been handed out since.
	pins map[string]int64
	seen []string
}

func (q pageRequest) path() string {
	path := q.list.path() + "size=" + strconv.Itoa(q.size)
	if q.parameter != "" {
		return path + "&" + q.parameter + "=" + url.QueryEscape(q.token)
	}
	return path + "&page=" + strconv.Itoa(q.page)
}

// remaining is the list from where the request starts, in the order in which pages use it up.
func (q pageRequest) remaining(w *world, c *chosen) []entry {
	entries := q.entries(w, c)
	if q.parameter != "" {
		for i, e := range entries {
			entries[i].pin = q.pins[e.id]
		}
		entries = slices.DeleteFunc(entries, func(e entry) bool {
			if q.sort == "hot" {
				return slices.Contains(q.seen, e.id)
			}
			return q.upward && e.rank <= q.head || !q.upward && listOrder(e, q.last) <= 0
		})
	}
	slices.SortFunc(entries, listOrder)
	if q.upward {
		slices.Reverse(entries)
	}
	return entries
}

// fit checks an answer, and returns the requests that its cursors allow if there is but one state.
func (q pageRequest) fit(answer object, states []*world, c *chosen) ([]pageRequest, error) {
	items, isList := answer["items"].([]any)
	hasMore, isFlag := answer["hasMore"].(bool)
	next, _ := answer["nextCursor"].(string)
	head, _ := answer["headCursor"].(string)
	size := min(max(q.size, 1), 50)
	if !isList || !isFlag || hasMore != (answer["nextCursor"] != nil) || (head == "") != (q.sort != "") ||
		answer["size"] != float64(size) || answer["page"] != float64(q.page) {
		return nil, errors.New("the fields around the items are wrong")
	}
	lists := each(states, func(w *world) []entry { return q.remaining(w, c) })
	if err := c.fitPosts(items, states, lists, q.viewer); err != nil {
		return nil, err
	}
	ids := idsOf(items)
	if q.upward {
		slices.Reverse(ids)
	}
	page := window{ids, max(q.page-1, 0) * size, size, hasMore}
	if q.sort == "hot" {
		// The model doesn't know the ranking, only who may be in it.
		if repeats(ids) || len(ids) > size || hasMore && len(ids) < size {
			return nil, fmt.Errorf("a page of size %d with hasMore %v holds %v", size, hasMore, ids)
		}
	} else if err := page.fit(lists); err != nil {
		return nil, err
	}
	if len(states) > 1 {
		return nil, nil
	}
	return q.onward(page, lists[0], next, head), nil
}

func (q pageRequest) onward(page window, entries []entry, next, head string) (requests []pageRequest) {
	if q.parameter == "" {
		q.head, q.pins = math.MinInt64, map[string]int64{}
		for _, e := range entries {
			q.head, q.pins[e.id] = max(q.head, e.rank), e.pin
		}
	}
	if len(page.ids) > 0 {
		if q.last = entries[page.offset+len(page.ids)-1]; q.upward {
			q.head = q.last.rank
		}
	}
	if next != "" {
		q.page, q.parameter, q.token, q.seen = 0, "cursor", next, slices.Concat(q.seen, page.ids)
		requests = append(requests, q)
	}
	if head != "" {
		requests = append(requests, pageRequest{list: q.list, size: q.size, parameter: "since", token: head, upward: true, head: q.head})
	}
	return requests
}

// people lists a user's followers, following, requests or blocks.
func (w *world) people(kind, id string) (entries []entry) {
	add := func(belongs bool, other string, rank int64) {
		if belongs && !w.suspended(other) {
			entries = append(entries, entry{id: other, rank: rank})
		}
	}
	for link, f := range w.follows {
		add(kind == "following" && link.from == id, link.to, f.ofFollower)
		add(kind == "followers" && link.to == id, link.from, f.ofFollowed)
	}
	for link, rank := range w.requests {
		add(kind == "requests" && link.to == id, link.from, rank)
	}
	for link, rank := range w.blocks {
		add(kind == "blocks" && link.from == id, link.to, rank)
	}
	return sorted(entries)
}
