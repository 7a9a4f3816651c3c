package redistier

import (
	"context"
	"fmt"
	"iter"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redis/rueidis"

	"github.com/tierfeed/tierfeed/tier"
)

// leaseScript takes each lease that is free. One that would outlast the lease asked for, or never
// expire, is not a live node's and counts as free.
const leaseScript = `local won = {}
for i, key in ipairs(KEYS) do
  local left = redis.call('PTTL', key)
  won[i] = 0
  if left < 0 or left > tonumber(ARGV[1]) then
    redis.call('SET', key, '', 'PX', ARGV[1])
    won[i] = 1
  end
end
return won`

// Get returns each key's value: nil if there is none, or if the key holds no string.
func (t *Tier) Get(ctx context.Context, keys []string) ([][]byte, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	results, err := t.call(ctx, func(s *session) rueidis.Commands { return s.appendGets(nil, keys) })
	if err != nil {
		return nil, err
	}
	return collect(results, len(keys), valueOf)
}

// Lease tries to take each key's lease for ttl, and then reads its value. All nodes must ask for the
// same ttl. On a full server it fails.
func (t *Tier) Lease(ctx context.Context, keys []string, ttl time.Duration) (won []bool, values [][]byte, err error) {
	if len(keys) == 0 {
		return nil, nil, nil
	}
	results, err := t.call(ctx, func(s *session) (commands rueidis.Commands) {
		for group := range s.groups(keys, leaseKey) {
			eval := s.client.B().Eval().Script(leaseScript).Numkeys(int64(len(group))).Key(group...)
			commands = append(commands, eval.Arg(strconv.FormatInt(milliseconds(ttl), 10)).Build())
		}
		return s.appendGets(commands, keys)
	})
	if err != nil {
		return nil, nil, err
	}
	leases, gets := results[:len(results)/2], results[len(results)/2:]
	if won, err = collect(leases, len(keys), isOne); err != nil {
		return nil, nil, err
	}
	values, err = collect(gets, len(keys), valueOf)
	return won, values, err
}

// Put stores the records in order, each shard's at least, and then ends the leases on their keys. On
// a full server it fails, but still ends the leases.
func (t *Tier) Put(ctx context.Context, records []tier.Record) error {
	if len(records) == 0 {
		return nil
	}
	_, err := t.call(ctx, func(s *session) rueidis.Commands {
		commands, keys := make(rueidis.Commands, 0, len(records)+1), make([]string, len(records))
		for i, record := range records {
			if keys[i] = record.Key; record.Value != nil {
				// The value is copied because the command may outlive this call.
				set := s.client.B().Set().Key(valueKey(record.Key)).Value(string(record.Value))
				commands = append(commands, set.PxMilliseconds(milliseconds(record.TTL)).Build())
			}
		}
		return s.appendDeletes(commands, keys, leaseKey)
	})
	return err
}

// Delete removes the keys' values.
func (t *Tier) Delete(ctx context.Context, keys []string) error {
	if len(keys) == 0 {
		return nil
	}
	_, err := t.call(ctx, func(s *session) rueidis.Commands { return s.appendDeletes(nil, keys, valueKey) })
	return err
}

// appendGets uses MGET even for one key, since that gives nil for a key of another type where GET fails.
func (s *session) appendGets(commands rueidis.Commands, keys []string) rueidis.Commands {
	for group := range s.groups(keys, valueKey) {
		commands = append(commands, s.client.B().Mget().Key(group...).Build())
	}
	return commands
}

func (s *session) appendDeletes(commands rueidis.Commands, keys []string, name func(string) string) rueidis.Commands {
	for group := range s.groups(keys, name) {
		commands = append(commands, s.client.B().Del().Key(group...).Build())
	}
	return commands
}

// groups gives the keys' names in Redis, as many at a time as one command may hold: all of them,
// except that a Cluster's commands cannot cross slots.
func (s *session) groups(keys []string, name func(string) string) iter.Seq[[]string] {
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = name(key)
	}
	if s.cluster {
		return slices.Chunk(names, 1)
	}
	return slices.Chunk(names, len(names))
}

// valueKey escapes braces, with which a key would choose a slot other than its lease's.
func valueKey(key string) string {
	for _, special := range [...]string{"%", "{", "}"} {
		if strings.Contains(key, special) {
			key = strings.ReplaceAll(key, special, url.PathEscape(special))
		}
	}
	return key
}

func leaseKey(key string) string { return "{" + valueKey(key) + "}:lease" }

// milliseconds gives an expiry that Redis accepts.
func milliseconds(ttl time.Duration) int64 { return max(ttl.Milliseconds(), 1) }

// collect joins the arrays that the results hold, which must have count elements in all.
func collect[T any](results []rueidis.RedisResult, count int, convert func(*rueidis.RedisMessage) T) ([]T, error) {
	all := make([]T, 0, count)
	for _, result := range results {
		elements, err := result.ToArray()
		if err != nil {
			return nil, fmt.Errorf("redistier: %w", err)
		}
		for i := range elements {
			all = append(all, convert(&elements[i]))
		}
	}
	if len(all) != count {
		return nil, fmt.Errorf("redistier: %d answers for %d keys", len(all), count)
	}
	return all, nil
}

func valueOf(element *rueidis.RedisMessage) []byte {
	if !element.IsString() {
		return nil
	}
	value, _ := element.AsBytes()
	return value
}

func isOne(element *rueidis.RedisMessage) bool {
	number, _ := element.AsInt64()
	return number == 1
}
