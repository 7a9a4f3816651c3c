//go:build linux

package main

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/tierfeed/tierfeed/bench/corpus"
	"github.com/tierfeed/tierfeed/bench/floor"
	"github.com/tierfeed/tierfeed/bench/load"
	"github.com/tierfeed/tierfeed/test/testenv"
)

// record takes down the node's answer to a call, for floor to give to all whose address holds match.
func (n *node) record(c call, match string) (floor.Answer, error) {
	got, err := n.do(c)
	if err != nil {
		return floor.Answer{}, err
	}
	answer := floor.Answer{Method: cmp.Or(c.method, "GET"), Match: match, Status: got.StatusCode(), Body: got.Body()}
	got.Header.SetNoDefaultContentType(true)
	for name, value := range got.Header.All() {
		switch string(name) {
		case "Content-Type":
			answer.ContentType = string(value)
		case "Content-Length", "Date":
			// fasthttp adds these for floor as it does for tierfeed.
		default:
			answer.Headers = append(answer.Headers, [2]string{string(name), string(value)})
		}
	}
	return answer, nil
}

// floor gives fixed answers, and so its samples are only compared with those.
func (b *bench) floor(stream load.Stream, answers ...floor.Answer) (*contender, error) {
	text, err := json.Marshal(answers)
	if err != nil {
		return nil, err
	}
	file := filepath.Join(b.scratch, "floor.json")
	if err := os.WriteFile(file, text, 0o600); err != nil {
		return nil, err
	}
	process, err := b.start(b.floorProgram, file)
	if err != nil {
		return nil, err
	}
	stream.Check = func(body []byte) error {
		if !slices.ContainsFunc(answers, func(a floor.Answer) bool { return bytes.Equal(a.Body, body) }) {
			return errors.New("the answer is not the recorded one")
		}
		return nil
	}
	return &contender{name: "floor", side: []*testenv.Process{process.Process}, streams: []load.Stream{stream}}, nil
}

// floorOf repeats the node's answer to a call.
func (b *bench) floorOf(n *node, c call, all []*load.Request) (*contender, error) {
	answer, err := n.record(c, "")
	if err != nil {
		return nil, err
	}
	return b.floor(rotation(all), answer)
}

// nginxOf caches the node's answer to an anonymous call. Its origin is a floor, which takes the
// least from the core that they share.
func (b *bench) nginxOf(n *node, c call) (*contender, error) {
	all := []*load.Request{c.request()}
	origin, err := b.floorOf(n, c, all)
	if err != nil {
		return nil, err
	}
	process, err := b.start(b.self, "--nginx", origin.side[0].Addr())
	if err != nil {
		return nil, err
	}
	return &contender{name: "nginx", side: []*testenv.Process{process.Process, origin.side[0]}, streams: origin.streams, warm: all}, nil
}

// plain answers from the site's own database.
func (b *bench) plain(s *site, stream load.Stream, undo func() []*load.Request) (*contender, error) {
	process, err := b.start(b.self, slices.Concat([]string{"--plain"}, s.flags, b.keyFlags())...)
	if err != nil {
		return nil, err
	}
	// Its token cache is filled as tierfeed's is.
	warm := requests(corpus.Viewers, func(viewer int) call { return call{path: "/readyz", token: s.token(viewer)} })
	return &contender{name: "plain", side: s.with(process), streams: []load.Stream{stream}, warm: warm, undo: undo}, nil
}
