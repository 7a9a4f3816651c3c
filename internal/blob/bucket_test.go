package blob

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/minio/minio-go/v7"

	"github.com/tierfeed/tierfeed/test/testenv"
)

// TestMain keeps every test from the credentials and the metadata service of the machine that runs it.
func TestMain(m *testing.M) {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "AWS_") {
			_ = os.Unsetenv(name)
		}
	}
	nowhere := filepath.Join(os.TempDir(), rand.Text())
	for name, value := range map[string]string{"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": nowhere, "AWS_SHARED_CREDENTIALS_FILE": nowhere} {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

// loopbackOnly takes names under the tests' virtual domain for this machine, and refuses all others.
func loopbackOnly(transport *http.Transport) {
	transport.Proxy = nil
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		host, port, _ := net.SplitHostPort(address)
		if host != "127.0.0.1" && !strings.HasSuffix(host, testenv.S3Domain) {
			return nil, fmt.Errorf("a test must not reach %s", address)
		}
		return new(net.Dialer).DialContext(ctx, network, "127.0.0.1:"+port)
	}
}

// ownServer starts S3, and makes it the default endpoint.
func ownServer(t *testing.T) *testenv.S3 {
	server := testenv.NewS3(t)
	t.Setenv("AWS_ENDPOINT_URL_S3", server.Endpoint())
	return server
}

// inFront starts a proxy that gives a server another service's habits. refuse returns the status and
// code of an error, or 0. It sees a request, and then again with the server's status.
func inFront(t *testing.T, server *testenv.S3, refuse func(r *http.Request, status int) (int, string)) (endpoint string) {
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: server.Addr()})
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer := httptest.NewRecorder()
		status, code := refuse(r, 0)
		if status == 0 {
			proxy.ServeHTTP(answer, r)
			status, code = refuse(r, answer.Code)
		}
		if status != 0 {
			w.WriteHeader(status)
			fmt.Fprintf(w, "<Error><Code>%s</Code></Error>", code)
			return
		}
		for name, values := range answer.Header() {
			w.Header()[name] = values
		}
		w.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(w)
	}))
	t.Cleanup(front.Close)
	return front.URL
}

func withKeys(server *testenv.S3, rest string) string {
	return "s3://" + server.AccessKey + ":" + server.SecretKey + "@" + rest
}

// roundTrip puts, reads and deletes an object.
func roundTrip(t *testing.T, store Store) {
	t.Helper()
	ctx, key := t.Context(), keyOf(1)
	if err := store.Put(ctx, key, strings.NewReader("pixels"), "image/png"); err != nil {
		t.Fatal(err)
	}
	object, err := store.Open(ctx, key)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := io.ReadAll(object); errors.Join(err, object.Close(), store.Delete(ctx, key)) != nil || string(got) != "pixels" {
		t.Fatalf("read %q: %v", got, err)
	}
	if _, err := store.Open(ctx, key); !errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("opening what was deleted: %v", err)
	}
}

func TestBucket(t *testing.T) {
	server := ownServer(t)
	client, err := server.Client()
	if err != nil {
		t.Fatal(err)
	}
	location := fmt.Sprintf("s3://%s:%s@%s/site/one/?endpoint=%s&region=%s", server.AccessKey, server.SecretKey, server.Bucket, server.Endpoint(), server.Region)
	testContract(t, mustOpen(t, location), func() (names []string) {
		for object := range client.ListObjects(t.Context(), server.Bucket, minio.ListObjectsOptions{Recursive: true}) {
			name, prefixed := strings.CutPrefix(object.Key, "site/one/")
			if !prefixed {
				t.Errorf("object %q is outside the prefix: %v", object.Key, object.Err)
			}
			names = append(names, name)
		}
		return names
	})
}

func TestBucketTakesAWSVariables(t *testing.T) {
	server := ownServer(t)
	t.Setenv("AWS_ACCESS_KEY_ID", server.AccessKey)
	t.Setenv("AWS_SECRET_ACCESS_KEY", server.SecretKey)
	if err := mustOpen(t, "s3://"+server.Bucket).Put(t.Context(), keyOf(1), noise(10), "image/png"); err != nil {
		t.Fatal(err)
	}
}

func TestBadLocationsSayWhyWithoutTheSecret(t *testing.T) {
	server := ownServer(t)
	const secret = "hunter2"
	good := "s3://" + server.AccessKey + ":" + server.SecretKey + "@"
	for location, want := range map[string]string{
		"s3://images":                              "AWS_ACCESS_KEY_ID",
		"s3://key:" + secret + "@images":           "check the endpoint, region and credentials",
		"s3://key:" + secret + "/x@images":         "%2F",
		"s3://key:/" + secret + "@images":          "%2F",
		"s3://key:1?" + secret + "@images":         "%2F",
		"s3://key:" + secret + "@images?regoin=eu": "endpoint, region and addressing",
		"ftp://key:" + secret + "@images":          "a folder or s3://",
		good + "images?endpoint=" + server.Addr():  "endpoint must be",
		good + "images?addressing=dns":             "virtual or path",
		good + "missing":                           `no bucket "missing"`,
	} {
		_, err := Open(t.Context(), location, Options{adjustTransport: loopbackOnly})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), secret) || strings.Contains(err.Error(), server.SecretKey) {
			t.Errorf("%s: got %v, want %q", location, err, want)
		}
	}
}

func TestAnOutageDoesNotStopTheStart(t *testing.T) {
	server := ownServer(t)
	var down atomic.Bool
	down.Store(true)
	endpoint := inFront(t, server, func(*http.Request, int) (int, string) {
		if down.Load() {
			return http.StatusServiceUnavailable, "ServiceUnavailable"
		}
		return 0, ""
	})
	var log bytes.Buffer
	options := Options{Logger: slog.New(slog.NewTextHandler(&log, nil)), adjustTransport: loopbackOnly}
	store, err := Open(t.Context(), withKeys(server, "images?endpoint="+endpoint), options)
	if err != nil || !strings.Contains(log.String(), "503") {
		t.Fatalf("got %v, and the log %q", err, &log)
	}
	if _, err := store.Open(t.Context(), keyOf(1)); err == nil || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("in the outage, Open gave %v", err)
	}
	down.Store(false)
	roundTrip(t, store)
}

// Without s3:ListBucket, Amazon refuses requests about the bucket, and answers 403 for a missing object.
func TestAPolicyNeedsNoRightsOnTheBucketItself(t *testing.T) {
	server := ownServer(t)
	var mayNotRead atomic.Bool
	endpoint := inFront(t, server, func(r *http.Request, status int) (int, string) {
		if strings.Trim(r.URL.Path, "/") == server.Bucket || status == http.StatusNotFound || mayNotRead.Load() && r.Method != http.MethodPut {
			return http.StatusForbidden, "AccessDenied"
		}
		return 0, ""
	})
	store := mustOpen(t, withKeys(server, "images/site?endpoint="+endpoint))
	roundTrip(t, store)
	mayNotRead.Store(true)
	if _, err := store.Open(t.Context(), keyOf(1)); err == nil || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("with no right to read, Open gave %v", err)
	}
}

func TestAnUploadIsSignedWholeAndNotInChunks(t *testing.T) {
	server := ownServer(t)
	endpoint := inFront(t, server, func(r *http.Request, _ int) (int, string) {
		if r.Method == http.MethodPut && (len(r.Header.Get("X-Amz-Content-Sha256")) != 64 || r.Header.Get("Content-Encoding") != "") {
			return http.StatusBadRequest, "InvalidArgument"
		}
		return 0, ""
	})
	roundTrip(t, mustOpen(t, withKeys(server, "images?endpoint="+endpoint)))
}

func TestVirtualHostAddressing(t *testing.T) {
	server := ownServer(t)
	endpoint := inFront(t, server, func(r *http.Request, _ int) (int, string) {
		if !strings.HasPrefix(r.Host, server.Bucket+".") {
			return http.StatusForbidden, "PathStyleDomainForbidden"
		}
		return 0, ""
	})
	endpoint = strings.Replace(endpoint, "127.0.0.1", testenv.S3Domain, 1)
	roundTrip(t, mustOpen(t, withKeys(server, "images?addressing=virtual&endpoint="+endpoint)))

	// Parsing sends nothing.
	at, err := parseBucketAddress("s3://images-125?endpoint=https://cos.ap-shanghai.myqcloud.com")
	if err != nil || at.lookup != minio.BucketLookupDNS {
		t.Errorf("Tencent COS, which takes nothing else, gets %v: %v", at.lookup, err)
	}
}

// The server takes the endpoint's path for its bucket, so it checks that the signature covers that path.
func TestAnEndpointWithAPath(t *testing.T) {
	server := ownServer(t)
	store := mustOpen(t, withKeys(server, "inner/site?endpoint="+server.Endpoint()+"/images/v1/s3/"))
	roundTrip(t, store)
	client, err := server.Client()
	if err = errors.Join(err, store.Put(t.Context(), keyOf(2), noise(10), "image/png")); err != nil {
		t.Fatal(err)
	}
	if _, err := client.StatObject(t.Context(), server.Bucket, "v1/s3/inner/site/"+keyOf(2), minio.StatObjectOptions{}); err != nil {
		t.Error(err)
	}
}
