package write

import (
	"crypto/sha256"
	"encoding/hex"
	"io"

	"github.com/tierfeed/tierfeed/internal/blob"
	"github.com/tierfeed/tierfeed/internal/disk"
	"github.com/tierfeed/tierfeed/internal/model"
)

// receiveImage takes an image into a scratch file, less its metadata, and describes that file in upload.
func (w *Writer) receiveImage(upload *model.Upload, body io.Reader, size int64) (*disk.Scratch, error) {
	if w.blobs == nil {
		return nil, errNoBlobs
	}
	contentType, body, err := blob.SniffImage(fromClient{body})
	if err != nil {
		return nil, err
	}
	upload.ContentType = contentType
	original, err := disk.NewScratch()
	if err != nil {
		return nil, err
	}
	defer original.Close()
	if err := receive(original, upload, body, size, model.MaxImageBytes, "the image"); err != nil {
		return nil, err
	}
	image, err := blob.Strip(io.NewSectionReader(original, 0, upload.Size))
	upload.Size, upload.SHA256, upload.Stripped = image.Size, image.SHA256, true
	return image.Scratch, err
}

// receive copies an upload of at most limit bytes, and notes its size and digest.
func receive(to io.Writer, upload *model.Upload, body io.Reader, announced, limit int64, what string) (err error) {
	tooLarge := model.PastLimit(model.ReasonBodyTooLarge, "", limit, "%s is larger than %d MiB (%d bytes)", what, limit>>20, limit)
	if announced > limit {
		return tooLarge
	}
	hash := sha256.New()
	upload.Size, err = io.Copy(io.MultiWriter(to, hash), io.LimitReader(fromClient{body}, limit+1))
	switch {
	case err != nil:
		return err
	case upload.Size > limit:
		return tooLarge
	case announced >= 0 && upload.Size != announced:
		return model.Refuse(model.ReasonUploadMismatch, "the upload has %d bytes, not the %d that were announced", upload.Size, announced)
	}
	upload.SHA256 = hex.EncodeToString(hash.Sum(nil))
	return nil
}

// fromClient makes a failure to read the request the client's, not a fault of ours.
type fromClient struct{ io.Reader }

func (c fromClient) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	if err != nil && err != io.EOF && !model.IsRefusal(err) { //nolint:errorlint // a wrapped EOF is a stream that was cut short
		err = model.Refuse(model.ReasonBadRequest, "the upload broke off before its end")
	}
	return n, err
}
