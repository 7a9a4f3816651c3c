package write

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
	"github.com/tierfeed/tierfeed/tier"
)

// An image is stored in four steps:
//  1. It is received into a scratch file, so that all refusals come before anything is stored.
//  2. A pending row claims its key for these bytes, so uploads that race for a key can't differ.
//  3. It goes to the blob store.
//  4. The row is marked as stored, and the image is served from then on.

var (
	errNoBlobs  = model.Refuse(model.ReasonImagesDisabled, "this server has no place for images: its operator must set --blobs")
	errOrphaned = model.Refuse(model.ReasonNoPost, "the image's post or user was deleted during the upload")
)

// Upload stores what a ticket allows, and returns its ETag without quotes. size is -1 if unknown.
// A key is written once; the same bytes may be sent again.
func (w *Writer) Upload(ctx context.Context, ticket Ticket, body io.Reader, size int64) (etag string, position tier.Position, err error) {
	g, _, err := w.readTicket(ticket)
	if err != nil {
		return "", position, err
	}
	upload := store.Upload{Upload: model.Upload{Key: ticket.Key, Owner: g.Owner, Post: g.Post}, State: store.UploadText}
	if !g.Image {
		var content strings.Builder
		if err := receive(&content, &upload.Upload, body, size, model.MaxContentBytes, "content"); err != nil {
			return "", position, err
		}
		if err := model.CheckContent(content.String()); err != nil {
			return "", position, err
		}
		_, position, err = run(ctx, w, nil, claimForPost(upload, content.String()))
		return upload.SHA256, position, err
	}
	image, err := w.receiveImage(&upload.Upload, body, size)
	if err != nil {
		return "", position, err
	}
	defer image.Close()
	upload.State = store.UploadPending
	reached, position, err := run(ctx, w, nil, claimForPost(upload, ""))
	if err == nil && reached != store.UploadImage {
		position, err = w.storeImage(ctx, upload.Upload, image)
	}
	return upload.SHA256, position, err
}

// claimForPost adds the row of a ticket's upload. If the same bytes came before, it gives the state
// that their row has reached. Other bytes under the key are refused.
func claimForPost(upload store.Upload, content string) rule[store.UploadState] {
	return rule[store.UploadState]{
		size: len(content), owner: upload.Owner,
		load: func(s *state, _ store.User) {
			s.Heads.Want(upload.Post)
			s.Uploads.Want(upload.Key)
			s.Totals.Want(upload.Owner)
		},
		decide: func(s *state, _ actor) (store.UploadState, []event, error) {
			head, err := s.head(upload.Post)
			switch earlier, found := s.Uploads.Get(upload.Key); {
			case err != nil:
				return 0, nil, err
			case head.By.State == store.Suspended:
				return 0, nil, errSuspended
			case !found:
				return upload.State, []event{s.newUpload(upload, content)}, s.checkQuota(upload.Owner, upload.Size)
			case earlier.SHA256 != upload.SHA256:
				return 0, nil, model.Refuse(model.ReasonAlreadyUploaded, "other bytes were already uploaded under this objectKey")
			default:
				return earlier.State, nil, nil
			}
		},
	}
}

func (s *state) newUpload(upload store.Upload, content string) uploadEvent {
	upload.Due = s.graceEnd()
	return uploadEvent{after: upload, content: content}
}

// storeImage takes a claimed image through the last two steps.
func (w *Writer) storeImage(ctx context.Context, upload model.Upload, image io.ReaderAt) (tier.Position, error) {
	if err := w.blobs.Put(ctx, upload.Key, io.NewSectionReader(image, 0, upload.Size), upload.ContentType); err != nil {
		return tier.Position{}, model.Outage(model.ReasonImageStoreUnavailable, fmt.Errorf("storing an image: %w", err))
	}
	position, err := w.do(ctx, nil, rule[none]{
		load: func(s *state, _ store.User) { s.Uploads.Want(upload.Key) },
		decide: func(s *state, _ actor) (none, []event, error) {
			before, found := s.Uploads.Get(upload.Key)
			switch {
			case !found || before.State == store.UploadDiscarded:
				return none{}, nil, errOrphaned
			case before.State == store.UploadImage:
				return none{}, nil, nil
			}
			after := before
			after.State, after.Due = store.UploadImage, s.graceEnd()
			return none{}, []event{uploadEvent{before: before, after: after}}, nil
		},
	})
	if errors.Is(err, errOrphaned) {
		_ = w.blobs.Delete(ctx, upload.Key) // Else the sweep does, in a day.
	}
	return position, err
}

// SetAvatar stores an image and makes it the caller's avatar, unless it is that already.
func (w *Writer) SetAvatar(ctx context.Context, c *model.Caller, body io.Reader) (model.Profile, tier.Position, error) {
	upload := model.Upload{Key: newKey()}
	image, err := w.receiveImage(&upload, body, -1)
	if err != nil {
		return model.Profile{}, tier.Position{}, err
	}
	defer image.Close()
	key, position, err := run(ctx, w, c, claimAvatar(upload))
	if err == nil && key == upload.Key {
		position, err = w.storeImage(ctx, upload, image)
	}
	if err != nil {
		return model.Profile{}, position, err
	}
	return run(ctx, w, c, editOwnProfile(func(p *model.Profile) { p.Avatar = model.StoredUpload(key) }))
}

// claimAvatar gives the key of the actor's avatar if they uploaded it with the same bytes.
// Otherwise it adds a pending row for the upload, and gives that one's key.
func claimAvatar(upload model.Upload) rule[string] {
	return rule[string]{
		load: func(s *state, me store.User) {
			s.Totals.Want(me.Num)
			row, _ := s.Profiles.Want(me.Num)
			if key, ours := model.UploadKey(row.Avatar); ours {
				s.Uploads.Want(key)
			}
		},
		decide: func(s *state, me actor) (string, []event, error) {
			if key, ours := model.UploadKey(s.rowOf(me).Avatar); ours {
				if current, _ := s.Uploads.Get(key); current.State == store.UploadImage && current.Owner == me.Num && current.Post == 0 && current.SHA256 == upload.SHA256 {
					return key, nil, nil
				}
			}
			pending := store.Upload{Upload: upload, State: store.UploadPending}
			pending.Owner = me.Num
			return upload.Key, []event{s.newUpload(pending, "")}, s.checkQuota(me.Num, upload.Size)
		},
	}
}

// ConfirmContent makes an uploaded text the body of the post that it was uploaded for.
func (w *Writer) ConfirmContent(ctx context.Context, c *model.Caller, id int64, key, etag string, size int64, sha string) (tier.Position, error) {
	if !model.ValidUploadKey(key) {
		return tier.Position{}, model.Invalid(model.ReasonNoUpload, "objectKey", "objectKey is not a key from storage/presign")
	}
	// A staged text never changes, so it is read and searched before the lock is taken.
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	content, err := w.store.StagedText(ctx, key)
	if err != nil {
		return tier.Position{}, outage(err)
	}
	body := newBody(&content)
	return w.do(ctx, c, rule[none]{
		size: len(content),
		load: func(s *state, me store.User) {
			s.Uploads.Want(key)
			s.wantToRevise(me, id, true)
		},
		decide: func(s *state, me actor) (none, []event, error) {
			p, err := s.ownPost(me, id)
			switch upload, found := s.Uploads.Get(key); {
			case err != nil:
			case !found || upload.State == store.UploadText && upload.Size != int64(len(content)):
				err = model.Invalid(model.ReasonNoUpload, "objectKey", "nothing was uploaded under this objectKey in the last day")
			case upload.Owner != me.Num:
				err = model.Invalid(model.ReasonNotOwner, "objectKey", "objectKey names someone else's upload")
			case upload.Post != id:
				err = model.Invalid(model.ReasonNoUpload, "objectKey", "objectKey names an upload for another post")
			case upload.State != store.UploadText:
				err = model.Invalid(model.ReasonNoUpload, "objectKey", "objectKey names an image, not a body")
			case upload.Size != size:
				err = model.Invalid(model.ReasonUploadMismatch, "size", "size does not match the upload")
			case !strings.EqualFold(upload.SHA256, sha):
				err = model.Invalid(model.ReasonUploadMismatch, "sha256", "sha256 does not match the upload")
			case upload.SHA256 != strings.Trim(etag, `"`):
				err = model.Invalid(model.ReasonUploadMismatch, "etag", "etag does not match the upload")
			default:
				events, err := s.revise(p, p, body)
				return none{}, events, err
			}
			return none{}, nil, err
		},
	})
}

// uploadEvent is an upload's row that is added (before is zero), changed or removed (after is zero).
type uploadEvent struct {
	before, after store.Upload
	// content is that of a new text.
	content string
}

func (e uploadEvent) derive(s *state) {
	upload := ifElse(e.after.State == 0, e.before, e.after)
	if e.after.State == 0 {
		s.Uploads.Delete(upload.Key)
	} else {
		s.Uploads.Put(upload.Key, upload)
	}
	if e.after.State == store.UploadText && e.before.State == 0 {
		s.StagedTexts.Put(upload.Key, e.content)
	} else if e.before.State == store.UploadText && e.after.State == 0 {
		s.StagedTexts.Delete(upload.Key)
	}
	s.addTotals(upload.Owner, uploadTotals(e.after).Minus(uploadTotals(e.before)))
	served := func(u store.Upload) model.Upload {
		return ifElse(u.State == store.UploadImage, u.Upload, model.Upload{})
	}
	if served(e.before) != served(e.after) {
		s.Emit(model.UploadChanged(upload.Key))
	}
}

// uploadTotals is what an upload adds to its owner's totals.
func uploadTotals(upload store.Upload) (t model.Totals) {
	if upload.State != 0 && upload.State != store.UploadDiscarded {
		t.UploadBytes = max(upload.Size, model.MinUploadCharge)
	}
	return t
}

// discard stops serving an upload. An image's row stays until its blob is deleted.
func discard(upload store.Upload) uploadEvent {
	if upload.State == store.UploadText {
		return uploadEvent{before: upload}
	}
	after := upload
	// A pending image keeps its time, since its blob may yet arrive.
	after.State = store.UploadDiscarded
	if upload.State == store.UploadImage {
		after.Due = 0
	}
	return uploadEvent{before: upload, after: after}
}

// discardUploads stops at a megabyte of staged text too.
func discardUploads(uploads []store.Upload) *command {
	uploads = upToChunkBytes(uploads, func(u store.Upload) int64 { return ifElse(u.State == store.UploadText, u.Size, 0) })
	return forEach(uploads, func(s *state, u store.Upload) { s.Uploads.Want(u.Key) }, func(s *state, u store.Upload) []event {
		current, found := s.Uploads.Get(u.Key)
		return eventIf(found, discard(current))
	})
}
