package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/internal/transfer"
)

type importCommand struct {
	Files   []string `arg:"" optional:"" name:"file" sep:"none" help:"JSON Lines or CSV. None, or -, is standard input."`
	Map     []string `placeholder:"FIELD=NAME" help:"Read a field from another name, as in title=Subject."`
	Ignore  []string `placeholder:"NAME" help:"Drop a field or column."`
	Type    string   `placeholder:"post|comment|like|follow|user|..." help:"What a table's rows are (default: post), and JSON lines that have no type."`
	Dialect string   `placeholder:"csv|postgres|mysql" help:"Who wrote a table: a spreadsheet or pandas, psql's \\copy as text, or mariadb -B."`
	Null    string   `placeholder:"TEXT" help:"A cell that stands for no value, such as NULL."`
	// It shares its variable with serve's flag.
	Reactions string `placeholder:"KINDS" help:"The kinds of reaction, as serve takes them. Any other that is new to the site is then refused."`
	emailFlags
	storeFlags
	linkFlags
}

func (c *importCommand) Run(ctx context.Context, term terminal) error {
	opts := transfer.ImportOptions{
		Files: c.Files, Stdin: term.in, Map: map[string]string{}, Ignore: c.Ignore,
		Type: c.Type, Dialect: c.Dialect, Null: c.Null, Reactions: c.Reactions, PublicEmails: c.PublicEmails, Progress: term.err,
	}
	for _, rename := range c.Map {
		field, name, _ := strings.Cut(rename, "=")
		if _, twice := opts.Map[field]; twice || name == "" {
			return fmt.Errorf("--map %s: give each field one name, as in --map title=Subject", rename)
		}
		opts.Map[field] = name
	}
	var err error
	if opts.Links, err = c.links(); err != nil {
		return err
	}
	db, err := c.open(ctx, term)
	if err != nil {
		return err
	}
	defer db.Close()

	summary, err := transfer.Import(ctx, db, opts)
	if err == nil || summary != (transfer.Summary{}) {
		fmt.Fprintln(term.out, summary)
	}
	// The site that the images came from may still be using their store.
	if images := summary.Tally[store.KindImage]; slices.Max(images[:]) > 0 {
		err = errors.Join(err, db.SetCopied(context.WithoutCancel(ctx), true))
	}
	return err
}
