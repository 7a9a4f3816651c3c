package app

import (
	"context"
	"errors"
	"log/slog"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/tierfeed/tierfeed/internal/auth"
	"github.com/tierfeed/tierfeed/internal/blob"
	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

const minCacheSize = 1 << 20

// Config holds the flags of `tierfeed serve`, whose defaults the command supplies.
type Config struct {
	Addr      string
	Data      string
	DB        string
	Redis     string
	Blobs     string
	CacheSize int64
	// DBConnections defaults to [store.DefaultConnections].
	DBConnections int

	JWTSecret    string
	JWTPublicKey string
	JWKSURL      string
	JWTIssuer    string
	JWTAudience  string
	OIDCIssuer   string
	JWTUserClaim string
	JWTRoleClaim string
	PublicEmails bool

	PublicURL   string
	CORSOrigins []string
	ServeStale  time.Duration
	WriteLimit  int
	MembersOnly bool
	// Reactions are the further kinds that users may give, as in "like|down,🎉".
	Reactions string
	// HotFormula is empty for the default.
	HotFormula string

	// ImageOrigins are the other origins whose images the web page may show.
	ImageOrigins []string

	// Webhooks are addresses, which may hold secrets.
	Webhooks      []string
	WebhookSecret string

	// DrainDelay is how long /readyz fails before the listener closes.
	DrainDelay time.Duration
	// IdleTimeout is zero for the default.
	IdleTimeout time.Duration

	// RedisTimeout has no flag. Tests that count loads on a busy machine raise it.
	RedisTimeout time.Duration
	// Now, if set, dates what is written and decides when signed URLs, cursors and uploads expire.
	Now func() time.Time
	// Demo tells the web page that it may generate traffic.
	Demo    bool
	Version string
	// Logger defaults to one that discards.
	Logger *slog.Logger
}

// check applies the rules that no one part of the node can.
func (c Config) check() error {
	switch {
	case c.DB == "" && c.Data == "":
		return errors.New("--data is empty: name a folder, or a database with --db")
	case c.CacheSize < minCacheSize:
		return errors.New("--cache-size must be at least 1MiB; give a unit, as in 256MiB")
	case c.ServeStale < 0:
		return errors.New("--serve-stale must be 0 or more, as in 5m")
	case c.DrainDelay < 0:
		return errors.New("--drain-delay must be 0 or more, as in 5s")
	case c.WriteLimit < 0:
		return errors.New("--write-limit must be 0, for no limit, or more")
	case c.DB != "" && c.JWTSecret == "" && !c.hasOutsideKey():
		return errors.New("with --db, all nodes must verify the same tokens: set --jwt-secret (make one with `openssl rand -hex 32`), --oidc-issuer, --jwt-public-key or --jwks-url")
	case len(c.CORSOrigins) > 0 && c.PublicURL == "":
		return errors.New("--cors-origin needs --public-url, since pages elsewhere can't follow root-relative URLs: set it to the address at which browsers reach this server")
	}
	return nil
}

func (c Config) hasOutsideKey() bool {
	return c.JWTPublicKey != "" || c.JWKSURL != "" || c.OIDCIssuer != ""
}

// Secret returns the site's token secret, or nil if it has none. A lone SQLite site that names no
// key gets one generated in its folder.
func (c Config) Secret() ([]byte, error) {
	switch {
	case c.JWTSecret != "":
		return []byte(c.JWTSecret), nil
	case c.DB != "" || c.hasOutsideKey():
		return nil, nil
	}
	return auth.LoadSecret(c.Data)
}

// ImageDir is where a SQLite site keeps its images unless told otherwise.
func ImageDir(data string) string { return filepath.Join(data, blob.DefaultFolder) }

// blobLocation is empty if the site takes no images.
func (c Config) blobLocation() string {
	if c.Blobs == "" && c.DB == "" {
		return ImageDir(c.Data)
	}
	return c.Blobs
}

// ParseLinks reads --public-url.
func ParseLinks(publicURL string) (model.Links, error) {
	if publicURL == "" {
		return model.Links{}, nil
	}
	parsed, ok := parseWebURL(publicURL)
	// A semicolon would end the path of a cookie.
	if !ok || strings.Contains(publicURL, ";") {
		return model.Links{}, errors.New("--public-url must be an http(s) address with no user, query, fragment or semicolon, such as https://feed.example.com")
	}
	return model.Links{PublicURL: strings.TrimRight(parsed.String(), "/")}, nil
}

// parseOrigins spells each origin as browsers send it.
func parseOrigins(flag string, texts []string) ([]string, error) {
	var origins []string
	for _, text := range texts {
		parsed, ok := parseWebURL(strings.ToLower(strings.TrimSpace(text)))
		if !ok || strings.Trim(parsed.Path, "/") != "" || strings.ContainsAny(parsed.Host, `*;,'"<>`) {
			return nil, errors.New("each " + flag + " must be a scheme and a host with no path or wildcard, such as https://app.example.com")
		}
		defaultPort := map[string]string{"http": ":80", "https": ":443"}[parsed.Scheme]
		origins = append(origins, parsed.Scheme+"://"+strings.TrimSuffix(parsed.Host, defaultPort))
	}
	return origins, nil
}

func parseWebURL(text string) (*url.URL, bool) {
	parsed, err := url.Parse(text)
	return parsed, err == nil && model.IsWebURL(parsed) && parsed.User == nil && !strings.ContainsAny(text, "?#")
}

// tokenOptions says which tokens a node accepts.
func (c Config) tokenOptions(secret []byte, db *store.Store, logger *slog.Logger) auth.Options {
	allowEmailID := db.NewEmailIDs().Exist
	if c.PublicEmails {
		allowEmailID = func(context.Context, string) (bool, error) { return true, nil }
	}
	return auth.Options{
		Secret: secret, PublicKeyFile: c.JWTPublicKey, JWKSURL: c.JWKSURL, OIDCIssuer: c.OIDCIssuer,
		Issuer: c.JWTIssuer, Audience: c.JWTAudience, UserClaim: c.JWTUserClaim, RoleClaim: c.JWTRoleClaim,
		AllowEmailID: allowEmailID, Logger: logger,
	}
}
