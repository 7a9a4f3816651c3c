package feed

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"time"

	"github.com/tierfeed/tierfeed/internal/post"
)

const (
	grantParameter = "grant"
	grantLife      = 5 * time.Minute
	// A grant is a signature followed by claims. These are the claims' offsets: when the grant ends,
	// when the token was issued, whether it is an admin's, and the user's id.
	claimEnds, claimIssued, claimAdmin, claimUser = 0, 8, 16, 17
)

// grant returns the query that lets a body's address stand for a viewer. It proves only who they
// are: whether they may still see the post is decided each time that it is used.
func (r *Reader) grant(id int64, caller *post.Caller) string {
	// Whole minutes keep a detail's ETag still for a while.
	ends := r.now().Truncate(time.Minute).Add(grantLife)
	if caller.Expires.Before(ends) {
		ends = caller.Expires
	}
	claims := append(make([]byte, claimUser), caller.ID...)
	binary.BigEndian.PutUint64(claims[claimEnds:], uint64(ends.Unix()))
	binary.BigEndian.PutUint64(claims[claimIssued:], uint64(caller.IssuedAt))
	if caller.Admin {
		claims[claimAdmin] = 1
	}
	return "&" + grantParameter + "=" + base64.RawURLEncoding.EncodeToString(append(r.sign(id, claims), claims...))
}

// granted returns whom a grant stands for, or nil if it is not a live one for this post.
func (r *Reader) granted(id int64, grant string) *post.Caller {
	raw, err := base64.RawURLEncoding.Strict().DecodeString(grant)
	if err != nil || len(raw) <= sha256.Size+claimUser {
		return nil
	}
	signature, claims := raw[:sha256.Size], raw[sha256.Size:]
	if !hmac.Equal(signature, r.sign(id, claims)) || r.now().Unix() >= int64(binary.BigEndian.Uint64(claims[claimEnds:])) {
		return nil
	}
	return &post.Caller{ID: string(claims[claimUser:]), IssuedAt: int64(binary.BigEndian.Uint64(claims[claimIssued:])), Admin: claims[claimAdmin] == 1}
}

func (r *Reader) sign(id int64, claims []byte) []byte {
	mac := hmac.New(sha256.New, r.signingKey)
	// The purpose keeps these apart from upload tickets, which the same key signs.
	mac.Write(binary.BigEndian.AppendUint64([]byte("body\x00"), uint64(id)))
	mac.Write(claims)
	return mac.Sum(nil)
}
