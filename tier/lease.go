package tier

import (
	"time"
)

const (
	// leaseTTL lets a load of 200 ms be shared before anyone else starts one.
	leaseTTL      = 220 * time.Millisecond
	firstLeaseNap = time.Millisecond
	longestNap    = 8 * time.Millisecond
)

// fromShared resolves what it can through the shared tier and returns the rest. It loads the keys
// whose leases it wins before it waits for those that other nodes hold, so no two wait on each other.
func (f *flight) fromShared(tasks []task) (missing []task) {
	sharer := f.cache.sharer
	f.source = FromShared
	began := time.Now()
	var loading time.Duration
	defer func() { f.sharedWait = time.Since(began) - loading }()

	// Misses come in runs. Within one, looking before asking for leases would only add a round trip.
	if missing = tasks; !sharer.cold.Swap(false) {
		keys := sharer.keys(tasks)
		values, err := sharer.shared.Get(f.sharing, keys)
		if err != nil {
			return tasks
		}
		missing = nil
		for i, adopted := range f.adopt(tasks, keys, values) {
			if !adopted {
				missing = append(missing, tasks[i])
			}
		}
	}
	for nap := firstLeaseNap; len(missing) > 0; nap = min(2*nap, longestNap) {
		keys := sharer.keys(missing)
		won, values, err := sharer.shared.Lease(f.sharing, keys, leaseTTL)
		if err != nil {
			return missing
		}
		var ours, theirs []task
		var unneeded []outgoing
		for i, adopted := range f.adopt(missing, keys, values) {
			switch {
			case adopted && won[i]:
				unneeded = append(unneeded, outgoing{name: missing[i].sharedName()})
			case adopted:
			case won[i]:
				ours = append(ours, missing[i])
			default:
				theirs = append(theirs, missing[i])
			}
		}
		sharer.put(unneeded)
		sharer.cold.Store(len(ours) > 0)
		loadBegan := time.Now()
		f.load(ours)
		loading += time.Since(loadBegan)
		if missing = theirs; len(missing) > 0 && !f.nap(nap) {
			break
		}
	}
	return missing
}

func (f *flight) nap(length time.Duration) (stillSharing bool) {
	timer := time.NewTimer(length)
	defer timer.Stop()
	select {
	case <-timer.C:
		return true
	case <-f.sharing.Done():
		return false
	}
}

// adopt caches those of the shared values that are good, and reports which.
func (f *flight) adopt(tasks []task, keys []string, values [][]byte) []bool {
	c := f.cache
	adopted := make([]bool, len(tasks))
	envelopes := make([]envelope, len(tasks))
	var newest Position
	now := c.now()
	for i, task := range tasks {
		opened, ok := openEnvelope(keys[i], values[i])
		envelopes[i], adopted[i] = opened, ok && opened.deadline > now && task.decode(opened)
		if adopted[i] && opened.stamp.Seq > newest.Seq {
			newest = opened.stamp
		}
	}
	if newest.Seq > c.position().Seq {
		// Values stamped ahead of the node are misses unless this catches up with them.
		_ = c.Await(f.sharing, newest)
	}
	life := lifetime{now: now, expires: now + jitter(c.options.TTL)}
	c.mu.Lock()
	defer c.mu.Unlock()
	for i, task := range tasks {
		life.deadline = envelopes[i].deadline
		adopted[i] = adopted[i] && task.install(envelopes[i].stamp, life)
	}
	return adopted
}
