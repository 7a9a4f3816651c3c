package faulttest

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	// A run with fewer answers than these for each round, or with a kind of operation missing, fails.
	minReads, minWrites = 300, 60

	keptViolations = 5
	keptEvents     = 4000
	shownEvents    = 60
	// recentFaults is how far back a violation's history shows faults.
	recentFaults = 20 * time.Second
)

// A Report is what a run did and found.
type Report struct {
	Seed   uint64
	Rounds int
	// Reads and Writes were answered and checked while faults were being injected. OtherReads were
	// those of the audits. Unavailable requests got a 503 or no answer.
	Reads, Writes, OtherReads, Unavailable int
	// Operations, Faults and Sources count by kind, and by the tier that answered.
	Operations, Faults, Sources map[string]int
	// Events counts those that the reader got, Streamed what streams got, and Deliveries webhooks by their fate.
	Events               int
	Streamed, Deliveries map[string]int
	// Violations counts them all, and WrongReads those that are among Reads.
	Violations, WrongReads int
	// Histories describe the first few violations.
	Histories []string
}

func (r *Report) String() string {
	return fmt.Sprintf("seed %d, %d rounds: %d violations\n"+
		"under faults: %d reads (%d wrong), %d writes, %d requests unavailable; %d more reads in audits\n"+
		"operations: %s\nfaults: %s\nanswered from: %s\nevents read: %d\nstreamed: %s\nwebhooks: %s",
		r.Seed, r.Rounds, r.Violations, r.Reads, r.WrongReads, r.Writes, r.Unavailable, r.OtherReads,
		listCounts(r.Operations), listCounts(r.Faults), listCounts(r.Sources), r.Events, listCounts(r.Streamed), listCounts(r.Deliveries))
}

func listCounts(counts map[string]int) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprint(name, " ", counts[name]))
	}
	return strings.Join(parts, ", ")
}

// enough fails if too little was done in this many rounds for a clean result to mean anything.
func (r *Report) enough(rounds int) error {
	if r.Reads < rounds*minReads || r.Writes < rounds*minWrites {
		return fmt.Errorf("too few answers: %d reads and %d writes in %d rounds", r.Reads, r.Writes, rounds)
	}
	for _, k := range kinds() {
		if r.Operations[k.name] == 0 {
			return fmt.Errorf("too few answers: no operation of the kind %q succeeded", k.name)
		}
	}
	for _, event := range streamEvents() {
		if r.Streamed[event] == 0 {
			return fmt.Errorf("too few answers: no stream has sent %s", event)
		}
	}
	return nil
}

func (o *operation) countRead(got answer, wrong error) {
	if o.insistent {
		o.report.OtherReads++
		return
	}
	o.report.Reads++
	if source := got.header.Get("Tierfeed-Source"); source != "" {
		o.report.Sources[source]++
	}
	if wrong != nil {
		if o.report.WrongReads++; o.FirstViolation {
			o.stop(errFound)
		}
	}
}

func (r *run) violation(wrong error, req request, got answer) {
	r.record(fmt.Sprintf("%v\n%v, sent %s to node %d, checked %s", wrong, req, clock(got.sent), got.node, clock(time.Now())))
}

func (r *run) record(violation string) {
	if r.report.Violations++; len(r.report.Histories) < keptViolations {
		r.report.Histories = append(r.report.Histories, r.history.explain(violation, time.Now()))
	}
}

// history is the latest writes and faults.
type history struct{ events []event }

type event struct {
	at   time.Time
	text string
	// about names the posts, users, comments and spaces that it concerns.
	about string
	fault bool
}

func (e event) String() string { return clock(e.at) + " " + e.text }

func clock(at time.Time) string { return at.Format("15:04:05.000") }

func (h *history) add(e event) {
	if len(h.events) == keptEvents {
		h.events = slices.Delete(h.events, 0, keptEvents/2)
	}
	h.events = append(h.events, e)
}

// explain follows a violation with the writes to the things that it names, and the faults.
func (h *history) explain(violation string, now time.Time) string {
	names := regexp.MustCompile(`\b[pucs]\d+\b`)
	named := names.FindAllString(violation, -1)
	var lines []string
	for _, e := range h.events {
		related := slices.ContainsFunc(names.FindAllString(e.about, -1), func(name string) bool { return slices.Contains(named, name) })
		if related || e.fault && now.Sub(e.at) < recentFaults {
			lines = append(lines, e.String())
		}
	}
	return violation + "\nhistory:\n  " + strings.Join(lines[max(0, len(lines)-shownEvents):], "\n  ")
}
