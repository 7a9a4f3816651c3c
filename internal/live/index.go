package live

import (
	"slices"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/tier"
)

type keyKind uint8

const (
	// Streams subscribe to these. The last is a part of a [feed.Watcher], by its topic in the change log.
	listKey keyKind = iota
	postKey
	unreadKey
	partKey
	// These are only touched.
	countsKey
	commentKey
)

// key names something by a number or by a name.
type key struct {
	kind   keyKind
	number int64
	name   string
}

// keyOf says what a change touches, if streams care about that.
func keyOf(change tier.Change) (k key, ok bool) {
	switch change.Collection() {
	case model.TopicPosts:
		return key{kind: postKey, number: tier.KeyOf[int64](change)}, true
	case model.TopicCounts:
		thing := tier.KeyOf[int64](change)
		return key{kind: countsKey, number: thing}, thing > 0
	case model.TopicComments:
		return key{kind: commentKey}, true
	case model.TopicNotifications:
		notified := model.NotificationKey{}.Unpack(tier.KeyOf[model.PackedPair](change))
		return key{kind: unreadKey, number: notified.User}, true
	case model.TopicAccounts, model.TopicFollows, model.TopicStandings, model.TopicSpaces, model.TopicSpaceNums:
		return key{kind: partKey, name: change.Topic}, true
	}
	return key{}, false
}

// index finds streams by what they watch. Nothing may be added or removed during a walk of a topic.
type index struct {
	streams map[*stream]struct{}
	topics  map[key]*topic
	// bytes is the memory of the topics.
	bytes int64
}

func newIndex() index { return index{streams: map[*stream]struct{}{}, topics: map[key]*topic{}} }

// topic holds the subscriptions to one key.
type topic struct {
	key
	subscriptions []*subscription
	// counts is set once a post's counts have changed.
	counts *countsState
}

// subscription is one stream's interest in one topic.
type subscription struct {
	stream *stream
	topic  *topic
	// slot is its place among the topic's subscriptions.
	slot int32
	// watch, for a list, is the one of the stream's lists that it belongs to.
	watch uint8
	// For a post: visible is whether the viewer may see it, sentVisible whether the stream has last
	// said so, and countsDue whether the stream has yet to give its counts.
	visible, sentVisible, countsDue bool
}

// subscriptions returns those to a key.
func (x *index) subscriptions(k key) []*subscription {
	if found := x.topics[k]; found != nil {
		return found.subscriptions
	}
	return nil
}

// add subscribes a stream to the keys of its subscriptions' topics, which may be of another index or of none.
func (x *index) add(s *stream) {
	x.streams[s] = struct{}{}
	x.subscribe(s, s.subscriptions)
}

// replace gives a stream other subscriptions. The topics that both have live on.
func (x *index) replace(s *stream, next []subscription) {
	x.subscribe(s, next)
	x.unsubscribe(s.subscriptions)
	s.subscriptions = next
}

// remove takes out a stream, if the index holds it.
func (x *index) remove(s *stream) {
	if _, held := x.streams[s]; held {
		delete(x.streams, s)
		x.unsubscribe(s.subscriptions)
	}
}

func (x *index) subscribe(s *stream, subscriptions []subscription) {
	for i := range subscriptions {
		sub := &subscriptions[i]
		t := x.topics[sub.topic.key]
		if t == nil {
			t = &topic{key: sub.topic.key}
			x.topics[t.key] = t
			x.bytes += t.size()
		}
		sub.stream, sub.topic, sub.slot = s, t, int32(len(t.subscriptions))
		t.subscriptions = append(t.subscriptions, sub)
	}
}

func (x *index) unsubscribe(subscriptions []subscription) {
	for i := range subscriptions {
		t, slot := subscriptions[i].topic, subscriptions[i].slot
		last := len(t.subscriptions) - 1
		t.subscriptions[slot] = t.subscriptions[last]
		t.subscriptions[slot].slot = slot
		t.subscriptions[last] = nil
		t.subscriptions = t.subscriptions[:last]
		switch {
		case last == 0:
			delete(x.topics, t.key)
			x.bytes -= t.size()
		case last < cap(t.subscriptions)/4:
			t.subscriptions = slices.Clone(t.subscriptions)
		}
	}
}

// posts returns the ids of all the watched posts, in order.
func (x *index) posts() (ids []int64) {
	for k := range x.topics {
		if k.kind == postKey {
			ids = append(ids, k.number)
		}
	}
	slices.Sort(ids)
	return ids
}

// size counts the topic's place in the map too.
func (t *topic) size() int64 { return 160 + int64(len(t.name)) }
