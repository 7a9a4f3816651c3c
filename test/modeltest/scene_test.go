package modeltest

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/tierfeed/tierfeed/internal/auth"
	"github.com/tierfeed/tierfeed/test/apptest"
)

// scene is a site with a post, by an author of its own, for each state of the access table.
type scene struct {
	t        *testing.T
	site     *apptest.Site
	subjects []*subject
	clients  map[string]*apptest.Client
	// missing has each route's answer for a post that never was.
	missing map[string]*apptest.Response
}

type subject struct {
	state
	row                                            int
	id, commentID, authorID, tag, spaceID, content string
	client                                         *apptest.Client
	// imageURL and firstURL, the body's, were handed out before the post entered its state.
	imageURL, firstURL string
	confirmation       object
	table              []route
	placeholders       *strings.Replacer
}

func newScene(t *testing.T, site *apptest.Site) *scene {
	s := &scene{t: t, site: site, missing: map[string]*apptest.Response{}, clients: map[string]*apptest.Client{
		"anonymous": site.Anonymous(), "proxied": site.Service().ActingAs("proxied"),
		"moderator": site.Moderator(), "admin": site.Admin(), "service": site.Service(),
		"blockedModerator": site.Anonymous().WithToken(apptest.Token(t, "blockedModerator", auth.RoleModerator)),
	}}
	for _, viewer := range viewers().but("author") {
		if s.clients[viewer] == nil {
			s.clients[viewer] = site.User(viewer)
		}
		if s.clients[viewer] = s.clients[viewer].Unchecked(); viewer != "anonymous" {
			s.clients[viewer].Me()
		}
	}
	for i, state := range states() {
		sub := &subject{
			state: state, row: i, commentID: missingID, content: "Body of " + state.name,
			authorID: fmt.Sprint("author", i), tag: fmt.Sprint("tag", i), spaceID: fmt.Sprint("space", i),
		}
		sub.client = site.User(sub.authorID).Unchecked()
		s.subjects = append(s.subjects, sub)
	}
	s.eachSubject(func(sub *subject) { t.Run("making "+sub.name, func(t *testing.T) { s.prepare(t, sub) }) })
	if t.Failed() {
		t.FailNow()
	}
	if err := site.Writer.RankNow(t.Context()); err != nil {
		t.Fatal(err)
	}
	return s
}

// prepare makes the post, which everyone who can see it favs, and the follows around it.
func (s *scene) prepare(t *testing.T, sub *subject) {
	as := func(viewer string) *apptest.Client { return s.client(sub, viewer).For(t) }
	author := as("author")
	author.Me()
	fields := object{"title": sub.name, "tags": []string{sub.tag}, "draft": sub.draft, "mentions": viewers().but("anonymous", "author")}
	if sub.inSpace {
		fields["space"] = sub.spaceID
		as("admin").PutSpace(sub.spaceID, object{"read": "anyone"})
		for _, id := range members().but("author", "spaceModerator").and(sub.authorID) {
			as("admin").PutMember(sub.spaceID, id, "member")
		}
		as("admin").PutMember(sub.spaceID, "spaceModerator", "moderator")
	}
	follow := func(ids ...string) {
		for _, id := range ids {
			as(id).Relate("follow", sub.authorID)
		}
	}
	follow("follower", "removed", "blocker", "blocked", "proxied")
	sub.write(author, fields)
	follow("late", "approved")
	author.Relate("approve", "removed")
	author.Patch("profile", object{"approveFollows": true}).Want(http.StatusOK)
	follow("requested")
	for _, viewer := range viewers().but("anonymous") {
		if !sub.draft || viewer == "author" {
			as(viewer).React("fav", sub.id)
		}
	}
	switch {
	case sub.name == "missing":
		sub.firstURL = strings.Replace(sub.firstURL, sub.id, missingID, 1)
		sub.imageURL, _, _ = strings.Cut(author.Presign("knowpost_image", sub.id, "image/png").PutURL, "?")
		sub.id = missingID
	case !sub.draft:
		sub.commentID = as("commenter").Comment(sub.id, "First").ID
	}
	sub.table = sub.routes()
	sub.placeholders = strings.NewReplacer("%i", sub.id, "%a", sub.authorID, "%t", sub.tag, "%s", sub.spaceID, "%c", sub.commentID)
}

func (s *subject) write(author *apptest.Client, fields object) {
	s.id = author.Create(fields).ID
	ticket := author.Presign("knowpost_content", s.id, "text/markdown")
	etag := author.Upload(ticket, s.content).Want(http.StatusOK).Header.Get("ETag")
	s.confirmation = confirmation(ticket.ObjectKey, etag, s.content)
	author.Post("knowposts/"+s.id+"/content/confirm", s.confirmation).Want(http.StatusNoContent)
	s.imageURL = author.AddImage(s.id)
	s.firstURL = author.Detail(s.id).ContentURL
}

func (s *scene) client(sub *subject, viewer string) *apptest.Client {
	if viewer == "author" {
		return sub.client
	}
	return s.clients[viewer]
}

// enterStates makes the blocks, the approval and the removal, and takes each post's steps.
func (s *scene) enterStates() {
	admin := s.clients["admin"]
	for _, sub := range s.subjects {
		s.clients["blocker"].Relate("block", sub.authorID)
		sub.client.Relate("block", "blocked")
		sub.client.Relate("block", "blockedModerator")
		sub.client.Relate("approve", "approved")
		sub.client.Relate("remove", "removed")
		for step := range strings.FieldsSeq(sub.steps) {
			switch step {
			case "publish":
				sub.client.Post("knowposts/"+sub.id+"/publish", nil).Want(http.StatusNoContent)
			case "delete":
				sub.client.Delete("knowposts/" + sub.id).Want(http.StatusNoContent)
			case "lock":
				sub.client.Edit(sub.id, object{"locked": true})
			case "takedown", "restore":
				admin.Post("admin/posts/"+sub.id+"/"+step, nil).Want(http.StatusNoContent)
			case "suspend", "reinstate":
				admin.Suspend(sub.authorID, step == "suspend")
			case "erase":
				admin.Delete("admin/users/" + sub.authorID).Want(http.StatusNoContent)
			case "close":
				admin.PutSpace(sub.spaceID, object{"read": "members"})
			case "open":
				admin.PutSpace(sub.spaceID, object{"read": "anyone"})
			case "leave":
				sub.client.Delete("spaces/" + sub.spaceID + "/members/" + sub.authorID).Want(http.StatusNoContent)
			default:
				sub.client.Edit(sub.id, object{"visible": step})
			}
		}
	}
}
