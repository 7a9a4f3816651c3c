package write

import (
	"context"
	"time"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

// blobRetry is how long a blob that can't be deleted is left alone, so that it blocks no others.
const blobRetry = 10 * time.Minute

// eventLife is how long events are kept.
const eventLife = 7 * 24 * time.Hour

// SweepNow deletes the idempotency keys, closed reports and events that have expired, and the uploads that nothing
// has named for a day or whose post or owner is gone.
func (w *Writer) SweepNow(ctx context.Context) error {
	db := w.store
	expired := func(s *state, r store.Receipt) bool { return r.Expires <= s.now.UnixMicro() }
	sweeps := []removal{
		func() (*command, error) { return w.nextRenewals(ctx) },
		func() (*command, error) { return w.nextUploads(ctx) },
		removing(func() ([]store.ReceiptKey, error) { return db.ExpiredReceipts(ctx, w.now().UnixMicro(), chunkRows) }, removeReceipts(expired)),
		removing(func() ([]model.Report, error) {
			return db.ReportsClosedBy(ctx, w.now().Add(-model.ReportLife).UnixMicro(), chunkRecords)
		}, removeReports),
		func() (*command, error) {
			seq, err := db.OldEvents(ctx, w.now().Add(-eventLife).UnixMicro(), chunkRows)
			return ifElse(seq != 0, change(func(s *state) { s.DeleteEvents(seq) }), nil), err
		},
	}
	// A chunk of each in turn, so that one which never ends holds up no other.
	for busy := true; busy; {
		busy = false
		for _, next := range sweeps {
			finished, err := w.removeChunk(ctx, next)
			busy = busy || !finished
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// renewalSlack spares an owner's images another renewal after each of a run of writes.
const renewalSlack = time.Hour

// nextRenewals returns the command for a chunk of the work that [state.renewImages] left to this job, or nil.
func (w *Writer) nextRenewals(ctx context.Context) (*command, error) {
	renewals, err := w.store.Renewals(ctx, chunkRows)
	if err != nil || len(renewals) == 0 {
		return nil, err
	}
	for i, renewal := range renewals {
		keys, err := w.store.UnrenewedImages(ctx, renewal, chunkRows)
		if err != nil {
			return nil, err
		}
		if len(keys) == 0 {
			continue
		}
		if i == 0 {
			return renew(keys, renewal.Due+renewalSlack.Microseconds()), nil
		}
		renewals = renewals[:i]
		break
	}
	return forEach(renewals, func(s *state, r store.Renewal) { s.Renewals.Want(r.Owner) }, func(s *state, r store.Renewal) []event {
		due, _ := s.Renewals.Get(r.Owner)
		return eventIf(due == r.Due, rowEvent(func(s *state) { s.Renewals.Delete(r.Owner) }))
	}), nil
}

func renew(keys []string, due int64) *command {
	return forEach(keys, func(s *state, key string) { s.Uploads.Want(key) }, func(s *state, key string) []event {
		before, _ := s.Uploads.Get(key)
		after := before
		after.Due = due
		return eventIf(before.State == store.UploadImage, uploadEvent{before: before, after: after})
	})
}

func (w *Writer) nextUploads(ctx context.Context) (*command, error) {
	due, err := w.store.DueUploads(ctx, w.now().UnixMicro(), chunkRecords)
	if err != nil || len(due) == 0 {
		return nil, err
	}
	keep, err := w.review(ctx, due)
	return applyReview(due, keep), err
}

// review does the slow part of the sweep, outside the lock. It deletes the blobs of discarded uploads,
// and returns when next to look at each upload that is to stay.
func (w *Writer) review(ctx context.Context, due []store.Upload) (keep map[string]int64, err error) {
	keep = map[string]int64{}
	images := map[int64][]store.Upload{}
	for _, upload := range due {
		switch upload.State {
		case store.UploadDiscarded:
			if err := w.deleteBlob(ctx, upload.Key); err != nil {
				w.logger.Warn("an unused image could not be deleted yet", "key", upload.Key, "error", err)
				keep[upload.Key] = w.now().Add(blobRetry).UnixMicro()
			}
		case store.UploadImage:
			images[upload.Owner] = append(images[upload.Owner], upload)
		}
	}
	for _, owned := range images {
		unused, err := w.unusedImages(ctx, owned)
		if err != nil {
			return nil, err
		}
		for _, image := range owned {
			if !unused[image.Key] {
				keep[image.Key] = store.NeverDue // The write that takes a name away renews it.
			}
		}
	}
	return keep, nil
}

func (w *Writer) deleteBlob(ctx context.Context, key string) error {
	if w.blobs == nil {
		return errNoBlobs
	}
	w.rewriting.Lock()
	defer w.rewriting.Unlock()
	return w.blobs.Delete(ctx, key)
}

// applyReview keeps or discards the uploads as review decided, unless they have changed or been named since.
func applyReview(reviewed []store.Upload, keep map[string]int64) *command {
	return forEach(reviewed, func(s *state, upload store.Upload) {
		s.Uploads.Want(upload.Key)
		s.Renewals.Want(upload.Owner)
	}, func(s *state, upload store.Upload) []event {
		current, _ := s.Uploads.Get(upload.Key)
		_, renewing := s.Renewals.Get(upload.Owner)
		after := upload
		switch due, kept := keep[upload.Key]; {
		case current != upload:
			return nil
		case upload.State == store.UploadImage && (renewing || s.Renewed[store.OwnedKey{Key: upload.Key, Owner: upload.Owner}]):
			after.Due = s.graceEnd()
		case kept:
			after.Due = due
		case upload.State == store.UploadDiscarded:
			after = store.Upload{}
		default:
			return []event{discard(upload)}
		}
		return []event{uploadEvent{before: upload, after: after}}
	})
}

// unusedImages returns the keys of those of one owner's images that are not in use.
func (w *Writer) unusedImages(ctx context.Context, images []store.Upload) (map[string]bool, error) {
	owner, unused := images[0].Owner, map[string]bool{}
	for _, image := range images {
		unused[image.Key] = true
	}
	inUse := func(keys []string) {
		for _, key := range keys {
			delete(unused, key)
		}
	}
	search := func(ids []int64) error {
		posts, err := w.store.Posts(ctx, ids)
		if err != nil {
			return err
		}
		bodies, err := w.store.Bodies(ctx, ids)
		for id, p := range posts {
			inUse(p.UploadKeys(bodies[id].Content))
		}
		return err
	}

	// Nearly all are named by what they were uploaded for.
	profiles, err := w.store.Profiles(ctx, []int64{owner})
	if err != nil {
		return nil, err
	}
	inUse(profiles[owner].UploadKeys())
	if err := search(distinct(images, func(image store.Upload) int64 { return image.Post })); err != nil || len(unused) == 0 {
		return unused, err
	}
	// The rest take a search of all the owner's posts. Drafts come first, so that one which is published
	// meanwhile is not missed.
	for _, list := range []model.List{model.DraftList(owner), model.AuthorList(owner)} {
		for page, err := range w.pages(ctx, list, chunkRecords) {
			if err == nil {
				err = search(idsOf(page))
			}
			if err != nil || len(unused) == 0 {
				return unused, err
			}
		}
	}
	return unused, nil
}
