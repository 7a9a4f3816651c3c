// Catalog is a shop's listing, cached with package tier. Start it twice on one file:
//
//	go run ./examples/catalog -addr 127.0.0.1:8001
//	go run ./examples/catalog -addr 127.0.0.1:8002
//	curl -X PUT 127.0.0.1:8001/products/1 -d '{"aisle": "kitchen", "name": "Kettle", "cents": 2500}'
//	curl -X PUT 127.0.0.1:8001/shoppers/ann/wishes/1
//	curl '127.0.0.1:8002/aisles/kitchen?shopper=ann'
//
// It has no sign-in, so keep it on the loopback address.
package main

import (
	"context"
	"flag"
	"log"
	"net/http"
	"time"

	"github.com/tierfeed/tierfeed/tier"
	"github.com/tierfeed/tierfeed/tier/redistier"
)

func main() {
	addr := flag.String("addr", "127.0.0.1:8001", "address to listen on")
	file := flag.String("db", "catalog.db", "SQLite file")
	redisURL := flag.String("redis", "", "Redis URL, with which nodes share their loads")
	flag.Parse()
	log.Fatal(serve(*addr, *file, *redisURL))
}

func serve(addr, file, redisURL string) error {
	var shared tier.Shared
	if redisURL != "" {
		redis, err := redistier.Open(redisURL, redistier.Options{})
		if err != nil {
			return err
		}
		defer redis.Close()
		shared = redis
	}
	s, err := openShop(context.Background(), file, shared)
	if err != nil {
		return err
	}
	defer s.close()
	log.Printf("listening on http://%s", addr)
	return (&http.Server{Addr: addr, Handler: s.routes(), ReadTimeout: 10 * time.Second}).ListenAndServe()
}
