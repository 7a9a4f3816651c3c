package faulttest

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tierfeed/tierfeed/internal/auth"
	"github.com/tierfeed/tierfeed/internal/testenv"
	"github.com/tierfeed/tierfeed/tier"
)

const (
	// roundsPerRedis is how many rounds pass before the nodes move between one Redis and Sentinel.
	roundsPerRedis = 3
	// A run with fewer answers than these for each round, or with a kind of operation missing, fails.
	minReads, minWrites = 300, 60
	// recovery is how long requests may still fail after a node or the database is mended.
	recovery = 5 * time.Second
	forever  = 24 * time.Hour
)

// Options describe a run.
type Options struct {
	Binary testenv.Binary
	// Database is testenv.MySQL or testenv.Postgres.
	Database string
	// Sentinel starts on Redis under Sentinel instead of a single one.
	Sentinel bool
	Seed     uint64
	// Duration is the time after which no round begins. There is always one.
	Duration time.Duration
	// Rate is in requests a second.
	Rate int
	// NoStamps says that Binary was built without stamps, so that the run goes on past violations.
	NoStamps bool
	// FirstViolation ends the run at the first wrong read, not at the end of its round.
	FirstViolation bool
	// Logf is told of each round.
	Logf func(format string, args ...any)
}

// run's lock guards all of it. An operation holds the lock except while it waits.
type run struct {
	Options
	ctx     context.Context
	stop    context.CancelCauseFunc
	cluster cluster
	client  *http.Client

	mu sync.Mutex
	*model
	admin    *user
	history  history
	excuses  excuses
	report   Report
	requests int
	writing  [nodeCount]int
	// newest is the position of the last write to be answered.
	newest tier.Position
}

var errFound = errors.New("found a violation")

// Run returns an error if it could not do its job. What the server did wrong is in the report.
func Run(ctx context.Context, options Options) (report *Report, err error) {
	if options.Rate < 1 {
		return &Report{}, errors.New("the rate must be at least 1")
	}
	r := &run{Options: options, model: newModel(), admin: &user{name: "admin", admin: true}}
	r.ctx, r.stop = context.WithCancelCause(ctx)
	defer r.stop(nil)
	r.report = Report{Seed: r.Seed, Operations: map[string]int{}, Faults: map[string]int{}, Sources: map[string]int{}}
	r.client = &http.Client{Timeout: patience, Transport: &http.Transport{MaxIdleConnsPerHost: 32, IdleConnTimeout: 5 * time.Second}}
	defer r.client.CloseIdleConnections()
	r.cluster.binary = r.Binary
	defer func() { err = errors.Join(err, r.cluster.close()) }()
	if err := r.cluster.start(r.Database); err != nil {
		return &r.report, err
	}

	var watching sync.WaitGroup
	watching.Go(r.watchForStalls)
	r.stop(r.rounds())
	watching.Wait()
	if err = context.Cause(r.ctx); errors.Is(err, errFound) || errors.Is(err, context.Canceled) && ctx.Err() == nil {
		err = nil
	}
	if err != nil || r.report.Violations > 0 && !r.NoStamps {
		r.Logf("%s", r.cluster.logs())
	}
	return &r.report, err
}

func (r *run) rounds() error {
	rng := rand.New(rand.NewPCG(r.Seed, 0))
	if err := r.cluster.startNodes(r.Sentinel); err != nil {
		return err
	}
	r.issueToken(r.admin, auth.RoleAdmin)
	r.between(rng, (*operation).populate)
	// A node ranks the hot feed as it starts, and a short run would not see the next ranking.
	if err := r.cluster.nodes[0].Restart(); err != nil {
		return err
	}
	r.client.CloseIdleConnections()
	if len(r.postsWhere(nil)) == 0 {
		return errors.New("too few answers: no post could be created")
	}
	for began := time.Now(); ; {
		r.round(rng)
		if r.ctx.Err() != nil {
			break
		}
		r.between(rng, (*operation).audit)
		r.report.Rounds++
		r.Logf("%v: round %d ends with %d reads, %d writes and %d violations so far",
			time.Since(began).Round(time.Second), r.report.Rounds, r.report.Reads, r.report.Writes, r.report.Violations)
		if time.Since(began) >= r.Duration || r.report.Violations > 0 && !r.NoStamps {
			break
		}
		if r.report.Rounds%roundsPerRedis == 0 {
			if err := r.cluster.startNodes(!r.cluster.onSentinel); err != nil {
				return err
			}
		}
	}
	return r.report.enough(r.report.Rounds)
}

// between runs an operation while nothing else goes on.
func (r *run) between(rng *rand.Rand, do func(*operation)) {
	r.locked(func() { do(&operation{run: r, rng: fork(rng), traffic: r.ctx, insistent: true}) })
}

// round first breaks Redis alone, which no request may notice, and then everything at once.
func (r *run) round(rng *rand.Rand) {
	defer r.startTraffic(fork(rng))()
	always := func() bool { return true }
	r.inject(fork(rng), redisFaults(r.cluster.onSentinel), always)

	r.locked(func() { r.excuses.unavailable = time.Now().Add(forever) })
	var redis sync.WaitGroup
	var over atomic.Bool
	redisRng := fork(rng)
	redis.Go(func() { r.inject(redisRng, redisFaults(r.cluster.onSentinel), func() bool { return !over.Load() }) })
	r.inject(fork(rng), outageFaults(), always)
	over.Store(true)
	redis.Wait()

	r.locked(func() {
		r.excuses.unavailable = time.Now().Add(recovery)
		// A slow machine gets more time to reach the rarest operations.
		for deadline := time.Now().Add(patience); r.report.enough(r.report.Rounds+1) != nil && time.Now().Before(deadline); {
			if !r.pause(retryPause) {
				return
			}
		}
	})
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
	return nil
}

// watchForStalls excuses a 503 when the machine is so busy that it pauses the servers by itself.
func (r *run) watchForStalls() {
	const tick, stall = 50 * time.Millisecond, 500 * time.Millisecond
	for before := time.Now(); sleep(r.ctx, tick); before = time.Now() {
		if now := time.Now(); now.Sub(before) > stall {
			r.locked(func() {
				r.history.add(event{at: now, text: fmt.Sprint("the machine stalled for ", now.Sub(before)), fault: true})
				r.excuses.extend(now)
			})
		}
	}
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

func (r *run) locked(do func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	do()
}

func (r *run) unlocked(do func()) {
	r.mu.Unlock()
	defer r.mu.Lock()
	do()
}

// pause lets go of the lock for a while, and reports whether the run goes on.
func (r *run) pause(d time.Duration) (goOn bool) {
	r.unlocked(func() { goOn = sleep(r.ctx, d) })
	return goOn
}

func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
