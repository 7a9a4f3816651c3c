package write

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/tier"
)

// Created is the result of making a post.
type Created struct {
	ID int64
	// Post, Author and Space are as they were committed. Post is nil if an earlier request made it.
	Post   *model.Post
	Author model.Profile
	Space  model.Space
}

// CreatePost makes a post. Repeated with the same key, if one is given, it returns the same id,
// even if that post has since been deleted.
func (w *Writer) CreatePost(ctx context.Context, c *model.Caller, fields model.Fields, draft bool, idempotencyKey string) (Created, tier.Position, error) {
	if err := fields.Check(); err != nil {
		return Created{}, tier.Position{}, err
	}
	p := model.Post{Access: model.Access{Visible: model.Public, Draft: draft}}
	fields.Apply(&p, w.links)
	if err := p.CheckWritten(nil); err != nil {
		return Created{}, tier.Position{}, err
	}
	receipt, err := newReceipt(idempotencyKey, fields, draft)
	if err != nil {
		return Created{}, tier.Position{}, err
	}
	return run(ctx, w, c, createPost(p, fields, receipt))
}

// A body is a post's new text, searched for images before it is queued. The zero value is no change.
type body struct {
	given   bool
	content string
	images  []string
}

func newBody(content *string) body {
	if content == nil {
		return body{}
	}
	return body{true, *content, new(model.Post).UploadKeys(*content)}
}

// createPost takes a post to which the fields have been applied.
func createPost(template model.Post, fields model.Fields, receipt receipt) rule[Created] {
	body := newBody(fields.Content)
	template.Revision, template.BodySize = 1, int64(len(body.content))
	return rule[Created]{
		size: int(template.Totals(model.Counts{}).TextBytes) + mentionsSize(fields.Mentions),
		load: func(s *state, me store.User) {
			s.wantThingID()
			s.Profiles.Want(me.Num)
			s.Totals.Want(me.Num)
			s.wantForFields(me, fields, model.Post{})
			receipt.want(s, me)
		},
		decide: func(s *state, me actor) (Created, []event, error) {
			if id, err := receipt.earlier(s, me); id != 0 || err != nil {
				return Created{ID: id}, nil, err
			}
			p := template
			p.Author = me.Num
			if err := cmp.Or(s.applyFields(me, fields, &model.Post{Access: model.Access{Draft: true}}, &p), s.checkLimits(nil, &p)); err != nil {
				return Created{}, nil, err
			}
			p.ID, p.Num, p.CreateTime = s.nextThingID(), s.nextThingNum(), s.nextTime()
			if !p.Draft {
				p.PublishTime = p.CreateTime
			}
			space, _ := s.Spaces.Get(p.Space)
			p.Uncounted = space.Closed()
			events := s.notifyMentioned(receipt.keep([]event{postEvent{after: &p, body: body}}, me, p.ID), &p, true)
			return Created{p.ID, &p, s.rowOf(me).Profile(), space}, events, nil
		},
	}
}

var errPinnedLimit = model.PastLimit(model.ReasonPinnedLimit, "isTop", model.MaxPinned, "isTop: a user can have at most %d pinned posts", model.MaxPinned)

// checkLimits refuses a change to a post that takes its author past a limit.
func (s *state) checkLimits(before, after *model.Post) error {
	added := after.Totals(model.Counts{}).Minus(before.Totals(model.Counts{}))
	if added.Pinned > 0 && s.atPinLimit(after.Author) {
		return errPinnedLimit
	}
	return s.checkQuota(after.Author, added.TextBytes)
}

func (s *state) atPinLimit(author int64) bool { return s.totals(author).Pinned >= model.MaxPinned }

// EditPost sets those of a post's fields that are given.
func (w *Writer) EditPost(ctx context.Context, c *model.Caller, id int64, fields model.Fields) (tier.Position, error) {
	if err := fields.Check(); err != nil {
		return tier.Position{}, err
	}
	if fields.Space != nil {
		defer w.cleanUpSoon.fire()
	}
	return w.do(ctx, c, editPost(id, fields, func(p *model.Post) { fields.Apply(p, w.links) }))
}

// PublishPost publishes a draft, which must be at the revision if one is given. It leaves any other post as it is,
// whatever its revision, so that a repeat succeeds.
func (w *Writer) PublishPost(ctx context.Context, c *model.Caller, id int64, revision *int64) (tier.Position, error) {
	edit := editPost(id, model.Fields{Revision: revision}, func(p *model.Post) { p.Draft = false })
	publish := edit
	publish.decide = func(s *state, me actor) (none, []event, error) {
		if p, err := s.ownPost(me, id); err != nil || !p.Draft {
			return none{}, nil, err
		}
		return edit.decide(s, me)
	}
	return w.do(ctx, c, publish)
}

// editPost edits one of the caller's posts, and replaces its body if the fields have one. A moderator
// may set some fields of another's.
func editPost(id int64, fields model.Fields, edit func(*model.Post)) rule[none] {
	body := newBody(fields.Content)
	return rule[none]{
		size: fields.TextBytes() + mentionsSize(fields.Mentions),
		load: func(s *state, me store.User) {
			s.wantForFields(me, fields, s.wantToRevise(me, id, body.given))
			if fields.Space != nil {
				s.Cases.Want(id)
			}
		},
		decide: func(s *state, me actor) (none, []event, error) {
			before, err := s.ownPost(me, id)
			moderating := errors.Is(err, errNotOwnPost) && fields.OpenToModerators() && s.moderates(me, before.Space)
			if err != nil && !moderating {
				return none{}, nil, err
			}
			after := before
			edit(&after)
			if err := cmp.Or(fields.CheckRevision(&before), after.CheckWritten(&before), s.applyFields(me, fields, &before, &after)); err != nil {
				return none{}, nil, err
			}
			events, err := s.revise(before, after, body)
			switch {
			case len(events) == 0:
				return none{}, nil, err
			case moderating:
				events = append(events, s.auditEvent(me, model.ActEdit, model.Subject{Thing: id, Post: id, Author: after.Author, Space: after.Space}, ""))
			default:
				events = s.notifyMentioned(events, &after, false)
			}
			if after.Space != before.Space {
				events = append(events, s.moveCase(id, after.Space)...)
			}
			return none{}, events, nil
		},
	}
}

// wantToRevise gives the post, once loaded.
func (s *state) wantToRevise(me store.User, id int64, withBody bool) model.Post {
	s.Counts.Want(id)
	s.Totals.Want(me.Num)
	p, own := s.wantOwnPost(me, id)
	if own && withBody {
		s.wantBody(p)
	}
	return p
}

// revise decides a post's new state. If nothing differs, there is no event.
func (s *state) revise(before, after model.Post, newText body) ([]event, error) {
	var oldText string
	if newText.given {
		if oldText = s.bodyOf(before); oldText == newText.content {
			oldText, newText = "", body{}
		} else {
			after.BodySize = int64(len(newText.content))
		}
	}
	edited := newText.given || before.Title != after.Title || before.Description != after.Description || before.Custom != after.Custom ||
		!slices.Equal(before.Tags, after.Tags) || !slices.Equal(before.Images, after.Images)
	if !after.Listed() || after.Space != before.Space {
		after.PinTime = 0
	}
	if !edited && before.Access == after.Access && before.Pinned == after.Pinned && before.Lock == after.Lock &&
		before.PinTime == after.PinTime && slices.Equal(before.Mentions, after.Mentions) {
		return nil, nil
	}
	if err := s.checkLimits(&before, &after); err != nil {
		return nil, err
	}
	after.Revision++
	if after.Access != before.Access {
		after.AccessRevision = after.Revision
	}
	space, _ := s.Spaces.Get(after.Space)
	after.Uncounted = space.Closed()
	if before.Draft && !after.Draft {
		after.PublishTime = s.nextTime()
	} else if edited && !before.Draft {
		// It names a version of the text in reports, so two edits never share one.
		after.EditTime = max(s.now.UnixMicro(), after.PublishTime, before.EditTime+1)
	}
	return []event{postEvent{before: &before, after: &after, body: newText, oldBody: oldText}}, nil
}

// DeletePost deletes a post for good. What refers to it is cleaned up afterwards.
func (w *Writer) DeletePost(ctx context.Context, c *model.Caller, id int64) (tier.Position, error) {
	defer w.cleanUpSoon.fire()
	return w.do(ctx, c, rule[none]{
		removal: true,
		load: func(s *state, me store.User) {
			s.Deleted.Want(id)
			s.wantToRevise(me, id, true)
		},
		decide: func(s *state, me actor) (none, []event, error) {
			p, err := s.ownPost(me, id)
			if err == nil {
				return none{}, []event{postEvent{before: &p, oldBody: s.bodyOf(p)}}, nil
			}
			// An author may repeat a deletion. To anyone else the post is missing.
			if deletion, _ := s.Deleted.Get(id); errors.Is(err, model.ErrNoPost) && deletion.Author == me.Num {
				err = nil
			}
			return none{}, nil, err
		},
	})
}
