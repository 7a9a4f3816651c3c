package write

import (
	"context"
	"slices"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/tier"
)

// keptActors is more than are shown, so that some are left when the latest undo their acts.
const keptActors = 8

// Only rules add notifications, so an import makes none.

// notificationEvent is a notification as it now is, or with removed set one that goes.
type notificationEvent struct {
	model.Notification
	removed bool
}

// derive leaves the list and the log to [state.finish], since a batch may hold hundreds of likes of one post.
func (e notificationEvent) derive(s *state) {
	if _, seen := s.notified[e.NotificationKey]; !seen {
		if s.notified == nil {
			s.notified = map[model.NotificationKey]model.Notification{}
		}
		before, _ := s.Notifications.Get(e.NotificationKey)
		before.NotificationKey = e.NotificationKey
		s.notified[e.NotificationKey] = before
	}
	if e.removed {
		s.Notifications.Delete(e.NotificationKey)
	} else {
		s.Notifications.Put(e.NotificationKey, e.Notification)
	}
}

func (s *state) hasNotification(key model.NotificationKey) bool {
	_, found := s.Notifications.Get(key)
	return found
}

// notify appends the event that adds an actor to the notification with n's key, or makes it. With repeat,
// the actor has done and undone this before: the notification then keeps its time, so it does not
// become unread again.
func (s *state) notify(events []event, n model.Notification, actor int64, repeat bool) []event {
	if n.User == actor {
		return events
	}
	stored, found := s.Notifications.Get(n.NotificationKey)
	n.Since = s.now.UnixMicro()
	if found {
		n = stored
	}
	if !slices.Contains(n.Actors, actor) {
		n.Count, n.Actors = n.Count+1, append([]int64{actor}, n.Actors[:min(len(n.Actors), keptActors-1)]...)
	}
	if !found || !repeat {
		n.Time = s.nextTime()
	}
	return append(events, notificationEvent{Notification: n})
}

// notifyNew is notify for a notification that is known not to exist, and so was not loaded.
func (s *state) notifyNew(events []event, n model.Notification, actor int64) []event {
	s.Notifications.AssumeAbsent(n.NotificationKey)
	return s.notify(events, n, actor, false)
}

// retractNotification appends the events for an act that is undone, such as a like. It takes the actor
// out of the notification under key, and leaves a note under undone so that doing it again counts as a
// repeat. acted is the time of the act.
func (s *state) retractNotification(events []event, key, undone model.NotificationKey, acted int64) []event {
	n, found := s.Notifications.Get(key)
	actor := undone.User
	// An act from before the notification, as from an import, was never counted.
	if counted := slices.Contains(n.Actors, actor) || acted >= n.Since && n.Count > int64(len(n.Actors)); found && counted {
		n.Count, n.Actors = n.Count-1, slices.DeleteFunc(slices.Clone(n.Actors), func(user int64) bool { return user == actor })
		events = append(events, notificationEvent{Notification: n})
	}
	if key.User == actor || s.hasNotification(undone) {
		return events
	}
	return append(events, notificationEvent{Notification: model.Notification{NotificationKey: undone, Time: s.now.UnixMicro()}})
}

// ReadNotifications marks the caller's notifications as read, up to a time.
func (w *Writer) ReadNotifications(ctx context.Context, c *model.Caller, upTo int64) (tier.Position, error) {
	return w.do(ctx, c, rule[none]{
		forSuspended: true,
		load:         func(s *state, me store.User) { s.Notifications.Want(model.NoteRead.For(me.Num, 0)) },
		decide: func(s *state, me actor) (none, []event, error) {
			key := model.NoteRead.For(me.Num, 0)
			before, _ := s.Notifications.Get(key)
			// A cursor from before a restore must not mark what is yet to come.
			after := model.Notification{NotificationKey: key, Time: min(upTo, s.Site.LastTime)}
			return none{}, eventIf(after.Time > before.Time, notificationEvent{Notification: after}), nil
		},
	})
}

func (s *state) wantNotificationRow(n model.Notification) { s.Notifications.Want(n.NotificationKey) }

func removeNotifications(unwanted func(*state, model.Notification) bool) func([]model.Notification) *command {
	return func(some []model.Notification) *command {
		return forEach(some, (*state).wantNotificationRow, func(s *state, n model.Notification) []event {
			current, found := s.Notifications.Get(n.NotificationKey)
			return eventIf(found && unwanted(s, current), notificationEvent{current, true})
		})
	}
}

// ExpireNotificationsNow removes the notifications that are past their life. Readers leave those out already.
func (w *Writer) ExpireNotificationsNow(ctx context.Context) error {
	expired := func(now int64, n model.Notification) bool { return n.Time < now-model.NotificationLife.Microseconds() }
	remove := removeNotifications(func(s *state, n model.Notification) bool { return expired(s.now.UnixMicro(), n) })
	for after := (model.NotificationKey{}); ; {
		some, err := w.store.NotificationsAfter(ctx, after, chunkRows)
		if err != nil || len(some) == 0 {
			return err
		}
		after = some[len(some)-1].NotificationKey
		now := w.now().UnixMicro()
		if some = slices.DeleteFunc(some, func(n model.Notification) bool { return !expired(now, n) }); len(some) > 0 {
			err = w.runChunk(ctx, remove(some))
		} else {
			err = sleep(ctx, chunkPause)
		}
		if err != nil {
			return err
		}
	}
}
