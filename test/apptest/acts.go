package apptest

import (
	"bytes"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"
)

// The methods here are the usual steps of a test. Each ends the test unless it succeeds.

// Me returns the user's profile, and brings the user into being.
func (c Client) Me() Profile {
	c.t.Helper()
	return As[Profile](c.Get("auth/me").Want(http.StatusOK))
}

// Create makes a post.
func (c Client) Create(fields Fields) Detail {
	c.t.Helper()
	return As[Detail](c.Post("knowposts", fields).Want(http.StatusCreated))
}

// Publish makes a public post whose body is "Body of" and the title.
func (c Client) Publish(title string) Detail {
	c.t.Helper()
	return c.Create(Fields{"title": title, "content": "Body of " + title})
}

// Edit changes a post.
func (c Client) Edit(id string, fields Fields) *Response {
	c.t.Helper()
	return c.Patch("knowposts/"+id, fields).Want(http.StatusNoContent)
}

// Entity is the body of a like, unlike, fav or unfav.
func Entity(id string) Fields { return Fields{"entityType": "knowpost", "entityId": id} }

// React sends a like, unlike, fav or unfav. The answer is a [Reaction].
func (c Client) React(action, id string) *Response {
	c.t.Helper()
	return c.Post("action/"+action, Entity(id)).Want(http.StatusOK)
}

// CommentEntity is the body of a like or unlike of a comment.
func CommentEntity(id string) Fields { return Fields{"entityType": "comment", "entityId": id} }

// Comment writes a top-level comment.
func (c Client) Comment(postID, content string) Comment {
	c.t.Helper()
	return c.CreateComment(postID, Fields{"content": content})
}

// Reply answers a comment.
func (c Client) Reply(to Comment, content string) Comment {
	c.t.Helper()
	return c.CreateComment(to.PostID, Fields{"content": content, "replyTo": to.ID})
}

// CreateComment writes a comment with any fields.
func (c Client) CreateComment(postID string, fields Fields) Comment {
	c.t.Helper()
	return As[Comment](c.Post("knowposts/"+postID+"/comments", fields).Want(http.StatusCreated))
}

// Thread reads all of a post's top-level comments, oldest first.
func (c Client) Thread(postID string) []Comment {
	c.t.Helper()
	return All[Comment](&c, "knowposts/"+postID+"/comments?size=50")
}

// PutSpace makes or changes a space.
func (c Client) PutSpace(id string, fields Fields) Space {
	c.t.Helper()
	return As[Space](c.Put("spaces/"+url.PathEscape(id), fields).Want(http.StatusOK))
}

// PutMember gives a user the role member or moderator in a space.
func (c Client) PutMember(space, userID, role string) *Response {
	c.t.Helper()
	return c.Put("spaces/"+url.PathEscape(space)+"/members/"+url.PathEscape(userID), Fields{"role": role}).Want(http.StatusNoContent)
}

// Suspend suspends a user, or lifts the suspension.
func (c Client) Suspend(userID string, suspended bool) *Response {
	c.t.Helper()
	return c.Put("admin/users/"+url.PathEscape(userID), Fields{"suspended": suspended}).Want(http.StatusOK)
}

// Unread reads the number of unread notifications.
func (c Client) Unread() int {
	c.t.Helper()
	return As[struct{ Count int }](c.Get("notifications/unread").Want(http.StatusOK)).Count
}

// All follows the cursors of a [Listing] to its end.
func All[T any](c *Client, path string) (items []T) {
	c.t.Helper()
	for next := path; ; {
		page := As[Listing[T]](c.Get(next).Want(http.StatusOK))
		if items = append(items, page.Items...); page.NextCursor == "" {
			return items
		}
		next = withCursor(path, page.NextCursor)
	}
}

func withCursor(path, cursor string) string {
	if strings.Contains(path, "?") {
		return path + "&cursor=" + url.QueryEscape(cursor)
	}
	return path + "?cursor=" + url.QueryEscape(cursor)
}

// Relate sends a follow, unfollow, approve, remove, block or unblock. The answer is a bool.
func (c Client) Relate(action, userID string) *Response {
	c.t.Helper()
	return c.Post("relation/"+action+"?toUserId="+url.QueryEscape(userID), nil).Want(http.StatusOK)
}

// Detail reads a post.
func (c Client) Detail(id string) Detail {
	c.t.Helper()
	return As[Detail](c.Get("knowposts/detail/" + id).Want(http.StatusOK))
}

// Content reads a post's body by its contentUrl, with no token.
func (c Client) Content(id string) string {
	c.t.Helper()
	return string(c.bare().Get(c.Detail(id).ContentURL).Want(http.StatusOK).Body)
}

// Counts reads a post's counter.
func (c Client) Counts(id string) Counts {
	c.t.Helper()
	return As[struct{ Counts Counts }](c.Get("counter/knowpost/" + id).Want(http.StatusOK)).Counts
}

// List reads a page under knowposts/, such as "feed?tag=go", "mine" or "batch?ids=1,2".
func (c Client) List(list string) Page {
	c.t.Helper()
	return As[Page](c.Get("knowposts/" + list).Want(http.StatusOK))
}

// Walk follows a list's cursors to its end, and returns all its items as one page.
func (c Client) Walk(list string) Page {
	c.t.Helper()
	all := c.List(list)
	for page := all; page.HasMore; {
		page = c.List(withCursor(list, page.NextCursor))
		all.Items = append(all.Items, page.Items...)
	}
	all.HasMore, all.NextCursor = false, ""
	return all
}

// Presign asks for an upload address. The scene is knowpost_image or knowpost_content.
func (c Client) Presign(scene, postID, contentType string) Ticket {
	c.t.Helper()
	return As[Ticket](c.Post("storage/presign", Fields{"scene": scene, "postId": postID, "contentType": contentType}).Want(http.StatusOK))
}

// Upload puts a body to a ticket's address, with no token. The status is for the test to check.
func (c Client) Upload(ticket Ticket, body any) *Response {
	c.t.Helper()
	uploader := c.bare()
	for name, value := range ticket.Headers {
		uploader = uploader.With(name, value)
	}
	return uploader.Put(ticket.PutURL, body)
}

// AddImage uploads [PNG], makes it the post's only image, and returns its address.
func (c Client) AddImage(postID string) string {
	c.t.Helper()
	ticket := c.Presign("knowpost_image", postID, "image/png")
	c.Upload(ticket, PNG()).Want(http.StatusOK)
	address, _, _ := strings.Cut(ticket.PutURL, "?")
	c.Edit(postID, Fields{"imgUrls": []string{address}})
	return address
}

// SetAvatar uploads a form with the file. The status is for the test to check.
func (c Client) SetAvatar(file []byte) *Response {
	c.t.Helper()
	contentType, body := AvatarForm(file)
	return c.With("Content-Type", contentType).Post("profile/avatar", body)
}

// AvatarForm encodes a file as profile/avatar takes it.
func AvatarForm(file []byte) (contentType string, encoded []byte) {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	part, _ := form.CreateFormFile("file", "avatar.png")
	_, _ = part.Write(file)
	_ = form.Close()
	return form.FormDataContentType(), body.Bytes()
}

// bare is the client with no token or other header.
func (c Client) bare() *Client {
	c.header = nil
	return &c
}
