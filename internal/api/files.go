package api

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"math"
	"mime/multipart"
	"strings"
	"time"

	"github.com/tierfeed/tierfeed/internal/post"
	"github.com/tierfeed/tierfeed/tier"
)

// maxFormBytes leaves room for a form's boundaries and other fields.
const maxFormBytes = post.MaxImageBytes + 32<<10

func (s *Server) presign(x *exchange) error {
	var in struct {
		Scene       string `json:"scene"`
		PostID      idText `json:"postId"`
		ContentType string `json:"contentType"`
	}
	if err := s.readJSON(x, &in); err != nil {
		return err
	}
	id, err := post.ParseID("postId", string(in.PostID))
	if err != nil {
		return err
	}
	ticket, position, err := s.Writer.Presign(s.ctx, x.caller, in.Scene, id, in.ContentType)
	if err != nil {
		return err
	}
	headers := map[string]string{}
	if in.ContentType != "" {
		headers["Content-Type"] = in.ContentType
	}
	x.sendWritten(position, struct {
		ObjectKey string            `json:"objectKey"`
		PutURL    string            `json:"putUrl"`
		Headers   map[string]string `json:"headers"`
		ExpiresIn int64             `json:"expiresIn"`
	}{ticket.Key, s.Links.File(ticket.Key) + "?" + ticket.Query, headers, int64(ticket.ExpiresIn / time.Second)})
	return nil
}

func (s *Server) upload(x *exchange) error {
	if err := s.dropCaller(x); err != nil {
		return err
	}
	key, query := strings.Clone(x.param), string(x.http.URI().QueryString())
	// An image passes through in pieces, while a post's body goes to the database whole.
	held := int64(post.MaxContentBytes)
	if s.Writer.IsImageTicket(key, query) {
		held = streamBuffers
	}
	body, err := s.openBody(x, post.MaxImageBytes, held)
	if err != nil {
		return err
	}
	etag, position, err := s.Writer.Upload(s.ctx, key, query, body, body.size)
	if err != nil {
		return err
	}
	x.wrote(position)
	x.setHeader("ETag", `"`+etag+`"`)
	return nil
}

func (s *Server) confirmContent(x *exchange, id int64) (none tier.Position, err error) {
	var in struct {
		ObjectKey string `json:"objectKey"`
		ETag      string `json:"etag"`
		Size      int64  `json:"size"`
		SHA256    string `json:"sha256"`
	}
	if err := s.readJSON(x, &in); err != nil {
		return none, err
	}
	return s.Writer.ConfirmContent(s.ctx, x.caller, id, in.ObjectKey, in.ETag, in.Size, in.SHA256)
}

func (s *Server) setAvatar(x *exchange) error {
	body, err := s.openBody(x, maxFormBytes, streamBuffers)
	if err != nil {
		return err
	}
	file, err := formFile(body, string(x.http.Request.Header.MultipartFormBoundary()))
	if err != nil {
		return err
	}
	profile, position, err := s.Writer.SetAvatar(s.ctx, x.caller, file)
	if err != nil {
		return err
	}
	x.sendWritten(position, s.show(profile))
	return nil
}

// formFile skips to the form's field named file.
func formFile(body *requestBody, boundary string) (io.Reader, error) {
	// multipart keeps a part's headers in memory, up to 10 MiB of them if it is let.
	preamble := &io.LimitedReader{R: body, N: maxFormBytes - post.MaxImageBytes}
	for form := multipart.NewReader(preamble, boundary); ; {
		part, err := form.NextRawPart()
		if err != nil {
			return nil, post.Invalid("the body must be multipart/form-data with the image in a field named file")
		}
		if part.FormName() == "file" {
			preamble.N = math.MaxInt64
			return formPart{part}, nil
		}
	}
}

// formPart blames a part that ends badly on the client.
type formPart struct{ part *multipart.Part }

func (f formPart) Read(p []byte) (int, error) {
	n, err := f.part.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		return n, post.Invalid("the form's file does not end with a boundary")
	}
	return n, err
}

// image is revalidated on every use, so that a takedown stops it in caches too.
func (s *Server) image(x *exchange) error {
	if s.Blobs == nil {
		return post.ErrNoImage
	}
	read, err := s.begin(x)
	if err != nil {
		return err
	}
	image, err := read.Image(x.param)
	if err != nil {
		return err
	}
	x.setInert()
	if s.revalidate(x, read.Source(), `"`+image.SHA256+`"`, false) {
		return nil
	}

	ctx, cancel := context.WithTimeout(s.ctx, transferTimeout)
	file, err := s.Blobs.Open(ctx, image.Key)
	if err != nil {
		cancel()
		if errors.Is(err, fs.ErrNotExist) {
			return post.ErrNoImage
		}
		return err
	}
	x.http.SetContentType(image.ContentType)
	x.http.SetBodyStream(&responseBody{file, func() { _ = file.Close(); cancel() }}, int(image.Size))
	return x.http.SetWriteDeadline(time.Now().Add(transferTimeout))
}
