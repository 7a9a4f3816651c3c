// Package modeltest checks whole sites from outside, over HTTP: against a plain model of the API
// under random parallel use, and against a table of who may do what to which post.
//
// A longer run with a new seed:
//
//	go test ./test/modeltest -run Model -v -seed 0 -rounds 1000
package modeltest

import (
	"flag"
	"testing"

	"github.com/tierfeed/tierfeed/test/testenv"
)

var (
	seedFlag   = flag.Uint64("seed", 1, "seed of the model test; 0 picks one")
	roundsFlag = flag.Int("rounds", 30, "rounds of parallel operations on each kind of site")

	servers testenv.Servers
)

const (
	// missingID names no post and no comment.
	missingID     = "4242"
	reactionsFlag = "like|down,🎉"
)

func TestMain(m *testing.M) {
	defer servers.Close()
	m.Run()
}
