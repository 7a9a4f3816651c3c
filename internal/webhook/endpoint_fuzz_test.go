package webhook

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tierfeed/tierfeed/internal/events"
)

// FuzzEndpoint checks that accepted flags make a request which a receiver can verify, and that
// neither a label nor an error gives away the rest of the address. Nothing is sent.
func FuzzEndpoint(f *testing.F) {
	secret := "whsec_" + base64.StdEncoding.EncodeToString([]byte(strings.Repeat("k", minKeyBytes)))
	for _, address := range []string{"https://app.example/hooks", "HTTP://user:pass@[::1]:8080/a%2Cb", "http://:80", "ftp://app.example", "app.example", "http://a/%zz", "http://caf%E9.example"} {
		f.Add(address, secret)
	}
	f.Add("https://app.example", secret[:len(secret)-4])
	f.Add("https://app.example", secret[len("whsec_"):]+"\n")
	f.Fuzz(func(t *testing.T, address, secret string) {
		const private = "token-in-the-query"
		if strings.Contains(address, private) {
			return
		}
		endpoints, err := ParseEndpoints([]string{address + "?" + private}, secret)
		if err != nil {
			if strings.Contains(err.Error(), private) {
				t.Fatalf("the error %q quotes the address", err)
			}
			return
		}
		request, err := endpoints[0].request(t.Context(), []events.Event{{}})
		if err != nil {
			t.Fatalf("the address was accepted, but: %v", err)
		}
		if label := endpoints[0].label; strings.Contains(label, private) || strings.Contains(label, "@") || !utf8.ValidString(label) {
			t.Fatalf("the label is %q", label)
		}
		key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, "whsec_"))
		if err != nil || len(key) < minKeyBytes {
			t.Fatalf("the secret %q was accepted", secret)
		}
		body, _ := io.ReadAll(request.Body)
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(request.Header.Get("Webhook-Id") + "." + request.Header.Get("Webhook-Timestamp") + "." + string(body)))
		if got := request.Header.Get("Webhook-Signature"); got != "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)) {
			t.Fatalf("the signature %q is wrong", got)
		}
	})
}
