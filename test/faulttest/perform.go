package faulttest

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	retryPause = 100 * time.Millisecond
	// maxWrites is shared evenly by the nodes, which keeps a paused one from holding up every user.
	maxWrites = 6
	// copies is how many of one write may be sent at once.
	copies = 3

	idempotencyKey = "Idempotency-Key"
)

type write struct {
	request
	// about names the things in whose histories it belongs.
	about string
	// change is the value that it gives to a fact, if any.
	change proposal
	// changes are what it does if it is accepted, and changed, if set, says whether it still had to.
	changes []change
	changed func(outcome) verdict
	// want is its status, unless allows is set.
	want   int
	allows func(w window, status int) bool
}

type outcome struct {
	window
	accepted []answer
	// doubted says that some attempt may have happened without saying so.
	doubted bool
	span    span
}

// perform sends a write, at times in copies to all nodes at once, and repeats it until it has a plain answer.
// It reports whether the write was accepted.
func (o *operation) perform(w write) (outcome, bool) {
	allows := func(_ window, status int) bool { return status == w.want }
	if w.as != nil && w.as.state.latest().suspended {
		if w.want = http.StatusForbidden; w.change != nil {
			w.change.withdraw()
			w.change = nil
		}
	} else if w.allows != nil {
		allows = w.allows
	}

	result := outcome{window: o.writeWindow(), span: o.begin()}
	nodes := []int{o.writeNode()}
	if o.chance(15) {
		nodes = o.rng.Perm(copies)
		for i := range nodes {
			nodes[i] %= o.cluster.size
		}
	}
	for began := time.Now(); ; nodes = []int{o.writeNode()} {
		answers := o.sendCopies(nodes, w)
		for _, got := range answers {
			if !got.unavailable() && !allows(result.window, got.status) {
				o.violation(fmt.Errorf("wrong status: %d %.200s for %s", got.status, got.body, w.about), w.request, got)
			}
			if got.ok() {
				result.accepted = append(result.accepted, got)
			}
		}
		if !slices.ContainsFunc(answers, answer.unavailable) {
			break
		}
		result.doubted = true
		if time.Since(began) > patience {
			o.stop(fmt.Errorf("%v is still unavailable after %v", w.request, patience))
		}
		if !o.pause(retryPause) {
			return result, false
		}
	}
	// A write with a key is never refused once it has happened.
	result.doubted = result.doubted && (len(result.accepted) > 0 || w.header[idempotencyKey] == "")
	o.conclude(w.change, &result)
	changed := surely(true)
	if w.changed != nil {
		changed = w.changed(result)
	}
	o.expect(w, result, changed)
	return result, len(result.accepted) > 0
}

// performCreate is perform for a write whose answer has a new id, which the caller must learn before it waits.
func (o *operation) performCreate(w write) (outcome, bool) {
	o.creating++
	defer func() { o.creating-- }()
	return o.perform(w)
}

// conclude leaves a change unconfirmed if it was refused after an attempt that may have happened.
func (o *operation) conclude(change proposal, result *outcome) {
	if !o.insistent {
		o.report.Writes++
	}
	for _, got := range result.accepted {
		result.span.by, o.written = min(result.span.by, got.position.Seq), got
	}
	switch {
	case change == nil:
	case len(result.accepted) > 0:
		change.confirm(result.span.by)
	case !result.doubted:
		change.withdraw()
	}
}

func (o *operation) writeNode() int {
	node := o.someNode()
	if o.writing[node] >= maxWrites/o.cluster.size {
		return slices.Index(o.writing, slices.Min(o.writing))
	}
	return node
}

func (r *run) sendCopies(nodes []int, w write) []answer {
	answers := make([]answer, len(nodes))
	var sending sync.WaitGroup
	for i, node := range nodes {
		sending.Go(func() { r.locked(func() { answers[i] = r.sendWrite(node, w) }) })
	}
	r.unlocked(sending.Wait)
	return answers
}

func (r *run) sendWrite(node int, w write) answer {
	r.writing[node]++
	got := r.send(node, w.request)
	r.writing[node]--
	path, _, _ := strings.Cut(w.path, "?")
	text := fmt.Sprintf("%s: %s %s as %v, sent %s to node %d: %d at position %d",
		w.about, w.method, path, w.as, clock(got.sent), node, got.status, got.position.Seq)
	r.history.add(event{at: time.Now(), text: text, about: w.about})
	switch {
	case !got.ok():
	case got.position.Seq == 0:
		r.violation(errors.New("wrong header: a write's answer has no position"), w.request, got)
	default:
		r.acknowledge(node, got.position.Seq, time.Now())
		r.newest = got.position
	}
	return got
}

// checkChanged checks that a write changed things once if it had to, however many copies were sent.
func (r outcome) checkChanged(changes verdict) error {
	changed := 0
	for _, got := range r.accepted {
		if body := strings.TrimSpace(string(got.body)); body == "true" || strings.Contains(body, `"changed":true`) {
			changed++
		}
	}
	if changes.no = changes.no || r.doubted; changed > 1 || !changes.allows(changed == 1) {
		return fmt.Errorf("wrong changed: %d of %d answers report a change", changed, len(r.accepted))
	}
	return nil
}
