package faulttest

import (
	"testing"

	"github.com/tierfeed/tierfeed/tier"
)

func idAt(seq uint64) string { return tier.Position{Seq: seq, Token: 1}.String() }

func eventAt(seq uint64, index string) shownEvent {
	return shownEvent{ID: idAt(seq) + index, Type: "user.updated"}
}

func TestEventsComeInOrder(t *testing.T) {
	add := func(events ...shownEvent) error { return new(eventLog).add(events) }
	expect(t, "", add(eventAt(1, ""), eventAt(3, ".1"), eventAt(3, ".2"), eventAt(3, "")))
	expect(t, "wrong order", add(eventAt(1, ""), eventAt(1, "")))
	expect(t, "wrong order", add(eventAt(1, ".1"), eventAt(1, ".3")))
	expect(t, "wrong order", add(eventAt(1, ".1"), eventAt(2, "")))
}

func TestEachChangeHasOneEvent(t *testing.T) {
	check := func(certain bool, events ...shownEvent) error {
		log := eventLog{read: events, changes: []change{{event: shownEvent{Type: "user.updated"}, span: span{1, 3}, certain: certain}}}
		return log.checkChanges()
	}
	expect(t, "", check(true, eventAt(2, "")))
	expect(t, "", check(false, eventAt(2, "")))
	expect(t, "", check(false))
	expect(t, "lost event", check(true))
	expect(t, "lost event", check(true, eventAt(4, "")))
	expect(t, "stray event", check(true, eventAt(2, ""), eventAt(3, "")))
}

func TestDeliveriesMayRepeatButNotSkip(t *testing.T) {
	all := []shownEvent{eventAt(1, ""), eventAt(2, ""), eventAt(3, ""), eventAt(4, "")}
	check := func(deliveries ...delivery) error {
		log := eventLog{last: all[0], read: all[1:], deliveries: deliveries}
		return log.checkDeliveries()
	}
	expect(t, "", check(delivery{all[1:3], false}, delivery{all[:3], true}, delivery{all[3:], true}, delivery{all[1:2], true}))
	expect(t, "skipped delivery", check(delivery{all[1:3], false}, delivery{all[3:], true}))
	expect(t, "lost delivery", check(delivery{all[1:3], true}, delivery{all[3:], false}))
	expect(t, "wrong delivery", check(delivery{[]shownEvent{all[1], all[3]}, true}))
}
