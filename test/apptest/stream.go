package apptest

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"
)

// streamPatience is how long a test waits for an event. It is long because machines that run tests are busy.
const streamPatience = 30 * time.Second

// Message is one block of a stream of server-sent events. One with no Event has no data.
type Message struct {
	ID, Event, Data string
	Retry           time.Duration
	Comment         bool
	Arrived         time.Time
}

// Subject is the id in the message's data.
func (m Message) Subject() string {
	var data struct{ ID string }
	_ = json.Unmarshal([]byte(m.Data), &data) // Some messages have none.
	return data.ID
}

// String is the event and its data, or only its id if that is all, as in "post 12".
func (m Message) String() string {
	switch id := m.Subject(); m.Data {
	case "{}":
		return m.Event
	case `{"id":"` + id + `"}`:
		return m.Event + " " + id
	}
	return m.Event + " " + m.Data
}

// Stream is an open GET live, which reads ahead by up to 4,096 messages. It ends with the test.
type Stream struct {
	Header http.Header
	// LastID is the last id among the messages taken so far.
	LastID string

	t        testing.TB
	messages chan Message
	cancel   context.CancelFunc
}

// Watch opens a live stream. To resume one, add the header Last-Event-ID.
func (c Client) Watch(watches ...string) *Stream {
	c.t.Helper()
	stream, refusal := c.TryWatch(watches...)
	if refusal != nil {
		refusal.Want(http.StatusOK)
	}
	return stream
}

// TryWatch returns a live stream, or else the answer that refused it.
func (c Client) TryWatch(watches ...string) (*Stream, *Response) {
	c.t.Helper()
	path := "live?" + url.Values{"watch": watches}.Encode()
	ctx, cancel := context.WithCancel(c.t.Context())
	c.t.Cleanup(cancel)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.resolve(path), nil)
	if err != nil {
		c.t.Fatal(err)
	}
	if c.header != nil {
		request.Header = c.header
	}
	late := time.AfterFunc(streamPatience, cancel)
	answer, err := c.http.Transport.RoundTrip(request) //nolint:bodyclose // closed once it is read
	if late.Stop(); err != nil {
		c.t.Fatalf("GET %.200s: %v", path, err)
	}
	if answer.StatusCode != http.StatusOK {
		defer answer.Body.Close()
		body, _ := io.ReadAll(answer.Body) // A short one fails the test's checks.
		return nil, &Response{t: c.t, request: "GET " + path, Status: answer.StatusCode, Header: answer.Header, Body: body}
	}
	s := &Stream{Header: answer.Header, t: c.t, messages: make(chan Message, 4096), cancel: cancel}
	go s.read(ctx, answer.Body)
	return s, nil
}

func (s *Stream) read(ctx context.Context, body io.ReadCloser) {
	defer close(s.messages)
	defer body.Close()
	var m Message
	for lines := bufio.NewScanner(body); lines.Scan(); {
		switch field, value, _ := strings.Cut(lines.Text(), ": "); field {
		case "id":
			m.ID = value
		case "event":
			m.Event = value
		case "data":
			m.Data = value
		case "retry":
			millis, _ := strconv.Atoi(value)
			m.Retry = time.Duration(millis) * time.Millisecond
		case "":
			m.Arrived = time.Now()
			select {
			case s.messages <- m:
			case <-ctx.Done():
				return
			}
			m = Message{}
		default:
			m.Comment = true
		}
	}
}

// Message waits for the next message of any kind, and reports false at the end of the stream.
func (s *Stream) Message() (Message, bool) {
	s.t.Helper()
	return s.messageBy(time.After(streamPatience))
}

func (s *Stream) messageBy(deadline <-chan time.Time) (m Message, open bool) {
	s.t.Helper()
	select {
	case m, open = <-s.messages:
	case <-deadline:
		s.t.Fatal("the stream has not sent what the test waits for")
	}
	if m.ID != "" {
		s.LastID = m.ID
	}
	return m, open
}

// Next waits for the next event.
func (s *Stream) Next() Message {
	s.t.Helper()
	for deadline := time.After(streamPatience); ; {
		if m, open := s.messageBy(deadline); !open {
			s.t.Fatal("the stream has ended")
		} else if m.Event != "" {
			return m
		}
	}
}

// Rest waits for the stream to end, and returns its remaining messages.
func (s *Stream) Rest() (rest []Message) {
	s.t.Helper()
	for deadline := time.After(streamPatience); ; {
		m, open := s.messageBy(deadline)
		if !open {
			return rest
		}
		rest = append(rest, m)
	}
}

// Close hangs up, and returns once the connection is closed.
func (s *Stream) Close() {
	s.cancel()
	for range s.messages { //nolint:revive // it only waits
	}
}
