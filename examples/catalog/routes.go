package main

import (
	"encoding/json"
	"errors"
	"log"
	"net/http"
	"strconv"

	"github.com/tierfeed/tierfeed/tier"
)

// positionHeader comes with the answer to a write. A read that sends it back shows that write on any node.
const positionHeader = "Catalog-Position"

const maxBody = 4 << 10

// badRequest is a mistake of the caller's.
type badRequest string

func (b badRequest) Error() string { return string(b) }

func (s *shop) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /aisles/{aisle}", s.getAisle)
	mux.Handle("PUT /products/{id}", write(s.putProduct))
	mux.Handle("DELETE /products/{id}", write(s.deleteProduct))
	mux.Handle("PUT /shoppers/{shopper}/wishes/{id}", write(s.setWish))
	mux.Handle("DELETE /shoppers/{shopper}/wishes/{id}", write(s.setWish))
	return http.MaxBytesHandler(mux, maxBody)
}

func (s *shop) getAisle(w http.ResponseWriter, r *http.Request) {
	query, atLeast := r.URL.Query(), tier.ParsePosition(r.Header.Get(positionHeader))
	page, err := s.list(r.Context(), r.PathValue("aisle"), query.Get("cursor"), query.Get("shopper"), atLeast)
	if err != nil {
		fail(w, err)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(page) // it fails only when the client has gone
}

func (s *shop) putProduct(r *http.Request, id uint64) (tier.Position, error) {
	var p product
	if err := json.NewDecoder(r.Body).Decode(&p); err != nil || p.Aisle == "" || p.Cents < 0 {
		return tier.Position{}, badRequest("a product is up to 4 KiB of JSON with an aisle, a name and cents that are not negative")
	}
	return s.replace(r.Context(), id, &p)
}

func (s *shop) deleteProduct(r *http.Request, id uint64) (tier.Position, error) {
	return s.replace(r.Context(), id, nil)
}

func (s *shop) setWish(r *http.Request, id uint64) (tier.Position, error) {
	return s.wish(r.Context(), r.PathValue("shopper"), id, r.Method == http.MethodPut)
}

// write is a handler that changes something about the product in its path.
type write func(r *http.Request, id uint64) (tier.Position, error)

func (change write) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	id, err := strconv.ParseUint(r.PathValue("id"), 10, 63)
	if err != nil {
		fail(w, badRequest("a product's id is a whole number"))
		return
	}
	position, err := change(r, id)
	if err != nil {
		fail(w, err)
		return
	}
	w.Header().Set(positionHeader, position.String())
	w.WriteHeader(http.StatusNoContent)
}

func fail(w http.ResponseWriter, err error) {
	if _, refused := errors.AsType[badRequest](err); refused || errors.Is(err, tier.ErrBadCursor) {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	log.Print(err)
	http.Error(w, "try again shortly", http.StatusServiceUnavailable)
}
