package transfer

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/tierfeed/tierfeed/internal/store"
)

// field is a name that a line of the import format may hold.
type field uint8

const (
	fieldType field = iota
	fieldID
	fieldAuthor
	fieldTitle
	fieldDescription
	fieldContent
	fieldTags
	fieldImages
	fieldVisible
	fieldPinned
	fieldStatus
	fieldPublishTime
	fieldCreateTime
	fieldCustom
	fieldPost
	fieldUser
	fieldTarget
	fieldTime
	fieldNickname
	fieldAvatar
	fieldBio
	fieldTagJSON
	fieldReason
	fieldReturned
	fieldKey
	fieldContentType
	fieldSize
	fieldSHA256
	fieldCount
	// ignored stands for a name that --ignore drops.
	ignored
)

func (f field) String() string {
	return [fieldCount]string{
		"type", "id", "author", "title", "description", "content", "tags", "imgUrls", "visible", "isTop", "status",
		"publishTime", "createTime", "custom", "post", "user", "target", "time", "nickname", "avatar", "bio", "tagJson",
		"reason", "returned", "key", "contentType", "size", "sha256",
	}[f]
}

// fieldsOf returns the fields that a kind of record has, besides type.
func fieldsOf(kind store.Kind) []field {
	return [store.Kinds][]field{
		store.KindUser: {fieldID, fieldNickname, fieldAvatar, fieldBio, fieldTags, fieldTagJSON},
		store.KindPost: {
			fieldID, fieldAuthor, fieldTitle, fieldDescription, fieldContent, fieldTags, fieldImages,
			fieldVisible, fieldPinned, fieldStatus, fieldPublishTime, fieldCreateTime, fieldCustom,
		},
		store.KindLike:       {fieldPost, fieldUser, fieldTime},
		store.KindFav:        {fieldPost, fieldUser, fieldTime},
		store.KindFollow:     {fieldUser, fieldTarget, fieldTime},
		store.KindBlock:      {fieldUser, fieldTarget, fieldTime},
		store.KindReport:     {fieldPost, fieldUser, fieldReason, fieldTime},
		store.KindTakedown:   {fieldPost},
		store.KindDeletion:   {fieldPost, fieldAuthor},
		store.KindSuspension: {fieldUser},
		store.KindErasure:    {fieldUser, fieldTime, fieldReturned},
		store.KindImage:      {fieldKey, fieldUser, fieldPost, fieldContentType, fieldSize, fieldSHA256},
	}[kind]
}

// naming says which field each name in the input stands for, after --map and --ignore.
type naming struct {
	// keys holds the keys of JSON lines, for each kind of record.
	keys [store.Kinds]map[string]field
	// columns holds the names of CSV columns, as loosen gives them.
	columns map[string]field
	// typeKey is the key that holds a line's type.
	typeKey string
}

// newNaming takes renames from fields to the input's names for them.
func newNaming(renames map[string]string, ignore []string) (*naming, error) {
	known := map[string]bool{}
	for f := range fieldCount {
		known[f.String()] = true
	}
	sources := map[string]bool{}
	for name, source := range renames {
		switch {
		case !known[name]:
			return nil, fmt.Errorf("--map %s=%s: %q is not a field; the field comes first, as in --map title=Subject", name, source, name)
		case sources[loosen(source)] || slices.Contains(ignore, source):
			return nil, fmt.Errorf("--map and --ignore name %q twice", source)
		}
		sources[loosen(source)] = true
	}
	names := func(kind store.Kind, form func(string) string) map[string]field {
		fields, names := append(fieldsOf(kind), fieldType), map[string]field{}
		for _, f := range fields {
			names[form(f.String())] = f
		}
		for _, name := range ignore {
			names[form(name)] = ignored
		}
		for _, f := range fields {
			if source, renamed := renames[f.String()]; renamed {
				names[form(source)] = f
			}
		}
		return names
	}
	n := &naming{columns: names(store.KindPost, loosen), typeKey: fieldType.String()}
	for kind := range store.Kinds {
		n.keys[kind] = names(kind, func(name string) string { return name })
	}
	if source, renamed := renames[n.typeKey]; renamed {
		n.typeKey = source
	}
	return n, nil
}

// loosen makes "Publish Time", publish_time and publishTime one name.
func loosen(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

func unknownField(kind store.Kind, name string) error {
	var names []string
	for _, f := range fieldsOf(kind) {
		names = append(names, f.String())
	}
	return fmt.Errorf("%s is not a field of a %s (%s); drop it with --ignore %[1]s, or rename it with --map FIELD=%[1]s",
		quote(name), kind, strings.Join(names, ", "))
}

// quote shows the start of a value from the input, safely for a terminal.
func quote(value string) string {
	const most = 60
	if len(value) > most {
		return fmt.Sprintf("%q…", strings.ToValidUTF8(value[:most], ""))
	}
	return fmt.Sprintf("%q", value)
}
