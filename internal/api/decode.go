package api

import (
	"bytes"
	"errors"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/tierfeed/tierfeed/internal/model"
)

// readJSON reads a small body into target, ignoring unknown fields.
func (s *Server) readJSON(x *exchange, target any) error { return s.decode(x, target) }

// readStrict refuses unknown fields, so that a misspelt visible can't publish a private post.
func (s *Server) readStrict(x *exchange, target any) error {
	return s.decode(x, target, json.RejectUnknownMembers(true))
}

func (s *Server) decode(x *exchange, target any, options ...json.Options) error {
	body, err := x.openBody(x.endpoint.maxBody)
	if err != nil {
		return err
	}
	text := bytes.NewBuffer(make([]byte, 0, max(body.Size(), 0)+bytes.MinRead))
	if _, err := text.ReadFrom(body); err != nil || text.Len() == 0 {
		return err
	}
	if err := json.Unmarshal(text.Bytes(), target, options...); err != nil {
		return explainJSON(err)
	}
	return nil
}

func explainJSON(err error) error {
	if bad, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return model.Invalid(model.ReasonBadJSON, topField(bad.JSONPointer), "%s is not valid JSON at byte %d: %.100v", fieldAt(bad.JSONPointer), bad.ByteOffset, bad.Err)
	}
	bad, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok:
		return model.Refuse(model.ReasonBadJSON, "the body is not valid JSON")
	case errors.Is(err, json.ErrUnknownName):
		return model.Invalid(model.ReasonUnknownField, topField(bad.JSONPointer), "unknown field %.64q", bad.JSONPointer.LastToken())
	default:
		return model.Invalid(model.ReasonInvalid, topField(bad.JSONPointer), "%s must be %s", fieldAt(bad.JSONPointer), describe(bad.GoType))
	}
}

// topField is the member of the body that a pointer leads into, or empty.
func topField(pointer jsontext.Pointer) string {
	for name := range pointer.Tokens() {
		return strings.ToValidUTF8(name[:min(len(name), 64)], "")
	}
	return ""
}

func fieldAt(pointer jsontext.Pointer) string {
	if pointer == "" {
		return "the body"
	}
	return strings.ToValidUTF8(string(pointer[1:min(len(pointer), 100)]), "")
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return describe(t.Elem())
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "an array of strings"
	case reflect.Struct:
		return "a JSON object"
	default:
		return "a whole number"
	}
}

// idText is an id sent as a string or a number. It never passes through a float.
type idText string

func (t *idText) UnmarshalJSON(raw []byte) error {
	*t = idText(bytes.Trim(raw, `"`))
	return nil
}

// shortList is an array of strings that stops growing once it is past every limit, since a
// large body of empty strings would take many times its size.
type shortList []string

func (l *shortList) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if token, err := decoder.ReadToken(); err != nil {
		return err
	} else if token.Kind() != '[' {
		return errors.New("not an array")
	}
	for *l = (shortList{}); decoder.PeekKind() != ']'; {
		var text string
		if err := json.UnmarshalDecode(decoder, &text); err != nil {
			return err
		}
		if len(*l) <= max(model.MaxTags, model.MaxImages, model.MaxMentions) {
			*l = append(*l, text)
		}
	}
	_, err := decoder.ReadToken()
	return err
}
