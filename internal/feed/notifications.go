package feed

import (
	"iter"
	"strconv"

	"github.com/go-json-experiment/json"

	"github.com/tierfeed/tierfeed/internal/model"
)

const (
	shownActors   = 3
	excerptLength = 140
	// maxUnread is where the count of unread notifications stops.
	maxUnread = 100
)

// notice is a notification that its user may see, with the fragments that it is about.
type notice struct {
	model.Notification
	post    *card
	comment *commentCard
	actors  []*author
}

// notices judges notifications by what they are about now.
func (v *viewpoint) notices(entries []model.Entry) ([]*notice, error) {
	r, me := v.reader, v.session.num()
	rows, _, err := r.notifications.GetEach(v.ctx, keysOf(entries, func(e model.Entry) model.PackedPair {
		return model.NotificationKey{User: me, ID: e.ID}.Packed()
	}))
	if err != nil {
		return nil, err
	}
	var users, asking, spaces []int64
	for _, row := range rows {
		if users = append(users, row.Actors...); row.Kind() == model.NotifyRequest {
			asking = append(asking, row.Actors...)
		}
	}
	cards := r.cards.Want(keysOf(rows, func(n model.Notification) int64 { return n.Post }))
	comments := r.comments.Want(keysOf(rows, func(n model.Notification) int64 { return n.Comment }))
	// The profiles and follows are looked up one by one below, and are in memory by then.
	if err := v.loadStandings(users, nil, cards, comments, r.authors.Want(users), r.follows.Want(asking)); err != nil {
		return nil, err
	}
	notices := make([]*notice, len(rows))
	users = nil
	for i, row := range rows {
		n := &notice{Notification: row}
		if n.post, _ = cards.Value(i); n.post != nil {
			users, spaces = appendNamed(users, spaces, n.post.Access)
		}
		n.comment, _ = comments.Value(i)
		notices[i] = n
	}
	if err := v.loadStandings(users, spaces); err != nil {
		return nil, err
	}
	for i, n := range notices {
		shown, err := v.seesSubject(n)
		if shown {
			err = v.addActors(n)
		}
		if err != nil {
			return nil, err
		} else if !shown || n.Count <= 0 {
			notices[i] = nil
		}
	}
	return notices, nil
}

func (v *viewpoint) seesSubject(n *notice) (bool, error) {
	down := n.Kind() == model.NotifyTakedown
	switch {
	case n.Count == 0, n.Time < v.reader.now().Add(-model.NotificationLife).UnixMicro():
		return false, nil
	case n.Kind() == model.NotifyRequest:
		follows, _, err := v.reader.follows.Get(v.ctx, n.Actors[0])
		_, stands := follows.Of(n.User)
		return stands, err
	case n.Post == 0:
		return true, nil
	case n.post == nil, n.Comment == 0 && down && !n.post.Access.TakenDown:
		return false, nil
	case n.Comment != 0 && (n.comment == nil || n.comment.State == model.CommentGone || down != (n.comment.State == model.CommentDown)):
		return false, nil
	}
	return v.sees(n.post.Access, v.standingOf(n.post.Access))
}

// addActors leaves out, and takes off the count, those who are blocked, suspended or erased.
func (v *viewpoint) addActors(n *notice) error {
	if n.Kind() == model.NotifyTakedown {
		return nil
	}
	for _, user := range n.Actors {
		actor, found, err := v.reader.authors.Get(v.ctx, user)
		if err != nil {
			return err
		} else if !found || v.hidesComments(user) {
			n.Count--
		} else if len(n.actors) < shownActors {
			n.actors = append(n.actors, actor)
		}
	}
	return nil
}

// readUpTo is the time of the latest notification that the viewer has read.
func (v *viewpoint) readUpTo() (int64, error) {
	note, _, err := v.reader.notifications.Get(v.ctx, model.NoteRead.For(v.session.num(), 0).Packed())
	return note.Time, err
}

type notificationOutput struct {
	ID         ID        `json:"id"`
	Kind       string    `json:"kind"`
	PostID     ID        `json:"postId"`
	CommentID  ID        `json:"commentId"`
	Title      string    `json:"title"`
	Excerpt    string    `json:"excerpt"`
	Actors     []Profile `json:"actors"`
	ActorCount int64     `json:"actorCount"`
	Time       string    `json:"time"`
	Unread     bool      `json:"unread"`
}

func (r *Reader) showNotice(n notice, readUpTo int64) notificationOutput {
	out := notificationOutput{
		ID: ID(n.ID), Kind: n.Kind().String(), PostID: ID(n.Post), CommentID: ID(n.Comment), ActorCount: n.Count,
		Actors: keysOf(n.actors, func(a *author) Profile { return r.ShowProfile(a.Profile) }),
		Time:   model.FormatTime(n.Time), Unread: n.Time > readUpTo,
	}
	if n.post == nil {
		return out
	}
	text := textOf(n.post.Members)
	out.Title, out.Excerpt = text.Title, text.Description
	switch down := n.Kind() == model.NotifyTakedown; {
	case down && n.comment != nil:
		out.Excerpt, out.ActorCount = n.comment.TakedownReason, 0
	case down:
		out.Excerpt, out.ActorCount = *text.TakedownReason, 0
	case n.comment != nil:
		out.Excerpt = textOf(n.comment.Text).Content
	}
	if runes := []rune(out.Excerpt); len(runes) > excerptLength {
		out.Excerpt = string(runes[:excerptLength])
	}
	return out
}

func (v *viewpoint) layOutNotifications(key pageKey) (*layout, error) {
	from, err := parseCursor(key)
	if err != nil {
		return nil, err
	}
	readUpTo, err := v.readUpTo()
	if err != nil {
		return nil, err
	}
	found, err := selectPage(v, sourceOf(v.notices), ofList(model.NotificationList(v.session.num()), nil), from, 0, int(key.size))
	if err != nil {
		return nil, err
	}
	var out struct {
		Page[notificationOutput]
		Head string `json:"headCursor"`
	}
	out.Items = keysOf(found.items, func(n notice) notificationOutput { return v.reader.showNotice(n, readUpTo) })
	if out.Head = (&cursor{kind: atHead, head: *found.head}).encode(key.list()); found.next != nil {
		out.Next = new(found.next.encode(key.list()))
	}
	whole, err := json.Marshal(out)
	return &layout{whole: whole}, err
}

// NotificationHead reads the time in a head cursor of the notifications.
func NotificationHead(text string) (int64, error) {
	head, ok := decodeCursor(text, Notifications.String())
	if !ok || head.kind != atHead {
		return 0, ErrBadCursor
	}
	return head.head.Rank, nil
}

// layOutUnread counts with the source that lists, so that the two agree.
func (v *viewpoint) layOutUnread() (*layout, error) {
	readUpTo, err := v.readUpTo()
	if err != nil {
		return nil, err
	}
	unread := collector[notice]{source: sourceOf(v.notices), want: maxUnread}
	err = unread.collect(above(readUpTo, v.reader.lists.Walk(v.ctx, nil, model.NotificationList(v.session.num()))))
	count := len(unread.items)
	return &layout{whole: []byte(`{"count":` + strconv.Itoa(count) + "}"), sharing: sharing{unread: int32(count)}}, err
}

// above ends a walk at a rank.
func above(rank int64, walk iter.Seq2[model.Entry, error]) iter.Seq2[model.Entry, error] {
	return func(yield func(model.Entry, error) bool) {
		for entry, err := range walk {
			if err == nil && entry.Rank <= rank || !yield(entry, err) {
				return
			}
		}
	}
}

// Unread answers the number of the caller's unread notifications. It costs one lookup while nothing has changed.
func (r *Read) Unread() (int, error) {
	answer, err := r.List(Query{Feed: Unread})
	if err != nil {
		return 0, err
	}
	return int(answer.page.unread), nil
}
