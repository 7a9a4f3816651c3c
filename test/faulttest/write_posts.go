package faulttest

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// maxPins stays within the server's limit.
const maxPins = 10

func (o *operation) someVisibility() string {
	return pick(o, []string{"public", "public", "public", "public", "unlisted", "followers", "private"})
}

func (o *operation) someTags() []string {
	return slices.DeleteFunc(allTags(), func(string) bool { return o.chance(60) })
}

// ownPost picks one of the actor's posts that fits, or nil.
func (o *operation) ownPost(fits func(postState) bool) *post {
	return o.somePost(func(p *post) bool { return p.author == o.actor && !p.gone() && fits(p.state.latest()) })
}

func anyState(postState) bool { return true }

func (o *operation) create() bool {
	if o.livePosts() >= maxPosts {
		return false
	}
	p := o.addPost(o.actor)
	s := postState{revision: 1, text: 1, body: 1, live: true, draft: o.chance(20), visible: o.someVisibility(), tags: o.someTags()}
	if o.chance(40) {
		s.space = o.someJoinedSpace()
	}
	p.publishing = o.begin()
	w := write{about: p.describe(s), change: p.state.propose(s), changes: postChanges(p, postState{}, s), want: http.StatusCreated}
	w.request = request{
		method: http.MethodPost, path: "knowposts", as: o.actor, header: map[string]string{idempotencyKey: p.name},
		body: map[string]any{"title": p.title(s), "content": p.content(s), "tags": s.tags, "visible": s.visible, "draft": s.draft, "space": s.space.String()},
	}
	result, ok := o.performCreate(w)
	if !s.draft {
		p.publishing = result.span
	}
	for _, got := range result.accepted {
		var it item
		err := got.decode(&it)
		if err == nil {
			_, err = result.checkItem(o.actor, it)
		}
		if err != nil {
			o.violation(err, w.request, got)
		}
	}
	return ok && o.lookAgain(p)
}

// revise makes a write to a post that is answered with 204. Change gives the new state and the request.
func (o *operation) revise(p *post, change func(s *postState, path string) request) bool {
	if p == nil {
		return false
	}
	before := p.state.latest()
	s := before
	s.revision++
	req := change(&s, "knowposts/"+p.id)
	if req.as == nil {
		req.as = o.actor
	}
	w := write{request: req, about: p.describe(s), change: p.state.propose(s), changes: postChanges(p, before, s), want: http.StatusNoContent}
	result, ok := o.perform(w)
	if before.draft && !s.draft {
		p.publishing = result.span
	}
	return ok && o.lookAgain(p)
}

func (o *operation) edit() bool {
	p := o.ownPost(anyState)
	return o.revise(p, func(s *postState, path string) request {
		s.text, s.body, s.tags = s.revision, s.revision, o.someTags()
		if o.chance(30) {
			s.visible = o.someVisibility()
		}
		body := map[string]any{"title": p.title(*s), "content": p.content(*s), "tags": s.tags, "visible": s.visible}
		return request{method: http.MethodPatch, path: path, body: body}
	})
}

func (o *operation) setVisibility() bool {
	return o.revise(o.ownPost(anyState), func(s *postState, path string) request {
		s.visible = o.someVisibility()
		return request{method: http.MethodPatch, path: path + "/visibility", body: map[string]any{"visible": s.visible}}
	})
}

func (o *operation) pin() bool {
	pinned := o.postsWhere(func(p *post) bool { return p.author == o.actor && !p.gone() && p.state.latest().pinned })
	return o.revise(o.ownPost(anyState), func(s *postState, path string) request {
		s.pinned = !s.pinned && len(pinned) < maxPins
		return request{method: http.MethodPatch, path: path + "/top", body: map[string]any{"isTop": s.pinned}}
	})
}

func (o *operation) publish() bool {
	p := o.ownPost(func(s postState) bool { return s.draft && (s.space == nil || s.space.member(o.actor).latest()) })
	ok := o.revise(p, func(s *postState, path string) request {
		s.draft, p.publishedAfter, p.publishing = false, o.newestPublished, o.begin()
		return request{method: http.MethodPost, path: path + "/publish"}
	})
	// Until its time is known, no feed is bound to show it.
	if ok && p.published == 0 {
		o.readDetail(o.actor, p)
	}
	return ok
}

func (o *operation) remove() bool {
	return o.livePosts() > minPosts && o.revise(o.ownPost(anyState), func(s *postState, path string) request {
		s.live = false
		return request{method: http.MethodDelete, path: path}
	})
}

func (o *operation) takeDown() bool {
	p := o.ownPost(func(s postState) bool { return s.down })
	if p == nil {
		p = o.ownPost(func(s postState) bool { return !s.draft })
	}
	return o.revise(p, func(s *postState, _ string) request {
		act := "/restore"
		if s.down = !s.down; s.down {
			act = "/takedown"
		}
		return request{method: http.MethodPost, path: "admin/posts/" + p.id + act, as: o.admin}
	})
}

type upload struct {
	ObjectKey string `json:"objectKey"`
	PutURL    string `json:"putUrl"`
	address   string
	etag      string
}

// upload presigns and puts what content gives for the upload's address.
func (o *operation) upload(p *post, scene, contentType string, content func(address string) string) (u upload, ok bool) {
	if p == nil {
		return u, false
	}
	presign := request{
		method: http.MethodPost, path: "storage/presign", as: o.actor,
		body: map[string]any{"scene": scene, "postId": p.id, "contentType": contentType},
	}
	result, ok := o.perform(write{request: presign, about: p.name + " gets a ticket", want: http.StatusOK})
	if !ok {
		return u, false
	}
	if err := result.accepted[0].decode(&u); err != nil {
		o.violation(err, presign, result.accepted[0])
		return u, false
	}
	u.address, _, _ = strings.Cut(u.PutURL, "?")
	put := request{method: http.MethodPut, path: u.PutURL, body: content(u.address), header: map[string]string{"Content-Type": contentType}}
	if result, ok = o.perform(write{request: put, about: p.name + " gets an upload", want: http.StatusOK}); ok {
		u.etag = result.accepted[0].header.Get("ETag")
	}
	return u, ok
}

func (o *operation) uploadImage() bool {
	p := o.ownPost(anyState)
	u, ok := o.upload(p, "knowpost_image", "image/png", imageBytes)
	return ok && o.revise(p, func(s *postState, path string) request {
		s.image = u.address
		return request{method: http.MethodPatch, path: path, body: map[string]any{"imgUrls": []string{s.image}}}
	})
}

func (o *operation) uploadBody() bool {
	p := o.ownPost(anyState)
	var content string
	u, ok := o.upload(p, "knowpost_content", "text/markdown", func(string) string {
		content = p.content(postState{body: p.state.latest().revision + 1})
		return content
	})
	return ok && o.revise(p, func(s *postState, path string) request {
		s.body = s.revision
		sum := fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
		body := map[string]any{"objectKey": u.ObjectKey, "etag": u.etag, "size": len(content), "sha256": sum}
		return request{method: http.MethodPost, path: path + "/content/confirm", body: body}
	})
}

func (o *operation) react(kind reaction) bool {
	p := o.somePost(nil)
	return p != nil && o.reactTo(p, kind, o.chance(65)) && o.lookAgain(p)
}

func (o *operation) reactTo(p *post, kind reaction, on bool) bool {
	held := p.reaction(kind, o.actor)
	result, ok := o.setReaction(p, kind, on, verdict{yes: on != (held.latest() != 0), no: on == (held.latest() != 0)})
	if !ok && result.doubted {
		// Nobody can tell whether it is held, and taking it back is never refused.
		_, ok = o.setReaction(p, kind, false, verdict{yes: true, no: true})
	}
	return ok
}

func (o *operation) setReaction(p *post, kind reaction, on bool, changes verdict) (outcome, bool) {
	held := p.reaction(kind, o.actor)
	act, made := kind.String(), held.latest()
	if !on {
		act, made = "un"+act, 0
	} else if made == 0 {
		made = o.next()
	}
	w := write{about: fmt.Sprintf("%s gets %s", p.name, act), change: held.propose(made)}
	w.request = request{method: http.MethodPost, path: "action/" + act, as: o.actor, body: map[string]any{"entityType": "knowpost", "entityId": p.id}}
	w.allows = func(w window, status int) bool {
		seen := w.judge(p, o.actor, situation.seen)
		return status == http.StatusOK && (seen.yes || !on) || status == http.StatusNotFound && seen.no && on
	}
	w.changes = []change{{event: shownEvent{Type: "reaction." + createdOrDeleted(on), Kind: kind.String()}, post: p}}
	w.changed = func(result outcome) verdict {
		return verdict{yes: changes.yes, no: changes.no || !on && result.judge(p, nil, situation.exists).no}
	}
	conclude := func(outcome) {}
	if on && kind == like {
		conclude = p.noteFirstLike(o.actor)
	}
	result, ok := o.perform(w)
	if conclude(result); ok {
		if err := result.checkChanged(w.changed(result)); err != nil {
			o.violation(fmt.Errorf("%w to %s", err, p.name), w.request, result.accepted[0])
		}
	}
	return result, ok
}

func (p *post) describe(s postState) string {
	return fmt.Sprintf("%s in %q becomes %+v", p.name, s.space, s)
}
