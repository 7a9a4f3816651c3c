package tier

import (
	"context"
	"fmt"
	"runtime/debug"
)

// kind is what items, spans of lists and overlays each do in their own way.
type kind[K comparable, V any] struct {
	topic func(K) string
	// variant tells apart the keys of one topic. It is nil, or empty, for a topic's main key.
	variant func(K) string
	load    func(context.Context, []K) (map[K]V, error)
	replay  func(K, V, []byte) (V, outcome)
	size    func(V) int
	codec   *Codec[V]
}

// patch replays one change, and returns the new value and its size if there is one. A panic in it
// makes the value unusable, which is always safe.
func (k *kind[K, V]) patch(key K, old *held[V], patch []byte) (next *held[V], size int64, result outcome) {
	if len(patch) == 0 || !old.found || k.replay == nil {
		return nil, 0, unusable
	}
	err := guard(func() error {
		var value V
		if value, result = k.replay(key, old.value, patch); result == patched {
			next = &held[V]{value: value, found: true}
			size = k.weigh(next)
		}
		return nil
	})
	if err != nil {
		return nil, 0, unusable
	}
	return next, size, result
}

func (k *kind[K, V]) weigh(value *held[V]) int64 {
	if !value.found {
		return 0
	}
	return int64(k.size(value.value))
}

// sharedName is the key's name in the shared tier, less the cache's prefix. A variant goes in
// front, where no topic can imitate it.
func (k *kind[K, V]) sharedName(key K, topic string) string {
	if k.variant != nil {
		if variant := k.variant(key); variant != "" {
			return variant + "/" + topic
		}
	}
	return topic
}

func (k *kind[K, V]) outgoing(key K, topic string, value *held[V]) outgoing {
	return outgoing{name: k.sharedName(key, topic), topic: topic, encode: func() ([]byte, bool, error) {
		if !value.found {
			return nil, false, nil
		}
		payload, err := k.codec.Encode(value.value)
		return payload, true, err
	}}
}

// guard turns a panic in the user's code into an error that keeps its stack.
func guard(run func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panicked: %v\n%s", cause, debug.Stack())
		}
	}()
	return run()
}
