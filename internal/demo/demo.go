// Package demo runs a throwaway site full of generated posts.
package demo

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tierfeed/tierfeed/internal/app"
	"github.com/tierfeed/tierfeed/internal/auth"
	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/internal/transfer"
)

const tokenLife = 30 * 24 * time.Hour

// Options are all that a demo takes from outside.
type Options struct {
	Addr    string
	Version string
	Logger  *slog.Logger
}

// Site is the way into a running demo.
type Site struct {
	URL, UserToken, ModeratorToken, AdminToken string
}

// Run calls ready once the site is filled, serves until ctx ends, and removes the site.
func Run(ctx context.Context, options Options, ready func(Site)) error {
	dir, err := os.MkdirTemp("", "tierfeed-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	sample := generate(time.Now())
	if err := load(ctx, dir, sample, options.Logger); err != nil {
		return fmt.Errorf("loading the sample posts: %w", err)
	}
	secret := rand.Text() + rand.Text()
	node, err := app.Start(ctx, app.Config{
		Addr: options.Addr, Data: dir, CacheSize: 64 << 20, JWTSecret: secret,
		Reactions: reactions, Demo: true, Version: options.Version, Logger: options.Logger,
	})
	if err != nil {
		return err
	}
	userToken, userErr := auth.Mint([]byte(secret), visitor, "", tokenLife)
	moderatorToken, moderatorErr := auth.Mint([]byte(secret), moderator, auth.RoleModerator, tokenLife)
	adminToken, adminErr := auth.Mint([]byte(secret), admin, auth.RoleAdmin, tokenLife)
	if err := errors.Join(userErr, moderatorErr, adminErr, addCovers(ctx, node, sample), addActivity(ctx, node.Writer, sample), node.Writer.RankNow(ctx)); err != nil {
		return errors.Join(err, node.Close())
	}
	ready(Site{URL: node.URL(), UserToken: userToken, ModeratorToken: moderatorToken, AdminToken: adminToken})
	return node.Run(ctx)
}

// load goes through import, which alone can date posts in the past.
func load(ctx context.Context, dir string, sample *sample, logger *slog.Logger) error {
	db, err := store.Open(ctx, store.Options{Dir: dir, Logger: logger})
	if err != nil {
		return err
	}
	_, err = transfer.Import(ctx, db, transfer.ImportOptions{Files: []string{"-"}, Stdin: &sample.lines})
	return errors.Join(err, db.Close())
}

// addCovers goes through the node, as the users would.
func addCovers(ctx context.Context, node *app.App, sample *sample) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, p := range sample.covered {
		group.Go(func() error { return addCover(ctx, node, p) })
	}
	return group.Wait()
}

func addCover(ctx context.Context, node *app.App, p authored) error {
	author := user(p.author)
	ticket, _, err := node.Writer.Presign(ctx, author, p.id, true)
	if err != nil {
		return err
	}
	image, err := cover(uint64(p.id))
	if err != nil {
		return err
	}
	if _, _, err := node.Writer.Upload(ctx, ticket, bytes.NewReader(image), int64(len(image))); err != nil {
		return err
	}
	_, err = node.Writer.EditPost(ctx, author, p.id, model.Fields{Images: &[]string{node.Links.File(ticket.Key)}})
	return err
}
