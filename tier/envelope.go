package tier

import (
	"encoding/binary"

	"github.com/cespare/xxhash/v2"
)

// envelope is a value as the shared tier holds it. Its checksum covers the key too, so that
// garbage, and a good value under the wrong key, are both misses.
type envelope struct {
	stamp    Position
	deadline int64
	found    bool
	payload  []byte
}

const (
	checksumSize   = 8
	envelopeHeader = checksumSize + positionSize + 8 + 1
)

func (e envelope) seal(key string) []byte {
	sealed := e.stamp.append(make([]byte, checksumSize, envelopeHeader+len(e.payload)))
	sealed = append(binary.BigEndian.AppendUint64(sealed, uint64(e.deadline)), 0)
	if e.found {
		sealed[envelopeHeader-1] = 1
	}
	sealed = append(sealed, e.payload...)
	binary.BigEndian.PutUint64(sealed, checksum(key, sealed))
	return sealed
}

func openEnvelope(key string, sealed []byte) (envelope, bool) {
	if len(sealed) < envelopeHeader || binary.BigEndian.Uint64(sealed) != checksum(key, sealed) {
		return envelope{}, false
	}
	return envelope{
		stamp:    readPosition(sealed[checksumSize:]),
		deadline: int64(binary.BigEndian.Uint64(sealed[checksumSize+positionSize:])),
		found:    sealed[envelopeHeader-1] == 1,
		payload:  sealed[envelopeHeader:],
	}, true
}

func checksum(key string, sealed []byte) uint64 {
	return xxhash.Sum64String(key) ^ xxhash.Sum64(sealed[checksumSize:])
}
