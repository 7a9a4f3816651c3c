package transfer

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/tierfeed/tierfeed/internal/store"
)

// The values of --dialect.
const (
	dialectCSV      = "csv"
	dialectPostgres = "postgres"
	dialectMySQL    = "mysql"
)

// format is what the flags say about how the input is written.
type format struct {
	names *naming
	// kind is that of a table's rows and, if typed, of JSON lines that give none.
	kind          store.Kind
	typed         bool
	dialect, null string
}

func newFormat(opts ImportOptions) (f *format, err error) {
	f = &format{kind: store.KindPost, typed: opts.Type != "", dialect: opts.Dialect, null: opts.Null}
	if f.typed {
		var known bool
		if f.kind, known = kindNamed(opts.Type); !known {
			return nil, fmt.Errorf("--type must be %s", kindNames())
		}
	}
	if f.dialect != "" && f.dialect != dialectCSV && !f.escaped() {
		return nil, fmt.Errorf("--dialect must be %s, %s or %s", dialectCSV, dialectPostgres, dialectMySQL)
	}
	f.names, err = newNaming(opts.Map, opts.Ignore)
	return f, err
}

// escaped reports whether the input has backslash escapes in place of quotes.
func (f *format) escaped() bool { return f.dialect == dialectPostgres || f.dialect == dialectMySQL }

func (f *format) separatorRule() string {
	if f.escaped() {
		return `a tab or a line break in a cell must be written as \t or \n, which mariadb doesn't do with --raw`
	}
	return "a cell that holds the separator or a line break must be in quotes"
}

func (f *format) isHeader(cells []string) bool {
	missing := keyFields(f.kind)
	for _, cell := range cells {
		if named, known := f.names.column(f.kind, cell); known {
			missing = slices.DeleteFunc(missing, func(key field) bool { return key == named.standsFor(f.kind) })
		}
	}
	return len(missing) == 0
}

func (f *format) noHeader() error {
	table, keys := "CSV", fieldNames(keyFields(f.kind))
	if f.escaped() {
		table = "a table with tabs, as --dialect " + f.dialect + " says,"
	}
	return fmt.Errorf("this is neither JSON Lines nor %s with a header that names %s; name other columns with --map, as in --map %s=NAME, "+
		`and other records than %ss with --type. psql's \copy writes a header only with HEADER`, table, english.WordSeries(keys, "and"), keys[len(keys)-1], f.kind)
}

func kindNamed(name string) (store.Kind, bool) {
	for kind := range store.Kinds {
		if name == kind.String() {
			return kind, true
		}
	}
	return 0, false
}

func kindNames() string {
	var names []string
	for kind := range store.Kinds {
		names = append(names, kind.String())
	}
	slices.Sort(names)
	return english.WordSeries(names, "or")
}
