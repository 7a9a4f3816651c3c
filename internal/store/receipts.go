package store

import "context"

// Receipt remembers which post a request with an idempotency key made.
type Receipt struct {
	Author int64
	// Name and Request are digests of the key and of what was asked.
	Name, Request string
	Post, Expires int64
}

// Receipt loads an author's receipt, which may have expired. A missing one is zero.
func (r reader) Receipt(ctx context.Context, author int64, name string) (receipt Receipt, err error) {
	_, err = r.queryRow(ctx, "SELECT author, name, request, post, expires FROM tf_receipts WHERE author = ? AND name = ?",
		[]any{author, name}, &receipt.Author, &receipt.Name, &receipt.Request, &receipt.Post, &receipt.Expires)
	return receipt, err
}

// SetReceipt adds or replaces a receipt.
func (tx *Tx) SetReceipt(ctx context.Context, r Receipt) error {
	return tx.upsert(ctx, "tf_receipts", "author, name", "request, post, expires", []any{r.Author, r.Name, r.Request, r.Post, r.Expires})
}

// DeleteExpiredReceipts removes at most limit receipts that expired by a time, and counts them.
func (tx *Tx) DeleteExpiredReceipts(ctx context.Context, time int64, limit int) (int, error) {
	return tx.deleteReceipts(ctx, "expires <= ?", time, limit)
}

// DeleteReceiptsOf removes at most limit of an author's receipts, and counts them.
func (tx *Tx) DeleteReceiptsOf(ctx context.Context, author int64, limit int) (int, error) {
	return tx.deleteReceipts(ctx, "author = ?", author, limit)
}

func (tx *Tx) deleteReceipts(ctx context.Context, condition string, value int64, limit int) (int, error) {
	receipts, err := collect(ctx, tx.reader, "SELECT author, name FROM tf_receipts WHERE "+condition+" LIMIT ?", []any{value, limit},
		func(r *Receipt) []any { return []any{&r.Author, &r.Name} })
	if err != nil {
		return 0, err
	}
	return len(receipts), tx.execEach(ctx, tx.dialect.deleteKeys("tf_receipts", "author, name"),
		flatten(receipts, func(args []any, r Receipt) []any { return append(args, r.Author, r.Name) }))
}

// AnyReceiptExpired says whether some receipt has expired by a time.
func (r reader) AnyReceiptExpired(ctx context.Context, time int64) (bool, error) {
	found, err := r.number(ctx, "SELECT 1 FROM tf_receipts WHERE expires <= ? LIMIT 1", time)
	return found != 0, err
}
