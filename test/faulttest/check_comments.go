package faulttest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// shownReplies is how many replies a top-level comment brings with it.
const shownReplies = 3

type shownComment struct {
	ID             string         `json:"id"`
	PostID         string         `json:"postId"`
	RootID         string         `json:"rootId"`
	ReplyTo        string         `json:"replyTo"`
	Content        string         `json:"content"`
	AuthorID       string         `json:"authorId"`
	AuthorNickname string         `json:"authorNickname"`
	Status         string         `json:"status"`
	CreateTime     time.Time      `json:"createTime"`
	ReplyCount     int            `json:"replyCount"`
	Replies        []shownComment `json:"replies"`
}

func (c *comment) learnID(id string) error {
	if c.id == "" {
		c.id = id
	}
	if c.id != id {
		return fmt.Errorf("duplicate create: %s has the ids %s and %s", c.name, c.id, id)
	}
	return nil
}

func (c *comment) idOrNone() string {
	if c == nil {
		return ""
	}
	return c.id
}

// identifyComment gives nil for a comment with no text that may be one whose id is not yet known.
func (p *post) identifyComment(got shownComment) (*comment, error) {
	name, _, _ := strings.Cut(got.Content, " ")
	if index := slices.IndexFunc(p.comments, func(c *comment) bool { return c.name == name || c.id == got.ID }); index >= 0 {
		return p.comments[index], p.comments[index].learnID(got.ID)
	}
	if name == "" && slices.ContainsFunc(p.comments, func(c *comment) bool { return c.id == "" && c.state.latest().live }) {
		return nil, nil
	}
	return nil, fmt.Errorf("unknown comment: %+v was removed from %s long ago, or never made", got, p.name)
}

// checkCommentCount lets a count lag as those of reactions may.
func (w window) checkCommentCount(name string, comments []*comment, count int) error {
	if want := w.lagging().commentCount(comments); !want.allows(count) {
		return fmt.Errorf("wrong count: %s has %d comments, but must have %d to %d", name, count, want.least, want.most)
	}
	return nil
}

// checkComment leaves it to the caller whether the comment is to be shown at all.
func (w window) checkComment(viewer *user, c *comment, got shownComment) error {
	if got.PostID != c.post.id || got.RootID != c.root.idOrNone() || got.ReplyTo != c.parent.idOrNone() {
		return fmt.Errorf("stray comment: %s is placed as %+v", c.name, got)
	}
	stands, heard, blank := w.stands(c), w.heard(viewer, c.author), got.Content+got.AuthorID+got.AuthorNickname == ""
	var explained bool
	switch got.Status {
	case "published":
		says := c.state.judge(w.floor, func(s commentState) bool { return s.stands() && got.Content == c.content(s) })
		explained = says.yes && heard.yes && got.AuthorID == c.author.name && w.checkNickname(c.author, got.AuthorNickname) == nil
	case "hidden":
		explained = blank && stands.yes && heard.no
	case "deleted":
		explained = blank && stands.no
	}
	if !explained {
		return fmt.Errorf("stale or hidden comment: %s by %s is shown as %+v, but can only be %+v", c.name, c.author, got, c.state.possible(w.floor))
	}
	return errors.Join(w.checkCommentCount(c.name, c.replies(), got.ReplyCount), w.checkFirstReplies(viewer, c, got.Replies))
}

func (w window) checkFirstReplies(viewer *user, c *comment, replies []shownComment) error {
	k := newThreadWalk(viewer, c.post, c, shownReplies)
	for _, reply := range replies {
		if err := k.step(w, reply); err != nil {
			return err
		}
	}
	// A reply that goes between the list and its text leaves a gap that nothing fills.
	if want := w.commentCount(c.replies()); want.least == want.most && len(replies) != min(want.least, shownReplies) {
		return fmt.Errorf("skip: %s brings %d of its %d replies", c.name, len(replies), want.least)
	}
	return nil
}

// checkCommentFound allows for its author and admins being told of a takedown.
func (w window) checkCommentFound(viewer *user, c *comment, found bool) error {
	shown := w.inThread(c)
	if viewer != nil && (viewer == c.author || viewer.admin) {
		shown = shown.or(c.state.judge(w.floor, func(s commentState) bool { return s.live && s.down }).and(w.remains(c.author)))
	}
	switch {
	case w.judge(c.post, viewer, situation.seen).and(shown).allows(found):
		return nil
	case found:
		return fmt.Errorf("hidden comment: %s under %s is shown", c.name, c.post.name)
	default:
		return fmt.Errorf("lost comment: %s under %s is not found", c.name, c.post.name)
	}
}

func (w window) checkLoneComment(viewer *user, c *comment, got shownComment) error {
	if got.ID != c.id {
		return fmt.Errorf("stray comment: %+v is shown for %s", got, c.name)
	}
	return w.checkComment(viewer, c, got)
}

// A threadWalk checks the pages of one pass through a post's top-level comments, or a root's replies.
type threadWalk struct {
	viewer      *user
	post        *post
	root        *comment
	size        int
	newestFirst bool

	// floor is the lowest of all its pages.
	floor uint64
	last  time.Time
	seen  map[*comment]bool
	// unnamed are the ids of comments that came without text before their creation was answered.
	unnamed []string
}

func newThreadWalk(viewer *user, p *post, root *comment, size int) *threadWalk {
	return &threadWalk{viewer: viewer, post: p, root: root, size: size, floor: unconfirmed, seen: map[*comment]bool{}}
}

// path ends ready for another parameter.
func (k *threadWalk) path() string {
	switch {
	case k.root != nil:
		return "comments/" + k.root.id + "/replies?"
	case k.newestFirst:
		return "knowposts/" + k.post.id + "/comments?sort=new&"
	default:
		return "knowposts/" + k.post.id + "/comments?"
	}
}

func (k *threadWalk) checkFound(w window, found bool) error {
	if k.root != nil && !found && w.inThread(k.root).no {
		return nil
	}
	if err := w.checkFound(k.viewer, k.post, found); err != nil {
		return fmt.Errorf("%w with its comments", err)
	}
	return nil
}

// check takes the walk's next page. The last one must leave out nothing that was there throughout.
func (k *threadWalk) check(w window, got list[shownComment]) error {
	if len(got.Items) > k.size || got.NextCursor != "" && len(got.Items) < k.size {
		return fmt.Errorf("short or long page: %d comments under %s for a size of %d", len(got.Items), k.post.name, k.size)
	}
	k.floor = min(k.floor, w.floor)
	for _, it := range got.Items {
		if err := k.step(w, it); err != nil {
			return err
		}
	}
	whole := window{model: w.model, floor: k.floor}
	for _, c := range k.post.comments {
		if got.NextCursor == "" && c.root == k.root && !k.seen[c] && !slices.Contains(k.unnamed, c.id) && whole.inThread(c).certain() {
			return fmt.Errorf("skip: the walk under %s ends without %s", k.post.name, c.name)
		}
	}
	return nil
}

func (k *threadWalk) step(w window, got shownComment) error {
	c, err := k.post.identifyComment(got)
	switch {
	case c == nil || err != nil:
		k.unnamed = append(k.unnamed, got.ID)
		return err
	case c.root != k.root || !w.inThread(c).yes:
		return fmt.Errorf("stray comment: %s does not belong in this list", c.name)
	case k.seen[c]:
		return fmt.Errorf("repeat: %s came earlier in the walk", c.name)
	case len(k.seen) > 0 && got.CreateTime.Before(k.last) != k.newestFirst:
		return fmt.Errorf("wrong order: %s comes too late in the walk", c.name)
	}
	k.seen[c], k.last = true, got.CreateTime
	return w.checkComment(k.viewer, c, got)
}
