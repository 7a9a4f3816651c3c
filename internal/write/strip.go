package write

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"time"

	"github.com/tierfeed/tierfeed/internal/blob"
	"github.com/tierfeed/tierfeed/internal/store"
)

// An image that was imported, or stored by an earlier release, is served through a filter until its row
// says that it is stripped. The blob is replaced first, and stripping it again changes nothing, so
// a job that is killed at any point leaves only work that is safe to repeat.

const (
	// stripTimeout bounds the reading and writing of one image.
	stripTimeout = 2 * time.Minute
	// maxStripFailures in a row are taken for an outage. Fewer must not hold up the images after them.
	maxStripFailures = 10
)

var errDamaged = errors.New("the image is damaged, so it is kept as it is and only what can be read of it is served")

// StripImagesNow rewrites without their metadata the stored images that may have any. It leaves for
// the next time those that are missing, as an import's are until their files have been copied.
func (w *Writer) StripImagesNow(ctx context.Context) error {
	if w.blobs == nil {
		return nil
	}
	var failed error
	for after, failures := "", 0; ; {
		images, err := w.store.UnstrippedImages(ctx, after, chunkRecords)
		if err != nil || len(images) == 0 {
			return errors.Join(failed, err)
		}
		var stripped []store.Upload
		for _, image := range images {
			after = image.Key
			switch err := w.stripImage(ctx, &image); {
			case err == nil:
				stripped, failures = append(stripped, image), 0
			case errors.Is(err, fs.ErrNotExist):
			case errors.Is(err, errDamaged):
				w.logger.Warn(err.Error(), "key", image.Key)
			default:
				failed = err
				if failures++; failures == maxStripFailures || errors.Is(err, blob.ErrNotOwner) {
					return errors.Join(failed, w.markStripped(ctx, stripped))
				}
			}
		}
		if err := w.markStripped(ctx, stripped); err != nil {
			return err
		}
	}
}

// stripImage rewrites a blob if need be, and describes the result in image.
func (w *Writer) stripImage(ctx context.Context, image *store.Upload) error {
	ctx, cancel := context.WithTimeout(ctx, stripTimeout)
	defer cancel()
	w.rewriting.Lock()
	defer w.rewriting.Unlock()
	salvaged, err := blob.Salvage(ctx, w.blobs, image.Key)
	if err != nil {
		return err
	}
	defer salvaged.Close()
	if !salvaged.Whole {
		return errDamaged
	}
	image.Size, image.SHA256 = salvaged.Size, salvaged.SHA256
	if !salvaged.Changed {
		return nil
	}
	return w.blobs.Replace(ctx, image.Key, io.NewSectionReader(salvaged, 0, salvaged.Size), image.ContentType)
}

func (w *Writer) markStripped(ctx context.Context, images []store.Upload) error {
	if len(images) == 0 {
		return nil
	}
	return w.runChunk(ctx, forEach(images, func(s *state, image store.Upload) { s.Uploads.Want(image.Key) }, func(s *state, image store.Upload) []event {
		before, found := s.Uploads.Get(image.Key)
		after := before
		after.Size, after.SHA256, after.Stripped = image.Size, image.SHA256, true
		if !found {
			// Another node swept the image meanwhile, and the new blob may have come after. This row has it swept again.
			after = discard(image).after
		}
		return []event{uploadEvent{before: before, after: after}}
	}))
}
