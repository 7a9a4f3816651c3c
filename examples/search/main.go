// Search keeps a full-text index of a tierfeed site's public posts, and answers GET /?q=words.
//
//	TOKEN=$(tierfeed token --user search --role service --ttl 24h) go run . -site http://127.0.0.1:8080
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"log"
	"net/http"
	"os"
	"os/signal"
	"time"
)

func main() {
	address := flag.String("site", "http://127.0.0.1:8080", "the tierfeed site")
	folder := flag.String("index", "search.bleve", "the index's folder")
	listen := flag.String("addr", "127.0.0.1:8090", "the address to listen on")
	flag.Parse()
	if err := run(&site{address: *address, token: os.Getenv("TOKEN")}, *folder, *listen); err != nil {
		log.Fatal(err)
	}
}

func run(site *site, folder, listen string) error {
	index, err := openIndex(folder)
	if err != nil {
		return err
	}
	defer index.Close()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()

	server := &http.Server{Addr: listen, Handler: searchHandler(index), ReadHeaderTimeout: 10 * time.Second}
	served := make(chan error, 1)
	go func() {
		served <- server.ListenAndServe()
		stop()
	}()
	(&indexer{site, index}).run(ctx)
	_ = server.Close()
	if err := <-served; !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// searchHandler answers with posts' ids, for which a client asks tierfeed's knowposts/batch.
func searchHandler(index *index) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ids, err := index.search(r.FormValue("q"))
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(map[string][]string{"ids": ids})
	}
}
