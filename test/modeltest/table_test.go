package modeltest

import (
	"slices"
	"strings"

	"github.com/tierfeed/tierfeed/test/apptest"
)

// viewers are the columns of the access table.
func viewers() group {
	return group{
		"anonymous", "stranger", "author",
		"commenter",        // a stranger who wrote a comment under the post
		"follower",         // followed before the post was published
		"late",             // followed after it
		"approved",         // followed after it, and was approved
		"requested",        // waits for approval
		"removed",          // followed before it, and was approved and then removed
		"blocker",          // a member who followed, and then blocked the author
		"blocked",          // a member who followed, and then was blocked by the author
		"member",           // belongs to every space
		"spaceModerator",   // moderates every space
		"proxied",          // a member and follower, for whom the service acts
		"moderator",        // of the site
		"blockedModerator", // a moderator whom the author has blocked
		"admin", "service",
	}
}

// group is some of the viewers.
type group []string

func (g group) has(viewer string) bool { return slices.Contains(g, viewer) }

func (g group) and(names ...string) group { return slices.Concat(g, names) }

func (g group) but(names ...string) group {
	return slices.DeleteFunc(slices.Clone(g), group(names).has)
}

func (g group) among(names group) group { return g.but(g.but(names...)...) }

func siteModerators() group { return group{"moderator", "blockedModerator", "admin", "service"} }

func members() group {
	return group{"author", "member", "spaceModerator", "proxied", "blocker", "blocked"}
}

// state is a row of the table: a state of a post, and who gets what.
type state struct {
	name string
	// The post begins public, or as a draft. If it has a space, anyone may read that.
	draft, inSpace bool
	// steps lead from there to the state.
	steps string

	// readers may read the post by its id. Those in blockedOut could but for a block.
	readers, blockedOut group
	// These have the post in the public feeds, on the author's page, in following, and in its space's feed.
	public, authorPage, following, space group
	// plainImage is set if the plain address of the post's image works.
	plainImage bool
}

func (s state) took(step string) bool { return slices.Contains(strings.Fields(s.steps), step) }

func states() []state {
	var (
		author      = group{"author"}
		acrossBlock = group{"blocker", "blocked"}
		everyone    = viewers().but(acrossBlock...)
		unblocked   = everyone.but("blockedModerator")
		following   = group{"follower", "late", "approved", "proxied"}
		admitted    = following.but("late")
		staff       = siteModerators().and("author")
		inside      = members().but(acrossBlock...)

		public    = state{readers: everyone, blockedOut: acrossBlock, public: unblocked, authorPage: unblocked, following: following, plainImage: true}
		followers = state{readers: staff.and(admitted...), blockedOut: acrossBlock, authorPage: admitted.and("author"), following: admitted}
		private   = state{readers: author.and("service")}
		takenDown = state{readers: staff}
		closed    = state{inSpace: true, readers: staff.and(inside...), blockedOut: acrossBlock, following: inside, space: inside.and("moderator", "admin", "service")}
	)
	like := func(base state, name, steps string, differences ...func(*state)) state {
		base.name, base.steps = name, steps
		for _, differ := range differences {
			differ(&base)
		}
		return base
	}
	draft := func(s *state) { s.draft = true }
	inSpace := func(s *state) { s.inSpace = true }
	moderated := func(s *state) { s.inSpace, s.readers = true, s.readers.and("spaceModerator") }
	open := like(public, "", "", inSpace, func(s *state) { s.space, s.following = unblocked, following.and(inside...) })
	return []state{
		like(state{}, "missing", ""),
		like(public, "public", ""),
		like(public, "restored", "takedown suspend restore reinstate"),
		like(public, "published draft", "publish", draft),
		like(public, "locked", "lock"),
		like(state{readers: everyone, blockedOut: acrossBlock, plainImage: true}, "unlisted", "unlisted"),
		like(followers, "followers", "followers"),
		like(state{readers: staff.and(following...), authorPage: following.and("author"), following: following}, "followers, published late", "followers publish", draft),
		like(private, "private", "private"),
		like(private, "draft", "", draft, func(s *state) { s.plainImage = true }),
		like(takenDown, "taken down", "takedown"),
		like(takenDown, "taken down, followers", "followers takedown"),
		like(private, "taken down, private", "private takedown"),
		like(takenDown, "suspended author", "suspend"),
		like(state{}, "deleted", "delete"),
		like(state{}, "erased author", "erase"),

		like(open, "open space", ""),
		like(open, "reopened space", "close open"),
		like(followers, "open space, followers", "followers", moderated),
		like(takenDown, "open space, taken down", "takedown", moderated),
		like(closed, "members' space", "close"),
		like(closed, "members' space that the author left", "close leave", func(s *state) {
			s.space, s.following = s.space.but("author"), s.following.but("author")
		}),
		like(state{readers: staff.and("proxied"), blockedOut: acrossBlock, following: group{"proxied"}}, "members' space, followers", "close followers", moderated),
		like(private, "members' space, private", "close private", inSpace),
	}
}

// route is a request about a post, with %i for its id, %a for its author, %t for its tag, %s for its
// space and %c for its comment. A bare word as its query only tells it from another route.
type route struct {
	request string
	body    object
	want    answers
	// list is set if the answer is a list. Final is set if success changes the table.
	list, final bool
}

func (r route) reads() bool { return strings.HasPrefix(r.request, "GET") }

// answers has a status for each viewer. For a list, "yes" means that the post is there and "no" that
// it is not. Alternatives are joined by "|".
type answers map[string]string

func all(answer string) answers { return answers{}.but(viewers(), answer) }

func (a answers) but(g group, answer string) answers {
	changed := answers{}
	for _, viewer := range viewers() {
		if changed[viewer] = a[viewer]; g.has(viewer) {
			changed[viewer] = answer
		}
	}
	return changed
}

func (a answers) signedIn() answers { return a.but(group{"anonymous"}, "401") }

func listedTo(g group) answers { return all("no").but(g, "yes") }

func (s *subject) routes() []route {
	routes := slices.Concat(s.postReads(), s.commentRoutes(), s.postWrites())
	for i, r := range routes {
		if !r.reads() {
			r.want = r.want.signedIn()
		}
		switch {
		case s.took("erase"):
			r.want = r.want.but(group{"author"}, "401")
		case s.suspended() && !r.reads():
			r.want = r.want.but(group{"author"}, "403")
		}
		routes[i] = r
	}
	return routes
}

func (s *subject) exists() bool { return len(s.readers) > 0 }

func (s *subject) stillDraft() bool { return s.draft && !s.took("publish") }

func (s *subject) suspended() bool { return s.took("suspend") && !s.took("reinstate") }

func (s *subject) author() group { return group{"author"}.among(s.readers) }

// writers are the readers as a write sees them: the service's writes have only a moderator's sight.
func (s *subject) writers() group {
	if s.readers.has("moderator") {
		return s.readers
	}
	return s.readers.but("service")
}

func (s *subject) moderators() group {
	if s.inSpace {
		return siteModerators().and("spaceModerator")
	}
	return siteModerators()
}

// mentioned are those who are shown that the post mentions them, as it does everyone but its author.
func (s *subject) mentioned() group {
	if s.stillDraft() || s.suspended() {
		return nil
	}
	return s.readers.but("author", "blockedModerator")
}

func (s *subject) postReads() []route {
	byID := all("404").but(s.readers, "200")
	hot, space := listedTo(s.public), listedTo(s.space)
	mine, drafts, favorites := s.author(), group{}, s.readers
	if s.draft {
		// Only the author could fav it, and a new ranking may or may not have come.
		hot, favorites = hot.but(s.public, "yes|no"), s.author()
	}
	if s.stillDraft() {
		mine, drafts = drafts, mine
	}
	switch {
	case !s.inSpace:
		space = all("404")
	case s.took("leave"):
		space = space.but(viewers().but(members().but("author")...).but(siteModerators()...), "404")
	case s.took("close") && !s.took("open"):
		space = space.but(viewers().but(members()...).but(siteModerators()...), "404")
	}
	export := all("403").but(group{"author", "admin", "service"}, "no")
	if export = export.but(group{"author", "admin", "service"}.among(s.readers), "yes"); s.took("erase") {
		export = export.but(group{"admin", "service"}, "404")
	}
	return []route{
		{request: "GET knowposts/detail/%i", want: byID},
		{request: "GET counter/knowpost/%i?metrics=like,fav", want: byID},
		{request: "GET knowposts/%i/comments", want: byID},
		{request: "GET knowposts/%i/likes", want: all("404").but(s.readers, "403").but(s.moderators().and("author").among(s.readers), "200").signedIn()},
		{request: "GET knowposts/batch?ids=%i", want: listedTo(s.readers), list: true},
		{request: "GET knowposts/feed?size=50", want: listedTo(s.public), list: true},
		{request: "GET knowposts/feed?size=50&sort=active", want: listedTo(s.public), list: true},
		{request: "GET knowposts/feed?size=50&sort=hot", want: hot, list: true},
		{request: "GET knowposts/feed?tag=%t", want: listedTo(s.public), list: true},
		{request: "GET knowposts/feed?author=%a", want: listedTo(s.authorPage), list: true},
		{request: "GET knowposts/feed?space=%s", want: space, list: true},
		{request: "GET knowposts/feed?space=%s&sort=active", want: space, list: true},
		{request: "GET knowposts/feed?space=%s&sort=hot", want: space, list: true},
		{request: "GET knowposts/following?size=50", want: listedTo(s.following).signedIn(), list: true},
		{request: "GET knowposts/mine", want: listedTo(mine).signedIn(), list: true},
		{request: "GET knowposts/mine?status=draft", want: listedTo(drafts).signedIn(), list: true},
		{request: "GET knowposts/favorites?size=50", want: listedTo(favorites).signedIn(), list: true},
		{request: "GET users/%a/export", want: export.signedIn(), list: true},
	}
}

// commentRoutes are about the commenter's comment. A post that began as a draft has none.
func (s *subject) commentRoutes() []route {
	readers, writers, reporters := s.readers, s.writers(), s.writers().and(s.blockedOut...)
	moderate := all("403").but(s.moderators(), "204")
	remove := all("404").but(writers, "403").but(s.author().and("commenter"), "204")
	reply := all("404").but(writers, "201")
	edit := all("404").but(writers, "403").but(group{"commenter"}.among(writers), "204")
	switch {
	case s.draft || s.id == missingID:
		reply = reply.but(writers, "400")
		readers, writers, reporters, edit, remove = nil, nil, nil, all("404"), all("404")
		moderate = all("403").but(siteModerators(), "404")
	case !s.exists():
		// The comment goes with its post, but not at once.
		remove = all("404").but(group{"commenter"}, "204|404")
		moderate = all("403").but(siteModerators(), "404")
	case s.took("lock"):
		reply, edit = reply.but(writers, "403"), edit.but(writers, "403")
	}
	byID, entity := all("404").but(readers, "200"), apptest.CommentEntity(s.commentID)
	return []route{
		{request: "GET comments/%c", want: byID},
		{request: "GET comments/%c/replies", want: byID},
		{request: "POST knowposts/%i/comments?reply", body: object{"content": "A reply", "replyTo": s.commentID}, want: reply},
		{request: "PATCH comments/%c", body: object{"content": "Edited"}, want: edit},
		{request: "POST action/like?comment", body: entity, want: all("404").but(writers, "200")},
		{request: "POST action/unlike?comment", body: entity, want: all("200")},
		{request: "POST comments/%c/report", body: object{"reason": "spam"}, want: all("404").but(reporters, "204")},
		{request: "POST admin/comments/%c/dismiss", want: moderate},
		{request: "POST admin/comments/%c/takedown", want: moderate, final: true},
		{request: "POST admin/comments/%c/restore", want: moderate, final: true},
		{request: "DELETE comments/%c", want: remove, final: true},
	}
}

func (s *subject) postWrites() []route {
	entity, down := apptest.Entity(s.id), apptest.Entity(s.id)
	down["kind"] = "down"
	toWriters := func(answer string) answers { return all("404").but(s.writers(), answer) }
	change := toWriters("403").but(s.author(), "204")
	curate := change.but(s.moderators().among(s.writers()), "204")
	comment, remove := toWriters("201"), change
	moderate := all("403").but(s.moderators(), "204")
	if !s.exists() {
		moderate = all("403").but(siteModerators(), "404")
	}
	pin, dismiss := moderate, moderate
	if !s.exists() && s.id != missingID {
		// Reports outlive their post.
		dismiss = moderate.but(siteModerators(), "204|404")
	}
	if s.exists() && len(s.public)+len(s.space) == 0 && !s.took("suspend") {
		pin = moderate.but(s.moderators(), "400")
	}
	if s.took("lock") {
		comment = toWriters("403")
	}
	if s.took("delete") {
		remove = remove.but(group{"author"}, "204")
	}
	return []route{
		{request: "PATCH knowposts/%i", body: object{"description": "edited"}, want: change},
		{request: "PATCH knowposts/%i?tags", body: object{"tags": []string{s.tag, "more"}}, want: curate},
		{request: "PATCH knowposts/%i/top", body: object{"isTop": true}, want: change},
		{request: "POST storage/presign", body: object{"scene": "knowpost_image", "postId": s.id, "contentType": "image/png"}, want: change.but(s.author(), "200")},
		{request: "POST knowposts/%i/content/confirm", body: s.confirmation, want: change},
		{request: "POST knowposts/%i/comments", body: object{"content": "A comment"}, want: comment},
		{request: "POST action/like", body: entity, want: toWriters("200")},
		{request: "POST action/unlike", body: entity, want: all("200")},
		{request: "POST action/react", body: down, want: toWriters("200")},
		{request: "POST action/unreact", body: down, want: all("200")},
		{request: "POST knowposts/%i/report", body: object{"reason": "spam"}, want: toWriters("204").but(s.blockedOut, "204")},
		{request: "POST admin/posts/%i/dismiss", want: dismiss},
		{request: "POST admin/posts/%i/pin", want: pin},
		{request: "POST admin/posts/%i/unpin", want: moderate},
		{request: "POST action/fav", body: entity, want: toWriters("200"), final: true},
		{request: "POST action/unfav", body: entity, want: all("200"), final: true},
		{request: "PATCH knowposts/%i?lock", body: object{"locked": true}, want: curate, final: true},
		{request: "PATCH knowposts/%i/visibility", body: object{"visible": "private"}, want: change, final: true},
		{request: "POST knowposts/%i/publish", want: change, final: true},
		{request: "POST admin/posts/%i/takedown", want: moderate, final: true},
		{request: "POST admin/posts/%i/restore", want: moderate, final: true},
		{request: "DELETE knowposts/%i", want: remove, final: true},
	}
}
