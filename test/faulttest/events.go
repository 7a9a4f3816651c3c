package faulttest

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
)

const mostEvents = 1000

// expect notes the changes of a write that has ended. Changed is whether it made them, if it was accepted.
func (o *operation) expect(w write, result outcome, changed verdict) {
	if accepted := len(result.accepted) > 0; !changed.yes || !accepted && !result.doubted {
		return
	}
	for _, c := range w.changes {
		c.event.ActorID, c.span, c.certain = w.as.name, result.span, len(result.accepted) > 0 && !changed.no
		o.events.changes = append(o.events.changes, c)
		for _, s := range o.streams {
			s.expect(c)
		}
	}
}

// readEvents asks any node for the events after one, and reports whether it got an answer.
func (o *operation) readEvents(after shownEvent, size, wait int) ([]shownEvent, bool) {
	req := request{method: http.MethodGet, path: fmt.Sprintf("events?after=%s&size=%d&wait=%d", after.ID, size, wait), as: o.service}
	got := o.send(o.someNode(), req)
	if got.unavailable() {
		return nil, false
	}
	// Any other field might hold text.
	var page list[shownEvent]
	if err := json.Unmarshal(got.body, &page, json.RejectUnknownMembers(true)); err != nil || !got.ok() {
		o.violation(fmt.Errorf("wrong status or events: %d %.200s", got.status, got.body), req, got)
		o.stop(errFound)
		return nil, false
	}
	if last := len(page.Items) - 1; last >= size || last >= 0 && page.NextCursor != page.Items[last].ID {
		o.violation(fmt.Errorf("wrong page of events: it has %d, and the cursor %s", len(page.Items), page.NextCursor), req, got)
	}
	return page.Items, true
}

// followEvents is the events reader, for as long as the round's traffic lasts.
func (o *operation) followEvents() {
	for o.linger(400 * time.Millisecond) {
		events, _ := o.readEvents(o.events.newest(), pick(o, []int{1, 3, 20, 100, mostEvents}), o.rng.IntN(2))
		o.addEvents(events)
	}
}

func (o *operation) addEvents(events []shownEvent) {
	o.report.Events += len(events)
	if err := o.events.add(events); err != nil {
		o.record(err.Error())
	}
}

func (o *operation) readEventsToEnd(after shownEvent) (all []shownEvent) {
	for {
		events, ok := o.readEvents(after, mostEvents, 0)
		if all = append(all, events...); ok && len(events) < mostEvents || !o.pause(retryPause) {
			return all
		}
		if ok {
			after = all[len(all)-1]
		}
	}
}

// auditEvents holds the reader's events against the writes, and the webhook's against the reader's.
func (o *operation) auditEvents() {
	o.addEvents(o.readEventsToEnd(o.events.newest()))
	err := errors.Join(o.events.checkChanges(), o.events.checkAgain(o.readEventsToEnd(o.events.last)))
	if err == nil {
		o.await(func() bool {
			err = o.events.checkDeliveries()
			return !errors.Is(err, errUndelivered)
		})
	}
	if err != nil && o.ctx.Err() == nil {
		o.record(err.Error())
	}
	o.events.forget()
}
