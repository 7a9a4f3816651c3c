// Command tierfeed is a feed server with a three-tier cache.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/tierfeed/tierfeed/internal/write"
)

type commands struct {
	Demo        demoCommand        `cmd:"" help:"Serve sample posts from a temporary folder."`
	Serve       serveCommand       `cmd:"" help:"Serve a site. Needs no flags."`
	Token       tokenCommand       `cmd:"" help:"Print a token for a user."`
	Import      importCommand      `cmd:"" help:"Add posts, comments, users and reactions from JSON Lines or CSV."`
	Export      exportCommand      `cmd:"" help:"Write the whole site as JSON Lines."`
	Backup      backupCommand      `cmd:"" help:"Copy a live data folder, images included."`
	Check       checkCommand       `cmd:"" help:"Recount reactions, and report or mend any drift."`
	Migrate     migrateCommand     `cmd:"" help:"Bring the schema up to date. Nodes of an earlier release stop answering."`
	ClaimImages claimImagesCommand `cmd:"" help:"Let a restored or moved site delete from its image store."`
	Version     versionCommand     `cmd:"" help:"Print the version."`
}

// terminal is where a command reads and writes. A Run method asks for it, and for a
// context.Context that ends on SIGINT or SIGTERM, by naming them as parameters.
type terminal struct {
	in       io.Reader
	out, err io.Writer
}

func (t terminal) logger() *slog.Logger { return slog.New(slog.NewTextHandler(t.err, nil)) }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	if err := run(ctx, os.Args[1:], terminal{in: os.Stdin, out: os.Stdout, err: os.Stderr}); err != nil {
		fmt.Fprintln(os.Stderr, "tierfeed:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, term terminal) error {
	parser, err := kong.New(&commands{},
		kong.Name("tierfeed"),
		kong.Description("A feed server with a three-tier cache. Start with: tierfeed demo"),
		kong.DefaultEnvars("TIERFEED"),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Writers(term.out, term.err),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(term),
		kong.Vars{"hot_formula": write.DefaultHotFormula},
	)
	if err != nil {
		return err
	}
	if len(args) == 0 {
		args = []string{"--help"}
	}
	warnOfUnknownVariables(parser.Model.Node, os.Environ(), term.logger())
	parsed, err := parser.Parse(args)
	if err != nil {
		return fmt.Errorf("%w\nRun `%s --help` for usage", err, commandLine(err))
	}
	return parsed.Run()
}

// commandLine names the command that was being parsed.
func commandLine(err error) string {
	if failure, ok := errors.AsType[*kong.ParseError](err); ok && failure.Context != nil && failure.Context.Selected() != nil {
		return "tierfeed " + failure.Context.Selected().Name
	}
	return "tierfeed"
}
