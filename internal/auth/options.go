package auth

import (
	"context"
	"errors"
	"log/slog"
	"net/url"

	"github.com/tierfeed/tierfeed/internal/model"
)

// Options says whose tokens to accept. At least one of Secret, PublicKeyFile, JWKSURL and OIDCIssuer is needed.
type Options struct {
	Secret        []byte
	PublicKeyFile string
	JWKSURL       string
	// Issuer and Audience are asked of every token but those from [Mint]. That includes others
	// signed with Secret, since an application may use one secret for several services.
	Issuer, Audience string
	// OIDCIssuer stands in for both JWKSURL and Issuer.
	OIDCIssuer string
	// UserClaim and RoleClaim are names or dotted paths. They default to sub and tierfeed_role,
	// which tokens from [Mint] always use.
	UserClaim, RoleClaim string
	// AllowEmailID says whether an id that is shaped like an e-mail address may be used. Nil refuses all.
	AllowEmailID func(ctx context.Context, id string) (bool, error)
	Logger       *slog.Logger
}

func (o Options) check() error {
	switch {
	case len(o.Secret) == 0 && o.PublicKeyFile == "" && o.JWKSURL == "" && o.OIDCIssuer == "":
		return errors.New("tokens can't be checked: set --jwt-secret, --oidc-issuer, --jwt-public-key or --jwks-url")
	case o.OIDCIssuer != "" && (o.JWKSURL != "" || o.Issuer != ""):
		return errors.New("--oidc-issuer finds the issuer and its keys: leave out --jwks-url and --jwt-issuer")
	case o.OIDCIssuer != "" && o.Audience == "":
		return errors.New("--oidc-issuer needs --jwt-audience, since a provider signs tokens for other applications too")
	case o.OIDCIssuer != "" && !isWebURL(o.OIDCIssuer):
		return errors.New("--oidc-issuer must be an https:// or http:// URL")
	case o.PublicKeyFile != "" && o.Issuer == "" && o.OIDCIssuer == "":
		return errors.New("--jwt-public-key needs --jwt-issuer: the iss of the tokens that it signs")
	case o.JWKSURL != "" && (o.Issuer == "" || o.Audience == ""):
		return errors.New("--jwks-url needs --jwt-issuer and --jwt-audience, since a provider signs tokens for other applications too")
	case o.JWKSURL != "" && !isWebURL(o.JWKSURL):
		return errors.New("--jwks-url must be an https:// or http:// URL")
	case len(o.Secret) > 0:
		return checkSecret(o.Secret)
	}
	return nil
}

func isWebURL(text string) bool {
	address, err := url.Parse(text)
	return err == nil && model.IsWebURL(address)
}
