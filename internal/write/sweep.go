package write

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/tierfeed/tierfeed/internal/change"
	"github.com/tierfeed/tierfeed/internal/post"
	"github.com/tierfeed/tierfeed/internal/store"
)

// blobRetry is how long a blob that can't be deleted is left alone, so that it blocks no others.
const blobRetry = 10 * time.Minute

// SweepNow deletes the idempotency keys that have expired, and the uploads that nothing has named
// for a day or whose post or owner is gone.
func (w *Writer) SweepNow(ctx context.Context) error {
	return errors.Join(w.sweepUploads(ctx), w.sweepReceipts(ctx))
}

func (w *Writer) sweepReceipts(ctx context.Context) error {
	for {
		if expired, err := w.store.AnyReceiptExpired(ctx, w.now().UnixMicro()); err != nil || !expired {
			return err
		}
		if err := w.doChunk(ctx, func(u *unit) error {
			_, err := u.tx.DeleteExpiredReceipts(u.ctx, u.after(0), chunkRows)
			return err
		}); err != nil {
			return err
		}
	}
}

func (w *Writer) sweepUploads(ctx context.Context) error {
	for {
		due, err := w.store.DueUploads(ctx, w.now().UnixMicro(), chunkRecords)
		if err != nil || len(due) == 0 {
			return err
		}
		keep, err := w.review(ctx, due)
		if err != nil {
			return err
		}
		if err := w.doChunk(ctx, func(u *unit) error { return u.settle(due, keep) }); err != nil {
			return err
		}
	}
}

// review does the slow part of the sweep, outside the lock. It deletes the blobs of discarded uploads,
// and returns when next to look at each upload that is to stay.
func (w *Writer) review(ctx context.Context, due []store.Upload) (keep map[string]int64, err error) {
	keep = map[string]int64{}
	strays := map[int64][]string{}
	for _, upload := range due {
		switch upload.State {
		case store.UploadDiscarded:
			if err := w.deleteBlob(ctx, upload.Key); err != nil {
				w.logger.Warn("an unused image could not be deleted yet", "key", upload.Key, "error", err)
				keep[upload.Key] = w.now().Add(blobRetry).UnixMicro()
			}
		case store.UploadImage:
			names, err := w.namesAtHome(ctx, upload)
			if err != nil {
				return nil, err
			}
			if mentions(names, upload.Key) {
				keep[upload.Key] = store.NeverDue // Editing its post or profile makes it due again.
			} else {
				strays[upload.Owner] = append(strays[upload.Owner], upload.Key)
			}
		}
	}
	for owner, keys := range strays {
		err := w.eachNameBy(ctx, owner, func(names []string) {
			for _, key := range keys {
				if mentions(names, key) {
					keep[key] = w.now().Add(uploadGrace).UnixMicro()
				}
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return keep, nil
}

func (w *Writer) deleteBlob(ctx context.Context, key string) error {
	if w.blobs == nil {
		return errNoBlobs
	}
	return w.blobs.Delete(ctx, key)
}

func mentions(texts []string, key string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, key) })
}

// namesAtHome returns the texts that could name an image, of the post or profile that it was uploaded for.
func (w *Writer) namesAtHome(ctx context.Context, upload store.Upload) ([]string, error) {
	if upload.Post == 0 {
		return w.namesInProfile(ctx, upload.Owner)
	}
	return w.namesInPosts(ctx, []int64{upload.Post})
}

// eachNameBy visits the texts that could name an image, of a user's profile and all their posts.
// Other people's don't count, or they could keep a user's quota full.
func (w *Writer) eachNameBy(ctx context.Context, user int64, visit func([]string)) error {
	names, err := w.namesInProfile(ctx, user)
	if err != nil {
		return err
	}
	visit(names)
	// Drafts come first, since a post only ever moves from there to the other list.
	for _, list := range []post.List{post.DraftList(user), post.AuthorList(user)} {
		for next := (store.Range{List: list, Limit: chunkRecords}); ; {
			pages, err := w.store.Entries(ctx, []store.Range{next})
			if err != nil {
				return err
			}
			page := pages[0]
			if len(page) == 0 {
				break
			}
			if names, err = w.namesInPosts(ctx, idsOf(page)); err != nil {
				return err
			}
			visit(names)
			next.After = &page[len(page)-1]
		}
	}
	return nil
}

func (w *Writer) namesInProfile(ctx context.Context, user int64) ([]string, error) {
	profiles, err := w.store.Profiles(ctx, []int64{user})
	return []string{profiles[user].Avatar}, err
}

func (w *Writer) namesInPosts(ctx context.Context, ids []int64) (names []string, err error) {
	posts, err := w.store.Posts(ctx, ids)
	if err != nil {
		return nil, err
	}
	bodies, err := w.store.Bodies(ctx, ids)
	for id, p := range posts {
		names = append(append(names, p.Images...), bodies[id].Content)
	}
	return names, err
}

// settle acts on a review, for the uploads that have not changed since it began.
func (u *unit) settle(reviewed []store.Upload, keep map[string]int64) error {
	for _, upload := range reviewed {
		current, _, err := u.upload(upload.Key)
		due, kept := keep[upload.Key]
		switch {
		case err != nil || current != upload:
		case kept:
			upload.Due = due
			err = u.tx.UpdateUpload(u.ctx, upload)
		case upload.State == store.UploadDiscarded:
			err = u.tx.DeleteUploads(u.ctx, upload.Key)
		default:
			err = u.discard([]store.Upload{upload})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// discard stops serving uploads. An image's row stays until its blob is deleted.
func (u *unit) discard(uploads []store.Upload) error {
	var texts []string
	for _, upload := range uploads {
		if upload.State == store.UploadText {
			texts = append(texts, upload.Key)
			continue
		}
		// A pending image keeps its time, since its blob may yet arrive.
		if upload.State == store.UploadImage {
			upload.Due = 0
			u.tx.Emit(change.Upload(upload.Key))
		}
		upload.State = store.UploadDiscarded
		if err := u.tx.UpdateUpload(u.ctx, upload); err != nil {
			return err
		}
	}
	return u.tx.DeleteUploads(u.ctx, texts...)
}
