package upgradetest

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/tierfeed/tierfeed/test/apptest"
)

// site is what the first release wrote: every kind of row.
type site struct {
	posts, users []string
	// tokens has each viewer's, and an empty one for a visitor.
	tokens map[string]string
	// public gives each user's public post, and forFollowers ann's and bob's post for followers.
	public, forFollowers map[string]string
	// oddTags are posts whose tags now match go.
	oddTags []string
	// receipts gives the post that each idempotency key made.
	receipts map[string]string
	// draft has an upload of each kind that is not yet used.
	draft, unusedImage string
	confirmation       fields
	// pictured has an image.
	pictured, image string
	// photo is an image with metadata. Its post is not among posts, since its bytes are to change.
	photo string
	// halfway is a backup from when an erasure and a deletion were under way.
	halfway place
}

const (
	deletedText  = "Text that the first release deleted."
	uploadedText = "# Uploaded, and confirmed after the upgrade"
)

// writeSite leaves the node running, with nothing left for it to clean up.
func writeSite(p place) (*site, node) {
	s := &site{
		users:    []string{"ann", "bob", "Cy", "dee", "rude", "gone", "back", "going", "mentioned", "a@example.com"},
		receipts: map[string]string{},
	}
	// These are there before the node ranks the hot feed. Their author's profile never comes.
	var lines []string
	for id := 1; id <= 8; id++ {
		s.posts = append(s.posts, fmt.Sprint(id))
		lines = append(lines, fmt.Sprintf(`{"type":"post","id":%d,"author":"mentioned","title":"Imported","tags":["old"]}`, id))
	}
	p.importLines(p.released, append(lines, `{"type":"deletion","post":9}`)...)
	old := p.serve(p.released)
	s.tokens = map[string]string{"a visitor": "", "admin": apptest.Token(p.t, "admin", "admin")}
	for _, id := range s.users {
		s.tokens[id] = apptest.Token(p.t, id, "")
	}

	public := s.writePosts(old)
	s.public = public
	s.writePeople(old, public)
	s.writeUploads(old, public)
	s.moderate(old, public)

	// Without this table, the cleaning up stops where it would take reactions back.
	doomed := old.user("ann").Publish("Being purged").ID
	old.user("dee").React("fav", doomed)
	old.user("dee").Post("knowposts/"+doomed+"/report", fields{"reason": "Doomed"}).Want(http.StatusNoContent)
	s.posts = append(s.posts, doomed, "9")
	eventually(p.t, "the earlier erasures are done", func() bool { return p.unfinished() == 0 })
	old.admin().Me()
	p.exec("ALTER TABLE tf_reactions RENAME TO aside")
	old.admin().Delete("admin/users/going").Want(http.StatusNoContent)
	old.user("ann").Delete("knowposts/" + doomed).Want(http.StatusNoContent)
	eventually(p.t, "the cleaning up has stalled", func() bool { return strings.Contains(old.Logs(), "a background job failed") })
	check(p.t, old.Kill())
	p.exec("ALTER TABLE aside RENAME TO tf_reactions")
	if s.halfway = p.backUp(); s.halfway.unfinished() < 2 {
		p.t.Fatal("the backup has no erasure and purge under way")
	}

	old = p.serve(p.released, "--serve-stale", "1h")
	eventually(p.t, "the cleaning up is done", func() bool { return p.unfinished() == 0 })
	return s, old
}

// writePosts returns each user's public post.
func (s *site) writePosts(old node) (public map[string]string) {
	public, s.forFollowers = map[string]string{}, map[string]string{}
	create := func(c *client, post fields) string {
		s.posts = append(s.posts, c.Create(post).ID)
		return s.posts[len(s.posts)-1]
	}
	for _, id := range s.users {
		for _, visible := range []string{"unlisted", "followers", "private", "public"} {
			if id == "ann" || id == "bob" || visible == "public" {
				public[id] = create(old.user(id), fields{
					"title": id + " 𠮷 " + visible, "description": "缓存", "content": "Body\r\n\\ of " + id, "visible": visible,
					"tags": []string{"Cache", "ＳＱＬ"}, "custom": fields{"n": 1.5},
				})
				if visible == "followers" {
					s.forFollowers[id] = public[id]
				}
			}
		}
	}
	ann := old.user("ann")
	for _, tags := range [][]string{{"go"}, {"#go"}, {" go "}, {"go", "#go", "GO"}, {"g\u200bo", "#", " "}} {
		s.oddTags = append(s.oddTags, create(ann, fields{"title": "\u200e", "tags": tags}))
	}
	ann.Edit(create(ann, fields{"title": "Pinned"}), fields{"isTop": true, "content": "Edited"})
	create(ann, fields{"draft": true, "title": "Later", "isTop": true, "tags": []string{"#go"}})
	s.draft = create(ann, fields{"draft": true})
	for _, key := range []string{"kept", "deleted"} {
		s.receipts[key] = create(ann.With("Idempotency-Key", key), receiptPost(key))
	}
	ann.Edit(s.receipts["deleted"], fields{"content": strings.Repeat(deletedText, 1000)})
	ann.Delete("knowposts/" + s.receipts["deleted"]).Want(http.StatusNoContent)
	return public
}

func receiptPost(key string) fields {
	return fields{"title": "Sent with the key " + key, "tags": []string{"#keys", " keys"}, "custom": fields{"b": 1, "a": 2}}
}

func (s *site) writePeople(old node, public map[string]string) {
	for _, id := range s.users {
		user := old.user(id)
		for _, author := range []string{"ann", "bob", "Cy", "gone", "going"} {
			user.React("like", public[author])
			if id != "dee" {
				user.React("fav", public[author])
			}
		}
		if id != "ann" && id != "rude" {
			user.Relate("follow", "ann")
			old.user("ann").Relate("follow", id)
		}
	}
	old.user("dee").Relate("follow", "bob")
	old.user("dee").Relate("block", "Cy")
	old.user("going").Relate("block", "bob")
	old.user("ann").Patch("profile", fields{"nickname": "安", "bio": "Hi", "tagJson": `["#a", "b"]`}).Want(http.StatusOK)
	old.user("bob").Patch("profile", fields{"nickname": " ", "avatar": "https://example.com/bob.png"}).Want(http.StatusOK)
}

func (s *site) writeUploads(old node, public map[string]string) {
	ann := old.user("ann")
	ann.SetAvatar(apptest.PNG()).Want(http.StatusOK)
	s.pictured, s.image = public["ann"], ann.AddImage(public["ann"])
	for _, id := range []string{"Cy", "going"} {
		old.user(id).AddImage(public[id])
	}
	hidden := ann.Create(fields{"title": "A private picture", "visible": "private"}).ID
	ann.AddImage(hidden)
	s.posts = append(s.posts, hidden)

	album := ann.Create(fields{"title": "A photo", "visible": "unlisted"}).ID
	photo := ann.Presign("knowpost_image", album, "image/jpeg")
	ann.Upload(photo, locatedPhoto()).Want(http.StatusOK)
	s.photo, _, _ = strings.Cut(photo.PutURL, "?")
	ann.Edit(album, fields{"imgUrls": []string{s.photo}})
	if !bytes.Equal(old.anonymous.Get(s.photo).Want(http.StatusOK).Body, locatedPhoto()) {
		old.t.Fatal("the first release did not keep the photo's metadata")
	}

	image := ann.Presign("knowpost_image", s.draft, "image/png")
	ann.Upload(image, apptest.PNG()).Want(http.StatusOK)
	s.unusedImage, _, _ = strings.Cut(image.PutURL, "?")
	text, sum := ann.Presign("knowpost_content", s.draft, "text/markdown"), sha256.Sum256([]byte(uploadedText))
	etag := ann.Upload(text, uploadedText).Want(http.StatusOK).Header.Get("ETag")
	s.confirmation = fields{"objectKey": text.ObjectKey, "etag": etag, "size": len(uploadedText), "sha256": hex.EncodeToString(sum[:])}
}

func (s *site) moderate(old node, public map[string]string) {
	for _, id := range []string{"bob", "dee", "gone", "going", "a@example.com"} {
		for _, author := range []string{"ann", "rude"} {
			old.user(id).Post("knowposts/"+public[author]+"/report", fields{"reason": "Dull, says " + id}).Want(http.StatusNoContent)
		}
	}
	admin := old.admin()
	admin.Post("admin/posts/"+public["Cy"]+"/takedown", nil).Want(http.StatusNoContent)
	admin.Put("admin/users/rude", fields{"suspended": true}).Want(http.StatusOK)
	admin.Delete("admin/users/gone").Want(http.StatusNoContent)
	admin.Delete("admin/users/back").Want(http.StatusNoContent)
	time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second))) // Only a token from a later second is let back.
	s.tokens["back again"] = apptest.Token(old.t, "back", "")
	s.posts = append(s.posts, old.user("back").Publish("Back again").ID)
}
