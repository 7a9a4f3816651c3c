package faulttest

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
)

const (
	streamCount = 8
	// watchedPosts leaves room for the lists among a stream's 100 watches.
	watchedPosts = 90
)

func streamEvents() []string {
	return []string{"post", "changed", "removed", "comment", "counts", "unread"}
}

// startStreams opens a round's streams, which last until the function that it returns is called.
func (r *run) startStreams(rng *rand.Rand) (stop func()) {
	ctx, cancel := context.WithCancel(r.ctx)
	var running sync.WaitGroup
	r.locked(func() {
		viewers := append([]*user{nil, r.admin}, shuffled(rng, slices.Clone(r.users))...)
		for i, viewer := range viewers[:streamCount] {
			o := &operation{run: r, rng: fork(rng), traffic: r.trafficCtx}
			// A reset excuses much, and is rare without lists. Some streams move only when they must,
			// since resuming gives the present state.
			s, moves := o.someStream(viewer, i%2 == 0), i%3 != 1
			r.streams = append(r.streams, s)
			running.Go(func() { r.locked(func() { o.holdStream(ctx, s, moves) }) })
		}
	})
	return func() {
		cancel()
		running.Wait()
		r.locked(func() { r.streams = nil })
	}
}

func (o *operation) someStream(viewer *user, withLists bool) *stream {
	var lists []feed
	if withLists {
		lists = []feed{tagFeed(pick(o, allTags())), authorFeed(o.someUser()), authorFeed(o.someUser()), spaceFeed(pick(o, o.spaces))}
		if viewer != nil {
			lists = append(lists, followingFeed())
		}
		if o.chance(50) {
			lists = append(lists, publicFeed())
		}
	}
	posts := shuffled(o.rng, o.postsWhere(nil))
	slices.SortStableFunc(posts, func(a, b *post) int { return cmp.Compare(len(b.comments), len(a.comments)) })
	return newStream(viewer, lists, posts[:min(len(posts), watchedPosts)], viewer != nil)
}

func (s *stream) query() string {
	var watches []string
	for _, f := range s.lists {
		watches = append(watches, f.watch)
	}
	for p := range s.posts {
		watches = append(watches, "post:"+p.id)
	}
	if s.notifications {
		watches = append(watches, "notifications")
	}
	return "?" + url.Values{"watch": watches}.Encode()
}

// holdStream resumes on any node whenever a connection ends, until ctx does or the viewer is erased.
func (o *operation) holdStream(ctx context.Context, s *stream, moves bool) {
	for ctx.Err() == nil && o.followConnection(ctx, s, moves) {
		if o.pause(retryPause); moves && o.chance(3) {
			o.linger(20 * time.Second)
		} else if moves {
			o.linger(1500 * time.Millisecond)
		}
	}
}

// followConnection reports whether the stream is to resume.
func (o *operation) followConnection(ctx context.Context, s *stream, moves bool) bool {
	ctx, hangUp := context.WithCancelCause(ctx)
	defer hangUp(nil)
	req := request{method: http.MethodGet, path: "live", as: s.viewer, header: map[string]string{}}
	if s.mustReset = s.lastID != "" && moves && o.traffic.Err() == nil && o.chance(10); s.mustReset {
		// This is what a client holds after a restore.
		undone := parseStreamID(s.lastID).shown
		undone.Token++
		req.header["Last-Event-ID"] = undone.String()
	} else if s.lastID != "" {
		req.header["Last-Event-ID"] = s.lastID
	}
	node := o.someNode()
	s.connect(o.readWindow(node, 0, time.Now()))
	late := time.AfterFunc(patience, func() { hangUp(context.DeadlineExceeded) })
	body, got := o.openStream(ctx, node, req, s.query())
	late.Stop()
	if body == nil {
		if !got.unavailable() && (got.status != http.StatusUnauthorized || !s.opened.erased(s.viewer).yes) {
			o.violation(fmt.Errorf("wrong status: %d %.200s", got.status, got.body), req, got)
		}
		return got.unavailable()
	}
	defer body.Close()
	if s.lastID != "" {
		o.report.Streamed["resumed"]++
	}
	if moves {
		defer time.AfterFunc(time.Duration(o.rng.Int64N(int64(5*time.Second))), func() {
			if o.traffic.Err() == nil {
				hangUp(nil)
			}
		}).Stop()
	}
	for lines := bufio.NewReader(body); ; {
		var m message
		var err error
		if o.unlocked(func() { m, err = readMessage(lines) }); err != nil {
			return true
		}
		if err := o.takeMessage(s, m); err != nil {
			o.violation(fmt.Errorf("%w\nin %v, at %+v", err, s, parseStreamID(m.id)), req, got)
		}
	}
}

// openStream returns no body unless the answer is a stream.
func (o *operation) openStream(ctx context.Context, node int, req request, query string) (body io.ReadCloser, got answer) {
	got.node, got.sent = node, time.Now()
	watching := req
	watching.path += query
	sent, err := watching.build(ctx, o.cluster.nodes[node].URL())
	var response *http.Response
	if err == nil {
		// The client's time limit would cover the whole stream.
		o.unlocked(func() { response, err = o.client.Transport.RoundTrip(sent) }) //nolint:bodyclose // the caller does
	}
	if err == nil {
		if got.status, got.header = response.StatusCode, response.Header; got.ok() {
			return response.Body, got
		}
		o.unlocked(func() { got.body, _ = io.ReadAll(response.Body) }) // It only explains the status.
		_ = response.Body.Close()
	}
	if context.Cause(ctx) != context.Canceled { //nolint:errorlint // it is never wrapped
		o.checkAvailable(req, got, cmp.Or(context.Cause(ctx), err))
	}
	return nil, got
}

// readMessage reads up to the end of the next block that has an id.
func readMessage(lines *bufio.Reader) (m message, _ error) {
	for {
		line, err := lines.ReadString('\n')
		if err != nil || line == "\n" && m.id != "" {
			return m, err
		}
		switch field, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": "); field {
		case "id":
			m.id = value
		case "event":
			m.event = value
		case "data":
			if err := json.Unmarshal([]byte(value), &m.data, json.RejectUnknownMembers(true)); err != nil {
				m.event = "unreadable " + value
			}
		}
	}
}

func (o *operation) takeMessage(s *stream, m message) error {
	if m.event == "post" || m.event == "comment" {
		// A stream may be faster than the answer that gives the writer the id.
		o.await(func() bool {
			p, c := o.subjects(m)
			return p != nil && (c != nil || m.event == "post") || o.creating == 0
		})
	}
	if m.event != "" {
		o.report.Streamed[m.event]++
	}
	return s.check(m)
}

// auditStreams gives the streams time to tell the rest.
func (o *operation) auditStreams() {
	for _, s := range o.streams {
		if s.viewer != nil && s.viewer.gone() {
			continue
		}
		var unread int
		if s.notifications {
			unread = o.readUnread(s.viewer)
		}
		var err error
		o.await(func() bool {
			err = s.checkCaughtUp(o.writeWindow(), unread)
			return err == nil
		})
		if err != nil && o.ctx.Err() == nil {
			o.record(fmt.Sprintf("%v\nin %v, at %+v", err, s, parseStreamID(s.lastID)))
		}
	}
}
