package modeltest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/tierfeed/tierfeed/test/apptest"
)

// call is one sending of a read.
type call struct {
	read
	reply
	node              int
	gzip, conditional bool
	// carried is the write of this round whose position it carries, if any.
	carried      *write
	began, ended int64
	err          error
}

// validators remembers the last ETag and body of each path and encoding, whoever asked. So an ETag
// that fails to change with the data, or with the viewer, brings back a body that doesn't fit.
type validators struct{ answers sync.Map }

// fetch fills in the reply, and checks the headers.
func (v *validators) fetch(client *apptest.Client, c *call) error {
	key := fmt.Sprint(c.path, c.gzip)
	if c.gzip {
		client = client.With("Accept-Encoding", "gzip")
	}
	kept, conditional := v.answers.Load(key)
	if conditional = conditional && c.conditional; conditional {
		client = client.With("If-None-Match", kept.(*apptest.Response).Header.Get("ETag"))
	}
	answer, err := client.Try("GET", c.path, nil)
	if err != nil {
		return err
	}
	c.status, c.body = answer.Status, answer.Body
	switch {
	case answer.Status == http.StatusNotModified && conditional:
		c.kind, c.status, c.body = c.kind+" (304)", http.StatusOK, kept.(*apptest.Response).Body
	case answer.Status != http.StatusOK:
		return nil
	case conditional && answer.Header.Get("ETag") == kept.(*apptest.Response).Header.Get("ETag"):
		return fmt.Errorf("no 304, though the ETag is still %s", answer.Header.Get("ETag"))
	default:
		v.answers.Store(key, answer)
	}
	if c.file {
		return nil
	}
	if err := fitHeaders(answer, c); err != nil {
		return err
	}
	return json.Unmarshal(c.body, &c.json)
}

func fitHeaders(answer *apptest.Response, c *call) error {
	caching := "private, no-cache"
	if c.viewer == anonymous {
		caching = "no-cache"
	}
	header := answer.Header
	if header.Get("Cache-Control") != caching || header.Get("ETag") == "" || !strings.Contains(header.Get("Vary"), "Authorization") ||
		!slices.Contains([]string{"memory", "redis", "sql"}, answer.Source()) || !c.gzip && header.Get("Content-Encoding") != "" ||
		c.gzip && len(answer.Body) > 2048 && header.Get("Content-Encoding") != "gzip" {
		return fmt.Errorf("the headers are wrong: %v", header)
	}
	return nil
}

// window returns the states that a call may show.
func (r *round) window(c *call) []*world {
	must := r.subset(func(op *write) bool {
		if c.carried != nil && (op == c.carried || op.ended < c.carried.began) {
			return true
		}
		// Counts that other people changed may lag, unless a position says otherwise.
		mayLag := op.actor != c.viewer && op.reaction
		return op.node == c.node && op.ended < c.began && !mayLag
	})
	return r.between(must, r.subset(func(op *write) bool { return op.began < c.ended }))
}
