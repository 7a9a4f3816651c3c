// Command serve runs floor, with the command line of a node: serve --addr HOST:PORT FILE. It is a
// program of its own so that it is built with its own profile, as tierfeed is.
package main

import (
	"log"
	"log/slog"
	"os"

	"github.com/tierfeed/tierfeed/bench/floor"
	"github.com/tierfeed/tierfeed/internal/httpd"
)

func main() {
	if len(os.Args) != 5 {
		log.Fatal("usage: serve --addr HOST:PORT FILE")
	}
	handler, err := floor.New(os.Args[4])
	if err == nil {
		err = httpd.NewFastHTTP(handler, slog.Default()).ListenAndServe(os.Args[3])
	}
	log.Fatal(err)
}
