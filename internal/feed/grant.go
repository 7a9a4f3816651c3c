package feed

import (
	"encoding/binary"
	"strconv"
	"time"

	"github.com/tierfeed/tierfeed/internal/model"
)

const (
	grantLife = 5 * time.Minute
	// These are the offsets of a grant's claims: when it ends, when the token was issued, a bit for
	// each of its rights, and the user's id.
	claimEnds, claimIssued, claimRights, claimUser = 0, 8, 16, 17
)

// grant returns the signature that lets a body's address stand for a viewer. It proves only who they
// are: whether they may still see the post is decided each time that it is used.
func (r *Reader) grant(id int64, caller *model.Caller) string {
	// Whole minutes keep a detail's ETag still for a while.
	ends := r.now().Truncate(time.Minute).Add(grantLife)
	if caller.Expires.Before(ends) {
		ends = caller.Expires
	}
	claims := append(make([]byte, claimUser), caller.ID...)
	binary.BigEndian.PutUint64(claims[claimEnds:], uint64(ends.Unix()))
	binary.BigEndian.PutUint64(claims[claimIssued:], uint64(caller.IssuedAt))
	for bit, right := range rightsOf(caller) {
		if *right {
			claims[claimRights] |= 1 << bit
		}
	}
	return r.signingKey.Sign(grantPurpose(id), claims)
}

// granted returns whom a grant stands for, or nil if it is not a live one for this post.
func (r *Reader) granted(id int64, grant string) *model.Caller {
	claims, ok := r.signingKey.Verify(grantPurpose(id), grant)
	if !ok || len(claims) <= claimUser || r.now().Unix() >= int64(binary.BigEndian.Uint64(claims[claimEnds:])) {
		return nil
	}
	caller := &model.Caller{ID: string(claims[claimUser:]), IssuedAt: int64(binary.BigEndian.Uint64(claims[claimIssued:]))}
	for bit, right := range rightsOf(caller) {
		*right = claims[claimRights]>>bit&1 == 1
	}
	return caller
}

func rightsOf(c *model.Caller) []*bool {
	return []*bool{&c.Moderator, &c.Admin, &c.Service, &c.Delegated}
}

func grantPurpose(id int64) string { return "body " + strconv.FormatInt(id, 10) }
