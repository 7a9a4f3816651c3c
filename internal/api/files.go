package api

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"strconv"

	"github.com/tierfeed/tierfeed/internal/blob"
	"github.com/tierfeed/tierfeed/internal/httpd"
	"github.com/tierfeed/tierfeed/internal/model"
)

func (s *Server) content(x *exchange) error {
	id, err := x.pathID()
	if err != nil {
		return err
	}
	// A revision that can't be read counts as absent.
	revision, _ := strconv.ParseInt(x.query(model.RevisionParameter), 10, 64)
	content, restricted, err := x.read.Body(id, revision, x.query(model.GrantParameter))
	if err != nil {
		return err
	}
	x.setInert()
	return s.sendRead(x, x.read.Source(), textType, httpd.Bytes(content), restricted)
}

// image is revalidated on every use, so that hiding its post stops it in caches too.
func (s *Server) image(x *exchange) error {
	if s.Blobs == nil {
		return model.ErrNoImage
	}
	image, restricted, err := x.read.Image(x.param, x.query(model.ImageParameter))
	if err != nil {
		return err
	}
	x.setInert()
	etag := image.SHA256
	if !image.Stripped {
		// A cache that holds the image with its metadata must not be told that its copy is good.
		etag += "-stripped"
	}
	if s.revalidate(x, x.read.Source(), `"`+etag+`"`, restricted) {
		return nil
	}

	ctx, cancel := context.WithTimeout(s.ctx, httpd.TransferTimeout)
	file, size, err := s.openImage(ctx, image)
	if err != nil {
		cancel()
		if errors.Is(err, fs.ErrNotExist) {
			if s.faultLog.Allow() {
				s.Logger.Warn("an image is missing from its store", "key", image.Key)
			}
			return model.ErrNoImage
		}
		return err
	}
	x.http.SetContentType(image.ContentType)
	x.SendStream(file, int(size), func() { _ = file.Close(); cancel() })
	return nil
}

// openImage strips an image on its way out, if it isn't yet stored so.
func (s *Server) openImage(ctx context.Context, image model.Upload) (file io.ReadCloser, size int64, err error) {
	if image.Stripped {
		object, err := s.Blobs.Open(ctx, image.Key)
		if err != nil || object.Size == image.Size {
			return object.ReadCloser, object.Size, model.Outage(model.ReasonImageStoreUnavailable, err)
		}
		// The store was restored from a copy that was made before the image was stripped.
		_ = object.Close()
	}
	salvaged, err := blob.Salvage(ctx, s.Blobs, image.Key)
	if err == nil && salvaged.Size == 0 {
		_ = salvaged.Close()
		err = model.ErrNoImage // The file is in no format that we can strip.
	}
	return salvaged, salvaged.Size, err
}

// setInert keeps a browser from running what a user uploaded.
func (x *exchange) setInert() {
	x.setHeader("X-Content-Type-Options", "nosniff")
	x.setHeader("Content-Security-Policy", "sandbox")
}
