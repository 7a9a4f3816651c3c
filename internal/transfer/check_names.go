package transfer

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

// namedSpaces holds the first line that puts something in each space, or zero once a line defines it.
type namedSpaces map[string]inputLine

func (n namedSpaces) note(record *store.Record, at inputLine) {
	// A report's space may have been deleted since.
	if record.Space == "" || record.Kind == store.KindReport {
		return
	}
	if record.Kind == store.KindSpace {
		at = 0
	} else if _, seen := n[record.Space]; seen {
		return
	}
	n[strings.Clone(record.Space)] = at
}

func (c *checker) checkSpaces(ctx context.Context) error {
	var undefined []string
	for id, at := range c.namedSpaces {
		if at != 0 {
			undefined = append(undefined, id)
		}
	}
	stored, err := c.db.SpaceNums(ctx, undefined)
	if err != nil {
		return err
	}
	for _, id := range undefined {
		if stored[id] == 0 {
			c.refuse(c.namedSpaces[id], "space %s is neither in the input nor in the database", quote(id))
		}
	}
	return nil
}

// namedKinds holds the first line with each kind of reaction, until they are more than any site can have.
type namedKinds []namedKind

type namedKind struct {
	name string
	at   inputLine
}

func (n *namedKinds) note(record *store.Record, at inputLine) {
	if record.Kind == store.KindReaction && len(*n) < model.MaxKinds &&
		!slices.ContainsFunc(*n, func(kind namedKind) bool { return kind.name == record.Text }) {
		*n = append(*n, namedKind{strings.Clone(record.Text), at})
	}
}

func (c *checker) checkKinds(ctx context.Context) error {
	site, err := c.db.Site(ctx)
	if err != nil {
		return err
	}
	for _, kind := range c.namedKinds {
		switch {
		case slices.Contains(site.Kinds(), kind.name), slices.Contains(c.offeredKinds, kind.name):
		case len(c.offeredKinds) == 0:
			c.newKinds = append(c.newKinds, kind.name)
		default:
			c.refuse(kind.at, "kind %s is neither in --reactions nor in the database; pass --reactions '' to import every kind", quote(kind.name))
			continue
		}
		if _, err := site.AddKind(kind.name); err != nil {
			c.refuse(kind.at, "%w", err)
			break
		}
	}
	return nil
}

// emailID is the input's first user id that is shaped like an e-mail address, if it has one.
type emailID struct {
	id string
	at inputLine
}

func (e *emailID) note(record *store.Record, at inputLine) {
	// An erased id is shown to nobody.
	if e.id != "" || record.Kind == store.KindErasure {
		return
	}
	for _, ids := range [...][]string{record.Mentions, {record.Target, record.User}} {
		for _, id := range ids {
			if model.HoldsEmail(id) {
				*e = emailID{id, at}
			}
		}
	}
}

// checkEmailID refuses to give a site its first such id.
func (in *input) checkEmailID(ctx context.Context, db *store.Store) error {
	if in.emailID.id == "" {
		return nil
	}
	if exist, err := db.NewEmailIDs().Exist(ctx, in.emailID.id); exist || err != nil {
		return err
	}
	return in.fault(in.emailID.at, fmt.Errorf("the user %s %s", quote(in.emailID.id), model.EmailIDAdvice))
}
