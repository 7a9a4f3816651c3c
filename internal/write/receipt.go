package write

import (
	"crypto/sha256"
	"encoding/hex"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/store"
)

// receiptLife is how long an idempotency key is remembered.
const receiptLife = 24 * time.Hour

// A receipt stands for a request's idempotency key. It is zero for a request without one.
type receipt struct{ name, request string }

func newReceipt(idempotencyKey string, request ...any) (receipt, error) {
	if idempotencyKey == "" {
		return receipt{}, nil
	}
	encoded, err := json.Marshal(request)
	return receipt{digest([]byte(idempotencyKey)), digest(encoded)}, err
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func (r receipt) key(me store.User) store.ReceiptKey {
	return store.ReceiptKey{Author: me.Num, Name: r.name}
}

func (r receipt) want(s *state, me store.User) {
	if r.name != "" {
		s.Receipts.Want(r.key(me))
	}
}

// earlier gives the thing that the same request made before, or zero.
func (r receipt) earlier(s *state, me actor) (thing int64, err error) {
	if r.name == "" {
		return 0, nil
	}
	switch earlier, _ := s.Receipts.Get(r.key(me.User)); {
	case earlier.Expires <= s.now.UnixMicro(): // The key is new, or free again.
		return 0, nil
	case earlier.Request == r.request:
		return earlier.Thing, nil
	default:
		return 0, model.Invalid(model.ReasonIdempotencyKeyReused, "Idempotency-Key", "this Idempotency-Key was used with another body")
	}
}

// keep appends the event that remembers what the request made.
func (r receipt) keep(events []event, me actor, thing int64) []event {
	if r.name == "" {
		return events
	}
	key := r.key(me.User)
	return append(events, rowEvent(func(s *state) {
		s.Receipts.Put(key, store.Receipt{ReceiptKey: key, Request: r.request, Thing: thing, Expires: s.now.Add(receiptLife).UnixMicro()})
	}))
}

func removeReceipts(unwanted func(*state, store.Receipt) bool) func([]store.ReceiptKey) *command {
	return func(keys []store.ReceiptKey) *command {
		return forEach(keys, func(s *state, key store.ReceiptKey) { s.Receipts.Want(key) }, func(s *state, key store.ReceiptKey) []event {
			receipt, found := s.Receipts.Get(key)
			return eventIf(found && unwanted(s, receipt), rowEvent(func(s *state) { s.Receipts.Delete(key) }))
		})
	}
}
