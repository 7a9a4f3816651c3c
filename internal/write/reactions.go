package write

import (
	"context"
	"slices"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/tier"
)

// React gives a reaction to a thing that the caller can see, or takes one back from any thing.
func (w *Writer) React(ctx context.Context, c *model.Caller, thing int64, name string, held bool) (changed bool, position tier.Position, err error) {
	kind, err := w.kinds.Named(name)
	if err == nil && kind.Reaction == model.Fav && thing < 0 {
		err = model.Invalid(model.ReasonInvalid, "entityType", "entityType must be knowpost for a fav")
	}
	if err != nil {
		return false, position, err
	}
	return run(ctx, w, c, react(thing, kind, ifElse(kind.Reaction == model.Fav, nil, w.kinds.Shown), held))
}

// react makes the rule for one reaction. others are the kinds whose rows it must read too: those that
// it may exclude, or that share its notification. They may include kind.
func react(thing int64, kind model.Kind, others []model.Kind, held bool) rule[bool] {
	if len(others) == 0 {
		others = []model.Kind{kind}
	}
	return rule[bool]{
		load: func(s *state, me store.User) {
			s.Counts.Want(thing)
			t, found := s.wantTarget(me, thing)
			if !found {
				return
			}
			for _, other := range others {
				s.Reactions.Want(store.ReactionKey{User: me.Num, Bit: other.Bit(t.num)})
			}
			if kind.Reaction != model.Fav {
				s.Notifications.Want(model.NotifyReaction.For(t.Author, t.num))
				s.Notifications.Want(model.NoteUnreacted.For(me.Num, t.num))
			}
		},
		decide: func(s *state, me actor) (_ bool, _ []event, err error) {
			var t target
			if held {
				t, err = s.visibleTarget(me, thing, false)
			} else {
				t, err = s.target(thing)
			}
			if err != nil {
				// Taking one back from what is gone is no error.
				return false, nil, ifElse(held, err, nil)
			}
			events := s.setReaction(me, t, kind, others, held)
			return len(events) > 0, events, nil
		},
	}
}

// setReaction also takes back the reactions that the kind excludes. A user counts once in the author's
// notification, however many kinds they give.
func (s *state) setReaction(me actor, t target, kind model.Kind, all []model.Kind, held bool) (events []event) {
	key := store.ReactionKey{User: me.Num, Bit: kind.Bit(t.num)}
	if _, wasHeld := s.Reactions.Get(key); wasHeld == held {
		return nil
	}
	var wasNotified, isNotified bool
	var reactedAt int64
	for _, other := range all {
		reaction, has := s.Reactions.Get(store.ReactionKey{User: me.Num, Bit: other.Bit(t.num)})
		ends := has && (other.Reaction == kind.Reaction || held && slices.Contains(kind.Excludes, other.Reaction))
		if ends {
			events = append(events, reactionEvent{reaction, false})
		}
		if has && other.Notifies() {
			wasNotified, isNotified, reactedAt = true, isNotified || !ends, reaction.Time
		}
	}
	if held {
		reaction := store.Reaction{ReactionKey: key, Thing: t.Thing, Time: s.now.UnixMicro()}
		if kind.Reaction == model.Fav { // Its time is its rank among the user's favourites.
			reaction.Time = s.nextTime()
		}
		events, isNotified = append(events, reactionEvent{reaction, true}), isNotified || kind.Notifies()
	}
	news, undone := model.NotifyReaction.For(t.Author, t.num), model.NoteUnreacted.For(me.Num, t.num)
	switch {
	case isNotified && !wasNotified:
		return s.notify(events, model.Notification{NotificationKey: news, Post: t.Post, Comment: t.Comment()}, me.Num, s.hasNotification(undone))
	case wasNotified && !isNotified:
		return s.retractNotification(events, news, undone, reactedAt)
	}
	return events
}

// reactionEvent is a reaction that is given or taken back. What [state.wantCounts] wants must have been loaded.
type reactionEvent struct {
	store.Reaction
	held bool
}

func (e reactionEvent) derive(s *state) {
	kind, num := model.ReactionAt(e.Bit)
	if e.held {
		s.Reactions.Put(e.ReactionKey, e.Reaction)
	} else {
		s.Reactions.Delete(e.ReactionKey)
	}
	if kind == model.Fav {
		s.setEntry(model.FavoriteList(e.User), model.Entry{Rank: e.Time, ID: e.Thing}, e.held)
	}
	if !s.bulk {
		s.Emit(model.ReactionChanged(e.User, num, kind, e.held))
	}
	s.updateCounts(e.Thing, func(counts model.Counts) model.Counts {
		counts.Set(kind, addToCount(counts.Of(kind), delta(!e.held, e.held)))
		return counts
	})
	if s.actor != nil {
		recorded := s.eventAbout(ifElse(e.held, model.ReactionCreated, model.ReactionDeleted), e.Thing)
		recorded.Kind = s.Site.KindName(kind)
		s.record(recorded)
	}
}

func (s *state) wantReactionRow(r store.Reaction) {
	s.Reactions.Want(r.ReactionKey)
	s.wantCounts(r.Thing)
}

func removeReactions(reactions []store.Reaction) *command {
	return forEach(reactions, (*state).wantReactionRow, func(s *state, r store.Reaction) []event {
		current, held := s.Reactions.Get(r.ReactionKey)
		return eventIf(held, reactionEvent{Reaction: current})
	})
}
