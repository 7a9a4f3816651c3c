package write

import (
	"cmp"
	"context"
	"slices"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/tier"
)

var (
	errNoContent     = model.Invalid(model.ReasonRequired, "content", "content is required, and needs a visible character")
	errBadReplyTo    = model.Invalid(model.ReasonInvalid, "replyTo", "replyTo must be the id of a published comment on this post")
	errNotOwnComment = model.Refuse(model.ReasonNotOwner, "this comment is someone else's")
)

// CreatedComment is the result of making a comment.
type CreatedComment struct {
	ID int64
	// Comment and Author are as they were committed. Comment is nil if an earlier request made it.
	Comment *model.Comment
	Author  model.Profile
}

// CreateComment comments on a post, in reply to a comment unless replyTo is zero. The key is as for [Writer.CreatePost].
func (w *Writer) CreateComment(ctx context.Context, c *model.Caller, post, replyTo int64, fields model.CommentFields, idempotencyKey string) (CreatedComment, tier.Position, error) {
	if err := cmp.Or(fields.Check(), ifElse(fields.Content != nil && model.HasVisible(*fields.Content), nil, errNoContent)); err != nil {
		return CreatedComment{}, tier.Position{}, err
	}
	receipt, err := newReceipt(idempotencyKey, fields, post, replyTo)
	if err != nil {
		return CreatedComment{}, tier.Position{}, err
	}
	template := model.Comment{Post: post, ReplyTo: replyTo}
	fields.Apply(&template)
	return run(ctx, w, c, createComment(template, fields.Mentions, receipt))
}

func createComment(template model.Comment, mentions *[]string, receipt receipt) rule[CreatedComment] {
	return rule[CreatedComment]{
		size: int(template.Size) + mentionsSize(mentions),
		load: func(s *state, me store.User) {
			s.wantThingID()
			s.Profiles.Want(me.Num)
			s.Totals.Want(me.Num)
			s.wantHead(me, template.Post)
			s.Counts.Want(template.Post)
			s.wantMentions(me, mentions, nil, 0)
			receipt.want(s, me)
			if template.ReplyTo == 0 {
				return
			}
			if parent, found := s.wantTarget(me, model.CommentThing(template.ReplyTo)); found {
				s.wantCounts(model.CommentThing(cmp.Or(parent.comment.Root, template.ReplyTo)))
			}
		},
		decide: func(s *state, me actor) (CreatedComment, []event, error) {
			if thing, err := receipt.earlier(s, me); thing != 0 || err != nil {
				return CreatedComment{ID: model.CommentThing(thing)}, nil, err
			}
			c := template
			head, err := s.visibleHead(me, c.Post)
			if err != nil {
				return CreatedComment{}, nil, err
			}
			parent, err := s.parentOf(me, &c)
			if err = cmp.Or(ifElse(head.Lock == model.Unlocked, nil, errLocked), err, s.checkQuota(me.Num, c.Size)); err != nil {
				return CreatedComment{}, nil, err
			}
			if mentions != nil {
				c.Mentions = s.userNums(*mentions)
			}
			c.ID, c.Num, c.Author, c.CreateTime = s.nextThingID(), s.nextThingNum(), me.Num, s.nextTime()
			events := receipt.keep([]event{commentEvent{after: &c}}, me, c.Thing())
			return CreatedComment{c.ID, &c, s.rowOf(me).Profile()}, s.notifyOfComment(events, &c, head, parent.Author), nil
		},
	}
}

// parentOf gives the comment that a new one answers, if any, and sets the new one's root.
func (s *state) parentOf(me actor, c *model.Comment) (target, error) {
	if c.ReplyTo == 0 {
		return target{}, nil
	}
	parent, err := s.target(model.CommentThing(c.ReplyTo))
	switch {
	case err != nil, parent.Post != c.Post, parent.comment.State != model.CommentPublic:
		return parent, errBadReplyTo
	case s.blocked(me.User, parent.by):
		return parent, errBlocked
	case parent.by.State.Standing().HidesComments():
		return parent, errBadReplyTo
	}
	c.Root = cmp.Or(parent.comment.Root, c.ReplyTo)
	return parent, nil
}

// notifyOfComment notifies the author of the comment that is answered, the mentioned users and the
// post's author. Each gets only the first of those that applies.
func (s *state) notifyOfComment(events []event, c *model.Comment, post store.Head, answered int64) []event {
	notified := append(make([]int64, 0, 4), 0) // Zero stands for nobody.
	notify := func(kind model.NotificationKind, user int64) {
		if !slices.Contains(notified, user) {
			notified = append(notified, user)
			events = s.notifyNew(events, model.Notification{NotificationKey: kind.For(user, c.Num), Post: c.Post, Comment: c.ID}, c.Author)
		}
	}
	notify(model.NotifyReply, answered)
	for _, user := range c.Mentions {
		if s.mayMention(c.Author, user, post.Access) {
			notify(model.NotifyMention, user)
		}
	}
	notify(model.NotifyComment, post.Author)
	return events
}

// EditComment sets those of the fields of the caller's comment that are given.
func (w *Writer) EditComment(ctx context.Context, c *model.Caller, id int64, fields model.CommentFields) (tier.Position, error) {
	if err := cmp.Or(fields.Check(), ifElse(fields.Content == nil || model.HasVisible(*fields.Content), nil, errNoContent)); err != nil {
		return tier.Position{}, err
	}
	kinds := []model.NotificationKind{model.NotifyReply, model.NotifyMention, model.NotifyComment}
	return w.do(ctx, c, rule[none]{
		size: fields.TextBytes() + mentionsSize(fields.Mentions),
		load: func(s *state, me store.User) {
			s.Totals.Want(me.Num)
			s.wantWholeComment(id)
			if t, found := s.wantTarget(me, model.CommentThing(id)); found {
				s.wantMentions(me, fields.Mentions, nil, t.num, kinds...)
			}
		},
		decide: func(s *state, me actor) (none, []event, error) {
			t, err := s.visibleTarget(me, model.CommentThing(id), false)
			if err = cmp.Or(err, ifElse(t.Author == me.Num, nil, errNotOwnComment), ifElse(t.head.Lock == model.Unlocked, nil, errLocked)); err != nil {
				return none{}, nil, err
			}
			before, _ := s.Comments.Get(id)
			after := before
			fields.Apply(&after)
			if fields.Mentions != nil {
				after.Mentions = s.userNums(*fields.Mentions)
			}
			if after.Content != before.Content || after.Custom != before.Custom {
				after.EditTime = max(s.now.UnixMicro(), before.CreateTime, before.EditTime+1)
			} else if slices.Equal(after.Mentions, before.Mentions) {
				return none{}, nil, nil
			}
			events := []event{commentEvent{&before, &after}}
			for _, user := range ifElse(fields.Mentions != nil, after.Mentions, nil) {
				notified := slices.ContainsFunc(kinds, func(kind model.NotificationKind) bool { return s.hasNotification(kind.For(user, t.num)) })
				if !notified && s.mayMention(me.Num, user, t.head.Access) {
					events = s.notifyNew(events, model.Notification{NotificationKey: model.NotifyMention.For(user, t.num), Post: t.Post, Comment: id}, me.Num)
				}
			}
			return none{}, events, s.checkQuota(me.Num, after.Size-before.Size)
		},
	})
}

// DeleteComment deletes the caller's comment, wherever it is, or any under the caller's post.
func (w *Writer) DeleteComment(ctx context.Context, c *model.Caller, id int64) (tier.Position, error) {
	thing := model.CommentThing(id)
	return w.do(ctx, c, rule[none]{
		removal: true,
		load: func(s *state, me store.User) {
			if t, found := s.wantTarget(me, thing); found {
				s.wantCommentRow(t.comment)
			}
		},
		decide: func(s *state, me actor) (none, []event, error) {
			t, err := s.target(thing)
			if err == nil && me.Num != t.Author && me.Num != t.head.Author {
				_, err = s.visibleTarget(me, thing, false)
				err = cmp.Or(err, errNotOwnComment)
			}
			if err != nil || t.comment.State == model.CommentGone {
				return none{}, nil, err
			}
			return none{}, []event{commentEvent{&t.comment, t.comment.Deleted()}}, nil
		},
	})
}
