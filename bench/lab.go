//go:build linux

package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tierfeed/tierfeed/test/testenv"
)

// A lab is what all rows share.
type lab struct {
	options
	ctx      context.Context
	cleanups cleanups

	serverCPU, generatorCPU int
	// nodesApart starts nodes on the generator's core, so that the database has the other to itself.
	nodesApart bool
	// scratch is emptied at both ends of a run.
	scratch string
	// self runs the other baselines.
	tierfeed, floorProgram, self testenv.Binary
	secret                       string
	// tokens are those of the corpus's timed users, by number.
	tokens []string
	sites  map[string]*site
	// writes numbers those of [writers].
	writes int
}

// cleanups are run last first.
type cleanups []func() error

func (c *cleanups) add(cleanup func() error) { *c = append(*c, cleanup) }

func (c *cleanups) run() (err error) {
	for _, cleanup := range slices.Backward(*c) {
		err = errors.Join(err, cleanup())
	}
	*c = nil
	return err
}

func (l *lab) open() (err error) {
	if l.cache, err = filepath.Abs(l.cache); err != nil {
		return err
	}
	if err := l.lockCache(); err != nil {
		return err
	}
	l.scratch, l.secret = filepath.Join(l.cache, "scratch"), rand.Text()+rand.Text()
	l.cleanups.add(func() error { return os.RemoveAll(l.scratch) })
	if err := errors.Join(os.RemoveAll(l.scratch), os.Mkdir(l.scratch, 0o700)); err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	l.self = testenv.Binary(self)
	progress("building tierfeed and floor")
	if l.tierfeed, err = testenv.Build(l.cache); err != nil {
		return err
	}
	l.floorProgram = testenv.Binary(filepath.Join(l.cache, "floor"))
	if output, err := exec.CommandContext(l.ctx, "go", "build", "-o", string(l.floorProgram), "./bench/floor/serve").CombinedOutput(); err != nil {
		return fmt.Errorf("building floor: %w\n%s", err, output)
	}
	if l.tokens, err = l.loadTokens(); err != nil {
		return err
	}
	l.serverCPU, l.generatorCPU, err = takeCores()
	return err
}

func (l *lab) lockCache() error {
	if err := os.MkdirAll(l.cache, 0o700); err != nil {
		return err
	}
	lock, err := os.Create(filepath.Join(l.cache, "lock"))
	if err != nil {
		return err
	}
	l.cleanups.add(lock.Close)
	if unix.Flock(int(lock.Fd()), unix.LOCK_EX|unix.LOCK_NB) != nil {
		return fmt.Errorf("another run is using %s", l.cache)
	}
	return nil
}

// serverSide is how every server is run.
func (l *lab) serverSide() testenv.Options {
	return testenv.Options{Durable: true, CPUs: []int{l.serverCPU}}
}

func progress(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }

// A bench is one row's use of the lab. The servers that it starts end with the row.
type bench struct {
	*lab
	name string
	// onEnd is not the lab's cleanups, which wait for the end of the run.
	onEnd cleanups
	// baselines are shown under the lines.
	lines, baselines []line
}

func (l *lab) runRow(r row) []line {
	progress("%s", r.name)
	b, started := &bench{lab: l, name: r.name}, time.Now()
	err := r.run(b)
	lines := slices.Concat(b.lines, b.baselines)
	if err = errors.Join(err, b.onEnd.run(), l.ctx.Err()); err != nil {
		progress("    %v", err)
		cause, _, _ := strings.Cut(err.Error(), "\n")
		lines = []line{{workload: r.name, measured: fmt.Sprintf("%.80s", cause), verdict: void}}
	}
	for i := range lines {
		progress("    %s: %s %s", strings.TrimSpace(lines[i].workload), lines[i].measured, lines[i].verdict)
	}
	lines[0].row = r.name
	progress("    took %v", time.Since(started).Round(time.Second))
	return lines
}
