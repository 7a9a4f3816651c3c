//go:build linux

package main

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/tierfeed/tierfeed/bench/corpus"
)

// unreadEach is the number of each timed viewer's notifications.
const unreadEach = 25

func notificationRows() []row { return []row{{name: "notifications/warm", run: warmNotifications}} }

func warmNotifications(b *bench) error {
	n, err := b.small()
	if err != nil {
		return err
	}
	const mentioned = 20
	r := seeded()
	if err := b.doMany(n, corpus.Viewers*unreadEach/mentioned, func(i int) call {
		ids := make([]string, mentioned)
		for j := range ids {
			ids[j] = corpus.UserID((i*mentioned + j) % corpus.Viewers)
		}
		return n.comment(corpus.FirstFan+i%corpus.Fans, corpus.PostID(i%1000*10), n.Text(r, commentSize), `,"mentions":["`+strings.Join(ids, `","`)+`"]`)
	}); err != nil {
		return err
	}
	if err := b.againstHotPage(n, "Unread count, warm ("+n.label+")", 1, func(viewer int) call {
		return call{path: "notifications/unread", token: n.token(viewer), check: func(body []byte) error {
			return want("the answer", string(bytes.TrimSpace(body)), fmt.Sprintf(`{"count":%d}`, unreadEach))
		}}
	}); err != nil {
		return err
	}
	type notification struct {
		Kind   string `json:"kind"`
		Unread bool   `json:"unread"`
	}
	return b.againstHotPage(n, "Notifications, warm", 0.4, func(viewer int) call {
		return call{path: "notifications", token: n.token(viewer), check: listOf(func(got notification) error {
			return want("a notification", got, notification{"mention", true})
		})}
	})
}
