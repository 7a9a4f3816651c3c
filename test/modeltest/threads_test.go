package modeltest

import (
	"fmt"
	"maps"
	"slices"
)

// firstReplies is how many come with a top-level comment.
const firstReplies = 3

// byAge ranks the oldest comment highest, or with the sign 1 the newest.
func (c *chosen) byAge(numbers []int, sign int64) (entries []entry) {
	for _, n := range numbers {
		entries = append(entries, entry{id: c.ids[n], rank: sign * c.published[n].UnixNano()})
	}
	return sorted(entries)
}

// comment shows a comment with only the ids of its replies, and only whether it has an editTime.
func (c *chosen) comment(w *world, viewer string, n int) object {
	m, replies := w.comments[n], c.byAge(w.replies(n), -1)
	first := []string{}
	for _, e := range replies[:min(len(replies), firstReplies)] {
		first = append(first, e.id)
	}
	shown := object{
		"id": c.ids[n], "postId": c.ids[m.post], "rootId": nullIfEmpty(c.ids[m.root]), "replyTo": nullIfEmpty(c.ids[m.replyTo]),
		"content": "", "custom": object{}, "authorId": nil, "authorNickname": nil, "authorAvatar": nil,
		"createTime": c.published[n], "editTime": false, "replyCount": float64(len(replies)), "replies": first,
	}
	switch {
	case !m.live():
		shown["status"] = "deleted"
		maps.Copy(shown, w.showReactions(nil, viewer))
		return shown
	case w.hides(viewer, m):
		shown["status"] = "hidden"
	default:
		author := w.users[m.author].profile
		maps.Copy(shown, m.fields)
		shown["status"], shown["editTime"] = "published", m.edited
		shown["authorId"], shown["authorNickname"], shown["authorAvatar"] = m.author, author["nickname"], c.address(author["avatar"])
	}
	maps.Copy(shown, w.showReactions(m.reactions, viewer))
	return shown
}

// fitComment checks a comment against its versions, and its replies against theirs.
func (c *chosen) fitComment(item any, versions []object, during []*world, viewer string) error {
	got, _ := item.(object)
	replies, isList := got["replies"].([]any)
	if !isList {
		return fmt.Errorf("replies is %v", got["replies"])
	}
	got = maps.Clone(got)
	got["replies"], got["editTime"] = idsOf(replies), got["editTime"] != nil
	if err := fitObject(got, versions); err != nil {
		return err
	}
	for i, id := range idsOf(replies) {
		if err := c.fitComment(replies[i], c.commentVersions(during, viewer, c.commentNumbers[id]), during, viewer); err != nil {
			return err
		}
	}
	return nil
}

func (c *chosen) commentVersions(states []*world, viewer string, n int) (versions []object) {
	for _, w := range states {
		if w.comments[n] != nil {
			versions = append(versions, c.comment(w, viewer, n))
		}
	}
	return versions
}

func (c *chosen) commentListing(r read, size int, entries func(*world) []entry) read {
	r.comments = true
	return listing{read: r, size: size, entries: entries, fitItem: func(item any, id string, _, during []*world) error {
		return c.fitComment(item, c.commentVersions(during, r.viewer, c.commentNumbers[id]), during, r.viewer)
	}}.first()
}

// readThread takes the sort old or new.
func (c *chosen) readThread(viewer string, post int, sort string, size int) read {
	return c.commentListing(read{
		kind: "thread", viewer: viewer, path: "knowposts/" + c.id(post) + "/comments?sort=" + sort + "&",
		expect: func(w *world) int { return foundIf(w.sees(viewer, post)) },
	}, size, func(w *world) []entry {
		return c.byAge(slices.DeleteFunc(slices.Collect(maps.Keys(w.comments)), func(n int) bool {
			return w.comments[n].post != post || w.comments[n].root != 0 || !w.inThread(n)
		}), map[string]int64{"old": -1, "new": 1}[sort])
	})
}

// readsTakedown reports whether a viewer is told why a comment was taken down.
func (w *world) readsTakedown(viewer string, n int) bool {
	m := w.comments[n]
	return m != nil && m.takedown != nil && (viewer == m.author || w.moderatesPost(viewer, m.post))
}

func (w *world) readsComment(viewer string, t target) bool {
	return w.sees(viewer, t.post) && (w.inThread(t.comment) || w.readsTakedown(viewer, t.comment))
}

func (c *chosen) readReplies(viewer string, t target, size int) read {
	return c.commentListing(read{
		kind: "replies", viewer: viewer, path: "comments/" + c.id(t.comment) + "/replies?",
		expect: func(w *world) int { return foundIf(w.sees(viewer, t.post) && w.inThread(t.comment)) },
	}, size, func(w *world) []entry { return c.byAge(w.replies(t.comment), -1) })
}

func (c *chosen) readComment(viewer string, t target) read {
	return read{
		kind: "comment", viewer: viewer, path: "comments/" + c.id(t.comment), comments: true,
		expect: func(w *world) int { return foundIf(w.readsComment(viewer, t)) },
		fit: func(got *reply, states []*world) error {
			return c.fitComment(got.json, each(states, func(w *world) object {
				shown := c.comment(w, viewer, t.comment)
				if w.readsTakedown(viewer, t.comment) {
					shown["takedownReason"] = w.comments[t.comment].takedown
				}
				return shown
			}), got.during, viewer)
		},
	}
}
