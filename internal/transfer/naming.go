package transfer

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/tierfeed/tierfeed/internal/store"
)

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
	if err := checkRenames(renames, ignore); err != nil {
		return nil, err
	}
	fieldsByName := func(kind store.Kind, spell func(string) string) map[string]field {
		fields, byName := append(fieldsOf(kind), fieldType), map[string]field{}
		for _, f := range fields {
			byName[spell(f.String())] = f
		}
		for _, name := range ignore {
			byName[spell(name)] = ignored
		}
		for _, f := range fields {
			if source, renamed := renames[f.String()]; renamed {
				byName[spell(source)] = f
			}
		}
		return byName
	}
	n := &naming{columns: fieldsByName(store.KindPost, loosen), typeKey: fieldType.String()}
	for kind := range store.Kinds {
		n.keys[kind] = fieldsByName(kind, func(name string) string { return name })
	}
	if source, renamed := renames[n.typeKey]; renamed {
		n.typeKey = source
	}
	return n, nil
}

func checkRenames(renames map[string]string, ignore []string) error {
	known := map[string]bool{}
	for f := range fieldCount {
		known[f.String()] = true
	}
	sources := map[string]bool{}
	for name, source := range renames {
		switch {
		case !known[name]:
			return fmt.Errorf("--map %s=%s: %q is not a field; the field comes first, as in --map title=Subject", name, source, name)
		case sources[loosen(source)] || slices.Contains(ignore, source):
			return fmt.Errorf("--map and --ignore name %q twice", source)
		}
		sources[loosen(source)] = true
	}
	return nil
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
