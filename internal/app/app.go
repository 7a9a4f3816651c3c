// Package app joins tierfeed's parts into one running node, so that the whole program is a
// value that a command or a test starts.
package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/tierfeed/tierfeed/internal/api"
	"github.com/tierfeed/tierfeed/internal/auth"
	"github.com/tierfeed/tierfeed/internal/blob"
	"github.com/tierfeed/tierfeed/internal/events"
	"github.com/tierfeed/tierfeed/internal/feed"
	"github.com/tierfeed/tierfeed/internal/httpd"
	"github.com/tierfeed/tierfeed/internal/live"
	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/internal/web"
	"github.com/tierfeed/tierfeed/internal/webhook"
	"github.com/tierfeed/tierfeed/internal/write"
	"github.com/tierfeed/tierfeed/tier"
	"github.com/tierfeed/tierfeed/tier/redistier"
)

// drainTimeout fits, after a delay of 5 s, within the 30 s that process managers usually allow.
const drainTimeout = 25 * time.Second

// App is a running node. Its other parts are the Server's fields: Cache, Writer and so on.
type App struct {
	*api.Server
	Store *store.Store

	identity *identity
	listener net.Listener
	// stopped is closed when the node no longer accepts connections, for the reason in serveErr.
	stopped  chan struct{}
	serveErr error
	// closers end the parts, last first.
	closers []func()
	close   func() error
}

// Start opens the database, migrating it if need be, and serves. ctx bounds only the start.
func Start(ctx context.Context, config Config) (*App, error) {
	options, err := config.options()
	if err != nil {
		return nil, err
	}
	a := &App{stopped: make(chan struct{})}
	// Listening first finds a second copy of the node before it touches the first one's data.
	if a.listener, err = new(net.ListenConfig).Listen(ctx, "tcp", config.Addr); err != nil {
		return nil, fmt.Errorf("%w: choose another address with --addr, as in --addr 127.0.0.1:8081", err)
	}
	if err := a.open(ctx, config, &options); err != nil {
		_ = a.listener.Close()
		a.closeParts()
		return nil, err
	}

	a.Server = api.New(options)
	a.close = sync.OnceValue(func() error { return a.drain(config.DrainDelay) })
	go func() {
		defer close(a.stopped)
		a.serveErr = a.Serve(a.listener)
	}()
	a.Logger.Info("serving", "url", a.URL(), "version", config.Version, "redis", a.Redis != nil, "images", a.Blobs != nil)
	return a, nil
}

// options checks the settings, and returns those that the API takes as they are.
func (c Config) options() (api.Options, error) {
	links, linksErr := ParseLinks(c.PublicURL)
	origins, originsErr := parseOrigins("--cors-origin", c.CORSOrigins)
	imageOrigins, imageOriginsErr := parseOrigins("--image-origin", c.ImageOrigins)
	reactions, err := model.ParseReactions(c.Reactions)
	if err != nil {
		return api.Options{}, fmt.Errorf("--reactions: %w", err)
	}
	return api.Options{
		Kinds:       model.Kinds{Groups: reactions},
		Pages:       web.Routes(web.Options{PublicURL: links.PublicURL, ImageOrigins: imageOrigins}),
		Limits:      httpd.Limits{IdleTimeout: c.IdleTimeout},
		Links:       links,
		CORSOrigins: origins,
		WriteLimit:  c.WriteLimit,
		MembersOnly: c.MembersOnly,
		Demo:        c.Demo,
		Version:     c.Version,
		Logger:      cmp.Or(c.Logger, slog.New(slog.DiscardHandler)),
	}, cmp.Or(c.check(), linksErr, originsErr, imageOriginsErr)
}

// open makes the parts that the API needs, and notes how to close each.
func (a *App) open(ctx context.Context, config Config, parts *api.Options) error {
	logger := parts.Logger
	endpoints, err := webhook.ParseEndpoints(config.Webhooks, config.WebhookSecret)
	if err != nil {
		return err
	}
	hotFormula, err := write.ParseHotFormula(config.HotFormula, parts.Kinds.Groups)
	if err != nil {
		return fmt.Errorf("--hot-formula: %w", err)
	}
	secret, err := config.Secret()
	if err != nil {
		return err
	}
	if a.Store, err = store.Open(ctx, store.Options{URL: config.DB, Dir: config.Data, Secret: secret, Connections: config.DBConnections, Now: config.Now, Logger: logger}); err != nil {
		return err
	}
	a.closers = append(a.closers, func() { _ = a.Store.Close() })
	parts.Store = a.Store

	if a.identity, err = openIdentity(ctx, config, a.Store, secret != nil, logger); err != nil {
		return err
	}
	if err := a.Store.Maintain(logger); err != nil {
		return err
	}

	if location := config.blobLocation(); location != "" {
		options := blob.Options{Logger: logger}
		if options.HasImages, err = a.Store.HasImages(ctx); err != nil {
			return err
		}
		if parts.Blobs, err = blob.Open(ctx, location, options); err != nil {
			return err
		}
		parts.Blobs = a.identity.protectImages(parts.Blobs, config)
	}

	cacheOptions := tier.Options{
		MaxBytes:   config.CacheSize,
		Log:        a.Store.Log(),
		Snapshots:  true,
		Version:    feed.Version(parts.Links) + "." + a.identity.CacheID,
		ServeStale: config.ServeStale,
		MaxLoads:   a.Store.MaxLoads(),
		Logger:     logger,
	}
	if config.Redis != "" {
		if parts.Redis, err = redistier.Open(config.Redis, redistier.Options{Timeout: config.RedisTimeout, Logger: logger}); err != nil {
			return fmt.Errorf("--redis: %w", err)
		}
		a.closers = append(a.closers, func() { _ = parts.Redis.Close() })
		cacheOptions.Shared = parts.Redis
	}
	if parts.Cache, err = tier.New(ctx, cacheOptions); err != nil {
		return err
	}
	a.closers = append(a.closers, parts.Cache.Close)
	a.closers = append(a.closers, a.identity.startRefreshing(func() uint64 { return a.Store.Reconnections() + parts.Cache.Stats().Resets }))

	parts.Writable = func() error {
		// In an outage, --serve-stale is of use only if the node is still sent its reads.
		if config.ServeStale > 0 && parts.Cache.Stats().LogDown {
			return nil
		}
		return a.Store.Writable()
	}

	parts.Verifier, err = auth.NewVerifier(ctx, config.tokenOptions(secret, a.Store, logger), parts.Cache)
	if err != nil {
		return err
	}
	a.closers = append(a.closers, parts.Verifier.Close)

	parts.Events = events.NewReader(a.Store, parts.Cache)
	if parts.Webhooks, err = webhook.Start(ctx, webhook.Options{Endpoints: endpoints, Store: a.Store, Events: parts.Events, Logger: logger}); err != nil {
		return err
	}
	a.closers = append(a.closers, parts.Webhooks.Close)

	if parts.Kinds, err = a.Store.OfferKinds(ctx, parts.Kinds.Groups); err != nil {
		return fmt.Errorf("--reactions: %w", err)
	}
	parts.Reader = feed.New(parts.Cache, a.Store, parts.Links, parts.Kinds, a.Store.Now, config.MembersOnly)
	parts.Writer = write.New(write.Options{
		Store: a.Store, Cache: parts.Cache, Blobs: parts.Blobs, Links: parts.Links, Kinds: parts.Kinds, HotFormula: hotFormula, Logger: logger,
	})
	a.closers = append(a.closers, parts.Writer.Close)

	parts.Live = live.New(live.Options{Reader: parts.Reader, Cache: parts.Cache, Store: a.Store, Logger: logger})
	parts.Limits.Streams = parts.Live.Usage
	a.closers = append(a.closers, parts.Live.Close)
	return nil
}

// URL is the address at which this machine reaches the node.
func (a *App) URL() string {
	address := a.listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		return "http://localhost:" + strconv.Itoa(address.Port)
	}
	return "http://" + address.String()
}

// Serve runs a node until ctx ends or its listener fails. When a backup is put in place of its
// SQLite database, it starts afresh on that.
func Serve(ctx context.Context, config Config) error {
	for {
		node, err := Start(ctx, config)
		if err != nil {
			return err
		}
		if err := node.Run(ctx); !errors.Is(err, store.ErrReplaced) {
			return err
		}
	}
}

// Run waits until ctx ends, the listener fails or the SQLite database has been replaced, and closes the node.
func (a *App) Run(ctx context.Context) error {
	select {
	case <-ctx.Done():
	case <-a.stopped:
	case <-a.Store.Replaced():
		a.Logger.Error("answering 503 until the data folder holds a whole database", "error", store.ErrReplaced)
		if a.Store.AwaitReplacement(ctx) == nil {
			return errors.Join(store.ErrReplaced, a.Close())
		}
	}
	return a.Close()
}

// Close waits for [Config.DrainDelay], then refuses new connections, answers every request on those
// that are open, and ends the node. It may be called again.
func (a *App) Close() error { return a.close() }

func (a *App) drain(delay time.Duration) error {
	a.Logger.Info("draining", "delay", delay)
	a.StartDraining()
	// Load balancers go on sending new connections until they have seen /readyz fail.
	select {
	case <-time.After(delay):
	case <-a.stopped:
	}
	_ = a.listener.Close()
	<-a.stopped
	ctx, cancel := context.WithTimeout(context.Background(), drainTimeout)
	defer cancel()
	err := errors.Join(a.serveErr, a.Drain(ctx))
	a.closeParts()
	a.Logger.Info("stopped")
	return err
}

func (a *App) closeParts() {
	for _, closePart := range slices.Backward(a.closers) {
		closePart()
	}
}
