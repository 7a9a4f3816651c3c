package modeltest

import (
	"cmp"
	"net/http"
)

func (w *world) createComment(actor string, t target, replyTo int, sent object) outcome {
	if !w.seesToWrite(actor, t.post) {
		return outcome{status: http.StatusNotFound}
	}
	c := &comment{post: t.post, replyTo: replyTo, author: actor, fields: object{"content": "", "custom": object{}}, reactions: reactions{}}
	checks := []int{statusIf(w.posts[t.post].locked(), http.StatusForbidden)}
	if parent := w.comments[replyTo]; parent.live() && parent.post == t.post {
		c.root = cmp.Or(parent.root, replyTo)
		checks = append(checks, statusIf(w.blocked(actor, parent.author), http.StatusForbidden), statusIf(w.suspended(parent.author), http.StatusBadRequest))
	} else if replyTo != 0 {
		checks = append(checks, http.StatusBadRequest)
	}
	if result, refused := refusal(checks...); refused {
		return result
	}
	patch(c.fields, sent)
	w.comments[t.comment], w.editPost(t.post).commented[t.comment] = c, true
	return outcome{status: http.StatusCreated}
}

// refusesOthers is the answer to someone who may not change a comment. Where they see a placeholder
// for it, either status is true.
func (w *world) refusesOthers(actor string, n int) outcome {
	c := w.comments[n]
	switch {
	case c == nil || !w.seesToWrite(actor, c.post) || !w.inThread(n):
		return outcome{status: http.StatusNotFound}
	case !c.live() || w.hides(actor, c):
		return outcome{status: http.StatusNotFound, also: []int{http.StatusForbidden}}
	}
	return outcome{status: http.StatusForbidden}
}

func (w *world) reviseComment(actor string, n int, sent object) outcome {
	c := w.comments[n]
	switch {
	case !c.live() || c.author != actor || !w.seesToWrite(actor, c.post):
		return w.refusesOthers(actor, n)
	case w.posts[c.post].locked():
		return outcome{status: http.StatusForbidden}
	}
	c = w.editComment(n)
	patch(c.fields, sent)
	c.edited = true
	return done()
}

func (w *world) deleteComment(actor string, t target) outcome {
	c := w.comments[t.comment]
	switch {
	case c == nil && w.posts[t.post] != nil, c != nil && !w.known(c.author):
		// It went with its post or its author, which takes a while.
		return outcome{status: http.StatusNotFound, also: []int{http.StatusForbidden, http.StatusNoContent}}
	case c == nil || actor != c.author && actor != w.posts[c.post].author:
		return w.refusesOthers(actor, t.comment)
	}
	w.removeComment(t.comment)
	return done()
}

func (w *world) removeComment(n int) {
	c := w.comments[n]
	w.comments[n] = &comment{post: c.post, root: c.root, replyTo: c.replyTo, author: c.author, deleted: true}
}

// replies are the live ones, in no order.
func (w *world) replies(root int) (numbers []int) {
	for n, c := range w.comments {
		if c.root == root && c.live() {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

// inThread reports whether a comment is shown, if only as a placeholder.
func (w *world) inThread(n int) bool {
	return w.comments[n].live() || w.comments[n] != nil && len(w.replies(n)) > 0
}
