package modeltest

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/tierfeed/tierfeed/test/apptest"
)

// write is a change, as a rule of the model and as requests to the site.
type write struct {
	kind, actor string
	// target, user and space are what it is about, so that reads can look there.
	target
	user, space string
	// upload is the image that it adds, if any.
	upload upload
	// byRole marks a write that needs a role, which a node may refuse from its cache.
	byRole bool
	// makesUser marks one that would bring an unseen user into being.
	makesUser          bool
	reaction, badInput bool
	// rule applies it for an actor who may write.
	rule func(w *world) outcome
	// send returns the last answer, which is the refusal if there is one.
	send func(c *apptest.Client) (*apptest.Response, error)

	// The rest is filled in as it runs.
	node         int
	began, ended int64
	answer       *apptest.Response
	err          error
	// position shows the write and all that it set off.
	position string
	// address is the upload's.
	address string
}

func (op *write) apply(w *world) outcome {
	if status := w.refusesWriter(op.actor); status != 0 {
		return outcome{status: status}
	}
	return op.rule(w)
}

func request(method, path string, body any) func(*apptest.Client) (*apptest.Response, error) {
	return func(c *apptest.Client) (*apptest.Response, error) { return c.Try(method, path, body) }
}

func join(id string) *write {
	return &write{actor: id, user: id, send: request("GET", "auth/me", nil), rule: func(w *world) outcome { return w.join(id) }}
}

func create(author string, n int, fields object, key string) *write {
	return &write{
		actor: author, target: target{post: n},
		rule: func(w *world) outcome { return w.create(author, n, fields, key) },
		send: func(c *apptest.Client) (*apptest.Response, error) {
			if key != "" {
				c = c.With("Idempotency-Key", key)
			}
			return c.Try("POST", "knowposts", fields)
		},
	}
}

func createDraft(author string, n int) *write {
	return &write{actor: author, target: target{post: n}, send: request("POST", "knowposts/drafts", nil), rule: func(w *world) outcome {
		w.create(author, n, object{"draft": true}, "")
		return outcome{status: http.StatusOK}
	}}
}

// edit sends fields to the post's own route, or to /top or /visibility under it.
func (c *chosen) edit(actor string, n int, route string, fields object) *write {
	return &write{
		actor: actor, target: target{post: n}, send: request("PATCH", "knowposts/"+c.id(n)+route, fields),
		rule: func(w *world) outcome { return w.edit(actor, n, fields) },
	}
}

func (c *chosen) publish(actor string, n int) *write {
	return &write{
		actor: actor, target: target{post: n}, send: request("POST", "knowposts/"+c.id(n)+"/publish", nil),
		rule: func(w *world) outcome { return w.publish(actor, n) },
	}
}

func (c *chosen) delete(actor string, n int) *write {
	return &write{
		actor: actor, target: target{post: n}, send: request("DELETE", "knowposts/"+c.id(n), nil),
		rule: func(w *world) outcome { return w.delete(actor, n) },
	}
}

// react takes like, fav or react, or one of them with "un" before it.
func (c *chosen) react(actor string, t target, action, kind string) *write {
	route, undo := strings.CutPrefix(action, "un")
	body := apptest.Entity(c.id(t.post))
	if t.comment != 0 {
		body = apptest.CommentEntity(c.id(t.comment))
	}
	if route == "react" {
		body["kind"] = kind
	}
	flag := map[string]string{"like": "liked", "fav": "faved", "react": "reacted"}[route]
	return &write{
		actor: actor, target: t, reaction: true, badInput: route == "react", send: request("POST", "action/"+action, body),
		rule: func(w *world) outcome { return w.react(actor, t, kind, !undo, flag) },
	}
}

// path is a comment's, or a post's under this name.
func (c *chosen) path(t target, posts string) string {
	if t.comment != 0 {
		return "comments/" + c.id(t.comment)
	}
	return posts + "/" + c.id(t.post)
}

func (c *chosen) report(actor string, t target, reason string) *write {
	return &write{
		actor: actor, target: t, send: request("POST", c.path(t, "knowposts")+"/report", object{"reason": reason}),
		rule: func(w *world) outcome { return w.report(actor, t, reason) },
	}
}

func (c *chosen) createComment(actor string, t target, replyTo int, fields object) *write {
	if replyTo != 0 {
		fields["replyTo"] = c.id(replyTo)
	}
	return &write{
		actor: actor, target: t, send: request("POST", "knowposts/"+c.id(t.post)+"/comments", fields),
		rule: func(w *world) outcome { return w.createComment(actor, t, replyTo, fields) },
	}
}

func (c *chosen) reviseComment(actor string, t target, fields object) *write {
	return &write{
		actor: actor, target: t, send: request("PATCH", "comments/"+c.id(t.comment), fields),
		rule: func(w *world) outcome { return w.reviseComment(actor, t.comment, fields) },
	}
}

func (c *chosen) deleteComment(actor string, t target) *write {
	return &write{
		actor: actor, target: t, send: request("DELETE", "comments/"+c.id(t.comment), nil),
		rule: func(w *world) outcome { return w.deleteComment(actor, t) },
	}
}

func putSpace(actor, space string, fields object) *write {
	return &write{
		actor: actor, space: space, byRole: true, send: request("PUT", spacePath(space), fields),
		rule: func(w *world) outcome { return w.putSpace(actor, space, fields) },
	}
}

func deleteSpace(actor, space string) *write {
	return &write{
		actor: actor, space: space, byRole: true, send: request("DELETE", spacePath(space), nil),
		rule: func(w *world) outcome { return w.deleteSpace(actor, space) },
	}
}

func putMember(actor, space, id, role string) *write {
	return &write{
		actor: actor, space: space, user: id, makesUser: true,
		send: request("PUT", spacePath(space)+"/members/"+url.PathEscape(id), object{"role": nullIfEmpty(role)}),
		rule: func(w *world) outcome { return w.putMember(actor, space, id, role) },
	}
}

func removeMember(actor, space, id string) *write {
	return &write{
		actor: actor, space: space, user: id, send: request("DELETE", spacePath(space)+"/members/"+url.PathEscape(id), nil),
		rule: func(w *world) outcome { return w.removeMember(actor, space, id) },
	}
}

func editProfile(actor string, fields object) *write {
	return &write{
		actor: actor, user: actor, send: request("PATCH", "profile", fields),
		rule: func(w *world) outcome { return w.editProfile(actor, fields) },
	}
}

func relate(actor, action, other string) *write {
	return &write{
		actor: actor, user: other, badInput: actor == other,
		send: request("POST", "relation/"+action+"?toUserId="+url.QueryEscape(other), nil),
		rule: func(w *world) outcome { return w.relate(actor, action, other) },
	}
}

// moderate gives the same reason each time for one target, so that a repeat is the same act.
func (c *chosen) moderate(actor string, t target, action string) *write {
	reason := fmt.Sprint("Rule <", t.post, ">")
	return &write{
		actor: actor, target: t, byRole: true,
		send: request("POST", "admin/"+c.path(t, "posts")+"/"+action, object{"reason": reason}),
		rule: func(w *world) outcome { return w.moderate(actor, t, action, reason) },
	}
}

func putUser(actor, other string, fields object) *write {
	return &write{
		actor: actor, user: other, byRole: true, makesUser: true, send: request("PUT", "admin/users/"+url.PathEscape(other), fields),
		rule: func(w *world) outcome {
			if result, refused := refusal(w.refusesModerator(actor)); refused {
				return result
			}
			return w.putUser(actor, other, fields)
		},
	}
}

func erase(other string) *write {
	return &write{
		actor: admin, user: other, send: request("DELETE", "admin/users/"+url.PathEscape(other), nil),
		rule: func(w *world) outcome { return w.erase(other) },
	}
}

// sendUpload presigns and puts a file, then ends with the request that makes use of it.
func sendUpload(scene, id, contentType string, file []byte,
	use func(c *apptest.Client, ticket apptest.Ticket, etag string) (*apptest.Response, error),
) func(*apptest.Client) (*apptest.Response, error) {
	return func(c *apptest.Client) (*apptest.Response, error) {
		answer, err := c.Try("POST", "storage/presign", object{"scene": scene, "postId": id, "contentType": contentType})
		if err != nil || answer.Status != http.StatusOK {
			return answer, err
		}
		var ticket apptest.Ticket
		if err := json.Unmarshal(answer.Body, &ticket); err != nil {
			return nil, err
		}
		if answer, err = c.With("Content-Type", contentType).Try("PUT", ticket.PutURL, file); err != nil || answer.Status != http.StatusOK {
			return answer, err
		}
		return use(c, ticket, answer.Header.Get("ETag"))
	}
}

func confirmation(key, etag, content string) object {
	sum := sha256.Sum256([]byte(content))
	return object{"objectKey": key, "etag": etag, "size": len(content), "sha256": hex.EncodeToString(sum[:])}
}

func sendBody(id, content string) func(*apptest.Client) (*apptest.Response, error) {
	return sendUpload("knowpost_content", id, "text/markdown", []byte(content),
		func(c *apptest.Client, ticket apptest.Ticket, etag string) (*apptest.Response, error) {
			return c.Try("POST", "knowposts/"+id+"/content/confirm", confirmation(ticket.ObjectKey, etag, content))
		})
}

func (c *chosen) uploadBody(actor string, n int, content string) *write {
	op := c.edit(actor, n, "", object{"content": content})
	op.send = sendBody(c.id(n), content)
	return op
}

func (c *chosen) uploadImage(actor string, n, number int) *write {
	id := c.id(n)
	op := &write{actor: actor, target: target{post: n}, upload: upload(number), rule: func(w *world) outcome {
		result := w.edit(actor, n, object{"imgUrls": []any{upload(number)}})
		if result.status == http.StatusNoContent {
			w.images[number] = image{actor, n}
		}
		return result
	}}
	op.send = sendUpload("knowpost_image", id, "image/png", picture(number),
		func(c *apptest.Client, ticket apptest.Ticket, _ string) (*apptest.Response, error) {
			op.address, _, _ = strings.Cut(ticket.PutURL, "?")
			return c.Try("PATCH", "knowposts/"+id, object{"imgUrls": []string{op.address}})
		})
	return op
}

func uploadAvatar(actor string, number int) *write {
	op := &write{actor: actor, user: actor, upload: upload(number), rule: func(w *world) outcome {
		w.images[number] = image{owner: actor}
		return w.editProfile(actor, object{"avatar": upload(number)})
	}}
	op.send = func(c *apptest.Client) (*apptest.Response, error) {
		contentType, form := apptest.AvatarForm(picture(number))
		answer, err := c.With("Content-Type", contentType).Try("POST", "profile/avatar", form)
		if err != nil {
			return nil, err
		}
		var profile apptest.Profile
		err = json.Unmarshal(answer.Body, &profile)
		op.address = profile.Avatar
		return answer, err
	}
	return op
}
