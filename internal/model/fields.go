package model

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"
)

// Fields are the parts of a post that its author sets. Nil leaves a part alone.
// Idempotency keys are stored with a digest of their JSON, so a new field must not appear in that while nil.
type Fields struct {
	Title       *string
	Description *string
	Content     *string
	Tags        *[]string
	// Images are addresses as clients know them.
	Images  *[]string
	Visible *Visibility
	Pinned  *bool
	// Custom is the text of a JSON object.
	Custom *string
	// Space is a space's id, or empty for none.
	Space *string `json:",omitzero"`
	// Mentions are users' ids.
	Mentions *[]string `json:",omitzero"`
	Locked   *bool     `json:",omitzero"`
	// Revision, in an edit, is the one that the author was looking at.
	Revision *int64 `json:"-"`
}

// Check refuses fields that are past a limit.
func (f Fields) Check() error {
	return cmp.Or(
		ifSet(f.Title, func(title string) error { return CheckText("title", title, MaxTitle) }),
		ifSet(f.Description, func(text string) error { return CheckText("description", text, MaxDescription) }),
		ifSet(f.Content, CheckContent),
		ifSet(f.Tags, func(tags []string) error { return CheckTags("tags", tags) }),
		ifSet(f.Images, checkImages),
		ifSet(f.Custom, checkCustom),
		ifSet(f.Mentions, checkMentions),
		ifSet(f.Space, func(id string) error { return CheckSpaceID("space", cmp.Or(id, "none")) }),
	)
}

// OpenToModerators reports whether only those fields are set that a moderator may change in another's post.
func (f Fields) OpenToModerators() bool {
	return f == Fields{Tags: f.Tags, Space: f.Space, Locked: f.Locked, Revision: f.Revision} && f != Fields{Revision: f.Revision}
}

func checkMentions(ids []string) error {
	if len(ids) > MaxMentions {
		return PastLimit(ReasonTooMany, "mentions", MaxMentions, "mentions holds more than %d users", MaxMentions)
	}
	for _, id := range ids {
		if err := CheckUserID("each of mentions", id); err != nil {
			return err
		}
	}
	return nil
}

// CheckRevision refuses an edit that was made from another revision than the post's.
func (f Fields) CheckRevision(p *Post) error {
	if f.Revision != nil && *f.Revision != p.Revision {
		return Invalid(ReasonStaleRevision, "revision", "the post is now at revision %d, not %d: read it again", p.Revision, *f.Revision)
	}
	return nil
}

// TextBytes is how much text the fields hold.
func (f Fields) TextBytes() (size int) {
	for _, text := range []*string{f.Title, f.Description, f.Content, f.Custom} {
		if text != nil {
			size += len(*text)
		}
	}
	for _, list := range []*[]string{f.Tags, f.Images} {
		if list != nil {
			for _, text := range *list {
				size += len(text)
			}
		}
	}
	return size
}

// Apply sets the checked fields on p. The caller stores Content, and sets those that depend on other rows.
func (f Fields) Apply(p *Post, links Links) {
	set(&p.Title, f.Title)
	set(&p.Description, f.Description)
	if f.Tags != nil {
		p.Tags = cleanTags(*f.Tags)
	}
	set(&p.Visible, f.Visible)
	set(&p.Pinned, f.Pinned)
	if f.Images != nil {
		p.Images = make([]string, len(*f.Images))
		for i, address := range *f.Images {
			p.Images[i] = links.Store(address)
		}
	}
	setCustom(&p.Custom, f.Custom)
}

func setCustom(target, checked *string) {
	if checked != nil {
		var compact bytes.Buffer
		_ = json.Compact(&compact, []byte(*checked)) // The check has parsed it.
		*target = compact.String()
	}
}

// CheckTitled refuses a published post that has no title. It is the rule for imports: a user's
// write must pass the stricter [Post.CheckWritten].
func (p *Post) CheckTitled() error {
	if !p.Draft && strings.TrimSpace(p.Title) == "" {
		return Invalid(ReasonRequired, "title", "title is required for a published post")
	}
	return nil
}

func ifSet[T any](field *T, check func(T) error) error {
	if field == nil {
		return nil
	}
	return check(*field)
}

func set[T any](target, field *T) {
	if field != nil {
		*target = *field
	}
}

func checkImages(images []string) error {
	if len(images) > MaxImages {
		return PastLimit(ReasonTooMany, "imgUrls", MaxImages, "imgUrls holds more than %d images", MaxImages)
	}
	for _, address := range images {
		if err := checkURL("an address in imgUrls", address); err != nil {
			return err
		}
	}
	return nil
}

func checkCustom(text string) error {
	var compact bytes.Buffer
	if err := json.Compact(&compact, []byte(text)); err != nil || compact.Bytes()[0] != '{' {
		return Invalid(ReasonInvalid, "custom", "custom must be a JSON object")
	}
	if compact.Len() > MaxCustomBytes {
		return PastLimit(ReasonTooManyBytes, "custom", MaxCustomBytes, "custom is larger than 8 KiB (%d bytes)", MaxCustomBytes)
	}
	depth, quoted := 0, false
	for rest := compact.Bytes(); len(rest) > 0; rest = rest[1:] {
		switch c := rest[0]; {
		case c == '\\' && bytes.HasPrefix(rest, []byte(`\u0000`)):
			return Invalid(ReasonBadText, "custom", "custom holds a NUL character")
		case c == '\\':
			rest = rest[1:]
		case c == '"':
			quoted = !quoted
		case !quoted && (c == '}' || c == ']'):
			depth--
		case !quoted && (c == '{' || c == '['):
			if depth++; depth > MaxCustomDepth {
				return PastLimit(ReasonTooDeep, "custom", MaxCustomDepth, "custom is nested deeper than %d levels", MaxCustomDepth)
			}
		}
	}
	return checkEncoding("custom", text)
}
