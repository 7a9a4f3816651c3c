package main

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/tierfeed/tierfeed/internal/demo"
)

type demoCommand struct {
	Addr string `default:"127.0.0.1:8080" env:"-" help:"Address to listen on."`
}

func (c *demoCommand) Run(ctx context.Context, term terminal) error {
	logger := slog.New(slog.NewTextHandler(term.err, &slog.HandlerOptions{Level: slog.LevelWarn}))
	return demo.Run(ctx, demo.Options{Addr: c.Addr, Version: buildVersion(), Logger: logger}, func(site demo.Site) {
		fmt.Fprintf(term.out, `The tierfeed demo is at %[1]s

Sign in as a user:
  %[1]s/#token=%[2]s

Sign in as a moderator, with the reports:
  %[1]s/#/moderation?token=%[4]s

Sign in as an admin, with the live console:
  %[1]s/#/console?token=%[3]s

Or call the API:
  curl -i -H 'Authorization: Bearer %[2]s' '%[1]s/api/v1/knowposts/feed?size=2'

Ctrl-C stops the demo and removes its data.
`, site.URL, site.UserToken, site.AdminToken, site.ModeratorToken)
	})
}
