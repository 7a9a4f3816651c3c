package livetest

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tierfeed/tierfeed/internal/app"
	"github.com/tierfeed/tierfeed/internal/auth"
	"github.com/tierfeed/tierfeed/internal/live"
	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/test/apptest"
)

func TestWhatAStreamMayAskFor(t *testing.T) {
	t.Parallel()
	const origin = "https://app.example.com"
	site := apptest.New(t, apptest.Options{Configure: func(c *app.Config) { c.CORSOrigins, c.PublicURL = []string{origin}, "https://feed.example.com" }})
	anonymous := site.Anonymous()
	for query, reason := range map[string]string{
		"": "required", "watch=": "invalid", "watch=hot": "invalid", "watch=feed:x": "invalid", "watch=post": "invalid",
		"watch=post:0": "invalid", "watch=post:x": "invalid", "watch=author:": "invalid", "watch=space:": "invalid",
		"watch=tag:" + strings.Repeat("x", 200): "too_long", strings.Repeat("watch=feed&", 101): "too_many",
	} {
		if problem := anonymous.Get("live?"+query).WantReason(http.StatusBadRequest, reason); problem.Field != "watch" {
			t.Errorf("%.40s: the field is %q", query, problem.Field)
		}
	}
	anonymous.Get("live?watch=following").WantReason(http.StatusUnauthorized, "no_token")
	anonymous.Get("live?watch=feed&watch=notifications").WantReason(http.StatusUnauthorized, "no_token")
	anonymous.WithToken("x.y.z").Get("live?watch=feed").WantReason(http.StatusUnauthorized, "bad_token")
	anonymous.Do(http.MethodHead, "live?watch=feed", nil).Want(http.StatusOK)
	if open := site.Live.Stats().Streams; open != 0 {
		t.Errorf("%d streams are open", open)
	}

	header := anonymous.With("Origin", origin).With("Accept-Encoding", "gzip").Watch(slices.Repeat([]string{"feed"}, 100)...).Header
	for name, want := range map[string]string{"Content-Type": "text/event-stream", "Access-Control-Allow-Origin": origin, "Content-Encoding": ""} {
		if header.Get(name) != want {
			t.Errorf("%s is %q", name, header.Get(name))
		}
	}
	closed := apptest.New(t, apptest.Options{Configure: func(c *app.Config) { c.MembersOnly = true }})
	closed.Anonymous().Get("live?watch=feed").WantReason(http.StatusUnauthorized, "no_token")
	if stream, id := closed.User("bob").Watch("feed"), post(closed.User("ann")); stream.Next().Subject() != id {
		t.Error("a member heard of another post")
	}
}

func TestAUserMayHaveTwentyStreams(t *testing.T) {
	t.Parallel()
	site := apptest.New(t, apptest.Options{})
	ann := site.User("ann")
	var last *apptest.Stream
	for range 20 {
		last = ann.Watch("feed")
	}
	ann.Get("live?watch=feed").WantReason(http.StatusTooManyRequests, "stream_limit")
	site.User("bob").Watch("feed")
	// One that has just been closed is not held against her.
	for range 3 {
		last.Close()
		last = ann.Watch("feed")
	}
}

func TestAFullNodeRefusesStreamsAndAnswersRequests(t *testing.T) {
	t.Parallel()
	const memory = 1 << 20
	site := apptest.New(t, apptest.Options{Configure: func(c *app.Config) { c.CacheSize = memory }})
	anonymous := site.Anonymous()
	var open []*apptest.Stream
	for {
		watches := make([]string, 100)
		for i := range watches {
			watches[i] = fmt.Sprint("post:", 1+100*len(open)+i)
		}
		stream, refusal := anonymous.TryWatch(watches...)
		if refusal != nil {
			if refusal.WantReason(http.StatusServiceUnavailable, "overloaded"); refusal.Header.Get("Retry-After") == "" {
				t.Error("the refusal has no Retry-After")
			}
			break
		}
		if open = append(open, stream); len(open) > 200 {
			t.Fatal("there is no cap")
		}
	}
	if stats := site.Live.Stats(); stats.Streams != len(open) || stats.Refused != 1 || stats.Bytes > memory/2 || stats.Bytes < memory/4 {
		t.Errorf("with %d streams: %+v", len(open), stats)
	}
	site.User("ann").Publish("Still served")
	if shown := apptest.As[struct{ Live live.Stats }](site.Admin().Get("admin/stats").Want(http.StatusOK)).Live; shown.Streams != len(open) || shown.Refused != 1 {
		t.Errorf("admin/stats shows %+v", shown)
	}
	metrics := string(site.Admin().Get("/metrics").Want(http.StatusOK).Body)
	for _, line := range []string{fmt.Sprint("tierfeed_live_streams ", len(open)), "tierfeed_live_refused_total 1"} {
		if !strings.Contains(metrics, "\n"+line+"\n") {
			t.Errorf("the metrics lack %s", line)
		}
	}
	for _, stream := range open {
		stream.Close()
	}
	eventually(t, "the closed streams hold nothing", func() bool { return site.Live.Stats().Bytes == 0 })
}

func TestAStreamEndsWithItsToken(t *testing.T) {
	t.Parallel()
	site := apptest.New(t, apptest.Options{})
	// On a slow machine the token may expire before its stream opens.
	for life := 2 * time.Second; ; life *= 2 {
		token, err := auth.Mint([]byte(apptest.Secret), "bob", "", life)
		if err != nil {
			t.Fatal(err)
		}
		bob := site.Anonymous().WithToken(token)
		stream, refusal := bob.TryWatch("feed")
		if refusal == nil {
			stream.Rest()
			refusal = bob.Get("live?watch=feed")
		}
		if refusal.WantReason(http.StatusUnauthorized, "token_expired"); stream != nil {
			return
		}
	}
}

func TestAQuietStreamGetsACommentAndALaterID(t *testing.T) {
	site := apptest.New(t, apptest.Options{})
	stream := site.Anonymous().Watch("tag:quiet")
	opening, _ := stream.Message()
	post(site.User("ann"))
	// The wait passes while the other tests run.
	t.Parallel()
	m, _ := stream.Message()
	if waited := m.Arrived.Sub(opening.Arrived); !m.Comment || m.Event != "" || m.ID == opening.ID || waited < 15*time.Second || waited > 25*time.Second {
		t.Errorf("after %v: %+v", waited, m)
	}
}

func TestADrainSpreadsTheReconnections(t *testing.T) {
	t.Parallel()
	site := apptest.New(t, apptest.Options{})
	var streams []*apptest.Stream
	for range 40 {
		streams = append(streams, site.Anonymous().Watch("feed"))
	}
	site.Stop()
	var waits []time.Duration
	for _, stream := range streams {
		rest := stream.Rest()
		if len(rest) != 2 || rest[1].ID == "" {
			t.Fatalf("the stream ended with %+v", rest)
		}
		waits = append(waits, rest[1].Retry)
	}
	if least, most := slices.Min(waits), slices.Max(waits); least < time.Second || most-least < time.Second {
		t.Errorf("the waits are from %v to %v", least, most)
	}
}

func TestStreamsPastTheQueueAreToldToComeBack(t *testing.T) {
	t.Parallel()
	site := apptest.New(t, apptest.Options{})
	first := site.Anonymous().Watch("feed")
	first.Message()
	// These stand for streams that are slow to open, and for those that wait behind them.
	release, full := make(chan struct{}), make(chan struct{}, 1000)
	var opening sync.WaitGroup
	for range cap(full) {
		opening.Go(func() {
			if !site.Live.BeginOpen() {
				full <- struct{}{}
				return
			}
			<-release
			site.Live.EndOpen()
		})
	}
	<-full
	fresh, resumed := site.Anonymous().Watch("feed"), site.Anonymous().With("Last-Event-ID", first.LastID).Watch("feed")
	for _, stream := range []*apptest.Stream{fresh, resumed} {
		if rest := stream.Rest(); len(rest) != 1 || rest[0].Retry < time.Second {
			t.Errorf("the stream was %+v", rest)
		}
	}
	missed := post(site.User("ann"))
	site.Anonymous().List("feed")
	close(release)
	opening.Wait()

	if got := site.Anonymous().With("Last-Event-ID", fresh.LastID).Watch("feed").Next(); got.Event != "reset" {
		t.Errorf("the new stream came back to %v", got)
	}
	if got := site.Anonymous().With("Last-Event-ID", first.LastID).Watch("feed").Next(); got.Subject() != missed || resumed.LastID != "" {
		t.Errorf("the resuming stream was given the id %q, and came back to %v", resumed.LastID, got)
	}
}

// dial asks for a stream, and reads none of it.
func dial(t *testing.T, node *apptest.Node, query, headers string) net.Conn {
	t.Helper()
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(node.URL(), "http://"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	if _, err := fmt.Fprintf(conn, "GET /api/v1/live?%s HTTP/1.1\r\nHost: localhost\r\n%s\r\n", query, headers); err != nil {
		t.Fatal(err)
	}
	return conn
}

// recordEdits stores the events of many edits in one commit. Thousands of real ones would take a test too long.
func recordEdits(t *testing.T, site *apptest.Site, post string, count int) {
	t.Helper()
	id, _ := model.ParseID("id", post)
	if _, err := site.Store.Update(t.Context(), func(tx *store.Tx) error {
		tx.Events = slices.Repeat([]model.Event{{Type: model.PostUpdated, Post: id}}, count)
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	site.Sync()
}

func TestStreamsThatNeverReadAreEndedAndHoldUpNoOther(t *testing.T) {
	t.Parallel()
	const stuck, burst = 20, 100
	site := apptest.New(t, apptest.Options{})
	id := post(site.User("ann"))
	reading := site.Anonymous().Watch("post:" + id)
	var conn net.Conn
	for range stuck {
		conn = dial(t, site.Node, "watch=post:"+id, "")
	}
	eventually(t, "all are open", func() bool { return site.Live.Stats().Streams == stuck+1 })

	for sent := 0; site.Live.Stats().Behind < stuck; sent += burst {
		if sent > 100_000 {
			t.Fatal("the streams that never read are still open")
		}
		recordEdits(t, site, id, burst)
		for range burst {
			if got := reading.Next().String(); got != "changed "+id {
				t.Fatalf("the reader heard %s", got)
			}
		}
	}
	if stats := site.Live.Stats(); stats.Streams != 1 {
		t.Errorf("%+v", stats)
	}
	_ = conn.SetDeadline(time.Now().Add(30 * time.Second))
	if _, err := io.Copy(io.Discard, conn); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error("the connection is still open")
	}
}

func TestStreamsThatReconnectAtOnceMissNothing(t *testing.T) {
	t.Parallel()
	const streams = 300
	site := apptest.New(t, apptest.Options{})
	first := site.Anonymous().Watch("feed")
	first.Message()
	missed := post(site.User("ann"))
	site.Restart()

	conns := make([]net.Conn, streams)
	for i := range conns {
		headers := fmt.Sprintf("Last-Event-ID: %s\r\nAuthorization: Bearer %s\r\n", first.LastID, apptest.Token(t, fmt.Sprint("user", i), ""))
		conns[i] = dial(t, site.Node, "watch=feed&watch=following&watch=notifications", headers)
	}
	during := post(site.User("ann"))
	site.Anonymous().List("feed")
	eventually(t, "each has had both posts and its unread count", func() bool { return site.Live.Stats().Sent >= 3*streams })
	site.Stop()
	var reading sync.WaitGroup
	for _, conn := range conns {
		reading.Go(func() {
			text, err := io.ReadAll(conn)
			before, after, _ := strings.Cut(string(text), missed)
			if err != nil || strings.Count(before+after, "event: post") != 2 || !strings.Contains(after, during) || strings.Contains(string(text), "reset") {
				t.Errorf("%v after:\n%s", err, text)
			}
		})
	}
	reading.Wait()
}
