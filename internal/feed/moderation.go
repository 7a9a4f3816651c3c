package feed

import (
	"cmp"
	"strings"

	"github.com/tierfeed/tierfeed/internal/model"
)

// maxListedText is where a list cuts a text, so that a page of the longest posts stays small.
const maxListedText = 64 << 10

// moderated returns the lists of one kind that the reader looks after: the site's, or those of their spaces.
func (r *Read) moderated(list func(space int64) model.List) (def definition, err error) {
	if r.moderator {
		return ofList(list(0), nil), nil
	}
	for _, membership := range r.memberships() {
		if r.role(membership.Space) == model.SpaceModerator {
			def.lists = append(def.lists, list(membership.Space))
		}
	}
	if len(def.lists) == 0 {
		err = model.ErrNotModerator
	}
	return def, err
}

// judges reports whether a subject is the viewer's to deal with. A space's moderator has neither
// their own text, nor a post that has since left. post is nil if it is deleted.
func (v *viewpoint) judges(about model.Subject, post *card) bool {
	if post != nil {
		about.Space = post.Access.Space
	}
	return v.moderates(about.Space) && (v.session.moderator || about.Author != v.session.num())
}

// Text is a post's or a comment's text as moderators get it.
type Text struct {
	Title       string `json:"title"`
	Description string `json:"description"`
	Content     string `json:"content"`
	Truncated   bool   `json:"truncated"`
}

func showText(text model.Text, limit int) *Text {
	cut := strings.ToValidUTF8(text.Content[:min(len(text.Content), limit)], "")
	return &Text{text.Title, text.Description, cut, len(cut) < len(text.Content)}
}

func (t *Text) size() int {
	if t == nil {
		return 0
	}
	return len(t.Content)
}

// Subject is a thing as it is now, for a moderator.
type Subject struct {
	PostID          ID       `json:"postId"`
	CommentID       ID       `json:"commentId"`
	Space           Nullable `json:"space"`
	Author          Profile  `json:"author"`
	AuthorSuspended bool     `json:"authorSuspended"`
	Status          string   `json:"status"`
	TakedownReason  *string  `json:"takedownReason"`
	// Current is nil for what is deleted, or private.
	Current *Text `json:"current"`
}

// subjects looks things up. Of each it needs only the Thing, unless that may be gone. It gives nil
// for one that is not the viewer's to judge, or whose author is erased.
func (v *viewpoint) subjects(about []model.Subject) ([]*Subject, error) {
	r := v.reader
	comments, _, err := r.comments.GetEach(v.ctx, keysOf(about, model.Subject.Comment))
	if err != nil {
		return nil, err
	}
	for i, comment := range comments {
		if about[i].Post = max(about[i].Post, about[i].Thing); comment != nil {
			about[i].Post, about[i].Author = comment.Post, comment.Author
		}
	}
	posts := r.cards.Want(keysOf(about, func(s model.Subject) int64 { return s.Post }))
	bodies := r.bodies.Want(keysOf(about, func(s model.Subject) int64 { return max(s.Thing, 0) }))
	if err := r.cache.Fetch(v.ctx, posts, bodies); err != nil {
		return nil, err
	}
	var users, spaces []int64
	for i := range about {
		if post, found := posts.Value(i); found {
			if about[i].Space = post.Access.Space; about[i].Thing > 0 {
				about[i].Author = post.Access.Author
			}
			users = append(users, post.Access.Author)
		}
		users, spaces = append(users, about[i].Author), append(spaces, about[i].Space)
	}
	authors := r.authors.Want(keysOf(about, func(s model.Subject) int64 { return s.Author }))
	if err := v.loadStandings(users, spaces, authors); err != nil {
		return nil, err
	}
	shown := make([]*Subject, len(about))
	for i, s := range about {
		post, _ := posts.Value(i)
		by, found := authors.Value(i)
		if !found || !v.judges(s, post) {
			continue
		}
		shown[i] = &Subject{
			PostID: ID(s.Post), CommentID: ID(s.Comment()), Space: Nullable(v.spaces[s.Space].ID),
			Author: r.ShowProfile(by.Profile), AuthorSuspended: v.standings[s.Author].Suspended, Status: "deleted",
		}
		body, hasBody := bodies.Value(i)
		if exists := hasBody || comments[i] != nil && comments[i].State != model.CommentGone; exists && post != nil && !v.standings[post.Access.Author].Erased {
			if err := v.describe(shown[i], post, body, comments[i]); err != nil {
				return nil, err
			}
		}
	}
	return shown, nil
}

// describe fills in the state of a post and its body, or of a comment under it.
func (v *viewpoint) describe(s *Subject, post *card, body model.Body, comment *commentCard) error {
	text, access := textOf(post.Members), post.Access
	if text.Content = body.Content; comment != nil {
		if text = textOf(comment.Text); comment.State == model.CommentDown {
			text.TakedownReason = &comment.TakedownReason
		}
	} else if body.Revision != post.Revision && (body.Draft || body.Visible == model.Private) {
		access = body.Access // The post changed between the two lookups.
	}
	visible, err := v.sees(access, v.standingOf(post.Access))
	if s.Status, s.TakedownReason = "private", text.TakedownReason; visible {
		s.Status, s.Current = "published", showText(model.Text{Title: text.Title, Description: text.Description, Content: text.Content}, maxListedText)
	}
	if s.TakedownReason != nil {
		s.Status = "taken_down"
	}
	return err
}

// Takedown is a thing that is taken down, and when.
type Takedown struct {
	Subject
	Time string `json:"time"`
}

// Takedowns answers a moderator the things that are taken down, latest first.
func (r *Read) Takedowns(paging Paging) (Page[Takedown], error) {
	def, err := r.moderated(model.TakedownList)
	if err != nil {
		return Page[Takedown]{}, err
	}
	view := r.viewpoint()
	return listPage(&view, sourceOf(func(entries []model.Entry) ([]*Takedown, error) {
		subjects, err := view.subjects(keysOf(entries, func(e model.Entry) model.Subject { return model.Subject{Thing: e.ID} }))
		items := make([]*Takedown, len(subjects))
		for i, s := range subjects {
			if s != nil && s.TakedownReason != nil {
				items[i] = &Takedown{*s, model.FormatTime(entries[i].Rank)}
			}
		}
		return items, err
	}), def, "takedowns", paging)
}

// User is a user as moderators get them.
type User struct {
	Profile
	Suspended bool `json:"suspended"`
}

// Suspended answers a moderator the users who are suspended.
func (r *Read) Suspended(paging Paging) (Page[User], error) {
	if !r.moderator {
		return Page[User]{}, model.ErrNotModerator
	}
	view := r.viewpoint()
	source := peopleSource[User]{&view, true, func(_ model.Entry, p Profile) User { return User{p, true} }}
	return listPage(&view, source, ofList(model.SuspendedList, nil), "suspended", paging)
}

// Act is an entry of the audit log as answers give it.
type Act struct {
	ID        ID           `json:"id"`
	Time      string       `json:"time"`
	ActorID   Nullable     `json:"actorId"`
	Action    model.Action `json:"action"`
	UserID    Nullable     `json:"userId"`
	UserHash  Nullable     `json:"userHash"`
	PostID    ID           `json:"postId"`
	CommentID ID           `json:"commentId"`
	Space     Nullable     `json:"space"`
	Reason    string       `json:"reason"`
}

// Audit answers a moderator the audit log, latest first: all of it, or what is about a user.
func (r *Read) Audit(userID string, paging Paging) (page Page[Act], err error) {
	var user int64
	if !r.moderator {
		return page, model.ErrNotModerator
	} else if userID != "" {
		if user, err = r.user(userID); err != nil || user == 0 {
			return page, err
		}
	}
	view, list := r.viewpoint(), model.AuditList(user)
	return listPage(&view, sourceOf(view.acts), ofList(list, nil), string(list), paging)
}

func (v *viewpoint) acts(entries []model.Entry) ([]*Act, error) {
	acts, found, err := v.reader.acts.GetEach(v.ctx, idsOf(entries))
	if err != nil {
		return nil, err
	}
	actors := v.reader.authors.Want(keysOf(acts, func(a model.Act) int64 { return a.Actor }))
	users := v.reader.authors.Want(keysOf(acts, func(a model.Act) int64 { return a.User }))
	if err := v.reader.cache.Fetch(v.ctx, actors, users); err != nil {
		return nil, err
	}
	items := make([]*Act, len(acts))
	for i, a := range acts {
		if found[i] {
			items[i] = &Act{
				ID(a.Time), model.FormatTime(a.Time), idOf(actors.Value(i)), a.Action, idOf(users.Value(i)), Nullable(a.UserHash),
				ID(a.Post), ID(a.Comment), Nullable(a.Space), a.Reason,
			}
		}
	}
	return items, nil
}

// idOf is empty for a user who is erased.
func idOf(user *author, _ bool) Nullable { return Nullable(cmp.Or(user, &author{}).Profile.ID) }
