package modeltest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
)

// listing is a list of anything but posts, which is paged by cursor alone.
type listing struct {
	// read lacks its fit, and its path ends ready for one more parameter.
	read
	size int
	// entries are in no order.
	entries func(w *world) []entry
	// fitItem checks one item against the states whose list holds it.
	fitItem func(item any, id string, holding, during []*world) error
}

// from reads the page after the entry last, or with no cursor the first.
func (l listing) from(cursor string, last entry) read {
	r := l.read
	if r.path += fmt.Sprint("size=", l.size); cursor != "" {
		r.kind, r.path = r.kind+" by cursor", r.path+"&cursor="+url.QueryEscape(cursor)
	}
	r.fit = func(got *reply, states []*world) error {
		answer, _ := got.json.(object)
		items, isList := answer["items"].([]any)
		next, hasMore := answer["nextCursor"].(string)
		if !isList || hasMore && next == "" {
			return errors.New("the fields around the items are wrong")
		}
		lists := each(states, func(w *world) []entry {
			return slices.DeleteFunc(sorted(l.entries(w)), func(e entry) bool { return cursor != "" && listOrder(e, last) <= 0 })
		})
		ids := idsOf(items)
		if err := (window{ids, 0, l.size, hasMore}).fit(lists); err != nil {
			return err
		}
		for i, id := range ids {
			if err := l.fitItem(items[i], id, holding(states, lists, id), got.during); err != nil {
				return err
			}
		}
		if hasMore && len(states) == 1 {
			got.leadsTo = []read{l.from(next, lists[0][len(ids)-1])}
		}
		return nil
	}
	return r
}

func (l listing) first() read { return l.from("", entry{}) }

func shownAs(view func(w *world, id string) object) func(any, string, []*world, []*world) error {
	return func(item any, id string, holding, _ []*world) error {
		return fitObject(item, each(holding, func(w *world) object { return view(w, id) }))
	}
}

// readRelations lists the viewer's blocks or requests.
func (c *chosen) readRelations(viewer, kind string, size int) read {
	return listing{
		read: read{kind: kind, viewer: viewer, path: "relation/" + kind + "?", signedIn: true}, size: size,
		entries: func(w *world) []entry { return w.people(kind, viewer) },
		fitItem: shownAs(func(w *world, id string) object { return c.profile(profileOf{id: id, user: w.users[id]}) }),
	}.first()
}

func (w *world) showSpace(viewer, id string) object {
	shown := maps.Clone(w.spaces[id].fields)
	posts := 0.0
	for _, p := range w.posts {
		if p.space() == id && !p.draft && p.is("public") && p.takedown == nil {
			posts++
		}
	}
	shown["id"], shown["myRole"] = id, nullIfEmpty(w.role(viewer, id))
	if shown["myRole"] != nil && w.suspended(viewer) {
		// A suspended moderator has no powers to be told of.
		shown["myRole"] = "member"
	}
	shown["memberCount"], shown["postCount"] = float64(len(w.spaces[id].members)), posts
	return shown
}

func spacePath(id string) string { return "spaces/" + url.PathEscape(id) }

func readSpace(viewer, id string) read {
	return read{
		kind: "space", viewer: viewer, path: spacePath(id),
		expect: func(w *world) int { return foundIf(w.readsSpace(viewer, id)) },
		fit:    fitsView(func(w *world) object { return w.showSpace(viewer, id) }),
	}
}

func readSpaces(viewer string, mine bool, size int) read {
	return listing{
		read: read{kind: "spaces", viewer: viewer, path: fmt.Sprintf("spaces?mine=%t&", mine), signedIn: mine}, size: size,
		entries: func(w *world) (entries []entry) {
			for id, s := range w.spaces {
				if m, joined := s.members[viewer]; mine && joined {
					entries = append(entries, entry{id: id, rank: m.ofUser})
				} else if !mine && w.readsSpace(viewer, id) {
					entries = append(entries, entry{id: id, rank: -s.made})
				}
			}
			return entries
		},
		fitItem: shownAs(func(w *world, id string) object { return w.showSpace(viewer, id) }),
	}.first()
}

func (c *chosen) readMembers(viewer, space string, size int) read {
	return listing{
		read: read{
			kind: "members", viewer: viewer, path: spacePath(space) + "/members?",
			expect: func(w *world) int { return foundIf(w.readsSpace(viewer, space)) },
		},
		size: size,
		entries: func(w *world) (entries []entry) {
			for id, m := range w.spaces[space].members {
				if !w.suspended(id) {
					entries = append(entries, entry{id: id, rank: m.ofSpace})
				}
			}
			return entries
		},
		fitItem: shownAs(func(w *world, id string) object {
			return c.profile(profileOf{id, w.users[id], object{"role": w.role(id, space)}})
		}),
	}.first()
}

// readLikers asks for them all, since the model does not order likes.
func (c *chosen) readLikers(viewer string, n int) read {
	return read{
		kind: "likers", viewer: viewer, path: "knowposts/" + c.id(n) + "/likes?size=50", signedIn: true,
		expect: func(w *world) int {
			if !w.sees(viewer, n) {
				return http.StatusNotFound
			}
			return cmp.Or(statusIf(viewer != w.posts[n].author && !w.moderatesPost(viewer, n), http.StatusForbidden), http.StatusOK)
		},
		fit: func(got *reply, states []*world) error {
			answer, _ := got.json.(object)
			items, _ := answer["items"].([]any)
			return window{slices.Sorted(slices.Values(idsOf(items))), 0, 50, false}.fit(each(states, func(w *world) (entries []entry) {
				for _, id := range slices.Sorted(maps.Keys(w.users)) {
					if w.posts[n].reactions.has(id, "like") && !w.suspended(id) {
						entries = append(entries, entry{id: id})
					}
				}
				return entries
			}))
		},
	}
}
