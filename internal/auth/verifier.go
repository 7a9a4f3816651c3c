// Package auth turns bearer tokens into callers, and mints tierfeed's own.
package auth

import (
	"cmp"
	"context"
	"fmt"
	"hash/maphash"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/tier"
)

const (
	// A token is verified again after a random time between these, so that tokens which arrived
	// together don't come up together.
	minRemembered = 4 * time.Minute
	maxRemembered = 5 * time.Minute
	// clockLeeway is how far an issuer's clock may run ahead of ours.
	clockLeeway = time.Minute
	// emailCheckTimeout bounds the wait for [Options.AllowEmailID].
	emailCheckTimeout = 2 * time.Second
)

var (
	errExpired   = model.Refuse(model.ReasonTokenExpired, "the token has expired")
	errSignature = badToken("the token is not signed with a secret or key that this server knows")
)

func badToken(format string, args ...any) error {
	return model.Refuse(model.ReasonBadToken, format, args...)
}

// Verifier checks tokens and remembers the good ones.
type Verifier struct {
	issuer, audience string
	names            claimNames
	allowEmailID     func(context.Context, string) (bool, error)
	keys             []key
	provider         *provider
	seed             maphash.Seed
	callers          *tier.Memo[model.Fingerprint, *model.Caller]
}

// NewVerifier does not wait for the key set, so a provider that is down doesn't stop start-up.
// It follows the set until [Verifier.Close], even once ctx has ended.
func NewVerifier(ctx context.Context, opts Options, cache *tier.Cache) (*Verifier, error) {
	if err := opts.check(); err != nil {
		return nil, err
	}
	v := &Verifier{
		issuer: opts.Issuer, audience: opts.Audience, allowEmailID: opts.AllowEmailID, seed: maphash.MakeSeed(),
		names: claimNames{user: cmp.Or(opts.UserClaim, ownUserClaim), role: cmp.Or(opts.RoleClaim, ownRoleClaim)},
	}
	if opts.PublicKeyFile != "" {
		var err error
		if v.keys, err = readPublicKeys(opts.PublicKeyFile); err != nil {
			return nil, fmt.Errorf("--jwt-public-key: %w", err)
		}
	}
	if len(opts.Secret) > 0 {
		v.keys = append(v.keys, secretKey(opts.Secret))
	}
	if opts.JWKSURL != "" || opts.OIDCIssuer != "" {
		v.provider = followProvider(ctx, newKeySource(opts, http.DefaultTransport), cmp.Or(opts.Logger, slog.Default()))
	}
	v.callers = tier.NewMemo[model.Fingerprint, *model.Caller](cache, "token")
	return v, nil
}

// Close stops following the key set.
func (v *Verifier) Close() {
	if v.provider != nil {
		v.provider.close()
	}
}

// Verify returns who the token says is asking. The caller is shared and must not be changed; the
// token's bytes are not kept. A bad token gives a [model.Error], and any other error means that
// the keys or the database needed to judge it are out of reach.
func (v *Verifier) Verify(token []byte, now time.Time) (*model.Caller, error) {
	fingerprint := v.Fingerprint(token)
	if caller, ok := v.callers.Get(fingerprint); ok {
		if !now.Before(caller.Expires) {
			return nil, errExpired
		}
		return caller, nil
	}
	caller, err := v.verify(string(token), now)
	if err != nil {
		return nil, err
	}
	ttl := min(caller.Expires.Sub(now), minRemembered+rand.N(maxRemembered-minRemembered))
	caller.Token, caller.TrustedUntil = fingerprint, now.Add(ttl)
	v.callers.Put(fingerprint, caller, caller.Size(), ttl)
	return caller, nil
}

// Fingerprint returns the key under which a token is remembered once it is verified.
func (v *Verifier) Fingerprint(token []byte) model.Fingerprint {
	fingerprint := model.Fingerprint{Sum: maphash.Bytes(v.seed, token)}
	copy(fingerprint.Tail[:], token[max(0, len(token)-len(fingerprint.Tail)):])
	return fingerprint
}

func (v *Verifier) verify(encoded string, now time.Time) (*model.Caller, error) {
	var stated claims
	token, parts, err := jwt.NewParser(jwt.WithStrictDecoding()).ParseUnverified(encoded, &stated)
	if err != nil {
		return nil, badToken("the token is not a well-formed JWT with an alg that this server knows")
	}
	// What the token says is judged first, so that one which would fail anyway costs no fetch.
	if err := checkUsable(token, &stated, now); err != nil {
		return nil, err
	}
	names := v.names
	if usesSecret(token) && stated.minted() {
		names = claimNames{user: ownUserClaim, role: ownRoleClaim}
	} else if err := cmp.Or(v.checkIssuer(stated.Issuer), stated.checkAudience(v.audience)); err != nil {
		return nil, err
	}
	if err := v.checkSignature(token, encoded[:len(parts[0])+1+len(parts[1])], stated.IssuedAt); err != nil {
		return nil, err
	}
	caller, err := stated.caller(names)
	if err == nil && model.HoldsEmail(caller.ID) {
		err = v.checkEmailID(caller.ID, names.user)
	}
	return caller, err
}

func usesSecret(token *jwt.Token) bool {
	_, hmac := token.Method.(*jwt.SigningMethodHMAC)
	return hmac
}

// checkUsable refuses what is no access token at this time, whoever made it.
func checkUsable(token *jwt.Token, stated *claims, now time.Time) error {
	kind, _ := token.Header["typ"].(string)
	switch {
	case token.Method == jwt.SigningMethodNone:
		return badToken("the token's alg is none; it must be signed")
	case token.Header["crit"] != nil:
		return badToken("the token has a crit header, whose extensions this server doesn't know")
	case namesRefresh(kind) || stated.markedRefresh():
		return badToken("this is a refresh token; send an access token")
	case stated.ExpiresAt == nil:
		return badToken("the token has no exp")
	case !now.Before(stated.ExpiresAt.Time):
		return errExpired
	case stated.NotBefore != nil && stated.NotBefore.Sub(now) > clockLeeway:
		return badToken("the token's nbf is more than a minute in the future")
	case stated.IssuedAt != nil && stated.IssuedAt.Sub(now) > clockLeeway:
		return badToken("the token's iat is more than a minute in the future")
	}
	return nil
}

func (v *Verifier) checkIssuer(stated string) error {
	switch {
	case v.issuer != "" && stated != v.issuer:
		return badToken("the token's iss is not this server's --jwt-issuer")
	case v.provider != nil && v.provider.source.issuer != "" && strings.TrimSuffix(stated, "/") != v.provider.source.issuer:
		return badToken("the token's iss is not this server's --oidc-issuer")
	}
	return nil
}

func (v *Verifier) checkSignature(token *jwt.Token, signed string, issued *jwt.NumericDate) error {
	id, _ := token.Header["kid"].(string)
	fits := func(k key) bool {
		return slices.Contains(k.algs, token.Method.Alg()) && (id == "" || k.id == "" || k.id == id) &&
			token.Method.Verify(signed, token.Signature, k.material) == nil
	}
	if slices.ContainsFunc(v.keys, fits) {
		return nil
	}
	if v.provider == nil || usesSecret(token) {
		return errSignature
	}
	if keys, _ := v.provider.known(); slices.ContainsFunc(keys, fits) {
		return nil
	}
	// The token's key, if it has a true one, was published by this time.
	published := time.Now()
	if issued != nil && issued.Add(clockLeeway).Before(published) {
		published = issued.Add(clockLeeway)
	}
	// The provider may have a new key, even under an old id.
	v.provider.refresh()
	switch keys, asOf := v.provider.known(); {
	case slices.ContainsFunc(keys, fits):
		return nil
	case !asOf.Before(published) || slices.ContainsFunc(keys, func(k key) bool { return id != "" && k.id == id }):
		return errSignature
	default:
		return errNoKeySet
	}
}

func (v *Verifier) checkEmailID(id, claim string) error {
	if allowed, err := v.emailIDAllowed(id); allowed || err != nil {
		return err
	}
	return badToken("the token's %s %s", claim, model.EmailIDAdvice)
}

func (v *Verifier) emailIDAllowed(id string) (bool, error) {
	if v.allowEmailID == nil {
		return false, nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), emailCheckTimeout)
	defer cancel()
	allowed, err := v.allowEmailID(ctx, id)
	return allowed, model.Outage(model.ReasonDatabaseUnavailable, err)
}
