package feed

import (
	"slices"
	"strconv"
	"time"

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

// notices judges notifications by what they are about now. It loads what costs most last.
func (s *noticeSource) notices(entries []model.Entry) ([]*notice, error) {
	if err := s.judgePosts(entries); err != nil {
		return nil, err
	}
	notices := make([]*notice, len(entries))
	var shown []*notice
	for i, entry := range entries {
		if post := s.posts[int64(entry.Mark)]; post != nil || entry.Mark == 0 {
			notices[i] = &notice{post: post}
			notices[i].User, notices[i].ID, shown = s.session.num(), entry.ID, append(shown, notices[i])
		}
	}
	if err := s.loadNotifications(shown); err != nil {
		return nil, err
	}
	for _, n := range shown {
		if err := s.judgeActors(n); err != nil {
			return nil, err
		}
	}
	shown = slices.DeleteFunc(shown, func(n *notice) bool { return n.Count == 0 })
	comments, _, err := s.reader.comments.GetEach(s.ctx, keysOf(shown, func(n *notice) int64 { return n.Comment }))
	if err != nil {
		return nil, err
	}
	for i, n := range shown {
		n.comment = comments[i]
	}
	for i, n := range notices {
		if n != nil && (n.Count == 0 || !n.stands(s.reader.now())) {
			notices[i] = nil
		}
	}
	return notices, nil
}

// loadNotifications fills in the notices' rows, and brings what judgeActors looks up into memory.
func (v *viewpoint) loadNotifications(notices []*notice) error {
	r := v.reader
	rows, _, err := r.notifications.GetEach(v.ctx, keysOf(notices, func(n *notice) model.PackedPair { return n.Packed() }))
	if err != nil {
		return err
	}
	var users, asking []int64
	for i, row := range rows {
		notices[i].Notification = row
		if users = append(users, row.Actors...); row.Kind() == model.NotifyRequest {
			asking = append(asking, row.Actors...)
		}
	}
	return v.loadStandings(users, nil, r.authors.Want(users), r.follows.Want(asking))
}

// judgeActors leaves out, and takes off the count, those who are blocked, suspended or erased, or who
// have withdrawn their request. If that is all who are kept, the count is zero.
func (v *viewpoint) judgeActors(n *notice) error {
	if n.Kind() == model.NotifyTakedown {
		return nil
	}
	for _, user := range n.Actors {
		actor, counts, err := v.reader.authors.Get(v.ctx, user)
		if counts && n.Kind() == model.NotifyRequest {
			var follows model.Follows
			follows, _, err = v.reader.follows.Get(v.ctx, user)
			_, counts = follows.Of(n.User)
		}
		switch {
		case err != nil:
			return err
		case !counts || v.hidesComments(user, false):
			n.Count--
		case len(n.actors) < shownActors:
			n.actors = append(n.actors, actor)
		}
	}
	if len(n.actors) == 0 && len(n.Actors) > 0 {
		n.Count = 0
	}
	return nil
}

// stands reports whether what the notification tells of still holds, and is recent.
func (n *notice) stands(now time.Time) bool {
	switch down := n.Kind() == model.NotifyTakedown; {
	case n.Time < now.Add(-model.NotificationLife).UnixMicro():
		return false
	case n.Comment != 0:
		return n.comment != nil && n.comment.State != model.CommentGone && down == (n.comment.State == model.CommentDown)
	default:
		return !down || n.post.Access.TakenDown
	}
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
	newSource := func() entrySource[notice] { return newNoticeSource(v) }
	found, err := selectMoving(v, newSource, model.NotificationList(v.session.num()), from, int(key.size))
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
	count, err := readMoving(v, model.NotificationList(v.session.num()), readUpTo, func(walk entryWalk) (int, error) {
		unread := collector[notice]{source: newNoticeSource(v), want: maxUnread}
		err := unread.collect(walk)
		return len(unread.items), err
	})
	return &layout{whole: []byte(`{"count":` + strconv.Itoa(count) + "}"), sharing: sharing{unread: int32(count)}}, err
}

// Unread answers the number of the caller's unread notifications. It costs one lookup while nothing has changed.
func (r *Read) Unread() (int, error) {
	answer, err := r.List(Query{Feed: Unread})
	if err != nil {
		return 0, err
	}
	return int(answer.page.unread), nil
}
