package write

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tierfeed/tierfeed/internal/blob"
	"github.com/tierfeed/tierfeed/internal/change"
	"github.com/tierfeed/tierfeed/internal/disk"
	"github.com/tierfeed/tierfeed/internal/post"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/tier"
)

// An image is stored in four steps:
//  1. It is received into a scratch file, so that all refusals come before anything is stored.
//  2. A pending row claims its key for these bytes. Whoever else writes the key writes the same.
//  3. It goes to the blob store.
//  4. The row says that it is there.

var errNoBlobs = post.Invalid("this server has no place for images: its operator must set --blobs")

// Upload stores what a ticket allows, and returns its ETag without quotes. size is -1 if unknown.
// A key is written once; the same bytes may be sent again.
func (w *Writer) Upload(ctx context.Context, key, query string, body io.Reader, size int64) (etag string, position tier.Position, err error) {
	g, err := w.readTicket(key, query)
	if err != nil {
		return "", position, err
	}
	upload := post.Upload{Key: key, Owner: g.Owner, Post: g.Post}
	if !g.Image {
		return w.uploadText(ctx, upload, body, size)
	}
	image, err := w.receiveImage(&upload, body, size)
	if err != nil {
		return "", position, err
	}
	defer image.Close()
	state, position, err := ask(ctx, w, nil, func(u *unit) (store.UploadState, error) { return u.claimForPost(upload, store.UploadPending, "") })
	if err != nil || state == store.UploadImage {
		return upload.SHA256, position, err
	}
	position, err = w.storeImage(ctx, upload, image)
	return upload.SHA256, position, err
}

func (w *Writer) uploadText(ctx context.Context, upload post.Upload, body io.Reader, size int64) (string, tier.Position, error) {
	var text strings.Builder
	if err := receive(&text, &upload, body, size, post.MaxContentBytes, "content"); err != nil {
		return "", tier.Position{}, err
	}
	if err := post.CheckContent(text.String()); err != nil {
		return "", tier.Position{}, err
	}
	return ask(ctx, w, nil, func(u *unit) (string, error) {
		_, err := u.claimForPost(upload, store.UploadText, text.String())
		return upload.SHA256, err
	})
}

// SetAvatar stores an image and makes it the caller's avatar.
func (w *Writer) SetAvatar(ctx context.Context, c *post.Caller, body io.Reader) (post.Profile, tier.Position, error) {
	upload := post.Upload{Key: newKey()}
	image, err := w.receiveImage(&upload, body, -1)
	if err != nil {
		return post.Profile{}, tier.Position{}, err
	}
	defer image.Close()
	position, err := w.doAs(ctx, c, func(u *unit, me actor) error {
		if err := u.enrol(me); err != nil {
			return err
		}
		claim := upload
		claim.Owner = me.Num
		return u.insertUpload(claim, store.UploadPending, "")
	})
	if err == nil {
		position, err = w.storeImage(ctx, upload, image)
	}
	if err != nil {
		return post.Profile{}, position, err
	}
	return w.EditProfile(ctx, c, post.ProfileFields{Avatar: new(w.links.File(upload.Key))})
}

// ConfirmContent makes an uploaded text the body of the post that it was uploaded for.
func (w *Writer) ConfirmContent(ctx context.Context, c *post.Caller, id int64, key, etag string, size int64, sha string) (tier.Position, error) {
	if !post.ValidUploadKey(key) {
		return tier.Position{}, post.Invalid("objectKey is not a key from storage/presign")
	}
	return w.doAs(ctx, c, func(u *unit, me actor) error {
		p, err := u.ownPost(me, id)
		if err != nil {
			return err
		}
		upload, found, err := u.upload(key)
		switch {
		case err != nil:
			return err
		case !found:
			return post.Invalid("nothing was uploaded under this objectKey in the last day")
		case upload.Owner != me.Num:
			return post.Forbidden("objectKey names someone else's upload")
		case upload.Post != id:
			return post.Invalid("objectKey names an upload for another post")
		case upload.State != store.UploadText:
			return post.Invalid("objectKey names an image, not a body")
		case upload.Size != size:
			return post.Invalid("size does not match the upload")
		case !strings.EqualFold(upload.SHA256, sha):
			return post.Invalid("sha256 does not match the upload")
		case upload.SHA256 != strings.Trim(etag, `"`):
			return post.Invalid("etag does not match the upload")
		}
		content, err := u.tx.UploadedText(u.ctx, key)
		if err != nil {
			return err
		}
		return u.revise(p, *p, &content)
	})
}

// receiveImage takes an image into a scratch file, and describes it in upload.
func (w *Writer) receiveImage(upload *post.Upload, body io.Reader, size int64) (*disk.Scratch, error) {
	if w.blobs == nil {
		return nil, errNoBlobs
	}
	contentType, body, err := blob.SniffImage(fromClient{body})
	if err != nil {
		return nil, err
	}
	upload.ContentType = contentType
	image, err := disk.NewScratch()
	if err != nil {
		return nil, err
	}
	if err := receive(image, upload, body, size, post.MaxImageBytes, "the image"); err != nil {
		_ = image.Close() // Nothing in it is wanted.
		return nil, err
	}
	return image, nil
}

// receive copies an upload of at most limit bytes, and notes its size and digest.
func receive(to io.Writer, upload *post.Upload, body io.Reader, announced, limit int64, what string) (err error) {
	tooLarge := post.Refuse(post.CodeTooLarge, "%s is larger than %d MiB (%d bytes)", what, limit>>20, limit)
	if announced > limit {
		return tooLarge
	}
	hash := sha256.New()
	upload.Size, err = io.Copy(io.MultiWriter(to, hash), io.LimitReader(fromClient{body}, limit+1))
	switch {
	case err != nil:
		return err
	case upload.Size > limit:
		return tooLarge
	case announced >= 0 && upload.Size != announced:
		return post.Invalid("the upload has %d bytes, not the %d that were announced", upload.Size, announced)
	}
	upload.SHA256 = hex.EncodeToString(hash.Sum(nil))
	return nil
}

// fromClient makes a failure to read the request the client's, not a fault of ours.
type fromClient struct{ io.Reader }

func (c fromClient) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	if err != nil && err != io.EOF && !isRefusal(err) { //nolint:errorlint // a wrapped EOF is a stream that was cut short
		err = post.Invalid("the upload broke off before its end")
	}
	return n, err
}

// storeImage takes a claimed image through the last two steps.
func (w *Writer) storeImage(ctx context.Context, upload post.Upload, image io.ReaderAt) (tier.Position, error) {
	if err := w.blobs.Put(ctx, upload.Key, io.NewSectionReader(image, 0, upload.Size), upload.ContentType); err != nil {
		return tier.Position{}, fmt.Errorf("storing an image: %w", err)
	}
	position, err := w.submit(ctx, &command{apply: func(u *unit) error {
		row, found, err := u.upload(upload.Key)
		if err != nil || row.State == store.UploadImage {
			return err
		}
		if !found || row.State == store.UploadDiscarded {
			return errOrphaned
		}
		row.State, row.Due = store.UploadImage, u.after(post.UploadGrace)
		u.tx.Emit(change.Upload(row.Key))
		return u.tx.UpdateUpload(u.ctx, row)
	}})
	if errors.Is(err, errOrphaned) {
		_ = w.blobs.Delete(ctx, upload.Key) // Else the sweep does, in a day.
	}
	return position, err
}

var errOrphaned = post.Refuse(post.CodeNotFound, "the image's post or user was deleted during the upload")

func (u *unit) upload(key string) (upload store.Upload, found bool, err error) {
	uploads, err := u.tx.UploadRows(u.ctx, []string{key})
	upload, found = uploads[key]
	return upload, found, err
}

// claimForPost gives a ticket's key to these bytes unless it has others, and returns the row's state.
func (u *unit) claimForPost(upload post.Upload, state store.UploadState, content string) (store.UploadState, error) {
	head, err := u.head(upload.Post)
	if err != nil {
		return 0, err
	}
	if head.AuthorState == store.Suspended {
		return 0, errSuspended
	}
	row, found, err := u.upload(upload.Key)
	switch {
	case err != nil:
		return 0, err
	case !found:
		return state, u.insertUpload(upload, state, content)
	case row.SHA256 != upload.SHA256:
		return 0, post.Refuse(post.CodeConflict, "other bytes were already uploaded under this objectKey")
	}
	return row.State, nil
}

func (u *unit) insertUpload(upload post.Upload, state store.UploadState, content string) error {
	if err := u.checkQuota(upload.Owner, upload.Size); err != nil {
		return err
	}
	return u.tx.InsertUpload(u.ctx, store.Upload{Upload: upload, State: state, Due: u.after(post.UploadGrace)}, content)
}

func (u *unit) checkQuota(owner, size int64) error {
	used, err := u.tx.UploadedBytes(u.ctx, owner)
	if err == nil && used+size > post.MaxUploadBytes {
		err = post.Invalid("a user can keep at most 1 GiB (%d bytes) of uploads, each counting as at least 64 KiB", post.MaxUploadBytes)
	}
	return err
}
