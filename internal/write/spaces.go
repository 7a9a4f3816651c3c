package write

import (
	"cmp"
	"context"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/tier"
)

// PutSpace makes a space, or sets those of its fields that are given.
func (w *Writer) PutSpace(ctx context.Context, c *model.Caller, id string, fields model.SpaceFields) (model.SpaceView, tier.Position, error) {
	if err := cmp.Or(checkAdmin(c), model.CheckSpaceID("id", id), fields.Check()); err != nil {
		return model.SpaceView{}, tier.Position{}, err
	}
	if fields.Read != nil {
		defer w.cleanUpSoon.fire()
	}
	return run(ctx, w, c, rule[model.SpaceView]{
		load: func(s *state, me store.User) {
			if num := s.wantSpaceByID(me, id); num != 0 {
				s.ListSizes.Want(model.MemberList(num))
				s.ListSizes.Want(model.FeedList(num))
			}
		},
		decide: func(s *state, me actor) (view model.SpaceView, _ []event, err error) {
			before, found := s.readableSpace(me, id)
			if !found {
				if view.Space, err = fields.New(id); err == nil && s.Site.LastSpace == model.MaxSpaceNum {
					err = model.PastLimit(model.ReasonSpaceLimit, "", model.MaxSpaceNum, "a site can have had at most %d spaces", model.MaxSpaceNum)
				}
				view.Num = s.Site.LastSpace + 1
			} else {
				view = model.SpaceView{
					Space: fields.Apply(before), Role: s.inSpace(me.User, before.Num).Role,
					Members: s.listSize(model.MemberList(before.Num)), Posts: s.listSize(model.FeedList(before.Num)),
				}
				if view.Read != before.Read {
					view.Recount = s.nextTime()
				}
			}
			if err != nil || view.Space == before {
				return view, nil, err
			}
			return view, []event{spaceEvent{before, view.Space}, s.auditSpace(me, model.ActPutSpace, id, 0)}, nil
		},
	})
}

// DeleteSpace deletes a space that holds no post. Its members are removed afterwards.
func (w *Writer) DeleteSpace(ctx context.Context, c *model.Caller, id string) (tier.Position, error) {
	if err := cmp.Or(checkAdmin(c), model.CheckSpaceID("id", id)); err != nil {
		return tier.Position{}, err
	}
	defer w.cleanUpSoon.fire()
	return w.do(ctx, c, rule[none]{
		removal: true,
		load: func(s *state, me store.User) {
			if num := s.wantSpaceByID(me, id); num != 0 {
				s.ListSizes.Want(model.SpacePostList(num))
			}
		},
		decide: func(s *state, me actor) (none, []event, error) {
			before, found := s.readableSpace(me, id)
			switch {
			case !found:
				return none{}, nil, nil
			case s.listSize(model.SpacePostList(before.Num)) > 0:
				return none{}, nil, model.Refuse(model.ReasonNotEmpty, "the space still holds posts or drafts")
			}
			after := model.Space{Num: before.Num, Read: before.Read, Recount: s.nextTime()}
			return none{}, []event{spaceEvent{before, after}, s.auditSpace(me, model.ActDeleteSpace, id, 0)}, nil
		},
	})
}

func (s *state) auditSpace(me actor, action model.Action, id string, user int64) actEvent {
	e := s.auditEvent(me, action, model.Subject{Author: user}, "")
	e.after.Space = id
	return e
}

// spaceEvent is a space that is made (before is zero), changed, or deleted (after has no id).
type spaceEvent struct{ before, after model.Space }

func (e spaceEvent) derive(s *state) {
	id, num, recorded := cmp.Or(e.after.ID, e.before.ID), e.after.Num, model.SpaceUpdated
	switch {
	case e.before.Num == 0:
		s.Site.LastSpace, recorded = num, model.SpaceCreated
		s.SpaceNums.Put(id, num)
	case e.after.ID == "":
		recorded = model.SpaceDeleted
		s.SpaceNums.Delete(id)
	}
	s.Spaces.Put(num, e.after)
	s.moveEntries(e.before.Places(), e.after.Places())
	s.Emit(model.SpaceChanged(id, num)...)
	s.record(model.Event{Type: recorded, Space: id})
}

// finishSpaceChange removes a deleted space's members and then its row. For a space that was opened or
// closed, it adds the posts to their authors' totals or takes them off. If the space changes again
// meanwhile, it stays marked for another run.
func (w *Writer) finishSpaceChange(ctx context.Context, space model.Space) error {
	list, forPage := model.FeedList(space.Num), recountPosts
	if space.ID == "" {
		list, forPage = model.MemberList(space.Num), removeMembers(func(user int64) store.Pair { return store.Pair{Actor: user, Target: space.Num} })
	}
	for page, err := range w.pages(ctx, list, chunkRows/2) {
		if err != nil {
			return err
		}
		if err := w.runChunk(ctx, forPage(page)); err != nil {
			return err
		}
	}
	return w.runChunk(ctx, forEach([]int64{space.Num}, func(s *state, num int64) { s.Spaces.Want(num) }, func(s *state, num int64) []event {
		current, _ := s.Spaces.Get(num)
		return eventIf(current.Recount == space.Recount, rowEvent(func(s *state) {
			current.Recount = 0
			if current.ID == "" {
				s.Spaces.Delete(num)
			} else {
				s.Spaces.Put(num, current)
			}
		}))
	}))
}

func recountPosts(entries []model.Entry) *command {
	return forEach(entries, func(s *state, e model.Entry) {
		p, _ := s.Posts.Want(e.ID)
		s.Spaces.Want(p.Space)
		s.Counts.Want(e.ID)
	}, func(s *state, e model.Entry) []event {
		before, _ := s.Posts.Get(e.ID)
		space, _ := s.Spaces.Get(before.Space)
		after := before
		after.Uncounted = space.Closed()
		return eventIf(after.Uncounted != before.Uncounted, postEvent{before: &before, after: &after})
	})
}
