// Package blob keeps images, in a folder or in an S3 bucket.
package blob

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"

	"github.com/tierfeed/tierfeed/internal/model"
)

// DefaultFolder is where images go inside the data folder.
const DefaultFolder = "images"

// marker is a name that exists in a store, so that a missing image can be told from a missing store.
const marker = ".tierfeed"

// Store holds objects under keys that satisfy [model.ValidUploadKey].
type Store interface {
	// Put streams r into the object, which is durable on return. If r fails, its error is
	// returned and nothing is stored.
	Put(ctx context.Context, key string, r io.Reader, contentType string) error
	// Open fails with [io/fs.ErrNotExist] if there is no such object.
	Open(ctx context.Context, key string) (Object, error)
	// Replace is Put for a key that is in use. A reader gets all of the old object or all of the new.
	Replace(ctx context.Context, key string, r io.Reader, contentType string) error
	// Delete succeeds if there is no such object.
	Delete(ctx context.Context, key string) error
}

// Object is an open object.
type Object struct {
	io.ReadCloser
	Size int64
}

// Options are for a store that a site already uses.
type Options struct {
	// HasImages says that the site has stored images, so an empty folder is not the one that it means.
	HasImages bool
	// Logger, if set, is told when the store can't be used at first.
	Logger *slog.Logger

	// adjustTransport lets tests decide where connections go.
	adjustTransport func(*http.Transport)
}

func (o Options) warn(cause error) {
	if o.Logger != nil {
		o.Logger.Error("images get 503 until their store can be used", "error", cause)
	}
}

// Open opens a folder, which it makes if need be, or a bucket:
//
//	s3://[key:secret@]bucket[/prefix][?endpoint=http://host:port/path&region=name&addressing=virtual|path]
//
// It fails only for a mistake in the settings. A store that is out of reach opens, and its calls
// fail until it is back.
func Open(ctx context.Context, location string, options Options) (Store, error) {
	switch {
	case strings.HasPrefix(location, "s3://"):
		return openBucket(ctx, location, options)
	case location == "" || strings.Contains(location, "://"):
		// The location is not quoted, since it may hold a password.
		return nil, errors.New("--blobs must be a folder or s3://BUCKET; name a server other than Amazon's with ?endpoint=https://HOST")
	default:
		return openFolder(location, options)
	}
}

func checkKey(key string) error {
	if !model.ValidUploadKey(key) && key != ownerKey {
		return fmt.Errorf("%q is not an object key", key)
	}
	return nil
}
