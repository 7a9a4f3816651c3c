package modeltest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
)

// round is some writes that run at once. They commute, so that each subset of them leads to one
// state whatever its order; only their answers depend on the order.
type round struct {
	writes []*write
	// states has the state after each subset, indexed by a bit for each write.
	states []*world
}

func newRound(start *world) *round { return &round{states: []*world{start}} }

func (r *round) all() int { return len(r.states) - 1 }

func after(w *world, op *write) (*world, outcome) {
	next := w.clone()
	return next, op.apply(next)
}

// add takes a write if it commutes with the others.
func (r *round) add(op *write) bool {
	writes, states := append(slices.Clone(r.writes), op), slices.Clone(r.states)
	if slices.ContainsFunc(r.writes, func(other *write) bool { return other.erases(op) || op.erases(other) }) {
		return false
	}
	for subset := len(r.states); subset < 2*len(r.states); subset++ {
		var agreed *world
		for i, last := range writes {
			if subset&(1<<i) == 0 {
				continue
			}
			state, _ := after(states[subset&^(1<<i)], last)
			if agreed != nil && !reflect.DeepEqual(agreed, state) {
				return false
			}
			agreed = state
		}
		states = append(states, agreed)
	}
	r.writes, r.states = writes, states
	return true
}

// erases reports whether op erases the actor of other, or a user whom other would bring into being.
// A request that outlives its token has no defined answer.
func (op *write) erases(other *write) bool {
	return op.kind == "erase" && (op.user == other.actor || other.makesUser && op.user == other.user)
}

// subset gives the bits of the writes for which something holds.
func (r *round) subset(holds func(*write) bool) (subset int) {
	for i, op := range r.writes {
		if holds(op) {
			subset |= 1 << i
		}
	}
	return subset
}

// between returns the states that have all the writes in must, and none but those in may.
func (r *round) between(must, may int) (states []*world) {
	for subset, state := range r.states {
		if subset&must == must && subset&^may == 0 {
			states = append(states, state)
		}
	}
	return states
}

// explains reports whether the writes not yet applied have an order that gives all their answers,
// and in which none comes before one that had ended when it began.
func (r *round) explains(applied int, c *chosen) bool {
	for i, op := range r.writes {
		earlier := r.subset(func(other *write) bool { return other.ended < op.began })
		if applied&(1<<i) != 0 || earlier&^applied != 0 {
			continue
		}
		if _, want := after(r.states[applied], op); c.gives(op, want) && r.explains(applied|1<<i, c) {
			return true
		}
	}
	return applied == r.all()
}

func (c *chosen) gives(op *write, want outcome) bool {
	got := op.answer
	if slices.Contains(want.also, got.Status) || op.badInput && got.Status == http.StatusBadRequest && op.actor != anonymous {
		// Either of two good reasons to refuse may come first.
		want.status = got.Status
	}
	if of, isProfile := want.body.(profileOf); isProfile {
		want.body = c.profile(of)
	}
	var body any
	switch {
	case got.Status != want.status:
		return false
	case got.Status >= http.StatusBadRequest:
		return fitRefusal(got.Status, got.Body) == nil
	}
	return want.body == nil || json.Unmarshal(got.Body, &body) == nil && reflect.DeepEqual(body, want.body)
}

func (r *round) describe(c *chosen) string {
	var text strings.Builder
	for _, op := range r.writes {
		_, alone := after(r.states[0], op)
		fmt.Fprintf(&text, "\n  %s by %q, post %s, comment %s, user %q, space %q: alone it gives %v", op.kind, op.actor, c.ids[op.post], c.ids[op.comment], op.user, op.space, alone)
		if op.answer != nil {
			fmt.Fprintf(&text, "; node %d at [%d, %d] gave %d %.150s", op.node, op.began, op.ended, op.answer.Status, op.answer.Body)
		}
	}
	return text.String()
}
