package webhook

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/tls"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/tierfeed/tierfeed/internal/events"
	"github.com/tierfeed/tierfeed/internal/model"
)

const (
	// deliveryTimeout and minKeyBytes are the least that standardwebhooks.com recommends.
	deliveryTimeout = 15 * time.Second
	minKeyBytes     = 24
	// maxAnswerBytes of an answer are read, so that its connection can be used again.
	maxAnswerBytes = 64 << 10
)

// Endpoint is an address that takes signed deliveries. The address may hold a secret, so it is in no
// error, log or table.
type Endpoint struct {
	address string
	// name stands for the address in the database, and label wherever people see it.
	name, label string
	key         []byte
	client      *http.Client
}

// ParseEndpoints reads --webhook and --webhook-secret.
func ParseEndpoints(addresses []string, secret string) ([]*Endpoint, error) {
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, "whsec_"))
	if len(addresses) > 0 && (err != nil || len(key) < minKeyBytes) {
		return nil, fmt.Errorf("--webhook needs --webhook-secret: at least %d bytes in base64, as from `echo whsec_$(openssl rand -base64 32)`", minKeyBytes)
	}
	var endpoints []*Endpoint
	origins := map[string]int{}
	for i, address := range addresses {
		parsed, err := url.Parse(address)
		// The host becomes a label in the metrics, which must be UTF-8.
		if err != nil || !model.IsWebURL(parsed) || parsed.Hostname() == "" || !utf8.ValidString(parsed.Host) {
			return nil, fmt.Errorf("--webhook number %d must be an http(s) address with any comma written as %%2C, such as https://app.example.com/hooks", i+1)
		}
		if first := slices.Index(addresses, address); first < i {
			return nil, fmt.Errorf("--webhook number %d repeats number %d", i+1, first+1)
		}
		label := parsed.Scheme + "://" + parsed.Host
		if origins[label]++; origins[label] > 1 {
			label = fmt.Sprintf("%s (%d)", label, origins[label])
		}
		endpoints = append(endpoints, &Endpoint{address: address, name: digest(address), label: label, key: key, client: newClient()})
	}
	return endpoints, nil
}

func newClient() *http.Client {
	return &http.Client{
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, IdleConnTimeout: time.Minute, MaxResponseHeaderBytes: maxAnswerBytes},
		Timeout:   deliveryTimeout,
		// Events go only where the flags say.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

// post delivers some events. Its error is fit to show.
func (e *Endpoint) post(ctx context.Context, batch []events.Event) error {
	request, err := e.request(ctx, batch)
	if err != nil {
		return errors.New("the request could not be made")
	}
	answer, err := e.client.Do(request)
	if err != nil {
		return explain(err)
	}
	defer answer.Body.Close()
	_, _ = io.CopyN(io.Discard, answer.Body, maxAnswerBytes) // The status says all.
	if answer.StatusCode/100 != 2 {
		return fmt.Errorf("status %d", answer.StatusCode)
	}
	return nil
}

// request gives the same events the same id and body at each attempt.
func (e *Endpoint) request(ctx context.Context, batch []events.Event) (*http.Request, error) {
	data := events.Outputs(batch)
	first, last := data[0], data[len(data)-1]
	body, err := json.Marshal(struct {
		Type      string          `json:"type"`
		Timestamp string          `json:"timestamp"`
		Data      []events.Output `json:"data"`
	}{"events", last.Time, data}, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	id, now := "msg_"+digest(first.ID+" "+last.ID), strconv.FormatInt(time.Now().Unix(), 10)
	mac := hmac.New(sha256.New, e.key)
	mac.Write([]byte(id + "." + now + "."))
	mac.Write(body)
	request.Header = http.Header{
		"Content-Type":      {"application/json"},
		"User-Agent":        {"tierfeed"},
		"Webhook-Id":        {id},
		"Webhook-Timestamp": {now},
		"Webhook-Signature": {"v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))},
	}
	return request, nil
}

// explain quotes neither the address nor the answer. Nor does it give a port or a time, which would
// make each attempt a series in the metrics.
func explain(err error) error {
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return errors.New("the host's name could not be resolved")
	}
	if cause, ok := errors.AsType[*net.OpError](err); ok {
		return fmt.Errorf("%s: %w", cause.Op, cause.Err)
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return errors.New("the certificate is untrusted, expired or for another host")
	}
	if cause, ok := errors.AsType[net.Error](err); ok && cause.Timeout() {
		return fmt.Errorf("no answer in %v", deliveryTimeout)
	}
	return errors.New("the connection gave no valid answer")
}
