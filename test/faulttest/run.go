package faulttest

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tierfeed/tierfeed/test/testenv"
	"github.com/tierfeed/tierfeed/tier"
)

// roundsPerRedis is how many rounds pass before the nodes move to the other setup of Redis.
const roundsPerRedis = 3

// Options describe a run.
type Options struct {
	Binary testenv.Binary
	// Database is testenv.SQLite, which has one node, or testenv.MySQL or testenv.Postgres, which have three.
	Database string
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
	admin, service *user
	events         eventLog
	streams        []*stream
	history        history
	excuses        excuses
	report         Report
	requests       int
	writing        []int
	// creating counts the posts and comments whose ids are yet to come.
	creating int
	// trafficCtx is that of the latest round.
	trafficCtx context.Context
	// newest is the position of the last write to be answered.
	newest tier.Position
}

var errFound = errors.New("found a violation")

// Run returns an error if it could not do its job. What the server did wrong is in the report.
func Run(ctx context.Context, options Options) (report *Report, err error) {
	if options.Rate < 1 {
		return &Report{}, errors.New("the rate must be at least 1")
	}
	r := &run{Options: options, model: newModel(), admin: &user{name: "admin", admin: true}, service: &user{name: "service"}}
	r.ctx, r.stop = context.WithCancelCause(ctx)
	defer r.stop(nil)
	r.report = Report{Seed: r.Seed, Operations: map[string]int{}, Faults: map[string]int{}, Sources: map[string]int{}}
	r.report.Streamed, r.report.Deliveries = map[string]int{}, map[string]int{}
	r.client = &http.Client{Timeout: patience, Transport: &http.Transport{MaxIdleConnsPerHost: 32, IdleConnTimeout: 5 * time.Second}}
	defer r.client.CloseIdleConnections()
	webhook := httptest.NewServer(&endpoint{run: r, rng: rand.New(rand.NewPCG(r.Seed, 1))})
	defer webhook.Close()
	r.cluster.binary, r.cluster.webhook = r.Binary, webhook.URL
	defer func() { err = errors.Join(err, r.cluster.close()) }()
	if err := r.cluster.start(r.Database); err != nil {
		return &r.report, err
	}

	r.writing = make([]int, r.cluster.size)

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
	// The two servers start on different setups, so that a round of each has every fault.
	setup := singleRedis
	if r.Database == testenv.Postgres {
		setup = sentinelRedis
	}
	if err := r.cluster.startNodes(setup); err != nil {
		return err
	}
	r.betweenRounds(rng, (*operation).populate)
	// A node ranks the hot feed as it starts, and a short run would not see the next ranking.
	if err := r.cluster.nodes[0].Restart(); err != nil {
		return err
	}
	r.client.CloseIdleConnections()
	if len(r.postsWhere(nil)) == 0 {
		return errors.New("too few answers: no post could be created")
	}
	for began := time.Now(); ; {
		if r.round(rng); r.ctx.Err() != nil {
			break
		}
		var failed bool
		r.locked(func() {
			r.report.Rounds++
			r.Logf("%v: round %d ends with %d reads, %d writes and %d violations so far",
				time.Since(began).Round(time.Second), r.report.Rounds, r.report.Reads, r.report.Writes, r.report.Violations)
			failed = r.report.Violations > 0 && !r.NoStamps
		})
		if time.Since(began) >= r.Duration || failed {
			break
		}
		if r.report.Rounds%roundsPerRedis == 0 {
			if err := r.cluster.startNodes(r.cluster.otherSetup()); err != nil {
				return err
			}
		}
	}
	return r.report.enough(r.report.Rounds)
}

// betweenRounds runs an operation while nothing else goes on.
func (r *run) betweenRounds(rng *rand.Rand, do func(*operation)) {
	r.locked(func() { do(&operation{run: r, rng: fork(rng), traffic: r.ctx, insistent: true}) })
}

func (r *run) round(rng *rand.Rand) {
	stopTraffic := r.startTraffic(fork(rng))
	stopStreams := r.startStreams(fork(rng))
	r.injectAll(rng)
	if stopTraffic(); r.ctx.Err() == nil {
		r.betweenRounds(rng, (*operation).audit)
	}
	stopStreams()
	r.locked(r.forget)
}

// injectAll first breaks Redis alone, which no request may notice, and then everything at once.
func (r *run) injectAll(rng *rand.Rand) {
	always := func() bool { return true }
	r.inject(fork(rng), redisFaults(r.cluster.setup), always)

	r.locked(func() { r.excuses.unavailable = time.Now().Add(forever) })
	var redis sync.WaitGroup
	var over atomic.Bool
	redisRng := fork(rng)
	redis.Go(func() { r.inject(redisRng, redisFaults(r.cluster.setup), func() bool { return !over.Load() }) })
	r.inject(fork(rng), r.cluster.outageFaults(), always)
	over.Store(true)
	redis.Wait()

	r.locked(func() {
		r.excuses.unavailable = time.Now().Add(recovery)
		// A slow machine gets more time to reach the rarest operations.
		r.await(func() bool { return r.report.enough(r.report.Rounds+1) == nil })
	})
}

// await waits for what must happen, however slow the machine. Once the run has failed, it waits little.
func (r *run) await(done func() bool) {
	for began := time.Now(); !done(); {
		limit := patience
		if r.report.Violations > 0 {
			limit = 3 * time.Second
		}
		if time.Since(began) > limit || !r.pause(retryPause) {
			return
		}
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
