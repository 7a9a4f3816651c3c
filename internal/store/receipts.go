package store

import (
	"cmp"
	"context"
)

// ReceiptKey names a receipt. Name is a digest of the idempotency key.
type ReceiptKey struct {
	Author int64
	Name   string
}

// Receipt remembers which thing a request with an idempotency key made.
type Receipt struct {
	ReceiptKey
	// Request is a digest of what was asked.
	Request        string
	Thing, Expires int64
}

func receiptKeyFields(k *ReceiptKey) []any { return []any{&k.Author, &k.Name} }

func receiptSchema() schema[ReceiptKey, Receipt] {
	return schema[ReceiptKey, Receipt]{
		name: "tf_receipts", key: "author, name", columns: "request, post, expires",
		keyArgs: func(args []any, k ReceiptKey) []any { return append(args, k.Author, k.Name) },
		args:    func(args []any, r Receipt) []any { return append(args, r.Request, r.Thing, r.Expires) },
		compare: func(a, b ReceiptKey) int { return cmp.Or(cmp.Compare(a.Author, b.Author), cmp.Compare(a.Name, b.Name)) },
		fields: func(r *Receipt) []any {
			return append(receiptKeyFields(&r.ReceiptKey), &r.Request, &r.Thing, &r.Expires)
		},
		keyOf: func(r Receipt) ReceiptKey { return r.ReceiptKey },
	}
}

// ExpiredReceipts returns some of the receipts that expired by a time.
func (r reader) ExpiredReceipts(ctx context.Context, time int64, limit int) ([]ReceiptKey, error) {
	return collect(ctx, r, "SELECT author, name FROM tf_receipts WHERE expires <= ? LIMIT ?", []any{time, limit}, receiptKeyFields)
}

// ReceiptsOf returns some of an author's receipts.
func (r reader) ReceiptsOf(ctx context.Context, author int64, limit int) ([]ReceiptKey, error) {
	return collect(ctx, r, "SELECT author, name FROM tf_receipts WHERE author = ? LIMIT ?", []any{author, limit}, receiptKeyFields)
}
