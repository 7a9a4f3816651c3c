package redistier

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/redis/rueidis"
)

const (
	probeInterval = time.Second
	retryInterval = 200 * time.Millisecond
	// A probe that overruns the timeout by this much condemns its session.
	probeGrace = 500 * time.Millisecond
	// clusterProbes keys are all but sure to reach every shard of a Cluster of a few dozen.
	clusterProbes = 256
)

// supervise keeps a session alive until the tier is closed. It alone closes the breaker.
func (t *Tier) supervise() {
	probed := sync.OnceFunc(func() { close(t.firstProbe) })
	down := false
	report := func(err error) {
		switch {
		case t.closing.Err() != nil:
		case err != nil && !down:
			t.logger.Warn("Redis is unavailable; going on without it", "error", err)
		case err == nil && down:
			t.logger.Info("Redis is back")
		}
		down = err != nil
		probed()
	}

	var members []string // of a Cluster, which can be found again without its seed
	for t.closing.Err() == nil {
		began := time.Now()
		s, err := dial(t.closing, t.option)
		if err != nil && len(members) > 0 {
			option := t.option
			option.InitAddress = members
			s, err = dial(t.closing, option)
		}
		if err == nil {
			err = t.watch(s, report)
			t.healthy.Store(nil)
			if s.cluster {
				members = slices.Collect(maps.Keys(s.client.Nodes()))
			}
			s.close()
		}
		report(err)
		pause(t.closing, retryInterval-time.Since(began))
	}
}

// watch probes a session now and then, and at once when a call has tripped the breaker. So one late
// answer keeps Redis out of use for one round trip. It returns when the session is of no more use.
func (t *Tier) watch(s *session, report func(error)) error {
	// The pool and the shared connection can die apart, so probes take them in turn.
	for pipelined := false; ; pipelined = !pipelined {
		began := time.Now()
		if err := s.probe(t.timeout+probeGrace, pipelined); sick(err) {
			return err
		}
		next := probeInterval
		if time.Since(began) <= t.timeout {
			t.healthy.Store(s)
			report(nil)
		} else if t.healthy.Load() == nil {
			report(errTimeout)
			next = retryInterval
		}
		select {
		case <-t.tripped:
		case <-time.After(next):
		case <-s.ended.Done():
			return s.ended.Err()
		}
	}
}

// probe deletes keys that do not exist. A full server allows that, and one that has become a
// replica does not.
func (s *session) probe(timeout time.Duration, pipelined bool) error {
	commands := make(rueidis.Commands, 1)
	if s.cluster {
		commands = make(rueidis.Commands, clusterProbes)
	}
	for i := range commands {
		commands[i] = s.client.B().Del().Key("{" + strconv.Itoa(i) + "}:probe").Build()
	}
	_, err := s.send(s.ended, timeout, commands, pipelined)
	return err
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
