package write

import (
	"cmp"
	"context"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/tier"
)

var (
	errNotPinnable  = model.Refuse(model.ReasonInvalid, "only a published public post that is not taken down can be pinned")
	errFeaturedFull = model.PastLimit(model.ReasonPinnedLimit, "", model.MaxPinned, "a feed can have at most %d pinned posts", model.MaxPinned)
)

// Moderate takes a thing down or restores it, dismisses its reports, or pins or unpins a post. It
// reaches things that the moderator can't see, so that hiding a post for a while doesn't dodge it.
func (w *Writer) Moderate(ctx context.Context, c *model.Caller, thing int64, action model.Action, reason string) (tier.Position, error) {
	if err := model.CheckText("reason", reason, model.MaxReason); err != nil {
		return tier.Position{}, err
	}
	m := moderation{thing: thing, action: action, reason: reason}
	if m.closes() {
		defer w.cleanUpSoon.fire()
	}
	return w.do(ctx, c, rule[none]{removal: m.closes(), load: m.load, decide: m.decide})
}

// moderation is one act on a thing.
type moderation struct {
	thing  int64
	action model.Action
	reason string
}

func (m moderation) closes() bool {
	return m.action == model.ActTakeDown || m.action == model.ActDismiss
}

func (m moderation) pins() bool { return m.action == model.ActPin || m.action == model.ActUnpin }

func (m moderation) load(s *state, me store.User) {
	about, _ := s.Cases.Want(m.thing)
	s.wantSpace(me, about.Space)
	s.Profiles.Want(about.Author)
	if m.closes() {
		s.wantToClose(about)
	}
	t, found := s.wantTarget(me, m.thing)
	if found {
		s.Notifications.Want(model.NotifyTakedown.For(t.Author, t.num))
	}
	if m.thing < 0 {
		s.wantWholeComment(model.CommentThing(m.thing))
		return
	}
	s.Posts.Want(m.thing)
	s.Deleted.Want(m.thing)
	s.Counts.Want(m.thing)
	if found && m.pins() {
		s.ListSizes.Want(model.FeaturedList(t.Space))
	}
}

func (m moderation) decide(s *state, me actor) (_ none, events []event, err error) {
	about, hasCase := s.Cases.Get(m.thing)
	t, gone := s.target(m.thing)
	if gone != nil {
		t.Subject = about.Subject
	}
	// A space's moderator is not the judge of their own text.
	if !s.moderates(me, t.Space) || !me.caller.Moderator && t.Author == me.Num && !m.pins() {
		return none{}, nil, model.ErrNotModerator
	}
	switch {
	case m.action == model.ActDismiss:
		if _, deleted, _ := s.Deleted.Peek(m.thing); !hasCase && !deleted {
			err = gone
		}
	case gone != nil:
		err = gone
	case m.thing < 0:
		events, err = m.reviseComment(s, t)
	default:
		events, err = m.revisePost(s)
	}
	if err != nil {
		return none{}, nil, err
	}
	if m.action == model.ActTakeDown && len(events) > 0 && t.Author != me.Num {
		// Nobody is named as its actor.
		events = s.notify(events, model.Notification{NotificationKey: model.NotifyTakedown.For(t.Author, t.num), Post: t.Post, Comment: t.Comment()}, 0, false)
	}
	if m.closes() {
		events = append(events, s.closeCase(about)...)
	}
	if len(events) > 0 {
		events = append(events, s.auditEvent(me, m.action, t.Subject, m.reason))
	}
	return none{}, events, nil
}

func (m moderation) revisePost(s *state) ([]event, error) {
	before, _ := s.Posts.Get(m.thing)
	after := before
	switch {
	case m.action == model.ActTakeDown && !before.TakenDown:
		after.TakenDown, after.Takedown = true, model.Takedown{Time: s.nextTime(), Reason: m.reason}
	case m.action == model.ActRestore:
		after.TakenDown, after.Takedown = false, model.Takedown{}
	case m.action == model.ActUnpin:
		after.PinTime = 0
	case m.action != model.ActPin || before.PinTime != 0:
	case !before.Listed():
		return nil, errNotPinnable
	case s.listSize(model.FeaturedList(before.Space)) >= model.MaxPinned:
		return nil, errFeaturedFull
	default:
		after.PinTime = s.nextTime()
	}
	return s.revise(before, after, body{})
}

func (m moderation) reviseComment(s *state, t target) ([]event, error) {
	before, _ := s.Comments.Get(t.Comment())
	after := before
	switch {
	case before.State == model.CommentGone, t.by.State == store.Erased:
		return nil, model.ErrNoComment
	case m.action == model.ActTakeDown:
		after.State, after.Takedown = model.CommentDown, model.Takedown{Time: s.nextTime(), Reason: m.reason, Space: t.Space}
	default:
		after.State, after.Takedown = model.CommentPublic, model.Takedown{}
	}
	return eventIf(after.State != before.State, commentEvent{&before, &after}), nil
}

// auditEvent makes an entry of the audit log. Any field of about may be zero.
func (s *state) auditEvent(me actor, action model.Action, about model.Subject, reason string) actEvent {
	return actEvent{after: model.Act{
		Time: s.nextTime(), Action: action, Actor: me.Num, User: about.Author,
		Post: about.Post, Comment: about.Comment(), Space: s.spaceID(about.Space), Reason: reason,
	}}
}

// actEvent is an entry of the audit log that is added (before is zero), or given another time.
type actEvent struct{ before, after model.Act }

func (e actEvent) derive(s *state) {
	if e.before.Time != 0 {
		s.Acts.Delete(e.before.Time)
		s.moveEntries(e.before.Places(), nil)
		s.Emit(model.AuditChanged(e.before.Time))
	}
	s.Acts.Put(e.after.Time, e.after)
	s.moveEntries(nil, e.after.Places())
	s.Emit(model.AuditChanged(e.after.Time))
}

func checkModerator(c *model.Caller, reason string) error {
	return cmp.Or(ifElse(c.Moderator, nil, model.ErrNotModerator), model.CheckText("reason", reason, model.MaxReason))
}
