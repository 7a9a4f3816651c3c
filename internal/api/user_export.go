package api

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/tierfeed/tierfeed/internal/httpd"
	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/transfer/jsonl"
)

const (
	// maxExports bounds the exports of one user that one caller has under way on a node.
	maxExports = 4
	// exportLookupTimeout is for the query before the answer begins.
	exportLookupTimeout = 5 * time.Second
)

// exportUser streams a user's data. A failure half-way leaves the chunked answer without its end.
func (s *Server) exportUser(x *exchange) error {
	id := strings.Clone(x.param)
	if err := model.CheckUserID("userId", id); err != nil {
		return err
	}
	own := id == x.caller.ID
	if !own && !x.caller.Admin {
		return model.Refuse(model.ReasonRoleRequired, "only that user, an admin or a service can export a user's data")
	}
	lookup, cancel := context.WithTimeout(s.ctx, exportLookupTimeout)
	defer cancel()
	users, err := s.Store.Users(lookup, []string{id})
	if err != nil {
		return model.Outage(model.ReasonDatabaseUnavailable, err)
	}
	if users[id].Num == 0 && !own {
		return model.ErrNoUser
	}
	if users[id].Num != 0 {
		if err := s.sendExport(x, exportKey{x.caller.ID, users[id].Num}, own || x.caller.Service); err != nil {
			return err
		}
	}
	x.http.SetContentType("application/x-ndjson")
	x.setHeader("Cache-Control", "no-store")
	return nil
}

func (s *Server) sendExport(x *exchange, key exportKey, private bool) error {
	if !s.exports.add(key, 1) {
		return model.PastLimit(model.ReasonStreamLimit, "", maxExports, "at most %d exports of a user can be under way at once", maxExports)
	}
	ctx, cancel := context.WithTimeout(s.ctx, httpd.TransferTimeout)
	lines := jsonl.OfUser(ctx, s.Store, key.user, private)
	x.SendStream(lines, -1, func() {
		_ = lines.Close()
		cancel()
		s.exports.add(key, -1)
	})
	return nil
}

type exportKey struct {
	caller string
	user   int64
}

// userExports counts those under way, each of which holds some rows in memory.
type userExports struct {
	mu     sync.Mutex
	counts map[exportKey]int
}

// add changes a count, unless that would take it past the limit.
func (e *userExports) add(key exportKey, change int) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch count := e.counts[key] + change; {
	case count > maxExports:
		return false
	case count == 0:
		delete(e.counts, key)
	case e.counts == nil:
		e.counts = map[exportKey]int{key: count}
	default:
		e.counts[key] = count
	}
	return true
}
