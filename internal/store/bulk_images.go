package store

import (
	"cmp"
	"context"
	"time"

	"github.com/tierfeed/tierfeed/internal/change"
	"github.com/tierfeed/tierfeed/internal/post"
)

// unusedImageLife is how long the sweep leaves an imported image alone.
const unusedImageLife = 24 * time.Hour

func (c *bulkChunk) addImages(ctx context.Context) error {
	heads, err := c.tx.Heads(ctx, c.postIDs())
	if err != nil {
		return err
	}
	keys := make([]string, len(c.records))
	for i := range c.records {
		keys[i] = c.records[i].Upload.Key
	}
	held, err := c.tx.UploadRows(ctx, keys)
	if err != nil {
		return err
	}
	used := map[string]int64{}
	for i := range c.records {
		r := &c.records[i]
		if _, counted := used[r.User]; !counted {
			if used[r.User], err = c.tx.UploadedBytes(ctx, c.users[r.User].Num); err != nil {
				return err
			}
		}
		upload := Upload{Upload: *r.Upload, State: UploadImage, Due: time.Now().Add(unusedImageLife).UnixMicro()}
		_, present := held[upload.Key]
		_, found := heads[r.PostID]
		if !c.accept(r, cmp.Or(c.erased(r.User), when(r.PostID != 0 && !found, SkippedDeleted), when(present, SkippedPresent),
			when(used[r.User]+upload.Size > post.MaxUploadBytes, SkippedLimit))) {
			continue
		}
		if upload.Owner, err = c.mention(ctx, r.User); err != nil {
			return err
		}
		upload.Post, held[upload.Key] = r.PostID, upload
		used[r.User] += max(upload.Size, post.MinUploadCharge)
		c.tx.Emit(change.Upload(upload.Key))
		if err := c.tx.InsertUpload(ctx, upload, ""); err != nil {
			return err
		}
	}
	return nil
}
