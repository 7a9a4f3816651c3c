//go:build linux

package main

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/tierfeed/tierfeed/bench/corpus"
	"github.com/tierfeed/tierfeed/test/testenv"
)

const (
	// unreadEach is the number of each timed viewer's notifications.
	unreadEach = 25
	// lastRelease had no notifications, events or webhooks.
	lastRelease = "9f4cbca"
)

func notificationRows() []row {
	return []row{{name: "notifications/warm", run: warmNotifications}, {name: "notifications/likes", run: likesWithAllOn}}
}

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

// likesWithAllOn races likes on one post against the last release, on a site of the same size.
func likesWithAllOn(b *bench) error {
	var heard atomic.Int64
	endpoint := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		heard.Add(int64(bytes.Count(body, []byte(`"reaction.`))))
	}))
	b.onEnd.add(func() error { endpoint.Close(); return nil })
	n, err := b.small("--webhook", endpoint.URL, "--webhook-secret", "whsec_"+base64.StdEncoding.EncodeToString([]byte(b.secret)))
	if err != nil {
		return err
	}
	old, err := b.smallOfLastRelease()
	if err != nil {
		return err
	}
	ours, base := n.likedByAll(), old.likedByAll()
	base.name, base.node = lastRelease, nil
	results, err := b.race(ours, base)
	if err != nil {
		return err
	}
	post := n.Newest(1)[0]
	var unread struct {
		Count int `json:"count"`
	}
	if err := n.doAll(n.react("like", like{unreacted, corpus.PostID(post)}),
		call{path: "notifications/unread", token: b.mint(corpus.UserID(n.Author(post)), ""), check: into(&unread)}); err != nil || unread.Count == 0 {
		return cmp.Or(err, errors.New("the post's author was not notified"))
	}
	// Each round waits for the webhook to end its backlog, so what it has not sent by now is lost.
	b.settle(n.side...)
	var timed float64
	for _, rate := range results[0].rates {
		timed += rate * b.round.Seconds()
	}
	if float64(heard.Load()) < timed {
		return fmt.Errorf("the webhook got %d events of at least %.0f", heard.Load(), timed)
	}
	b.versus("Likes on one post, with notifications, events and a webhook ("+n.label+")", results[0], results[1], 0.8)
	return nil
}

// smallOfLastRelease is [bench.small] with that release's binary, which the cache keeps.
func (b *bench) smallOfLastRelease() (*node, error) {
	kept := filepath.Join(b.cache, "tierfeed-"+lastRelease)
	if !exists(kept) {
		if err := buildLastRelease(kept); err != nil {
			return nil, err
		}
	}
	defer func(current testenv.Binary) { b.tierfeed = current }(b.tierfeed)
	b.tierfeed = testenv.Binary(kept)
	return b.small()
}

func buildLastRelease(path string) error {
	progress("building %s", lastRelease)
	// In the cache, its source would be taken for a part of this workspace.
	folder, err := os.MkdirTemp("", "tierfeed")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	built, err := testenv.BuildCommit(folder, lastRelease)
	if err != nil {
		return err
	}
	return exec.Command("cp", string(built), path).Run()
}
