package store

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tierfeed/tierfeed/internal/model"
)

// Site is the site's one row, which every write transaction loads.
type Site struct {
	// These are the last of each series of numbers: users', things' and spaces' Num, times in Unix microseconds,
	// and the milliseconds in posts' ids.
	LastUser, LastPost, LastSpace, LastTime, LastID int64
	// SteadyTime is the latest time, in Unix microseconds, that the clock reached by running steadily.
	SteadyTime int64
	// Redating is set while rows that a fast clock dated ahead are being brought back.
	Redating bool
	// salts are those of the erasures, separated by spaces.
	salts string
	// kinds are the names of the reactions after like and fav, likewise.
	kinds string
}

const siteColumns = "last_user, last_post, last_time, last_id, steady_time, redating, erasure_salts, last_space, reaction_kinds"

func (s *Site) fields() []any {
	return []any{&s.LastUser, &s.LastPost, &s.LastTime, &s.LastID, &s.SteadyTime, &s.Redating, &s.salts, &s.LastSpace, &s.kinds}
}

// ClockIsSlow reports whether a time is before one that the site has seen, or before tierfeed itself.
// Rows that lie ahead of such a time may well have their true dates.
func (s *Site) ClockIsSlow(now time.Time) bool {
	return now.Add(time.Minute).UnixMicro() < s.SteadyTime || now.Year() < 2026
}

// Salts returns the salts of the site's erasures. New ones use the first.
func (s *Site) Salts() []string { return strings.Fields(s.salts) }

// AddSalt adds a salt, unless the site has it.
func (s *Site) AddSalt(salt string) {
	if !slices.Contains(s.Salts(), salt) {
		s.salts = strings.TrimSpace(s.salts + " " + salt)
	}
}

// Kinds returns the names of the reactions that the site has had, each at its number.
func (s *Site) Kinds() []string { return strings.Fields("like fav " + s.kinds) }

// KindName returns a reaction's name.
func (s *Site) KindName(kind model.Reaction) string {
	if kind <= model.Fav {
		return [...]string{"like", "fav"}[kind]
	} else if kinds := s.Kinds(); int(kind) < len(kinds) {
		return kinds[kind]
	}
	return "" // The database was restored to before the kind, under a node that offers it.
}

// AddKind returns the number of a reaction, and gives it one if it is new.
func (s *Site) AddKind(name string) (model.Reaction, error) {
	kinds := s.Kinds()
	if at := slices.Index(kinds, name); at >= 0 {
		return model.Reaction(at), nil
	} else if len(kinds) == model.MaxKinds {
		return 0, fmt.Errorf("%q would be one kind of reaction too many: a site can have had %d in all", name, model.MaxKinds)
	}
	s.kinds = strings.TrimSpace(s.kinds + " " + name)
	return model.Reaction(len(kinds)), nil
}

// OfferKinds numbers the kinds of reaction that a node is to offer. It writes only if one is new.
func (s *Store) OfferKinds(ctx context.Context, groups [][]string) (model.Kinds, error) {
	site, err := s.Site(ctx)
	names := slices.Concat(groups...)
	if err == nil && slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(site.Kinds(), name) }) {
		_, err = s.Update(ctx, func(tx *Tx) error {
			for _, name := range names {
				if _, err := tx.Site.AddKind(name); err != nil {
					return err
				}
			}
			site = tx.Site
			return nil
		})
	}
	return model.NewKinds(groups, site.Kinds()), err
}

func (tx *Tx) loadSite() statement {
	return statement{sql: "SELECT " + siteColumns + ", " + tx.reader.dialect.now + " FROM tf_site WHERE id = 1", scan: func(row row) error {
		var now int64
		if err := row.Scan(append(tx.stored.fields(), &now)...); err != nil {
			return err
		}
		tx.Site, tx.Now = tx.stored, tx.store.clock.set(now)
		return nil
	}}
}

func (tx *Tx) saveSite(to []statement) []statement {
	s := tx.Site
	if s == tx.stored {
		return to
	}
	const query = "UPDATE tf_site SET last_user = ?, last_post = ?, last_time = ?, last_id = ?, steady_time = ?, redating = ?, erasure_salts = ?," +
		" last_space = ?, reaction_kinds = ? WHERE id = 1"
	return append(to, statement{sql: query, args: []any{s.LastUser, s.LastPost, s.LastTime, s.LastID, s.SteadyTime, s.Redating, s.salts, s.LastSpace, s.kinds}})
}

// Site loads the site's row.
func (r reader) Site(ctx context.Context) (site Site, err error) {
	_, err = r.queryRow(ctx, "SELECT "+siteColumns+" FROM tf_site WHERE id = 1", nil, site.fields()...)
	return site, err
}

// clock tells the database's time between the queries that read it.
type clock struct {
	override func() time.Time
	last     atomic.Pointer[clockReading]
}

type clockReading struct{ database, local time.Time }

func (c *clock) set(micros int64) time.Time {
	now := time.UnixMicro(micros)
	if c.last.Store(&clockReading{now, time.Now()}); c.override != nil {
		return c.override()
	}
	return now
}

// Now is the database's time, which all nodes share however their own clocks are set.
func (s *Store) Now() time.Time {
	if s.clock.override != nil {
		return s.clock.override()
	}
	reading := s.clock.last.Load()
	return reading.database.Add(time.Since(reading.local))
}

func (s *Store) setClock(ctx context.Context) error {
	now, err := s.number(ctx, "SELECT "+s.dialect.now)
	s.clock.set(now)
	return err
}
