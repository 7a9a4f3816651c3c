package modeltest

import (
	"cmp"
	"net/http"
)

func isAdmin(id string) bool { return id == admin || id == service }

// moderates reports whether a user has a moderator's powers in a space, or with "" over the whole site.
func (w *world) moderates(id, space string) bool {
	return isAdmin(id) || (id == moderator || w.role(id, space) == "moderator") && !w.suspended(id)
}

func (w *world) moderatesPost(id string, n int) bool {
	return w.moderates(id, "") || w.exists(n) && w.moderates(id, w.posts[n].space())
}

// admits reports whether a post's own state and its space let someone see it, were there no block.
func (w *world) admits(viewer string, n int) bool {
	if !w.exists(n) {
		return false
	}
	p := w.posts[n]
	switch {
	case viewer == p.author:
		return true
	case p.draft || p.is("private") || w.down(p) || w.closed(p.space()) && w.role(viewer, p.space()) == "":
		return false
	}
	return !p.is("followers") || w.opens(viewer, n) || w.blocked(viewer, p.author) && p.readBeforeBlock[viewer]
}

// opens reports whether someone's follow would open a post, were it for followers.
func (w *world) opens(viewer string, n int) bool {
	return w.posts[n].audience[viewer] || w.follows[pair{viewer, w.posts[n].author}].approved
}

// seesInFeeds is sight with no help from a role.
func (w *world) seesInFeeds(viewer string, n int) bool {
	return w.admits(viewer, n) && !w.blocked(viewer, w.posts[n].author)
}

// seesToWrite is the sight that a write has.
func (w *world) seesToWrite(actor string, n int) bool {
	return w.seesInFeeds(actor, n) || w.exists(n) && w.moderatesPost(actor, n) && !w.posts[n].draft && !w.posts[n].is("private")
}

// sees is the sight of a read by id.
func (w *world) sees(viewer string, n int) bool {
	return w.seesToWrite(viewer, n) || viewer == service && w.exists(n)
}

// imagesOpen reports whether a post's images are served at their plain addresses.
func (w *world) imagesOpen(n int) bool {
	return w.sees(anonymous, n) || w.exists(n) && w.posts[n].draft && !w.down(w.posts[n])
}

// listed reports whether a post belongs in its space's feed.
func (w *world) listed(n int) bool {
	return w.exists(n) && !w.posts[n].draft && w.posts[n].is("public") && !w.down(w.posts[n])
}

// public reports whether a post belongs in the public feed.
func (w *world) public(n int) bool { return w.listed(n) && !w.closed(w.posts[n].space()) }

func (w *world) readsSpace(viewer, space string) bool {
	return w.spaces[space] != nil && (!w.closed(space) || w.role(viewer, space) != "" || w.moderates(viewer, ""))
}

// hides reports whether a live comment is shown without its text and author.
func (w *world) hides(viewer string, c *comment) bool {
	return w.suspended(c.author) || w.blocked(viewer, c.author) && !w.moderatesPost(viewer, c.post)
}

// refusesToken gives the status for a token that is absent or no longer good, else 0.
func (w *world) refusesToken(id string, needed bool) int {
	if id == anonymous && needed || w.users[id] != nil && w.users[id].erased {
		return http.StatusUnauthorized
	}
	return 0
}

// refusesModerator gives the status for someone who does not moderate the site, else 0.
func (w *world) refusesModerator(id string) int {
	if w.moderates(id, "") {
		return 0
	}
	return cmp.Or(w.refusesToken(id, true), http.StatusForbidden)
}

// refusesWriter gives the status for someone who may not write, else 0.
func (w *world) refusesWriter(id string) int {
	if w.suspended(id) {
		return http.StatusForbidden
	}
	return w.refusesToken(id, true)
}

// refusesChange gives the status for someone who may not change a post, else 0.
func (w *world) refusesChange(id string, n int) int {
	switch {
	case !w.seesToWrite(id, n):
		return http.StatusNotFound
	case w.posts[n].author != id:
		return http.StatusForbidden
	}
	return 0
}

// refusesPosting gives the status for someone who may not put a post in a space, else 0.
func (w *world) refusesPosting(id, space string) int {
	switch {
	case space == "":
		return 0
	case !w.readsSpace(id, space):
		return http.StatusBadRequest
	}
	write := w.spaces[space].fields["write"]
	return statusIf(write != "anyone" && !w.moderates(id, space) && (write != "members" || w.role(id, space) == ""), http.StatusForbidden)
}

// refusesFields gives the status if post n may not become p, else 0. Only drafts may lack a title,
// and their pins don't count.
func (w *world) refusesFields(n int, p *post) int {
	pins := 0
	for m, other := range w.posts {
		if m != n && other.author == p.author && !other.draft && other.pinned() {
			pins++
		}
	}
	return statusIf(!p.draft && (p.fields["title"] == "" || p.pinned() && pins >= maxPinned), http.StatusBadRequest)
}

func statusIf(holds bool, status int) int {
	if holds {
		return status
	}
	return 0
}
