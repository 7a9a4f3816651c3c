//go:build linux

package load_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tierfeed/tierfeed/bench/load"
)

// largeBody takes several reads.
const largeBody = 600_000

func serve(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/large":
		w.Header().Set("Content-Length", strconv.Itoa(largeBody))
		_, _ = w.Write(make([]byte, largeBody))
	case "/shed":
		w.Header().Set("Retry-After", "1")
		w.WriteHeader(http.StatusServiceUnavailable)
	case "/broken":
		w.WriteHeader(http.StatusServiceUnavailable)
	case "/gone":
		panic(http.ErrAbortHandler)
	default:
		_, _ = w.Write([]byte("ok"))
	}
}

func TestGeneratorCountsOnlyRightAnswers(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(serve))
	defer server.Close()
	for name, test := range map[string]struct {
		path                 string
		mayShed              bool
		request              load.Request
		counted, shed, bytes int
		failure              string
	}{
		"small":               {path: "/", counted: 10, bytes: 20},
		"large":               {path: "/large", counted: 10, bytes: 10 * largeBody},
		"turned down":         {path: "/", request: load.Request{Then: func([]byte) bool { return false }}},
		"shed":                {path: "/shed", mayShed: true, shed: 10},
		"shed without leave":  {path: "/shed", failure: "status 503"},
		"503 that isn't shed": {path: "/broken", mayShed: true, failure: "status 503"},
		"closed":              {path: "/gone", failure: "ended a connection"},
		"wrong body":          {path: "/", request: load.Request{Check: func(b []byte) error { return errors.New("got " + string(b)) }}, failure: "got ok"},
	} {
		t.Run(name, func(t *testing.T) {
			test.request.Wire, test.request.Status = []byte("GET "+test.path+" HTTP/1.1\r\nHost: localhost\r\n\r\n"), http.StatusOK
			generator, err := load.Connect(load.Stream{
				Addrs: []string{server.Listener.Addr().String()}, Connections: 3, MayShed: test.mayShed,
				Script: load.Once(slices.Repeat([]*load.Request{&test.request}, 10)),
			})
			if err != nil {
				t.Fatal(err)
			}
			defer generator.Close()
			results, err := generator.Run(t.Context(), time.Minute)
			if err = errors.Join(err, generator.Check()); err != nil || test.failure != "" {
				if err == nil || test.failure == "" || !strings.Contains(err.Error(), test.failure) {
					t.Fatalf("got the error %v, want %q", err, test.failure)
				}
				return
			}
			if got := results[0]; got.Sent != 10 || got.Counted != test.counted || got.Shed != test.shed || got.Bytes != test.bytes {
				t.Errorf("sent %d, counted %d, shed %d, with %d bytes", got.Sent, got.Counted, got.Shed, got.Bytes)
			}
		})
	}
}
