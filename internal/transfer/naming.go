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
	// exact holds the names for each kind of record, and loose the same as normalizeName gives them.
	exact, loose [store.Kinds]map[string]field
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
	n := &naming{}
	for kind := range store.Kinds {
		n.exact[kind], n.loose[kind] = fieldsByName(kind, func(name string) string { return name }), fieldsByName(kind, normalizeName)
	}
	return n, nil
}

// key returns what a JSON key stands for in a kind of record. Its own spelling goes first.
func (n *naming) key(kind store.Kind, name string) (f field, known bool) {
	if f, known = n.exact[kind][name]; !known {
		return n.column(kind, name)
	}
	return f, known
}

// column returns what a column's name stands for in a kind of record.
func (n *naming) column(kind store.Kind, name string) (f field, known bool) {
	f, known = n.loose[kind][normalizeName(name)]
	return f, known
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
		case sources[normalizeName(source)] || slices.Contains(ignore, source):
			return fmt.Errorf("--map and --ignore name %q twice", source)
		}
		sources[normalizeName(source)] = true
	}
	return nil
}

// normalizeName makes "Publish Time", publish_time and publishTime one name.
func normalizeName(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

func unknownField(kind store.Kind, name string) error {
	return fmt.Errorf("%s is not a field of a %s (%s); drop it with --ignore %[1]s, or rename it with --map FIELD=%[1]s",
		quote(name), kind, strings.Join(fieldNames(fieldsOf(kind)), ", "))
}
