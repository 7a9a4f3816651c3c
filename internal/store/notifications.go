package store

import (
	"context"

	"github.com/tierfeed/tierfeed/internal/model"
)

const (
	notificationColumns = "post, comment, since, made, total, actors"
	selectNotifications = "SELECT holder, id, " + notificationColumns + " FROM tf_notifications WHERE "
)

func notificationFields(n *model.Notification) []any {
	return []any{&n.User, &n.ID, &n.Post, &n.Comment, &n.Since, &n.Time, &n.Count, (*numberList)(&n.Actors)}
}

func notificationSchema() schema[model.NotificationKey, model.Notification] {
	return schema[model.NotificationKey, model.Notification]{
		name: "tf_notifications", key: "holder, id", columns: notificationColumns,
		keyArgs: func(args []any, k model.NotificationKey) []any { return append(args, k.User, k.ID) },
		args: func(args []any, n model.Notification) []any {
			return append(args, n.Post, n.Comment, n.Since, n.Time, n.Count, numberList(n.Actors).encode())
		},
		compare: func(a, b model.NotificationKey) int { return comparePairs(Pair{a.User, a.ID}, Pair{b.User, b.ID}) },
		fields:  notificationFields, keyOf: func(n model.Notification) model.NotificationKey { return n.NotificationKey },
	}
}

// Notifications loads notifications by key.
func (r reader) Notifications(ctx context.Context, keys []model.NotificationKey) (map[model.NotificationKey]model.Notification, error) {
	return fetch(ctx, r, notificationSchema(), keys)
}

// Senders visits, in order, those of a user's notifications between two ids that have one actor for good.
func (r reader) Senders(ctx context.Context, user, first, last int64, visit func(id, actor int64)) error {
	const query = "SELECT id, actors FROM tf_notifications WHERE holder = ? AND id BETWEEN ? AND ? ORDER BY id"
	fields := func(n *model.Notification) []any { return []any{&n.ID, (*numberList)(&n.Actors)} }
	return r.query(ctx, query, []any{user, first, last}, scanEach(fields, func(n model.Notification) {
		if n.Kind().HasSender() && len(n.Actors) == 1 {
			visit(n.ID, n.Actors[0])
		}
	}))
}

// NotificationsAfter returns the first notifications after a key, whoever's they are. The table has no
// index by time, which every like would have to change.
func (r reader) NotificationsAfter(ctx context.Context, after model.NotificationKey, limit int) ([]model.Notification, error) {
	same, err := collect(ctx, r, selectNotifications+"holder = ? AND id > ? ORDER BY id LIMIT ?", []any{after.User, after.ID, limit}, notificationFields)
	if err != nil || len(same) > 0 {
		return same, err
	}
	return collect(ctx, r, selectNotifications+"holder > ? ORDER BY holder, id LIMIT ?", []any{after.User, limit}, notificationFields)
}

// NotificationsOf returns some of a user's notifications.
func (r reader) NotificationsOf(ctx context.Context, user int64, limit int) ([]model.Notification, error) {
	return collect(ctx, r, selectNotifications+"holder = ? LIMIT ?", []any{user, limit}, notificationFields)
}
