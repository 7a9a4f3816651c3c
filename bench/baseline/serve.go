// Package baseline holds nginx and plain, which tierfeed is measured against. The benchmark runs each as
// a process of its own, with the command line of a node: serve --addr HOST:PORT and then flags.
package baseline

import (
	"context"
	"errors"
	"flag"
	"log/slog"
	"runtime/debug"

	"github.com/valyala/fasthttp"

	"github.com/tierfeed/tierfeed/internal/auth"
	"github.com/tierfeed/tierfeed/internal/httpd"
	"github.com/tierfeed/tierfeed/internal/store"
)

// Serve runs the baseline that the flags choose, until it is killed.
func Serve(args []string) error {
	var (
		database store.Options
		tokens   auth.Options
	)
	flags := flag.NewFlagSet("serve", flag.ContinueOnError)
	addr := flags.String("addr", "", "address to listen on")
	upstream := flags.String("nginx", "", "be nginx, in front of this address")
	isPlain := flags.Bool("plain", false, "be plain, with the flags below")
	flags.StringVar(&database.Dir, "data", "", "as for tierfeed")
	flags.StringVar(&database.URL, "db", "", "as for tierfeed")
	flags.StringVar(&tokens.PublicKeyFile, "jwt-public-key", "", "as for tierfeed")
	flags.StringVar(&tokens.Issuer, "jwt-issuer", "", "as for tierfeed")
	if err := flags.Parse(args); err != nil {
		return err
	}

	var (
		handler fasthttp.RequestHandler
		err     error
	)
	switch {
	case *isPlain:
		debug.SetGCPercent(200) // as tierfeed does
		handler, err = newPlain(context.Background(), database, tokens)
	case *upstream != "":
		err = becomeNginx(*addr, *upstream)
	default:
		err = errors.New("choose --nginx or --plain")
	}
	if err != nil {
		return err
	}
	return httpd.NewFastHTTP(handler, slog.Default()).ListenAndServe(*addr)
}
