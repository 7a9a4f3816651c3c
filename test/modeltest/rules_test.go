package modeltest

import (
	"maps"
	"net/http"
	"reflect"
	"slices"
)

// outcome is the answer that the model gives to a write. A nil body is not compared.
type outcome struct {
	status int
	body   any
	// also has statuses that would do as well.
	also []int
}

func done() outcome { return outcome{status: http.StatusNoContent} }

func answering(body any) outcome { return outcome{status: http.StatusOK, body: body} }

// refusal takes the result of each check, 0 for one that passed. Any of several good reasons may come first.
func refusal(statuses ...int) (result outcome, refused bool) {
	if statuses = slices.DeleteFunc(statuses, func(status int) bool { return status == 0 }); len(statuses) == 0 {
		return outcome{}, false
	}
	return outcome{status: statuses[0], also: statuses[1:]}, true
}

// create makes post n, unless the key has been used.
func (w *world) create(author string, n int, sent object, key string) outcome {
	if earlier, used := w.receipts[receiptKey{author, key}]; used {
		if !reflect.DeepEqual(earlier.fields, sent) {
			return outcome{status: http.StatusConflict}
		}
		return outcome{status: http.StatusCreated}
	}
	p := &post{
		author: author, draft: sent["draft"] == true, reactions: reactions{}, audience: map[string]bool{}, readBeforeBlock: map[string]bool{},
		commented: map[int]bool{},
		fields: object{
			"title": "", "description": "", "content": "", "tags": []any{}, "imgUrls": []any{},
			"visible": "public", "isTop": false, "custom": object{}, "space": "", "locked": false,
		},
	}
	patch(p.fields, sent)
	if result, refused := refusal(w.refusesFields(n, p), w.refusesPosting(author, p.space())); refused {
		return result
	}
	if w.posts[n] = p; p.draft {
		p.drafted = w.tick(author)
	} else {
		w.goLive(p)
	}
	if key != "" {
		w.receipts[receiptKey{author, key}] = receipt{n, sent}
	}
	return outcome{status: http.StatusCreated}
}

func (w *world) goLive(p *post) {
	p.draft = false
	for link := range w.follows {
		if link.to == p.author {
			p.audience[link.from] = true
		}
	}
}

// patch leaves alone what is absent or null, and ignores what fields has no place for.
func patch(fields, sent object) {
	for name := range fields {
		if sent[name] != nil {
			fields[name] = sent[name]
		}
	}
}

// onlyHas reports whether every field that is sent, and is not null, is one of these.
func onlyHas(sent object, names ...string) bool {
	for name, value := range sent {
		if value != nil && !slices.Contains(names, name) {
			return false
		}
	}
	return true
}

func (w *world) edit(actor string, n int, sent object) outcome {
	moderating := w.moderatesPost(actor, n)
	status := w.refusesChange(actor, n)
	if status == http.StatusNotFound || status != 0 && (!moderating || !onlyHas(sent, "tags", "space", "locked")) {
		return outcome{status: status}
	}
	before := w.posts[n]
	p := w.editPost(n)
	patch(p.fields, sent)
	checks := []int{w.refusesFields(n, p), statusIf(before.lockedByModerator && !p.locked() && !moderating, http.StatusForbidden)}
	moved := p.space() != before.space()
	if moved {
		checks = append(checks, w.refusesPosting(actor, p.space()),
			statusIf(actor != p.author && !w.moderates(actor, p.space()), http.StatusForbidden),
			statusIf((before.takedown != nil || before.lockedByModerator) && !moderating, http.StatusForbidden),
			statusIf(!p.draft && w.closed(before.space()), http.StatusConflict))
	}
	if result, refused := refusal(checks...); refused {
		w.posts[n] = before
		return result
	}
	p.lockedByModerator = p.locked() && (p.lockedByModerator || sent["locked"] == true && actor != p.author)
	if moved || !p.is("public") {
		p.featured = 0
	}
	return done()
}

func (w *world) publish(actor string, n int) outcome {
	if result, refused := refusal(w.refusesChange(actor, n)); refused {
		return result
	}
	if before := w.posts[n]; before.draft {
		p := w.editPost(n)
		w.goLive(p)
		if result, refused := refusal(w.refusesFields(n, p), w.refusesPosting(actor, p.space())); refused {
			w.posts[n] = before
			return result
		}
	}
	return done()
}

func (w *world) delete(actor string, n int) outcome {
	if p := w.posts[n]; p == nil || p.author != actor {
		return outcome{status: w.refusesChange(actor, n)}
	}
	w.remove(n)
	return done()
}

// remove remembers whether the post was published, so that publishing and deleting don't commute:
// nobody could learn the post's time.
func (w *world) remove(n int) {
	w.posts[n] = &post{author: w.posts[n].author, draft: w.posts[n].draft, deleted: true}
	maps.DeleteFunc(w.comments, func(_ int, c *comment) bool { return c.post == n })
}

// react answers in the field that flag names.
func (w *world) react(actor string, t target, kind string, hold bool, flag string) outcome {
	offered := kind == "like" || kind == "fav" && t.comment == 0 || slices.Contains(w.kinds, kind)
	if !offered {
		return outcome{status: http.StatusBadRequest}
	}
	c := w.comments[t.comment]
	if hold && (!w.seesToWrite(actor, t.post) || t.comment != 0 && (!c.live() || w.hides(actor, c))) {
		return outcome{status: http.StatusNotFound}
	}
	changed := w.reactionsTo(t).has(actor, kind) != hold
	if changed {
		held := w.editReactions(t)
		switch {
		case !hold:
			delete(held, reaction{actor, kind})
		case kind == "fav":
			held[reaction{actor, kind}] = w.tick(actor)
		default:
			held[reaction{actor, kind}] = 1
			delete(held, reaction{actor, map[string]string{"like": "down", "down": "like"}[kind]})
		}
	}
	return answering(object{"changed": changed, flag: hold})
}

func (w *world) editReactions(t target) reactions {
	if t.comment != 0 {
		return w.editComment(t.comment).reactions
	}
	return w.editPost(t.post).reactions
}
