package blob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/tierfeed/tierfeed/internal/disk"
)

const (
	amazonEndpoint = "https://s3.amazonaws.com"
	// The client's own ten attempts, of up to a minute each, would hold a request far too long.
	bucketAttempts = 3
	bucketPatience = 10 * time.Second
)

// bucket keeps objects in an S3-compatible store.
type bucket struct {
	client       *minio.Client
	name, prefix string
}

func openBucket(ctx context.Context, location string) (Store, error) {
	b, err := parseBucket(location)
	if err != nil {
		return nil, fmt.Errorf("--blobs: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, bucketPatience)
	defer cancel()
	switch exists, err := b.client.BucketExists(ctx, b.name); {
	case err != nil:
		return nil, fmt.Errorf("--blobs: can't reach the bucket %q at %s; check the endpoint, region and credentials: %w", b.name, b.client.EndpointURL(), err)
	case !exists:
		return nil, fmt.Errorf("--blobs: there is no bucket %q at %s; create it first", b.name, b.client.EndpointURL())
	}
	return b, nil
}

// parseBucket quotes no part of the location in its errors: an unescaped secret may be in any of them.
func parseBucket(location string) (*bucket, error) {
	address, err := url.Parse(location)
	if err != nil || address.Host == "" || address.Port() != "" || strings.Contains(address.Path+address.RawQuery+address.Fragment, "@") {
		return nil, errors.New("the form is s3://[KEY:SECRET@]BUCKET[/PREFIX][?endpoint=URL&region=NAME], with / in a secret written as %2F")
	}
	query, err := url.ParseQuery(address.RawQuery)
	region := cmp.Or(query.Get("region"), os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"))
	server := cmp.Or(query.Get("endpoint"), os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), amazonEndpoint)
	query.Del("region")
	query.Del("endpoint")
	if err != nil || len(query) > 0 {
		return nil, errors.New("the only options of an s3:// address are endpoint and region")
	}
	endpoint, err := url.Parse(server)
	if err != nil || (endpoint.Scheme != "http" && endpoint.Scheme != "https") || endpoint.Host == "" || strings.Trim(endpoint.Path, "/") != "" {
		return nil, errors.New("endpoint must be http://HOST[:PORT] or https://HOST[:PORT]")
	}
	keys, err := bucketKeys(address.User)
	if err != nil {
		return nil, err
	}
	secure := endpoint.Scheme == "https"
	transport, err := minio.DefaultTransport(secure)
	if err != nil {
		return nil, err
	}
	transport.ResponseHeaderTimeout = bucketPatience
	client, err := minio.New(endpoint.Host, &minio.Options{
		Creds: keys, Secure: secure, Region: region, Transport: transport, MaxRetries: bucketAttempts,
	})
	if err != nil {
		return nil, err
	}
	return &bucket{client: client, name: address.Host, prefix: strings.Trim(address.Path, "/")}, nil
}

func bucketKeys(user *url.Userinfo) (*credentials.Credentials, error) {
	key, secret, session := os.Getenv("AWS_ACCESS_KEY_ID"), os.Getenv("AWS_SECRET_ACCESS_KEY"), os.Getenv("AWS_SESSION_TOKEN")
	if user != nil {
		key, session = user.Username(), ""
		secret, _ = user.Password()
	}
	if key == "" || secret == "" {
		return nil, errors.New("S3 needs credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or write s3://KEY:SECRET@BUCKET")
	}
	return credentials.NewStaticV4(key, secret, session), nil
}

// Put goes through a file. Given a stream of unknown size, the client holds a whole part in
// memory (5 MiB at the least) and starts a multipart upload, which a crash would leave behind.
func (b *bucket) Put(ctx context.Context, key string, r io.Reader, contentType string) error {
	if err := checkKey(key); err != nil {
		return err
	}
	spool, err := disk.NewScratch()
	if err != nil {
		return err
	}
	defer spool.Close()
	size, err := io.Copy(spool, r)
	if err != nil {
		return err
	}
	_, err = b.client.PutObject(ctx, b.name, path.Join(b.prefix, key), io.NewSectionReader(spool, 0, size), size,
		minio.PutObjectOptions{ContentType: contentType, DisableMultipart: true})
	return bucketError("storing", key, err)
}

func (b *bucket) Open(ctx context.Context, key string) (io.ReadCloser, error) {
	if err := checkKey(key); err != nil {
		return nil, errors.Join(err, fs.ErrNotExist)
	}
	// Core sends the request now, where Client would wait for the first read.
	body, _, _, err := minio.Core{Client: b.client}.GetObject(ctx, b.name, path.Join(b.prefix, key), minio.GetObjectOptions{})
	if minio.ToErrorResponse(err).Code == minio.NoSuchKey {
		err = fs.ErrNotExist
	}
	return body, bucketError("reading", key, err)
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
