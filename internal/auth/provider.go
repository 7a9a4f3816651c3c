package auth

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/MicahParks/jwkset"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	// refetchEvery bounds how long a withdrawn key goes on verifying new tokens.
	refetchEvery = 5 * time.Minute
	// fetchGap is the least time between fetches, however many strange tokens arrive.
	fetchGap     = 5 * time.Second
	fetchTimeout = 10 * time.Second
	// fetchWait is how long after its start requests wait for a fetch.
	fetchWait   = 2 * time.Second
	maxSetBytes = 1 << 20
)

// errNoKeySet is a fault rather than a refusal: the token may be good, and a 401 would sign its user out.
var errNoKeySet = errors.New("the keys at --jwks-url can't be fetched")

// provider follows the key set at a URL. While that is down, the last keys stay in use.
type provider struct {
	url    string
	client *http.Client
	logger *slog.Logger
	wanted chan struct{}
	cancel context.CancelFunc
	done   chan struct{}

	mu   sync.Mutex
	keys []key
	// current is whether the last fetch succeeded.
	current bool
	// fetching is closed when the fetch that was asked for at began ends. It is nil between fetches.
	fetching     chan struct{}
	began, ended time.Time
}

func followProvider(ctx context.Context, address string, transport http.RoundTripper, logger *slog.Logger) *provider {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	p := &provider{
		url:    address,
		client: &http.Client{Transport: transport, Timeout: fetchTimeout, CheckRedirect: keepSecure},
		logger: logger,
		wanted: make(chan struct{}, 1),
		cancel: cancel,
		done:   make(chan struct{}),
	}
	p.ask()
	go p.run(ctx)
	return p
}

func keepSecure(next *http.Request, via []*http.Request) error {
	if len(via) >= 5 || (via[0].URL.Scheme == "https" && next.URL.Scheme != "https") {
		return errors.New("redirected too often, or away from https")
	}
	return nil
}

func (p *provider) close() {
	p.cancel()
	<-p.done
}

// known returns the keys. They are current if the last fetch succeeded and no other is running.
func (p *provider) known() (keys []key, current bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.keys, p.current && p.fetching == nil
}

// ask starts a fetch unless one is running or has just run. The channel is nil if there is none to wait for.
func (p *provider) ask() (finished <-chan struct{}, began time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.fetching == nil && time.Since(p.ended) >= fetchGap {
		p.fetching, p.began = make(chan struct{}), time.Now()
		p.wanted <- struct{}{}
	}
	return p.fetching, p.began
}

// refresh fetches the keys again, if that can be done soon.
func (p *provider) refresh() {
	if finished, began := p.ask(); finished != nil {
		select {
		case <-finished:
		case <-p.done:
		case <-time.After(fetchWait - time.Since(began)):
		}
	}
}

func (p *provider) run(ctx context.Context) {
	defer close(p.done)
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(refetchEvery):
			p.ask()
		case <-p.wanted:
			keys, err := p.fetch(ctx)
			if err != nil && ctx.Err() == nil {
				p.logger.Warn("can't fetch the keys at --jwks-url", "error", err)
			}
			p.finish(keys, err)
		}
	}
}

func (p *provider) finish(keys []key, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.current = err == nil; p.current {
		p.keys = keys
	}
	close(p.fetching)
	p.fetching, p.ended = nil, time.Now()
}

func (p *provider) fetch(ctx context.Context) ([]key, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, p.url, nil)
	if err != nil {
		return nil, err
	}
	response, err := p.client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, failure.Err // Without the URL, whose query may hold an API key.
	} else if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the answer is %s", response.Status)
	}
	var set struct {
		Keys []jsontext.Value `json:"keys"`
	}
	if err := json.UnmarshalRead(io.LimitReader(response.Body, maxSetBytes), &set); err != nil || set.Keys == nil {
		return nil, errors.Join(errors.New(`the answer is not a key set, {"keys": [...]}, of at most 1 MiB`), err)
	}
	keys := signingKeys(set.Keys)
	if len(keys) == 0 {
		p.logger.Warn("the set at --jwks-url holds no key for RS256, ES256 or EdDSA")
	}
	return keys, nil
}

// signingKeys leaves out what tierfeed can't use, since sets also hold keys for other purposes.
func signingKeys(set []jsontext.Value) (keys []key) {
	for _, text := range set {
		jwk, err := jwkset.NewJWKFromRawJSON([]byte(text), jwkset.JWKMarshalOptions{}, jwkset.JWKValidateOptions{SkipAll: true})
		if err != nil {
			continue
		}
		about := jwk.Marshal()
		public, err := publicKey(about.KID, jwk.Key())
		if err == nil && (about.USE == "" || about.USE == jwkset.UseSig) && (about.ALG == "" || about.ALG.String() == public.alg) {
			keys = append(keys, public)
		}
	}
	return keys
}
