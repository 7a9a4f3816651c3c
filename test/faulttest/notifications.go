package faulttest

import (
	"fmt"
	"net/http"
	"slices"
)

func (o *operation) readNotifications(u *user) (got notificationPage, ok bool) {
	ok = readJSON(o, u, fmt.Sprint("notifications?size=", largestPage), func(w window, page notificationPage) error {
		got = page
		return w.checkNotifications(u, page)
	})
	return got, ok
}

func (o *operation) readUnread(u *user) (count int) {
	type unread struct {
		Count int `json:"count"`
	}
	readJSON(o, u, "notifications/unread", func(_ window, got unread) error {
		count = got.Count
		return nil
	})
	return count
}

// markRead leaves time for more to come between the list and the mark.
func (o *operation) markRead() bool {
	got, ok := o.readNotifications(o.actor)
	if !ok || len(got.Items) == 0 {
		return false
	}
	mark := o.actor.read.latest()
	mark.serial = o.serial
	for _, it := range got.Items {
		if it.fixed() && it.Time.After(mark.time) {
			mark.time = it.Time
		}
	}
	o.linger(brief)
	req := request{method: http.MethodPost, path: "notifications/read", as: o.actor, body: map[string]any{"upTo": got.HeadCursor}}
	about := fmt.Sprintf("%s reads up to %v", o.actor, mark.time)
	if _, ok = o.perform(write{request: req, about: about, change: o.actor.read.propose(mark), want: http.StatusNoContent}); ok {
		o.followUp(func() { o.readNotifications(o.actor) })
	}
	return ok
}

// likeAgain takes a like back and gives it again, between two looks at its notification.
func (o *operation) likeAgain() bool {
	p := o.somePost(func(p *post) bool {
		held := p.reactions[like][o.actor]
		return held != nil && held.latest() != 0 && p.author != o.actor && !p.gone()
	})
	if p == nil {
		return false
	}
	look := func() {
		o.fixed = &route{node: o.someNode(), carried: o.newest}
		o.readNotifications(p.author)
		o.fixed = nil
	}
	look()
	defer look()
	return o.reactTo(p, like, false) && o.reactTo(p, like, true)
}

// noteFirstLike is for a like that is about to be sent. The function that it returns takes the outcome.
func (p *post) noteFirstLike(by *user) (conclude func(outcome)) {
	before, tried := p.firstLikes[by]
	if by == p.author || tried && before != unconfirmed {
		return func(outcome) {}
	}
	p.firstLikes[by] = unconfirmed
	return func(result outcome) {
		if p.firstLikes[by] = result.span.by; !tried && len(result.accepted) == 0 && !result.doubted {
			delete(p.firstLikes, by)
		}
	}
}

// auditNotifications also holds the unread count to the list, which can be done only while nothing changes.
func (o *operation) auditNotifications(u *user) {
	got, ok := o.readNotifications(u)
	listed := len(slices.DeleteFunc(got.Items, func(it notification) bool { return !it.Unread }))
	if count := o.readUnread(u); ok && (count < listed || count > listed && got.NextCursor == "") && o.ctx.Err() == nil {
		o.record(fmt.Sprintf("wrong count: %s has %d unread notifications, and %d in the list", u, count, listed))
	}
}
