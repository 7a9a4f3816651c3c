package modeltest

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// focus is what a write bears on, and someone whom it may concern.
type focus struct {
	post                     int
	user, tag, space, viewer string
}

func (d *dice) focus(about *write) focus {
	w, f := d.world, focus{post: about.post, user: about.user, space: about.space, tag: d.tag()}
	if !w.exists(f.post) {
		f.user = cmp.Or(f.user, about.actor)
		f.post = d.post(func(p *post) bool {
			if f.space != "" {
				return p.space() == f.space
			}
			return p.author == f.user || p.author == about.actor && p.is("followers")
		})
		if d.ids[about.post] != "" && d.oneIn(4) {
			f.post = about.post
		}
	}
	if p := w.posts[f.post]; w.exists(f.post) {
		f.user, f.space = cmp.Or(f.user, p.author), cmp.Or(f.space, p.space())
		if tags := p.fields["tags"].([]any); len(tags) > 0 && !strings.HasPrefix(tags[0].(string), "tag") && !d.oneIn(3) {
			f.tag = tags[0].(string)
		}
	}
	f.user, f.space = cmp.Or(f.user, d.other()), cmp.Or(f.space, d.space())
	f.viewer = pick(d, about.actor, f.user, d.anyone(), d.someone(func(id string) bool { return w.following(id, f.user) || w.role(id, f.space) != "" }))
	if w.users[f.viewer] == nil {
		f.viewer = anonymous
	}
	return f
}

// read looks at something that a write bears on.
func (d *dice) read(about *write) read {
	f := d.focus(about)
	switch {
	case about.comment != 0 && !d.oneIn(3):
		return d.readAboutComment(f.viewer, about.target)
	case about.space != "" && d.oneIn(2):
		return d.readAboutSpace(f)
	case (strings.HasPrefix(about.kind, "report") || about.kind == "dismiss") && d.oneIn(2):
		return d.anyReports()
	}
	switch d.IntN(26) {
	case 0, 1, 2:
		return d.readDetail(f.viewer, f.post)
	case 3:
		return pick(d, d.readCounter(f.viewer, f.post), d.readLikers(pick(d, f.viewer, f.user), f.post))
	case 4, 5:
		return d.readBatch(f.viewer, []int{d.post(anyPost), f.post, d.post(anyPost), d.post(anyPost)})
	case 6:
		return readUserCounter(f.viewer, f.user)
	case 7:
		return pick(d, readRelation(f.viewer, f.user), readRelation(f.viewer, cmp.Or(about.actor, admin)), d.readMe(f.viewer))
	case 8:
		return d.readPeople(f.viewer, pick(d, "following", "followers"), pick(d, f.user, d.other()), 1+d.IntN(4), d.IntN(2))
	case 9:
		return d.readRelations(f.viewer, pick(d, "requests", "blocks"), 1+d.IntN(3))
	case 10:
		if numbers := slices.Sorted(maps.Keys(d.world.images)); len(numbers) > 0 && d.oneIn(2) {
			return d.readImage(pick(d, numbers...))
		}
		return d.anyReports()
	case 11, 12:
		return d.readAboutComment(f.viewer, d.comment(func(c *comment) bool { return c.post == f.post || c.author == f.user }))
	case 13:
		return d.readAboutSpace(f)
	}
	l := list{kind: pick(d, append(personalKinds(), "public", "public", "tag", "author", "space", "space")...), viewer: f.viewer}
	if l.subject = map[string]string{"tag": f.tag, "author": f.user, "space": f.space}[l.kind]; l.kind == "public" || l.kind == "space" {
		l.sort = pick(d, "", "", "active", "active", "hot")
	}
	size := pick(d, 0, 2, 3, 3, 5, 5, 11)
	return d.readPage(pageRequest{list: l, size: size, page: d.pageOf(l, f.post, max(size, 1))})
}

func (d *dice) anyReports() read {
	return d.readReports(pick(d, admin, admin, moderator, anonymous), pick(d, "open", "open", "closed"), 1+d.IntN(3), 1+d.IntN(2))
}

func (d *dice) readAboutComment(viewer string, t target) read {
	c := d.world.comments[t.comment]
	if c == nil && (d.ids[t.comment] == "" || d.oneIn(2)) || d.oneIn(2) {
		return d.readThread(viewer, t.post, pick(d, "old", "new"), pick(d, 1, 2, 3, 20))
	}
	if d.oneIn(2) {
		return d.readComment(viewer, t)
	}
	if c != nil {
		t.comment = cmp.Or(c.root, t.comment)
	}
	return d.readReplies(viewer, t, pick(d, 1, 2, 20))
}

func (d *dice) readAboutSpace(f focus) read {
	return pick(d, readSpace(f.viewer, f.space), readSpaces(f.viewer, d.oneIn(2), 1+d.IntN(3)), d.readMembers(f.viewer, f.space, 1+d.IntN(4)))
}

// pageOf picks the first page, the one that holds a post, or any up to just past the end.
func (d *dice) pageOf(l list, n, size int) int {
	entries := pageRequest{list: l}.remaining(d.world, d.chosen)
	place := max(slices.IndexFunc(entries, func(e entry) bool { return e.id == d.ids[n] }), 0)
	return 1 + pick(d, 0, place, place, d.IntN(len(entries)+size))/size
}
