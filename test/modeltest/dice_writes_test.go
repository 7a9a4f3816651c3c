package modeltest

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// writeKinds has every kind of write, each as often as it should come up.
func writeKinds() []string {
	return []string{
		"create", "create", "create", "create draft", "empty draft", "repeat create", "edit", "edit", "publish", "publish",
		"pin", "pin", "unpin", "visibility", "visibility", "delete", "image", "body", "bad input", "move", "move", "lock", "unlock",
		"like", "like", "unlike", "fav", "fav", "unfav", "react", "react", "unreact", "like comment",
		"comment", "comment", "reply", "reply", "edit comment", "delete comment", "delete comment",
		"report", "report", "report again", "dismiss", "takedown", "takedown", "restore", "moderator's pin", "moderator's unpin", "retag",
		"put space", "delete space", "put member", "join space", "remove member",
		"profile", "avatar", "follow", "follow", "unfollow", "approve", "approve", "remove", "block", "unblock",
		"suspend", "reinstate", "reinstate", "erase", "join",
	}
}

// write deals the kinds like cards, so that a short run has them all.
func (d *dice) write() *write {
	if len(d.deck) == 0 {
		d.deck = writeKinds()
		d.Shuffle(len(d.deck), func(i, j int) { d.deck[i], d.deck[j] = d.deck[j], d.deck[i] })
	}
	kind := d.deck[0]
	d.deck = d.deck[1:]
	return d.writeOf(kind)
}

func (d *dice) writeOf(kind string) *write {
	for _, family := range []func(string) *write{d.writeToPost, d.writeReaction, d.writeComment, d.writeModeration, d.writeToSpace, d.writeToUser} {
		if op := family(kind); op != nil {
			op.kind = kind
			return op
		}
	}
	panic("no write is of the kind " + kind)
}

func (d *dice) writeToPost(kind string) *write {
	actor, n := d.owned(func(p *post) bool {
		switch kind {
		case "publish":
			return p.draft
		case "unpin":
			return p.pinned()
		case "unlock":
			return p.locked()
		}
		return true
	})
	switch kind {
	case "create", "create draft":
		fields := d.postFields()
		fields["draft"] = kind == "create draft"
		return create(d.anyone(), d.next(), fields, pick(d, "", fmt.Sprint("key", d.next())))
	case "empty draft":
		return createDraft(d.anyone(), d.next())
	case "repeat create":
		return d.repeatCreate()
	case "edit":
		fields := d.some(d.postFields())
		fields["description"] = d.text()
		return d.edit(actor, n, "", fields)
	case "publish":
		return d.publish(actor, n)
	case "pin", "unpin":
		return d.edit(actor, n, "/top", object{"isTop": kind == "pin"})
	case "visibility":
		return d.edit(actor, n, "/visibility", object{"visible": d.visibility()})
	case "move":
		return d.edit(pick(d, actor, d.moderatorOf(n)), n, "", object{"space": pick(d, "", d.space(), d.spaceFor(actor))})
	case "lock", "unlock":
		return d.edit(pick(d, actor, d.moderatorOf(n)), n, "", object{"locked": kind == "lock"})
	case "retag":
		return d.edit(d.moderatorOf(n), n, "", object{"tags": []any{d.tag()}})
	case "delete":
		return d.delete(actor, n)
	case "image":
		return d.uploadImage(actor, n, d.next())
	case "body":
		return d.uploadBody(actor, n, d.text())
	case "bad input":
		op := d.edit(actor, n, "", pick(d,
			object{"title": "lost", "visibel": "private"}, object{"title": "lost", "visible": "friends"},
			object{"visible": "private", "title": strings.Repeat("长", 257)}, object{"title": "lost", "description": "a\x00b"}))
		op.badInput, op.rule = true, func(*world) outcome { return outcome{status: http.StatusBadRequest} }
		return op
	}
	return nil
}

// repeatCreate uses an Idempotency-Key again: with the same body, another body, or as another user.
func (d *dice) repeatCreate() *write {
	keys := slices.SortedFunc(maps.Keys(d.world.receipts), func(a, b receiptKey) int {
		return d.world.receipts[a].post - d.world.receipts[b].post
	})
	key := pick(d, keys...)
	earlier := d.world.receipts[key]
	if d.oneIn(2) {
		return create(key.user, earlier.post, earlier.fields, key.key)
	}
	return create(pick(d, key.user, d.member()), d.next(), d.postFields(), key.key)
}

func (d *dice) writeReaction(kind string) *write {
	switch kind {
	case "like", "fav":
		return d.react(d.anyone(), target{post: d.post(anyPost)}, kind, kind)
	case "like comment":
		t := d.comment((*comment).live)
		return d.react(d.reader(t.post), t, "like", "like")
	case "react":
		// Often it is by someone who likes the thing, which another kind may exclude.
		actor, t := d.holder("like")
		return d.react(pick(d, actor, d.reader(t.post)), t, kind, pick(d, "down", "down", "🎉", "🎉", "like", "fav", "unknown"))
	case "unlike", "unfav":
		actor, t := d.holder(kind[2:])
		return d.react(actor, t, kind, kind[2:])
	case "unreact":
		undone := pick(d, "down", "🎉", "like")
		actor, t := d.holder(undone)
		return d.react(actor, t, kind, undone)
	}
	return nil
}

// holder usually picks a post or comment that has a kind of reaction, and a user who gave it.
func (d *dice) holder(kind string) (string, target) {
	t := target{post: d.post(func(p *post) bool { return p.reactions.count(kind) > 0 })}
	if kind != "fav" && d.oneIn(3) {
		t = d.comment(func(c *comment) bool { return c.reactions.count(kind) > 0 })
	}
	return d.usually(d.someone(func(id string) bool { return d.world.reactionsTo(t).has(id, kind) })), t
}

func (d *dice) writeComment(kind string) *write {
	w, t := d.world, d.comment((*comment).live)
	fields, author := object{"content": d.text(), "custom": pick[any](d, nil, object{"liked": d.text()})}, d.anyone()
	if c := w.comments[t.comment]; c != nil {
		author = d.usually(c.author)
	}
	switch kind {
	case "comment", "reply":
		// Most go under a post that has some, so that threads grow long.
		if d.oneIn(5) || !w.exists(t.post) {
			t.post = d.post(anyPost)
		}
		made := target{t.post, d.next()}
		if kind == "comment" {
			t.comment = 0
		}
		return d.createComment(d.reader(t.post), made, t.comment, fields)
	case "edit comment":
		return d.reviseComment(author, t, fields)
	case "delete comment":
		if w.exists(t.post) && d.oneIn(3) {
			author = w.posts[t.post].author
		}
		return d.deleteComment(author, t)
	}
	return nil
}

func (d *dice) writeModeration(kind string) *write {
	t := d.target()
	earlier := report{target: t, user: d.anyone()}
	if len(d.world.reports) > 0 {
		earlier = pick(d, d.world.reports...)
	}
	switch kind {
	case "report":
		return d.report(d.anyone(), t, d.text())
	case "report again":
		return d.report(earlier.user, earlier.target, d.text())
	case "dismiss":
		return d.moderate(pick(d, admin, moderator), earlier.target, kind)
	case "takedown":
		t = pick(d, t, t, earlier.target)
	case "restore":
		t = pick(d, target{post: d.post(func(p *post) bool { return p.takedown != nil })}, d.comment(func(c *comment) bool { return c.takedown != nil }))
	case "moderator's pin":
		t = target{post: d.post(func(p *post) bool { return p.is("public") })}
	case "moderator's unpin":
		t = target{post: d.post(func(p *post) bool { return p.featured != 0 })}
	default:
		return nil
	}
	return d.moderate(d.moderatorOf(t.post), t, strings.TrimPrefix(kind, "moderator's "))
}

func (d *dice) writeToSpace(kind string) *write {
	w, space := d.world, d.space()
	manager := d.usually(d.someone(func(id string) bool { return w.managesMembers(id, space) }))
	switch kind {
	case "put space":
		fields := d.some(object{"name": d.text(), "description": d.text(), "write": pick(d, "anyone", "members", "moderators"), "custom": object{"a": d.text()}})
		if !d.oneIn(5) {
			fields["read"] = map[bool]string{true: "anyone", false: "members"}[w.closed(space)]
		}
		return putSpace(d.usually(admin), space, fields)
	case "delete space":
		return deleteSpace(d.usually(admin), pick(d, space, "new"))
	case "put member":
		return putMember(manager, space, d.member(), pick(d, "", "member", "moderator"))
	case "join space":
		id := d.member()
		return putMember(id, space, id, pick(d, "", "", "member", "moderator"))
	case "remove member":
		id := d.someone(func(id string) bool { return w.role(id, space) != "" })
		return removeMember(pick(d, id, manager), space, id)
	}
	return nil
}

// between picks an act between two users, usually two who are related so.
func (d *dice) between(action string, related func(actor, other string) bool) *write {
	partners := func(actor string) func(string) bool { return func(other string) bool { return related(actor, other) } }
	actor := d.someone(func(actor string) bool { return related(actor, d.someone(partners(actor))) })
	return relate(d.usually(actor), action, d.someone(partners(actor)))
}

func (d *dice) writeToUser(kind string) *write {
	w := d.world
	linked := func(from, to string) bool { return w.following(from, to) || w.requested(from, to) }
	switch kind {
	case "profile":
		return editProfile(d.anyone(), d.profileFields())
	case "avatar":
		return uploadAvatar(d.anyone(), d.next())
	case "follow", "block":
		return relate(d.anyone(), kind, d.other())
	case "unfollow":
		return d.between(kind, linked)
	case "approve", "remove":
		related := pick(d, linked, w.requested)
		return d.between(kind, func(actor, other string) bool { return related(other, actor) })
	case "unblock":
		return d.between(kind, w.blocking)
	case "suspend":
		return putUser(d.usually(pick(d, admin, moderator)), d.member(), object{"suspended": true})
	case "reinstate":
		fields := d.profileFields()
		fields["suspended"] = false
		return putUser(d.usually(admin), d.someone(w.suspended), fields)
	case "erase":
		// The founders stay, or no list would grow long.
		if id := d.someone(func(id string) bool { return w.known(id) && !founder(id) }); !founder(id) {
			return erase(id)
		}
	}
	return join(d.newUser())
}
