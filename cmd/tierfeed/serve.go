package main

import (
	"context"
	"errors"
	"os"
	"runtime/debug"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/tierfeed/tierfeed/internal/app"
)

type serveCommand struct {
	Addr string `default:"127.0.0.1:8080" help:"Address to listen on."`
	storeFlags
	DBConnections int    `name:"db-connections" default:"20" help:"The most connections that this node opens to --db."`
	Redis         string `placeholder:"URL" help:"Cache shared by all nodes: redis://, rediss:// or redis+sentinel://."`
	blobFlags
	CacheSize byteSize `default:"256MiB" help:"Budget of all in-process caches together."`
	keyFlags
	JWTIssuer    string `name:"jwt-issuer" placeholder:"TEXT" help:"The iss claim that outside tokens must have."`
	JWTAudience  string `name:"jwt-audience" placeholder:"TEXT" help:"The aud claim that outside tokens must have, or else their client_id or azp."`
	JWTUserClaim string `name:"jwt-user-claim" default:"sub" help:"The claim that holds the user's id."`
	JWTRoleClaim string `name:"jwt-role-claim" default:"tierfeed_role" help:"The claim, or dotted path, that holds a role or a list of them."`
	emailFlags
	linkFlags
	ImageOrigin []string `name:"image-origin" placeholder:"ORIGIN" help:"Other origins whose images the web page may show."`

	CORSOrigin []string      `name:"cors-origin" placeholder:"ORIGIN" help:"Browser origins that may call the API. Needs --public-url."`
	ServeStale time.Duration `default:"0s" help:"How long cached reads go on in a database outage. They may show posts since hidden."`
	WriteLimit int           `default:"600" help:"Writes per user per minute on each node; 0 is no limit."`

	DrainDelay  *time.Duration `placeholder:"DURATION" help:"How long /readyz fails before a stopping node closes its listener (default: 0s; 5s under Kubernetes)."`
	IdleTimeout time.Duration  `default:"620s" help:"How long an idle connection is kept. Make it longer than your load balancer's."`

	MembersOnly bool `help:"Require a token for every read, and a signed address for every post's body and images."`

	Reactions  string `placeholder:"KINDS" help:"Up to 14 more kinds of reaction, as in 'like|down,🎉'. Those joined by | exclude one another."`
	HotFormula string `default:"${hot_formula}" help:"A post's heat, from likes, favs, comments, reactions and hours."`

	Webhook       []string `placeholder:"URL" help:"Post the site's events to this address. Repeat it for more. Needs --webhook-secret."`
	WebhookSecret string   `placeholder:"TEXT" help:"Signs each webhook: whsec_ and at least 24 bytes in base64."`
}

func (c *serveCommand) Run(ctx context.Context, term terminal) error {
	if c.IdleTimeout <= 0 {
		return errors.New("--idle-timeout must be more than 0, as in 620s")
	}
	limitMemory(int64(c.CacheSize))
	return app.Serve(ctx, app.Config{
		Addr:         c.Addr,
		Data:         c.Data,
		DB:           c.DB,
		Redis:        c.Redis,
		Blobs:        c.Blobs,
		CacheSize:    int64(c.CacheSize),
		JWTSecret:    c.JWTSecret,
		JWTPublicKey: c.JWTPublicKey,
		JWKSURL:      c.JWKSURL,
		JWTIssuer:    c.JWTIssuer,
		JWTAudience:  c.JWTAudience,
		OIDCIssuer:   c.OIDCIssuer,
		JWTUserClaim: c.JWTUserClaim,
		JWTRoleClaim: c.JWTRoleClaim,
		PublicEmails: c.PublicEmails,
		PublicURL:    c.PublicURL,
		CORSOrigins:  c.CORSOrigin,
		ImageOrigins: c.ImageOrigin,
		ServeStale:   c.ServeStale,
		WriteLimit:   c.WriteLimit,
		MembersOnly:  c.MembersOnly,
		Reactions:    c.Reactions,
		HotFormula:   c.HotFormula,
		DrainDelay:   c.drainDelay(),
		IdleTimeout:  c.IdleTimeout,
		Version:      buildVersion(),
		Logger:       term.logger(),

		DBConnections: c.DBConnections,
		Webhooks:      c.Webhook,
		WebhookSecret: c.WebhookSecret,
	})
}

// drainDelay has a default under Kubernetes, which signals a pod while its proxies still send it traffic.
func (c *serveCommand) drainDelay() time.Duration {
	switch {
	case c.DrainDelay != nil:
		return *c.DrainDelay
	case os.Getenv("KUBERNETES_SERVICE_HOST") != "":
		return 5 * time.Second
	default:
		return 0
	}
}

// limitMemory keeps the process within twice the cache plus 64 MiB.
func limitMemory(cacheSize int64) {
	const (
		// Go's limit leaves out the program's code and SQLite's page cache, which get the rest of the 64.
		margin = 8 << 20
		// Below this the collector would never rest.
		floor = 56 << 20
	)
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(max(2*cacheSize+margin, floor))
	}
	// Far below the limit, collecting at Go's usual pace would take a fifth of a cold read's time.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(200)
	}
}

type byteSize int64

func (s *byteSize) UnmarshalText(text []byte) error {
	size, err := humanize.ParseBytes(string(text))
	if err != nil || size > 1<<50 {
		return errors.New("expected a size such as 256MiB or 2GiB")
	}
	*s = byteSize(size)
	return nil
}
