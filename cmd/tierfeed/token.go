package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/tierfeed/tierfeed/internal/app"
	"github.com/tierfeed/tierfeed/internal/auth"
)

type tokenCommand struct {
	User string        `required:"" placeholder:"ID" help:"The user's id."`
	Role string        `placeholder:"ROLE" help:"moderator, admin, service, or metrics for a token that opens /metrics only."`
	TTL  time.Duration `name:"ttl" default:"1h" help:"How long the token lasts."`
	storeFlags
	keyFlags
}

func (c *tokenCommand) Run(term terminal) error {
	site := app.Config{Data: c.Data, DB: c.DB, JWTSecret: c.JWTSecret, JWTPublicKey: c.JWTPublicKey, JWKSURL: c.JWKSURL, OIDCIssuer: c.OIDCIssuer}
	secret, err := site.Secret()
	if err != nil {
		return err
	}
	if secret == nil {
		return errors.New("no secret is generated with --db, --oidc-issuer, --jwt-public-key or --jwks-url: pass the --jwt-secret that serve uses")
	}
	token, err := auth.Mint(secret, c.User, c.Role, c.TTL)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(term.out, token)
	return err
}
