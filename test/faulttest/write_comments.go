package faulttest

import (
	"fmt"
	"net/http"
)

// maxComments keeps the model small.
const maxComments = 150

// commentsWhere returns the comments whose ids are known and that fit, if that is not nil.
func (m *model) commentsWhere(fits func(*comment) bool) (comments []*comment) {
	for _, p := range m.posts {
		for _, c := range p.comments {
			if c.id != "" && (fits == nil || fits(c)) {
				comments = append(comments, c)
			}
		}
	}
	return comments
}

// someComment is nil if none fits.
func (o *operation) someComment(fits func(*comment) bool) *comment {
	comments := o.commentsWhere(fits)
	if len(comments) == 0 {
		return nil
	}
	return pick(o, comments)
}

func (o *operation) ownComment(fits func(commentState) bool) *comment {
	return o.someComment(func(c *comment) bool { return c.author == o.actor && !c.gone() && fits(c.state.latest()) })
}

// comment mostly goes where there are comments already, so that threads run to several pages.
func (o *operation) comment() bool {
	if len(o.commentsWhere(func(c *comment) bool { return !c.gone() })) >= maxComments {
		return false
	}
	p, parent := o.somePost(nil), o.someComment(func(c *comment) bool { return !c.post.gone() })
	if parent != nil && o.chance(80) {
		p = parent.post
	}
	if p == nil {
		return false
	}
	s, body := commentState{revision: 1, text: 1, live: true}, map[string]any{}
	if parent != nil && parent.post == p && o.chance(50) {
		body["replyTo"] = parent.id
	} else {
		parent = nil
	}
	c := o.addComment(p, o.actor, parent)
	body["content"] = c.content(s)
	w := write{about: c.describe(s), change: c.state.propose(s), changes: []change{commentChange(c, commentState{}, s)}, allows: c.allowsCreation}
	w.request = request{method: http.MethodPost, path: "knowposts/" + p.id + "/comments", as: o.actor, header: map[string]string{idempotencyKey: c.name}, body: body}
	result, ok := o.performCreate(w)
	for _, got := range result.accepted {
		var made shownComment
		err := got.decode(&made)
		if err == nil {
			err = c.learnID(made.ID)
		}
		if err != nil {
			o.violation(err, w.request, got)
		}
	}
	return ok && o.lookAtComment(c)
}

func (c *comment) allowsCreation(w window, status int) bool {
	seen, answerable, blocked := w.judge(c.post, c.author, situation.seen), surely(true), surely(false)
	if c.parent != nil {
		answerable, blocked = w.stands(c.parent).and(w.inGoodStanding(c.parent.author)), w.blocked(c.author, c.parent.author)
	}
	switch status {
	case http.StatusCreated:
		return seen.yes && answerable.yes && blocked.no
	case http.StatusBadRequest:
		return seen.yes && answerable.no
	case http.StatusForbidden:
		return seen.yes && blocked.yes
	default:
		return status == http.StatusNotFound && seen.no
	}
}

// reviseComment makes a write that is answered with 204 if the actor's situation with the post
// reaches it, and else with 404. Edit gives the new state and the request.
func (o *operation) reviseComment(c *comment, reaches func(situation) bool, edit func(s *commentState, path string) request) (outcome, bool) {
	if c == nil {
		return outcome{}, false
	}
	s := c.state.latest()
	s.revision++
	w := write{request: edit(&s, "comments/"+c.id)}
	w.changes = []change{commentChange(c, c.state.latest(), s)}
	w.about, w.change = c.describe(s), c.state.propose(s)
	w.allows = func(w window, status int) bool {
		reached := w.judge(c.post, o.actor, reaches)
		return status == http.StatusNoContent && reached.yes || status == http.StatusNotFound && reached.no
	}
	result, ok := o.perform(w)
	return result, ok && o.lookAtComment(c)
}

func (o *operation) editComment() bool {
	c := o.ownComment(commentState.stands)
	result, ok := o.reviseComment(c, situation.seen, func(s *commentState, path string) request {
		s.text = s.revision
		return request{method: http.MethodPatch, path: path, as: o.actor, body: map[string]any{"content": c.content(*s)}}
	})
	if !ok && result.doubted {
		// Nobody can tell what it says, and its author may always delete it.
		o.deleteComment(c)
	}
	return ok
}

func (o *operation) removeComment() bool {
	return o.deleteComment(o.ownComment(func(commentState) bool { return true }))
}

func (o *operation) deleteComment(c *comment) bool {
	_, ok := o.reviseComment(c, situation.exists, func(s *commentState, path string) request {
		s.live = false
		return request{method: http.MethodDelete, path: path, as: o.actor}
	})
	return ok
}

func (o *operation) takeCommentDown() bool {
	c := o.ownComment(func(s commentState) bool { return s.down })
	if c == nil {
		c = o.ownComment(commentState.stands)
	}
	_, ok := o.reviseComment(c, situation.exists, func(s *commentState, path string) request {
		act := "/restore"
		if s.down = !s.down; s.down {
			act = "/takedown"
		}
		return request{method: http.MethodPost, path: "admin/" + path + act, as: o.admin}
	})
	return ok
}

// lookAtComment follows a write to a comment up, and is always true.
func (o *operation) lookAtComment(c *comment) bool {
	viewer := pick(o, []*user{o.actor, o.someViewer()})
	o.followUp(func() {
		if o.chance(30) {
			o.readDetail(viewer, c.post)
		} else {
			o.readThread(newThreadWalk(viewer, c.post, c.root, largestPage))
		}
	})
	return true
}

func (o *operation) someThreadWalk(viewer *user, p *post, root *comment) *threadWalk {
	k := newThreadWalk(viewer, p, root, pick(o, []int{2, 5, 20}))
	k.newestFirst = root == nil && o.chance(50)
	return k
}

func (c *comment) describe(s commentState) string {
	return fmt.Sprintf("%s under %s becomes %+v", c.name, c.post.name, s)
}
