package auth

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/tier"
)

const secret = "a secret that is long enough for HS256"

type set = jwt.MapClaims

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newVerifier(t *testing.T, opts Options) (*Verifier, error) {
	cache := must(tier.New(t.Context(), tier.Options{}))
	t.Cleanup(func() { cache.Close() })
	v, err := NewVerifier(t.Context(), opts, cache)
	if err == nil {
		t.Cleanup(v.Close)
	}
	return v, err
}

// sign makes a token for "ann" that lasts an hour. A nil claim is left out.
func sign(alg string, key any, kid string, claims set) string {
	all := set{"sub": "ann", "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(all, claims)
	maps.DeleteFunc(all, func(_ string, value any) bool { return value == nil })
	token := jwt.NewWithClaims(jwt.GetSigningMethod(alg), all)
	if kid != "" {
		token.Header["kid"] = kid
	}
	return must(token.SignedString(key))
}

func signRaw(header, claims string) string {
	encode := base64.RawURLEncoding.EncodeToString
	signed := encode([]byte(header)) + "." + encode([]byte(claims))
	return signed + "." + encode(must(jwt.SigningMethodHS256.Sign(signed, []byte(secret))))
}

func withSecret(claims set) string { return sign("HS256", []byte(secret), "", claims) }

func newEdKey() ed25519.PrivateKey {
	_, private, _ := ed25519.GenerateKey(nil)
	return private
}

func pemFile(t *testing.T, keys ...crypto.Signer) string {
	var text []byte
	for _, key := range keys {
		text = append(text, pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: must(x509.MarshalPKIXPublicKey(key.Public()))})...)
	}
	return writeFile(t, text)
}

func writeFile(t *testing.T, text []byte) string {
	path := filepath.Join(t.TempDir(), "key.pem")
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// expect checks that the token is accepted, or else refused with a 401 that holds refusal.
func expect(t *testing.T, v *Verifier, name, token, refusal string) {
	t.Helper()
	_, err := v.Verify([]byte(token), time.Now())
	refused, ok := errors.AsType[*model.Error](err)
	if (refusal == "") != (err == nil) || err != nil && (!ok || refused.Code != model.CodeUnauthorized || !strings.Contains(refused.Message, refusal)) {
		t.Errorf("%s: got %v, want %q", name, err, refusal)
	}
}

func TestBadTokensAreRefusedWithTheirCause(t *testing.T) {
	v := must(newVerifier(t, Options{Secret: []byte(secret)}))
	const header, exp = `{"alg":"HS256"}`, `"exp":99999999999`
	for name, c := range map[string]struct{ token, refusal string }{
		"good":            {withSecret(nil), ""},
		"good, by hand":   {signRaw(header, `{"sub":"a",`+exp+`}`), ""},
		"longest sub":     {withSecret(set{"sub": strings.Repeat("x", 128)}), ""},
		"access token":    {withSecret(set{"token_type": "access"}), ""},
		"empty":           {"", "well-formed"},
		"another secret":  {sign("HS256", []byte(secret+"!"), "", nil), "not signed"},
		"unsigned":        {sign("none", jwt.UnsafeAllowNoneSignatureType, "", nil), "alg"},
		"HS512":           {sign("HS512", []byte(secret), "", nil), ""},
		"clock ahead":     {withSecret(set{"nbf": time.Now().Unix() + 59, "iat": time.Now().Unix() + 59}), ""},
		"issued later":    {withSecret(set{"iat": time.Now().Unix() + 600}), "iat"},
		"e-mail as sub":   {withSecret(set{"sub": "ann@example.com"}), "--public-emails"},
		"e-mail in sub":   {withSecret(set{"sub": "saml|corp|ann@mail.example.cn"}), "--jwt-user-claim"},
		"@ in sub":        {withSecret(set{"sub": "abc@clients"}), ""},
		"refresh header":  {signRaw(`{"alg":"HS256","typ":"refresh+jwt"}`, `{"sub":"a",`+exp+`}`), "refresh"},
		"token_use":       {withSecret(set{"token_use": "REFRESH_TOKEN"}), "refresh"},
		"text as exp":     {withSecret(set{"exp": "soon"}), "well-formed"},
		"no exp":          {withSecret(set{"exp": nil}), "no exp"},
		"just expired":    {withSecret(set{"exp": time.Now().Unix()}), "expired"},
		"not yet":         {withSecret(set{"nbf": time.Now().Unix() + 600}), "nbf"},
		"refresh":         {withSecret(set{"token_type": "refresh"}), "refresh"},
		"no sub":          {withSecret(set{"sub": nil}), "--jwt-user-claim"},
		"empty sub":       {withSecret(set{"sub": ""}), "1 to 128 bytes"},
		"long sub":        {withSecret(set{"sub": strings.Repeat("x", 129)}), "1 to 128 bytes"},
		"NUL in sub":      {withSecret(set{"sub": "a\x00"}), "NUL"},
		"number as sub":   {withSecret(set{"sub": 7}), ""},
		"fraction as sub": {withSecret(set{"sub": 7.5}), "whole number"},
		"object as sub":   {withSecret(set{"sub": set{"id": 7}}), "whole number"},
		"SUB":             {signRaw(header, `{"SUB":"a",`+exp+`}`), "sub"},
		"two subs":        {signRaw(header, `{"sub":"a","sub":"b",`+exp+`}`), "well-formed"},
		"lone surrogate":  {signRaw(header, `{"sub":"\ud800",`+exp+`}`), "well-formed"},
		"null claims":     {signRaw(header, `null`), "no exp"},
		"crit":            {signRaw(`{"alg":"HS256","crit":["b64"]}`, `{"sub":"a",`+exp+`}`), "crit"},
		"for another app": {withSecret(set{"aud": "shop"}), "--jwt-audience"},
	} {
		expect(t, v, name, c.token, c.refusal)
	}
}

func TestCallerFollowsTheClaims(t *testing.T) {
	v := must(newVerifier(t, Options{Secret: []byte(secret)}))
	for _, c := range []struct {
		claims set
		want   model.Caller
	}{
		{set{"iat": 17}, model.Caller{ID: "ann", Name: "ann", IssuedAt: 17}},
		{set{"nickname": "A", "name": "B", "tierfeed_role": "admin"}, model.Caller{ID: "ann", Name: "A", Moderator: true, Admin: true}},
		{set{"nickname": "\u200e", "name": "B"}, model.Caller{ID: "ann", Name: "B"}},
		{set{"nickname": " ", "name": "B", "tierfeed_role": "metrics"}, model.Caller{ID: "ann", Name: "B", Metrics: true}},
		{set{"nickname": "a\x00", "name": set{"given": "B"}, "tierfeed_role": []string{"staff"}}, model.Caller{ID: "ann", Name: "ann"}},
		{set{"tierfeed_role": []any{"metrics", 7, "admin"}}, model.Caller{ID: "ann", Name: "ann", Moderator: true, Admin: true}},
		{set{"tierfeed_role": "not admin"}, model.Caller{ID: "ann", Name: "ann"}},
		{set{"sub": int64(9007199254740993)}, model.Caller{ID: "9007199254740993", Name: "9007199254740993"}},
		{set{"nickname": "a@example.com", "name": "Ann <a@example.com>", "preferred_username": "@ann"}, model.Caller{ID: "ann", Name: "@ann"}},
		{set{"name": strings.Repeat("x", 60) + "@example.com"}, model.Caller{ID: "ann", Name: "ann"}},
		{set{"picture": "https://example.com/a@2x.png"}, model.Caller{ID: "ann", Name: "ann", Avatar: "https://example.com/a@2x.png"}},
		{set{"picture": "javascript:alert(1)"}, model.Caller{ID: "ann", Name: "ann"}},
		{set{"picture": "/a.png"}, model.Caller{ID: "ann", Name: "ann"}},
		{set{"picture": "https://example.com" + model.FilesPath + strings.Repeat("a", 32)}, model.Caller{ID: "ann", Name: "ann"}},
		{set{"name": strings.Repeat("𠮷", 70), "role": "admin"}, model.Caller{ID: "ann", Name: strings.Repeat("𠮷", 64)}},
		{set{"sub": strings.Repeat("x", 100)}, model.Caller{ID: strings.Repeat("x", 100), Name: strings.Repeat("x", 64)}},
	} {
		got := *must(v.Verify([]byte(withSecret(c.claims)), time.Now()))
		got.Expires, got.Token, got.TrustedUntil = time.Time{}, model.Fingerprint{}, time.Time{}
		if got != c.want {
			t.Errorf("%v: got %+v, want %+v", c.claims, got, c.want)
		}
	}
}

func TestOnlyMintedTokensSkipIssuerAndAudience(t *testing.T) {
	rsaKey, ecKey, edKey := must(rsa.GenerateKey(rand.Reader, 2048)), must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), newEdKey()
	file := pemFile(t, rsaKey, ecKey, edKey)
	v := must(newVerifier(t, Options{Secret: []byte(secret), PublicKeyFile: file, Issuer: "app", Audience: "feed"}))
	ours := set{"iss": "app", "aud": []string{"shop", "feed"}}
	for name, c := range map[string]struct{ token, refusal string }{
		"minted":               {must(Mint([]byte(secret), "ann", "", time.Hour)), ""},
		"minted elsewhere":     {must(Mint([]byte(secret+"!"), "ann", "", time.Hour)), "not signed"},
		"RS256":                {sign("RS256", rsaKey, "any", ours), ""},
		"ES256":                {sign("ES256", ecKey, "", ours), ""},
		"EdDSA":                {sign("EdDSA", edKey, "", ours), ""},
		"HS256":                {withSecret(ours), ""},
		"HS256 from elsewhere": {withSecret(set{"iss": "other", "aud": "feed"}), "--jwt-issuer"},
		"posing as minted":     {sign("EdDSA", edKey, "", set{"iss": ownIssuer}), "--jwt-issuer"},
		"no audience":          {sign("EdDSA", edKey, "", set{"iss": "app"}), "--jwt-audience"},
		"another audience":     {sign("EdDSA", edKey, "", set{"iss": "app", "aud": "shop"}), "--jwt-audience"},
		"azp":                  {sign("EdDSA", edKey, "", set{"iss": "app", "azp": "feed"}), ""},
		"another client_id":    {sign("EdDSA", edKey, "", set{"iss": "app", "client_id": "shop"}), "--jwt-audience"},
		"azp beside an aud":    {sign("EdDSA", edKey, "", set{"iss": "app", "aud": "shop", "azp": "feed"}), "--jwt-audience"},
		"another key":          {sign("EdDSA", newEdKey(), "", ours), "not signed"},
		"key file as secret":   {sign("HS256", must(os.ReadFile(file)), "", ours), "not signed"},
		"key bytes as secret":  {sign("HS256", []byte(edKey.Public().(ed25519.PublicKey)), "", ours), "not signed"},
	} {
		expect(t, v, name, c.token, c.refusal)
	}
	keyOnly := must(newVerifier(t, Options{PublicKeyFile: file, Issuer: "app"}))
	expect(t, keyOnly, "key alone", sign("EdDSA", edKey, "", set{"iss": "app"}), "")
	expect(t, keyOnly, "empty secret", sign("HS256", []byte{}, "", set{"iss": ownIssuer}), "not signed")
}

func TestRememberedTokenIsFreeButStillExpires(t *testing.T) {
	v := must(newVerifier(t, Options{Secret: []byte(secret)}))
	text := must(Mint([]byte(secret), "ann", RoleAdmin, time.Minute))
	token, now := []byte(text), time.Now()
	first := must(v.Verify(token, now))
	if !first.Admin || first.IssuedAt == 0 {
		t.Errorf("minted %+v", first)
	}
	clear(token) // As the HTTP server reuses its buffer.
	token, v.keys = []byte(text), nil
	if allocs := testing.AllocsPerRun(1000, func() { must(v.Verify(token, now)) }); allocs > 0 {
		t.Errorf("a hit allocates %v times", allocs)
	}
	if _, err := v.Verify(token, first.Expires); !errors.Is(err, errExpired) {
		t.Errorf("at exp: %v", err)
	}
	other := withSecret(set{"sub": "bob"})
	expect(t, v, "a known signature on other claims", other[:strings.LastIndex(other, ".")]+text[strings.LastIndex(text, "."):], "not signed")
}

func TestBadOptionsSayWhatToDo(t *testing.T) {
	private := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(newEdKey()))})
	for want, opts := range map[string]Options{
		"set --jwt-secret":     {},
		"at least 32 bytes":    {Secret: []byte(secret[:31])},
		"needs --jwt-issuer":   {PublicKeyFile: pemFile(t, newEdKey())},
		"--jwt-audience":       {JWKSURL: "not a URL", Issuer: "app"},
		"https://":             {JWKSURL: "keys.json", Issuer: "app", Audience: "feed"},
		"--oidc-issuer needs":  {OIDCIssuer: "https://login.invalid"},
		"--oidc-issuer must":   {OIDCIssuer: "login.invalid", Audience: "feed"},
		"leave out --jwks-url": {OIDCIssuer: "https://login.invalid", Issuer: "app", Audience: "feed"},
		"-pubout":              {PublicKeyFile: writeFile(t, private), Issuer: "app"},
		"no PEM block":         {PublicKeyFile: writeFile(t, []byte("ssh-ed25519 AAAA")), Issuer: "app"},
		"2048 bits":            {PublicKeyFile: pemFile(t, must(rsa.GenerateKey(rand.Reader, 1024))), Issuer: "app"},
		"P-256":                {PublicKeyFile: pemFile(t, must(ecdsa.GenerateKey(elliptic.P224(), rand.Reader))), Issuer: "app"},
	} {
		if _, err := newVerifier(t, opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestProcessesStartingTogetherGetOneSecret(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data")
	secrets := make([]string, 8)
	var starts sync.WaitGroup
	for i := range secrets {
		starts.Go(func() { secrets[i] = string(must(LoadSecret(dir))) })
	}
	starts.Wait()
	kept := string(must(LoadSecret(dir)))
	for _, got := range secrets {
		if got != kept {
			t.Errorf("got %q, but %q was kept", got, kept)
		}
	}
	if kept == string(must(LoadSecret(t.TempDir()))) {
		t.Error("two sites have one secret")
	}
	files := must(os.ReadDir(dir))
	if mode := must(files[0].Info()).Mode(); len(files) != 1 || runtime.GOOS != "windows" && mode != 0o600 {
		t.Errorf("the folder holds %v, with mode %v", files, mode)
	}
}

func TestEachAlgorithmNeedsItsOwnKindOfKey(t *testing.T) {
	rsaKey := must(rsa.GenerateKey(rand.Reader, 2048))
	signers := map[string]crypto.Signer{"EdDSA": newEdKey()}
	for size, curve := range map[string]elliptic.Curve{"256": elliptic.P256(), "384": elliptic.P384(), "512": elliptic.P521()} {
		signers["RS"+size], signers["PS"+size], signers["ES"+size] = rsaKey, rsaKey, must(ecdsa.GenerateKey(curve, rand.Reader))
	}
	tokens := map[string]string{}
	for alg, signer := range signers {
		tokens[alg] = sign(alg, signer, "", set{"iss": "app"})
	}
	for keyAlg, signer := range signers {
		file := pemFile(t, signer)
		v, err := newVerifier(t, Options{PublicKeyFile: file, Issuer: "app"})
		if err != nil {
			t.Errorf("a key for %s: %v", keyAlg, err)
			continue
		}
		for alg, token := range tokens {
			refusal := "not signed"
			if signer.Public().(interface{ Equal(crypto.PublicKey) bool }).Equal(signers[alg].Public()) {
				refusal = ""
			}
			expect(t, v, alg+" with a key for "+keyAlg, token, refusal)
		}
		for _, alg := range []string{"HS256", "HS384", "HS512"} {
			expect(t, v, alg+" with a key for "+keyAlg, sign(alg, must(os.ReadFile(file)), "", set{"iss": "app"}), "not signed")
		}
	}
}

func TestChosenClaims(t *testing.T) {
	v := must(newVerifier(t, Options{Secret: []byte(secret), UserClaim: "user.id", RoleClaim: "access.feed.example.roles"}))
	for token, want := range map[string]model.Caller{
		withSecret(set{"user": set{"id": 7}, "tierfeed_role": "admin"}):                              {ID: "7"},
		withSecret(set{"user.id": "a", "user": set{"id": "b"}, "access": "admin"}):                   {ID: "a"},
		withSecret(set{"user.id": "a", "access.feed.example.roles": "admin"}):                        {ID: "a", Admin: true},
		withSecret(set{"user.id": "a", "access": set{"feed.example": set{"roles": []any{"admin"}}}}): {ID: "a", Admin: true},
		must(Mint([]byte(secret), "root", RoleAdmin, time.Hour)):                                     {ID: "root", Admin: true},
	} {
		if got := must(v.Verify([]byte(token), time.Now())); got.ID != want.ID || got.Admin != want.Admin {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	expect(t, v, "sub alone", withSecret(nil), "user.id")
}

func BenchmarkNewRS256Token(b *testing.B) {
	signer := must(rsa.GenerateKey(rand.Reader, 2048))
	v := &Verifier{names: claimNames{user: ownUserClaim}, keys: []key{must(publicKey("", signer.Public()))}}
	token := sign("RS256", signer, "", set{"iss": "app", "iat": time.Now().Unix()})
	b.ReportAllocs()
	for b.Loop() {
		must(v.verify(token, time.Now()))
	}
}
