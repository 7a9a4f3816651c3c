package faulttest

import (
	"flag"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/tierfeed/tierfeed/test/testenv"
)

var (
	soak     = flag.Duration("soak", 0, "how long TestSoak goes on beginning rounds; by default it runs one")
	seed     = flag.Uint64("seed", 0, "the seed of the faults and operations; by default a new one")
	database = flag.String("db", "", "sqlite, mysql or postgres; by default all at once")
	server   = flag.String("binary", "", "the tierfeed command to soak; by default one is built")
	rate     = flag.Int("rate", 200, "requests a second, for each database")
	noStamps = flag.Bool("nostamps", false, "soak a build that only deletes twice, and expect violations")
)

func TestSoak(t *testing.T) {
	t.Parallel()
	binary, databases := testenv.Binary(*server), []string{testenv.MySQL, testenv.Postgres, testenv.SQLite}
	if binary == "" {
		binary = build(t, *noStamps)
	}
	if *database != "" {
		databases = []string{*database}
	}
	// They mostly wait, so they run at once however few cores there are, which t.Parallel would not.
	var running sync.WaitGroup
	for _, kind := range databases {
		running.Go(func() {
			t.Run(kind, func(t *testing.T) {
				soakWith(t, Options{Binary: binary, Database: kind, Duration: *soak, NoStamps: *noStamps})
			})
		})
	}
	running.Wait()
}

func TestDeletingTwiceIsNotEnough(t *testing.T) {
	soakWith(t, Options{Binary: build(t, true), Database: testenv.Postgres, Duration: 2 * time.Minute, NoStamps: true, FirstViolation: true})
}

func build(t *testing.T, withoutStamps bool) testenv.Binary {
	t.Helper()
	var flags []string
	if withoutStamps {
		flags = []string{"-overlay", overlayWithoutStamps(t)}
	}
	binary, err := testenv.Build(t.TempDir(), flags...)
	if err != nil {
		t.Fatal(err)
	}
	return binary
}

func soakWith(t *testing.T, options Options) {
	t.Helper()
	options.Seed, options.Rate, options.Logf = *seed, *rate, t.Logf
	if options.Seed == 0 {
		options.Seed = 1 + rand.Uint64N(1e9)
	}
	t.Logf("seed %d", options.Seed)
	report, err := Run(t.Context(), options)
	t.Log(report)
	if err != nil {
		t.Error(err)
	}
	if !options.NoStamps {
		for _, history := range report.Histories {
			t.Error(history)
		}
		return
	}
	if report.WrongReads == 0 {
		t.Fatalf("without stamps, none of %d reads was found wrong", report.Reads)
	}
	t.Logf("without stamps, %d of %d reads were wrong, as expected. The first violation:\n%s", report.WrongReads, report.Reads, report.Histories[0])
}
