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
	"sync"
	"sync/atomic"
	"time"

	"github.com/tierfeed/tierfeed/bench/corpus"
	"github.com/tierfeed/tierfeed/bench/load"
	"github.com/tierfeed/tierfeed/internal/auth"
)

func eventRows() []row {
	return []row{{name: "events/likes", run: likesWithAllOn}, {name: "events/read", run: readEvents}}
}

// An endpoint counts the reactions that a webhook tells it of.
type endpoint struct {
	heard atomic.Int64
	// Deliveries wait while pause is locked.
	pause sync.RWMutex
}

func (e *endpoint) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	e.pause.RLock()
	defer e.pause.RUnlock()
	if body, err := io.ReadAll(r.Body); err == nil {
		e.heard.Add(countReactions(body))
	}
}

func (e *endpoint) await(events int64) error {
	return await(func() (bool, error) { return e.heard.Load() >= events, nil })
}

func countReactions(events []byte) int64 {
	return int64(bytes.Count(events, []byte(`"type":"reaction.`)))
}

func (b *bench) smallWithWebhook() (*node, *endpoint, error) {
	e := &endpoint{}
	server := httptest.NewServer(e)
	b.onEnd.add(func() error { server.Close(); return nil })
	n, err := b.small("--webhook", server.URL, "--webhook-secret", "whsec_"+base64.StdEncoding.EncodeToString([]byte(b.secret)))
	return n, e, err
}

// likesWithAllOn is the row of likes on one post, on a node that also delivers their events.
func likesWithAllOn(b *bench) error {
	n, hook, err := b.smallWithWebhook()
	if err != nil {
		return err
	}
	ours := n.likedByAll()
	plain, err := b.plain(n.site, load.Stream{Connections: writerConnections, Script: ours.streams[0].Script}, ours.undo)
	if err != nil {
		return err
	}
	results, err := b.race(ours, plain)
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
	stored, _, err := n.reactionEvents("")
	if err == nil {
		err = hook.await(stored)
	}
	if err != nil {
		return err
	}
	b.versus("Likes on one post, with notifications, events and a webhook ("+n.label+")", results[0], results[1], 4)
	return nil
}

// reactionEvents reads to the end of the events, and counts those of reactions.
func (n *node) reactionEvents(after string) (total int64, cursor string, err error) {
	token := n.lab.mint("backend", auth.RoleService)
	for {
		got, err := n.do(call{path: "events?size=1000&after=" + after, token: token})
		if err != nil {
			return 0, "", err
		}
		// Decoding it all would time this process.
		_, rest, _ := bytes.Cut(got.Body(), []byte(`"nextCursor":"`))
		next, _, _ := bytes.Cut(rest, []byte(`"`))
		if string(next) == after {
			return total, after, nil
		}
		total, after = total+countReactions(got.Body()), string(next)
	}
}

// readEvents makes events by the fastest write while the webhook is held up, and then times both ways to get them.
func readEvents(b *bench) error {
	n, hook, err := b.smallWithWebhook()
	if err != nil {
		return err
	}
	likes, cursor := n.likedByAll(), ""
	var written, fetched, delivered []figures
	for range b.rounds {
		heard := hook.heard.Load()
		hook.pause.Lock()
		// A delivery that is held for 15 s would be sent again.
		writes, results, err := b.measure(b.ctx, likes, leadIn, min(b.round, 5*time.Second))
		var (
			made int64
			get  figures
		)
		if err == nil {
			get, err = n.timeEvents(func() (int64, error) {
				made, cursor, err = n.reactionEvents(cursor)
				return made, err
			})
		}
		if hook.pause.Unlock(); err != nil {
			return err
		}
		if made < int64(results[0].Counted) {
			return fmt.Errorf("%d likes and unlikes have %d events", results[0].Counted, made)
		}
		posted, err := n.timeEvents(func() (int64, error) { return made, hook.await(heard + made) })
		if err != nil {
			return err
		}
		writes.name = "likes on one post"
		written, fetched, delivered = append(written, writes), append(fetched, get), append(delivered, posted)
	}
	b.versus("Events by GET, 1,000 at a time ("+n.label+")", medians(fetched), medians(written), 1)
	b.versus("  by webhook", medians(delivered), medians(written), 1)
	b.note("  likes on one post", perSecond(medians(written).rate), medians(written))
	return nil
}

func (n *node) timeEvents(read func() (int64, error)) (figures, error) {
	cpu, began := meterCPU(n.side), time.Now()
	events, err := read()
	return figures{rate: float64(events) / time.Since(began).Seconds(), cpu: cpu() / time.Duration(max(events, 1))}, err
}
