package blob

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/signer"

	"github.com/tierfeed/tierfeed/internal/disk"
)

const (
	// The client's own ten attempts, of up to a minute each, would hold a request far too long.
	bucketAttempts = 3
	bucketTimeout  = 10 * time.Second
	// startTimeout is how long an outage delays a node's start.
	startTimeout = 3 * time.Second
)

// bucket keeps objects in an S3-compatible store. It needs no rights on the bucket itself.
type bucket struct {
	// client is the one that sends each request at once, and as it is given.
	client       minio.Core
	name, prefix string
}

func openBucket(ctx context.Context, location string, options Options) (Store, error) {
	b, err := newBucket(location, options.adjustTransport)
	if err != nil {
		return nil, fmt.Errorf("--blobs: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	err = b.checkAccess(ctx)
	switch answer := minio.ToErrorResponse(err); {
	case errors.Is(err, errNoCredentials):
		return nil, fmt.Errorf("--blobs: %w", err)
	case answer.Code == minio.NoSuchBucket:
		return nil, fmt.Errorf("--blobs: there is no bucket %q at %s; create it first", b.name, b.client.EndpointURL())
	case isMisconfigured(answer):
		return nil, fmt.Errorf("--blobs: can't use the bucket %q at %s; check the endpoint, region and credentials: %w", b.name, b.client.EndpointURL(), err)
	case err != nil:
		options.warn(fmt.Errorf("the bucket %q at %s: %w", b.name, b.client.EndpointURL(), err))
	}
	return b, nil
}

// isMisconfigured reports whether a refusal will last until the node's own settings change.
func isMisconfigured(answer minio.ErrorResponse) bool {
	passing := []string{minio.AccessDenied, "ExpiredToken", "RequestTimeTooSkewed", "RequestTimeout"}
	return answer.StatusCode >= http.StatusMovedPermanently && answer.StatusCode <= http.StatusNotFound && !slices.Contains(passing, answer.Code)
}

func newBucket(location string, adjust func(*http.Transport)) (*bucket, error) {
	at, err := parseBucketAddress(location)
	if err != nil {
		return nil, err
	}
	secure := at.endpoint.Scheme == "https"
	transport, err := minio.DefaultTransport(secure)
	if err != nil {
		return nil, err
	}
	transport.ResponseHeaderTimeout = bucketTimeout
	if adjust != nil {
		adjust(transport)
	}
	keys, err := findCredentials(at.user, transport)
	if err != nil {
		return nil, err
	}
	options := &minio.Options{Creds: keys, Secure: secure, Region: at.region, BucketLookup: at.lookup, Transport: transport, MaxRetries: bucketAttempts}
	if at.endpoint.Path != "" {
		options.Transport = underPath{transport, at.endpoint.Path, at.region, keys}
	}
	client, err := minio.NewCore(at.endpoint.Host, options)
	if err != nil {
		return nil, err
	}
	return &bucket{client: *client, name: at.name, prefix: at.prefix}, nil
}

// underPath moves requests under an endpoint's path, which the client has no setting for, and signs them again.
type underPath struct {
	next         http.RoundTripper
	path, region string
	keys         *credentials.Credentials
}

func (u underPath) RoundTrip(request *http.Request) (*http.Response, error) {
	keys, err := u.keys.GetWithContext(nil)
	if err != nil {
		return nil, err
	}
	moved := request.Clone(request.Context())
	moved.URL.Path, moved.URL.RawPath = u.path+moved.URL.Path, ""
	return u.next.RoundTrip(signer.SignV4(*moved, keys.AccessKeyID, keys.SecretAccessKey, keys.SessionToken, u.region))
}

// checkAccess returns nil if objects may be read. Amazon refuses to say that one is missing unless the
// caller may list the bucket, so after a refusal it asks for the marker, which it makes if need be.
func (b *bucket) checkAccess(ctx context.Context) error {
	read := func() error {
		body, err := b.get(ctx, marker)
		if err == nil {
			return body.Close()
		}
		return err
	}
	err := read()
	if minio.ToErrorResponse(err).Code == minio.AccessDenied {
		if err = b.put(ctx, marker, strings.NewReader("tierfeed\n"), "text/plain"); err == nil {
			err = read()
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (b *bucket) Put(ctx context.Context, key string, r io.Reader, contentType string) error {
	if err := checkKey(key); err != nil {
		return err
	}
	return bucketError("storing", key, b.put(ctx, key, r, contentType))
}

// put goes through a file, to send one plain request with its size and digest. A multipart upload would
// be left behind by a crash, and not every service takes a body in signed chunks.
func (b *bucket) put(ctx context.Context, key string, r io.Reader, contentType string) error {
	spool, err := disk.NewScratch()
	if err != nil {
		return err
	}
	defer spool.Close()
	hash := sha256.New()
	size, err := io.Copy(io.MultiWriter(spool, hash), r)
	if err != nil {
		return err
	}
	_, err = b.client.PutObject(ctx, b.name, path.Join(b.prefix, key), io.NewSectionReader(spool, 0, size), size, "", hex.EncodeToString(hash.Sum(nil)),
		minio.PutObjectOptions{ContentType: contentType, DisableContentSha256: true}) // That is, the digests of chunks.
	return err
}

func (b *bucket) Replace(ctx context.Context, key string, r io.Reader, contentType string) error {
	return b.Put(ctx, key, r, contentType)
}

func (b *bucket) Open(ctx context.Context, key string) (Object, error) {
	if err := checkKey(key); err != nil {
		return Object{}, errors.Join(err, fs.ErrNotExist)
	}
	body, err := b.get(ctx, key)
	if minio.ToErrorResponse(err).Code == minio.AccessDenied && b.checkAccess(ctx) == nil {
		// Once more, in case the right to read has only just been given.
		if body, err = b.get(ctx, key); minio.ToErrorResponse(err).Code == minio.AccessDenied {
			err = fs.ErrNotExist
		}
	}
	return body, bucketError("reading", key, err)
}

func (b *bucket) get(ctx context.Context, key string) (Object, error) {
	body, info, _, err := b.client.GetObject(ctx, b.name, path.Join(b.prefix, key), minio.GetObjectOptions{})
	if minio.ToErrorResponse(err).Code == minio.NoSuchKey {
		err = fs.ErrNotExist
	}
	return Object{body, info.Size}, err
}

func (b *bucket) Delete(ctx context.Context, key string) error {
	if err := checkKey(key); err != nil {
		return err
	}
	return bucketError("deleting", key, b.client.RemoveObject(ctx, b.name, path.Join(b.prefix, key), minio.RemoveObjectOptions{}))
}

func bucketError(action, key string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("S3: %s %s: %w", action, key, err)
}
