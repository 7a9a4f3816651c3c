package faulttest

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// A notification names some of its latest actors, and remembers a few more. It goes once all of those have.
const shownActors, keptActors = 3, 8

type notification struct {
	ID         string    `json:"id"`
	Kind       string    `json:"kind"`
	PostID     string    `json:"postId"`
	CommentID  string    `json:"commentId"`
	Title      string    `json:"title"`
	Excerpt    string    `json:"excerpt"`
	Actors     []profile `json:"actors"`
	ActorCount int       `json:"actorCount"`
	Time       time.Time `json:"time"`
	Unread     bool      `json:"unread"`
}

// fixed is whether its time never changes. Another's may be newer than its place in the list.
func (n notification) fixed() bool { return n.Kind == "comment" || n.Kind == "reply" }

type notificationPage struct {
	Items      []notification `json:"items"`
	NextCursor string         `json:"nextCursor"`
	HeadCursor string         `json:"headCursor"`
}

// A notice is what one notification is about. A user has at most one of each.
type notice struct {
	kind    string
	post    *post
	comment *comment
	// asking is set for a follow request.
	asking *user
}

func (n notice) String() string {
	switch {
	case n.comment != nil:
		return fmt.Sprintf("%s of %s under %s", n.kind, n.comment.name, n.post.name)
	case n.post != nil:
		return n.kind + " of " + n.post.name
	default:
		return fmt.Sprint(n.kind, " of ", n.asking)
	}
}

// A readMark says how far a user has read their notifications: at least to a time, and to no
// comment that was made after a serial number.
type readMark struct {
	time   time.Time
	serial int
}

// A likesNotice is the newest time seen on the notification of a post's likes, and how many users
// had surely liked the post by then. Only another user's first like may move it.
type likesNotice struct {
	time   time.Time
	likers int
}

// notices returns those that a user may be shown, and whether they must be. Follows are left out,
// as one that is removed stays in its notification.
func (w window) notices(u *user) map[notice]verdict {
	notices := map[notice]verdict{}
	for _, other := range w.users {
		// One that has been answered stays while the follow lasts.
		asked := w.followIs(requested, other, u)
		asked.yes = asked.yes || w.follows(other, u).yes
		notices[notice{kind: "follow_request", asking: other}] = asked.and(w.heard(u, other))
	}
	for _, p := range w.posts {
		if p.author != u && len(p.comments) == 0 {
			continue
		}
		seen := w.judge(p, u, situation.seen)
		if p.author == u {
			likers := w.likers(p)
			notices[notice{kind: "reaction", post: p}] = seen.and(verdict{yes: likers.most > 0, no: likers.least == 0 || len(p.firstLikes) > keptActors})
			notices[notice{kind: "takedown", post: p}] = seen.and(p.state.judge(w.floor, func(s postState) bool { return s.down }))
		}
		for _, c := range p.comments {
			n, shown := notice{post: p, comment: c}, w.stands(c).and(w.heard(u, c.author))
			switch {
			case c.author == u:
				n.kind, shown = "takedown", c.state.judge(w.floor, func(s commentState) bool { return s.live && s.down })
			case c.parent != nil && c.parent.author == u:
				n.kind = "reply"
			case p.author == u:
				n.kind = "comment"
			default:
				continue
			}
			notices[n] = seen.and(shown)
		}
	}
	return notices
}

// likers is the actorCount of a post's likes. It need not leave out one who is hidden and not among the latest.
func (w window) likers(p *post) (t tally) {
	for u := range p.firstLikes {
		if held := w.holds(p, like, u); held.and(w.heard(p.author, u)).certain() {
			t.count(held)
		} else if held.yes || w.erased(u).yes {
			t.most++
		}
	}
	return t
}

// checkNotifications checks a first page, and if that is all, that it lacks nothing.
func (w window) checkNotifications(u *user, got notificationPage) error {
	notices, shown := w.notices(u), map[notice]bool{}
	for i, it := range got.Items {
		n, err := w.identifyNotice(it)
		switch {
		case err != nil:
			return err
		case i > 0 && (it.fixed() || w.settled) && it.Time.After(got.Items[i-1].Time):
			return fmt.Errorf("wrong order: the notification %+v comes too late", it)
		case it.Kind == "follow", it.CommentID != "" && n.comment == nil:
		case !notices[n].yes:
			return fmt.Errorf("hidden or stray notification: %s is told of the %v", u, n)
		case shown[n]:
			return fmt.Errorf("repeated notification: %s is told twice of the %v", u, n)
		}
		shown[n] = true
		if err := cmp.Or(w.checkActors(u, n, it), w.checkNoticeText(u, n, it), w.checkUnread(u, n, it)); err != nil {
			return err
		}
		if it.Kind == "reaction" {
			if err := w.checkLikesNotice(n.post, it); err != nil {
				return err
			}
		}
	}
	for n, want := range notices {
		if got.NextCursor == "" && want.certain() && !shown[n] {
			return fmt.Errorf("lost notification: %s is not told of the %v", u, n)
		}
	}
	return nil
}

func (m *model) identifyNotice(it notification) (n notice, err error) {
	n.kind = it.Kind
	switch n.post = m.postByID(it.PostID); {
	case it.PostID != "" && n.post == nil:
		err = fmt.Errorf("unknown post: that of the notification %+v was removed long ago", it)
	case it.CommentID != "":
		n.comment, err = n.post.identifyComment(shownComment{ID: it.CommentID, Content: it.Excerpt})
	case it.Kind == "follow_request" && len(it.Actors) > 0:
		n.asking = m.userNamed(it.Actors[0].ID)
	}
	return n, err
}

func (w window) checkActors(u *user, n notice, it notification) error {
	if len(it.Actors) > min(it.ActorCount, shownActors) {
		return fmt.Errorf("wrong actors: the %v has %d of %d", n, len(it.Actors), it.ActorCount)
	}
	for i, shown := range it.Actors {
		actor := w.userNamed(shown.ID)
		switch {
		case actor == nil || actor == u || !w.heard(u, actor).yes:
			return fmt.Errorf("hidden actor: %s is told of %s in the %v", u, shown.ID, n)
		case n.comment != nil && actor != n.comment.author, it.Kind == "reaction" && !w.holds(n.post, like, actor).yes,
			slices.ContainsFunc(it.Actors[:i], func(other profile) bool { return other.ID == shown.ID }):
			return fmt.Errorf("wrong actors: the %v has %v", n, it.Actors)
		}
	}
	return nil
}

func (w window) checkNoticeText(u *user, n notice, it notification) error {
	title := n.post == nil || w.judge(n.post, u, func(s situation) bool { return s.seen() && it.Title == n.post.title(s.postState) }).yes
	excerpt := n.comment == nil || it.Kind == "takedown" ||
		n.comment.state.judge(w.floor, func(s commentState) bool { return s.stands() && it.Excerpt == n.comment.content(s) }).yes
	if !title || !excerpt {
		return fmt.Errorf("stale or hidden text: the %v has %q and %q", n, it.Title, it.Excerpt)
	}
	return nil
}

func (w window) checkUnread(u *user, n notice, it notification) error {
	if !u.read.judge(w.floor, func(mark readMark) bool {
		if it.Unread {
			return it.Time.After(mark.time)
		}
		return mark.serial > 0 && (n.comment == nil || n.comment.serial <= mark.serial)
	}).yes {
		return fmt.Errorf("wrong flag: %s has the %v of %v as unread=%t", u, n, it.Time, it.Unread)
	}
	return nil
}

func (w window) checkLikesNotice(p *post, it notification) error {
	if want := w.likers(p); !want.allows(it.ActorCount) {
		return fmt.Errorf("wrong count: the notification of %s has %d who like it, but must have %d to %d", p.name, it.ActorCount, want.least, want.most)
	}
	before, likers := p.likesNotice, 0
	for _, seq := range p.firstLikes {
		if seq <= w.floor {
			likers++
		}
	}
	if !it.Time.Before(before.time) {
		p.likesNotice = likesNotice{it.Time, max(likers, before.likers)}
	}
	if it.Time.After(before.time) && len(p.firstLikes) <= before.likers {
		return fmt.Errorf("repeated notification: that of the likes of %s has moved from %v to %v, and nobody new likes it", p.name, before.time, it.Time)
	}
	return nil
}
