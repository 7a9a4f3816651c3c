package api

import (
	"cmp"
	"errors"
	"io"
	"math"
	"mime/multipart"
	"strings"
	"time"

	"github.com/tierfeed/tierfeed/internal/httpd"
	"github.com/tierfeed/tierfeed/internal/model"
	"github.com/tierfeed/tierfeed/internal/write"
	"github.com/tierfeed/tierfeed/tier"
)

const (
	sceneContent    = "knowpost_content"
	sceneImage      = "knowpost_image"
	ticketParameter = "ticket"
)

// checkScene refuses early what is plainly the wrong sort of file. In the end its bytes decide.
func checkScene(scene, contentType string) error {
	family, known := map[string]string{sceneContent: "text/", sceneImage: "image/"}[scene]
	switch {
	case !known:
		return model.Invalid(model.ReasonInvalid, "scene", "scene must be %s or %s", sceneContent, sceneImage)
	case contentType != "" && contentType != "application/octet-stream" && !strings.HasPrefix(strings.ToLower(contentType), family):
		return model.Invalid(model.ReasonInvalid, "contentType", "contentType must be %s* for the scene %s", family, scene)
	}
	return nil
}

func (s *Server) presign(x *exchange) error {
	var in struct {
		Scene       string `json:"scene"`
		PostID      idText `json:"postId"`
		ContentType string `json:"contentType"`
	}
	if err := s.readJSON(x, &in); err != nil {
		return err
	}
	id, err := model.ParseID("postId", string(in.PostID))
	if err != nil {
		return err
	}
	if err := checkScene(in.Scene, in.ContentType); err != nil {
		return err
	}
	ticket, position, err := s.Writer.Presign(s.ctx, x.caller, id, in.Scene == sceneImage)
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
	}{ticket.Key, s.Links.File(ticket.Key) + "?" + ticketParameter + "=" + ticket.Signature, headers, int64(write.TicketLife / time.Second)})
	return nil
}

// uploadTicket reads an upload's ticket, and refuses one that is bad or allows less than is declared.
func (s *Server) uploadTicket(x *exchange) (ticket write.Ticket, terms write.Terms, err error) {
	if err := x.CheckBodySize(x.endpoint.maxBody); err != nil {
		return ticket, terms, err
	}
	ticket = write.Ticket{Key: strings.Clone(x.param), Signature: x.query(ticketParameter)}
	if terms, err = s.Writer.TermsOf(ticket); err == nil && !terms.Image {
		err = x.CheckBodySize(model.MaxContentBytes)
	}
	return ticket, terms, err
}

// meteredText counts a body against a user's write limit once it has all arrived.
type meteredText struct {
	body    io.Reader
	limiter *limiter
	userID  string
	size    int
}

func (m *meteredText) Read(p []byte) (int, error) {
	n, err := m.body.Read(p)
	if m.size += n; errors.Is(err, io.EOF) {
		err, m.size = cmp.Or(m.limiter.takeText(m.userID, m.size, time.Now()), err), 0
	}
	return n, err
}

func (s *Server) upload(x *exchange) error {
	ticket, terms, err := s.uploadTicket(x)
	if err != nil {
		return err
	}
	// An image passes through in pieces, while a post's body goes to the database whole.
	held := int64(model.MaxContentBytes)
	if terms.Image {
		held = httpd.StreamBuffers
	}
	body, err := x.openBody(held)
	if err != nil {
		return err
	}
	var content io.Reader = body
	if terms.UserID != "" {
		content = &meteredText{body: body, limiter: s.limiter, userID: terms.UserID}
	}
	etag, position, err := s.Writer.Upload(s.ctx, ticket, content, body.Size())
	if err != nil {
		return err
	}
	x.setPosition(position)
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
	body, err := x.openBody(httpd.StreamBuffers)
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
	x.sendWritten(position, s.Reader.ShowProfile(profile))
	return nil
}

// formFile skips to the form's field named file.
func formFile(body io.Reader, boundary string) (io.Reader, error) {
	// multipart keeps a part's headers in memory, up to 10 MiB of them if it is let.
	preamble := &io.LimitedReader{R: body, N: maxFormBytes - model.MaxImageBytes}
	for form := multipart.NewReader(preamble, boundary); ; {
		part, err := form.NextRawPart()
		if err != nil {
			return nil, model.Invalid(model.ReasonRequired, "file", "the body must be multipart/form-data with the image in a field named file")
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
		return n, model.Refuse(model.ReasonBadRequest, "the form's file does not end with a boundary")
	}
	return n, err
}
