package promisetest

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/tierfeed/tierfeed/internal/app"
	"github.com/tierfeed/tierfeed/internal/write"
	"github.com/tierfeed/tierfeed/test/apptest"
)

// person is a user's client and id.
type person struct {
	*client
	id string
}

// cast is a site that subtests share, with users who are new in each.
type cast struct {
	*site
	number           int
	ann, bob, cat    person
	moderator, admin *client
	anonymous        *client
}

type subtest struct {
	name string
	run  func(*testing.T, *cast)
}

func withReactions(config *app.Config) { config.Reactions = "like|down,🎉" }

// shareSites runs the subtests in turn on a site of each database, and then looks for drift.
func shareSites(t *testing.T, subtests ...subtest) {
	eachSite(t, eachDatabase(), func(t *testing.T, s *site) {
		s.beside() // It must outlast the subtests.
		for i, sub := range subtests {
			t.Run(sub.name, func(t *testing.T) { sub.run(t, newCast(t, s, i)) })
		}
		s.t = t
		s.wantNoDrift()
	}, withReactions)
}

func newCast(t *testing.T, s *site, number int) *cast {
	s.t = t
	c := &cast{site: s, number: number, moderator: s.Moderator().For(t), admin: s.Admin().For(t), anonymous: s.Anonymous().For(t)}
	c.ann, c.bob, c.cat = c.person("ann"), c.person("bob"), c.person("cat")
	return c
}

// name makes a name that no other subtest uses.
func (c *cast) name(base string) string { return fmt.Sprint(base, "-", c.number) }

func (c *cast) person(name string) person {
	p := person{c.User(c.name(name)).For(c.t), c.name(name)}
	p.Me()
	return p
}

// space makes a space with some members, and returns its id.
func (c *cast) space(name, read string, members ...person) string {
	id := c.admin.PutSpace(c.name(name), fields{"read": read}).ID
	for _, member := range members {
		c.admin.PutMember(id, member.id, "member")
	}
	return id
}

func (s *site) wantNoDrift() {
	s.t.Helper()
	must(s.t, s.Writer.CleanUpNow(s.t.Context()))
	_, err := write.Check(s.t.Context(), s.Store, false, func(drift write.Drift) { s.t.Error(drift) })
	must(s.t, err)
}

func (s *site) wantStatus(viewer *client, path string, status int) {
	s.t.Helper()
	s.everywhere(func(n *node) {
		s.t.Helper()
		viewer.On(n).Get(path).Want(status)
	})
}

// wantAll walks a list on every node, and compares what show makes of its items.
func wantAll[T any](s *site, viewer *client, path string, show func(T) string, want ...string) {
	s.t.Helper()
	s.everywhere(func(n *node) {
		s.t.Helper()
		equal(s.t, path, shown(apptest.All[T](viewer.On(n), path), show), append([]string{}, want...))
	})
}

func shown[T any](items []T, show func(T) string) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = show(item)
	}
	return texts
}

func profileID(p apptest.Profile) string { return p.ID }

// act posts to a route that answers with no content.
func act(t *testing.T, c *client, path string, body any) {
	t.Helper()
	c.For(t).Post(path, body).Want(http.StatusNoContent)
}

func because(reason string) fields { return fields{"reason": reason} }
